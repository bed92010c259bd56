"""Marking one student's paper."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import localcontext
from typing import Any

from lstm_sym.algebra.rounding import CONTEXT
from lstm_sym.answers.typed.text import Unreadable
from lstm_sym.document.messages import Messages
from lstm_sym.exercises.model import Exercise, Part
from lstm_sym.marking.follow_through import OwnWork
from lstm_sym.marking.judging import is_same, read_once
from lstm_sym.marking.results import PartResult, SheetResult, Status, tidy
from lstm_sym.marking.rough_work import RoughWork
from lstm_sym.quiz.stored import Sheet


@dataclass(frozen=True, slots=True)
class Held:
    """An entry that is not marked: `reason` is a message key."""

    status: Status
    reason: str
    typed: str = ""


@dataclass(frozen=True, slots=True)
class Awarded:
    """The points that a marker gave an open part."""

    points: float
    typed: str = ""


class AsTheKey(str):
    """The key's answer, standing for one that a marker found within its range."""


Entry = str | Held | Awarded


@dataclass(frozen=True)
class Marker:
    decimals: int
    say: Messages
    fewer_decimals: int | None = None  # by a ruling, work to this many decimals is accepted too

    def mark_sheet(self, sheet: Sheet, entries: Mapping[str, Entry]) -> SheetResult:
        """A part with no entry is blank."""
        parts = {
            name: result
            for exercise in sheet.exercises
            for name, result in self.mark_exercise(exercise, entries).items()
        }
        return SheetResult(sheet.id, tidy(sum(part.score for part in parts.values())), tidy(sheet.points), parts)

    def mark_exercise(self, exercise: Exercise, entries: Mapping[str, Entry]) -> dict[str, PartResult]:
        work, results = OwnWork(exercise, self.decimals), {}
        rough = RoughWork(exercise, self.fewer_decimals) if self.fewer_decimals else None
        with localcontext(CONTEXT):
            for part in exercise.parts:
                results[part.id], value = self._mark(part, entries.get(part.id, ""), work)
                if rough and results[part.id].status == Status.INCORRECT:
                    results[part.id] = _improved(results[part.id], *rough.shares(part, value))
                for each in filter(None, (work, rough)):
                    each.record(part, value, results[part.id].score)
        return results

    def _mark(self, part: Part, entry: Entry, work: OwnWork) -> tuple[PartResult, Any]:
        """The result, and the value to carry on from."""
        if isinstance(entry, str) and part.kind == "open" and entry.strip():
            entry = Held(Status.PENDING, "pending.open", entry)
        if isinstance(entry, Held):
            return PartResult(
                entry.status, 0, part.points, entry.typed, message=entry.reason and self.say(entry.reason)
            ), None
        if isinstance(entry, Awarded):
            status = Status.CORRECT if entry.points == part.points else Status.INCORRECT
            return PartResult(status, tidy(entry.points), part.points, entry.typed), None
        try:
            value, share = read_once(part, entry, self.decimals, self.say.lang)
        except Unreadable as reason:
            return self._mark(part, Held(Status.UNREADABLE, f"unreadable.{reason}", entry), work)
        if value is None:
            return PartResult(Status.BLANK, 0, part.points, entry), None
        if share == 1:
            if isinstance(entry, AsTheKey):
                value, entry = work.behind_a_dot(part, value), self.say("feedback.as-the-key")
            return PartResult(Status.CORRECT, part.points, part.points, entry), value
        share = max(share, work.share_right(part, value))
        if share == 1:
            return PartResult(Status.FOLLOW_THROUGH, part.points, part.points, entry), value
        fitting = {wrong.mistake for wrong in part.mistakes if is_same(part, value, wrong.answer, self.decimals)}
        fitting.update(work.mistakes_that_fit(part, value))
        mistake = fitting.pop() if len(fitting) == 1 else None
        message = self.say(f"mistake.{mistake}") if mistake else ""
        return PartResult(Status.INCORRECT, tidy(share * part.points), part.points, entry, mistake, message), value


def _improved(result: PartResult, against_key: float, from_own: float) -> PartResult:
    score = tidy(max(against_key, from_own) * result.max_score)
    if score == result.max_score:
        return PartResult(Status.CORRECT if against_key == 1 else Status.FOLLOW_THROUGH, score, score, result.typed)
    return replace(result, score=max(score, result.score))
