"""Python's operators and simplest built-ins on known values, bounded in size and time."""

import ast
import operator
from collections.abc import Callable, Sequence
from typing import Any

from lstm_sym import limits
from lstm_sym.networks.models.calls import Unknown

Scalar = int | float | str | None
AnyKey = Any  # an index, a slice or a dict's key, which may not suit its container
MAX_ITEMS = 10_000  # in one list or tuple


def _power(base: float, exponent: float) -> object:
    # In floats first: they overflow at once, where 9**9**9 in integers would run for hours.
    return base**exponent if abs(float(base) ** exponent) <= limits.MAGNITUDE else float("inf")


_ON_NUMBERS: dict[type[ast.AST] | str, Callable[..., object]] = {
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
    """Return `value`, or an Unknown if it is a number that is complex or beyond the limit."""
    too_large = isinstance(value, int | float) and not abs(value) <= limits.MAGNITUDE
    if too_large or isinstance(value, complex):
        return Unknown(node, why="is too large")
    return value


def apply_operation(node: ast.AST, operation: type[ast.AST] | str, operands: Sequence[object]) -> object:
    """Apply an operator or a built-in: `ast.Mult` on [4, 8] gives 32, and "len" on [(5, 2)] gives 2.

    The result is an Unknown if an operand is, or if the operation is not supported or fails.
    """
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
            if len(left) + len(right) > MAX_ITEMS:
                return Unknown(node, "call_result")
            return operator.add(left, right)
        case (ast.Is | ast.IsNot, value, None | True | False as other):
            return value is other if operation is ast.Is else value is not other
        case ast.Eq | ast.NotEq, left, right if isinstance(left, Scalar) and isinstance(right, Scalar):
            return left == right if operation is ast.Eq else left != right
    return Unknown(node)


def get_item(container: object, key: AnyKey) -> object:
    """Return `container[key]` for a tuple, list or dict. Raise LookupError where the item is not known."""
    parts = (key.start, key.stop, key.step) if isinstance(key, slice) else (key,)
    if not isinstance(container, tuple | list | dict) or not all(isinstance(part, Scalar) for part in parts):
        raise LookupError
    try:
        return container[key]
    except (TypeError, ValueError):
        raise LookupError from None
