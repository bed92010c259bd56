"""The layers that can be counted, with their arguments in the frameworks' own order."""

from dataclasses import dataclass

from lstm_sym.errors import InputError
from lstm_sym.networks.models.calls import LayerCall, not_understood, quoted
from lstm_sym.networks.network import Framework


@dataclass(frozen=True)
class Signature:
    """What a layer class is, and which arguments its constructor takes."""

    layer_type: str  # a problem file's layer type, or one of: input, wrapper, activation, unchanged, flatten, pooling
    positional: str = ""  # names in order, separated by spaces
    keywords: str = ""  # further names, allowed only as keywords

    @property
    def ignores_arguments(self) -> bool:
        """Whether its arguments can be ignored: none gives it parameters or changes the next layer's."""
        return self.layer_type in ("dropout", "unchanged")


def _for_classes(names: str, signature: Signature) -> dict[str, Signature]:
    """Give one signature to several classes, whose names are separated by spaces."""
    return dict.fromkeys(names.split(), signature)


# Keras 2 and 3 order their later arguments differently, so only those they agree on may go by position.
_SHAPE = "input_shape batch_input_shape batch_shape input_dim input_length"
_ANY_LAYER = f"{_SHAPE} batch_size name dtype trainable autocast dynamic weights activity_regularizer"
_SEQUENCE = "return_sequences return_state go_backwards stateful unroll time_major zero_output_for_mask"
_RECURRENT = f"{_SEQUENCE} dropout recurrent_dropout seed unit_forget_bias implementation use_cudnn"
_GATED = "units activation recurrent_activation use_bias kernel_initializer recurrent_initializer bias_initializer"
_INPUT = "sparse ragged optional"
_TUNING = "lora_rank lora_alpha quantization_config"
_TRAINING_ONLY = ("_initializer", "_regularizer", "_constraint")

_KERAS = {
    **_for_classes("Input InputLayer", Signature("input", "shape batch_size", _INPUT)),
    **_for_classes("LSTM LSTMCell", Signature("lstm", _GATED, _RECURRENT)),
    **_for_classes("GRU GRUCell", Signature("gru", _GATED, f"{_RECURRENT} reset_after")),
    **_for_classes(
        "SimpleRNN SimpleRNNCell", Signature("rnn", "units activation use_bias kernel_initializer", _RECURRENT)
    ),
    "RNN": Signature("wrapper", "cell return_sequences return_state go_backwards stateful unroll", _SEQUENCE),
    "Bidirectional": Signature("wrapper", "layer merge_mode weights backward_layer"),
    "TimeDistributed": Signature("wrapper", "layer"),
    "Dense": Signature("dense", "units activation use_bias kernel_initializer bias_initializer", _TUNING),
    "Embedding": Signature("embedding", "input_dim output_dim embeddings_initializer", f"mask_zero sparse {_TUNING}"),
    "RepeatVector": Signature("repeat-vector", "n"),
    "Flatten": Signature("flatten", "data_format"),
    **_for_classes(
        "GlobalAveragePooling1D GlobalAvgPool1D GlobalMaxPooling1D GlobalMaxPool1D",
        Signature("pooling", "data_format keepdims"),
    ),
    **_for_classes("Dropout SpatialDropout1D GaussianDropout AlphaDropout", Signature("dropout")),
    "Activation": Signature("activation", "activation"),
    **_for_classes(
        "ReLU LeakyReLU ELU ThresholdedReLU Softmax Masking GaussianNoise ActivityRegularization Identity "
        "UnitNormalization Rescaling",
        Signature("unchanged"),
    ),
}

_STACKED = "input_size hidden_size num_layers {} bias batch_first dropout bidirectional"
_PYTORCH = {
    "LSTM": Signature("lstm", _STACKED.format("") + " proj_size"),
    "GRU": Signature("gru", _STACKED.format("")),
    "RNN": Signature("rnn", _STACKED.format("nonlinearity")),
    "LSTMCell": Signature("lstm", "input_size hidden_size bias"),
    "GRUCell": Signature("gru", "input_size hidden_size bias"),
    "RNNCell": Signature("rnn", "input_size hidden_size bias nonlinearity"),
    "Linear": Signature("dense", "in_features out_features bias"),
    "Embedding": Signature(
        "embedding", "num_embeddings embedding_dim padding_idx max_norm norm_type scale_grad_by_freq sparse _weight"
    ),
    **_for_classes("Dropout Dropout1d Dropout2d AlphaDropout", Signature("dropout")),
    # Every PyTorch layer states its own input width, so even those that reshape leave the count alone.
    **_for_classes(
        "ReLU ReLU6 LeakyReLU ELU SELU CELU GELU SiLU Mish GLU Tanh Hardtanh Sigmoid Hardsigmoid LogSigmoid Softplus "
        "Softsign Softmax LogSoftmax Identity Flatten Unflatten MaxPool1d AvgPool1d AdaptiveMaxPool1d "
        "AdaptiveAvgPool1d",
        Signature("unchanged"),
    ),
}

SIGNATURES: dict[Framework, dict[str, Signature]] = {"keras": _KERAS, "pytorch": _PYTORCH}
_ALWAYS_ALLOWED: dict[Framework, str] = {"keras": _ANY_LAYER, "pytorch": "device dtype"}


def signature_of(call: LayerCall) -> Signature:
    """Look up a layer's signature, or raise if the layer is not one that can be counted."""
    if call.name not in SIGNATURES[call.framework]:
        raise not_understood(quoted(call))
    return SIGNATURES[call.framework][call.name]


def arguments_of(call: LayerCall) -> dict[str, object]:
    """A call's arguments by name: `LSTM(10, "relu")` gives {"units": 10, "activation": "relu"}.

    Raises for an argument that the signature does not list.
    """
    signature = signature_of(call)
    if signature.ignores_arguments:
        return dict(call.keywords)
    names = signature.positional.split()
    if len(call.positional) > len(names):
        raise InputError(f"write the arguments of {call.name} after `{names[-1]}` with their names")
    arguments = dict(zip(names, call.positional, strict=False))
    allowed = f"{signature.positional} {signature.keywords} {_ALWAYS_ALLOWED[call.framework]}".split()
    for name, value in call.keywords.items():
        if name in arguments:
            raise InputError(f"{call.name} is given `{name}` twice")
        if name not in allowed and not name.endswith(_TRAINING_ONLY):
            raise not_understood(f"the argument `{name[:60]}` of {call.name}")
        arguments[name] = value
    return arguments
