"""A lecturer's own question in words."""

from collections.abc import Callable
from functools import partial

import msgspec

from lstm_sym.document.blocks import Paragraph, Text
from lstm_sym.document.own_text import own_text
from lstm_sym.exercises.forms import Draw
from lstm_sym.exercises.model import LETTERS, Criterion, Exercise, Part


class OwnQuestion(msgspec.Struct):
    question: str
    answer: str | bool  # with options, the right one's text
    options: list[str]
    shuffle: bool
    rubric: list[tuple[float, str]]
    why: str
    minutes: int | None
    maths: bool


def _question(draw: Draw) -> tuple[OwnQuestion, Callable[[str], Text]]:
    own = msgspec.convert(draw.own, OwnQuestion)
    return own, partial(own_text, maths=own.maths)


def own_choice(draw: Draw) -> Exercise:
    own, text = _question(draw)
    options = draw.rng.shuffled(own.options) if own.shuffle else own.options
    answer = LETTERS[options.index(str(own.answer))]
    part = Part(kind="choice", prompt=text(own.question), answer=answer, points=1, options=[*map(text, options)])
    return Exercise(minutes=own.minutes or 1, parts=[part], why=text(own.why))


def own_statement(draw: Draw) -> Exercise:
    own, text = _question(draw)
    part = Part(kind="boolean", prompt=text(own.question), answer=own.answer, points=1)
    return Exercise(
        minutes=own.minutes or 1, statement=[Paragraph(draw.say("true-or-false"))], parts=[part], why=text(own.why)
    )


def own_open(draw: Draw) -> Exercise:
    own, text = _question(draw)
    rubric = [Criterion(points, text(words)) for points, words in own.rubric] or [Criterion(1, draw.say("own.whole"))]
    part = Part(
        kind="open",
        prompt=text(own.question),
        answer=text(str(own.answer)),
        points=sum(each.points for each in rubric),
        rubric=rubric,
    )
    return Exercise(minutes=own.minutes or 5, parts=[part], why=text(own.why))


BUILDERS = {"choice": own_choice, "statement": own_statement, "open": own_open}
