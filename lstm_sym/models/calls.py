"""What source and JSON both reduce to: a model of layer calls."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from lstm_sym.errors import InputError
from lstm_sym.networks.network import Framework

Table = dict[str, Any]

# What an unknown value may be, from the least to the most able to hide parameters:
# a number or tensor; something from outside the file; a piece of the model; what unknown code returned.
Origin = Literal["data", "given", "part", "made"]
ORIGINS: tuple[Origin, ...] = ("data", "given", "part", "made")


@dataclass(frozen=True, eq=False)
class Unknown:
    """A value that only running the file would give."""

    node: ast.AST
    origin: Origin = "data"
    why: str = "cannot be known without running the file"
    path: str = ""  # of a name from outside the file, with aliases undone: torch.nn.LSTM


@dataclass(frozen=True, eq=False)
class Call:
    """One layer as it was asked for. Two calls written alike are still two layers."""

    framework: Framework
    name: str
    place: str
    positional: tuple[object, ...] = ()
    keywords: Mapping[str, object] = field(default_factory=dict)

    def with_wrapped(self) -> Iterator["Call"]:
        yield self
        for argument in (*self.positional, *self.keywords.values()):
            if isinstance(argument, Call):
                yield from argument.with_wrapped()


@dataclass(eq=False)
class Model:
    framework: Framework
    place: str
    layers: list["Call | Model"] = field(default_factory=list)
    built_for: object = None  # Keras: the shape given to build(), batch axis included
    keeps_steps: bool = True  # PyTorch: whether forward() passes on every step of its last recurrent layer

    def calls(self) -> Iterator[Call]:
        for layer in self.layers:
            yield from layer.calls() if isinstance(layer, Model) else [layer]


def shown(value: object) -> str:
    """`value` for a message, cut short."""
    if isinstance(value, Unknown):
        return shown(value.node)
    if isinstance(value, ast.AST):
        text = ast.unparse(value)
    elif isinstance(value, Call):
        text = value.name
    else:
        text = repr(value) if isinstance(value, str | int | float | None) else f"a {type(value).__name__.lower()}"
    line = " ".join(text.split())
    return f"`{line if len(line) <= 60 else line[:59] + '…'}`"


def not_understood(what: str) -> InputError:
    return InputError(f"{what} is not understood, and may change the count")
