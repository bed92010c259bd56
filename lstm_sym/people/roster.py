"""Reading a class list as a registrar, Moodle or Canvas saves it."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from lstm_sym import limits
from lstm_sym.errors import InputError, located
from lstm_sym.people.columns import People, people_columns, people_in
from lstm_sym.people.ids import checked_cell, clean_text, student_id
from lstm_sym.people.student import Student
from lstm_sym.spreadsheets.grids import Grid, read_grids

# Rows that Canvas adds to its gradebook, under the name column.
_NOT_STUDENTS = ("points possible", "student, test", "test student")
# How the totals, notes and signatures around a registrar's table begin.
_TOTAL = re.compile(r"(?:(?:sub|grand )?total|jumlah)\b(?![-_.@]\w)|count$|\d+ (?:students|mahasiswa|orang)$", re.I)
_REMARK = re.compile(
    r"(?:mengetahui|dosen|pengawas|ketua|tanda tangan|ttd|dicetak|catatan|keterangan|daftar|halaman|lecturer|instructor"
    r"|invigilator|signature|signed|printed|generated|exported|notes?|page \d+)\b(?![-_.@]\w)"
    r"|(?:nip|nidn)\W+\d|[^:\d]{0,30}:(?: |$)|[^\d,]+, *\d\d? \w+ \d{4}$",
    re.I,
)
_MOST_LISTED = 10


def read_roster(path: Path) -> dict[str, Student]:
    """By id."""
    with located(path):
        grids = read_grids(path, _header_score)
        if not grids:
            raise InputError(
                "has no header row with an id column (id, NIM, ID number, SIS User ID) and a name column (name, Nama)"
            )
        students: dict[str, Student] = {}
        seen: dict[str, str] = {}
        faults = []
        for grid in grids:
            people = people_in(grid, grid.header)
            for place, row in _student_rows(grid, people):
                group, room = (
                    "" if column is None else clean_text(row[column]) for column in (people.group, people.room)
                )
                with located(place):
                    student, name = student_id(row[people.id or 0]), checked_cell("name", people.name_in(row), 200)
                    students[student] = Student(
                        name, checked_cell("class", group, 200), checked_cell("room", room, 200)
                    )
                if not student:
                    faults.append(f"{place}: the id is empty")
                elif student.casefold() in seen:
                    faults.append(f"{place}: the id {student} is already in {seen[student.casefold()]}")
                elif not name and not _is_a_number(student):
                    faults.append(f"{place}: '{student}' has no name; give one, or delete the row if it is no student")
                seen.setdefault(student.casefold(), place)
        if faults:
            raise InputError(
                "; ".join(faults[:_MOST_LISTED])
                + f"; and {len(faults) - _MOST_LISTED} more" * (len(faults) > _MOST_LISTED)
            )
        if not 0 < len(students) <= limits.STUDENTS:
            raise InputError(f"must list from 1 to {limits.STUDENTS:,} students, not {len(students):,}")
    return students


def _header_score(row: Sequence[str]) -> int:
    people = people_columns(row)
    return 0 if people.id is None or not people.name else 1 + sum(place is not None for place in people)


def _is_a_number(text: str) -> bool:
    return " " not in text and any(map(str.isdigit, text))


def _student_rows(grid: Grid, people: People) -> Iterator[tuple[str, list[str]]]:
    """Leaves out only what is plainly no student: a doubtful row is kept, to be refused by its number."""
    title = grid.header[people.id or 0]
    if grid.header.count(title) > 1 and grid.header.count(grid.header[people.name[0]]) > 1:
        raise InputError(f"{grid.tab}two columns are headed '{title}'; put the lists one below the other")
    in_remarks = False
    for number, row in grid.rows:
        written, name = clean_text(row[people.id or 0]), people.name_in(row)
        if name.lower() in _NOT_STUDENTS:
            continue
        if not re.search(r"[^\W_]", written + name) and not any("@" in cell for cell in row):
            # A ruled line, a numbered but empty one, a header's second row, or a remark in another column.
            in_remarks = in_remarks or any(_REMARK.match(cell) or _TOTAL.match(cell) for cell in row)
            continue
        if number == grid.rows[0][0] and [cell.strip("()-") for cell in row[:3]] == ["1", "2", "3"]:
            continue  # the columns' numbers
        if any(map(_TOTAL.match, (row[0], written, name))) or _REMARK.match(written or name):
            in_remarks = True
            continue
        if name and _is_a_number(written):
            in_remarks = False
        elif in_remarks or _REMARK.match(row[0]):
            is_lone_or_prose = not written or not name or " " in written
            if is_lone_or_prose and not any(map(_is_a_number, row)):
                continue  # the name under a signature
        yield grid.place(number), row
