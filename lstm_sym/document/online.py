"""A question as a learning platform can mark it: only numbers, choices and essays."""

from dataclasses import dataclass, field
from decimal import Decimal

from lstm_sym.document.blocks import Block, Text


@dataclass(frozen=True)
class Number:
    key: Decimal
    low: Decimal
    high: Decimal
    # Known wrong answers, as (low, high, what went wrong). None overlaps the right range, or another mistake's.
    wrong: list[tuple[Decimal, Decimal, Text]]


@dataclass(frozen=True)
class Choice:
    options: list[tuple[Text, Text]]  # each with its feedback
    right: int


@dataclass(frozen=True)
class OnlinePart:
    """Exactly one of `numbers` and `choice` is set, or neither for an essay."""

    label: str
    prompt: Text
    points: float
    numbers: list[list[Number]] = field(default_factory=list)  # by row
    choice: Choice | None = None


@dataclass(frozen=True)
class OnlineQuestion:
    name: str
    statement: list[Block]
    parts: list[OnlinePart]
    solution: list[Block]
