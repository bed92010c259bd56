"""Small networks with numbers that suit a calculator."""

from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from functools import partial
from itertools import product
from typing import NamedTuple

from lstm_sym.algebra.arranging import Columns
from lstm_sym.algebra.functions import Sigmoid, Tanh
from lstm_sym.algebra.nodes import Values, Var
from lstm_sym.algebra.rounding import unit
from lstm_sym.derivation.count import count_at, count_polynomial, weight_groups
from lstm_sym.exercises.forms import EASY, Draw
from lstm_sym.networks.cell import Cell, build_cell
from lstm_sym.networks.given import Typed
from lstm_sym.networks.layer_entry import LayerEntry
from lstm_sym.networks.network import dense_cell
from lstm_sym.steps.step import Step

# Calculator operations that an easy, a medium and a hard trace should take.
_WORK = (range(1, 40), range(40, 81), range(81, 141))
_INPUTS = (1, 2, 0.5, 1.5, -1, -0.5)
_SATURATED = {Sigmoid: (Decimal("0.05"), Decimal("0.95")), Tanh: (Decimal("-0.97"), Decimal("0.97"))}


class Sizes(NamedTuple):
    m: int
    n: int
    T: int


def trace_sizes(draw: Draw, timesteps: Sequence[int], units: Sequence[int] = (1, 2, 3), share: float = 1) -> Sizes:
    """Sizes whose work suits the level, when the exercise does `share` times one pass."""
    parameters = count_polynomial(weight_groups(draw.general))

    def misfit(sizes: Sizes) -> float:
        work = share * sizes.T * (2 * count_at(parameters, sizes.m, sizes.n) + sizes.n)
        return max(0, _WORK[draw.level].start - work, work - _WORK[draw.level][-1])

    allowed = (
        draw.pinned.get(letter, usual) for letter, usual in (("m", (1, 2, 2, 3)), ("n", units), ("T", timesteps))
    )
    candidates = [Sizes(*each) for each in product(*allowed)]
    least = min(map(misfit, candidates))
    return draw.plan.pick([sizes for sizes in candidates if misfit(sizes) == least])


def planned_sizes(draw: Draw, *usual: Sequence[int]) -> Sizes:
    """m, n and T, each from its usual values unless the lecturer pinned it."""
    return Sizes(
        *(draw.plan.pick(draw.pinned.get(letter, values)) for letter, values in zip("mnT", usual, strict=True))
    )


def tenths(draw: Draw, count: int, largest: int = 9) -> list[float]:
    """Never 0, and negative one time in four once past the easy level."""
    signs = (1,) if draw.level == EASY and draw.choosy else (1, 1, 1, -1)
    return [draw.rng.pick(signs) * draw.rng.between(1, largest) / 10 for _ in range(count)]


def _rows_that_differ(count: int, new_row: Callable[[], list[float]]) -> list[list[float]]:
    """A row repeats only when there are too few short rows to go round."""
    rows: list[list[float]] = []
    for _ in range(count):
        rows.append(next((row for row in (new_row() for _ in range(30)) if row not in rows), new_row()))
    return rows


def inputs(draw: Draw, sizes: Sizes) -> list[list[float]]:
    choices = _INPUTS[:3] if draw.level == EASY else _INPUTS
    return _rows_that_differ(sizes.T, lambda: (draw.rng.shuffled(choices) * sizes.m)[: sizes.m])


def weights(draw: Draw, cell: Cell, inputs: int, units: int, **others: int) -> dict[str, Typed]:
    """Draws a cell's weights. They are smaller where more terms add up, to keep the gates from saturating."""
    sizes, largest = {"m": inputs, "n": units, **others}, 9 if inputs + units <= 3 else 6
    table: dict[str, Typed] = {}
    for weight in cell.weights:
        rows, *columns = (sizes[letter] for letter in weight.shape)
        if columns:
            matrix = _rows_that_differ(rows, partial(tenths, draw, columns[0], largest))
            transposed = [list(column) for column in zip(*matrix, strict=True)]
            draw.prefer(rows == 1 or matrix != transposed)
            table[weight.name] = transposed if weight.name in cell.by_rows else matrix
        else:
            table[weight.name] = tenths(draw, rows, 5)
    return table


def weighted_layer(draw: Draw, layer: LayerEntry, inputs: int, initial: bool = False) -> LayerEntry:
    """Fills in the layer's weights, and with `initial` its first states. Returns the layer."""
    units = layer.units or 1
    if draw.cell.depends_on("reset_after"):
        drawn = draw.level > EASY and draw.plan.flip()
        layer.reset_after = drawn if layer.reset_after is None else layer.reset_after
    cell = build_cell(draw.cell, inputs == units, bool(layer.reset_after))
    layer.weights = weights(draw, cell, inputs, units)
    if layer.bidirectional:
        layer.backward = weights(draw, cell, inputs, units)
    if initial and cell.states:
        layer.initial = {name: tenths(draw, {"m": inputs, "n": units}[cell.lengths[name]]) for name in cell.states}
    return layer


def weighted_dense(draw: Draw, inputs: int, outputs: int, activation: str) -> LayerEntry:
    cell = dense_cell(activation, True, False)
    return LayerEntry("dense", activation=activation, weights=weights(draw, cell, inputs, outputs))


def reject_saturated(draw: Draw, steps: Iterable[Step], values: Values) -> None:
    """Raises Redraw if a gate is saturated, or a value is so near 0 that writing 0 would pass."""
    least = 3 * unit(draw.decimals)
    for step in steps:
        if step.stage == "forward" and not isinstance(step.expression, Var | Columns) and step.target.name != "x":
            entries = values[step.target.key].entries
            low, high = _SATURATED.get(type(step.expression), (-10, 10))
            draw.prefer(all(low <= entry <= high for entry in entries) and len(set(entries)) == len(entries))
            draw.prefer(all(abs(entry) > least for entry in entries))
