"""A class's marks, and the files made from them."""

import statistics
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from lstm_sym.api.checking import in_plain_text
from lstm_sym.api.options import names
from lstm_sym.errors import InputError
from lstm_sym.marking import tables
from lstm_sym.marking.classroom import Change, ClassMarks
from lstm_sym.marking.responses import Notice
from lstm_sym.marking.results import SheetResult, Status
from lstm_sym.parallel import Progress, in_parallel
from lstm_sym.people.ids import IdFinder, file_stem
from lstm_sym.quiz.folder import free_or_own, rewritten, write
from lstm_sym.quiz.stored import StoredQuiz
from lstm_sym.render.prose import TEXT


class Marks:
    """What `Quiz.check_class` returns."""

    def __init__(self, quiz: StoredQuiz, marks: ClassMarks, teacher_folder: Path | None) -> None:
        self._quiz, self._marks, self._teacher_folder = quiz, marks, teacher_folder

    @property
    def students(self) -> list[SheetResult]:
        return list(map(in_plain_text, self._marks.students))

    @property
    def notices(self) -> list[Notice]:
        """Unknown ids, missing students and columns, repeats and conflicts."""
        return self._marks.notices

    @property
    def changes(self) -> list[Change]:
        """The totals that the rulings changed."""
        return self._marks.changes

    def as_json(self) -> dict[str, Any]:
        students = [
            {
                **{
                    name: getattr(result, name)
                    for name in ("student", "name", "sheet", "score", "max_score", "complete")
                },
                "parts": {
                    name: {
                        "status": part.status.value,
                        "score": part.score,
                        "max_score": part.max_score,
                        "mistake": part.mistake,
                    }
                    | ({"message": TEXT(part.message)} if part.message else {})
                    | ({"ruling": part.ruling} if part.ruling else {})
                    for name, part in result.parts.items()
                },
            }
            for result in self._marks.students
        ]
        return {
            "students": students,
            "notices": [each._asdict() for each in self.notices],
            "changes": [each._asdict() for each in self.changes],
        }

    def summary(self) -> str:
        results = self._marks.students
        done = [result.score for result in results if result.complete]
        lines = [f"Marked {len(results)} paper{'s' * (len(results) != 1)}."]
        if done:
            lines[0] += f" Mean {statistics.fmean(done):.1f} of {results[0].max_score:g},"
            lines[0] += f" from {min(done):.4g} to {max(done):.4g}."
        statuses = Counter(part.status for result in results for part in result.parts.values())
        if len(done) < len(results):
            lines.append(
                f"Not final: {len(results) - len(done)}, with {statuses[Status.PENDING]} parts in pending.csv."
            )
        if statuses[Status.UNREADABLE]:
            lines.append(
                f"Unreadable answers, at 0 until you rule on them: {statuses[Status.UNREADABLE]} (unreadable.csv)."
            )
        if self.changes:
            lines.append("Totals that the rulings change:")
            lines += [
                f"  {each.student}: {each.before:.4g} → {each.after:.4g} ({each.after - each.before:+.3g})"
                for each in self.changes
            ]
        return "\n".join(lines)

    def export(
        self,
        out: str | PathLike[str] | None = None,
        formats: str | Iterable[str] = ("html",),
        *,
        working: bool = True,
        students: Sequence[str] = (),
        progress: Progress | None = None,
    ) -> Path:
        """Writes the marks, the report, and feedback in `formats`; with `students`, only their feedback.

        It replaces what an earlier run wrote there, unless a person has changed any of it.
        """
        from lstm_sym.marking.feedback_page import feedback_page
        from lstm_sym.render.files import page_files
        from lstm_sym.render.templating import templates_with

        endings, results = names(formats, "feedback format", ("html", "pdf", "md", "docx")), self._chosen(students)
        base = self._teacher_folder or Path("output")
        folder = Path(out) if out is not None else free_or_own(base / ("reprints" if students else "marks"))
        sheets = {sheet.id: sheet for sheet in self._quiz.sheets}
        stems = _distinct_stems(result.student for result in results)

        templates = templates_with(self._quiz.look.templates)

        def write_feedback(place: int) -> None:
            page = feedback_page(self._quiz, sheets[results[place].sheet], results[place], working)
            # A letter that no font has must not hold up the class's marks.
            for name, content in page_files(
                {f"feedback/feedback-{stems[place]}": page}, endings, templates, strict=False
            ):
                write(scratch / name, content)

        with rewritten(folder) as scratch:
            for _ in in_parallel(write_feedback, len(results), progress):
                pass
            for name, content in () if students else self._class_files():
                write(scratch / name, content)
        return folder

    def _chosen(self, students: Sequence[str]) -> list[SheetResult]:
        results = {result.student: result for result in self._marks.students}
        finder = IdFinder(results)
        for student in students:
            if finder.find(student) is None:
                raise InputError(f"student '{student}' is not among the marked responses")
        return [results[each] for each in dict.fromkeys(finder.find(each) or "" for each in students) or results]

    def _class_files(self) -> Iterator[tuple[str, bytes]]:
        from lstm_sym.marking.report_page import report_page
        from lstm_sym.render.spreadsheets import as_csv, as_xlsx
        from lstm_sym.render.templating import render

        marks = tables.marks_table(self._quiz, self._marks)
        yield "marks.csv", as_csv(marks)
        yield "marks.xlsx", as_xlsx({"marks": marks, "answers": tables.answers_table(self._quiz, self._marks)})
        for status in (Status.UNREADABLE, Status.PENDING):
            yield f"{status}.csv", as_csv(tables.attention_table(self._marks, status))
        yield "notices.csv", as_csv(tables.notices_table(self._marks))
        yield "report.html", render(report_page(self._quiz, self._marks), "html").encode()


def _distinct_stems(students: Iterable[str]) -> list[str]:
    """Also where the file system ignores case."""
    seen: Counter[str] = Counter()
    stems = []
    for stem in map(file_stem, students):
        stems.append(f"{stem}--{seen[stem.lower()] + 1}" if seen[stem.lower()] else stem)
        seen[stem.lower()] += 1
    return stems
