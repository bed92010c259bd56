"""The multiplications and additions that a cell's equations take, as polynomials in its sizes.

An equation is counted as it is written. A subtraction is an addition, and an activation costs nothing.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from sympy.polys.rings import PolyElement

from lstm_sym.algebra.formulas import POLYNOMIALS, SIZES
from lstm_sym.algebra.functions import Square
from lstm_sym.algebra.nodes import Addition, MatrixProduct, Multiplication, Node, Quotient, Transposed, Var
from lstm_sym.networks.cell import Cell

_NONE, _ONE = POLYNOMIALS.zero, POLYNOMIALS.one


class Operations(NamedTuple):
    in_matrices: PolyElement = _NONE  # the multiplications of matrix products
    entry_by_entry: PolyElement = _NONE  # the other multiplications
    additions: PolyElement = _NONE

    @property
    def multiplications(self) -> PolyElement:
        return self.in_matrices + self.entry_by_entry


@lru_cache(maxsize=64)
def operations_by_equation(cell: Cell) -> dict[str, Operations]:
    """What each value takes at one timestep: a Simple RNN's h takes m×n + n² of either kind."""
    return {
        equation.target.name: _summed(_own_operations(node, cell) for node in equation.expression.walk())
        for equation in cell.equations
    }


def operations_per_step(cell: Cell) -> Operations:
    """What all of the cell's equations take at one timestep."""
    return _summed(operations_by_equation(cell).values())


def _summed(counts: Iterable[Operations]) -> Operations:
    return Operations(*(sum(of_one_kind, _NONE) for of_one_kind in zip(*counts, strict=True)))


def _own_operations(node: Node, cell: Cell) -> Operations:
    """What this node takes once its arguments are known."""
    if isinstance(node, MatrixProduct):
        rows, columns = _shape(node.args[0], cell)
        return Operations(in_matrices=rows * columns, additions=rows * (columns - 1))
    if isinstance(node, Addition):
        return Operations(additions=(len(node.args) - 1) * _length(node, cell))
    if isinstance(node, Multiplication | Quotient):
        return Operations(entry_by_entry=(len(node.args) - 1) * _length(node, cell))
    if isinstance(node, Square):
        return Operations(entry_by_entry=_length(node, cell))
    return Operations()


def _shape(node: Node, cell: Cell) -> list[PolyElement]:
    """The lengths of the axes of a variable, which may be transposed."""
    if isinstance(node, Transposed):
        return _shape(node.args[0], cell)[::-1]
    assert isinstance(node, Var)
    if node.step is not None:
        return [SIZES["m" if node.name == "x" else cell.lengths[node.name]]]
    return [SIZES[letter] for weight in cell.weights if weight.name == node.name for letter in weight.shape]


def _length(node: Node, cell: Cell) -> PolyElement:
    """How many entries the node's value has."""
    if isinstance(node, Var):
        return _shape(node, cell)[0]
    if isinstance(node, MatrixProduct):
        return _shape(node.args[0], cell)[0]
    return next((_length(arg, cell) for arg in node.args if arg.variables()), _ONE)
