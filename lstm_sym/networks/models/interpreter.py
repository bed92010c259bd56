"""Follow the calls in the user's source: of its own functions and classes, of the frameworks, and of external code."""

import ast

from lstm_sym.errors import InputError
from lstm_sym.networks.models import outside
from lstm_sym.networks.models.arithmetic import Scalar, apply_operation
from lstm_sym.networks.models.building import BuiltObjects, as_argument, as_layer
from lstm_sym.networks.models.calls import LayerCall, Model, Unknown, quoted
from lstm_sym.networks.models.expressions import ReadingHistory, is_model_part, may_be_model_part
from lstm_sym.networks.models.statements import Statements
from lstm_sym.networks.models.values import (
    Arguments,
    Class,
    Function,
    Instance,
    Scope,
    Tensor,
    line_of,
    not_understood_at,
)

_NOT_BUILT_IN = object()  # None will not do: it is what `append` returns


class Interpreter(Statements):
    """Reads a file's syntax tree without running it, and records in `built` the layers and models it makes."""

    def __init__(self, history: ReadingHistory) -> None:
        super().__init__(history)
        self.built = BuiltObjects()
        self._call_stack: list[ast.AST] = []

    def call(self, node: ast.Call, scope: Scope) -> object:
        if isinstance(node.func, ast.Attribute):
            owner, name = self.evaluate(node.func.value, scope), node.func.attr
            callee = self.attribute(owner, name, node.func)
        else:
            owner = None
            name = node.func.id if isinstance(node.func, ast.Name) else ""
            callee = self.evaluate(node.func, scope)
        arguments = self._arguments(node, scope)
        if isinstance(callee, Function | Class):
            return self.call_user_code(callee, arguments, node)
        if isinstance(callee, LayerCall | Model):
            return self.built.apply(callee, arguments, node)
        if isinstance(callee, Instance) and callee.cls.is_module:
            return Unknown(node)
        path = callee.path if isinstance(callee, Unknown) else ""
        if framework := outside.layer_framework(path, self.torch_star_imported):
            return self.built.make(framework, path.rpartition(".")[2], arguments, node, self.uncertainty)
        if outside.PARAMETER_CHANGING_CALLS.fullmatch(name) or path in ("exec", "globals"):
            raise not_understood_at(node, quoted(node))
        if may_be_model_part(owner):
            return self._model_method(owner, name, arguments, node)
        if (result := self._built_in(owner, path or name, arguments, node)) is not _NOT_BUILT_IN:
            return result

        # What remains is a call of external code.
        if name in ("items", "keys", "values", "index"):  # these leave the container itself as it is
            self.stop_tracking(node, *self.members(owner))
        else:
            self.stop_tracking(node, owner)
        passed = arguments.values()
        if owner is None:
            passed.append(callee)
        self._pass_to_external_code(name, passed, node)
        if outside.may_be_a_layer(path):
            self.built.possible_layers.append(node)
        on_data = isinstance(owner, str) or (isinstance(owner, Unknown) and owner.origin == "data")
        return Unknown(node, "data" if on_data or (path and outside.returns_data(path)) else "call_result")

    def _arguments(self, node: ast.Call, scope: Scope) -> Arguments:
        """Evaluate a call's arguments, unpacking `*args` and `**kwargs` where they are known."""
        positional, rest = self.evaluate_items(node.args, scope)
        arguments = Arguments(positional=positional, rest=rest)
        for keyword in node.keywords:
            value = self.evaluate(keyword.value, scope)
            if keyword.arg:
                arguments.keywords[keyword.arg] = value
            elif isinstance(value, dict):
                self.count_steps(len(value))
                arguments.keywords |= {str(key): each for key, each in value.items()}
            else:
                arguments.rest = self.stop_tracking(keyword, value)
        return arguments

    def _pass_to_external_code(self, name: str, values: list[object], node: ast.Call) -> None:
        """Stop tracking values that are passed to a function we cannot read.

        Raises if they hold a part of the model, unless the function's name says it only uses one, as `plot_model` does.
        """
        held = [value for value in self.contents(*values) if is_model_part(value) or isinstance(value, Tensor)]
        if held and not outside.only_uses_a_model(name):
            raise InputError(
                f"{line_of(node)}: {quoted(node.func)} is not understood, and is given the model or a part of it, "
                "so it may change the count; if it does not, remove it"
            )
        self.stop_tracking(node, *values)

    def _built_in(self, owner: object, name: str, arguments: Arguments, node: ast.Call) -> object:
        """The result of one of the few built-in calls that are followed, such as `len(sizes)`, or _NOT_BUILT_IN."""
        match owner, name, arguments.positional:
            case None, "int" | "abs" | "min" | "max" | "len", values if not arguments.keywords and not arguments.rest:
                return apply_operation(node, name, values)
            case None, _, _ if name in outside.READ_ONLY_BUILTINS:
                return Unknown(node, "model_part" if name == "getattr" else "data")
            case _ if arguments.rest:
                return _NOT_BUILT_IN
            case None, "dict", []:
                return arguments.keywords
            case _, "OrderedDict" | "collections.OrderedDict", [list() as pairs] if all(map(_is_dict_item, pairs)):
                return dict(pairs)
            case dict() as mapping, "get", [key, *default] if isinstance(key, Scalar):
                return mapping.get(key, *default[:1])
            case list() as items, "append", [value] if not self.uncertainty:
                items.append(value)
                return None
        return _NOT_BUILT_IN

    def _model_method(self, owner: object, name: str, arguments: Arguments, node: ast.Call) -> object:
        """Follow a method of a model or a layer: `add`, `append` and `build` take effect; other edits are refused."""
        if name in outside.LAYER_CHANGING_METHODS:
            if not isinstance(owner, Model) or name not in ("add", "append") or not arguments.values():
                raise not_understood_at(node, quoted(node))
            if self.uncertainty:
                raise InputError(f"{line_of(node)}: a layer is added {self.uncertainty}; write each layer out")
            owner.layers.append(as_layer(arguments.values()[0], node))
            return owner
        if name == "build" and isinstance(owner, Model) and owner.build_shape is None and arguments.values():
            shape = as_argument(arguments.values()[0])
            owner.build_shape = Unknown(node, why=f"is called {self.uncertainty}") if self.uncertainty else shape
        self.stop_tracking(node, *arguments.values())
        if name in outside.METHODS_RETURNING_SELF:
            return owner
        return Unknown(node, "model_part" if outside.METHODS_RETURNING_LAYERS.fullmatch(name) else "data")

    def call_with_unknown_arguments(self, callee: Function | Class, node: ast.AST) -> None:
        if callee.node not in self._call_stack:
            with self.uncertain(f"in `{callee.node.name}`, which {line_of(node)} passes to other code"):
                self.call_user_code(callee, Arguments(rest=Unknown(node, "external")), node)

    def call_user_code(self, callee: Function | Class, arguments: Arguments, node: ast.AST) -> object:
        """Call one of the file's own functions or classes, and return the result."""
        self.history.entered.add(callee.node)
        repeats = self._call_stack.count(callee.node)
        if repeats > 1:  # recursion is followed one level deep
            return self.stop_tracking(node, *arguments.values())
        self._call_stack.append(callee.node)
        try:
            if isinstance(callee, Class):
                return self._instantiate(callee, arguments, node)
            scope = Scope(callee.scope, self._bind_parameters(callee, arguments))
            if repeats or callee.decorators - {"staticmethod", "classmethod"}:
                with self.uncertain(f"in `{callee.node.name}`, which is decorated or calls itself"):
                    returned = self.run(callee.node.body, scope)
                    return self.stop_tracking(node, returned.value if returned else None)
            returned = self.run(callee.node.body, scope)
            if returned and not returned.is_certain:
                return self.stop_tracking(node, returned.value)
            return returned.value if returned else None
        finally:
            self._call_stack.pop()

    @staticmethod
    def _bind_parameters(function: Function, arguments: Arguments) -> dict[str, object]:
        """Match arguments to parameters: `f(8)` for `def f(units, depth=2)` gives {"units": 8, "depth": 2}."""
        signature, positional = function.node.args, [*function.bound, *arguments.positional]
        ordered = signature.posonlyargs + signature.args
        names = dict(zip((each.arg for each in ordered), positional, strict=False))
        keywords = dict(arguments.keywords)
        for each in ordered[len(positional) :] + signature.kwonlyargs:
            if arguments.rest:
                why = f"{line_of(arguments.rest.node)} may set"
                fallback: object = Unknown(ast.Name(each.arg), "external", why=why)
            else:
                why = f"has no default, and no call of `{function.node.name}` gives"
                fallback = function.defaults.get(each.arg, Unknown(ast.Name(each.arg), "external", why=why))
            names[each.arg] = keywords.pop(each.arg, fallback)
        if signature.vararg:
            names[signature.vararg.arg] = arguments.rest or tuple(positional[len(ordered) :])
        if signature.kwarg:
            names[signature.kwarg.arg] = arguments.rest or keywords
        return names

    def _instantiate(self, cls: Class, arguments: Arguments, node: ast.AST) -> object:
        """Make an instance of one of the file's classes, and run its `__init__`."""
        if not cls.is_module and any(map(self._may_have_layers, cls.bases)):
            bases = ", ".join(map(quoted, cls.node.bases))
            raise not_understood_at(node, f"the custom class `{cls.node.name}`, built on {bases},")
        instance = Instance(cls)
        init = self.attribute(instance, "__init__", node)
        if isinstance(init, Function):
            self.call_user_code(init, arguments, node)
        # A dataclass or a base class sets attributes out of our sight.
        has_arguments = arguments.values() or arguments.rest
        is_dataclass = "__init__" not in cls.names and (has_arguments or "__post_init__" in cls.names)
        if is_dataclass or any(isinstance(base, Class) for base in cls.bases):
            self.stop_tracking(node, instance, *arguments.values())
        self.built.instances.append(instance)
        return instance

    def _may_have_layers(self, base: object) -> bool:
        """Whether a base class is, or descends from, a framework's layer, model or module."""
        if isinstance(base, Class):
            return any(map(self._may_have_layers, base.bases))
        path = base.path if isinstance(base, Unknown) else ""
        return bool(outside.layer_framework(path, self.torch_star_imported)) or path.endswith(("Layer", "Module"))


def _is_dict_item(pair: object) -> bool:
    """Whether `pair` is a name and a value, such as `("lstm", layer)`."""
    return isinstance(pair, tuple) and len(pair) == 2 and isinstance(pair[0], str)
