"""Drawing whatever a lecturer's network leaves out: sizes, inputs, weights, targets and the learning rate."""

from typing import Any

from msgspec.structs import replace

from lstm_sym.algebra.arrays import from_nested
from lstm_sym.calculations.givens import read_given
from lstm_sym.errors import InputError, located
from lstm_sym.exercises.forms import Draw, Stream
from lstm_sym.exercises.numbers import Sizes, inputs, weights
from lstm_sym.networks.given import Typed
from lstm_sym.networks.layer_entry import LayerEntry
from lstm_sym.networks.network import Layer, Network
from lstm_sym.networks.notations import Notation
from lstm_sym.networks.problem import ProblemFile, network_of
from lstm_sym.networks.weights import is_typed_by_rows, under_our_names

_TARGETS = {
    "sigmoid": (0, 1),
    "tanh": (-0.8, -0.5, 0.5, 0.8),
    "relu": (0.5, 1, 1.5, 2),
    "linear": (-1, -0.5, 1, 1.5, 2),
}


def with_drawn_sizes(table: Any, rng: Stream) -> Any:
    """A problem file's contents, with a whole number for each size that is written as {from, to} or {one_of}."""

    def drawn(sizes: Any) -> Any:
        if not isinstance(sizes, dict):
            return sizes
        return {key: size(key, value) if _is_range(value) else value for key, value in sizes.items()}

    def size(key: str, typed: Typed) -> int:
        with located(key):
            entries, shape = read_given(typed).draw(rng.between)
            if shape or entries[0] != int(entries[0]):
                raise InputError("a drawn size must be a whole number")
            return int(entries[0])

    if not isinstance(table, dict) or not isinstance(table.get("layers"), list):
        return table
    sizes = {"input": drawn(table["input"])} if "input" in table else {}
    return table | sizes | {"layers": [drawn(layer) for layer in table["layers"]]}


def _is_range(value: Any) -> bool:
    return isinstance(value, dict) and bool(value.keys() & {"from", "one_of"})


def completed(draw: Draw, file: ProblemFile, trains: bool, updates: bool) -> ProblemFile:
    """The problem with every number that it lacks. One that lacks none comes back equal."""
    network, last_layers, typed_in = network_of(file)
    first = network.layers[0]
    x = file.x
    if x is None:
        if network.timesteps is None and any(layer.kind != "dense" for layer in network.layers):
            raise InputError("to draw the input, give its length: input = {timesteps = …}")
        if first.kind == "embedding":
            x = [draw.rng.between(0, first.inputs - 1) for _ in range(network.timesteps or 1)]
        else:
            x = inputs(draw, Sizes(first.inputs, first.units, network.timesteps or 1))
    layers = [
        _with_weights(draw, entry, network.layers[index], typed_in)
        for entry, index in zip(file.layers, last_layers, strict=True)
    ]
    file = replace(file, x=x, layers=layers)
    if file.targets is None and (trains or file.loss or file.learning_rate is not None):
        file = replace(file, targets=_targets(draw, network, file.loss))
    if file.learning_rate is None and updates:
        file = replace(file, learning_rate=draw.rng.pick((0.1, 0.2, 0.5)))
    return file


def _with_weights(draw: Draw, entry: LayerEntry, layer: Layer, typed_in: Notation) -> LayerEntry:
    def whole(typed: dict[str, Typed] | None) -> dict[str, Typed]:
        assert layer.cell is not None
        named = {name for blocks in under_our_names(typed or {}, layer.cell, typed_in) for name in blocks}
        drawn = weights(draw, layer.cell, layer.inputs, layer.units, p=layer.projection, k=layer.width)
        lacking = {name: value for name, value in drawn.items() if name not in named}
        for name, value in lacking.items():
            is_matrix = isinstance(value[0], list)
            if is_matrix and name not in layer.cell.by_rows and is_typed_by_rows(name, layer.cell, typed_in):
                lacking[name] = from_nested(value).transposed().nested(float)
        return (typed or {}) | lacking

    if layer.cell is None:
        return entry
    entry = replace(entry, weights=whole(entry.weights))
    return replace(entry, backward=whole(entry.backward)) if layer.bidirectional else entry


def _targets(draw: Draw, network: Network, loss: str | None) -> Typed:
    """Values that the last layer could give: one-hot for a softmax, and within the range of any other activation."""
    last = next(layer for layer in reversed(network.layers) if layer.cell)

    def row() -> list[float]:
        if last.activation == "softmax" or (loss == "cross-entropy" and last.activation != "sigmoid"):
            right = draw.rng.between(1, last.width)
            return [1 if place == right else 0 for place in range(1, last.width + 1)]
        return [draw.rng.pick(_TARGETS.get(last.activation, _TARGETS["linear"])) for _ in range(last.width)]

    return [row() for _ in range(last.timesteps or 1)] if network.layers[-1].returns_sequence else row()
