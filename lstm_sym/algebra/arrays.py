"""Scalars, vectors and matrices of exact decimals."""

from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import Any, NamedTuple


class ShapeError(ValueError):
    """The operands' shapes do not fit the operation."""


class Array(NamedTuple):
    """A scalar, vector or matrix, with its entries row by row. The shape is (), (n,) or (rows, columns)."""

    entries: tuple[Decimal, ...]
    shape: tuple[int, ...]

    def rows(self) -> list[tuple[Decimal, ...]]:
        """The entries in rows. A vector counts as a column."""
        width = self.shape[1] if len(self.shape) == 2 else 1
        return [self.entries[start : start + width] for start in range(0, len(self.entries), width)]

    def transposed(self) -> "Array":
        columns = list(zip(*self.rows(), strict=True))
        return matrix(columns)

    def each(self, change: Callable[[Decimal], Decimal]) -> "Array":
        """A copy with `change` applied to every entry."""
        return Array(tuple(map(change, self.entries)), self.shape)

    def nested(self, convert: Callable[[Decimal], object]) -> Any:
        """A converted entry, a list of them or a list of rows, by shape."""
        if len(self.shape) == 2:
            return [[convert(entry) for entry in row] for row in self.rows()]
        entries = [convert(entry) for entry in self.entries]
        return entries if self.shape else entries[0]


def entrywise(combine: Callable[[Decimal, Decimal], Decimal], left: Array, right: Array) -> Array:
    """Combines entries in the same place. A scalar on either side meets every entry of the other."""
    if left.shape == right.shape:
        return Array(tuple(map(combine, left.entries, right.entries)), left.shape)
    if not left.shape:
        return right.each(lambda entry: combine(left.entries[0], entry))
    if not right.shape:
        return left.each(lambda entry: combine(entry, right.entries[0]))
    raise ShapeError(f"shapes {left.shape} and {right.shape} cannot be combined entry by entry")


def scalar(value: Decimal | int | str) -> Array:
    return Array((Decimal(value),), ())


def vector(entries: Iterable[Decimal]) -> Array:
    values = tuple(entries)
    return Array(values, (len(values),))


def matrix(rows: Iterable[Iterable[Decimal]]) -> Array:
    table = [tuple(row) for row in rows]
    return Array(tuple(entry for row in table for entry in row), (len(table), len(table[0])))


def zeros(size: int) -> Array:
    return Array((Decimal(0),) * size, (size,))


def from_nested(value: Any) -> Array:
    """The reverse of `Array.nested`, for numbers or their strings."""
    if not isinstance(value, list):
        return scalar(str(value))
    if isinstance(value[0], list):
        return matrix((Decimal(str(entry)) for entry in row) for row in value)
    return vector(Decimal(str(entry)) for entry in value)
