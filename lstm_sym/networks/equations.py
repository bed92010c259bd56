"""Reading one equation of a cell. The text is parsed, never run."""

import ast
import re
from collections.abc import Collection, Mapping
from decimal import Decimal

from lstm_sym import limits
from lstm_sym.algebra import functions
from lstm_sym.algebra.arrays import scalar
from lstm_sym.algebra.nodes import Addition, Hadamard, MatrixProduct, Multiplication, Negated, Node, Num, Var, num, var
from lstm_sym.errors import InputError
from lstm_sym.networks.notations import block_name, spelt_out
from lstm_sym.steps.step import Equation

FUNCTIONS = {"σ": functions.Sigmoid, "sigmoid": functions.Sigmoid, "tanh": functions.Tanh, "relu": functions.Relu}

# Python's ** stands in for the matrix product, because it binds tighter than ⊙ and groups to the right.
_AS_PYTHON = str.maketrans(
    dict.fromkeys("·⋅∙•@", "**") | dict.fromkeys("⊙∘×", "*") | dict.fromkeys("−–", "-") | {"⊕": "+", ";": ","}
)
_NAME = re.compile(r"[A-Za-zα-ωΓΔΘΛΞΠΦΨΩ][A-Za-z0-9]*(_[A-Za-z0-9]+)?")
_STEPS = {"t": 0, "t - 1": -1}
# a^⟨t-1⟩, a<t-1>, h_{t-1} and h_(t-1)
_OTHER_STEP = re.compile(r"(?:\^\{?)?[⟨<] ?(t(?: ?- ?1)?) ?[⟩>]\}?|[_^][{(] ?(t(?: ?- ?1)?) ?[})]")
_SUBSCRIPT_T = re.compile(r"_t\b(?!\()")
_BRACED_LABEL = re.compile(r"_\{(\w+)\}")


def _as_python(text: str) -> tuple[str, str]:
    """The two sides, with each timestep written as (t) or (t-1)."""
    source = " ".join(spelt_out(text).translate(_AS_PYTHON).split())
    source = _BRACED_LABEL.sub(r"_\1", _OTHER_STEP.sub(r"(\1\2)", source))
    # Elsewhere W_t may be a weight.
    if _SUBSCRIPT_T.search(source.partition("=")[0]):
        source = _SUBSCRIPT_T.sub("(t)", source)
    left, _, right = source.partition("=")
    return left.strip(), right.strip()


def defined_without_a_step(texts: Collection[str]) -> set[str]:
    """The values that stand alone on a left side, as Ng's Γu does. They mean this timestep's wherever they are read."""
    lefts = (_as_python(text[: limits.EQUATION_LENGTH])[0] for text in texts)
    return {left for left in lefts if _NAME.fullmatch(left)}


def parse_equation(text: str, conditions: Mapping[str, bool], stepless: Collection[str] = ()) -> Equation:
    """`conditions` settles each `a if CONDITION else b`, and `stepless` are values that need no (t)."""
    if len(text) > limits.EQUATION_LENGTH:
        raise InputError(f"is longer than the limit of {limits.EQUATION_LENGTH} characters")
    if "**" in text or "#" in text:
        raise InputError("may use +, -, · (or @), ⊙ (or *), σ, tanh and relu")
    reader = _Reader(conditions, stepless)
    try:
        target, expression = (reader.node(ast.parse(side, mode="eval").body) for side in _as_python(text))
    except InputError:
        raise
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise InputError("cannot be read; write it like h(t) = tanh(Wxh·x(t) + Whh·h(t-1) + bh)") from None
    if not isinstance(target, Var) or target.step != 0:
        raise InputError("its left side must be a name at step t, like h(t)")
    return Equation(target, expression, text, frozenset(name for name, by_rows in reader.is_by_rows.items() if by_rows))


