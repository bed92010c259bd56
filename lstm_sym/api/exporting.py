"""The files of a quiz folder."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from lstm_sym.answers.kinds import kind_of
from lstm_sym.api.options import names
from lstm_sym.document.blocks import Document
from lstm_sym.folders import write
from lstm_sym.pages.key_page import key_page, markers_page
from lstm_sym.pages.sheet_page import sheet_page, title_of
from lstm_sym.parallel import Progress, in_parallel
from lstm_sym.people.ids import file_stem, in_natural_order
from lstm_sym.quiz.stored import TAG_PROPERTY, Sheet, StoredQuiz
from lstm_sym.render.files import PAGE_FORMATS, page_files
from lstm_sym.render.prose import TEXT
from lstm_sym.render.spreadsheets import as_xlsx
from lstm_sym.render.templating import templates_with

PLATFORM_FILES = {"moodle": "teacher/moodle.xml", "qti": "teacher/qti.zip"}
QUIZ_FORMATS = (*PAGE_FORMATS, *PLATFORM_FILES)
RULINGS_FILE = "teacher/rulings.toml"
STARTERS = Path(__file__).parent / "starters"


def checked_formats(formats: str | Iterable[str]) -> list[str]:
    chosen = names(formats, "format", QUIZ_FORMATS)
    if "docx" in chosen:
        from lstm_sym.render.word import pandoc

        pandoc()
    return chosen


def platform_notes(sheet: Sheet, folder: Path) -> list[str]:
    """How the platform files in `folder` differ from the paper."""
    if not any((folder / file).exists() for file in PLATFORM_FILES.values()):
        return []
    changes = {"multiple choice": "distractors", "essays, which a person marks": "essay"}
    changed = {what: [part.id for part in sheet.parts if kind_of(part).online == way] for what, way in changes.items()}
    notes = [f"Online, these parts are {what}: {', '.join(parts)}." for what, parts in changed.items() if parts]
    return [*notes, "Moodle and Canvas give no follow-through marks."]


def sheet_file(sheet: Sheet) -> str:
    return f"students/sheet-{file_stem(sheet.id)}"


def solution_file(sheet: Sheet) -> str:
    return f"solutions/solution-{file_stem(sheet.id)}"


class Exporter:
    """Writes into `scratch` whatever `folder` lacks."""

    def __init__(self, quiz: StoredQuiz, folder: Path, scratch: Path, progress: Progress | None) -> None:
        self._quiz, self._folder, self._scratch, self._progress = quiz, folder, scratch, progress
        self._templates = templates_with(quiz.look.templates)

    def _lacks(self, name: str) -> bool:
        return not (self._folder / name).exists()

    def papers(self, sheets: Sequence[Sheet], formats: Sequence[str], solutions: bool, batch: str = "") -> None:
        """Each sheet's pages, and the files for printing and marking them, whose names end in `batch`."""
        endings = [ending for ending in formats if ending in PAGE_FORMATS]
        is_alone = len(sheets) == 1 and bool(endings)

        def write_for_marking() -> None:
            if self._lacks(f"teacher/responses{batch}.xlsx"):
                write(self._scratch / f"teacher/responses{batch}.xlsx", self._blank_responses(sheets))
            write(self._scratch / RULINGS_FILE, (STARTERS / "rulings.toml").read_bytes())

        def write_pages(place: int) -> None:
            pages = self._pages(sheets[place], solutions)
            lacking = {name: [ending for ending in endings if self._lacks(f"{name}.{ending}")] for name in pages}
            pages = {name: page for name, page in pages.items() if lacking[name]}
            needed = [ending for ending in endings if any(ending in each for each in lacking.values())]
            for name, content in page_files(
                pages, needed, self._templates, meanwhile=write_for_marking if is_alone else None
            ):
                write(self._scratch / name, content)

        for _ in in_parallel(write_pages, len(sheets) if endings else 0, self._progress):
            pass
        if "pdf" in endings and len(self._quiz.sheets) > 1 and self._lacks(f"teacher/print{batch}.pdf"):
            from lstm_sym.render.pdf import for_the_printer

            files = (f"{sheet_file(sheet)}.pdf" for sheet in sorted(sheets, key=self._place_in_pile))
            paths = ((self._scratch if self._lacks(name) else self._folder) / name for name in files)
            write(self._scratch / f"teacher/print{batch}.pdf", for_the_printer(paths))
        if not is_alone:
            write_for_marking()

    def _pages(self, sheet: Sheet, solutions: bool) -> Mapping[str, Document]:
        quiz, stem = self._quiz, file_stem(sheet.id)
        pages = {f"teacher/key-{stem}": key_page(quiz, sheet), sheet_file(sheet): sheet_page(quiz, sheet)}
        pages |= {f"teacher/grid-{stem}": markers_page(quiz, sheet)} if quiz.look.answer_grid else {}
        return pages | ({solution_file(sheet): key_page(quiz, sheet, for_student=True)} if solutions else {})

    def _place_in_pile(self, sheet: Sheet) -> tuple[Any, ...]:
        student = sheet.student
        if student is None:
            return (1, len(sheet.id), sheet.id)
        first = {"class": student.group, "room": student.room, "name": student.name}.get(self._quiz.look.sort_by, "")
        return (0, in_natural_order(first), in_natural_order(sheet.id))

    def _blank_responses(self, sheets: Sequence[Sheet]) -> bytes:
        """In the order of the printed pile."""
        needs_sheet = len(self._quiz.sheets) > 1 and not all(sheet.student for sheet in self._quiz.sheets)
        header = ["student", "name", *["sheet"] * needs_sheet, *(part.id for part in sheets[0].parts)]
        rows = [[sheet.id, sheet.student.name] for sheet in sorted(sheets, key=self._place_in_pile) if sheet.student]
        return as_xlsx({"responses": [header, *rows]}, frozen_columns=2, properties={TAG_PROPERTY: self._quiz.tag})

    def platforms(self, formats: Sequence[str]) -> None:
        wanted = [name for name, file in PLATFORM_FILES.items() if name in formats and self._lacks(file)]
        for name, content in self._platform_files(wanted) if wanted else ():
            write(self._scratch / PLATFORM_FILES[name], content)

    def _platform_files(self, wanted: Sequence[str]) -> Iterator[tuple[str, bytes]]:
        from lstm_sym.pages.online import online_question
        from lstm_sym.render.moodle import moodle_file, moodle_question
        from lstm_sym.render.qti import qti_items, qti_package

        quiz, say, templates = self._quiz, self._quiz.say, self._templates
        exercises = quiz.sheets[0].exercises
        titles = [
            f"{number:0{len(str(len(exercises)))}} {TEXT(say(f'topic.{each.topic}'))}".strip()
            for number, each in enumerate(exercises, 1)
        ]

        def of_sheet(place: int) -> list[tuple[Any, Any]]:
            questions = (online_question(quiz, place, number) for number in range(1, len(titles) + 1))
            return [
                (
                    "moodle" in wanted and moodle_question(each, templates),
                    "qti" in wanted and qti_items(each, say, templates),
                )
                for each in questions
            ]

        by_exercise = dict(
            zip(titles, zip(*in_parallel(of_sheet, len(quiz.sheets), self._progress), strict=True), strict=True)
        )
        title = TEXT(title_of(quiz, say))
        if "moodle" in wanted:
            yield (
                "moodle",
                moodle_file(
                    title, {name: [each[0] for each in versions] for name, versions in by_exercise.items()}, templates
                ),
            )
        if "qti" in wanted:
            pools = {name: [each[1] for each in versions] for name, versions in by_exercise.items()}
            yield "qti", qti_package(title, quiz.look.duration, pools, templates)
