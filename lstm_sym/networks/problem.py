"""A problem: a network, and the numbers given for it."""

from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from lstm_sym import limits
from lstm_sym.algebra.arrays import Array, vector, zeros
from lstm_sym.algebra.nodes import Var, var
from lstm_sym.errors import InputError, located, unknown
from lstm_sym.files import checked
from lstm_sym.networks.given import given_array, given_shape
from lstm_sym.networks.layer_entry import Flow, LayerEntry, Size, layers_of
from lstm_sym.networks.network import FRAMEWORKS, Framework, Layer, Network

Loss = Literal["squared", "cross-entropy"]
LEARNING_RATE = var("eta")


@dataclass(frozen=True)
class Training:
    loss: Loss | Literal["binary-cross-entropy"]
    updates: bool
    # Targets that sum to 1 at every step let softmax and cross-entropy cancel to output − target.
    targets_sum_to_one: bool


@dataclass(frozen=True)
class Problem:
    network: Network
    given: dict[str, Array] = field(default_factory=dict)  # empty when only sizes are known
    training: Training | None = None


class _Input(msgspec.Struct):
    timesteps: Size | None = None
    features: Size | None = None


class _ProblemFile(msgspec.Struct):
    layers: Annotated[list[Any], msgspec.Meta(min_length=1, max_length=limits.LAYERS)]
    framework: str = "textbook"
    input: Any = {}
    x: Annotated[list[Any], msgspec.Meta(min_length=1, max_length=limits.TIMESTEPS)] | None = None
    targets: Any = None
    loss: Loss | None = None
    learning_rate: float | None = None


def framework_named(name: str) -> Framework:
    for framework in FRAMEWORKS:
        if framework == name.strip().lower():
            return framework
    raise unknown("framework", name, FRAMEWORKS)


def read_problem(table: Any, folder: Path | None = None) -> Problem:
    """Cell files are looked for in `folder`; with None, no file is read."""
    file = checked(table, _ProblemFile)
    framework = framework_named(file.framework)
    flow = start = _input_flow(file)
    layers: list[Layer] = []
    entries: list[tuple[int, LayerEntry]] = []
    for number, layer_table in enumerate(file.layers, 1):
        with located(f"layer {number}"):
            entry = checked(layer_table, LayerEntry)
            layers += layers_of(entry, flow, framework, folder)
            if len(layers) > limits.LAYERS:
                raise InputError(f"the network has more than the limit of {limits.LAYERS} layers")
        entries.append((len(layers) - 1, entry))
        flow = Flow(layers[-1].width, layers[-1].timesteps, layers[-1].returns_sequence)
    network = Network(tuple(layers), start.timesteps, framework)
    if file.targets is None and (file.loss or file.learning_rate is not None):
        raise InputError("`loss` and `learning_rate` need `targets`")
    if file.x is None:
        if file.targets is not None:
            raise InputError("`targets` need the input `x` and the weights")
        for number, (index, entry) in enumerate(entries, 1):
            if entry.weights is not None:
                with located(f"layer {number}"):
                    _layer_numbers(entry, layers[index], network.scopes[index])
        return Problem(network)
    _check_work(network)
    given = _inputs(file.x, layers[0])
    for number, (index, entry) in enumerate(entries, 1):
        with located(f"layer {number}"):
            if entry.inputs is not None:
                raise InputError("`inputs` is only for counting; with `x`, a layer reads the one before it")
            given |= _layer_numbers(entry, layers[index], network.scopes[index])
    return Problem(network, given, _training(file, network, given))


def _input_flow(file: _ProblemFile) -> Flow:
    with located("input"):
        stated = checked(file.input, _Input)
    first = file.layers[0] if isinstance(file.layers[0], dict) else {}
    if file.x is None:
        return Flow(stated.features, stated.timesteps)
    shape = given_shape(file.x)
    reads_words = str(first.get("type")).strip().lower() == "embedding"
    if len(shape) != 2 and not reads_words:
        raise InputError("x must have one row a timestep, like x = [[1, 2], [0.5, 3]] or x = [[1], [2]]")
    flow = Flow(None if reads_words else shape[1], shape[0])
    if stated.timesteps not in (None, flow.timesteps) or stated.features not in (None, flow.width):
        raise InputError(f"`input` disagrees with x, which is {'×'.join(map(str, shape))}")
    return flow


