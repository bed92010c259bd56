"""`Quiz`: the sheets of one quiz, their files and their marking."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lstm_sym.api.options import DEFAULT_FORMATS
from lstm_sym.document.messages import messages
from lstm_sym.errors import InputError, unknown
from lstm_sym.parallel import Progress
from lstm_sym.people.ids import IdFinder
from lstm_sym.people.student import Student
from lstm_sym.quiz import stored
from lstm_sym.quiz.folder import exclusively, new_folder_name, replace_file, require_empty, staged, write
from lstm_sym.quiz.stored import QUIZ_FILE, Sheet, StoredQuiz

if TYPE_CHECKING:
    from lstm_sym.api.marks import Marks
    from lstm_sym.marking.results import SheetResult

Place = str | PathLike[str]


class _ShownSheet(Sheet, frozen=True, dict=True):
    """A sheet that knows its quiz, and so can show itself in a notebook."""

    @classmethod
    def of(cls, quiz: StoredQuiz, sheet: Sheet) -> "_ShownSheet":
        shown = cls(sheet.id, sheet.packed, sheet.student)
        vars(shown)["quiz"] = quiz
        return shown

    def _repr_markdown_(self) -> str:
        from lstm_sym.quiz.sheet_page import sheet_page
        from lstm_sym.render.templating import render

        return render(sheet_page(vars(self)["quiz"], self), "markdown")


class Quiz:
    def __init__(self, contents: StoredQuiz, file: Path | None = None, formats: Any = DEFAULT_FORMATS) -> None:
        self._stored, self._file, self._formats = contents, file, formats

    @classmethod
    def load(cls, place: Place) -> "Quiz":
        """From a quiz folder or its quiz.json."""
        return cls(stored.load(place), stored.quiz_file(place))

    @property
    def seed(self) -> str:
        return self._stored.seed

    @property
    def duration(self) -> int | None:
        """In minutes, if the blueprint gives one."""
        return self._stored.look.duration

    @property
    def sheets(self) -> list[Sheet]:
        return [_ShownSheet.of(self._stored, sheet) for sheet in self._stored.sheets]

    @property
    def folder(self) -> Path | None:
        """The quiz folder that it was loaded from or first written to."""
        if self._file is None or self._file.absolute().parts[-2:] != Path(QUIZ_FILE).parts:
            return None
        return self._file.parents[1] if len(self._file.parents) > 1 else Path("..")

    def export(
        self,
        out: Place | None = None,
        formats: str | Iterable[str] | None = None,
        *,
        solutions: bool = False,
        progress: Progress | None = None,
    ) -> Path:
        """Writes a quiz folder and returns its path. `out` is new, empty, or already this quiz's folder.

        Files that are there already stay as they are. `solutions` adds worked solutions for students, with no seed.
        """
        from lstm_sym.api.exporting import Exporter, checked_formats

        chosen, quiz = checked_formats(self._formats if formats is None else formats), self._stored
        folder = Path(out) if out is not None else self.folder or new_folder_name("quiz")
        is_own = (folder / QUIZ_FILE).is_file() and (folder == self.folder or stored.load(folder) == quiz)
        if not is_own:
            require_empty(folder)
        with staged(folder) as scratch:
            exporter = Exporter(quiz, folder, scratch, progress)
            exporter.papers(quiz.sheets, chosen, solutions)
            exporter.platforms(chosen)
            if not is_own:
                write(scratch / QUIZ_FILE, stored.encode(quiz))
        self._file = self._file or folder / QUIZ_FILE
        return folder

    def add(self, roster: Place, *, progress: Progress | None = None) -> list[str]:
        """Gives a paper to each student of `roster` who has none, and returns their ids. No other paper changes."""
        from lstm_sym.api.exporting import Exporter, solution_file
        from lstm_sym.people.roster import read_roster
        from lstm_sym.quiz.composing import with_sheets
        from lstm_sym.render.files import PAGE_FORMATS

        folder = self.folder
        if folder is None or not any(sheet.student for sheet in self.sheets):
            raise InputError("late students can be added only to a quiz folder that was made from a roster")
        listed = read_roster(Path(roster))
        with exclusively(folder):
            quiz = stored.load(folder)
            late = {student: listed[student] for student in _newcomers(quiz, listed)}
            grown = with_sheets(quiz, late, progress)
            if late:
                first = quiz.sheets[0]
                formats = [each for each in PAGE_FORMATS if any(folder.glob(f"students/sheet-*.{each}"))]
                solutions = any((folder / f"{solution_file(first)}.{each}").exists() for each in formats)
                batch = next(f"-late-{each}" for each in count(1) if not any(folder.glob(f"teacher/*-late-{each}.*")))
                with staged(folder) as scratch:
                    Exporter(grown, folder, scratch, progress).papers(
                        grown.sheets[len(quiz.sheets) :], formats, solutions, batch
                    )
                    # quiz.json first: a paper that it does not hold could never be marked.
                    replace_file(folder / QUIZ_FILE, stored.encode(grown))
        self._stored = grown
        return list(late)

    def check(self, answers: Mapping[str, object], sheet: str | None = None) -> "SheetResult":
        """Marks one paper. `answers` is what was typed, by part id; a part that is left out is blank."""
        from lstm_sym.api.checking import as_typed, in_plain_text
        from lstm_sym.marking.paper import Marker

        by_id = {each.id: each for each in self._stored.sheets}
        found = next(iter(by_id)) if sheet is None and len(by_id) == 1 else IdFinder(by_id).find(str(sheet))
        if found is None:
            raise unknown("sheet", sheet, list(by_id)[:30])
        parts = dict.fromkeys(part.id for part in by_id[found].parts)
        entries = {str(name).strip().lower(): as_typed(answer) for name, answer in answers.items()}
        for name in entries:
            if name not in parts:
                raise unknown("part", name, parts)
        return in_plain_text(
            Marker(self._stored.decimals, messages(self._stored.lang)).mark_sheet(by_id[found], entries)
        )

    def check_class(
        self,
        responses: Place | Sequence[Place] = (),
        *,
        by_markers: Place | Sequence[Place] = (),
        repeats: str = "last",
        rulings: Place | None = None,
    ) -> "Marks":
        """Marks the files that students filled in and those that markers typed, merged by student and part.

        `rulings` is by default the rulings.toml beside quiz.json.
        """
        from lstm_sym.api.marks import Marks
        from lstm_sym.marking.classroom import mark_class
        from lstm_sym.marking.merging import REPEATS

        files = {
            Path(path): is_markers
            for paths, is_markers in ((responses, False), (by_markers, True))
            for path in ([paths] if isinstance(paths, str | PathLike) else paths)
        }
        rule = next((each for each in REPEATS if each == repeats), None)
        if rule is None or not files:
            raise (
                unknown("rule for repeats", repeats, REPEATS)
                if files
                else InputError("name at least one responses file")
            )
        teacher = self._file.parent if self._file else None
        own = teacher / "rulings.toml" if teacher and (teacher / "rulings.toml").exists() else None
        return Marks(
            self._stored,
            mark_class(self._stored, list(files.items()), rule, Path(rulings) if rulings else own),
            teacher,
        )

    def _repr_markdown_(self) -> str:
        return _ShownSheet.of(self._stored, self._stored.sheets[0])._repr_markdown_()


def _words(name: str) -> list[str]:
    """The same for "Lee, Ann" and "Ann Lee"."""
    return sorted(name.lower().replace(",", " ").split())


def _newcomers(quiz: StoredQuiz, listed: Mapping[str, Student]) -> list[str]:
    """An id that lost its zeros is no newcomer. One that the quiz has under another name is a mistake."""
    sheets = {sheet.id: sheet for sheet in quiz.sheets}
    finder, late = IdFinder(sheets), []
    for student, details in listed.items():
        known = finder.find(student)
        if known is None or (known != student and known in listed):
            late.append(student)
        elif (holder := sheets[known].student) is None or _words(holder.name) != _words(details.name):
            raise InputError(
                f"{student} ({details.name}) has the id of {holder.name if holder else 'a spare paper'} ({known})"
            )
    return late
