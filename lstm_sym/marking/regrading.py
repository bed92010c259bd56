"""Applying rulings to one marked paper."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from lstm_sym.algebra.rounding import accepted_span
from lstm_sym.answers.typed.text import Unreadable
from lstm_sym.document.blocks import plain
from lstm_sym.exercises.model import DECIMAL_KINDS, Part
from lstm_sym.marking.judging import readings, share_within
from lstm_sym.marking.paper import Entry, Marker
from lstm_sym.marking.results import PartResult, SheetResult, Status, tidy
from lstm_sym.marking.rulings import Ruling
from lstm_sym.quiz.answers import short
from lstm_sym.quiz.stored import Sheet


def regraded(
    marked: SheetResult, sheet: Sheet, entries: Mapping[str, Entry], rulings: Sequence[Ruling], marker: Marker
) -> SheetResult:
    """A ruling on decimals is used only where it helps, after its deduction."""
    result = _ruled(marked, sheet, rulings, marker)
    for ruling in [each for each in rulings if each.decimals is not None][-1:]:
        lenient = _ruled(
            replace(marker, fewer_decimals=ruling.decimals).mark_sheet(sheet, entries), sheet, rulings, marker
        )
        deduction = ruling.deduction or 0
        if lenient.score - deduction > result.score:
            note = marker.say(
                "ruling.decimals", decimals=ruling.decimals, deduction=short(deduction), reason=plain(ruling.reason)
            )
            return replace(lenient, score=tidy(lenient.score - deduction), adjustments=[*lenient.adjustments, note])
    return result


def _ruled(marked: SheetResult, sheet: Sheet, rulings: Sequence[Ruling], marker: Marker) -> SheetResult:
    parts, results = {part.id: part for part in sheet.parts}, dict(marked.parts)
    # Voiding overrules all. Otherwise the narrower wins, and between equals points overrule an accepted answer.
    for ruling in sorted(rulings, key=lambda each: (bool(each.void), each.precedence, each.points is not None)):
        if ruling.part:
            results[ruling.part] = _part_ruled(parts[ruling.part], results[ruling.part], ruling, marker)
    counted = sum(result.max_score for result in results.values())
    score = sum(result.score for result in results.values()) * sheet.points / counted
    voided = [name for name, result in results.items() if not result.max_score]
    notes = (
        [marker.say("ruling.rescaled", parts=", ".join(voided), counted=short(counted), total=short(sheet.points))]
        if voided
        else []
    )
    return replace(marked, parts=results, score=tidy(score), adjustments=notes)


def _part_ruled(part: Part, result: PartResult, ruling: Ruling, marker: Marker) -> PartResult:
    if ruling.void:
        status = Status.BLANK if result.status in (Status.PENDING, Status.UNREADABLE) else result.status
        return replace(result, status=status, score=0, max_score=0, mistake=None, message="", ruling=ruling.reason)
    score = ruling.points
    if score is None:
        score = part.points * _share_accepted(part, result, str(ruling.accept), marker)
        if score <= result.score:
            return result
    if score == part.points:
        return PartResult(Status.CORRECT, part.points, part.points, result.typed, ruling=ruling.reason)
    return replace(
        result,
        status=Status.INCORRECT,
        score=tidy(score),
        message=result.message * bool(result.mistake),
        ruling=ruling.reason,
    )


def _share_accepted(part: Part, result: PartResult, answer: str, marker: Marker) -> float:
    if result.status != Status.INCORRECT and result.status != Status.UNREADABLE:
        return 0
    try:
        own, other = (readings(part, text, marker.decimals, marker.say.lang)[0] for text in (result.typed, answer))
    except Unreadable:
        return 0
    return share_within(accepted_span([other], marker.decimals), own) if part.kind in DECIMAL_KINDS else own == other
