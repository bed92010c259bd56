"""The key's rounding rule, the other valid ways to round, and the range that spans them."""

from collections.abc import Callable, Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from enum import IntEnum
from functools import cache
from typing import NamedTuple

from lstm_sym.algebra.arrays import Array

# Wide enough that sums and products of printed numbers are exact. ROUND_HALF_UP is half away from zero.
CONTEXT = Context(prec=80, rounding=ROUND_HALF_UP, Emax=300)

# Units of the last decimal added to each side of an accepted range.
MARGIN = 2
_TEN_DIGITS = Decimal("1e-9")


class RoundingMode(IntEnum):
    """What gets rounded. Each mode also rounds all that the modes before it do."""

    NOTHING = 0
    NAMED_VALUES = 1
    PRODUCTS = 2  # the key: each product (a matrix product once per entry) and function value
    EVERY_OPERATION = 3
    FROM_THE_RIGHT = 4  # in δ ⊙ z ⊙ (1 − z), the slope first


def unit(decimals: int) -> Decimal:
    """One unit of the last decimal place: 4 → 0.0001."""
    return Decimal((0, (1,), -decimals))


def rounded(value: Decimal, decimals: int) -> Decimal:
    """Rounds half away from zero to exactly `decimals` places. Never gives −0."""
    result = CONTEXT.quantize(value, unit(decimals))
    return result if result else result.copy_abs()


def _unchanged(value: Decimal) -> Decimal:
    return value


class Rounding(NamedTuple):
    """What to do with a number at each point of a calculation."""

    named: Callable[[Decimal], Decimal]  # a step's value, such as a gate
    result: Callable[[Decimal], Decimal]  # a product or a function's value
    partial: Callable[[Decimal], Decimal]  # a value on the way to one of those
    from_the_right: bool


@cache
def rounding(mode: RoundingMode, decimals: int = 0) -> Rounding:
    """The rounding that `mode` applies at each point of a calculation."""
    # `rounded` without building the unit each time, since this runs for every operation of every sheet.
    step, quantize = unit(decimals), CONTEXT.quantize

    def fix(value: Decimal) -> Decimal:
        return quantize(value, step) or quantize(0, step)  # never −0

    return Rounding(
        named=fix if mode >= RoundingMode.NAMED_VALUES else _unchanged,
        result=fix if mode >= RoundingMode.PRODUCTS else _unchanged,
        partial=fix if mode >= RoundingMode.EVERY_OPERATION else _unchanged,
        from_the_right=mode == RoundingMode.FROM_THE_RIGHT,
    )


EXACT = rounding(RoundingMode.NOTHING)


def fixed(value: Array, decimals: int) -> Array:
    """Rounds every entry to exactly `decimals` places."""
    return Array(tuple(rounded(entry, decimals) for entry in value.entries), value.shape)


def printed(value: Decimal) -> str:
    """Writes a number with its trailing zeros and no exponent."""
    return format(value, "f")


class Span(NamedTuple):
    """A lower and an upper bound for each entry of an array."""

    low: Array
    high: Array

    def admits(self, value: Array) -> list[bool]:
        """Whether each entry of `value` is within its bounds."""
        bounds = zip(self.low.entries, value.entries, self.high.entries, strict=True)
        return [low <= entry <= high for low, entry, high in bounds]

    def share_admitted(self, value: Array) -> float:
        return sum(self.admits(value)) / len(value.entries)

    def width(self) -> Decimal:
        """The widest gap between an entry's bounds."""
        return max(map(CONTEXT.subtract, self.high.entries, self.low.entries))


def accepted_span(results: Sequence[Array], decimals: int) -> Span:
    """The range that marking accepts: from the lowest to the highest of `results`, widened by MARGIN."""
    largest = max(entry.copy_abs() for entry in results[0].entries)
    # A calculator shows ten digits, however many decimals the sheet asks for.
    margin = max(CONTEXT.multiply(MARGIN, unit(decimals)), rounded(CONTEXT.multiply(largest, _TEN_DIGITS), decimals))
    columns = list(zip(*(result.entries for result in results), strict=True))
    low = tuple(CONTEXT.subtract(rounded(min(column), decimals), margin) for column in columns)
    high = tuple(CONTEXT.add(rounded(max(column), decimals), margin) for column in columns)
    return Span(Array(low, results[0].shape), Array(high, results[0].shape))
