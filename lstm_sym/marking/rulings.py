"""The lecturer's rulings, read from teacher/rulings.toml and checked against the quiz."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec.structs import replace

from lstm_sym import limits
from lstm_sym.answers.typed.picks import option_named
from lstm_sym.answers.typed.text import Unreadable
from lstm_sym.errors import InputError, located, unknown
from lstm_sym.exercises.model import Part
from lstm_sym.files import checked, read_table
from lstm_sym.marking.judging import readings
from lstm_sym.marking.matching import Paper
from lstm_sym.people.ids import IdFinder
from lstm_sym.quiz.stored import Sheet, StoredQuiz

_Points = Annotated[float, msgspec.Meta(ge=0, le=10_000)]


class Ruling(msgspec.Struct, frozen=True):
    reason: Annotated[str, msgspec.Meta(pattern=r"\S", max_length=1000)]
    part: str | None = None
    student: str | int | None = None
    sheet: str | None = None
    points: _Points | None = None
    accept: str | int | float | bool | list[Any] | None = None
    void: bool | None = None
    decimals: Annotated[int, msgspec.Meta(ge=1, le=limits.DECIMALS[-1])] | None = None
    deduction: _Points | None = None

    def covers(self, paper: Paper) -> bool:
        return self.student in (None, paper.student) and self.sheet in (None, paper.sheet.id)

    @property
    def precedence(self) -> int:
        return 2 if self.student is not None else 1 if self.sheet is not None else 0


class _File(msgspec.Struct):
    ruling: Annotated[list[Any], msgspec.Meta(max_length=limits.SPREADSHEET_ROWS)] = []


def read_rulings(path: Path, quiz: StoredQuiz, papers: Sequence[Paper]) -> list[Ruling]:
    """From the widest to the narrowest, so that a later one overrides an earlier."""
    sheets = {sheet.id: sheet for sheet in quiz.sheets}
    sat = {sheet.id: sheet for sheet in quiz.sheets if sheet.student} | {paper.student: paper.sheet for paper in papers}
    students, versions, rulings = IdFinder(sat), IdFinder(sheets), []
    with located(path):
        for number, table in enumerate(checked(read_table(path), _File).ruling, 1):
            with located(f"ruling {number}"):
                ruling = _with_real_names(checked(table, Ruling), students, versions, quiz)
                concerned = (
                    [sat[str(ruling.student)]]
                    if ruling.student
                    else [sheets[ruling.sheet]]
                    if ruling.sheet
                    else quiz.sheets
                )
                if ruling.sheet not in (None, concerned[0].id):
                    raise InputError(f"student {ruling.student} sat sheet {concerned[0].id}, not {ruling.sheet}")
                _check_effect(ruling, concerned, quiz)
                rulings.append(ruling)
        voided = {ruling.part for ruling in rulings if ruling.void}
        if voided and voided >= {part.id for part in quiz.sheets[0].parts}:
            raise InputError("every part is void, so there is nothing to rescale")
    return sorted(rulings, key=lambda ruling: ruling.precedence)


def _with_real_names(ruling: Ruling, students: IdFinder, versions: IdFinder, quiz: StoredQuiz) -> Ruling:
    student = None if ruling.student is None else students.find(str(ruling.student).strip())
    if ruling.student is not None and student is None:
        raise InputError(f"student '{ruling.student}' is neither on the roster nor among the marked responses")
    sheet = None if ruling.sheet is None else versions.find(ruling.sheet.strip())
    if ruling.sheet is not None and sheet is None:
        raise unknown("sheet", ruling.sheet, [each.id for each in quiz.sheets][:30])
    part, parts = ruling.part and ruling.part.strip().lower(), [each.id for each in quiz.sheets[0].parts]
    if part is not None and part not in parts:
        raise unknown("part", part, parts)
    return replace(
        ruling,
        student=student,
        sheet=sheet,
        part=part,
        accept=None
        if ruling.accept is None
        else str(ruling.accept).replace("'", "" if isinstance(ruling.accept, list) else "'"),
    )


def _check_effect(ruling: Ruling, sheets: Sequence[Sheet], quiz: StoredQuiz) -> None:
    effects = [name for name in ("points", "accept", "void", "decimals") if getattr(ruling, name) is not None]
    if len(effects) != 1 or ruling.void is False:
        raise InputError("give exactly one of: points, accept, void = true, decimals")
    if ruling.decimals is not None:
        if ruling.part is not None or ruling.decimals >= quiz.decimals:
            raise InputError(f"`decimals` is for whole papers, so it takes no part, and must be below {quiz.decimals}")
        return
    if ruling.part is None or ruling.deduction is not None:
        raise InputError(f"`{effects[0]}` needs a `part`, and takes no `deduction`")
    compared = sheets if ruling.accept is not None else sheets[:1]
    parts = [part for sheet in compared for part in sheet.parts if part.id == ruling.part]
    if ruling.points is not None and ruling.points > parts[0].points:
        raise InputError(f"part {ruling.part} is worth only {parts[0].points:g}")
    if isinstance(ruling.accept, str):
        _check_acceptable(ruling.accept, parts, quiz)


def _check_acceptable(answer: str, parts: Sequence[Part], quiz: StoredQuiz) -> None:
    if parts[0].kind == "open":
        raise InputError("an open part has no answer to accept; give it `points`")
    in_words = all(option_named(answer, part.options) for part in parts)
    if not in_words and any(
        (part.prompt, part.options, part.answer) != (parts[0].prompt, parts[0].options, parts[0].answer)
        for part in parts
    ):
        raise InputError(
            f"part {parts[0].id} differs from sheet to sheet, so name the `sheet` or `student` that this answer is for"
        )
    try:
        if not readings(parts[0], answer, quiz.decimals, quiz.lang):
            raise Unreadable
    except Unreadable:
        raise InputError(f"'{answer[:60]}' cannot be read as an answer of kind {parts[0].kind}") from None
