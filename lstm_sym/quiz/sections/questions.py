"""A section that holds a lecturer's own question."""

from typing import Annotated

import msgspec

from lstm_sym.document.own_text import own_text
from lstm_sym.errors import InputError
from lstm_sym.exercises.model import LETTERS
from lstm_sym.exercises.own.questions import OwnQuestion
from lstm_sym.files import checked
from lstm_sym.quiz.blueprint import LongText
from lstm_sym.quiz.planning import Request
from lstm_sym.quiz.sections.base import Minutes, Points, Section, own_request


class _Criterion(msgspec.Struct):
    points: Points
    text: LongText


class QuestionSection(Section):
    question: LongText = ""
    options: Annotated[list[LongText | int | float], msgspec.Meta(max_length=8)] = []
    answer: LongText | int | float | bool | None = None
    shuffle: bool = True
    rubric: Annotated[list[object], msgspec.Meta(max_length=20)] = []
    why: LongText = ""
    minutes: Minutes | None = None
    maths: bool = False


def question_request(section: QuestionSection) -> Request:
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
    for text in texts:
        own_text(text, section.maths)  # so that a fault is named with its section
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
    return own_request(section, form, question)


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
