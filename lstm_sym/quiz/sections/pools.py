"""A section that picks some of a lecturer's questions for each sheet."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import msgspec

from lstm_sym import limits
from lstm_sym.errors import InputError, located
from lstm_sym.exercises.own.questions import USUAL_MINUTES, OwnPool, PooledQuestion
from lstm_sym.files import checked
from lstm_sym.quiz.planning import Request
from lstm_sym.quiz.sections.base import Minutes, Section, own_request
from lstm_sym.quiz.sections.questions import QuestionSection, ReadQuestion, read_question


class PoolSection(Section):
    pick: Annotated[int, msgspec.Meta(ge=1)] = 1
    pool: Annotated[list[dict[str, Any]], msgspec.Meta(max_length=limits.EXERCISES)] = []
    # For each question that does not give its own.
    shuffle: bool = True
    minutes: Minutes | None = None
    maths: bool = False


def pool_request(section: PoolSection, folder: Path) -> Request:
    """A request for `pick` exercises, which have the same points and minutes whichever questions a sheet gets."""
    if section.pick > len(section.pool):
        raise InputError(
            f"`pick` is {section.pick}, but the pool has {len(section.pool)}; write each under [[section.pool]]"
        )
    questions = []
    for number, table in enumerate(section.pool, 1):
        with located(f"pool question {number}"):
            questions.append(_read(table, section, folder))
            if questions[-1] in questions[:-1]:
                raise InputError(f"is the same as question {questions.index(questions[-1]) + 1}")
    _check_equal_worth(questions, section)
    minutes = max(each.question.minutes or USUAL_MINUTES[each.form] for each in questions)
    pool = [PooledQuestion(each.form, msgspec.structs.replace(each.question, minutes=minutes)) for each in questions]
    pictures = {name: content for each in questions for name, content in each.pictures.items()}
    return dataclasses.replace(own_request(section, "pool", OwnPool(pool)), count=section.pick, pictures=pictures)


def _read(table: dict[str, Any], section: PoolSection, folder: Path) -> ReadQuestion:
    for key in Section.__struct_fields__:
        if key in table:
            raise InputError(f"`{key}` is the same on every sheet, so give it on the section, above [[section.pool]]")
    shared = {"shuffle": section.shuffle, "minutes": section.minutes, "maths": section.maths}
    return read_question(checked(shared | table, QuestionSection), folder)


def _check_equal_worth(questions: Sequence[ReadQuestion], section: PoolSection) -> None:
    """Refuses a pool that would give some students more points, or a part that is marked in another way."""
    if len({each.form == "open" for each in questions}) > 1:
        number = next(number for number, each in enumerate(questions, 1) if each.form == "open")
        raise InputError(
            f"pool question {number} is open, and others are marked automatically; put open ones in a pool of their own"
        )
    totals = {round(sum(points for points, _ in each.question.rubric), 6) or 1 for each in questions}
    if len(totals) > 1 and section.points is None:
        raise InputError(
            f"the pool's questions are worth from {min(totals):g} to {max(totals):g} points, but every sheet must have "
            "the same; give the section `points`, and each rubric is scaled to them"
        )
