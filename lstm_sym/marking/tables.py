"""A class's marks as rows for a spreadsheet."""

from collections.abc import Sequence

from lstm_sym.marking.classroom import ClassMarks
from lstm_sym.marking.results import SheetResult, Status
from lstm_sym.quiz.stored import StoredQuiz

Cell = str | float
Table = list[Sequence[Cell]]

MARKS_HEADER = ("student", "name", "sheet", "score", "max_score", "status", "score_so_far")


def _standing(result: SheetResult) -> str:
    if not result.complete:
        return "incomplete"
    return "to review" if any(part.status == Status.UNREADABLE for part in result.parts.values()) else "final"


def marks_table(quiz: StoredQuiz, marks: ClassMarks) -> Table:
    """An incomplete total stays out of the score column, and whoever was not marked still has a row."""
    parts = [part.id for part in quiz.sheets[0].parts]
    table: Table = [[*MARKS_HEADER, *parts]]
    for result in marks.students:
        score, so_far = (round(result.score, 2), "") if result.complete else ("", round(result.score, 2))
        scores = ["" if part.status == Status.PENDING else round(part.score, 2) for part in result.parts.values()]
        table.append(
            [result.student, result.name, result.sheet, score, result.max_score, _standing(result), so_far, *scores]
        )
    marked = {result.student for result in marks.students}
    names = {sheet.id: sheet.student.name for sheet in quiz.sheets if sheet.student}
    for notice in marks.notices:
        if notice.student and notice.student not in marked:
            standing = "no response" if notice.kind == "missing-student" else "not marked"
            table.append(
                [notice.student, names.get(notice.student, ""), "", "", "", standing, *[""] * (1 + len(parts))]
            )
    return table


def answers_table(quiz: StoredQuiz, marks: ClassMarks) -> Table:
    rows = ([result.student, *(part.typed for part in result.parts.values())] for result in marks.students)
    return [["student", *(part.id for part in quiz.sheets[0].parts)], *rows]


def attention_table(marks: ClassMarks, status: Status) -> Table:
    """The parts that wait for the lecturer. Reasons are in document markup."""
    rows = (
        [result.student, result.name, result.sheet, name, part.typed, part.message]
        for result in marks.students
        for name, part in result.parts.items()
        if part.status == status
    )
    return [["student", "name", "sheet", "part", "typed", "reason"], *rows]


def notices_table(marks: ClassMarks) -> Table:
    return [["kind", "student", "message"], *marks.notices]
