"""A class's marks, and the files made from them."""

import statistics
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from lstm_sym.api.checking import in_plain_text
from lstm_sym.api.options import FilePath, names
from lstm_sym.errors import InputError, unknown
from lstm_sym.folders import write
from lstm_sym.marking.classroom import Change, ClassMarks, mark_class
from lstm_sym.marking.merging import REPEATS
from lstm_sym.marking.paper import Paper
from lstm_sym.marking.results import PartResult, SheetResult, Status
from lstm_sym.marking.rulings import RulingsFile
from lstm_sym.parallel import Progress, in_parallel
from lstm_sym.people.ids import IdFinder, file_stem
from lstm_sym.quiz.stored import StoredQuiz
from lstm_sym.render.files import PAGE_FORMATS, page_files
from lstm_sym.render.prose import TEXT
from lstm_sym.render.spreadsheets import as_csv, as_xlsx
from lstm_sym.render.templating import render, templates_with
from lstm_sym.reports import tables
from lstm_sym.reports.feedback_page import feedback_page
from lstm_sym.reports.marks_folder import ORIGIN_FILE, Origin, digest_of, note_latest, write_run
from lstm_sym.reports.report_page import report_page
from lstm_sym.responses.notices import Notice
from lstm_sym.responses.spreadsheet import read_responses


class Marks:
    """A class's marks, as `Quiz.check_class` returns them. `export` writes them out, with feedback."""

    def __init__(self, quiz: StoredQuiz, marks: ClassMarks, teacher_folder: Path | None, origin: Origin) -> None:
        self._quiz, self._marks, self._teacher_folder, self._origin = quiz, marks, teacher_folder, origin

    @property
    def students(self) -> list[SheetResult]:
        return list(map(in_plain_text, self._marks.students))

    @property
    def notices(self) -> list[Notice]:
        """What the lecturer should know: held rows, likely copying, absences, conflicts."""
        return self._marks.notices

    @property
    def changes(self) -> list[Change]:
        """The totals that the rulings changed."""
        return self._marks.changes

    def as_json(self) -> dict[str, Any]:
        """The students, notices and changes as lists and dicts, as `check --json` prints them."""
        return {
            "students": list(map(_student_json, self._marks.students)),
            "notices": [each._asdict() for each in self.notices],
            "changes": [each._asdict() for each in self.changes],
        }

    def summary(self) -> str:
        """A few lines for the terminal."""
        results = [result for result in self._marks.students if result.is_marked]
        done = [result.score for result in results if result.complete]
        lines = [f"Marked {len(results)} paper{'' if len(results) == 1 else 's'}."]
        if done:
            lines[0] += f" Mean {statistics.fmean(done):.1f} of {results[0].max_score:g},"
            lines[0] += f" from {min(done):.4g} to {max(done):.4g}."
        statuses = Counter(part.status for result in results for part in result.parts.values())
        if self._marks.absent:
            lines.append(f"Absent, with no mark: {len(self._marks.absent)}.")
        if self._marks.held:
            lines.append(f"Rows that are not marked until you rule on them: {len(self._marks.held)} (held.csv).")
        if len(done) < len(results):
            lines.append(f"Not final: {len(results) - len(done)}.")
        if statuses[Status.PENDING]:
            lines.append(f"Parts that are pending: {statuses[Status.PENDING]} (pending.csv).")
        if statuses[Status.UNREADABLE]:
            lines.append(
                f"Unreadable answers, at 0 until you rule on them: {statuses[Status.UNREADABLE]} (unreadable.csv)."
            )
        unreadable = (part for result in results for part in result.parts.values() if part.status == Status.UNREADABLE)
        if any(part.typed in (".", "*") for part in unreadable):
            lines.append("Some are a marker's . or *. If markers typed the file, add --by-markers.")
        if self.changes:
            lines.append("Totals that the rulings change:")
            lines += [
                f"  {each.student}: {each.before:.4g} → {each.after:.4g} ({each.after - each.before:+.3g})"
                for each in self.changes
            ]
        return "\n".join(lines)

    def export(
        self,
        out: FilePath | None = None,
        formats: str | Iterable[str] = ("html",),
        *,
        working: bool = True,
        students: Sequence[str] = (),
        progress: Progress | None = None,
    ) -> Path:
        """Writes the marks, the report, and feedback in `formats`; with `students`, only their feedback.

        It replaces what an earlier run wrote there, unless a person has changed any of it.
        """

        endings, results = names(formats, "feedback format", PAGE_FORMATS), self._chosen(students)
        usual = (self._teacher_folder or Path("output")) / ("reprints" if students else "marks")
        folder = usual if out is None else Path(out)
        sheets = {sheet.id: sheet for sheet in self._quiz.sheets}
        stems = _distinct_stems(result.student for result in results)
        templates = templates_with(self._quiz.look.templates)

        def write_files(scratch: Path) -> None:
            def write_feedback(index: int) -> None:
                paper = Paper([sheets[version] for version in results[index].versions])
                pages = {f"feedback/feedback-{stems[index]}": feedback_page(self._quiz, paper, results[index], working)}
                # Not strict: a letter that no font has must not hold up the class's marks.
                for name, content in page_files(pages, endings, templates, strict=False):
                    write(scratch / name, content)

            for _ in in_parallel(write_feedback, len(results), progress):
                pass
            if not students:
                for name, content in self._class_files(folder):
                    write(scratch / name, content)

        written = write_run(folder, write_files, may_move_on=out is None)
        if not students:
            note_latest(usual, written)
        return written

    def _chosen(self, students: Sequence[str]) -> list[SheetResult]:
        """Whose feedback to write. An absent student gets none, as it would give away the answers."""
        results = {result.student: result for result in self._marks.students if result.is_marked}
        if not students:
            return list(results.values())
        finder = IdFinder(results)
        chosen = {}
        for student in students:
            known_id = finder.find(student)
            if known_id is None:
                raise InputError(f"student '{student}' is not among the marked responses")
            chosen[known_id] = results[known_id]
        return list(chosen.values())

    def _class_files(self, folder: Path) -> Iterator[tuple[str, bytes]]:

        marks = tables.marks_table(self._quiz, self._marks)
        yield "marks.csv", as_csv(marks)
        yield "marks.xlsx", as_xlsx({"marks": marks, "answers": tables.answers_table(self._quiz, self._marks)})
        for status in (Status.UNREADABLE, Status.PENDING):
            yield f"{status}.csv", as_csv(tables.attention_table(self._marks, status))
        yield "held.csv", as_csv(tables.held_table(self._marks))
        yield ORIGIN_FILE, msgspec.json.encode(self._origin.seen_from(folder))
        yield "notices.csv", as_csv(tables.notices_table(self._marks))
        yield "report.html", render(report_page(self._quiz, self._marks), "html").encode()


