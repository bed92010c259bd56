"""quiz.json: all that marking and exporting need, so that neither draws from the seed again."""

from os import PathLike
from pathlib import Path
from typing import Any

import msgspec

from lstm_sym import limits
from lstm_sym.document.blocks import Block
from lstm_sym.errors import InputError, located
from lstm_sym.exercises.model import Exercise, Part
from lstm_sym.files import read_bytes

FORMAT_VERSION = 1
QUIZ_FILE = "teacher/quiz.json"


class Slot(msgspec.Struct, frozen=True, omit_defaults=True):
    """What one exercise is on every sheet of a quiz, before its numbers are drawn."""

    stream: str
    topic: str
    form: str
    level: int
    cell: str | dict[str, Any]
    subject: str = ""
    pinned: dict[str, tuple[int, int]] = {}
    points: float | None = None
    title: str = ""  # of the section that it opens
    own: dict[str, Any] = {}


class Student(msgspec.Struct, frozen=True, omit_defaults=True):
    name: str
    group: str = ""
    room: str = ""


class Look(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a blueprint says about the pages, as the lecturer typed it."""

    course: str = ""
    title: str = ""
    date: str = ""
    duration: int | None = None
    instructions: list[str] = []
    logo: bytes = b""
    paper: str = "a4"
    compact: bool = False
    answer_grid: bool = False
    sort_by: str = "class"
    templates: dict[str, str] = {}


class Sheet(msgspec.Struct, frozen=True, omit_defaults=True):
    id: str
    exercises: list[Exercise]
    student: Student | None = None

    @property
    def parts(self) -> list[Part]:
        return [part for exercise in self.exercises for part in exercise.parts]

    @property
    def points(self) -> float:
        return sum(exercise.points for exercise in self.exercises)

    @property
    def minutes(self) -> int:
        return sum(exercise.minutes for exercise in self.exercises)


class StoredQuiz(msgspec.Struct, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    seed: str
    lang: str
    decimals: int
    look: Look
    slots: list[Slot]
    redraws: list[tuple[int, Slot]]  # exercise numbers, and what takes their place
    excluded: dict[str, bool]  # fingerprints of earlier quizzes' exercises, as an ordered set
    reference: list[Block]  # equations printed before the first exercise
    sheets: list[Sheet]


class _Version(msgspec.Struct):
    format_version: int


def encode(quiz: StoredQuiz) -> bytes:
    return msgspec.json.encode(quiz) + b"\n"


def quiz_file(place: str | PathLike[str]) -> Path:
    """From a quiz folder, its teacher folder, or the file itself."""
    path = Path(place)
    return next(
        (file for file in (path / QUIZ_FILE, path / "quiz.json") if file.is_file()),
        path / QUIZ_FILE if path.is_dir() else path,
    )


def load(place: str | PathLike[str]) -> StoredQuiz:
    path = quiz_file(place)
    with located(path):
        content = read_bytes(path, limits.QUIZ_BYTES)
        try:
            version = msgspec.json.decode(content, type=_Version).format_version
            if version > FORMAT_VERSION:
                raise InputError(f"has format {version}, from a newer lstm-quiz; this one reads up to {FORMAT_VERSION}")
            return msgspec.json.decode(content, type=StoredQuiz)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise InputError(f"is not a whole quiz.json ({error}); restore it from a copy") from None
