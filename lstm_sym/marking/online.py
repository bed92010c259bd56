"""Exercises for a platform that marks only numbers and choices. What counts as right stays the same."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from lstm_sym.algebra.rounding import MARGIN, unit
from lstm_sym.document.blocks import Block, Bullets, Paragraph, Text
from lstm_sym.document.messages import Messages, messages
from lstm_sym.document.online import Choice, Number, OnlinePart, OnlineQuestion
from lstm_sym.exercises.forms import Stream
from lstm_sym.exercises.model import DECIMAL_KINDS, LETTERS, Exercise, Part, lettered
from lstm_sym.marking.judging import key_formula, share_right
from lstm_sym.quiz.answers import answer_text, cell_counts, flat, letter
from lstm_sym.quiz.key_page import answer_blocks, working_blocks
from lstm_sym.quiz.stored import StoredQuiz

AS_CHOICES = ("formula", "shape", "order")
_MOST_OPTIONS = 5
_NEED_THE_NOTATION = ("forward", "backprop", "find-the-error", "shapes")
_ORDERS_TRIED = 60


def online_question(quiz: StoredQuiz, version: int, number: int) -> OnlineQuestion:
    """It stands alone, so it repeats what a sheet says once at its top."""
    sheet = quiz.sheets[version]
    say, exercise = messages(quiz.lang), sheet.exercises[number - 1]
    is_own_problem = exercise.topic == "own" and exercise.problem is not None
    notes = [say("notation.symbols"), say("notation.products")] * (
        exercise.topic in _NEED_THE_NOTATION or is_own_problem
    )
    notes += [say("sheet.rounding", decimals=quiz.decimals)] * any(
        part.kind in DECIMAL_KINDS for part in exercise.parts
    )
    statement: list[Block] = [*(quiz.reference if exercise.topic != "history" else ()), *exercise.statement]
    statement += [Paragraph(" ".join(notes), small=True)] * bool(notes)
    rng = Stream(quiz.seed, "online", sheet.id, number)
    parts = [_online_part(part, quiz.decimals, say, rng) for part in exercise.parts]
    return OnlineQuestion(f"{number} / {lettered(version)}", statement, parts, _solution(exercise, say))


def _solution(exercise: Exercise, say: Messages) -> list[Block]:
    """A platform shows no letters, so answers are given in words."""
    if not any(part.options for part in exercise.parts):
        return [*answer_blocks(exercise, say), *working_blocks(exercise, say)]
    answers = [f"({letter(part)}) **{_in_words(part, part.answer, say)}** {part.why}" for part in exercise.parts]
    return [Bullets(answers), *working_blocks(exercise, say)]


def _in_words(part: Part, answer: Any, say: Messages) -> Text:
    if part.options:
        return " → ".join(part.options[LETTERS.index(each)] for each in flat(answer))
    return answer_text(part.kind, answer, say)


def _online_part(part: Part, decimals: int, say: Messages, rng: Stream) -> OnlinePart:
    prompt = part.prompt.removesuffix(" " + say("write-letters"))
    if part.kind == "open":
        return OnlinePart(letter(part), prompt, part.points)
    if part.kind in ("integer", *DECIMAL_KINDS):
        numbers, columns = list(_numbers(part, decimals, say)), cell_counts(part)[1]
        return OnlinePart(
            letter(part),
            prompt,
            part.points,
            [numbers[start : start + columns] for start in range(0, len(numbers), columns)],
        )
    answers: list[Any] = [True, False] if part.kind == "boolean" else list(LETTERS[: len(part.options)])
    if part.kind in AS_CHOICES:
        answers = rng.shuffled([part.answer, *_distractors(part, rng)])
    options = [
        (
            _in_words(part, answer, say),
            _feedback({each.mistake for each in part.mistakes if each.answer == answer}, say),
        )
        for answer in answers
    ]
    return OnlinePart(letter(part), prompt, part.points, choice=Choice(options, answers.index(part.answer)))


def _feedback(mistakes: set[str], say: Messages) -> Text:
    return say(f"mistake.{next(iter(mistakes))}") if len(mistakes) == 1 else ""


def _numbers(part: Part, decimals: int, say: Messages) -> Iterator[Number]:
    reach = MARGIN * unit(decimals) if part.accept else Decimal(0)
    bounds = (part.accept.low, part.accept.high) if part.accept else (part.answer, part.answer)
    wrong = [(each.mistake, [Decimal(entry) for entry in flat(each.answer)]) for each in part.mistakes]
    columns = [map(Decimal, flat(each)) for each in (part.answer, *bounds)]
    for place, (key, low, high) in enumerate(zip(*columns, strict=True)):
        known = []
        for value in dict.fromkeys(entries[place] for _, entries in wrong):
            feedback = _feedback(
                {mistake for mistake, entries in wrong if abs(entries[place] - value) <= 2 * reach}, say
            )
            if feedback and not low - reach <= value <= high + reach:
                known.append((value - reach, value + reach, feedback))
        yield Number(key, low, high, known)


def _distractors(part: Part, rng: Stream) -> list[Any]:
    """Each is really wrong, and no two are equal."""
    found: dict[tuple[Any, ...], Any] = {}
    for candidate in _candidates(part, rng):
        value = key_formula(candidate) if part.kind == "formula" else candidate
        if not share_right(part, value):
            found.setdefault(tuple(value), candidate)
        if len(found) == _MOST_OPTIONS - 1:
            break
    return list(found.values())


def _candidates(part: Part, rng: Stream) -> Iterator[Any]:
    """Known mistakes first. The rest fall on either side of the answer, so that its size is no clue."""
    if part.kind == "order":
        yield from (rng.shuffled(part.answer) for _ in range(_ORDERS_TRIED))
        yield part.answer[::-1]
        return
    yield from rng.shuffled(each.answer for each in part.mistakes)
    if part.kind == "formula":
        swapped = [part.answer.replace(old, new, 1) for old, new in ("mn", "nm")]
        yield from rng.shuffled([*swapped, "n", "m+n", f"{part.answer}+n", f"{part.answer}+m", f"2*({part.answer})"])
        return
    *rest, last = part.answer
    below = rng.between(0, _MOST_OPTIONS - 1)
    lower = [last // divisor for divisor in (2, 3, 4) if last % divisor == 0] + [last - 1, last - 2]
    lengths = [length for length in dict.fromkeys(lower) if length > 0][:below]
    yield from ([*rest, length] for length in [*lengths, *(last * factor for factor in (2, 4, 3, 8))])
