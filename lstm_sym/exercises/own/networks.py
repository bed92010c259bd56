"""A lecturer's own network."""

from typing import Any

import msgspec

from lstm_sym.algebra.nodes import var
from lstm_sym.derivation.count import count_quantities
from lstm_sym.derivation.solution import Solved, solve_problem
from lstm_sym.document.blocks import Block, Paragraph, Text, plain
from lstm_sym.document.worked_count import worked_count
from lstm_sym.document.worked_trace import MOST_STEPS_IN_FULL, MOST_UNITS_IN_FULL
from lstm_sym.errors import InputError, unknown
from lstm_sym.exercises.calculating import StepQuestion, states_and_outputs
from lstm_sym.exercises.counting import convention, described, layer_parts
from lstm_sym.exercises.forms import Draw
from lstm_sym.exercises.model import Exercise, Part
from lstm_sym.networks.cell import Declaration
from lstm_sym.networks.notations import split_block
from lstm_sym.networks.problem import read_problem
from lstm_sym.steps.selection import needed_steps


class OwnProblem(msgspec.Struct):
    problem: Any
    ask: list[str]
    text: str


def _asked(own: OwnProblem, solved: Solved) -> list[str]:
    """`output` stands for the last layer's values, `parameters` for the count, and a joined matrix for its blocks."""
    if not own.ask:
        last = [step.target.key for step in solved.unrolled.steps if step.stage == "loss"][-1:]
        return [*states_and_outputs(solved), *last] or ["parameters"]
    stands_for = {"output": [output.key for output in solved.unrolled.outputs]}
    for target in (step.target for step in solved.unrolled.steps):
        matrix, operand = split_block(target.name)
        if operand:
            stands_for.setdefault(var(matrix, None, target.scope, target.roles).key, []).append(target.key)
    typed = (each.replace(" ", "") for each in own.ask)
    return [name for each in typed for name in stands_for.get(each) or [each]]


def check_asked(own: OwnProblem) -> None:
    solved = solve_problem(read_problem(own.problem), 4)
    known = ["parameters", *(step.target.key for step in solved.unrolled.steps)]
    for name in _asked(own, solved):
        if name not in known:
            raise unknown("quantity", name, known)
    longest = max((length for value in solved.problem.given.values() for length in value.shape), default=0)
    if longest > 2 * MOST_UNITS_IN_FULL or (longest and (solved.problem.network.timesteps or 0) > MOST_STEPS_IN_FULL):
        raise InputError(
            f"is too large to work by hand: at most {2 * MOST_UNITS_IN_FULL} entries a vector "
            f"and {MOST_STEPS_IN_FULL} timesteps"
        )


def own_problem(draw: Draw) -> Exercise:
    say, own = draw.say, msgspec.convert(draw.own, OwnProblem)
    solved = solve_problem(read_problem(own.problem), draw.decimals)
    if solved.decimals != draw.decimals:
        raise InputError(f"the lecturer's problem needs at least {solved.decimals} decimals, or it takes ln 0")
    network, asked = solved.problem.network, _asked(own, solved)
    first = network.layers[0]
    reads = say("own.reads-words") if first.kind == "embedding" else say("own.reads", m=first.inputs)
    statement: list[Block] = [
        *([Paragraph(plain(own.text))] if own.text else []),
        Paragraph(reads),
        described(network.layers, say, in_full=True),
    ]
    parts: list[Part] = []
    solution: list[Block] = []
    if "parameters" in asked:
        statement.append(convention(network.framework, solved.counts, say))
        parts, solution = layer_parts(solved.counts, say), worked_count(solved.counts, say)
    minutes, values = 1 + len(parts), [name for name in asked if name not in count_quantities(solved.counts)]
    if values:
        on_the_way = {step.target.key for step in needed_steps(solved.unrolled.steps, values)}
        question = StepQuestion(draw, solved, [*values, *on_the_way.intersection(states_and_outputs(solved))])
        statement += [
            Paragraph(" ".join([*_conventions(draw, solved, question), say("backprop.compute"), say("given")])),
            question.givens(),
        ]
        # The numbers are the lecturer's, so nothing is redrawn: a range is as wide as honest rounding makes it.
        parts += question.parts()
        solution += question.solution()
        minutes += question.minutes
    return Exercise(minutes=minutes, problem=own.problem, statement=statement, parts=parts, solution=solution)


def _conventions(draw: Draw, solved: Solved, question: StepQuestion) -> list[Text]:
    say, training = draw.say, solved.problem.training
    stages = {step.stage for step in question.steps}
    notes = []
    if any(layer.kind == "dense" for layer in solved.problem.network.layers):
        notes.append(say("own.dense"))
    if any(step.target.scope for step in question.steps):
        notes.append(say("own.scopes"))
    if training and stages != {"forward"}:
        output = say.maths.symbol(solved.unrolled.outputs[-1])
        notes += [say("own.output", output=output), say(f"own.loss-{training.loss}")]
    if "backward" in stages:
        notes.append(say("solution.deltas"))
    if "update" in stages:
        notes.append(say("backprop.update"))
    return notes


def cells_of(own: dict[str, Any]) -> list[Declaration]:
    layers = read_problem(own["problem"]).network.layers if "problem" in own else ()
    return [layer.cell.declaration for layer in layers if layer.cell and layer.kind == "recurrent"]
