"""Turn a Model into a problem, by following the shape from each layer to the next.

Each layer is checked here, while its place in the user's file is still known.
"""

from collections.abc import Iterator
from itertools import islice

from lstm_sym import limits
from lstm_sym.errors import InputError, located
from lstm_sym.files import checked
from lstm_sym.networks.layer_entry import Flow, LayerEntry, Setting, layers_of
from lstm_sym.networks.models.calls import LayerCall, LayerDict, Model, ProblemDict, not_understood
from lstm_sym.networks.models.entries import RECURRENT, checked_size, entry_of
from lstm_sym.networks.models.keras_input import input_flow
from lstm_sym.networks.models.signatures import signature_of
from lstm_sym.networks.network import Framework

_WITHOUT_AN_ENTRY = ("input", "activation", "unchanged")
_WEIGHTED = (*RECURRENT, "dense", "embedding")
_MAX_CALLS = 10 * limits.LAYERS  # leaves room for the layers that get no entry


class _ProblemBuilder:
    """Collects a problem's layer entries, and tracks the shape that the last one outputs."""

    def __init__(self, framework: Framework) -> None:
        self.framework: Framework = framework
        self.entries: list[LayerDict] = []
        self.input = self.output = Flow(None, None)
        self.layer_count = 0

    def add(self, entry: LayerDict, incoming: Flow) -> Flow:
        """Append a layer whose input is `incoming`, and return the shape of its output.

        Where `incoming` is not the previous entry's output, as after Flatten, the entry states its own `inputs`.
        """
        if not self.entries:
            self.input = self.output = Flow(incoming.width, incoming.timesteps)
        if (incoming.width, incoming.is_sequence) != (self.output.width, self.output.is_sequence):
            if entry["type"] == "dropout":
                return incoming
            entry = entry | {"inputs": entry.get("vocab", incoming.width)}
            if entry["type"] == "dense":
                entry["return_sequences"] = incoming.is_sequence
        layers = layers_of(checked(entry, LayerEntry), self.output, Setting(self.framework, folder=None))
        self.layer_count += len(layers)
        if self.layer_count > limits.LAYERS:
            raise InputError(f"the network has more than the limit of {limits.LAYERS} layers")
        self.entries.append(entry)
        self.output = Flow(layers[-1].width, layers[-1].timesteps, layers[-1].returns_sequence)
        return self.output

    def problem(self) -> ProblemDict:
        sizes = {"timesteps": self.input.timesteps, "features": self.input.width}
        stated = {name: value for name, value in sizes.items() if value}
        return {"framework": self.framework, "input": stated, "layers": self.entries}


def problem_from_model(model: Model) -> ProblemDict:
    """Describe `model` as a problem file would: its framework, its input's sizes and its layers."""
    layers = [(call, entry) for call, entry in _calls_with_entries(model) if entry["type"] not in _WITHOUT_AN_ENTRY]
    if not any(entry["type"] in _WEIGHTED for _, entry in layers):
        raise InputError(f"{model.place}: the model has no layer with parameters")
    builder = _ProblemBuilder(model.framework)
    if model.framework == "keras":
        _add_keras(builder, model, layers)
    else:
        _add_pytorch(builder, model, layers)
    return builder.problem()


def _calls_with_entries(model: Model) -> Iterator[tuple[LayerCall, LayerDict]]:
    """Yield each layer call with its entry. Reject shared layers, mixed frameworks and too many layers."""
    seen: set[LayerCall] = set()
    for number, call in enumerate(islice(model.calls(), _MAX_CALLS + 1)):
        with located(call.place):
            if number == _MAX_CALLS:
                raise InputError(f"the network has more than the limit of {limits.LAYERS} layers")
            if call.framework != model.framework:
                raise not_understood("a model that mixes Keras and PyTorch layers")
            for each in call.with_wrapped():
                if each in seen and signature_of(each).layer_type in _WEIGHTED:
                    raise InputError(f"{each.name} is used twice; shared layers are not counted")
                seen.add(each)
            entry = entry_of(call)
        yield call, entry


def _add_keras(builder: _ProblemBuilder, model: Model, layers: list[tuple[LayerCall, LayerDict]]) -> None:
    """Add Keras layers, each of which takes its input's shape from the layer before it."""
    first = next(entry["type"] for _, entry in layers if entry["type"] != "dropout")
    flow = input_flow(model, reads_tokens=first == "embedding")
    for call, entry in layers:
        with located(call.place):
            layer_type = entry["type"]
            if not flow.is_sequence and (layer_type in (*RECURRENT, "pooling") or call.name == "TimeDistributed"):
                raise InputError(
                    f"{call.name} reads a sequence, but is given one vector; the layer before it needs "
                    "return_sequences=True, or the input a shape of (timesteps, features)"
                )
            if flow.is_sequence and layer_type == "repeat-vector":
                raise InputError("RepeatVector reads one vector, but is given a sequence")
            if layer_type == "embedding" and flow.width is not None:
                raise not_understood("an Embedding after other layers")
            if layer_type in ("flatten", "pooling"):
                flow = _as_one_vector(flow, layer_type)
            elif flow.width or layer_type == "embedding":
                flow = builder.add(entry, flow)


def _as_one_vector(flow: Flow, layer_type: str) -> Flow:
    """The shape after Flatten or global pooling: (5, 3) flattens to 15 and pools to 3."""
    timesteps = flow.timesteps if layer_type == "flatten" and flow.is_sequence else 1
    if timesteps is None:
        raise InputError("after Flatten the count depends on the number of timesteps; write it in the input's shape")
    return Flow(checked_size("the width after Flatten", timesteps * (flow.width or 1)), None, is_sequence=False)


def _add_pytorch(builder: _ProblemBuilder, model: Model, layers: list[tuple[LayerCall, LayerDict]]) -> None:
    """Add PyTorch layers, each of which states its own input width.

    Whether a layer reads a sequence matters only to the shapes shown, not to the count.
    """
    recurrent = [index for index, (_, entry) in enumerate(layers) if entry["type"] in RECURRENT]
    last_recurrent = max(recurrent, default=-1)
    for index, (call, entry) in enumerate(layers):
        with located(call.place):
            width = entry.pop("inputs", None)
            feeds_recurrent = index < last_recurrent
            if entry["type"] in RECURRENT:
                is_cell = call.name.endswith("Cell")
                entry["return_sequences"] = feeds_recurrent or (model.returns_sequences and not is_cell)
            if entry["type"] == "dense":
                follows_sequence = width == builder.output.width and builder.output.is_sequence
                is_sequence = feeds_recurrent or (follows_sequence and model.returns_sequences)
                builder.add(entry, Flow(width, None, is_sequence))
            elif entry["type"] != "dropout":
                builder.add(entry, Flow(width, None))
            elif builder.entries:
                builder.add(entry, builder.output)
