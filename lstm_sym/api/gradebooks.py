"""`gradebook`: one file from the marks of an exam and its make-up."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from lstm_sym.errors import InputError, unknown
from lstm_sym.marking.gradebook import LAYOUTS, combined, gradebook_table, read_marks
from lstm_sym.quiz.folder import write_new
from lstm_sym.render.spreadsheets import as_csv


def gradebook(
    marks: Sequence[str | PathLike[str]],
    out: str | PathLike[str],
    *,
    layout: str = "plain",
    keep: str = "last",
    title: str = "Quiz",
) -> dict[str, str]:
    """Writes the CSV file `out`, scaled to the first exam's points. Returns who is not final, and why.

    Each of `marks` is a marks.csv or marks.xlsx from `check`, or the folder that holds them.
    """
    if layout not in LAYOUTS:
        raise unknown("layout", layout, LAYOUTS)
    if keep not in ("last", "best"):
        raise unknown("rule", keep, ("last", "best"))
    files = [read_marks(Path(each, "marks.csv") if Path(each).is_dir() else Path(each)) for each in marks]
    most = next((most for _, most in files if most), None)
    if most is None:
        raise InputError("none of these files holds a final mark")
    grades = combined([grades for grades, _ in files], "best" if keep == "best" else "last")
    write_new(Path(out), as_csv(gradebook_table(grades, most, layout, title)))
    return {grade.student: grade.status for grade in grades if grade.share is None or grade.status == "to review"}
