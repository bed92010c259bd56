"""From a blueprint to a quiz: plan the slots once, then draw a sheet for each version or student."""

import secrets
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from lstm_sym import limits
from lstm_sym.document.messages import messages
from lstm_sym.errors import InputError, located
from lstm_sym.exercises.model import lettered
from lstm_sym.networks.cells import CELLS
from lstm_sym.parallel import Progress, in_parallel
from lstm_sym.people.student import Student
from lstm_sym.quiz import stored
from lstm_sym.quiz.blueprint import Blueprint, as_list, look_of
from lstm_sym.quiz.drawing import draw_sheet, fingerprints
from lstm_sym.quiz.planning import Planner, Request, Shortage
from lstm_sym.quiz.reference import formula_sheet_facts, reference
from lstm_sym.quiz.stored import Slot, StoredQuiz

_SEEDS_TO_TRY = 20


def compose(blueprint: Blueprint, requests: Sequence[Request], places: Sequence[str]) -> StoredQuiz:
    """A quiz with no sheets yet. `places` names each request in errors."""
    if blueprint.redraw and blueprint.seed is None:
        raise InputError("to redraw an exercise and keep the rest, give the seed of the quiz as well")
    retired: set[str] = set()
    excluded: set[str] = set()
    for earlier in as_list(blueprint.exclude):
        exercises = [exercise for sheet in stored.load(earlier).sheets for exercise in sheet.exercises]
        retired |= {exercise.subject for exercise in exercises}
        excluded |= {mark for exercise in exercises for mark in fingerprints(exercise)}

    def planned() -> StoredQuiz:
        seed = str(secrets.randbits(80) if blueprint.seed is None else blueprint.seed).strip()
        if not seed or not seed.isprintable() or len(seed) > 100:
            raise InputError("the seed must be a number or one line of at most 100 characters")
        return _planned(blueprint, requests, places, Planner(seed, retired), excluded)

    # A section may happen to draw a fact that a later one needs. It cannot look ahead, since appending a section
    # must leave it alone; but a seed that nobody chose can be drawn again.
    for _ in range(_SEEDS_TO_TRY if blueprint.seed is None and len(requests) > 1 else 0):
        with suppress(Shortage):
            return planned()
    return planned()


def _planned(
    blueprint: Blueprint, requests: Sequence[Request], places: Sequence[str], planner: Planner, excluded: set[str]
) -> StoredQuiz:
    slots: list[Slot] = []
    owners: list[Request] = []
    for section, (request, place) in enumerate(zip(requests, places, strict=True), 1):
        if blueprint.formula_sheet:
            planner.printed |= formula_sheet_facts([*CELLS.values(), *request.cells])
        with located(place):
            slots += planner.plan(request, section)
        owners += [request] * (len(slots) - len(owners))
        if len(slots) > limits.EXERCISES:
            raise InputError(f"a sheet has at most {limits.EXERCISES} exercises")
    final, redraws = list(slots), []
    for number in blueprint.redraw:
        if not 1 <= number <= len(slots) or slots[number - 1].own:
            raise InputError(f"redraw: {number} is not a generated exercise of this sheet, which has {len(slots)}")
        final[number - 1] = planner.replan(final[number - 1], owners[number - 1])
        redraws.append((number, final[number - 1]))
    return StoredQuiz(
        seed=planner.seed,
        lang=blueprint.lang,
        decimals=blueprint.decimals,
        look=look_of(blueprint),
        slots=slots,
        redraws=redraws,
        excluded=dict.fromkeys(sorted(excluded), True),
        reference=reference(final, messages(blueprint.lang), blueprint.formula_sheet),
        sheets=[],
    )


def sitters(blueprint: Blueprint) -> dict[str, Student | None]:
    """Each sheet's id, and whose it is."""
    if blueprint.roster is not None and blueprint.versions is not None:
        raise InputError("give versions or a roster, not both: a roster gives each student a version")
    for name, count, least in (("versions", blueprint.versions, 1), ("spares", blueprint.spares, 0)):
        if count is not None and not least <= count <= limits.STUDENTS:
            raise InputError(f"{name} must be from {least} to {limits.STUDENTS:,}")
    found: dict[str, Student | None] = dict.fromkeys(map(lettered, range(blueprint.versions or 1)))
    if blueprint.roster is not None:
        from lstm_sym.people.roster import read_roster

        found = dict(read_roster(Path(blueprint.roster)))
    spares = [f"spare-{number}" for number in range(1, blueprint.spares + 1)]
    if clash := {each.casefold() for each in found}.intersection(spares):
        raise InputError(f"the id {min(clash)} is needed for a spare paper")
    return found | dict.fromkeys(spares)


def with_sheets(quiz: StoredQuiz, people: Mapping[str, Student | None], progress: Progress | None = None) -> StoredQuiz:
    ids = list(people)
    if (len(quiz.sheets) + len(ids)) * len(quiz.slots) > limits.EXERCISES_IN_ALL:
        raise InputError(f"a quiz has at most {limits.EXERCISES_IN_ALL:,} exercises over all its sheets")

    sheets = in_parallel(lambda place: draw_sheet(quiz, ids[place], people[ids[place]]), len(ids), progress)
    return replace(quiz, sheets=[*quiz.sheets, *sheets])
