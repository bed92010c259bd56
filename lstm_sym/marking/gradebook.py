"""Combining the marks of an exam and its make-up, in the layouts that gradebooks import."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Literal

from lstm_sym.errors import InputError, located
from lstm_sym.marking.tables import MARKS_HEADER, Table
from lstm_sym.people.ids import loose_id, student_id
from lstm_sym.spreadsheets.grids import read_grids

Layout = Literal["plain", "moodle", "canvas"]
LAYOUTS: tuple[Layout, ...] = ("plain", "moodle", "canvas")


@dataclass(frozen=True)
class Grade:
    student: str
    name: str
    share: float | None  # of the most; None for no final mark
    status: str
    source: str


def read_marks(path: Path) -> tuple[list[Grade], float | None]:
    """The grades in a marks.csv or marks.xlsx, and the exam's most points."""
    needed, grades, most = MARKS_HEADER[:6], [], None
    with located(path):
        grids = read_grids(path, lambda row: set(needed) <= {cell.lower() for cell in row})
        if not grids:
            raise InputError(f"is not a marks file from `lstm-quiz check`: it needs the columns {', '.join(needed)}")
        for number, row in grids[0].rows:
            cells = dict(zip(map(str.lower, grids[0].header), row, strict=True))
            with located(grids[0].place(number)):
                share = None
                if cells["score"]:
                    score, most = _number(cells["score"]), _number(cells["max_score"])
                    if not 0 <= score <= most or not most:
                        raise InputError(f"the score {score:g} is not between 0 and {most:g}")
                    share = score / most
                grades.append(
                    Grade(student_id(cells["student"]), cells["name"].lstrip("'"), share, cells["status"], str(path))
                )
    return grades, most


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        raise InputError(f"'{cell[:40]}' is not a number") from None


def combined(files: Sequence[Sequence[Grade]], keep: Literal["last", "best"]) -> list[Grade]:
    """A student who sat both keeps the last mark, or the best. An unfinished mark holds back the result."""
    # 007 and 7 are one student, unless some file has both: then every file is taken at its word for them.
    counts = [Counter(loose_id(grade.student) for grade in grades) for grades in files]
    shared = {student for each in counts for student, count in each.items() if count > 1}
    sittings: dict[str, list[Grade]] = {}
    for grade in chain.from_iterable(files):
        loose = loose_id(grade.student)
        sittings.setdefault(grade.student if loose in shared else loose, []).append(grade)
    chosen = []
    for own in sittings.values():
        sat = [grade for grade in own if grade.status != "no response"] or own
        pick = sat[-1] if keep == "last" else max(sat, key=lambda grade: 2 if grade.share is None else grade.share)
        name = next((grade.name for grade in own if grade.name), "")
        chosen.append(Grade(max((grade.student for grade in own), key=len), name, pick.share, pick.status, pick.source))
    return chosen


def gradebook_table(grades: Sequence[Grade], most: float, layout: Layout, title: str) -> Table:
    scores = [(grade, "" if grade.share is None else round(grade.share * most, 2)) for grade in grades]
    if layout == "plain":
        rows = ([grade.student, grade.name, score, most, grade.status, grade.source] for grade, score in scores)
        return [["student", "name", "score", "max_score", "status", "from"], *rows]
    # An empty cell would erase a grade that the platform already holds.
    final = [(grade, score) for grade, score in scores if score != ""]
    if layout == "moodle":
        return [["ID number", "Full name", title], *([grade.student, grade.name, score] for grade, score in final)]
    # Canvas matches its own ID first, so that column stays empty and the student number is the SIS User ID.
    header: Table = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", title],
        ["Points Possible", "", "", "", "", most],
    ]
    return [*header, *([grade.name, "", grade.student, "", "", score] for grade, score in final)]
