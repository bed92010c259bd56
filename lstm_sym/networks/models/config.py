"""Read Keras's `model.to_json()`, in the layouts of Keras 3 and tf.keras 2."""

from collections import Counter
from typing import Any

from lstm_sym.errors import InputError, located
from lstm_sym.networks.models.calls import LayerCall, Model, ProblemDict, not_understood
from lstm_sym.networks.models.chain import problem_from_model
from lstm_sym.networks.models.signatures import signature_of

Json = Any  # anything that json.loads may return
JsonObject = dict[str, Json]

_MODELS = ("Sequential", "Functional", "Model")
_KERAS_MODULES = ("keras", "tf_keras", "tensorflow", "builtins")
_LAYER_ARGUMENTS = ("layer", "backward_layer", "cell", "activation", "recurrent_activation")


def problem_from_config(config: JsonObject) -> ProblemDict:
    """Read the parsed output of `model.to_json()` as a problem."""
    try:
        model = _deserialize(config, "the model")
        if not isinstance(model, Model):
            raise not_understood(f"a model of the class `{model.name[:60]}`")
        # A layer that is used twice is written out twice.
        places = Counter(call.place for call in model.calls() if "name" in call.keywords and call.name != "InputLayer")
        for place, uses in places.items():
            if uses > 1:
                raise InputError(f"{place}: is used twice; shared layers are not counted")
        return problem_from_model(model)
    except RecursionError:
        raise InputError("is nested too deeply") from None


def _deserialize(serialized: Json, place: str) -> LayerCall | Model:
    """Turn `{"class_name": "LSTM", "config": {...}}` into a LayerCall, or a model's JSON into a Model.

    Messages name it by `place` if it has no name of its own.
    """
    config = serialized.get("config") if isinstance(serialized, dict) else None
    if not isinstance(config, dict) or not isinstance(serialized.get("class_name"), str):
        raise InputError(f"{place}: must have a `class_name` and a `config` table, as model.to_json() writes")
    name = serialized["class_name"]
    if isinstance(config.get("name"), str):
        place = f"{'model' if name in _MODELS else 'layer'} '{config['name'][:60]}'"
    # A user's class may bear the name of one of Keras's own.
    if str(serialized.get("module", "keras")).partition(".")[0] not in _KERAS_MODULES:
        raise InputError(f"{place}: {not_understood(f'the custom class `{name[:60]}`')}")
    if name in _MODELS:
        return _model(serialized, place)
    with located(place):
        signature_of(LayerCall("keras", name, place))  # an unknown layer is reported before its arguments
        return LayerCall("keras", name, place, keywords={key: _argument(key, value) for key, value in config.items()})


def _argument(name: str, value: Json) -> object:
    """Turn a value in a layer's `config` into what the source would give: a tuple, a wrapped layer, a name."""
    if isinstance(value, list):
        return tuple(value)
    if not isinstance(value, dict):
        return value
    if value.get("class_name") == "__tuple__":
        inner = value.get("config")
        return _argument(name, inner.get("value") if isinstance(inner, dict) else value.get("items"))
    if value.get("class_name") in ("function", "__lambda__"):
        return str(value.get("config"))
    if name == "dtype":
        return str(value)
    return _deserialize(value, f"`{name}`") if name in _LAYER_ARGUMENTS else value


def _model(serialized: JsonObject, place: str) -> Model:
    """Read a Sequential or functional model: its layers, and the input shape it was built for."""
    config, built = serialized["config"], serialized.get("build_config")
    if not isinstance(config.get("layers"), list):
        raise InputError(f"{place}: must have a list of `layers`, as model.to_json() writes")
    layers = [_deserialize(layer, f"layer {number}") for number, layer in enumerate(config["layers"], 1)]
    if serialized["class_name"] != "Sequential":
        _check_chain(config["layers"], layers)
    shape = built.get("input_shape") if isinstance(built, dict) else config.get("build_input_shape")
    return Model("keras", place, layers, build_shape=_argument("input_shape", shape))


def _check_chain(serialized: list[JsonObject], layers: list[LayerCall | Model]) -> None:
    """Raise unless each layer of a functional model reads the one before it, once, and nothing else."""
    before: list[object] = []
    for each, layer in zip(serialized, layers, strict=True):
        if _inbound_layer_names(each.get("inbound_nodes")) != before or (before and each["class_name"] == "InputLayer"):
            with located(layer.place):
                raise InputError("does not read just the layer before it; branches and shared layers are not counted")
        before = [each.get("name", each["config"].get("name"))]


def _inbound_layer_names(nodes: object) -> list[object]:
    """The names of the layers that feed a layer, from its `inbound_nodes`.

    Both layouts write a tensor as [layer name, call number, output number, …], at some depth.
    """
    if isinstance(nodes, dict):
        return _inbound_layer_names(list(nodes.values()))
    if not isinstance(nodes, list):
        return []
    names: list[object] = []
    if len(nodes) >= 3 and isinstance(nodes[0], str) and isinstance(nodes[1], int):
        names.append(nodes[0])
    for node in nodes:
        names += _inbound_layer_names(node)
    return names
