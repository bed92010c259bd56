"""The steps of a stored exercise. Marking and hints need these, and never the network that they were unrolled from."""

from typing import NamedTuple

from lstm_sym.algebra.arrays import Array, from_nested
from lstm_sym.derivation.mistakes import procedure_for
from lstm_sym.exercises.model import Exercise, Part
from lstm_sym.networks.problem import read_problem
from lstm_sym.steps.step import Procedure


class Work(NamedTuple):
    """What an exercise gives, and the steps that lead on from there."""

    given: dict[str, Array]
    procedure: Procedure


def work_of(exercise: Exercise) -> Work:
    """For an exercise whose parts name a `quantity`."""
    problem = read_problem(exercise.problem)
    printed = {name: from_nested(value) for name, value in exercise.given.items()}
    return Work(problem.given | printed, procedure_for(problem.network, problem.training))


def in_other_layout(part: Part, value: Array) -> Array:
    """Turns a matrix from the layout of the steps into that of the part's answer, or back."""
    return value.transposed() if part.by_rows and len(value.shape) == 2 else value
