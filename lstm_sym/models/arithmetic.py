"""Python's operators and simplest built-ins on known values, bounded in size and time."""

import ast
import operator
from collections.abc import Callable, Sequence
from typing import Any

from lstm_sym import limits
from lstm_sym.models.calls import Unknown

Scalar = int | float | str | None
MOST_ITEMS = 10_000


def _power(base: float, exponent: float) -> object:
    # In floats first: they overflow at once, where 9**9**9 in integers would run for hours.
    return base**exponent if abs(float(base) ** exponent) <= limits.MAGNITUDE else float("inf")


_ON_NUMBERS: dict[object, Callable[..., object]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: _power,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    "int": int,
    "abs": abs,
    "min": min,
    "max": max,
}


def bounded(node: ast.AST, value: object) -> object:
    too_large = isinstance(value, int | float) and not abs(value) <= limits.MAGNITUDE
    return Unknown(node, why="is too large") if too_large or isinstance(value, complex) else value


def computed(node: ast.AST, operation: object, operands: Sequence[Any]) -> object:
    """`operation` is an operator's class or a built-in's name."""
    for operand in operands:
        if isinstance(operand, Unknown):
            return Unknown(operand.node, why=operand.why)
    if operation in _ON_NUMBERS and all(isinstance(operand, int | float) for operand in operands):
        try:
            return bounded(node, _ON_NUMBERS[operation](*operands))
        except OverflowError:
            return Unknown(node, why="is too large")
        except (ArithmeticError, TypeError, ValueError):
            return Unknown(node, why="has no value")
    match operation, *operands:
        case ast.Not, value:
            return not value
        case "len", tuple() | list() | dict() | str() as items:
            return len(items)
        case (ast.Add, tuple() as left, tuple() as right) | (ast.Add, list() as left, list() as right):
            return operator.add(left, right) if len(left) + len(right) <= MOST_ITEMS else Unknown(node, "made")
        case (ast.Is | ast.IsNot, value, None | True | False as other):
            return (value is other) == (operation is ast.Is)
        case ast.Eq | ast.NotEq, left, right if isinstance(left, Scalar) and isinstance(right, Scalar):
            return (left == right) == (operation is ast.Eq)
    return Unknown(node)


def item(container: object, key: Any) -> object:
    """Raises LookupError where the item is not known."""
    parts = (key.start, key.stop, key.step) if isinstance(key, slice) else (key,)
    if not isinstance(container, tuple | list | dict) or not all(isinstance(part, Scalar) for part in parts):
        raise LookupError
    try:
        return container[key]
    except (TypeError, ValueError):
        raise LookupError from None
