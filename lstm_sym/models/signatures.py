"""The layers that can be counted, with their arguments in the frameworks' own order."""

from dataclasses import dataclass

from lstm_sym.errors import InputError
from lstm_sym.models.calls import Call, not_understood, shown
from lstm_sym.networks.network import Framework


@dataclass(frozen=True)
class Signature:
    kind: str  # a problem file's layer type, or one of: input, wrapper, activation, unchanged, flatten, pooling
    positional: str = ""
    keywords: str = ""

    @property
    def is_inert(self) -> bool:
        """Whether no argument can give it parameters or change the next layer's."""
        return self.kind in ("dropout", "unchanged")


def _each(names: str, signature: Signature) -> dict[str, Signature]:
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
    **_each("Input InputLayer", Signature("input", "shape batch_size", _INPUT)),
    **_each("LSTM LSTMCell", Signature("lstm", _GATED, _RECURRENT)),
    **_each("GRU GRUCell", Signature("gru", _GATED, f"{_RECURRENT} reset_after")),
    **_each("SimpleRNN SimpleRNNCell", Signature("rnn", "units activation use_bias kernel_initializer", _RECURRENT)),
    "RNN": Signature("wrapper", "cell return_sequences return_state go_backwards stateful unroll", _SEQUENCE),
    "Bidirectional": Signature("wrapper", "layer merge_mode weights backward_layer"),
    "TimeDistributed": Signature("wrapper", "layer"),
    "Dense": Signature("dense", "units activation use_bias kernel_initializer bias_initializer", _TUNING),
    "Embedding": Signature("embedding", "input_dim output_dim embeddings_initializer", f"mask_zero sparse {_TUNING}"),
    "RepeatVector": Signature("repeat-vector", "n"),
    "Flatten": Signature("flatten", "data_format"),
    **_each(
        "GlobalAveragePooling1D GlobalAvgPool1D GlobalMaxPooling1D GlobalMaxPool1D",
        Signature("pooling", "data_format keepdims"),
    ),
    **_each("Dropout SpatialDropout1D GaussianDropout AlphaDropout", Signature("dropout")),
    "Activation": Signature("activation", "activation"),
    **_each(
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
    **_each("Dropout Dropout1d Dropout2d AlphaDropout", Signature("dropout")),
    # Every PyTorch layer states its own input width, so even those that reshape leave the count alone.
    **_each(
        "ReLU ReLU6 LeakyReLU ELU SELU CELU GELU SiLU Mish GLU Tanh Hardtanh Sigmoid Hardsigmoid LogSigmoid Softplus "
        "Softsign Softmax LogSoftmax Identity Flatten Unflatten MaxPool1d AvgPool1d AdaptiveMaxPool1d "
        "AdaptiveAvgPool1d",
        Signature("unchanged"),
    ),
}

SIGNATURES: dict[Framework, dict[str, Signature]] = {"keras": _KERAS, "pytorch": _PYTORCH}
_ALWAYS_ALLOWED: dict[Framework, str] = {"keras": _ANY_LAYER, "pytorch": "device dtype"}


def signature_of(call: Call) -> Signature:
    if call.name not in SIGNATURES[call.framework]:
        raise not_understood(shown(call))
    return SIGNATURES[call.framework][call.name]


def arguments_of(call: Call) -> dict[str, object]:
    """Every argument by its name."""
    signature = signature_of(call)
    if signature.is_inert:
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
