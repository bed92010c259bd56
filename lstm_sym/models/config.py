"""Keras's `model.to_json()`, in the layouts of Keras 3 and tf.keras 2."""

from collections import Counter
from typing import Any

from lstm_sym.errors import InputError, located
from lstm_sym.models.calls import Call, Model, Table, not_understood
from lstm_sym.models.chain import table_of
from lstm_sym.models.signatures import signature_of

_MODELS = ("Sequential", "Functional", "Model")
_OWN_MODULES = ("keras", "tf_keras", "tensorflow", "builtins")
_LAYER_ARGUMENTS = ("layer", "backward_layer", "cell", "activation", "recurrent_activation")


def problem_from_config(config: Table) -> Table:
    try:
        model = _read(config, "the model")
        if not isinstance(model, Model):
            raise not_understood(f"a model of the class `{model.name[:60]}`")
        # A layer that is used twice is written out twice.
        places = Counter(call.place for call in model.calls() if "name" in call.keywords and call.name != "InputLayer")
        for place, uses in places.items():
            if uses > 1:
                raise InputError(f"{place}: is used twice; shared layers are not counted")
        return table_of(model)
    except RecursionError:
        raise InputError("is nested too deeply") from None


def _read(stored: Any, place: str) -> Call | Model:
    """`place` stands in for a missing name."""
    config = stored.get("config") if isinstance(stored, dict) else None
    if not isinstance(config, dict) or not isinstance(stored.get("class_name"), str):
        raise InputError(f"{place}: must have a `class_name` and a `config` table, as model.to_json() writes")
    name = stored["class_name"]
    if isinstance(config.get("name"), str):
        place = f"{'model' if name in _MODELS else 'layer'} '{config['name'][:60]}'"
    # A user's class may bear the name of one of Keras's own.
    if str(stored.get("module", "keras")).partition(".")[0] not in _OWN_MODULES:
        raise InputError(f"{place}: {not_understood(f'the custom class `{name[:60]}`')}")
    if name in _MODELS:
        return _model(stored, place)
    with located(place):
        signature_of(Call("keras", name, place))
        return Call("keras", name, place, keywords={key: _argument(key, value) for key, value in config.items()})


def _argument(name: str, value: Any) -> object:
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
    return _read(value, f"`{name}`") if name in _LAYER_ARGUMENTS else value


def _model(stored: Table, place: str) -> Model:
    config, built = stored["config"], stored.get("build_config")
    if not isinstance(config.get("layers"), list):
        raise InputError(f"{place}: must have a list of `layers`, as model.to_json() writes")
    layers = [_read(layer, f"layer {number}") for number, layer in enumerate(config["layers"], 1)]
    if stored["class_name"] != "Sequential":
        _check_chain(config["layers"], layers)
    shape = built.get("input_shape") if isinstance(built, dict) else config.get("build_input_shape")
    return Model("keras", place, layers, _argument("input_shape", shape))


def _check_chain(stored: list[Table], layers: list[Call | Model]) -> None:
    """Each layer of a functional model must read the one before it, once, and nothing else."""
    before: list[object] = []
    for each, layer in zip(stored, layers, strict=True):
        if _sources(each.get("inbound_nodes")) != before or (before and each["class_name"] == "InputLayer"):
            with located(layer.place):
                raise InputError("does not read just the layer before it; branches and shared layers are not counted")
        before = [each.get("name", each["config"].get("name"))]


def _sources(nodes: object) -> list[object]:
    """Both layouts write a tensor as [layer name, call number, output number, …], at some depth."""
    if isinstance(nodes, dict):
        return _sources(list(nodes.values()))
    if not isinstance(nodes, list):
        return []
    own = nodes[:1] if len(nodes) >= 3 and isinstance(nodes[0], str) and isinstance(nodes[1], int) else []
    return own + [name for node in nodes for name in _sources(node)]
