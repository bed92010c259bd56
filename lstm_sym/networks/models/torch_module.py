"""Read an `nn.Module` as a model. Its attributes decide the count; `forward` decides only the order and shapes."""

import ast
import re

from lstm_sym.networks.models.building import as_layer
from lstm_sym.networks.models.calls import LayerCall, Model, Unknown, quoted
from lstm_sym.networks.models.expressions import is_model_part
from lstm_sym.networks.models.outside import returns_data
from lstm_sym.networks.models.values import Function, Instance, line_of, not_understood_at

_MERGES_TIMESTEPS = re.compile(r"mean|sum|a?max|cat|bmm|flatten|\w+_pool1d")


def model_from_module(module: Instance) -> Model:
    """Collect a module's layers in the order that `forward` calls them. Those it never calls come last."""
    called = _called_attributes(module.cls.node)
    layers: dict[str, LayerCall | Model] = {}
    for name, value in module.names.items():
        if is_model_part(value):
            layers[name] = as_layer(value, module.set_at[name])
        elif isinstance(value, Instance) and (name in called or value.cls.bases):
            raise not_understood_at(module.set_at[name], f"the custom module `{value.cls.node.name}`")
        elif isinstance(value, Unknown) and _may_be_a_layer(value, called.get(name)):
            raise not_understood_at(module.set_at[name], f"`self.{name}` = {quoted(value)}")
    forward = module.cls.names.get("forward")
    body = forward.node if isinstance(forward, Function) else ast.Pass()
    order = [*_called_attributes(body), *layers]
    ordered = [layers[name] for name in sorted(layers, key=order.index)]
    return Model("pytorch", line_of(module.cls.node), ordered, returns_sequences=_returns_sequences(body))


def _may_be_a_layer(value: Unknown, is_called_itself: bool | None) -> bool:
    """Whether an attribute of unknown value could be a layer, judging by its origin and how it is used.

    `is_called_itself` is True for `self.a(x)`, False if there is only `self.a.f(x)`, and None if nothing is called.
    """
    if value.origin == "call_result":
        return True
    if isinstance(value.node, ast.Lambda) or (value.path and returns_data(value.path)):
        return False
    return bool(is_called_itself) or (is_called_itself is not None and value.origin == "external")


def _called_attributes(code: ast.AST) -> dict[str, bool]:
    """The attributes that `code` calls: True for `self.a(x)`, False for only `self.a.f(x)` or `self.a[0](x)`.

    They are in the order of the calls: an inner call ends before the one around it.
    """
    calls = [node for node in ast.walk(code) if isinstance(node, ast.Call)]
    found: dict[str, bool] = {}
    for call in sorted(calls, key=lambda call: (call.end_lineno, call.end_col_offset)):
        match call.func:
            case ast.Attribute(ast.Name("self"), name):
                found[name] = True
            case ast.Attribute(ast.Attribute(ast.Name("self"), name)) | ast.Subscript(ast.Attribute(_, name)):
                found.setdefault(name, False)
    return found


def _returns_sequences(forward: ast.AST) -> bool:
    """Whether `forward` passes on every timestep of its recurrent layer.

    It does not if it picks the last step, pools the steps, or reads only the final state.
    """
    nodes = list(ast.walk(forward))
    read = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
    for node in nodes:
        match node:
            case ast.Subscript(owner, index) if not re.search(r"(shape|size\(\))$", ast.unparse(owner)):
                if "-1" in map(ast.unparse, index.elts if isinstance(index, ast.Tuple) else [index]):
                    return False
            case ast.Call(ast.Attribute(_, name)) if _MERGES_TIMESTEPS.fullmatch(name):
                return False
            case ast.Assign([ast.Tuple([ast.Name(steps), _])], ast.Call(ast.Attribute(ast.Name("self")))):
                if steps not in read:
                    return False
    return True
