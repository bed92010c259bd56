"""Stand-ins for the frameworks' constructors: they record the layers, models and tensors that the source makes."""

import ast
from dataclasses import dataclass, field
from itertools import islice

from lstm_sym.errors import InputError, located
from lstm_sym.networks.models.calls import LayerCall, Model, Unknown, quoted
from lstm_sym.networks.models.signatures import signature_of
from lstm_sym.networks.models.values import Arguments, Function, Instance, Tensor, line_of, not_understood_at
from lstm_sym.networks.network import Framework

_ONLY_CHAINS = "only a plain chain of layers from one Input is read"
_MAX_WRAPPED = 10


@dataclass
class BuiltObjects:
    """Everything made in one reading of the file, so that nothing can be left out of the count unnoticed."""

    layers: list[LayerCall] = field(default_factory=list)
    models: list[Model] = field(default_factory=list)
    tensors: list[Tensor] = field(default_factory=list)
    instances: list[Instance] = field(default_factory=list)
    possible_layers: list[ast.Call] = field(default_factory=list)  # external calls, such as Attention(8)

    def make(self, framework: Framework, name: str, arguments: Arguments, node: ast.Call, uncertainty: str) -> object:
        """Record a constructor call, such as `LSTM(10)` or `Sequential([...])`, and return what it makes.

        `uncertainty` is the interpreter's: a layer made in a loop, say, cannot be counted.
        """
        if arguments.rest:
            raise not_understood_at(node, f"{quoted(arguments.rest)} in the arguments of {name}")
        if name in ("Sequential", "ModuleList", "Model"):
            if name == "Model":
                layers = _functional_layers(arguments, node)
            else:
                layers = _sequential_layers(framework, name, arguments, node)
            model = Model(framework, line_of(node), layers)
            self.models.append(model)
            return model
        call = LayerCall(
            framework=framework,
            name=name,
            place=line_of(node),
            positional=tuple(map(as_argument, arguments.positional)),
            keywords={key: as_argument(value) for key, value in arguments.keywords.items()},
        )
        with located(call.place):
            signature = signature_of(call)
        if len(list(islice(call.with_wrapped(), _MAX_WRAPPED + 1))) > _MAX_WRAPPED:
            raise not_understood_at(node, f"{name} around so many layers")
        if uncertainty and not signature.ignores_arguments:
            raise InputError(
                f"{call.place}: {name} is made {uncertainty}, so it cannot be counted; write each layer out"
            )
        self.layers.append(call)
        return Tensor((call,)) if name == "Input" else call

    def apply(self, layer: LayerCall | Model, arguments: Arguments, node: ast.Call) -> object:
        """Record `layer(x)` in Keras's functional style, and return the output tensor.

        A PyTorch layer, or a whole model called on data, only computes: that gives an Unknown.
        """
        source = arguments.positional[0] if arguments.positional else arguments.keywords.get("inputs")
        if layer.framework == "pytorch" or (isinstance(layer, Model) and not isinstance(source, Tensor)):
            return Unknown(node)
        if not isinstance(source, Tensor):
            raise InputError(f"{line_of(node)}: {quoted(layer)} is called on {quoted(source)}; {_ONLY_CHAINS}")
        extra = [name for name in arguments.keywords if name not in ("inputs", "training")]
        if len(arguments.positional) > 1:
            extra.append("*")
        if extra:
            raise InputError(f"{line_of(node)}: {quoted(layer)} is also given `{extra[0]}`; {_ONLY_CHAINS}")
        output = Tensor((*source.chain, layer))
        self.tensors.append(output)
        return output


def as_argument(value: object) -> object:
    """Convert a value for keeping as a layer's argument.

    A list becomes a tuple, since the file may go on to change it. The file's functions and objects become Unknowns.
    """
    if isinstance(value, Function):
        return Unknown(ast.Name(value.node.name))
    if isinstance(value, Instance):
        return Unknown(ast.Name(value.cls.node.name), "call_result")
    return tuple(value) if isinstance(value, list) else value


def as_layer(value: object, node: ast.AST) -> LayerCall | Model:
    """Return `value` as a member of a model, or raise if it is not an Input, a known layer or a model."""
    if isinstance(value, Tensor) and len(value.chain) == 1:
        return value.chain[0]
    if isinstance(value, LayerCall | Model):
        return value
    if isinstance(value, Instance):
        raise not_understood_at(node, f"the custom module `{value.cls.node.name}`")
    if isinstance(value, Unknown) and isinstance(value.node, ast.Call):
        node = value.node  # name the line that made it, not the one that uses it
    raise not_understood_at(node, f"the layer {quoted(value)}")


def _sequential_layers(
    framework: Framework, name: str, arguments: Arguments, node: ast.Call
) -> list[LayerCall | Model]:
    """The layers given to `Sequential([a, b])`, `nn.Sequential(a, b)` or `nn.ModuleList([a, b])`."""
    if arguments.positional:
        layers = arguments.positional[0]
    else:
        layers = arguments.keywords.get("layers", arguments.keywords.get("modules"))
    if isinstance(layers, dict):
        layers = list(layers.values())
    elif framework == "pytorch" and name == "Sequential":
        layers = arguments.positional
    if isinstance(layers, tuple | list):
        return [as_layer(each, node) for each in layers]
    return [as_layer(layers, node)] if layers else []


def _functional_layers(arguments: Arguments, node: ast.Call) -> list[LayerCall | Model]:
    """The layers of `Model(inputs, outputs)`, which must be one chain from the input to the output."""
    named = dict(zip(("inputs", "outputs"), arguments.positional, strict=False)) | arguments.keywords
    start, end = _unwrap_single(named.get("inputs")), _unwrap_single(named.get("outputs"))
    if not isinstance(start, Tensor) or not isinstance(end, Tensor) or start.chain != end.chain[:1]:
        raise InputError(f"{line_of(node)}: the inputs and outputs of this Model are not understood; {_ONLY_CHAINS}")
    return list(end.chain)


def _unwrap_single(value: object) -> object:
    """`[x]` gives `x`; anything else stays as it is."""
    return value[0] if isinstance(value, tuple | list) and len(value) == 1 else value
