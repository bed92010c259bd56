"""What marking returns."""

from dataclasses import dataclass, field
from enum import StrEnum


class Status(StrEnum):
    CORRECT = "correct"
    FOLLOW_THROUGH = "follow-through"
    INCORRECT = "incorrect"
    UNREADABLE = "unreadable"
    BLANK = "blank"
    PENDING = "pending"


@dataclass(frozen=True, slots=True)
class PartResult:
    status: Status
    score: float
    max_score: float
    typed: str = ""
    mistake: str | None = None
    message: str = ""  # the mistake, or why the answer is unreadable or pending, in the sheet's language
    ruling: str = ""  # the reason of a ruling that set this mark


@dataclass(frozen=True)
class SheetResult:
    sheet: str
    score: float
    max_score: float
    parts: dict[str, PartResult]
    student: str = ""
    name: str = ""
    adjustments: list[str] = field(default_factory=list)  # why the score is not the sum of the parts

    @property
    def complete(self) -> bool:
        """False while any part waits for a person."""
        return all(part.status != Status.PENDING for part in self.parts.values())


def tidy(points: float) -> float:
    """Without the noise of adding thirds."""
    points = round(points, 6)
    return int(points) if points == int(points) else points
