"""The steps of a stored exercise. Marking and hints need these, and never the network that they were unrolled from."""

from typing import NamedTuple

from lstm_sym.algebra.arrays import Array, from_nested
from lstm_sym.calculations.steps import read_steps
from lstm_sym.derivation.mistakes import procedure_for
from lstm_sym.derivation.quantities import step_name, with_entries
from lstm_sym.derivation.solution import output_aliases, unrolled_for
from lstm_sym.exercises.model import Exercise, Part
from lstm_sym.networks.problem import read_problem
from lstm_sym.steps.step import Procedure


class Work(NamedTuple):
    """What an exercise gives, and the steps that lead on from there."""

    given: dict[str, Array]
    procedure: Procedure
    step_names: dict[str, str]  # of the step that each part's `quantity` names


def work_of(exercise: Exercise) -> Work:
    """For an exercise whose parts name a `quantity`."""
    printed = {name: from_nested(value) for name, value in exercise.given.items()}
    asked = [part.quantity for part in exercise.parts if part.quantity]
    if exercise.steps:
        procedure, _ = read_steps(tuple(exercise.steps), tuple((name, value.shape) for name, value in printed.items()))
        return Work(printed, with_entries(procedure, tuple(asked)), {name: name for name in asked})
    problem = read_problem(exercise.problem)
    aliases = output_aliases(unrolled_for(problem.network, problem.training))
    names = {name: step_name(name, aliases) for name in asked}
    procedure = with_entries(procedure_for(problem.network, problem.training), tuple(names.values()))
    return Work(problem.given | printed, procedure, names)


def in_other_layout(part: Part, value: Array) -> Array:
    """Turns a matrix from the layout of the steps into that of the part's answer, or back."""
    return value.transposed() if part.by_rows and len(value.shape) == 2 else value
