"""A problem's network as Keras or PyTorch source."""

from collections.abc import Mapping
from typing import Literal

from lstm_sym.exercises.tasks import Table
from lstm_sym.networks.cells import CELLS
from lstm_sym.networks.problem import read_problem

Style = Literal["list", "add", "input_shape"]


def keras_source(problem: Table, style: Style = "list", blanks: Mapping[str, str] | None = None) -> str:
    """`blanks` gives the text that stands in for T, m, or the last layers' n, k and activation."""
    blanks = blanks or {}
    sizes = [blanks.get(letter, problem["input"].get(key)) for letter, key in (("T", "timesteps"), ("m", "features"))]
    shape = f"({sizes[0]}, {sizes[1]})" if sizes[1] else f"({sizes[0]},)"
    layers = [dict(layer) for layer in problem["layers"]]
    for letter, place, key in (("n", -2, "units"), ("k", -1, "units"), ("activation", -1, "activation")):
        if letter in blanks:
            layers[place][key] = blanks[letter]
    calls = [_keras_call(layer) for layer in layers]
    if style == "input_shape":
        calls[0] = f"{calls[0][:-1]}, input_shape={shape})"
    else:
        calls.insert(0, f"Input(shape={shape})")
    names = sorted({name for call in calls for name in call.split("(")[: 1 + call.startswith("Bidirectional")]})
    lines = ["from keras import Sequential", f"from keras.layers import {', '.join(names)}", ""]
    if style == "list":
        return "\n".join([*lines, "model = Sequential([", *(f"    {call}," for call in calls), "])"])
    return "\n".join([*lines, "model = Sequential()", *(f"model.add({call})" for call in calls)])


def _keras_call(layer: Table) -> str:
    if layer["type"] == "embedding":
        return f"Embedding({layer['vocab']}, {layer['units']})"
    if layer["type"] == "repeat-vector":
        return f"RepeatVector({layer['times']})"
    if layer["type"] == "dense":
        return f'Dense({layer["units"]}, activation="{layer["activation"]}")'
    sequences = ", return_sequences=True" if layer.get("return_sequences") else ""
    call = f"{CELLS[layer['type']].classes['keras']}({layer['units']}{sequences})"
    return f"Bidirectional({call})" if layer.get("bidirectional") else call


def pytorch_source(problem: Table) -> str:
    """For one recurrent entry, perhaps stacked or bidirectional, and then a dense layer."""
    entry, layers = problem["layers"][0], read_problem(problem).network.layers
    options = "".join(f", {name}={entry[name]}" for name in ("num_layers", "bidirectional") if name in entry)
    recurrent = (
        f"nn.{CELLS[entry['type']].classes['pytorch']}({layers[0].inputs}, {entry['units']}{options}, batch_first=True)"
    )
    return "\n".join(
        [
            "from torch import nn",
            "",
            "class Net(nn.Module):",
            "    def __init__(self):",
            "        super().__init__()",
            f"        self.rnn = {recurrent}",
            f"        self.out = nn.Linear({layers[-1].inputs}, {layers[-1].units})",
            "",
            "    def forward(self, x):",
            "        states, _ = self.rnn(x)",
            "        return self.out(states[:, -1])",
        ]
    )
