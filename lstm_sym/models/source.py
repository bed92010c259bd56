"""Finding the one model in a file of Keras or PyTorch source."""

import ast
from collections.abc import Iterator
from itertools import islice

from lstm_sym.errors import InputError, located
from lstm_sym.models.calls import Call, Model, Table, Unknown, shown
from lstm_sym.models.chain import table_of
from lstm_sym.models.expressions import Progress
from lstm_sym.models.interpreter import Interpreter
from lstm_sym.models.keras_input import stated_shape
from lstm_sym.models.pasted import parse
from lstm_sym.models.signatures import signature_of
from lstm_sym.models.torch_module import module_model
from lstm_sym.models.values import Arguments, Class, Function, Scope, refused

_ONE_MODEL = "keep one model in the file"


def problem_from_source(text: str) -> Table:
    try:
        found = [(model.place, table_of(model)) for model in _models(parse(text))]
    except RecursionError:
        raise InputError("is nested too deeply") from None
    if not found:
        raise InputError("has no Keras or PyTorch layer with parameters")
    first_place, first = found[0]
    for place, table in found:
        if table != first:
            where = "is built again with other sizes" if place == first_place else f"differs from that on {first_place}"
            raise InputError(f"{place}: this model {where}; {_ONE_MODEL}")
    return first


def _models(tree: ast.Module) -> Iterator[Model]:
    """Those the file builds, then those its uncalled functions and classes would, each in a fresh reading."""
    progress = Progress()
    reader, scope = _read(tree, progress)
    yield from _models_built(reader)
    waiting = {name: each.node for name, each in _definitions(scope).items()}
    mentions = {
        name: {each.id for each in ast.walk(node) if isinstance(each, ast.Name)} for name, node in waiting.items()
    }
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call) and (node.args or node.keywords)]
    unreached = {call.func.id: Unknown(call, "given") for call in calls if isinstance(call.func, ast.Name)}
    while waiting := {name: node for name, node in waiting.items() if node not in progress.entered}:
        # Callers go first, since they give the sizes.
        reader.step(sum(len(mentions[name]) for name in waiting))
        used = {each for name in waiting for each in mentions[name] - {name}}
        name = min(waiting, key=used.__contains__)
        reader, scope = _read(tree, progress)
        callee = _definitions(scope)[name]
        # Defaults hold only if no call that we could not reach overrides them.
        reader.enter(callee, Arguments(rest=unreached.get(name)), callee.node)
        yield from _models_built(reader)


def _definitions(scope: Scope) -> dict[str, Function | Class]:
    """Without custom Keras layers: an unused one is no model."""
    return {
        name: value
        for name, value in scope.names.items()
        if isinstance(value, Function) or (isinstance(value, Class) and "Layer" not in value.base_names)
    }


def _read(tree: ast.Module, progress: Progress) -> tuple[Interpreter, Scope]:
    reader, scope = Interpreter(progress), Scope(names={"__name__": "__main__"})
    reader.run(tree.body, scope)
    return reader, scope


def _models_built(reader: Interpreter) -> list[Model]:
    built = reader.built
    models = built.models + [module_model(each) for each in built.instances if each.of.is_module]
    _read_uncalled_methods(reader)
    inner = {layer for model in models for layer in model.layers}
    inner |= {tensor.chain[-1] for tensor in built.tensors}
    models = [model for model in models if model not in inner and _weighty(reader, model)]
    made = [call for call in built.layers if _matters(call)]
    if not models and made:
        models = [_from_bare_layers(reader)]
    counted = {call for model in models for call in _weighty(reader, model)}
    for call in made:
        if call not in counted:
            raise InputError(
                f"{call.place}: {call.name} is not part of the model on {models[0].place}; "
                f"write a plain chain of layers, and {_ONE_MODEL}"
            )
    return models


def _matters(call: Call) -> bool:
    signature = signature_of(call)
    return not signature.is_inert and signature.kind not in ("input", "activation")


def _weighty(reader: Interpreter, model: Model) -> list[Call]:
    found = []
    for call in model.calls():
        for each in call.with_wrapped():
            reader.step()  # models within models can multiply without end
            found += [each] * _matters(each)
    return found


def _read_uncalled_methods(reader: Interpreter) -> None:
    """forward() and the like, which may make layers of their own."""
    for instance in list(reader.built.instances):
        for name, method in list(instance.of.names.items()):
            if isinstance(method, Function) and method.node not in reader.progress.entered:
                bound = reader.attribute(instance, name, method.node)
                with reader.doubting(f"in `{name}`, outside `__init__`"):
                    given = Arguments(rest=Unknown(method.node, "given"))
                    reader.enter(bound if isinstance(bound, Function) else method, given, method.node)


def _from_bare_layers(reader: Interpreter) -> Model:
    """With no Sequential, Model or module: the longest functional chain, or else the layers as they are written."""
    built = reader.built
    if built.strangers:
        raise refused(built.strangers[0], shown(built.strangers[0].func))
    first = built.layers[0]
    if built.tensors:
        longest = max(built.tensors, key=lambda tensor: len(tensor.chain))
        return Model("keras", first.place, list(longest.chain))
    wrapped = {each for call in built.layers for each in islice(call.with_wrapped(), 1, None)}
    layers = [call for call in built.layers if call not in wrapped]
    for before, call in zip([None, *layers], layers, strict=False):
        with located(call.place):
            starts_anew = before and _matters(before) and call.framework == "keras" and stated_shape(call)
            if starts_anew or (call in reader.replaced and _matters(call)):
                raise InputError(f"{call.name} seems to belong to another model than its neighbours; {_ONE_MODEL}")
    return Model(first.framework, first.place, list(layers))
