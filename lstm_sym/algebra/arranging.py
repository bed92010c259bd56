"""The nodes that put arrays together or take them apart."""

from collections.abc import Sequence

from lstm_sym.algebra.arrays import Array, ShapeError, matrix, scalar, vector
from lstm_sym.algebra.nodes import Node
from lstm_sym.algebra.rounding import Rounding


class Joined(Node):
    """Vectors end to end, or matrices one below the other."""

    __slots__ = ()
    latex = (r"\left[", "; ", r"\right]")

    def apply(self, operands: Sequence[Array], rounding: Rounding) -> Array:
        if len({operand.shape[1:] for operand in operands}) > 1:
            raise ShapeError("only vectors, or matrices of one width, can be joined end to end")
        if len(operands[0].shape) == 2:
            return matrix(row for operand in operands for row in operand.rows())
        return vector(entry for operand in operands for entry in operand.entries)


class SideBySide(Node):
    """Matrices of one height, joined into a wider one."""

    __slots__ = ()
    latex = (r"\left[", ", ", r"\right]")

    def apply(self, operands: Sequence[Array], rounding: Rounding) -> Array:
        if len({operand.shape[:1] for operand in operands}) > 1:
            raise ShapeError("matrices side by side must have the same number of rows")
        return matrix(sum(rows, ()) for rows in zip(*(operand.rows() for operand in operands), strict=True))


class Slice(Node):
    """Entries `first` to `last` of a vector, counted from 1: Slice(vector, first, last)."""

    __slots__ = ()
    latex = (r"\operatorname{slice}(", ", ", ")")

    def apply(self, operands: Sequence[Array], rounding: Rounding) -> Array:
        whole, first, last = operands
        if not 1 <= first.entries[0] <= last.entries[0] <= len(whole.entries):
            raise ShapeError(f"a vector of {len(whole.entries)} has no entries {first.entries[0]} to {last.entries[0]}")
        return vector(whole.entries[int(first.entries[0]) - 1 : int(last.entries[0])])


class Columns(SideBySide):
    """The matrix that has these vectors as its columns."""

    __slots__ = ()


class Column(Node):
    """Column j of a matrix, counted from 1: Column(matrix, j)."""

    __slots__ = ()
    latex = (r"\operatorname{column}(", ", ", ")")

    def apply(self, operands: Sequence[Array], rounding: Rounding) -> Array:
        whole, place = operands
        return vector(row[int(place.entries[0]) - 1] for row in whole.rows())


class Entry(Node):
    """Entry(v, i) or Entry(W, i, j), counted from 1. Entry(W, i) is row i, as a vector."""

    __slots__ = ()
    latex = (r"\operatorname{entry}(", ", ", ")")

    def apply(self, operands: Sequence[Array], rounding: Rounding) -> Array:
        whole, *places = operands
        row, *column = (int(place.entries[0]) - 1 for place in places)
        entries = whole.rows()[row]
        return vector(entries) if len(places) < len(whole.shape) else scalar(entries[column[0] if column else 0])
