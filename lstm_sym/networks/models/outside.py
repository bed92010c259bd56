"""Judge external code, which the user's file calls but does not define, by its name."""

import builtins
import re

from lstm_sym.networks.models.signatures import SIGNATURES
from lstm_sym.networks.network import Framework

FRAMEWORK_ROOTS = ("keras", "tf_keras", "tensorflow", "tf", "torch")
_DATA_ROOTS = ("numpy", "np", "pandas", "pd", "sklearn", "math", "os", "pathlib", "matplotlib", "F", "Variable")
_KERAS = re.compile(r"(?:(?:tensorflow|tf)\.(?:python\.)?)?(?:keras|tf_keras)(?:\.(?:layers|models)(?:\.[a-z_]+)?)?")
_PYTORCH = re.compile(r"(?:torch\.)?nn(?:\.parameter|\.modules(?:\.[a-z]+)?)?")

# Built-ins that neither change nor keep what they are given.
READ_ONLY_BUILTINS = (
    "print",
    "len",
    "isinstance",
    "issubclass",
    "type",
    "str",
    "repr",
    "id",
    "hasattr",
    "getattr",
    "super",
)
# Calls that add or remove parameters, whatever they are called on.
PARAMETER_CHANGING_CALLS = re.compile(
    r"add_(weight|variable|module)|register_(parameter|parametrization|module)|set_submodule|weight_norm|enable_lora"
    r"|quantize\w*|__(set|del)attr__"
)
# Methods that add or remove layers when called on a model or a piece of one.
LAYER_CHANGING_METHODS = ("add", "append", "extend", "insert", "pop", "remove", "clear", "update")
METHODS_RETURNING_SELF = ("to", "cuda", "cpu", "float", "double", "half", "train", "eval", "apply", "requires_grad_")
METHODS_RETURNING_LAYERS = re.compile(r"get_(layer|submodule)|(named_)?(modules|children)")
# Attributes of a model or a piece of one that may be set freely.
HARMLESS_ATTRIBUTES = (
    "trainable",
    "requires_grad",
    "data",
    "grad",
    "name",
    "_name",
    "lr",
    "learning_rate",
    "stop_training",
)
WEIGHT_ATTRIBUTES = re.compile(r"(weight|bias)(_[ih][hr]\w*)?|kernel|embeddings")

# Words in the name of a function that uses a model without changing its layers.
_HARMLESS_WORDS = re.compile(
    r"train(er|ing)?|fit|eval(uate)?|test|validate|predict|forecast|generate|plot|show|display|summary|print|log"
    r"|save|dump|export|load|checkpoint|count|init|parallel|compile|trace|script|deepcopy|accuracy|stopping"
)


def layer_framework(path: str, torch_star_imported: bool) -> Framework | None:
    """The framework that a layer or model class belongs to: "pytorch" for "nn.LSTM", None for "np.array".

    `torch_star_imported` says that the file has `from torch.nn import *`, so that a bare `LSTM` is PyTorch's.
    """
    module, _, name = path.rpartition(".")
    if not name[:1].isupper() or name.endswith(("Loss", "Parallel")):
        return None
    if _PYTORCH.fullmatch(module) or (
        not module and torch_star_imported and name in (*SIGNATURES["pytorch"], "Sequential")
    ):
        return "pytorch"
    if module in ("layers", "models", ""):
        is_known = name in (*SIGNATURES["keras"], "Sequential", "Model")
        return "keras" if is_known or module == "layers" else None
    return "keras" if _KERAS.fullmatch(module) else None


def returns_data(path: str) -> bool:
    """Whether a function surely returns data and no layer: true of "np.zeros", false of "torch.load"."""
    parts = path.split(".")
    if parts[0] in ("torch", "nn"):
        return parts[-1].endswith("Loss") or not re.search(r"load|hub|jit|compile|\.ao\.|nn\.(?!init|func)", path)
    return parts[0] in _DATA_ROOTS or (path != "eval" and hasattr(builtins, path))


def may_be_a_layer(path: str) -> bool:
    """Whether an external call could make a layer that we do not know: "Attention", "BertModel.from_pretrained"."""
    parts = path.split(".")
    if "applications" in parts or "from_pretrained" in parts:
        return True
    if parts[0] in FRAMEWORK_ROOTS:
        return "nn" in parts and parts[-1][:1].isupper() and not returns_data(path)
    return parts[-1][:1].isupper() and not returns_data(path)


def only_uses_a_model(name: str) -> bool:
    """Whether a function's name says that it leaves the layers alone: plot_model, DataParallel."""
    return any(_HARMLESS_WORDS.fullmatch(word.lower()) for word in re.findall("[A-Z]?[a-z]+", name))
