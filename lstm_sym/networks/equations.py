"""Reading one equation of a cell. The text is parsed, never run."""

import ast
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from lstm_sym import limits
from lstm_sym.algebra import nodes
from lstm_sym.algebra.arrays import scalar
from lstm_sym.algebra.nodes import Addition, Hadamard, MatrixProduct, Multiplication, Negated, Node, Num, Var, num, var
from lstm_sym.errors import InputError

FUNCTIONS = {"σ": nodes.Sigmoid, "sigmoid": nodes.Sigmoid, "tanh": nodes.Tanh, "relu": nodes.Relu}

# Python's ** stands in for the matrix product, because it binds tighter than ⊙ and groups to the right.
_AS_PYTHON = str.maketrans(
    dict.fromkeys("·⋅∙•@", "**")
    | dict.fromkeys("⊙∘×", "*")
    | dict.fromkeys("−–", "-")
    | {"⊕": "+", "\N{COMBINING CIRCUMFLEX ACCENT}": "hat", "\N{COMBINING TILDE}": "tilde"}
)
_NAME = re.compile(r"[A-Za-zα-ω][A-Za-z0-9]*(_[A-Za-z0-9]+)?")
_STEPS = {"t": 0, "t - 1": -1}


@dataclass(frozen=True)
class Equation:
    target: Var
    expression: Node
    text: str = field(default="", compare=False)

    def needs(self) -> list[str]:
        """The values of the same timestep that it reads."""
        return [read.name for read in self.expression.variables() if read.step == 0 and read.name != "x"]


def parse_equation(text: str, conditions: Mapping[str, bool]) -> Equation:
    """`conditions` settles each `a if CONDITION else b`."""
    if len(text) > limits.EQUATION_LENGTH:
        raise InputError(f"is longer than the limit of {limits.EQUATION_LENGTH} characters")
    if "**" in text or "#" in text:
        raise InputError("may use +, -, · (or @), ⊙ (or *), σ, tanh and relu")
    source = " ".join(unicodedata.normalize("NFD", text).translate(_AS_PYTHON).split())
    left, _, right = source.partition("=")
    try:
        target, expression = (_node(ast.parse(side.strip(), mode="eval").body, conditions) for side in (left, right))
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError("cannot be read; write it like h(t) = tanh(Wxh·x(t) + Whh·h(t-1) + bh)") from None
    if not isinstance(target, Var) or target.step != 0:
        raise InputError("its left side must be a name at step t, like h(t)")
    return Equation(target, expression, text)


def _node(tree: ast.expr, conditions: Mapping[str, bool]) -> Node:
    match tree:
        case ast.Name(name) if name not in FUNCTIONS:
            return var(_checked_name(name))
        case ast.Constant(int() | float() as value) if type(value) is not bool and value < limits.MAGNITUDE:
            return num(scalar(Decimal(repr(value))))
        case ast.Call(ast.Name(name), [argument], []) if name in FUNCTIONS:
            return FUNCTIONS[name](_node(argument, conditions))
        case ast.Call(ast.Name(name), [argument], []):
            if ast.unparse(argument) not in _STEPS:
                raise InputError(f"{name}(…) is not σ, sigmoid, tanh or relu, nor a value at step t or t-1")
            return var(_checked_name(name), _STEPS[ast.unparse(argument)])
        case ast.UnaryOp(ast.USub(), operand):
            return Negated(_node(operand, conditions))
        case ast.BinOp(left, ast.Add() | ast.Sub() as sign, right):
            first, last = _node(left, conditions), _node(right, conditions)
            terms = first.args if isinstance(first, Addition) else (first,)
            return Addition(*terms, Negated(last) if isinstance(sign, ast.Sub) else last)
        case ast.BinOp(left, ast.Mult() | ast.Pow() as sign, right):
            first, last = _node(left, conditions), _node(right, conditions)
            if isinstance(first, Num) or isinstance(last, Num):
                return Multiplication(first, last)
            return MatrixProduct(first, last) if isinstance(sign, ast.Pow) else Hadamard(first, last)
        case ast.IfExp(test, body, otherwise):
            if ast.unparse(test) not in conditions:
                raise InputError(f"a condition must be one of: {', '.join(conditions)}")
            return _node(body if conditions[ast.unparse(test)] else otherwise, conditions)
    shown = ast.unparse(tree).replace("**", "·")
    raise InputError(f"'{shown}' is not understood; use +, -, · (or @), ⊙ (or *), σ(…), tanh(…) and relu(…)")


def _checked_name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise InputError(f"'{name}' cannot be a name; use a letter, then letters and digits")
    return name
