"""The layer calls and models that both Python source and Keras's JSON are reduced to."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from lstm_sym.errors import InputError
from lstm_sym.networks.network import Framework

# A problem file's contents: {"framework": "keras", "input": {"features": 1}, "layers": [...]}.
ProblemDict = dict[str, object]
# One entry of its `layers`: {"type": "lstm", "units": 10}.
LayerDict = dict[str, Any]

# What an unknown value may be, from the least to the most able to hide parameters:
#   data         a number or a tensor                 x.shape[1]
#   external     something set out of our sight       an imported name, a parameter that no call gives
#   model_part   a piece of the model                 model.get_layer("lstm")
#   call_result  whatever external code returned      make_encoder()
Origin = Literal["data", "external", "model_part", "call_result"]
ORIGINS: tuple[Origin, ...] = ("data", "external", "model_part", "call_result")


@dataclass(frozen=True, eq=False)
class Unknown:
    """A value that only running the file would give, such as `X_train.shape[2]`."""

    node: ast.AST
    origin: Origin = "data"
    why: str = "cannot be known without running the file"  # completes "depends on `n`, which …"
    path: str = ""  # of a name from outside the file, with aliases undone: torch.nn.LSTM


@dataclass(frozen=True, eq=False)
class LayerCall:
    """A call of a layer's constructor, such as `LSTM(10, return_sequences=True)`.

    It compares by identity: two calls written alike are still two layers.
    """

    framework: Framework
    name: str
    place: str  # for messages: "line 4", or "layer 'lstm_1'"
    positional: tuple[object, ...] = ()
    keywords: Mapping[str, object] = field(default_factory=dict)

    def with_wrapped(self) -> Iterator["LayerCall"]:
        """Yield this layer, then those inside it: `Bidirectional(LSTM(3))` gives Bidirectional, LSTM."""
        yield self
        for argument in (*self.positional, *self.keywords.values()):
            if isinstance(argument, LayerCall):
                yield from argument.with_wrapped()


@dataclass(eq=False)
class Model:
    """Layers in the order they are applied: a Sequential, a functional Model or an `nn.Module`."""

    framework: Framework
    place: str
    layers: list["LayerCall | Model"] = field(default_factory=list)
    build_shape: object = None  # Keras: the shape given to build(), batch axis included
    returns_sequences: bool = True  # PyTorch: whether forward() passes on every step of its last recurrent layer

    def calls(self) -> Iterator[LayerCall]:
        """Yield the layers in order, with nested models flattened."""
        for layer in self.layers:
            if isinstance(layer, Model):
                yield from layer.calls()
            else:
                yield layer


def quoted(value: object) -> str:
    """Describe a value for a message, in backticks and at most 60 characters: `LSTM`, `x.shape[1]`, `a list`."""
    if isinstance(value, Unknown):
        return quoted(value.node)
    if isinstance(value, ast.AST):
        text = ast.unparse(value)
    elif isinstance(value, LayerCall):
        text = value.name
    elif isinstance(value, str | int | float | None):
        text = repr(value)
    else:
        text = f"a {type(value).__name__.lower()}"
    line = " ".join(text.split())
    return f"`{line if len(line) <= 60 else line[:59] + '…'}`"


def not_understood(what: str) -> InputError:
    """The error for anything that we cannot read and that could add or remove parameters."""
    return InputError(f"{what} is not understood, and may change the count")
