"""What the frameworks' own classes would build from the calls in the source."""

import ast
from dataclasses import dataclass, field
from itertools import islice

from lstm_sym.errors import InputError, located
from lstm_sym.models.calls import Call, Model, Unknown, shown
from lstm_sym.models.signatures import signature_of
from lstm_sym.models.values import Arguments, Function, Instance, Tensor, line_of, refused
from lstm_sym.networks.network import Framework

_CHAIN = "only a plain chain of layers from one Input is read"
_MOST_WRAPPED = 10


@dataclass
class Built:
    """Everything made in one reading of the file, so that nothing can be left out of the count unnoticed."""

    layers: list[Call] = field(default_factory=list)
    models: list[Model] = field(default_factory=list)
    tensors: list[Tensor] = field(default_factory=list)
    instances: list[Instance] = field(default_factory=list)
    strangers: list[ast.Call] = field(default_factory=list)  # calls of outside classes that may be layers

    def make(self, framework: Framework, name: str, given: Arguments, node: ast.Call, doubt: str) -> object:
        if given.rest:
            raise refused(node, f"{shown(given.rest)} in the arguments of {name}")
        if name in ("Sequential", "ModuleList", "Model"):
            model = Model(framework, line_of(node))
            model.layers = _functional(given, node) if name == "Model" else _listed(framework, name, given, node)
            self.models.append(model)
            return model
        keywords = {key: as_argument(value) for key, value in given.keywords.items()}
        call = Call(framework, name, line_of(node), tuple(map(as_argument, given.positional)), keywords)
        with located(call.place):
            signature = signature_of(call)
        if len(list(islice(call.with_wrapped(), _MOST_WRAPPED + 1))) > _MOST_WRAPPED:
            raise refused(node, f"{name} around so many layers")
        if doubt and not signature.is_inert:
            raise InputError(f"{call.place}: {name} is made {doubt}, so it cannot be counted; write each layer out")
        self.layers.append(call)
        return Tensor((call,)) if name == "Input" else call

    def apply(self, layer: Call | Model, given: Arguments, node: ast.Call) -> object:
        """`layer(x)`"""
        source = given.positional[0] if given.positional else given.keywords.get("inputs")
        if layer.framework == "pytorch" or (isinstance(layer, Model) and not isinstance(source, Tensor)):
            return Unknown(node)
        if not isinstance(source, Tensor):
            raise InputError(f"{line_of(node)}: {shown(layer)} is called on {shown(source)}; {_CHAIN}")
        for name in {*given.keywords, *["*"] * (len(given.positional) > 1)} - {"inputs", "training"}:
            raise InputError(f"{line_of(node)}: {shown(layer)} is also given `{name}`; {_CHAIN}")
        self.tensors.append(Tensor((*source.chain, layer)))
        return self.tensors[-1]


def as_argument(value: object) -> object:
    """A list is copied, since the file may go on to change it."""
    if isinstance(value, Function):
        return Unknown(ast.Name(value.node.name))
    if isinstance(value, Instance):
        return Unknown(ast.Name(value.of.node.name), "made")
    return tuple(value) if isinstance(value, list) else value


def as_layer(value: object, node: ast.AST) -> Call | Model:
    if isinstance(value, Tensor) and len(value.chain) == 1:
        return value.chain[0]
    if isinstance(value, Call | Model):
        return value
    if isinstance(value, Instance):
        raise refused(node, f"the custom module `{value.of.node.name}`")
    is_written_here = isinstance(value, Unknown) and isinstance(value.node, ast.Call)
    raise refused(value.node if isinstance(value, Unknown) and is_written_here else node, f"the layer {shown(value)}")


def _listed(framework: Framework, name: str, given: Arguments, node: ast.Call) -> list[Call | Model]:
    first = given.positional[0] if given.positional else given.keywords.get("layers", given.keywords.get("modules"))
    if isinstance(first, dict):
        first = list(first.values())
    elif framework == "pytorch" and name == "Sequential":
        first = given.positional
    return [as_layer(each, node) for each in (first if isinstance(first, tuple | list) else [first] * bool(first))]


def _functional(given: Arguments, node: ast.Call) -> list[Call | Model]:
    named = dict(zip(("inputs", "outputs"), given.positional, strict=False)) | given.keywords
    ends = [named.get("inputs"), named.get("outputs")]
    start, end = (each[0] if isinstance(each, tuple | list) and len(each) == 1 else each for each in ends)
    if not isinstance(start, Tensor) or not isinstance(end, Tensor) or start.chain != end.chain[:1]:
        raise InputError(f"{line_of(node)}: the inputs and outputs of this Model are not understood; {_CHAIN}")
    return list(end.chain)
