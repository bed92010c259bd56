"""Find the one model in a file of Keras or PyTorch source."""

import ast
from collections.abc import Iterator
from itertools import islice

from lstm_sym.errors import InputError, located
from lstm_sym.networks.models.calls import LayerCall, Model, ProblemDict, Unknown, quoted
from lstm_sym.networks.models.chain import problem_from_model
from lstm_sym.networks.models.expressions import ReadingHistory
from lstm_sym.networks.models.interpreter import Interpreter
from lstm_sym.networks.models.keras_input import stated_shape
from lstm_sym.networks.models.pasted import parse
from lstm_sym.networks.models.signatures import signature_of
from lstm_sym.networks.models.torch_module import model_from_module
from lstm_sym.networks.models.values import Arguments, Class, Function, Scope, not_understood_at

_ONE_MODEL = "keep one model in the file"


def problem_from_source(text: str) -> ProblemDict:
    """Read Python source as a problem, without running it.

    The file may build its model several times, but all must be alike.
    """
    try:
        found = [(model.place, problem_from_model(model)) for model in _models(parse(text))]
    except RecursionError:
        raise InputError("is nested too deeply") from None
    if not found:
        raise InputError("has no Keras or PyTorch layer with parameters")
    first_place, first = found[0]
    for place, problem in found:
        if problem != first:
            where = "is built again with other sizes" if place == first_place else f"differs from that on {first_place}"
            raise InputError(f"{place}: this model {where}; {_ONE_MODEL}")
    return first


def _models(tree: ast.Module) -> Iterator[Model]:
    """Yield the models that the file builds, then those that its uncalled functions and classes would build.

    Each of those is called in a fresh reading of the file.
    """
    history = ReadingHistory()
    interpreter, scope = _interpret(tree, history)
    yield from _models_built(interpreter)
    uncalled = {name: each.node for name, each in _definitions(scope).items()}
    # The names that each definition uses.
    mentions = {
        name: {each.id for each in ast.walk(node) if isinstance(each, ast.Name)} for name, node in uncalled.items()
    }
    # For each name that is called with arguments anywhere, an Unknown that stands for them.
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call) and (node.args or node.keywords)]
    unknown_arguments = {call.func.id: Unknown(call, "external") for call in calls if isinstance(call.func, ast.Name)}
    while uncalled := {name: node for name, node in uncalled.items() if node not in history.entered}:
        # Callers go first, since they give the sizes.
        interpreter.count_steps(sum(len(mentions[name]) for name in uncalled))
        used = {each for name in uncalled for each in mentions[name] - {name}}
        name = min(uncalled, key=lambda name: name in used)
        interpreter, scope = _interpret(tree, history)
        callee = _definitions(scope)[name]
        # Defaults hold only if no call that we could not reach overrides them.
        interpreter.call_user_code(callee, Arguments(rest=unknown_arguments.get(name)), callee.node)
        yield from _models_built(interpreter)


def _definitions(scope: Scope) -> dict[str, Function | Class]:
    """The file's functions and classes by name, except custom Keras layers: an unused one is no model."""
    return {
        name: value
        for name, value in scope.names.items()
        if isinstance(value, Function) or (isinstance(value, Class) and "Layer" not in value.base_names)
    }


def _interpret(tree: ast.Module, history: ReadingHistory) -> tuple[Interpreter, Scope]:
    """Read the file from top to bottom, as a script. Returns the interpreter and the file's variables."""
    interpreter, scope = Interpreter(history), Scope(names={"__name__": "__main__"})
    interpreter.run(tree.body, scope)
    return interpreter, scope


def _models_built(interpreter: Interpreter) -> list[Model]:
    """The outermost models that one reading made. Raises if a layer that must be counted is in none of them."""
    built = interpreter.built
    models = built.models + [model_from_module(each) for each in built.instances if each.cls.is_module]
    _read_uncalled_methods(interpreter)
    nested = {layer for model in models for layer in model.layers}
    nested |= {tensor.chain[-1] for tensor in built.tensors}
    models = [model for model in models if model not in nested and _layers_to_count(interpreter, model)]
    made = [call for call in built.layers if _must_be_counted(call)]
    if not models and made:
        models = [_from_bare_layers(interpreter)]
    counted = {call for model in models for call in _layers_to_count(interpreter, model)}
    for call in made:
        if call not in counted:
            raise InputError(
                f"{call.place}: {call.name} is not part of the model on {models[0].place}; "
                f"write a plain chain of layers, and {_ONE_MODEL}"
            )
    return models


def _must_be_counted(call: LayerCall) -> bool:
    """Whether leaving this layer out could change the count: true of LSTM and Flatten, false of Dropout."""
    signature = signature_of(call)
    return not signature.ignores_arguments and signature.layer_type not in ("input", "activation")


def _layers_to_count(interpreter: Interpreter, model: Model) -> list[LayerCall]:
    """The layers of `model` that must be counted, wrapped ones included."""
    found = []
    for call in model.calls():
        for each in call.with_wrapped():
            interpreter.count_steps()  # models within models can multiply without end
            if _must_be_counted(each):
                found.append(each)
    return found


def _read_uncalled_methods(interpreter: Interpreter) -> None:
    """Read `forward` and the other methods that nothing called, since they may make layers of their own."""
    for instance in list(interpreter.built.instances):
        for name, method in list(instance.cls.names.items()):
            if isinstance(method, Function) and method.node not in interpreter.history.entered:
                bound = interpreter.attribute(instance, name, method.node)
                with interpreter.uncertain(f"in `{name}`, outside `__init__`"):
                    arguments = Arguments(rest=Unknown(method.node, "external"))
                    interpreter.call_user_code(bound if isinstance(bound, Function) else method, arguments, method.node)


def _from_bare_layers(interpreter: Interpreter) -> Model:
    """Make a model for a file with no Sequential, Model or module.

    It is the longest functional chain, or else the layers in the order they are written.
    """
    built = interpreter.built
    if built.possible_layers:
        raise not_understood_at(built.possible_layers[0], quoted(built.possible_layers[0].func))
    first = built.layers[0]
    if built.tensors:
        longest = max(built.tensors, key=lambda tensor: len(tensor.chain))
        return Model("keras", first.place, list(longest.chain))
    wrapped = {each for call in built.layers for each in islice(call.with_wrapped(), 1, None)}
    layers = [call for call in built.layers if call not in wrapped]
    for before, call in zip([None, *layers], layers, strict=False):
        with located(call.place):
            starts_anew = before and _must_be_counted(before) and call.framework == "keras" and stated_shape(call)
            if starts_anew or (call in interpreter.overwritten_layers and _must_be_counted(call)):
                raise InputError(f"{call.name} seems to belong to another model than its neighbours; {_ONE_MODEL}")
    return Model(first.framework, first.place, list(layers))
