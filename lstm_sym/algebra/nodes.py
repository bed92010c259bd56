"""SymPy expressions that stay as they were written.

SymPy's own Add and Mul reorder and evaluate their arguments, which ruins a worked solution. These
nodes do neither. To add one, give it `apply`, and a spelling in `document/maths.py`.

Evaluate inside `decimal.localcontext(rounding.CONTEXT)`.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cache
from operator import add, mul
from typing import Any, ClassVar

import sympy

from lstm_sym.algebra.arrays import Array, scalar, vector
from lstm_sym.algebra.rounding import Rounding

Values = Mapping[str, Array]


class Node(sympy.Expr):
    __slots__ = ()
    is_commutative = True
    args: tuple["Node", ...]

    def __init__(self, *args: Any) -> None:
        pass

    def apply(self, operands: Sequence[Array], rounding: Rounding) -> Array:
        """This node's value, given its arguments' values."""
        raise NotImplementedError

    def evaluate(self, values: Values, rounding: Rounding) -> Array:
        return self.apply([arg.evaluate(values, rounding) for arg in self._args], rounding)

    def walk(self) -> Iterator["Node"]:
        """Every node, in reading order."""
        yield self
        for arg in self._args:
            yield from arg.walk()

    def variables(self) -> list["Var"]:
        """Each variable once, in reading order. `free_symbols` has no stable order."""
        return list({node.key: node for node in self.walk() if isinstance(node, Var)}.values())

    def rebuilt(self, args: Sequence["Node"]) -> "Node":
        return type(self)(*args)

    def rewritten(self, rule: Callable[["Node"], "Node"]) -> "Node":
        """A copy with `rule` applied to every node, innermost first."""
        return rule(self.rebuilt([arg.rewritten(rule) for arg in self._args]) if self._args else self)

    def substituted(self, replacements: Mapping[str, "Node"]) -> "Node":
        """A copy with variables replaced, by key."""
        return self.rebuilt([arg.substituted(replacements) for arg in self._args])


class Var(Node):
    """A named quantity: `Wxf`, `f(1)`, `layer2.h(3)`, `grad(net(f(2)))`. Make one with `var`.

    In a cell's equations step 0 stands for t and step −1 for t−1.
    """

    __slots__ = ("key", "name", "roles", "scope", "step")
    is_Atom = True
    key: str
    name: str
    step: int | None
    scope: str
    roles: tuple[str, ...]

    def _hashable_content(self) -> tuple[str]:
        return (self.key,)

    def _sympystr(self, printer: object) -> str:
        return self.key

    def evaluate(self, values: Values, rounding: Rounding) -> Array:
        return values[self.key]

    def substituted(self, replacements: Mapping[str, Node]) -> Node:
        return replacements.get(self.key, self)

    def under(self, role: str) -> "Var":
        """`grad`, `net` or `new` of this quantity."""
        return var(self.name, self.step, self.scope, (*self.roles, role))


@cache
def var(name: str, step: int | None = None, scope: str = "", roles: tuple[str, ...] = ()) -> Var:
    node = Var()
    node.name, node.step, node.scope, node.roles = name, step, scope, roles
    node.key = (f"{scope}." if scope else "") + (name if step is None else f"{name}({step})")
    for role in roles:
        node.key = f"{role}({node.key})"
    return node


class Num(Node):
    """A number, vector or matrix. Make one with `num`."""

    __slots__ = ("value",)
    is_Atom = True
    value: Array

    def _hashable_content(self) -> tuple[Array]:
        return (self.value,)

    def _sympystr(self, printer: object) -> str:
        return str(self.value.nested(float))

    def evaluate(self, values: Values, rounding: Rounding) -> Array:
        return self.value

    def substituted(self, replacements: Mapping[str, Node]) -> Node:
        return self


def num(value: Array | int | str) -> Num:
    node = Num()
    node.value = value if isinstance(value, Array) else scalar(value)
    return node


def _entrywise(combine: Callable[[Decimal, Decimal], Decimal], left: Array, right: Array) -> Array:
    """A scalar on either side meets every entry of the other."""
    if left.shape == right.shape:
        return Array(tuple(map(combine, left.entries, right.entries)), left.shape)
    if not left.shape:
        return Array(tuple(combine(left.entries[0], entry) for entry in right.entries), right.shape)
    (only,) = right.entries
    return Array(tuple(combine(entry, only) for entry in left.entries), left.shape)


def _each(change: Callable[[Decimal], Decimal], value: Array) -> Array:
    return Array(tuple(map(change, value.entries)), value.shape)


class Addition(Node):
    """Terms in order. A subtracted term is a Negated one."""

    __slots__ = ()

    def apply(self, operands: Sequence[Array], rounding: Rounding) -> Array:
        total = operands[0]
        for operand in operands[1:]:
            total = _entrywise(add, total, operand)
        return total


class Negated(Node):
    __slots__ = ()

    def apply(self, operands: Sequence[Array], rounding: Rounding) -> Array:
        return _each(Decimal.copy_negate, operands[0])


class Multiplication(Node):
    """×, where at most one factor is not a scalar."""

    __slots__ = ()

    def apply(self, operands: Sequence[Array], rounding: Rounding) -> Array:
        operands = operands[::-1] if rounding.from_the_right else operands
        product = _entrywise(mul, operands[0], operands[1])
        for operand in operands[2:]:
            product = _entrywise(mul, _each(rounding.partial, product), operand)
        return _each(rounding.result, product)


class Hadamard(Multiplication):
    """⊙, entry by entry."""

    __slots__ = ()


class Quotient(Node):
    __slots__ = ()

    def apply(self, operands: Sequence[Array], rounding: Rounding) -> Array:
        return _each(rounding.result, _entrywise(Decimal.__truediv__, *operands))


class MatrixProduct(Node):
    """A matrix times a vector, or a vector times a transposed vector."""

    __slots__ = ()

    def apply(self, operands: Sequence[Array], rounding: Rounding) -> Array:
        left, right = operands
        if len(right.shape) == 2:
            products = (a * b for a in left.entries for b in right.entries)
            return Array(tuple(map(rounding.result, products)), (len(left.entries), len(right.entries)))
        sums = [sum(map(rounding.partial, map(mul, row, right.entries)), Decimal(0)) for row in left.rows()]
        return Array(tuple(map(rounding.result, sums)), (len(sums),))


class Transposed(Node):
    __slots__ = ()

    def apply(self, operands: Sequence[Array], rounding: Rounding) -> Array:
        return operands[0].transposed()


class Total(Node):
    """The sum of a vector's entries."""

    __slots__ = ()

    def apply(self, operands: Sequence[Array], rounding: Rounding) -> Array:
        return scalar(sum(operands[0].entries, Decimal(0)))


