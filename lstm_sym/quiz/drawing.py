"""Drawing the numbers of one sheet. They depend only on the seed, the slots and the sheet's id."""

import hashlib
from collections.abc import Collection
from decimal import DecimalException

import msgspec
from msgspec.structs import replace

from lstm_sym.document.messages import messages
from lstm_sym.errors import InputError
from lstm_sym.exercises.forms import Draw, Redraw, Stream
from lstm_sym.exercises.model import DIFFICULTIES, Exercise, lettered
from lstm_sym.networks.cell_file import find_cell
from lstm_sym.people.student import Student
from lstm_sym.quiz.planning import form_of
from lstm_sym.quiz.points import worth
from lstm_sym.quiz.stored import Sheet, Slot, StoredQuiz

CHOOSY_DRAWS, MOST_DRAWS = 150, 1500


def _digest(*contents: object) -> str:
    return hashlib.blake2b(msgspec.json.encode(contents), digest_size=6).hexdigest()


def fingerprints(exercise: Exercise) -> set[str]:
    """Two exercises that share one are the same, whatever their language or the order of their options."""
    parts = sorted((part.prompt, sorted(part.options)) for part in exercise.parts)
    return {_digest(exercise.statement, parts), *[_digest(exercise.form, exercise.problem)] * bool(exercise.problem)}


def _counted_layer(exercise: Exercise) -> set[str]:
    """Two exercises that count the same layer would half answer each other."""
    problem = exercise.problem or {"x": None}
    return set() if "x" in problem else {f"{problem['input'].get('features')} {problem['layers'][0]['units']}"}


def draw_exercise(quiz: StoredQuiz, slot: Slot, sheet: str, seen: set[str], excluded: Collection[str] = ()) -> Exercise:
    """Adds it to `seen`."""
    form, cell, rng = form_of(slot), find_cell(slot.cell, None), Stream(quiz.seed, "numbers", slot.stream, sheet)
    pinned = {letter: range(low, high + 1) for letter, (low, high) in slot.pinned.items()}
    for attempt in range(MOST_DRAWS):
        plan, choosy = Stream(quiz.seed, "plan", slot.stream), attempt < CHOOSY_DRAWS
        draw = Draw(
            messages(quiz.lang), cell, slot.level, quiz.decimals, slot.subject, plan, rng, pinned, choosy, slot.own
        )
        try:
            exercise = replace(
                form.build(draw),
                topic=slot.topic,
                form=slot.form,
                difficulty=DIFFICULTIES[slot.level],
                subject=slot.subject,
            )
            if not slot.own:
                marks, layer = fingerprints(exercise), _counted_layer(exercise)
                draw.require(not any(mark in excluded for mark in marks if not slot.subject))
                draw.require(seen.isdisjoint(marks) and (seen.isdisjoint(layer) or attempt > 10))
                seen |= marks | layer
        except (Redraw, DecimalException):  # the second: a cell whose values explode on these numbers
            continue
        return worth(exercise, slot.points) if slot.points else exercise
    raise InputError(
        f"found no sound, unused numbers for a {slot.topic} exercise ({slot.form}) on {cell.name} at "
        f"{quiz.decimals} decimals; use more decimals, fewer exercises or other sizes"
    )


def draw_sheet(quiz: StoredQuiz, sheet: str, student: Student | None = None) -> Sheet:
    seen: set[str] = set()
    exercises = [draw_exercise(quiz, slot, sheet, seen, quiz.excluded) for slot in quiz.slots]
    # Last, and after the exercises that they replace, so that no other exercise changes.
    for number, slot in quiz.redraws:
        if slot.subject == exercises[number - 1].subject != "":
            seen -= fingerprints(exercises[number - 1])
        exercises[number - 1] = draw_exercise(quiz, slot, sheet, seen, quiz.excluded)
    exercises = [_numbered(exercise, number) for number, exercise in enumerate(exercises, 1)]
    return Sheet(sheet, msgspec.Raw(msgspec.json.encode(exercises)), student)


def _numbered(exercise: Exercise, number: int) -> Exercise:
    parts = [replace(part, id=f"{number}{lettered(place).lower()}") for place, part in enumerate(exercise.parts)]
    return replace(exercise, parts=parts)
