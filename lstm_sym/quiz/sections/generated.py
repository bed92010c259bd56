"""A section of generated exercises."""

from pathlib import Path
from typing import Annotated, Any

import msgspec

from lstm_sym import limits
from lstm_sym.document.own_text import own_blocks
from lstm_sym.errors import InputError, unknown
from lstm_sym.exercises.model import DIFFICULTIES
from lstm_sym.exercises.topics import chosen_topic
from lstm_sym.networks.cell_file import find_general_cell
from lstm_sym.quiz.blueprint import LongText, Names, as_list
from lstm_sym.quiz.planning import Request
from lstm_sym.quiz.sections.base import Section

_MOST_SIZE, _MOST_BY_HAND = 10_000, 4


class GeneratedSection(Section):
    topic: Names = []
    form: Names = []
    cell: Any = None
    difficulty: str | None = None
    count: Annotated[int, msgspec.Meta(ge=1, le=limits.EXERCISES)] | None = 1
    sizes: dict[str, int | list[int]] = {}
    text: LongText = ""
    maths: bool = False


def generated_request(section: GeneratedSection, folder: Path) -> Request:
    topics = [chosen_topic(name, in_blueprint=True) for names in as_list(section.topic) for name in names.split(",")]
    forms, known = as_list(section.form), [form.name for topic in topics for form in topic.forms]
    for form in forms:
        if form not in known:
            raise unknown("form", form, known) if topics else InputError("`form` needs a `topic`")
    difficulty = section.difficulty and section.difficulty.strip().lower()
    if difficulty is not None and difficulty not in DIFFICULTIES:
        raise unknown("difficulty", difficulty, DIFFICULTIES)
    by_hand = not topics or any(topic.is_by_hand for topic in topics)
    return Request(
        topics=list(dict.fromkeys(topic.name for topic in topics)),
        forms=forms,
        cells=list(dict.fromkeys(find_general_cell(each, folder) for each in as_list(section.cell))),
        level=None if difficulty is None else DIFFICULTIES.index(difficulty),
        count=section.count,
        pinned={
            letter: _range(letter, size, _MOST_BY_HAND if by_hand else _MOST_SIZE)
            for letter, size in section.sizes.items()
        },
        points=section.points,
        title=section.title,
        text=own_blocks(section.text, section.maths),
    )


def _range(letter: str, size: int | list[int], most: int) -> tuple[int, int]:
    """Checks a pinned size, and returns it as (low, high)."""
    if letter not in ("m", "n", "k", "T"):
        raise unknown("size", letter, "mnkT")
    bounds = [size, size] if isinstance(size, int) else size
    if len(bounds) != 2 or not 1 <= bounds[0] <= bounds[1] <= most:
        raise InputError(f"sizes: {letter} must be a number, or a range [low, high], from 1 to {most} for this topic")
    return bounds[0], bounds[1]
