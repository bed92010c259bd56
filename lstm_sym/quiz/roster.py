"""Reading a class list as a registrar, Moodle or Canvas saves it."""

from pathlib import Path

from lstm_sym import limits
from lstm_sym.errors import InputError, located
from lstm_sym.quiz.people import people_columns, student_id
from lstm_sym.quiz.spreadsheets import read_grids
from lstm_sym.quiz.stored import Student

# Rows that Canvas adds to its gradebook, under the name column.
_NOT_STUDENTS = ("points possible", "student, test", "test student")
_MOST_LISTED = 10


def read_roster(path: Path) -> dict[str, Student]:
    """By id."""

    def score(row: list[str]) -> int:
        people = people_columns(row)
        return 0 if people.id is None or not people.name else 1 + sum(place is not None for place in people)

    with located(path):
        grids = read_grids(path, lambda row: score(list(row)))
        if not grids:
            raise InputError(
                "has no header row with an id column (id, NIM, ID number, SIS User ID) and a name column (name, Nama)"
            )
        students: dict[str, Student] = {}
        seen: dict[str, str] = {}
        faults = []
        for grid in grids:
            people = people_columns(grid.header)
            for number, row in grid.rows:
                name, place = people.name_in(row), grid.place(number)
                if name.lower() in _NOT_STUDENTS or (not name and "Manual Posting" in row):
                    continue
                group, room = (
                    "" if column is None else " ".join(row[column].split()) for column in (people.group, people.room)
                )
                with located(place):
                    student = student_id(row[people.id or 0])
                    if len(name + group + room) > 300 or not (name + group + room).replace("\u200c", "").isprintable():
                        raise InputError("the name, class or room is too long, or holds a control character")
                if not student:
                    faults.append(f"{place}: the id is empty")
                elif student.casefold() in seen:
                    faults.append(f"{place}: the id {student} is already in {seen[student.casefold()]}")
                seen.setdefault(student.casefold(), place)
                students[student] = Student(name, group, room)
        if faults:
            raise InputError(
                "; ".join(faults[:_MOST_LISTED])
                + f"; and {len(faults) - _MOST_LISTED} more" * (len(faults) > _MOST_LISTED)
            )
        if not 0 < len(students) <= limits.STUDENTS:
            raise InputError(f"must list from 1 to {limits.STUDENTS:,} students, not {len(students):,}")
    return students
