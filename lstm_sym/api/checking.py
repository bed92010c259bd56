"""`check_answer`: one typed answer on its own."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any, cast, get_args

from lstm_sym import limits
from lstm_sym.algebra.arrays import Array, from_nested
from lstm_sym.algebra.rounding import CONTEXT, printed, unit
from lstm_sym.answers.typed.text import Unreadable
from lstm_sym.api.options import whole_number
from lstm_sym.document.messages import messages
from lstm_sym.errors import InputError, unknown
from lstm_sym.exercises.model import DECIMAL_KINDS, LETTERS, Accept, Exercise, Kind, Part
from lstm_sym.marking.judging import key_formula
from lstm_sym.marking.paper import Marker
from lstm_sym.marking.results import PartResult, SheetResult
from lstm_sym.render.prose import TEXT


def as_typed(answer: object) -> str:
    """A program may pass a number or a list where a student would type it."""
    return "" if answer is None else answer if isinstance(answer, str) else str(answer)


def as_plain_text(result: PartResult) -> PartResult:
    return replace(result, message=TEXT(result.message)) if result.message else result


def in_plain_text(result: SheetResult) -> SheetResult:
    parts = {name: as_plain_text(part) for name, part in result.parts.items()}
    return replace(result, parts=parts, adjustments=list(map(TEXT, result.adjustments)))


def check_answer(
    typed: object,
    expected: Any,
    kind: str,
    *,
    decimals: int | None = None,
    lang: str = "en",
    before: Sequence[Sequence[str]] | None = None,
) -> PartResult:
    """`expected` is as quiz.json stores an answer of that kind.

    A number may be off by one unit of the last decimal, which by default is the last that `expected` has.
    With `before`, any order that keeps those pairs is right.
    """
    if kind not in get_args(Kind):
        raise unknown("kind", kind, get_args(Kind))
    accept, places = None, 0
    try:
        if kind in DECIMAL_KINDS:
            key = from_nested(expected)
            places = max(-int(entry.as_tuple().exponent) for entry in key.entries) if decimals is None else decimals
            step = unit(whole_number("decimals", places, limits.SOLVE_DECIMALS))
            accept = Accept(_shifted(key, step.copy_negate()), _shifted(key, step))
        expected = _as_stored(expected, kind)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError, Unreadable) as error:
        raise (
            error if isinstance(error, InputError) else InputError(f"{expected!r} is not an answer of kind {kind}")
        ) from None
    pairs = None if before is None else [(first, second) for first, second in before]
    part = Part(kind=cast(Kind, kind), prompt="", answer=expected, points=1, accept=accept, before=pairs)
    results = Marker(places, messages(lang)).mark_exercise(Exercise(minutes=0, parts=[part]), {"": as_typed(typed)})
    return as_plain_text(results[""])


def _shifted(value: Array, step: Decimal) -> Any:
    return Array(tuple(CONTEXT.add(entry, step) for entry in value.entries), value.shape).nested(printed)


def _as_stored(expected: Any, kind: str) -> Any:
    if kind == "formula":
        key_formula(str(expected))
        return str(expected)
    if kind == "choice":
        return LETTERS[LETTERS.index(expected.upper())]
    return int(expected) if kind == "integer" else list(expected) if kind in ("shape", "order") else expected
