"""Applying rulings to one judged paper."""

from collections.abc import Sequence
from dataclasses import replace

from lstm_sym.answers.base import Conventions
from lstm_sym.answers.typed.text import Unreadable
from lstm_sym.document.blocks import plain
from lstm_sym.marking.judging import Judged, readings
from lstm_sym.marking.marker import JudgedPaper
from lstm_sym.marking.results import PartResult, SheetResult, Status, round_points
from lstm_sym.marking.rulings import Ruling
from lstm_sym.pages.labels import points_number
from lstm_sym.responses.records import Typed


def regraded(judged: JudgedPaper, rulings: Sequence[Ruling]) -> SheetResult:
    """The paper's result under its rulings. One on decimals is used only where it helps, after its deduction."""
    result = _ruled(judged, rulings)
    on_decimals = [ruling for ruling in rulings if ruling.decimals is not None]
    if not on_decimals:
        return result
    ruling, marker = on_decimals[-1], judged.marker
    lenient = _ruled(marker.judge(judged.paper, judged.entries, ruling.decimals), rulings)
    deduction = ruling.deduction or 0
    if lenient.score - deduction <= result.score:
        return result
    note = marker.say(
        "ruling.decimals", decimals=ruling.decimals, deduction=points_number(deduction), reason=plain(ruling.reason)
    )
    return replace(lenient, score=round_points(lenient.score - deduction), adjustments=[*lenient.adjustments, note])


def _ruled(judged: JudgedPaper, rulings: Sequence[Ruling]) -> SheetResult:
    say, trusting = judged.marker.say, [ruling for ruling in rulings if ruling.follow_through]
    marked = judged.score(trusted=bool(trusting))
    notes = [say("ruling.follow-through", reason=plain(ruling.reason)) for ruling in trusting[-1:]]
    answers = {answer.part.id: answer for evidence in judged.exercises for answer in evidence.answers}
    results = dict(marked.parts)
    # Voiding overrules all. Otherwise the narrower wins, and between equals points overrule an accepted answer.
    for ruling in sorted(rulings, key=lambda each: (bool(each.void), each.precedence, each.points is not None)):
        if ruling.part:
            answer, result = answers[ruling.part], results[ruling.part]
            results[ruling.part] = _part_ruled(answer, result, ruling, judged.marker.conventions)
    counted = sum(result.max_score for result in results.values())
    score = sum(result.score for result in results.values()) * marked.max_score / counted
    if voided := ", ".join(name for name, result in results.items() if not result.max_score):
        total = points_number(marked.max_score)
        notes.append(say("ruling.rescaled", parts=voided, counted=points_number(counted), total=total))
    return replace(marked, parts=results, score=round_points(score), adjustments=notes)


def _part_ruled(answer: Judged, result: PartResult, ruling: Ruling, conventions: Conventions) -> PartResult:
    points = answer.part.points
    if ruling.void:
        status = Status.BLANK if result.status in (Status.PENDING, Status.UNREADABLE) else result.status
        return replace(result, status=status, score=0, max_score=0, mistake=None, message="", ruling=ruling.reason)
    score = ruling.points
    if score is None:
        score = points * _share_accepted(answer, str(ruling.accept), conventions)
        if score <= result.score:
            return result
    if score == points:
        return PartResult(Status.CORRECT, points, points, result.typed, ruling=ruling.reason)
    message = result.message if result.mistake else ""
    return replace(result, status=Status.INCORRECT, score=round_points(score), message=message, ruling=ruling.reason)


def _share_accepted(answer: Judged, accepted: str, conventions: Conventions) -> float:
    """How much of the student's answer is the one that the lecturer accepts."""
    try:
        own, other = (readings(answer.kind, entry, conventions) for entry in (answer.entry, Typed(accepted)))
    except Unreadable:
        return 0
    return answer.kind.share_matching(own[0], other[0], conventions.decimals) if own else 0
