"""Find the input shape of a Keras model, in whichever of the many ways it was written."""

from lstm_sym.errors import InputError, located
from lstm_sym.networks.layer_entry import Flow
from lstm_sym.networks.models.calls import LayerCall, Model, Unknown, not_understood, quoted
from lstm_sym.networks.models.entries import checked_size
from lstm_sym.networks.models.signatures import arguments_of, signature_of

_ADVICE = "start the model with Input(shape=(timesteps, features)), the features as a number"


def stated_shape(call: LayerCall) -> object:
    """The input shape that a layer states, without the batch axis, or None.

    `Input((50, 1))`, `LSTM(3, input_shape=(50, 1))` and `LSTM(3, input_length=50, input_dim=1)` all give (50, 1).
    """
    arguments = arguments_of(call)
    for name in ("batch_input_shape", "batch_shape"):
        if arguments.get(name) is not None:
            return _without_batch(arguments[name])
    for name in ("shape", "input_shape"):
        if (shape := arguments.get(name)) is not None:
            return (shape,) if isinstance(shape, int) else shape
    layer_type = signature_of(call).layer_type
    length = arguments.get("input_length")
    if layer_type == "embedding":
        return length if isinstance(length, tuple | None) else (length,)
    if arguments.get("input_dim") is None:
        return None
    return (arguments["input_dim"],) if layer_type in ("dense", "dropout") else (length, arguments["input_dim"])


def _without_batch(shape: object) -> object:
    return shape[1:] if isinstance(shape, tuple) else shape


def input_flow(model: Model, reads_tokens: bool) -> Flow:
    """The width and timesteps of the model's input. `reads_tokens` says that it goes to an Embedding."""
    # Keras heeds only the first layer's shape. One inside Bidirectional says what the data will be.
    first = next(model.calls())
    with located(first.place):
        shapes = [stated_shape(first), _without_batch(model.build_shape)]
        _, *wrapped = first.with_wrapped()
        if first.name == "Bidirectional" and wrapped:
            shapes.append(stated_shape(wrapped[0]))
        return _flow(next((shape for shape in shapes if shape is not None), None), reads_tokens)


def _flow(shape: object, reads_tokens: bool) -> Flow:
    """Check a shape and read it: (50, 1) is 50 timesteps of 1 feature, and (8,) one vector, or 8 tokens."""
    if reads_tokens and isinstance(shape, Unknown | None):
        return Flow(None, None)
    if shape is None:
        raise InputError(f"the number of input features is not stated; {_ADVICE}")
    if isinstance(shape, Unknown):
        raise InputError(f"the input's shape depends on {quoted(shape)}, which {shape.why}; {_ADVICE}")
    if not isinstance(shape, tuple):
        raise InputError(f"{quoted(shape)} is not a shape; {_ADVICE}")
    if reads_tokens:
        if len(shape) != 1:
            raise not_understood(f"an input of {len(shape)} axes before an Embedding")
        return Flow(None, _timesteps(shape[0]))
    if len(shape) not in (1, 2):
        raise not_understood(f"an input of {len(shape)} axes")
    features = checked_size("the number of input features", shape[-1])
    return Flow(features, _timesteps(shape[0])) if len(shape) == 2 else Flow(features, None, is_sequence=False)


def _timesteps(value: object) -> int | None:
    """The checked number of timesteps, or None if it is unknown: no weight depends on it."""
    return None if isinstance(value, Unknown | None) else checked_size("the number of timesteps", value)
