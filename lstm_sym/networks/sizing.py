"""The shape of every value and weight of a cell, inferred from how the equations use it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from lstm_sym.algebra.nodes import Addition, MatrixProduct, Negated, Node, Transposed, Var
from lstm_sym.errors import InputError, located
from lstm_sym.steps.step import Equation

WeightKind = Literal["matrix", "bias", "scale"]


@dataclass(frozen=True)
class Weight:
    """`shape` is in the letters m, n and p. `owner` is the value whose equation first uses it."""

    name: str
    kind: WeightKind
    shape: tuple[str, ...]
    owner: str
    reads: Var | None  # the input or earlier value that it multiplies


def is_weight(node: Node) -> bool:
    return isinstance(node, Var) and node.step is None


def biases_in(node: Node) -> list[Node]:
    """The terms of a sum that are a weight, added or subtracted. In 1 − w, which holds no value, w is none."""
    if not isinstance(node, Addition) or all(read.step is None for read in node.variables()):
        return []
    return [term for term in node.args if is_weight(term.args[0] if isinstance(term, Negated) else term)]


class Sizing:
    """Joins the lengths that must be equal. A length that nothing settles is n."""

    def __init__(self, equations: Sequence[Equation], output: str, output_size: str, square: bool) -> None:
        self._same_as = {"of x": "m", f"of {output}": output_size}
        self._square = square
        self._uses: dict[str, tuple[WeightKind, str, Var | None]] = {}
        for equation in equations:
            self._owner = equation.target.name
            with located(f"equation '{equation.text}'"):
                self._visit(equation.expression, f"of {self._owner}", equation.expression)

    def length(self, name: str) -> str:
        return self._letter(f"of {name}")

    def weights(self) -> tuple[Weight, ...]:
        found = []
        for name, (kind, owner, reads) in self._uses.items():
            axes = ("rows", "columns") if kind == "matrix" else ("of",)
            found.append(Weight(name, kind, tuple(self._letter(f"{axis} {name}") for axis in axes), owner, reads))
        return tuple(found)

    def _root(self, length: str) -> str:
        while length in self._same_as:
            length = self._same_as[length]
        return length

    def _letter(self, length: str) -> str:
        root = self._root(length)
        return root if len(root) == 1 else "n"

    def _join(self, first: str, second: str, name: str) -> None:
        settled, other = sorted((self._root(first), self._root(second)), key=len)
        if len(other) > 1 and settled != other:
            self._same_as[other] = settled
        elif settled != other and not (self._square and {settled, other} == {"m", "n"}):
            raise InputError(
                f"{name} would need both {settled} and {other} entries. x(t) has m and h(t) has n, "
                "so unless m = n a weight matrix must stand between them, as in W·x(t)"
            )

    def _use(self, weight: Var, kind: WeightKind, context: Node) -> None:
        reads = next((read for read in context.variables() if read.step == -1 or read.name == "x"), None)
        reads = reads or next((read for read in context.variables() if read.step is not None), None)
        earlier = self._uses.setdefault(weight.name, (kind, self._owner, None if kind == "bias" else reads))
        if (earlier[0] == "matrix") != (kind == "matrix"):
            raise InputError(f"{weight.name} is used both as a matrix (before ·) and as a vector")

    def _visit(self, node: Node, length: str, parent: Node) -> None:
        if isinstance(node, MatrixProduct):
            left, right = node.args
            flipped = isinstance(left, Transposed)
            weight = left.args[0] if flipped else left
            if not isinstance(weight, Var) or not is_weight(weight) or not right.variables():
                raise InputError("· needs a weight matrix on its left and a vector on its right; ⊙ joins vectors")
            self._use(weight, "matrix", right)
            into, out_of = ("columns", "rows") if flipped else ("rows", "columns")
            self._join(length, f"{into} {weight.name}", weight.name)
            self._visit(right, f"{out_of} {weight.name}", node)
        elif isinstance(node, Var):
            if is_weight(node):
                self._use(node, "bias" if {node, Negated(node)} & set(biases_in(parent)) else "scale", parent)
            self._join(length, f"of {node.name}", node.name)
        else:
            for arg in node.args:
                self._visit(arg, length, parent if isinstance(node, Negated) else node)
