"""Telling answers that were written for another quiz from a weak student's.

A weak student's numbers are wrong. Another quiz's are wrong here, yet agree with each other, or have the wrong form.
"""

import re
from collections.abc import Sequence
from itertools import tee
from typing import NamedTuple

from lstm_sym.answers.numbers import Numeric
from lstm_sym.marking.judging import Judged
from lstm_sym.marking.marker import JudgedPaper
from lstm_sym.marking.method import Evidence, Shows
from lstm_sym.responses.records import Source, Ticked

# Fewer different answers than this, as when one number fills every box, say nothing about which quiz they are for.
_FEWEST_DISTINCT = 3
# Exercises: strange ones that condemn a row, and unfitting plus strange ones that can condemn a table.
_FEWEST_STRANGE, _FEWEST_SIGNS = 2, 4
_LEAST_RARE_COUNT = 100


class Fit(NamedTuple):
    """How a response fits its paper, in numbers of exercises."""

    fitting: int = 0  # with work on this sheet's numbers
    ticked: int = 0  # of those, with only a marker's ticks, which fit any quiz
    unfitting: int = 0  # with wrong numbers, and no such work
    strange: int = 0  # with no such work, yet with numbers that follow from each other or answers of the wrong form

    @property
    def is_for_this_quiz(self) -> bool:
        return self.fitting - self.ticked >= max(1, self.unfitting)

    @property
    def is_for_another_quiz(self) -> bool:
        """A few exercises may fit by luck, or as the lecturer's own problem that both quizzes have."""
        return self.strange >= _FEWEST_STRANGE and 3 * self.fitting <= self.unfitting


def fit_of(judged: JudgedPaper) -> Fit:
    fitting = ticked = 0
    unfitting = []
    for evidence in judged.exercises:
        first, work = tee(evidence.answers[place] for place in evidence.places_showing_work())
        if next(first, None) is None:
            unfitting.append(evidence)
        elif telling := next(filter(_is_rare, work), None):
            fitting += 1
            ticked += isinstance(telling.entry, Ticked)
    # A copied key is this quiz's, though not this sheet's.
    if _distinct_answers(unfitting) < _FEWEST_DISTINCT or judged.resemblance:
        return Fit(fitting, ticked)
    return Fit(
        fitting,
        ticked,
        unfitting=sum(Shows.UNEXPLAINED in evidence.shown for evidence in unfitting),
        strange=sum(Shows.METHOD in each.shown or any(map(_has_wrong_form, each.answers)) for each in unfitting),
    )


def _is_rare(answer: Judged) -> bool:
    """Whether it could hardly fit by luck, as a small count, a near miss or a sum can."""
    if answer.kind.is_rounded:
        return True
    is_exact = answer.share_right == 1 or bool(answer.known_mistakes)
    return is_exact and isinstance(answer.kind, Numeric) and answer.kind.entries(answer.value)[0] >= _LEAST_RARE_COUNT


def _distinct_answers(exercises: Sequence[Evidence]) -> int:
    answers = (answer for evidence in exercises for answer in evidence.answers)
    texts = (each.entry.text for each in answers if isinstance(each.kind, Numeric) or _has_wrong_form(each))
    return len(set(re.findall(r"\w+(?:[.,]\d+)?", " ".join(texts))))


def _has_wrong_form(answer: Judged) -> bool:
    """Such as a letter where a number was asked for, or two numbers where three were."""
    text = answer.entry.text
    is_like_an_answer = any(map(str.isdigit, text)) or (len(text) == 1 and text.isalpha())
    return is_like_an_answer and answer.unreadable not in ("", "doubt", "ambiguous", "date", "contradiction")


def doubt_about(source: Source, quiz_tag: str, sample: Sequence[Fit]) -> str:
    """Why a whole table seems to be another quiz's, if it does. `sample` is the fit of some of its rows."""
    if source.quiz_tag and source.quiz_tag != quiz_tag:
        return "it was made as the blank file of another quiz"
    if len(source.other_parts) > 1:
        return f"it has answers to parts that this quiz lacks ({', '.join(source.other_parts[:8])})"
    fitting, unfitting = sum(fit.fitting for fit in sample), sum(fit.unfitting for fit in sample)
    strange_rows = sum(fit.is_for_another_quiz for fit in sample)
    signs = unfitting + sum(fit.strange for fit in sample)
    if (signs >= _FEWEST_SIGNS and 7 * fitting <= unfitting) or 2 * strange_rows > len(sample):
        return "hardly any of its numbers can be worked from this quiz's"
    return ""
