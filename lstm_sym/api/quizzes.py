"""`generate` and `Quiz`."""

import secrets
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from msgspec.structs import replace

from lstm_sym import limits
from lstm_sym.api.options import DEFAULT_FORMATS, names, whole_number
from lstm_sym.document.messages import messages
from lstm_sym.errors import InputError
from lstm_sym.exercises.model import DIFFICULTIES
from lstm_sym.exercises.topics import TOPICS
from lstm_sym.networks.cell_file import CellSource, find_general_cell
from lstm_sym.quiz import stored
from lstm_sym.quiz.drawing import draw_sheet, reference
from lstm_sym.quiz.folder import new_folder_name, require_empty, staged, write
from lstm_sym.quiz.key_page import key_page
from lstm_sym.quiz.planning import Planner, Request
from lstm_sym.quiz.sheet_page import sheet_page
from lstm_sym.quiz.stored import QUIZ_FILE, Sheet, StoredQuiz
from lstm_sym.render.files import PAGE_FORMATS, page_files
from lstm_sym.render.templating import render


class Quiz:
    """The sheets of one quiz, with their keys."""

    def __init__(self, contents: StoredQuiz) -> None:
        self._stored = contents

    @classmethod
    def load(cls, place: str | PathLike[str]) -> "Quiz":
        """From a quiz folder or its quiz.json."""
        return cls(stored.load(place))

    @property
    def seed(self) -> str:
        return self._stored.seed

    @property
    def sheets(self) -> list[Sheet]:
        return self._stored.sheets

    def export(self, out: str | PathLike[str] | None = None, formats: str | Iterable[str] = DEFAULT_FORMATS) -> Path:
        """Writes the quiz folder and returns its path. `out` is new, empty, or already this quiz's folder."""
        endings, quiz = names(formats, "format", PAGE_FORMATS), self._stored
        folder = Path(out) if out is not None else new_folder_name("quiz")
        if not ((folder / QUIZ_FILE).is_file() and stored.load(folder) == quiz):
            require_empty(folder)
        with staged(folder) as scratch:
            for sheet in quiz.sheets:
                pages = {
                    f"teacher/key-{sheet.id}": key_page(quiz, sheet),
                    f"students/sheet-{sheet.id}": sheet_page(quiz, sheet),
                }
                for name, content in page_files(pages, endings):
                    write(scratch / name, content)
            write(scratch / QUIZ_FILE, stored.encode(quiz))
        return folder

    def _repr_markdown_(self) -> str:
        return render(sheet_page(self._stored, self.sheets[0]), "markdown")


def generate(
    *,
    count: int | None = None,
    seed: int | str | None = None,
    topics: str | Iterable[str] = (),
    cells: CellSource | Iterable[CellSource] = (),
    difficulty: str | None = None,
    decimals: int = 4,
    lang: str = "en",
) -> Quiz:
    """Without `count`, 20 exercises, or as many as the topics have."""
    sources = [cells] if isinstance(cells, str | PathLike | dict) else cells
    request = Request(
        names(topics, "topic", TOPICS),
        list(dict.fromkeys(map(find_general_cell, sources))),
        None if difficulty is None else DIFFICULTIES.index(names(difficulty, "difficulty", DIFFICULTIES)[0]),
        None if count is None else whole_number("count", count, range(1, limits.EXERCISES + 1)),
    )
    seed = str(secrets.randbits(80) if seed is None else seed).strip()
    if not seed or not seed.isprintable() or len(seed) > 100:
        raise InputError("the seed must be a number or one line of at most 100 characters")
    slots = Planner(seed).plan(request)
    whole_number("decimals", decimals, limits.DECIMALS)
    quiz = StoredQuiz(
        seed=seed, lang=lang, decimals=decimals, slots=slots, reference=reference(slots, messages(lang)), sheets=[]
    )
    return Quiz(replace(quiz, sheets=[draw_sheet(quiz, "A")]))
