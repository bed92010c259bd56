"""Checking the numbers that a problem gives."""

from typing import Any

from lstm_sym import limits
from lstm_sym.algebra.arrays import Array, from_nested
from lstm_sym.errors import InputError

# A number, or nested lists of them, as a file holds it. It has not been checked yet.
Typed = Any


def given_shape(value: Typed) -> tuple[int, ...]:
    """The shape of nested lists, judged by their first entries alone."""
    shape: list[int] = []
    while isinstance(value, list) and value and len(shape) < 3:
        shape.append(len(value))
        value = value[0]
    return tuple(shape)


def given_array(name: str, value: Typed, shape: tuple[int, ...]) -> Array:
    """`value` in the shape that it must have. An axis of length 1 needs no brackets: 0.15 will do for [0.15]."""
    if len(lengths := given_shape(value)) < len(shape) and _longer_than_one(lengths) == _longer_than_one(shape):
        return Array(given_array(name, value, lengths).entries, shape)
    entries = [value]
    for length in shape:
        if not all(isinstance(entry, list) and len(entry) == length for entry in entries):
            found = given_shape(value)
            actual = "has rows of different lengths" if found == shape else f"is {_described(found)}"
            raise InputError(f"{name} must be {_described(shape)}, but {actual}")
        entries = [inner for entry in entries for inner in entry]
    for entry in entries:
        if isinstance(entry, bool) or not isinstance(entry, int | float):
            raise InputError(f"{name} must be {_described(shape)}, but holds {str(entry)[:40]!r}")
        if not abs(entry) < limits.MAGNITUDE:
            raise InputError(f"{name} holds a number that is not finite, or not below {limits.MAGNITUDE:g}")
    return from_nested(value)


def _longer_than_one(shape: tuple[int, ...]) -> list[int]:
    return [length for length in shape if length > 1]


def _described(shape: tuple[int, ...]) -> str:
    if len(shape) == 1:
        return f"a list of {shape[0]} number{'s' if shape[0] > 1 else ''}"
    return f"a {'×'.join(map(str, shape))} matrix (a list of rows)" if shape else "a single value"
