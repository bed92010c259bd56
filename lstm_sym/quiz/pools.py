"""Dealing a pool's questions among the exercises that pick from it.

Each exercise gets a share of its own, and each sheet draws one question from that share. So nobody meets a question
twice, even on a platform that takes each exercise from a different version.
"""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from lstm_sym.exercises.forms import Stream
from lstm_sym.quiz.drawing import draw_exercise
from lstm_sym.quiz.sameness import question_digests
from lstm_sym.quiz.stored import Slot, StoredQuiz


def with_pool_dealt(quiz: StoredQuiz, section: Sequence[Slot]) -> list[Slot]:
    """The section's slots, each with its share of the pool. Questions of an excluded quiz are dealt last."""
    first = section[0]
    if "pool" not in first.own:
        return list(section)
    questions = Stream(quiz.seed, "pool", first.stream).shuffled(first.own["pool"])
    if quiz.excluded:
        questions.sort(key=lambda question: _was_asked(quiz, first, question))
    return [replace(slot, own={"pool": questions[place :: len(section)]}) for place, slot in enumerate(section)]


def _was_asked(quiz: StoredQuiz, slot: Slot, question: dict[str, Any]) -> bool:
    alone = replace(slot, own={"pool": [question]})
    exercise = draw_exercise(quiz, alone, sheet="", seen=set(), excluded=())
    return any(digest in quiz.excluded for digest in question_digests(exercise, alone, quiz.say))
