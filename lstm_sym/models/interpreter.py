"""Following calls: into the file's own functions and classes, to the frameworks, and out of sight."""

import ast

from lstm_sym.errors import InputError
from lstm_sym.models import outside
from lstm_sym.models.arithmetic import Scalar, computed
from lstm_sym.models.building import Built, as_argument, as_layer
from lstm_sym.models.calls import Call, Model, Unknown, shown
from lstm_sym.models.expressions import Progress, is_model_part, may_be_model_part
from lstm_sym.models.statements import Statements
from lstm_sym.models.values import Arguments, Class, Function, Instance, Scope, Tensor, line_of, refused


class Interpreter(Statements):
    def __init__(self, progress: Progress) -> None:
        super().__init__(progress)
        self.built = Built()
        self._active: list[ast.AST] = []

    def call(self, node: ast.Call, scope: Scope) -> object:
        owner, name = None, node.func.id if isinstance(node.func, ast.Name) else ""
        if isinstance(node.func, ast.Attribute):
            owner, name = self.value(node.func.value, scope), node.func.attr
            callee = self.attribute(owner, name, node.func)
        else:
            callee = self.value(node.func, scope)
        given = self._arguments(node, scope)
        if isinstance(callee, Function | Class):
            return self.enter(callee, given, node)
        if isinstance(callee, Call | Model):
            return self.built.apply(callee, given, node)
        if isinstance(callee, Instance) and callee.of.is_module:
            return Unknown(node)
        path = callee.path if isinstance(callee, Unknown) else ""
        if framework := outside.layer_framework(path, self.torch_in_view):
            return self.built.make(framework, path.rpartition(".")[2], given, node, self.doubt)
        if outside.REWIRING.fullmatch(name) or path in ("exec", "globals"):
            raise refused(node, shown(node))
        if may_be_model_part(owner):
            return self._model_method(owner, name, given, node)
        if (result := self._built_in(owner, path or name, given, node)) is not None:
            return result[0]
        self.forget(node, *(self.members(owner) if name in ("items", "keys", "values", "index") else [owner]))
        self._hand_over(name, [*given.all(), *([callee] if owner is None else [])], node)
        if outside.may_be_a_layer(path):
            self.built.strangers.append(node)
        on_data = isinstance(owner, str) or (isinstance(owner, Unknown) and owner.origin == "data")
        return Unknown(node, "data" if on_data or (path and outside.returns_data(path)) else "made")

    def _arguments(self, node: ast.Call, scope: Scope) -> Arguments:
        positional, rest = self.spread(node.args, scope)
        given = Arguments(positional, {}, rest)
        for keyword in node.keywords:
            value = self.value(keyword.value, scope)
            if keyword.arg:
                given.keywords[keyword.arg] = value
            elif isinstance(value, dict):
                self.step(len(value))
                given.keywords |= {str(key): each for key, each in value.items()}
            else:
                given.rest = self.forget(keyword, value)
        return given

    def _hand_over(self, name: str, values: list[object], node: ast.Call) -> None:
        """To code that we cannot read."""
        held = [value for value in self.contents(*values) if is_model_part(value) or isinstance(value, Tensor)]
        if held and not outside.only_uses_a_model(name):
            raise InputError(
                f"{line_of(node)}: {shown(node.func)} is not understood, and is given the model or a part of it, "
                "so it may change the count; if it does not, remove it"
            )
        self.forget(node, *values)

    def _built_in(self, owner: object, name: str, given: Arguments, node: ast.Call) -> tuple[object] | None:
        """The result, in a tuple, if the call is one of the few that are followed."""
        match owner, name, given.positional:
            case None, "int" | "abs" | "min" | "max" | "len", values if not given.keywords and not given.rest:
                return (computed(node, name, values),)
            case None, _, _ if name in outside.READERS:
                return (Unknown(node, "part" if name == "getattr" else "data"),)
            case _ if given.rest:
                return None
            case None, "dict", []:
                return (given.keywords,)
            case _, "OrderedDict" | "collections.OrderedDict", [list() as pairs] if all(map(_is_named, pairs)):
                return (dict(pairs),)
            case dict() as table, "get", [key, *default] if isinstance(key, Scalar):
                return (table.get(key, *default[:1]),)
            case list() as items, "append", [value] if not self.doubt:
                items.append(value)
                return (None,)
        return None

    def _model_method(self, owner: object, name: str, given: Arguments, node: ast.Call) -> object:
        if name in outside.EDITING:
            if not isinstance(owner, Model) or name not in ("add", "append") or not given.all():
                raise refused(node, shown(node))
            if self.doubt:
                raise InputError(f"{line_of(node)}: a layer is added {self.doubt}; write each layer out")
            owner.layers.append(as_layer(given.all()[0], node))
            return owner
        if name == "build" and isinstance(owner, Model) and owner.built_for is None and given.all():
            shape = as_argument(given.all()[0])
            owner.built_for = Unknown(node, why=f"is called {self.doubt}") if self.doubt else shape
        self.forget(node, *given.all())
        if name in outside.RETURNING_SELF:
            return owner
        return Unknown(node, "part" if outside.RETURNING_PARTS.fullmatch(name) else "data")

    def call_blindly(self, callee: Function | Class, node: ast.AST) -> None:
        if callee.node not in self._active:
            with self.doubting(f"in `{callee.node.name}`, which {line_of(node)} passes to other code"):
                self.enter(callee, Arguments(rest=Unknown(node, "given")), node)

    def enter(self, callee: Function | Class, given: Arguments, node: ast.AST) -> object:
        self.progress.entered.add(callee.node)
        repeats = self._active.count(callee.node)
        if repeats > 1:
            return self.forget(node, *given.all())
        self._active.append(callee.node)
        try:
            if isinstance(callee, Class):
                return self._instance(callee, given, node)
            scope = Scope(callee.scope, self._parameters(callee, given))
            if repeats or callee.decorators - {"staticmethod", "classmethod"}:
                with self.doubting(f"in `{callee.node.name}`, which is decorated or calls itself"):
                    returned = self.run(callee.node.body, scope)
                    return self.forget(node, returned and returned.value)
            returned = self.run(callee.node.body, scope)
            if returned and not returned.is_certain:
                return self.forget(node, returned.value)
            return returned and returned.value
        finally:
            self._active.pop()

    @staticmethod
    def _parameters(function: Function, given: Arguments) -> dict[str, object]:
        signature, positional = function.node.args, [*function.bound, *given.positional]
        ordered = signature.posonlyargs + signature.args
        names = dict(zip((each.arg for each in ordered), positional, strict=False))
        keywords = dict(given.keywords)
        for each in ordered[len(positional) :] + signature.kwonlyargs:
            if given.rest:
                fallback: object = Unknown(ast.Name(each.arg), "given", f"{line_of(given.rest.node)} may set")
            else:
                why = f"has no default, and no call of `{function.node.name}` gives"
                fallback = function.defaults.get(each.arg, Unknown(ast.Name(each.arg), "given", why))
            names[each.arg] = keywords.pop(each.arg, fallback)
        if signature.vararg:
            names[signature.vararg.arg] = given.rest or tuple(positional[len(ordered) :])
        if signature.kwarg:
            names[signature.kwarg.arg] = given.rest or keywords
        return names

    def _instance(self, kind: Class, given: Arguments, node: ast.AST) -> object:
        if not kind.is_module and any(map(self._brings_layers, kind.bases)):
            bases = ", ".join(map(shown, kind.node.bases))
            raise refused(node, f"the custom class `{kind.node.name}`, built on {bases},")
        instance = Instance(kind)
        start = self.attribute(instance, "__init__", node)
        if isinstance(start, Function):
            self.enter(start, given, node)
        # A dataclass or a base class sets attributes out of our sight.
        is_dataclass = "__init__" not in kind.names and (given.all() or given.rest or "__post_init__" in kind.names)
        if is_dataclass or any(isinstance(base, Class) for base in kind.bases):
            self.forget(node, instance, *given.all())
        self.built.instances.append(instance)
        return instance

    def _brings_layers(self, base: object) -> bool:
        if isinstance(base, Class):
            return any(map(self._brings_layers, base.bases))
        path = base.path if isinstance(base, Unknown) else ""
        return bool(outside.layer_framework(path, self.torch_in_view)) or path.endswith(("Layer", "Module"))


def _is_named(pair: object) -> bool:
    return isinstance(pair, tuple) and len(pair) == 2 and isinstance(pair[0], str)