class _Reader:
    """Turns Python's syntax tree into nodes. Every matrix product comes out as W·v, with one weight and one vector."""

    def __init__(self, conditions: Mapping[str, bool], stepless: Collection[str]) -> None:
        self._conditions, self._stepless = conditions, stepless
        self.is_by_rows: dict[str, bool] = {}

    def node(self, tree: ast.expr) -> Node:
        match tree:
            case ast.Name(name) if name not in FUNCTIONS:
                return var(checked_name(name), 0 if name in self._stepless else None)
            case ast.Constant(int() | float() as value) if type(value) is not bool and value < limits.MAGNITUDE:
                return num(scalar(Decimal(repr(value))))
            case ast.Call(ast.Name(name), [argument], []) if name in FUNCTIONS:
                return FUNCTIONS[name](self.node(argument))
            case ast.Call(ast.Name(name), [argument], []):
                if ast.unparse(argument) not in _STEPS:
                    raise InputError(f"{name}(…) is not σ, sigmoid, tanh or relu, nor a value at step t or t-1")
                return var(checked_name(name), _STEPS[ast.unparse(argument)])
            case ast.UnaryOp(ast.USub(), operand):
                return Negated(self.node(operand))
            case ast.BinOp(left, ast.Add() | ast.Sub() as sign, right):
                first, last = self.node(left), self.node(right)
                terms = first.args if isinstance(first, Addition) else (first,)
                return Addition(*terms, Negated(last) if isinstance(sign, ast.Sub) else last)
            case ast.BinOp(ast.Name() as weight, ast.Pow(), ast.List(operands)):
                return self._blocks(self.node(weight), operands, by_rows=False)
            case ast.Subscript(ast.Name() as weight, ast.Tuple(operands)):
                return self._blocks(self.node(weight), operands, by_rows=False)
            case ast.BinOp(ast.List(operands), ast.Pow(), ast.Name() as weight):
                return self._blocks(self.node(weight), operands, by_rows=True)
            case ast.BinOp(left, ast.Mult() | ast.Pow() as sign, right):
                return self._product(self.node(left), self.node(right), is_matrix_product=isinstance(sign, ast.Pow))
            case ast.IfExp(test, body, otherwise):
                if ast.unparse(test) not in self._conditions:
                    raise InputError(f"a condition must be one of: {', '.join(self._conditions)}")
                return self.node(body if self._conditions[ast.unparse(test)] else otherwise)
        shown = ast.unparse(tree).replace("**", "·")
        raise InputError(f"'{shown}' is not understood; use +, -, · (or @), ⊙ (or *), σ(…), tanh(…) and relu(…)")

    def _product(self, first: Node, last: Node, is_matrix_product: bool) -> Node:
        if isinstance(first, Num) or isinstance(last, Num):
            return Multiplication(first, last)
        if not is_matrix_product:
            return Hadamard(first, last)
        if isinstance(last, Var) and last.step is None and _values_in(first):
            return self._matrix_product(last, first, by_rows=True)
        return self._matrix_product(first, last, by_rows=False)

    def _matrix_product(self, weight: Node, operand: Node, by_rows: bool) -> Node:
        if isinstance(weight, Var) and self.is_by_rows.setdefault(weight.name, by_rows) != by_rows:
            raise InputError(f"{weight.name} is laid out in two ways; use two names")
        return MatrixProduct(weight, operand)

    def _blocks(self, weight: Node, operands: list[ast.expr], by_rows: bool) -> Node:
        """W·[h, x] → W[h]·h + W[x]·x"""
        vectors = [self.node(operand) for operand in operands]
        if (
            not isinstance(weight, Var)
            or weight.step is not None
            or len(vectors) < 2
            or not all(map(_values_in, vectors))
        ):
            raise InputError("[…] joins two or more values for a weight matrix, as in W·[h(t-1), x(t)]")
        # A block is named for the state or input that it multiplies, which in r(t) ⊙ h(t-1) is h.
        reads = [min(_values_in(vector), key=lambda value: (value.step, value.name != "x")) for vector in vectors]
        names = [block_name(weight.name, read.name) for read in reads]
        if len(set(names)) < len(names):
            raise InputError(f"{weight.name}·[…] joins two forms of one value; give each a matrix of its own")
        return Addition(
            *(self._matrix_product(var(name), vector, by_rows) for name, vector in zip(names, vectors, strict=True))
        )


def _values_in(node: Node) -> list[Var]:
    return [read for read in node.variables() if read.step is not None]


def checked_name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise InputError(f"'{name}' cannot be a name; use a letter, then letters, digits and at most one _")
    return name
