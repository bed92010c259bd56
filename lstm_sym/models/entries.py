"""One layer call as an entry of a problem file's `layers`."""

import re
from collections.abc import Callable

from lstm_sym import limits
from lstm_sym.algebra.nodes import ACTIVATIONS
from lstm_sym.errors import InputError
from lstm_sym.models.calls import Call, Table, Unknown, not_understood, shown
from lstm_sym.models.signatures import arguments_of, signature_of

RECURRENT = ("rnn", "lstm", "gru")

# Arguments that are understood only at these values: others add weights, outputs or axes.
_DEFAULTS_ONLY: dict[str, tuple[object, ...]] = {
    **dict.fromkeys(("return_state", "time_major", "keepdims", "lora_rank", "quantization_config"), (None, False)),
    "data_format": (None, "channels_last"),
}


def size(name: str, value: object, least: int = 1) -> int:
    if isinstance(value, Unknown):
        raise InputError(f"{name} depends on {shown(value)}, which {value.why}; write a number in its place")
    if not isinstance(value, int) or isinstance(value, bool) or not least <= value <= limits.SIZE:
        raise InputError(f"{name} must be a whole number from {least} to {limits.SIZE:,}, not {shown(value)}")
    return value


def _size_or_zero(name: str, value: object) -> int:
    return size(name, value, least=0)


def _flag(name: str, value: object) -> bool:
    if isinstance(value, Unknown):
        raise InputError(f"{name} depends on {shown(value)}, which {value.why}; write True or False in its place")
    if not isinstance(value, int | None):
        raise InputError(f"{name} must be True or False, not {shown(value)}")
    return bool(value)


def _activation(name: str, value: object) -> str | None:
    """None for one that our equations lack: it leaves the count as it is."""
    if isinstance(value, Call) and signature_of(value).kind in ("unchanged", "activation"):
        return _activation(name, arguments_of(value).get("activation", value.name))
    if isinstance(value, Unknown) and value.origin != "made":
        value = value.path.rpartition(".")[2]
    # These two halve and double the width.
    if not isinstance(value, str | None) or value in ("glu", "crelu"):
        raise not_understood(f"the activation {shown(value)}")
    known = "linear" if value is None else value.lower()
    return known if known in ACTIVATIONS else None


_Reader = Callable[[str, object], object]
_OPTIONS: dict[str, tuple[str, _Reader]] = {
    **dict.fromkeys(("units", "output_dim", "hidden_size", "out_features", "embedding_dim"), ("units", size)),
    **dict.fromkeys(("input_size", "in_features"), ("inputs", size)),
    **dict.fromkeys(("use_bias", "bias"), ("bias", _flag)),
    **dict.fromkeys(("activation", "nonlinearity"), ("activation", _activation)),
    **{name: (name, _flag) for name in ("return_sequences", "reset_after", "bidirectional")},
    "num_embeddings": ("vocab", size),
    "n": ("times", size),
    "num_layers": ("num_layers", size),
    "proj_size": ("proj_size", _size_or_zero),
}
# Elsewhere input_dim is the input's width.
_EMBEDDING_OPTIONS = _OPTIONS | {"input_dim": ("vocab", size)}
_REQUIRED = ("units", "inputs", "vocab", "times")


def entry_of(call: Call) -> Table:
    signature, arguments = signature_of(call), arguments_of(call)
    if signature.is_inert:
        return {"type": signature.kind}
    _check_plain(call, arguments)
    if signature.kind == "wrapper":
        return _WRAPPERS[call.name](arguments)
    options = _EMBEDDING_OPTIONS if signature.kind == "embedding" else _OPTIONS
    for name in signature.positional.split():
        if name in options and options[name][0] in _REQUIRED and name not in arguments:
            raise InputError(f"{call.name} needs `{name}`")
    entry: Table = {"type": signature.kind}
    for name, value in arguments.items():
        if name in options:
            option, read = options[name]
            entry[option] = read(f"`{name}` of {call.name}", value)
    _activation("recurrent_activation", arguments.get("recurrent_activation"))
    if entry.get("activation") is None or (entry["activation"] == "softmax" and signature.kind in RECURRENT):
        entry.pop("activation", None)
    return entry


def _check_plain(call: Call, arguments: Table) -> None:
    for name, allowed in _DEFAULTS_ONLY.items():
        if arguments.get(name) not in allowed:
            raise not_understood(f"`{name}` = {shown(arguments[name])} in {call.name}")
    dtype = arguments.get("dtype")
    # A quantized layer also stores scales.
    if isinstance(dtype, str) and re.search("_from_|Quantized|GPTQ|AWQ", dtype):
        raise not_understood(f"the quantized {call.name}")


def _wrapped(wrapper: str, layer: object, kinds: tuple[str, ...]) -> Table:
    entry = entry_of(layer) if isinstance(layer, Call) else {}
    if entry.get("type") not in kinds or "bidirectional" in entry:
        raise not_understood(f"{wrapper} around {shown(layer)}")
    return entry


def _bidirectional(arguments: Table) -> Table:
    entry = _wrapped("Bidirectional", arguments.get("layer"), RECURRENT)
    if (backward := arguments.get("backward_layer")) is not None:
        other = _wrapped("Bidirectional", backward, RECURRENT)
        if other | {"activation": None} != entry | {"activation": None}:
            raise not_understood("a `backward_layer` that differs from the forward one")
    merge = arguments.get("merge_mode", "concat")
    if merge not in ("concat", "sum", "mul", "ave"):
        raise not_understood(f"`merge_mode` = {shown(merge)}")
    return entry | {"bidirectional": True, "merge": merge}


def _time_distributed(arguments: Table) -> Table:
    return _wrapped("TimeDistributed", arguments.get("layer"), ("dense", "dropout", "activation", "unchanged"))


def _rnn(arguments: Table) -> Table:
    sequences = _flag("`return_sequences` of RNN", arguments.get("return_sequences"))
    return _wrapped("RNN", arguments.get("cell"), RECURRENT) | {"return_sequences": sequences}


_WRAPPERS = {"Bidirectional": _bidirectional, "TimeDistributed": _time_distributed, "RNN": _rnn}
