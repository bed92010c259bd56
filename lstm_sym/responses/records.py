"""A response: who answered, on which version of each exercise, with what, from where and when.

A reader turns one source into these records, and marking takes nothing else.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property


@dataclass(frozen=True, slots=True)
class Typed:
    """Free text, which may hold a label, working or a remark."""

    text: str


@dataclass(frozen=True, slots=True)
class Boxes:
    """The contents of a part's boxes, row by row."""

    boxes: tuple[str, ...]

    @property
    def text(self) -> str:
        return "; ".join(self.boxes)


@dataclass(frozen=True, slots=True)
class Ticked:
    """A marker found the answer to be as the key, and did not copy it out."""

    text: str = ""


@dataclass(frozen=True, slots=True)
class Awarded:
    """The points that a marker gave an open part."""

    points: float
    text: str = ""


@dataclass(frozen=True, slots=True)
class Blank:
    """The student gave no answer."""

    text: str = ""


@dataclass(frozen=True, slots=True)
class Pending:
    """It waits for a person. `reason` is a key under `pending` in the catalogues."""

    reason: str
    text: str = ""


Entry = Typed | Boxes | Ticked | Awarded | Blank | Pending


@dataclass(frozen=True)
class Source:
    """One table of responses."""

    file: str
    parts: frozenset[str]  # those that it has room for
    by_marker: bool = False
    has_ids: bool = True  # False where only a name says whose each response is
    quiz_tag: str = ""  # of the quiz that it was made for, if it says
    other_parts: tuple[str, ...] = ()  # parts that it has answers to, and that this quiz lacks


@dataclass(frozen=True, kw_only=True, eq=False)
class Response:
    """`student`, `name` and `sheet` are as they were written, and may be wrong."""

    source: Source
    place: str  # such as "responses.csv, row 5"
    entries: Mapping[str, Entry]  # by part; a part that nobody touched is left out
    student: str = ""
    name: str = ""
    group: str = ""
    sheet: str = ""
    versions: Mapping[int, str] = field(default_factory=dict)  # by exercise number, where a platform drew each
    time: datetime | None = None
    id_fault: str = ""  # why what stood for the id is unusable

    @cached_property
    def code(self) -> str:
        """What a ruling calls it. Unlike a row number, it stays the same when the file is sorted or grows."""
        contents = (
            self.student,
            self.name,
            self.sheet,
            sorted((part, each.text) for part, each in self.entries.items()),
        )
        return "r" + hashlib.sha256(ascii(contents).encode()).hexdigest()[:7]