def mark_files(
    quiz: StoredQuiz, quiz_file: Path | None, files: Mapping[Path, bool], repeats: str, rulings: Path | None
) -> Marks:
    """Marks a class. Each of `files` comes with whether a marker typed it."""
    if not files:
        raise InputError("name at least one responses file")
    if repeats not in REPEATS:
        raise unknown("rule for repeats", repeats, REPEATS)
    teacher = quiz_file.parent if quiz_file else None
    usual_rulings = teacher / "rulings.toml" if teacher else None
    notices: list[Notice] = []
    responses = [
        response
        for path, by_marker in files.items()
        for response in read_responses(path, quiz.sheets[0].exercises, by_marker, notices)
    ]
    rulings_file = RulingsFile(rulings or (usual_rulings if usual_rulings and usual_rulings.exists() else None), quiz)
    origin = _origin(quiz, teacher, [*files, quiz_file] if quiz_file else files, rulings or usual_rulings)
    return Marks(quiz, mark_class(quiz, responses, rulings_file, repeats, notices), teacher, origin)


def _origin(quiz: StoredQuiz, teacher: Path | None, files: Iterable[Path], rulings: Path | None) -> Origin:
    """Records a digest of each file that the marks are made from."""
    own, others = {}, {}
    for path in (each.resolve() for each in (*files, rulings) if each):
        is_own = path.suffix == ".toml" or (teacher is not None and teacher.resolve() in path.parents)
        if is_own:
            own[str(path)] = digest_of(path)
        else:
            others[str(path)] = digest_of(path)
    return Origin(quiz.look.title or (teacher.resolve().parent.name if teacher else ""), own, others)


def _student_json(result: SheetResult) -> dict[str, Any]:
    return {
        "student": result.student,
        "name": result.name,
        "class": result.group,
        "sheet": result.sheet,
        "score": result.score,
        "max_score": result.max_score,
        "complete": result.complete,
        "absent": result.absent,
        "parts": {name: _part_json(part) for name, part in result.parts.items()},
    }


def _part_json(part: PartResult) -> dict[str, Any]:
    found = {"status": part.status.value, "score": part.score, "max_score": part.max_score, "mistake": part.mistake}
    if part.message:
        found["message"] = TEXT(part.message)
    if part.ruling:
        found["ruling"] = part.ruling
    return found


def _distinct_stems(students: Iterable[str]) -> list[str]:
    """A file name for each student, distinct even where the file system ignores case."""
    seen: Counter[str] = Counter()
    stems = []
    for stem in map(file_stem, students):
        stems.append(f"{stem}--{seen[stem.lower()] + 1}" if seen[stem.lower()] else stem)
        seen[stem.lower()] += 1
    return stems