def _check_work(network: Network) -> None:
    steps = [layer.timesteps or 1 for layer in network.layers]
    products = sum(
        count * layer.units * (layer.inputs + layer.units) * len(layer.cell.equations if layer.cell else ())
        for count, layer in zip(steps, network.layers, strict=True)
    )
    if sum(steps) > 2 * limits.TIMESTEPS or products > limits.MULTIPLICATIONS:
        raise InputError(
            f"is too large to work through: the limits are {2 * limits.TIMESTEPS:,} timesteps over all layers "
            f"and {limits.MULTIPLICATIONS:,} multiplications. Without `x` it can still be counted"
        )


def _inputs(x: list[Any], first: Layer) -> dict[str, Array]:
    if first.kind != "embedding":
        rows = given_array("x", x, (len(x), first.inputs)).rows()
        return {var("x", step).key: vector(row) for step, row in enumerate(rows, 1)}
    words = given_array("x", x, (len(x), 1) if isinstance(x[0], list) else (len(x),)).entries
    if not all(word == int(word) and 0 <= word < first.inputs for word in words):
        raise InputError(f"before an embedding, x holds word numbers from 0 to {first.inputs - 1}")
    return {
        var("x", step).key: vector(Decimal(row == word) for row in range(first.inputs))
        for step, word in enumerate(words, 1)
    }


def start_state(name: str, scope: str, timesteps: int) -> Var:
    """A state before the first step: step 0, or step T+1 when reading backwards."""
    return var(name, timesteps + 1 if scope.endswith("backward") else 0, scope)


def _layer_numbers(entry: LayerEntry, layer: Layer, scopes: tuple[str, ...]) -> dict[str, Array]:
    cell = layer.cell
    given: dict[str, Array] = {}
    if cell is None:
        return {}
    if entry.backward_initial is not None and not layer.bidirectional:
        raise InputError("`backward_initial` needs `backward` weights")
    for scope, tables in zip(scopes, (("weights", "initial"), ("backward", "backward_initial")), strict=False):
        with located(tables[0]):
            shapes = {weight.name: layer.shape_of(weight) for weight in cell.weights}
            arrays = _named_arrays(getattr(entry, tables[0]) or {}, shapes, "weight")
            if missing := [name for name in shapes if name not in arrays]:
                raise InputError(f"missing {', '.join(missing)}")
            given |= {var(name, None, scope).key: array for name, array in arrays.items()}
        with located(tables[1]):
            shapes = {name: (layer.sizes[cell.lengths[name]],) for name in cell.states}
            arrays = _named_arrays(getattr(entry, tables[1]) or {}, shapes, "state")
            for name, (length,) in shapes.items():
                given[start_state(name, scope, layer.timesteps or 0).key] = arrays.get(name) or zeros(length)
    return given


def _named_arrays(table: dict[str, Any], shapes: dict[str, tuple[int, ...]], kind: str) -> dict[str, Array]:
    arrays = {}
    for written, value in table.items():
        alike = [name for name in shapes if name.lower() == written.lower()]
        name = written if written in shapes or len(alike) != 1 else alike[0]
        if name not in shapes:
            raise unknown(kind, written, shapes)
        if name in arrays:
            raise InputError(f"{name} is given twice")
        arrays[name] = given_array(name, value, shapes[name])
    return arrays


def _training(file: _ProblemFile, network: Network, given: dict[str, Array]) -> Training | None:
    """Adds the targets and the learning rate to `given`."""
    if file.targets is None:
        return None
    last = network.layers[-1]
    if last.returns_sequence:
        rows = given_array("targets", file.targets, (last.timesteps or 1, last.width)).rows()
        given |= {var("target", step).key: vector(row) for step, row in enumerate(rows, 1)}
    else:
        rows = [given_array("targets", file.targets, (last.width,)).entries]
        given["target"] = vector(rows[0])
    if file.learning_rate is not None:
        given[LEARNING_RATE.key] = given_array("learning_rate", file.learning_rate, ())
    updates, sum_to_one = file.learning_rate is not None, all(sum(row) == 1 for row in rows)
    if file.loss != "cross-entropy":
        return Training("squared", updates, sum_to_one)
    # A sigmoid gives the chance of "yes", so a target of 0 asks for the chance of "no".
    if network.ends_in_sigmoid:
        return Training("binary-cross-entropy", updates, sum_to_one)
    return Training("cross-entropy", updates, sum_to_one)