class DotProduct(Node):
    """A dot product written into every entry: what taking ⊙ for a dot product gives."""

    __slots__ = ()

    def apply(self, operands: Sequence[Array], rounding: Rounding) -> Array:
        products = _entrywise(mul, *operands).entries
        return vector([rounding.result(sum(map(rounding.partial, products), Decimal(0)))] * len(products))


class Joined(Node):
    """Two vectors of one length, end to end."""

    __slots__ = ()

    def apply(self, operands: Sequence[Array], rounding: Rounding) -> Array:
        return vector(operands[0].entries + operands[1].entries)


class Slice(Node):
    """Entries `first` to `last` of a vector, counted from 1: Slice(vector, first, last)."""

    __slots__ = ()

    def apply(self, operands: Sequence[Array], rounding: Rounding) -> Array:
        whole, first, last = operands
        return vector(whole.entries[int(first.entries[0]) - 1 : int(last.entries[0])])


class Entrywise(Node):
    """A function of each entry."""

    __slots__ = ()
    spelling: ClassVar[str]

    @staticmethod
    def of(entry: Decimal) -> Decimal:
        raise NotImplementedError

    def apply(self, operands: Sequence[Array], rounding: Rounding) -> Array:
        return _each(rounding.result, _each(self.of, operands[0]))


class Square(Entrywise):
    __slots__ = ()

    @staticmethod
    def of(entry: Decimal) -> Decimal:
        return entry * entry


class Sigmoid(Entrywise):
    __slots__ = ()
    spelling = "σ"

    @staticmethod
    def of(entry: Decimal) -> Decimal:
        small = math.exp(-abs(float(entry)))  # this form cannot overflow
        return Decimal(repr((1 if entry >= 0 else small) / (1 + small)))


class Tanh(Entrywise):
    __slots__ = ()
    spelling = "tanh"

    @staticmethod
    def of(entry: Decimal) -> Decimal:
        return Decimal(repr(math.tanh(entry)))


class Relu(Entrywise):
    __slots__ = ()
    spelling = "relu"

    @staticmethod
    def of(entry: Decimal) -> Decimal:
        return max(Decimal(0), entry)


class ReluSlope(Entrywise):
    """0 at 0, as in PyTorch and Keras."""

    __slots__ = ()
    spelling = "relu^′"

    @staticmethod
    def of(entry: Decimal) -> Decimal:
        return Decimal(entry > 0)


class Log(Entrywise):
    __slots__ = ()
    spelling = "ln"

    @staticmethod
    def of(entry: Decimal) -> Decimal:
        if entry <= 0:
            raise ZeroDivisionError("ln of a number that is not positive")
        return entry.ln()


class Softmax(Node):
    __slots__ = ()
    spelling = "softmax"

    def apply(self, operands: Sequence[Array], rounding: Rounding) -> Array:
        scores = operands[0].entries
        # Scores of a hand calculation stay as they are, so that their powers round as a student's do.
        shift = 0 if 0 < max(scores) + 3 < 20 else max(scores)
        powers = [rounding.partial(Decimal(repr(math.exp(score - shift)))) for score in scores]
        total = sum(powers)
        return vector(rounding.result(power / total) for power in powers)


ACTIVATIONS: dict[str, type[Node] | None] = {
    "linear": None,
    "sigmoid": Sigmoid,
    "tanh": Tanh,
    "relu": Relu,
    "softmax": Softmax,
}


def added(terms: Sequence[Node]) -> Node:
    """Their Addition, without a needless wrapper."""
    return Addition(*terms) if len(terms) > 1 else terms[0] if terms else num(0)
