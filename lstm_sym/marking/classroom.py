"""Marking a whole class."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from lstm_sym.document.messages import messages
from lstm_sym.marking.matching import match
from lstm_sym.marking.merging import Repeats, merged_entries
from lstm_sym.marking.paper import Marker
from lstm_sym.marking.regrading import regraded
from lstm_sym.marking.responses import Notice, read_responses
from lstm_sym.marking.results import SheetResult
from lstm_sym.marking.rulings import read_rulings
from lstm_sym.quiz.stored import StoredQuiz


class Change(NamedTuple):
    """A total without the rulings, and with them."""

    student: str
    before: float
    after: float


@dataclass(frozen=True)
class ClassMarks:
    students: list[SheetResult]
    notices: list[Notice]
    changes: list[Change]


def mark_class(
    quiz: StoredQuiz, files: Sequence[tuple[Path, bool]], repeats: Repeats, rulings_file: Path | None
) -> ClassMarks:
    """Each file comes with whether a marker typed it."""
    notices: list[Notice] = []
    parts = dict.fromkeys(part.id for part in quiz.sheets[0].parts)
    submissions = [row for path, by_marker in files for row in read_responses(path, parts, by_marker, notices)]
    present = {part for row in submissions for part in row.cells}
    if submissions and (missing := [part for part in parts if part not in present]):
        notices.append(
            Notice("missing-column", "", f"no file has a column for {', '.join(missing)}; those parts are pending")
        )
    papers = match(quiz.sheets, submissions, notices)
    rulings = read_rulings(rulings_file, quiz, papers) if rulings_file else []
    marker, students, changes = Marker(quiz.decimals, messages(quiz.lang)), [], []
    for paper in papers:
        entries = merged_entries(paper, marker, repeats, notices)
        result = marker.mark_sheet(paper.sheet, entries)
        if own := [ruling for ruling in rulings if ruling.covers(paper)]:
            before, result = result.score, regraded(result, paper.sheet, entries, own, marker)
            changes += [Change(paper.student, before, result.score)] * (before != result.score)
        students.append(replace(result, student=paper.student, name=paper.name))
    return ClassMarks(students, notices, changes)
