"""Following statements. A branch that is not settled, or a loop, is read once in doubt: all it sets is unknown."""

import ast
from abc import ABC
from collections.abc import Sequence
from dataclasses import dataclass

from lstm_sym.models.arithmetic import Scalar
from lstm_sym.models.calls import Call, Unknown, shown
from lstm_sym.models.expressions import Expressions, Progress, is_model_part, may_be_model_part
from lstm_sym.models.outside import FRAMEWORK_ROOTS, SETTINGS, WEIGHTS
from lstm_sym.models.values import Class, Function, Instance, Scope, line_of, refused


@dataclass
class Returned:
    value: object
    is_certain: bool = True


class Statements(Expressions, ABC):
    def __init__(self, progress: Progress) -> None:
        super().__init__(progress)
        self.torch_in_view = False
        self.replaced: list[Call] = []  # layers whose variable was given to something else

    def run(self, body: Sequence[ast.AST], scope: Scope) -> Returned | None:
        for index, statement in enumerate(body):
            self.step()
            returned = self._statement(statement, scope)
            if returned and not returned.is_certain:
                where = f"after the `return` within {line_of(statement)}"
                later = self._in_doubt(statement, where, [body[index + 1 :]], scope)
                return Returned(self.forget(statement, returned.value, later and later.value), False)
            if returned:
                return returned
        return None

    def _in_doubt(
        self, node: ast.AST, where: str, bodies: Sequence[Sequence[ast.AST]], scope: Scope
    ) -> Returned | None:
        with self.doubting(where):
            results = [returned.value for body in bodies if (returned := self.run(body, scope))]
            return Returned(self.forget(node, *results), False) if results else None

    def _statement(self, node: ast.AST, scope: Scope) -> Returned | None:
        match node:
            case ast.Return(result):
                return Returned(result and self.value(result, scope))
            case ast.If(test, body, orelse):
                if (settled := self.truth(test, scope)) is not None:
                    return self.run(body if settled else orelse, scope)
                return self._in_doubt(node, f"under the condition on {line_of(node)}", [body, orelse], scope)
            case ast.For(target, source, body, orelse) | ast.AsyncFor(target, source, body, orelse):
                self.assign(target, self.forget(target, *self.members(self.value(source, scope))), scope)
                return self._in_doubt(node, f"in the loop on {line_of(node)}", [body, orelse], scope)
            case ast.While(test, body, orelse):
                return self._in_doubt(node, f"in the loop on {line_of(node)}", [[test], body, orelse], scope)
            case ast.Try() | ast.TryStar():
                bodies = [node.body, *(handler.body for handler in node.handlers), node.orelse, node.finalbody]
                return self._in_doubt(node, f"in the `try` on {line_of(node)}", bodies, scope)
            case ast.Match(subject, cases):
                for pattern in (each for case in cases for each in ast.walk(case.pattern)):
                    if name := getattr(pattern, "name", None) or getattr(pattern, "rest", None):
                        self._store(scope.home(name).names, name, Unknown(subject, "given"), node)
                bodies = [case.body for case in cases]
                return self._in_doubt(node, f"in the `match` on {line_of(node)}", [[subject], *bodies], scope)
            case ast.With(items, body) | ast.AsyncWith(items, body):
                for each in items:
                    opened = self.forget(each.context_expr, self.value(each.context_expr, scope))
                    if each.optional_vars:
                        self.assign(each.optional_vars, opened, scope)
                return self.run(body, scope)
        self._simple_statement(node, scope)
        return None

    def _simple_statement(self, node: ast.AST, scope: Scope) -> None:
        match node:
            case ast.Assign(targets, source):
                value = self.value(source, scope)
                for target in targets:
                    self.assign(target, value, scope)
            case ast.AnnAssign(target, _, ast.expr() as source):
                self.assign(target, self.value(source, scope), scope)
            case ast.AugAssign(target, operator, source):
                old = self.value(target, scope)
                new = self.operate(node, operator, [old, self.value(source, scope)])
                if isinstance(old, list | dict):  # changed in place, under its other names too
                    self.forget(node, old)
                self.assign(target, new, scope)
            case ast.Delete(targets):
                for target in targets:
                    if isinstance(target, ast.Subscript):
                        self.forget(node, self.value(target.value, scope))
                    self.assign(target, Unknown(target, why="was deleted"), scope)
            case ast.Global(names) | ast.Nonlocal(names):
                scope.outer.update(names)
            case ast.Import() | ast.ImportFrom():
                self._import(node, scope)
            case ast.FunctionDef(name):
                self._store(scope.home(name).names, name, self._function(node, scope), node)
            case ast.ClassDef(name):
                self._store(scope.home(name).names, name, self._class(node, scope), node)
            case ast.Expr(source) | ast.Assert(source) | (ast.expr() as source):
                self.value(source, scope)

    def _import(self, node: ast.Import | ast.ImportFrom, scope: Scope) -> None:
        module = f"{'.' * node.level}{node.module}." if isinstance(node, ast.ImportFrom) else ""
        for alias in node.names:
            if alias.name != "*":
                name = alias.asname or alias.name.partition(".")[0]
                path = module + (alias.name if alias.asname else name)
                scope.home(name).names[name] = Unknown(ast.Name(name), "given", "is imported", path)
            elif module.startswith("torch.nn"):
                self.torch_in_view = True
            elif module.partition(".")[0] not in FRAMEWORK_ROOTS:
                for name, value in scope.names.items():
                    if isinstance(value, Scalar | tuple | list | dict) and name != "__name__":
                        scope.names[name] = Unknown(ast.Name(name), why=f"the import on {line_of(node)} may replace")

    def _function(self, node: ast.FunctionDef, scope: Scope) -> Function:
        signature = node.args
        positional = zip(reversed(signature.posonlyargs + signature.args), reversed(signature.defaults), strict=False)
        pairs = [*positional, *zip(signature.kwonlyargs, signature.kw_defaults, strict=True)]
        return Function(node, scope, {each.arg: self.value(default, scope) for each, default in pairs if default})

    def _class(self, node: ast.ClassDef, scope: Scope) -> Class:
        inner = Scope(scope)
        self.run(node.body, inner)
        for member in inner.names.values():
            if isinstance(member, Function) and member.scope is inner:
                member.scope = scope  # a method does not see its class's names
        return Class(node, [self.value(base, scope) for base in node.bases], inner.names)

    def assign(self, target: ast.expr, value: object, scope: Scope) -> None:
        match target:
            case ast.Name(name):
                self._store(scope.home(name).names, name, value, target)
            case ast.Starred(inner):
                self.assign(inner, value, scope)
            case ast.Tuple(targets) | ast.List(targets):
                fits = isinstance(value, tuple | list) and len(value) == len(targets)
                if fits and not any(isinstance(each, ast.Starred) for each in targets):
                    values = self.members(value)
                else:
                    values = [self.forget(each, *self.members(value)) for each in targets]
                for each, inner_value in zip(targets, values, strict=True):
                    self.assign(each, inner_value, scope)
            case ast.Attribute(owner, name):
                self._set_member(self.value(owner, scope), name, value, target)
            case ast.Subscript(owner, key):
                self._set_member(self.value(owner, scope), self.value(key, scope), value, target)

    def _set_member(self, owner: object, key: object, value: object, target: ast.expr) -> None:
        if is_model_part(value) and not _may_keep(owner, value):
            raise refused(target, f"keeping layers in {shown(target)}, outside a plain nn.Module,")
        if isinstance(owner, dict) and isinstance(key, str) and not self.doubt:
            self._store(owner, key, value, target)
        elif isinstance(owner, Instance | Class) and isinstance(target, ast.Attribute):
            if isinstance(owner, Instance):
                owner.set_at[target.attr] = target
            self._store(owner.names, target.attr, value, target)
        elif _rewires(owner, target, value):
            raise refused(target, f"setting {shown(target)}, which may tie or replace weights,")
        else:
            self.forget(target, owner, value)

    def _store(self, names: dict[str, object], name: str, value: object, node: ast.AST) -> None:
        old = names.get(name)
        if old is value and is_model_part(value):  # model = model.cuda()
            return
        if isinstance(old, Call):
            self.replaced.append(old)
        if self.doubt:
            source = node if isinstance(node, ast.expr) else ast.Name(name, lineno=getattr(node, "lineno", 1))
            value = self.forget(source, old, value, why=f"is set {self.doubt}")
        names[name] = value


def _may_keep(owner: object, part: object) -> bool:
    """An object that we cannot see all of may have other layers too."""
    if isinstance(owner, Instance):
        return owner.of.is_module or not (owner.of.bases or isinstance(part, Call))
    return isinstance(owner, list | dict)


def _rewires(owner: object, target: ast.expr, value: object) -> bool:
    if isinstance(target, ast.Attribute):
        return bool(WEIGHTS.fullmatch(target.attr)) or (may_be_model_part(owner) and target.attr not in SETTINGS)
    # `self.lstm.bias_ih_l0.data[:n] = 1` only fills in values.
    is_data = isinstance(value, int | float) or (isinstance(value, Unknown) and value.origin in ("data", "given"))
    return is_model_part(owner) or (may_be_model_part(owner) and not is_data)
