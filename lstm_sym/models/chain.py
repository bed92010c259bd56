"""A model's layer calls as a problem file's table. Each is checked here, while its place is still known."""

from collections.abc import Iterator
from itertools import islice

from lstm_sym import limits
from lstm_sym.errors import InputError, located
from lstm_sym.files import checked
from lstm_sym.models.calls import Call, Model, Table, not_understood
from lstm_sym.models.entries import RECURRENT, entry_of, size
from lstm_sym.models.keras_input import input_flow
from lstm_sym.models.signatures import signature_of
from lstm_sym.networks.layer_entry import Flow, LayerEntry, layers_of
from lstm_sym.networks.network import Framework

_WITHOUT_A_ROW = ("input", "activation", "unchanged")
_WEIGHTED = (*RECURRENT, "dense", "embedding")
_MOST_CALLS = 10 * limits.LAYERS  # leaves room for the layers that get no row


class _Rows:
    """The table so far."""

    def __init__(self, framework: Framework) -> None:
        self.framework: Framework = framework
        self.entries: list[Table] = []
        self.start = self.passed_on = Flow(None, None)
        self.layers = 0

    def add(self, entry: Table, reads: Flow) -> Flow:
        """Returns what the layer passes on. Where `reads` is not what the row before gives, the entry says so."""
        if not self.entries:
            self.start = self.passed_on = Flow(reads.width, reads.timesteps)
        if (reads.width, reads.is_sequence) != (self.passed_on.width, self.passed_on.is_sequence):
            if entry["type"] == "dropout":
                return reads
            entry = entry | {"inputs": entry.get("vocab", reads.width)}
            if entry["type"] == "dense":
                entry["return_sequences"] = reads.is_sequence
        layers = layers_of(checked(entry, LayerEntry), self.passed_on, self.framework, None)
        self.layers += len(layers)
        if self.layers > limits.LAYERS:
            raise InputError(f"the network has more than the limit of {limits.LAYERS} layers")
        self.entries.append(entry)
        self.passed_on = Flow(layers[-1].width, layers[-1].timesteps, layers[-1].returns_sequence)
        return self.passed_on

    def table(self) -> Table:
        sizes = {"timesteps": self.start.timesteps, "features": self.start.width}
        stated = {name: value for name, value in sizes.items() if value}
        return {"framework": self.framework, "input": stated, "layers": self.entries}


def table_of(model: Model) -> Table:
    steps = [(call, entry) for call, entry in _steps(model) if entry["type"] not in _WITHOUT_A_ROW]
    if not any(entry["type"] in _WEIGHTED for _, entry in steps):
        raise InputError(f"{model.place}: the model has no layer with parameters")
    rows = _Rows(model.framework)
    (_add_keras if model.framework == "keras" else _add_pytorch)(rows, model, steps)
    return rows.table()


def _steps(model: Model) -> Iterator[tuple[Call, Table]]:
    seen: set[Call] = set()
    for number, call in enumerate(islice(model.calls(), _MOST_CALLS + 1)):
        with located(call.place):
            if number == _MOST_CALLS:
                raise InputError(f"the network has more than the limit of {limits.LAYERS} layers")
            if call.framework != model.framework:
                raise not_understood("a model that mixes Keras and PyTorch layers")
            for each in call.with_wrapped():
                if each in seen and signature_of(each).kind in _WEIGHTED:
                    raise InputError(f"{each.name} is used twice; shared layers are not counted")
                seen.add(each)
            entry = entry_of(call)
        yield call, entry


def _add_keras(rows: _Rows, model: Model, steps: list[tuple[Call, Table]]) -> None:
    first = next(entry["type"] for _, entry in steps if entry["type"] != "dropout")
    flow = input_flow(model, reads_words=first == "embedding")
    for call, entry in steps:
        with located(call.place):
            kind = entry["type"]
            if not flow.is_sequence and (kind in (*RECURRENT, "pooling") or call.name == "TimeDistributed"):
                raise InputError(
                    f"{call.name} reads a sequence, but is given one vector; the layer before it needs "
                    "return_sequences=True, or the input a shape of (timesteps, features)"
                )
            if flow.is_sequence and kind == "repeat-vector":
                raise InputError("RepeatVector reads one vector, but is given a sequence")
            if kind == "embedding" and flow.width is not None:
                raise not_understood("an Embedding after other layers")
            if kind in ("flatten", "pooling"):
                flow = _as_one_vector(flow, kind)
            elif flow.width or kind == "embedding":
                flow = rows.add(entry, flow)


def _as_one_vector(flow: Flow, kind: str) -> Flow:
    steps = flow.timesteps if kind == "flatten" and flow.is_sequence else 1
    if steps is None:
        raise InputError("after Flatten the count depends on the number of timesteps; write it in the input's shape")
    return Flow(size("the width after Flatten", steps * (flow.width or 1)), None, False)


def _add_pytorch(rows: _Rows, model: Model, steps: list[tuple[Call, Table]]) -> None:
    """Each layer states its own input width. Whether it reads a sequence matters only to the shapes shown."""
    recurrent = [index for index, (_, entry) in enumerate(steps) if entry["type"] in RECURRENT]
    last = max(recurrent, default=-1)
    for index, (call, entry) in enumerate(steps):
        with located(call.place):
            width = entry.pop("inputs", None)
            if entry["type"] in RECURRENT:
                entry["return_sequences"] = index < last or (model.keeps_steps and not call.name.endswith("Cell"))
            if entry["type"] == "dense":
                follows = width == rows.passed_on.width and rows.passed_on.is_sequence
                rows.add(entry, Flow(width, None, index < last or (follows and model.keeps_steps)))
            elif entry["type"] != "dropout":
                rows.add(entry, Flow(width, None))
            elif rows.entries:
                rows.add(entry, rows.passed_on)
