"""Turn one layer call into an entry of a problem file's `layers`."""

import re
from collections.abc import Callable, Mapping

from lstm_sym import limits
from lstm_sym.algebra.functions import ACTIVATIONS
from lstm_sym.errors import InputError
from lstm_sym.networks.models.calls import LayerCall, LayerDict, Unknown, not_understood, quoted
from lstm_sym.networks.models.signatures import arguments_of, signature_of

RECURRENT = ("rnn", "lstm", "gru")

# Arguments that are understood only at these values: others add weights, outputs or axes.
_DEFAULTS_ONLY: dict[str, tuple[object, ...]] = {
    **dict.fromkeys(("return_state", "time_major", "keepdims", "lora_rank", "quantization_config"), (None, False)),
    "data_format": (None, "channels_last"),
}


def checked_size(name: str, value: object, least: int = 1) -> int:
    """Return `value` if it is a known whole number within the limit; otherwise raise, calling it `name`."""
    if isinstance(value, Unknown):
        raise InputError(f"{name} depends on {quoted(value)}, which {value.why}; write a number in its place")
    if not isinstance(value, int) or isinstance(value, bool) or not least <= value <= limits.SIZE:
        raise InputError(f"{name} must be a whole number from {least} to {limits.SIZE:,}, not {quoted(value)}")
    return value


def _size_or_zero(name: str, value: object) -> int:
    return checked_size(name, value, least=0)


def _checked_flag(name: str, value: object) -> bool:
    """Return `value` as a bool if it is known and is a bool, an int or None; otherwise raise."""
    if isinstance(value, Unknown):
        raise InputError(f"{name} depends on {quoted(value)}, which {value.why}; write True or False in its place")
    if not isinstance(value, int | None):
        raise InputError(f"{name} must be True or False, not {quoted(value)}")
    return bool(value)


def _activation(name: str, value: object) -> str | None:
    """The problem file's name for an activation: "relu" for "relu", `ReLU()` or `tf.nn.relu`.

    Returns None for one that our equations lack, since it leaves the count as it is.
    """
    if isinstance(value, LayerCall) and signature_of(value).layer_type in ("unchanged", "activation"):
        return _activation(name, arguments_of(value).get("activation", value.name))
    if isinstance(value, Unknown) and value.origin != "call_result":
        value = value.path.rpartition(".")[2]
    # These two halve and double the width.
    if not isinstance(value, str | None) or value in ("glu", "crelu"):
        raise not_understood(f"the activation {quoted(value)}")
    known = "linear" if value is None else value.lower()
    return known if known in ACTIVATIONS else None


_ArgumentReader = Callable[[str, object], object]
# A framework's argument → the problem file's option, and the function that checks its value.
_OPTIONS: dict[str, tuple[str, _ArgumentReader]] = {
    **dict.fromkeys(("units", "output_dim", "hidden_size", "out_features", "embedding_dim"), ("units", checked_size)),
    **dict.fromkeys(("input_size", "in_features"), ("inputs", checked_size)),
    **dict.fromkeys(("use_bias", "bias"), ("bias", _checked_flag)),
    **dict.fromkeys(("activation", "nonlinearity"), ("activation", _activation)),
    **{name: (name, _checked_flag) for name in ("return_sequences", "reset_after", "bidirectional")},
    "num_embeddings": ("vocab", checked_size),
    "n": ("times", checked_size),
    "num_layers": ("num_layers", checked_size),
    "proj_size": ("proj_size", _size_or_zero),
}
# Elsewhere input_dim is the input's width.
_EMBEDDING_OPTIONS = _OPTIONS | {"input_dim": ("vocab", checked_size)}
_REQUIRED = ("units", "inputs", "vocab", "times")


def entry_of(call: LayerCall) -> LayerDict:
    """`LSTM(10, use_bias=False)` → {"type": "lstm", "units": 10, "bias": False}"""
    signature, arguments = signature_of(call), arguments_of(call)
    if signature.ignores_arguments:
        return {"type": signature.layer_type}
    _reject_unsupported_options(call, arguments)
    if signature.layer_type == "wrapper":
        return _WRAPPERS[call.name](arguments)
    options = _EMBEDDING_OPTIONS if signature.layer_type == "embedding" else _OPTIONS
    for name in signature.positional.split():
        if name in options and options[name][0] in _REQUIRED and name not in arguments:
            raise InputError(f"{call.name} needs `{name}`")
    entry: LayerDict = {"type": signature.layer_type}
    for name, value in arguments.items():
        if name in options:
            option, read = options[name]
            entry[option] = read(f"`{name}` of {call.name}", value)
    _activation("recurrent_activation", arguments.get("recurrent_activation"))  # checked, but not kept
    if entry.get("activation") is None or (entry["activation"] == "softmax" and signature.layer_type in RECURRENT):
        entry.pop("activation", None)
    return entry


def _reject_unsupported_options(call: LayerCall, arguments: Mapping[str, object]) -> None:
    """Raise for options that add weights, outputs or axes, such as `return_state=True`."""
    for name, allowed in _DEFAULTS_ONLY.items():
        if arguments.get(name) not in allowed:
            raise not_understood(f"`{name}` = {quoted(arguments[name])} in {call.name}")
    dtype = arguments.get("dtype")
    # A quantized layer also stores scales.
    if isinstance(dtype, str) and re.search("_from_|Quantized|GPTQ|AWQ", dtype):
        raise not_understood(f"the quantized {call.name}")


def _wrapped(wrapper: str, layer: object, allowed_types: tuple[str, ...]) -> LayerDict:
    """The entry of the layer inside a wrapper, which must be of one of `allowed_types`."""
    entry = entry_of(layer) if isinstance(layer, LayerCall) else {}
    if entry.get("type") not in allowed_types or "bidirectional" in entry:
        raise not_understood(f"{wrapper} around {quoted(layer)}")
    return entry


def _bidirectional(arguments: Mapping[str, object]) -> LayerDict:
    """`Bidirectional(LSTM(3))` → the LSTM's entry, with `bidirectional` and `merge`."""
    entry = _wrapped("Bidirectional", arguments.get("layer"), RECURRENT)
    if (backward := arguments.get("backward_layer")) is not None:
        other = _wrapped("Bidirectional", backward, RECURRENT)
        if other | {"activation": None} != entry | {"activation": None}:
            raise not_understood("a `backward_layer` that differs from the forward one")
    merge = arguments.get("merge_mode", "concat")
    if merge not in ("concat", "sum", "mul", "ave"):
        raise not_understood(f"`merge_mode` = {quoted(merge)}")
    return entry | {"bidirectional": True, "merge": merge}


def _time_distributed(arguments: Mapping[str, object]) -> LayerDict:
    """`TimeDistributed(Dense(3))` → the Dense's entry, since every timestep shares its weights."""
    return _wrapped("TimeDistributed", arguments.get("layer"), ("dense", "dropout", "activation", "unchanged"))


def _rnn(arguments: Mapping[str, object]) -> LayerDict:
    """`RNN(LSTMCell(3))` → the entry of `LSTM(3)`."""
    sequences = _checked_flag("`return_sequences` of RNN", arguments.get("return_sequences"))
    return _wrapped("RNN", arguments.get("cell"), RECURRENT) | {"return_sequences": sequences}


_WRAPPERS = {"Bidirectional": _bidirectional, "TimeDistributed": _time_distributed, "RNN": _rnn}
