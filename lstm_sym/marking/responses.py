"""Reading a file of responses: a row for each student and a column for each part."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from lstm_sym.errors import InputError, located
from lstm_sym.people.columns import FORM_EXTRA, people_columns, people_in
from lstm_sym.people.ids import clean_text, student_id
from lstm_sym.spreadsheets.grids import Grid, read_grids

NoticeKind = Literal[
    "unknown-student",
    "unknown-sheet",
    "missing-student",
    "missing-column",
    "unknown-column",
    "repeat",
    "conflict",
    "no-answers",
]

_PART_TITLE = re.compile(
    r"(?:q|question|part|no\.?|nomor|soal)?\s*[(\[]?(\d{1,3})(?:[.(]| \(| (?=[a-z]\W*$))?([a-z]{1,2})(?![\w(])",
    re.IGNORECASE,
)


class Notice(NamedTuple):
    """Something that the lecturer should know."""

    kind: NoticeKind
    student: str
    message: str


@dataclass(frozen=True)
class Submission:
    file: Path
    place: str
    by_marker: bool
    student: str
    name: str
    sheet: str
    time: str
    cells: dict[str, str]  # by part; a part with no column is absent
    fault: str = ""  # why the id is unusable


def _part_of(title: str) -> str | None:
    found = None if FORM_EXTRA.fullmatch(title) else _PART_TITLE.match(clean_text(title[:80]).lstrip("'"))
    return f"{int(found[1])}{found[2].lower()}" if found else None


def read_responses(path: Path, parts: Collection[str], by_marker: bool, notices: list[Notice]) -> list[Submission]:
    def score(row: Sequence[str]) -> int:
        found = len({_part_of(title) for title in row}.intersection(parts))
        return found and found + (people_columns(row).id is not None)

    with located(path):
        grids = read_grids(path, score)
        if not grids:
            raise InputError(f"has no header row with a column for a part of this quiz, such as {next(iter(parts))}")
        return [each for grid in grids for each in _submissions(path, grid, parts, by_marker, notices)]


def _submissions(
    path: Path, grid: Grid, parts: Collection[str], by_marker: bool, notices: list[Notice]
) -> list[Submission]:
    columns: dict[str, int] = {}
    for place, title in enumerate(grid.header):
        part = _part_of(title)
        if part in columns:
            raise InputError(f"two columns are headed {part}: '{grid.header[columns[part]][:40]}' and '{title[:40]}'")
        if part in parts and part:
            columns[part] = place
        elif part:
            notices.append(Notice("unknown-column", "", f"{path}: column '{title[:40]}' is not a part of this quiz"))
        elif not title and any(row[place] for _, row in grid.rows):
            notices.append(Notice("unknown-column", "", f"{path}: {grid.tab}column {place + 1} has no heading"))
    people = people_in(grid, ["" if _part_of(title) else title for title in grid.header])
    if people.id is None and not people.name:
        raise InputError("no column says whose answers a row holds; head one 'student' or 'NIM'")
    submissions = []
    for number, row in grid.rows:
        name, cells = people.name_in(row), {part: row[place] for part, place in columns.items()}
        try:
            student, fault = student_id(name if people.id is None else row[people.id]), ""
        except InputError as error:
            student, fault = "", str(error)
        sheet, time = (
            "" if place is None else clean_text(row[place]).lstrip("'") for place in (people.sheet, people.time)
        )
        if student or name or fault or any(cells.values()):
            submissions.append(
                Submission(path, f"{path}, {grid.place(number)}", by_marker, student, name, sheet, time, cells, fault)
            )
    return submissions
