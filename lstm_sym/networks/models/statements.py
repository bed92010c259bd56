"""Follow the statements in the user's source.

A loop, a `try` or a branch whose condition is unknown is read once, as uncertain code: all that it sets is unknown.
"""

import ast
from abc import ABC
from collections.abc import Sequence
from dataclasses import dataclass

from lstm_sym.networks.models.arithmetic import Scalar
from lstm_sym.networks.models.calls import LayerCall, Unknown, quoted
from lstm_sym.networks.models.expressions import Expressions, ReadingHistory, is_model_part, may_be_model_part
from lstm_sym.networks.models.outside import FRAMEWORK_ROOTS, HARMLESS_ATTRIBUTES, WEIGHT_ATTRIBUTES
from lstm_sym.networks.models.values import Class, Function, Instance, Scope, line_of, not_understood_at


@dataclass
class Returned:
    """What a `return` gave. It is not certain if the `return` is in code that may not run."""

    value: object
    is_certain: bool = True


class Statements(Expressions, ABC):
    """The part of the interpreter that runs statements: assignments, imports, definitions and control flow."""

    def __init__(self, history: ReadingHistory) -> None:
        super().__init__(history)
        self.torch_star_imported = False
        self.overwritten_layers: list[LayerCall] = []  # layers whose variable was given to something else

    def run(self, body: Sequence[ast.AST], scope: Scope) -> Returned | None:
        """Run a block of statements. Returns what it returns, or None if it reaches no `return`."""
        for index, statement in enumerate(body):
            self.count_steps()
            returned = self._statement(statement, scope)
            if returned and not returned.is_certain:
                where = f"after the `return` within {line_of(statement)}"
                later = self._run_uncertain(statement, where, [body[index + 1 :]], scope)
                return Returned(
                    self.stop_tracking(statement, returned.value, later.value if later else None), is_certain=False
                )
            if returned:
                return returned
        return None

    def _run_uncertain(
        self, node: ast.AST, where: str, bodies: Sequence[Sequence[ast.AST]], scope: Scope
    ) -> Returned | None:
        """Run once each block that may or may not run, such as both branches of an `if`."""
        with self.uncertain(where):
            results = [returned.value for body in bodies if (returned := self.run(body, scope))]
            return Returned(self.stop_tracking(node, *results), is_certain=False) if results else None

    def _statement(self, node: ast.AST, scope: Scope) -> Returned | None:
        """Run one statement. Control flow is handled here, and the rest by `_simple_statement`."""
        match node:
            case ast.Return(result):
                return Returned(self.evaluate(result, scope) if result else None)
            case ast.If(test, body, orelse):
                if (settled := self.truth(test, scope)) is not None:
                    return self.run(body if settled else orelse, scope)
                return self._run_uncertain(node, f"under the condition on {line_of(node)}", [body, orelse], scope)
            case ast.For(target, source, body, orelse) | ast.AsyncFor(target, source, body, orelse):
                self.assign(target, self.stop_tracking(target, *self.members(self.evaluate(source, scope))), scope)
                return self._run_uncertain(node, f"in the loop on {line_of(node)}", [body, orelse], scope)
            case ast.While(test, body, orelse):
                return self._run_uncertain(node, f"in the loop on {line_of(node)}", [[test], body, orelse], scope)
            case ast.Try() | ast.TryStar():
                bodies = [node.body, *(handler.body for handler in node.handlers), node.orelse, node.finalbody]
                return self._run_uncertain(node, f"in the `try` on {line_of(node)}", bodies, scope)
            case ast.Match(subject, cases):
                for pattern in (each for case in cases for each in ast.walk(case.pattern)):
                    if name := getattr(pattern, "name", None) or getattr(pattern, "rest", None):
                        self._store(scope.for_writing(name).names, name, Unknown(subject, "external"), node)
                bodies = [case.body for case in cases]
                return self._run_uncertain(node, f"in the `match` on {line_of(node)}", [[subject], *bodies], scope)
            case ast.With(items, body) | ast.AsyncWith(items, body):
                for each in items:
                    opened = self.stop_tracking(each.context_expr, self.evaluate(each.context_expr, scope))
                    if each.optional_vars:
                        self.assign(each.optional_vars, opened, scope)
                return self.run(body, scope)
        self._simple_statement(node, scope)
        return None

    def _simple_statement(self, node: ast.AST, scope: Scope) -> None:
        match node:
            case ast.Assign(targets, source):
                value = self.evaluate(source, scope)
                for target in targets:
                    self.assign(target, value, scope)
            case ast.AnnAssign(target, _, ast.expr() as source):
                self.assign(target, self.evaluate(source, scope), scope)
            case ast.AugAssign(target, operator, source):
                old = self.evaluate(target, scope)
                new = self.apply_operator(node, operator, [old, self.evaluate(source, scope)])
                if isinstance(old, list | dict):  # changed in place, under its other names too
                    self.stop_tracking(node, old)
                self.assign(target, new, scope)
            case ast.Delete(targets):
                for target in targets:
                    if isinstance(target, ast.Subscript):
                        self.stop_tracking(node, self.evaluate(target.value, scope))
                    self.assign(target, Unknown(target, why="was deleted"), scope)
            case ast.Global(names) | ast.Nonlocal(names):
                scope.outer.update(names)
            case ast.Import() | ast.ImportFrom():
                self._import(node, scope)
            case ast.FunctionDef(name):
                self._store(scope.for_writing(name).names, name, self._define_function(node, scope), node)
            case ast.ClassDef(name):
                self._store(scope.for_writing(name).names, name, self._define_class(node, scope), node)
            case ast.Expr(source) | ast.Assert(source) | (ast.expr() as source):
                self.evaluate(source, scope)

    def _import(self, node: ast.Import | ast.ImportFrom, scope: Scope) -> None:
        """Bind each imported name to an Unknown with its full path: `from torch import nn` gives "torch.nn".

        A star import from anything but a framework may replace the file's constants, so they become unknown.
        """
        module = f"{'.' * node.level}{node.module}." if isinstance(node, ast.ImportFrom) else ""
        for alias in node.names:
            if alias.name != "*":
                name = alias.asname or alias.name.partition(".")[0]
                path = module + (alias.name if alias.asname else name)
                scope.for_writing(name).names[name] = Unknown(ast.Name(name), "external", why="is imported", path=path)
            elif module.startswith("torch.nn"):
                self.torch_star_imported = True
            elif module.partition(".")[0] not in FRAMEWORK_ROOTS:
                for name, value in scope.names.items():
                    if isinstance(value, Scalar | tuple | list | dict) and name != "__name__":
                        scope.names[name] = Unknown(ast.Name(name), why=f"the import on {line_of(node)} may replace")

    def _define_function(self, node: ast.FunctionDef, scope: Scope) -> Function:
        signature = node.args
        positional = zip(reversed(signature.posonlyargs + signature.args), reversed(signature.defaults), strict=False)
        pairs = [*positional, *zip(signature.kwonlyargs, signature.kw_defaults, strict=True)]
        defaults = {each.arg: self.evaluate(default, scope) for each, default in pairs if default}
        return Function(node, scope, defaults)

    def _define_class(self, node: ast.ClassDef, scope: Scope) -> Class:
        inner = Scope(scope)
        self.run(node.body, inner)
        for member in inner.names.values():
            if isinstance(member, Function) and member.scope is inner:
                member.scope = scope  # a method does not see its class's names
        return Class(node, [self.evaluate(base, scope) for base in node.bases], inner.names)

    def assign(self, target: ast.expr, value: object, scope: Scope) -> None:
        match target:
            case ast.Name(name):
                self._store(scope.for_writing(name).names, name, value, target)
            case ast.Starred(inner):
                self.assign(inner, value, scope)
            case ast.Tuple(targets) | ast.List(targets):
                fits = isinstance(value, tuple | list) and len(value) == len(targets)
                if fits and not any(isinstance(each, ast.Starred) for each in targets):
                    values = self.members(value)
                else:
                    values = [self.stop_tracking(each, *self.members(value)) for each in targets]
                for each, inner_value in zip(targets, values, strict=True):
                    self.assign(each, inner_value, scope)
            case ast.Attribute(owner, name):
                self._set_member(self.evaluate(owner, scope), name, value, target)
            case ast.Subscript(owner, key):
                self._set_member(self.evaluate(owner, scope), self.evaluate(key, scope), value, target)

    def _set_member(self, owner: object, key: object, value: object, target: ast.expr) -> None:
        """Carry out `owner.key = value` or `owner[key] = value`, unless that could hide layers or tie weights."""
        if is_model_part(value) and not _may_hold(owner, value):
            raise not_understood_at(target, f"keeping layers in {quoted(target)}, outside a plain nn.Module,")
        if isinstance(owner, dict) and isinstance(key, str) and not self.uncertainty:
            self._store(owner, key, value, target)
        elif isinstance(owner, Instance | Class) and isinstance(target, ast.Attribute):
            if isinstance(owner, Instance):
                owner.set_at[target.attr] = target
            self._store(owner.names, target.attr, value, target)
        elif _may_replace_weights(owner, target, value):
            raise not_understood_at(target, f"setting {quoted(target)}, which may tie or replace weights,")
        else:
            self.stop_tracking(target, owner, value)

    def _store(self, names: dict[str, object], name: str, value: object, node: ast.AST) -> None:
        """Set `names[name]`. In uncertain code the name gets an Unknown, since it may keep its old value."""
        old = names.get(name)
        if old is value and is_model_part(value):  # model = model.cuda()
            return
        if isinstance(old, LayerCall):
            self.overwritten_layers.append(old)
        if self.uncertainty:
            source = node if isinstance(node, ast.expr) else ast.Name(name, lineno=getattr(node, "lineno", 1))
            value = self.stop_tracking(source, old, value, why=f"is set {self.uncertainty}")
        names[name] = value


def _may_hold(owner: object, part: object) -> bool:
    """Whether a layer or model can be stored in `owner` and still be counted.

    An object that we cannot see all of may have other layers too.
    """
    if isinstance(owner, Instance):
        return owner.cls.is_module or not (owner.cls.bases or isinstance(part, LayerCall))
    return isinstance(owner, list | dict)


def _may_replace_weights(owner: object, target: ast.expr, value: object) -> bool:
    """Whether an assignment may tie or replace weights, as `self.out.weight = self.embedding.weight` does."""
    if isinstance(target, ast.Attribute):
        return bool(WEIGHT_ATTRIBUTES.fullmatch(target.attr)) or (
            may_be_model_part(owner) and target.attr not in HARMLESS_ATTRIBUTES
        )
    # `self.lstm.bias_ih_l0.data[:n] = 1` only fills in values.
    is_data = isinstance(value, int | float) or (isinstance(value, Unknown) and value.origin in ("data", "external"))
    return is_model_part(owner) or (may_be_model_part(owner) and not is_data)
