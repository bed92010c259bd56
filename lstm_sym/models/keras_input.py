"""The input of a Keras model, from whichever of its many spellings was used."""

from lstm_sym.errors import InputError, located
from lstm_sym.models.calls import Call, Model, Unknown, not_understood, shown
from lstm_sym.models.entries import size
from lstm_sym.models.signatures import arguments_of, signature_of
from lstm_sym.networks.layer_entry import Flow

_ADVICE = "start the model with Input(shape=(timesteps, features)), the features as a number"


def stated_shape(call: Call) -> object:
    """Without the batch axis; None when the layer states none."""
    arguments = arguments_of(call)
    for name in ("batch_input_shape", "batch_shape"):
        if arguments.get(name) is not None:
            return _without_batch(arguments[name])
    for name in ("shape", "input_shape"):
        if (shape := arguments.get(name)) is not None:
            return (shape,) if isinstance(shape, int) else shape
    kind, length = signature_of(call).kind, arguments.get("input_length")
    if kind == "embedding":
        return length if isinstance(length, tuple | None) else (length,)
    if arguments.get("input_dim") is None:
        return None
    return (arguments["input_dim"],) if kind in ("dense", "dropout") else (length, arguments["input_dim"])


def _without_batch(shape: object) -> object:
    return shape[1:] if isinstance(shape, tuple) else shape


def input_flow(model: Model, reads_words: bool) -> Flow:
    # Keras heeds only the first layer's shape. One inside Bidirectional says what the data will be.
    first = next(model.calls())
    with located(first.place):
        inner = list(first.with_wrapped())[1:2] if first.name == "Bidirectional" else []
        shapes = [stated_shape(first), _without_batch(model.built_for), *map(stated_shape, inner)]
        return _flow(next((shape for shape in shapes if shape is not None), None), reads_words)


def _flow(shape: object, reads_words: bool) -> Flow:
    if reads_words and isinstance(shape, Unknown | None):
        return Flow(None, None)
    if shape is None:
        raise InputError(f"the number of input features is not stated; {_ADVICE}")
    if isinstance(shape, Unknown):
        raise InputError(f"the input's shape depends on {shown(shape)}, which {shape.why}; {_ADVICE}")
    if not isinstance(shape, tuple):
        raise InputError(f"{shown(shape)} is not a shape; {_ADVICE}")
    if len(shape) not in ((1,) if reads_words else (1, 2)):
        raise not_understood(f"an input of {len(shape)} axes{' before an Embedding' * reads_words}")
    if reads_words:
        return Flow(None, _timesteps(shape[0]))
    features = size("the number of input features", shape[-1])
    return Flow(features, _timesteps(shape[0])) if len(shape) == 2 else Flow(features, None, False)


def _timesteps(value: object) -> int | None:
    """No weight depends on it, so it may stay unknown."""
    return None if isinstance(value, Unknown | None) else size("the number of timesteps", value)
