"""A blueprint's sections, checked and turned into requests."""

from pathlib import Path
from typing import Annotated, Any

import msgspec

from lstm_sym import limits
from lstm_sym.errors import InputError, located, unknown
from lstm_sym.exercises.model import DIFFICULTIES, LETTERS
from lstm_sym.exercises.topics import chosen_topic
from lstm_sym.exercises.topics.own import OwnProblem, OwnQuestion, check_asked
from lstm_sym.files import checked, read_table
from lstm_sym.networks.cell_file import find_cell, find_general_cell, stored_cell
from lstm_sym.networks.layer_entry import PLAIN_TYPES
from lstm_sym.networks.problem import with_notation_inside
from lstm_sym.quiz.blueprint import LongText, Names, ShortText, as_list
from lstm_sym.quiz.planning import Request

_Points = Annotated[float, msgspec.Meta(ge=0.1, le=1000)]
_Minutes = Annotated[int, msgspec.Meta(ge=1, le=1000)]
_MOST_SIZE, _MOST_BY_HAND = 10_000, 4


class _Section(msgspec.Struct):
    title: ShortText = ""
    points: _Points | None = None


class _GeneratedSection(_Section):
    topic: Names = []
    form: Names = []
    cell: Any = None
    difficulty: str | None = None
    count: Annotated[int, msgspec.Meta(ge=1, le=limits.EXERCISES)] | None = 1
    sizes: dict[str, int | list[int]] = {}


class _ProblemSection(_Section):
    problem: str | dict[str, Any] = ""
    ask: Names = []
    text: LongText = ""


class _Criterion(msgspec.Struct):
    points: _Points
    text: LongText


class _QuestionSection(_Section):
    question: LongText = ""
    options: Annotated[list[LongText | int | float], msgspec.Meta(max_length=8)] = []
    answer: LongText | int | float | bool | None = None
    shuffle: bool = True
    rubric: Annotated[list[object], msgspec.Meta(max_length=20)] = []
    why: LongText = ""
    minutes: _Minutes | None = None
    maths: bool = False


def request_of(table: object, folder: Path, overrides: dict[str, Any], notation: str | None) -> Request:
    """Checks one [[section]] of a blueprint, and turns it into a request for the planner.

    Its paths are relative to `folder`. `overrides` are options, which take the place of a generated section's keys.
    """
    if isinstance(table, dict):
        if "question" in table:
            return _question(checked(table, _QuestionSection))
        if "problem" in table:
            return _problem(checked(table, _ProblemSection), folder, notation)
        for key in table:
            if key not in _GeneratedSection.__struct_fields__:
                raise unknown("key", key, [*_GeneratedSection.__struct_fields__, "question", "problem"])
        table = table | overrides
    # A cell file that an option names is relative to the current folder.
    return _generated(checked(table, _GeneratedSection), Path() if "cell" in overrides else folder)


def _generated(section: _GeneratedSection, folder: Path) -> Request:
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
    )


def _range(letter: str, size: int | list[int], most: int) -> tuple[int, int]:
    """Checks a pinned size, and returns it as (low, high)."""
    if letter not in ("m", "n", "k", "T"):
        raise unknown("size", letter, "mnkT")
    bounds = [size, size] if isinstance(size, int) else size
    if len(bounds) != 2 or not 1 <= bounds[0] <= bounds[1] <= most:
        raise InputError(f"sizes: {letter} must be a number, or a range [low, high], from 1 to {most} for this topic")
    return bounds[0], bounds[1]


def _own(section: _Section, form: str, contents: msgspec.Struct) -> Request:
    """A request for one exercise that the lecturer wrote."""
    return Request(
        topics=["own"],
        forms=[form],
        count=1,
        points=section.points,
        title=section.title,
        own=msgspec.to_builtins(contents),
    )


def _problem(section: _ProblemSection, folder: Path, notation: str | None) -> Request:
    """Reads a lecturer's problem and any cell and notation files that it names, so that the quiz can store them."""
    path = folder / section.problem if isinstance(section.problem, str) else None
    with located(path or "problem"):
        folder = path.parent if path else folder
        table = with_notation_inside(read_table(path) if path else section.problem, folder, notation)
        for layer in as_list(table.get("layers")) if isinstance(table, dict) else ():
            if (
                isinstance(layer, dict)
                and isinstance(layer.get("type"), str)
                and layer["type"].strip().lower() not in PLAIN_TYPES
            ):
                layer["type"] = stored_cell(find_cell(layer["type"], folder, PLAIN_TYPES))
        own = OwnProblem(table, as_list(section.ask), section.text)
        check_asked(own)
    return _own(section, "problem", own)


def _question(section: _QuestionSection) -> Request:
    if not section.question.strip() or section.answer is None:
        raise InputError("a question needs its text in `question`, and an `answer`")
    options = [str(option) for option in section.options]
    rubric = [checked(each, _Criterion) for each in section.rubric]
    if options:
        form = "choice"
    elif isinstance(section.answer, bool):
        form = "statement"
    else:
        form = "open"
    if rubric and form != "open":
        raise InputError("only an open question, one with no options, has a rubric")
    rubric_points = sum(each.points for each in rubric)
    if rubric and section.points is not None and abs(rubric_points - section.points) > 1e-9:
        raise InputError(f"the rubric adds up to {rubric_points:g} points, not {section.points:g}")
    answer: str | bool = section.answer if isinstance(section.answer, bool) else str(section.answer)
    if options:
        answer = _right_option(options, str(answer))
    criteria = [(each.points, each.text) for each in rubric]
    texts = [section.question, section.why, str(answer), *options, *(each.text for each in rubric)]
    if section.maths and any(text.count("$") % 2 or text.count("(") + text.count("[") > 60 for text in texts):
        raise InputError("with maths = true, each $ needs its closing $, and a text may have at most 60 brackets")
    question = OwnQuestion(
        question=section.question,
        answer=answer,
        options=options,
        shuffle=section.shuffle,
        rubric=criteria,
        why=section.why,
        minutes=section.minutes,
        maths=section.maths,
    )
    return _own(section, form, question)


def _right_option(options: list[str], answer: str) -> str:
    """The option that `answer` names, by its letter or its text."""
    if len(set(options)) < len(options) or len(options) < 2:
        raise InputError("give at least two options, all different")
    letters = LETTERS[: len(options)]
    meant = {
        option
        for letter, option in zip(letters, options, strict=True)
        if answer.strip().upper() == letter or answer == option
    }
    if len(meant) != 1:
        raise InputError(
            f"`answer` must be one option's letter ({', '.join(letters)}) or its exact text, and mean only one"
        )
    return meant.pop()
