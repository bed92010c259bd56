"""Answers as a key prints them. Each can be typed back as it stands."""

from typing import Any

from lstm_sym.document.blocks import Text
from lstm_sym.document.messages import Messages
from lstm_sym.document.worked_count import shape_text
from lstm_sym.exercises.model import DECIMAL_KINDS, Part


def with_minus(number: str) -> str:
    return number.replace("-", "−")


def cell_counts(part: Part) -> tuple[int, int]:
    """The rows and columns of its answer."""
    rows = len(part.answer) if part.kind in ("vector", "matrix") else 1
    return rows, len(part.answer[0]) if part.kind == "matrix" else 1


def typed_answer(part: Part, say: Messages) -> str:
    """The key's answer as a student would type it."""
    return answer_text(part.kind, part.answer, say).strip("$")


def _decimals(value: Any) -> str:
    if not isinstance(value, list):
        return with_minus(str(value))
    inner = [_decimals(entry) for entry in value]
    return inner[0] if len(inner) == 1 and not inner[0].startswith("[") else f"[{', '.join(inner)}]"


def answer_text(kind: str, answer: Any, say: Messages) -> Text:
    if kind in DECIMAL_KINDS:
        if kind == "matrix" and len(answer[0]) == 1 < len(answer):
            return f"[{', '.join(f'[{_decimals(row)}]' for row in answer)}]"
        return _decimals(answer[0] if kind == "matrix" and len(answer) == 1 else answer)
    if kind == "formula":
        return f"${answer.replace('*', '×').replace('-', '−')}$"
    if kind == "open":
        return say("key.see-rubric")
    if kind == "shape":
        return shape_text(answer)
    if kind == "boolean":
        return say("true" if answer else "false")
    return ", ".join(answer) if kind == "order" else str(answer)


def flat(value: Any) -> list[Any]:
    return [entry for inner in value for entry in flat(inner)] if isinstance(value, list) else [value]


def range_text(part: Part, say: Messages) -> Text:
    if part.accept is None:
        return ""
    bounds = zip(flat(part.accept.low), flat(part.accept.high), strict=True)
    return "; ".join(
        say("key.range", low=_decimals(low), high=_decimals(high)).replace(" ", "\N{NO-BREAK SPACE}")
        for low, high in bounds
    )


def points_text(points: float, say: Messages) -> Text:
    return say("sheet.one-point") if points == 1 else say("sheet.points", points=short(points))


def short(points: float) -> str:
    return f"{round(points, 2):g}"


def letter(part: Part) -> str:
    return part.id.lstrip("0123456789")
