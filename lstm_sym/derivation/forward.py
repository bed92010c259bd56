"""A network unrolled in time, into a list of named steps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from lstm_sym.algebra.arrays import zeros
from lstm_sym.algebra.nodes import Addition, Hadamard, Joined, Multiplication, Node, Var, num, placeholder, var
from lstm_sym.networks.cell import Cell
from lstm_sym.networks.network import Layer, Network, reads_backwards
from lstm_sym.networks.problem import start_state
from lstm_sym.steps.step import Equation, Step


@dataclass(frozen=True)
class Unrolled:
    """A network's steps in the order they are computed, and which values are its outputs."""

    steps: tuple[Step, ...]
    outputs: tuple[Var, ...]  # the last layer's: one, or one for each timestep


_AHEAD, _BEHIND = placeholder("ahead", 0), placeholder("behind", 0)
_MERGES = {
    "concat": Joined(_AHEAD, _BEHIND),
    "sum": Addition(_AHEAD, _BEHIND),
    "mul": Hadamard(_AHEAD, _BEHIND),
    "ave": Multiplication(num("0.5"), Addition(_AHEAD, _BEHIND)),
}


@lru_cache(maxsize=1024)
def unroll(network: Network) -> Unrolled:
    """The forward pass: a step for each equation of each layer at each timestep."""
    steps: list[Step] = []
    sequence = [var("x", step) for step in range(1, (network.timesteps or 1) + 1)]
    for number, (layer, scopes) in enumerate(zip(network.layers, network.scopes, strict=True), 1):
        if layer.cell is None:
            if layer.kind == "repeat-vector":
                sequence = sequence * (layer.timesteps or 1)
            continue
        passes = [
            _unroll_direction(layer, layer.cell, number=number, scope=scope, inputs=sequence, steps=steps)
            for scope in scopes
        ]
        if layer.bidirectional:
            sequence = _merge_directions(layer, number, passes, steps)
        else:
            sequence = passes[0] if layer.returns_sequence else passes[0][-1:]
    return Unrolled(tuple(steps), tuple(sequence))


def _unroll_direction(
    layer: Layer, cell: Cell, number: int, scope: str, inputs: Sequence[Var], steps: list[Step]
) -> list[Var]:
    """Appends one direction's steps, and returns its outputs in the order of the input."""
    times = list(range(1, len(inputs) + 1))
    timed = layer.kind == "recurrent" or layer.returns_sequence
    weights: dict[str, Node] = {weight.name: var(weight.name, None, scope) for weight in cell.weights}
    start = {name: start_state(name, scope, len(inputs)) for name in cell.states}
    before: Mapping[str, Node] = start
    for time in reversed(times) if reads_backwards(scope) else times:
        now = {name: var(name, time if timed else None, scope) for name in cell.names}
        names = weights | {"x(0)": inputs[time - 1]}
        names |= {f"{name}(0)": value for name, value in now.items()}
        names |= {f"{name}(-1)": before[name] for name in cell.states}
        steps += [
            Step(now[each.target.name], each.expression.substituted(names), layer=number, equation=each, names=names)
            for each in cell.equations
        ]
        if layer.restarts_from == "zero":
            before = {name: num(zeros(layer.sizes[cell.lengths[name]])) for name in cell.states}
        elif not layer.restarts_from:
            before = now
    return [var(cell.output, time if timed else None, scope) for time in times]


def _merge_directions(layer: Layer, number: int, passes: Sequence[list[Var]], steps: list[Step]) -> list[Var]:
    """Appends the steps that merge the two directions, and returns their values."""
    ahead, behind = passes
    if layer.returns_sequence:
        pairs = [(first.step, first, second) for first, second in zip(ahead, behind, strict=True)]
    else:
        # The backward direction ends at step 1, so that is where it has read everything.
        pairs = [(None, ahead[-1], behind[-1 if layer.takes_last_row else 0])]
    equation = Equation(var("h", 0), _MERGES[layer.merge])
    scope = ahead[0].scope.rpartition(".")[0]
    for time, first, second in pairs:
        names = {_AHEAD.key: first, _BEHIND.key: second}
        expression = equation.expression.substituted(names)
        steps.append(Step(var("h", time, scope), expression, layer=number, equation=equation, names=names))
    return [step.target for step in steps[-len(pairs) :]]
