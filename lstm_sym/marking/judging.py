"""One typed answer against one part."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from lstm_sym import limits
from lstm_sym.algebra.arrays import Array, from_nested
from lstm_sym.algebra.rounding import CONTEXT, MARGIN, Span, unit
from lstm_sym.answers.typed import picks, values
from lstm_sym.answers.typed.text import Unreadable, cleaned
from lstm_sym.exercises.model import DECIMAL_KINDS, Part
from lstm_sym.networks.given import given_shape

# A known wrong answer is one key-rounded number; a student who made that mistake may be this far from it.
_MISTAKE_REACH = MARGIN + 1

key_formula = lru_cache(maxsize=1024)(values.formula_values)


def readings(part: Part, typed: str, decimals: int, lang: str) -> Sequence[Any]:
    """Each way to read the text, the likeliest first; none if it is blank. Raises Unreadable."""
    text = typed.strip()
    if len(text) > limits.ANSWER_LENGTH:
        raise Unreadable("too-long")
    text = cleaned(text)
    if len(text) > limits.ANSWER_LENGTH:  # one Unicode character can stand for eighteen
        raise Unreadable("too-long")
    if not text.strip("-"):
        return []
    match part.kind:
        case "integer":
            return values.read_integer(text)
        case "formula":
            return values.read_formula(text)
        case "shape":
            return _with_column_as_vector(values.read_shape(text)[0])
        case "choice":
            return picks.read_choice(text, part.options)
        case "boolean":
            return picks.read_boolean(text)
        case "order":
            return picks.read_order(text, len(part.answer), part.options)
    return values.read_decimals(text, given_shape(part.answer), decimals, comma_first=lang != "en")


def _with_column_as_vector(shape: list[int | None]) -> list[list[int | None]]:
    """(n, 1) for a vector is for the lecturer to judge."""
    return [shape, [length for length in shape if length != 1]] if len(shape) == 2 else [shape]


def key_span(part: Part) -> Span:
    assert part.accept is not None
    return Span(from_nested(part.accept.low), from_nested(part.accept.high))


def share_within(span: Span, value: Array) -> float:
    return sum(span.admits(value)) / len(value.entries)


def share_right(part: Part, value: Any) -> float:
    """From 0 to 1. Vectors and matrices earn by entry."""
    if part.kind in DECIMAL_KINDS:
        return share_within(key_span(part), value)
    if part.before is not None:
        return all(value.index(first) < value.index(second) for first, second in part.before)
    return is_same(part, value, part.answer, 0)


def is_near(value: Array, other: Array, decimals: int) -> bool:
    reach = CONTEXT.multiply(_MISTAKE_REACH, unit(decimals))
    return all(difference.copy_abs() <= reach for difference in map(CONTEXT.subtract, value.entries, other.entries))


def is_same(part: Part, value: Any, stored: Any, decimals: int) -> bool:
    """Whether a reading is an answer as quiz.json stores it."""
    if part.kind in DECIMAL_KINDS:
        return is_near(value, from_nested(stored), decimals)
    return bool(value == (key_formula(stored) if part.kind == "formula" else stored))


def read_once(part: Part, typed: str, decimals: int, lang: str) -> tuple[Any, float]:
    """The likeliest reading, or None if blank, and how right it is.

    Where a less likely reading would be fully right, a person must decide.
    """
    found = readings(part, typed, decimals, lang)
    if not found:
        return None, 0
    share = share_right(part, found[0])
    if share < 1 and any(share_right(part, other) == 1 for other in found[1:]):
        raise Unreadable("ambiguous")
    return found[0], share
