"""Telling answers that were written for another quiz from a weak student's.

A weak student's numbers are wrong. Another quiz's are wrong here, yet agree with each other, or have the wrong form.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lstm_sym.answers.numbers import Numeric
from lstm_sym.marking.judging import Judged
from lstm_sym.marking.marker import JudgedPaper
from lstm_sym.marking.method import Shows
from lstm_sym.responses.records import Source

# Fewer different answers than this, as when one number fills every box, say nothing about which quiz they are for.
_FEWEST_DISTINCT = 3
# Exercises: strange ones that condemn a row, and calculated ones that can condemn a table.
_FEWEST_STRANGE, _FEWEST_CALCULATED = 2, 4


class Fit(NamedTuple):
    """How a response fits its paper, in numbers of exercises."""

    calculated: int  # with numbers that were not just guessed or copied from the page
    fitting: int  # with work on this sheet's numbers
    strange: int  # with none, and yet with numbers that follow from each other or with answers of the wrong form

    @property
    def is_for_this_quiz(self) -> bool:
        return self.fitting > 0 and 2 * self.fitting >= self.calculated

    @property
    def is_poor(self) -> bool:
        """A quarter may fit by luck, or as the lecturer's own problem that both quizzes have."""
        return 4 * self.fitting <= self.calculated

    @property
    def is_for_another_quiz(self) -> bool:
        return self.is_poor and self.strange >= _FEWEST_STRANGE


def fit_of(judged: JudgedPaper) -> Fit:
    fitting = sum(evidence.shows_work for evidence in judged.exercises)
    unfitting = [evidence for evidence in judged.exercises if not evidence.shows_work]
    answers = (answer for evidence in unfitting for answer in evidence.answers)
    texts = (each.entry.text for each in answers if isinstance(each.kind, Numeric) or _has_wrong_form(each))
    if len(set(re.findall(r"\w+(?:[.,]\d+)?", " ".join(texts)))) < _FEWEST_DISTINCT or judged.resemblance:
        return Fit(fitting, fitting, 0)  # a copied key is this quiz's, though not this sheet's
    return Fit(
        calculated=fitting + sum(Shows.UNEXPLAINED in evidence.shown for evidence in unfitting),
        fitting=fitting,
        strange=sum(Shows.METHOD in each.shown or any(map(_has_wrong_form, each.answers)) for each in unfitting),
    )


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
    calculated, fitting = sum(fit.calculated for fit in sample), sum(fit.fitting for fit in sample)
    strange_rows = sum(fit.is_for_another_quiz for fit in sample)
    if (calculated >= _FEWEST_CALCULATED and 8 * fitting <= calculated) or 2 * strange_rows > len(sample):
        return "hardly any of its numbers can be worked from this quiz's"
    return ""
