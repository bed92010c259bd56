"""The values of expressions, and what becomes of a value that can no longer be followed."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from lstm_sym import limits
from lstm_sym.errors import InputError
from lstm_sym.models.arithmetic import MOST_ITEMS, bounded, computed, item
from lstm_sym.models.calls import ORIGINS, Call, Model, Origin, Unknown, shown
from lstm_sym.models.values import Class, Function, Instance, Scope, Tensor, line_of, refused


@dataclass
class Progress:
    """Shared by every reading of one file."""

    steps: int = 0
    entered: set[ast.AST] = field(default_factory=set)  # the functions and classes that were called


def is_model_part(value: object) -> bool:
    return isinstance(value, Call | Model) or (isinstance(value, Instance) and value.of.is_module)


def may_be_model_part(value: object) -> bool:
    return is_model_part(value) or (isinstance(value, Unknown) and value.origin == "part")


class Expressions(ABC):
    def __init__(self, progress: Progress) -> None:
        self.progress = progress
        # Where we are, when that code may run any number of times: "in the loop on line 4".
        self.doubt = ""
        # Containers that may have been changed out of sight, by id. Each is kept so that its id is not reused.
        self._lost: dict[int, tuple[object, Unknown]] = {}

    @abstractmethod
    def call(self, node: ast.Call, scope: Scope) -> object: ...

    @abstractmethod
    def assign(self, target: ast.expr, value: object, scope: Scope) -> None: ...

    @abstractmethod
    def call_blindly(self, callee: Function | Class, node: ast.AST) -> None:
        """As code out of sight might: in doubt, with unknown arguments."""

    def step(self, count: int = 1) -> None:
        self.progress.steps += count
        if self.progress.steps > limits.SOURCE_STEPS:
            raise InputError("takes too many steps to follow; keep only the model")

    @contextmanager
    def doubting(self, where: str) -> Iterator[None]:
        before = self.doubt
        self.doubt = before or where
        try:
            yield
        finally:
            self.doubt = before

    def contents(self, *values: object) -> Iterator[object]:
        """The values, and all that their containers hold."""
        waiting, seen = list(values), set()
        while waiting:
            self.step()
            value = waiting.pop()
            if id(value) not in seen:
                seen.add(id(value))
                yield value
                if isinstance(value, tuple | list | dict):
                    waiting += value.values() if isinstance(value, dict) else value
                elif isinstance(value, Instance) and not value.of.is_module:
                    waiting += value.names.values()

    def forget(self, node: ast.AST, *values: object, why: str = "") -> Unknown:
        """Stop following `values`. Returns an unknown that may be any of them."""
        origins: list[Origin] = ["data"]
        for value in list(self.contents(*values)):
            if isinstance(value, Function | Class):
                self.call_blindly(value, node)
            if is_model_part(value):
                origins.append("part")
            elif isinstance(value, Unknown):
                origins.append(value.origin)
            elif isinstance(value, list | dict | Instance | Class):
                origins.append("given")
                self._lost.setdefault(id(value), (value, Unknown(node, "given", f"may be changed on {line_of(node)}")))
        unknown = Unknown(node, max(origins, key=ORIGINS.index))
        return replace(unknown, why=why) if why else unknown

    def value(self, node: ast.AST, scope: Scope) -> object:
        self.step()
        value = self._value(node, scope)
        if id(value) in self._lost:
            return replace(self._lost[id(value)][1], node=node)
        return value

    def truth(self, node: ast.expr, scope: Scope) -> bool | None:
        """None when it is not settled. In doubt nothing is: a loop's next pass may differ."""
        value = self.value(node, scope)
        return None if self.doubt or isinstance(value, Unknown) else bool(value)

    def _value(self, node: ast.AST, scope: Scope) -> object:
        match node:
            case ast.Constant(value):
                return bounded(node, value)
            case ast.Name(name):
                return scope.holder(name).names.get(name, Unknown(node, "given", "is not set in this file", name))
            case ast.Attribute(owner, name):
                return self.attribute(self.value(owner, scope), name, node)
            case ast.Call():
                return self.call(node, scope)
            case ast.Tuple(items) | ast.List(items):
                found, rest = self.spread(items, scope)
                if rest:
                    return self.forget(node, rest, *found)
                return tuple(found) if isinstance(node, ast.Tuple) else found
            case ast.Dict(keys, items) if all(isinstance(key, ast.Constant) for key in keys):
                return {
                    self.value(key, scope): self.value(each, scope)
                    for key, each in zip(keys, items, strict=True)
                    if key
                }
            case ast.Slice(lower, upper, stride):
                return slice(*(each and self.value(each, scope) for each in (lower, upper, stride)))
            case ast.Subscript(owner, key):
                return self._item(self.value(owner, scope), self.value(key, scope), node)
            case ast.UnaryOp(operator, operand):
                return self.operate(node, operator, [self.value(operand, scope)])
            case ast.BinOp(left, operator, right) | ast.Compare(left, [operator], [right]):
                return self.operate(node, operator, [self.value(left, scope), self.value(right, scope)])
            case ast.BoolOp(operator, operands):
                return self._first_deciding(node, operands, isinstance(operator, ast.Or), scope)
            case ast.IfExp(test, body, orelse):
                if (settled := self.truth(test, scope)) is not None:
                    return self.value(body if settled else orelse, scope)
                return self._any_of(node, [body, orelse], scope)
            case ast.NamedExpr(target, source):
                self.assign(target, assigned := self.value(source, scope), scope)
                return assigned
            case ast.FormattedValue(source):
                self.value(source, scope)
                return Unknown(node)
        return self._unfollowed(node, scope)

    def spread(self, nodes: Sequence[ast.expr], scope: Scope) -> tuple[list[object], Unknown | None]:
        """The items up to the first *star of unknown length, and an unknown for the rest."""
        found: list[object] = []
        rest = None
        for node in nodes:
            value = self.value(node.value if isinstance(node, ast.Starred) else node, scope)
            items = value if isinstance(node, ast.Starred) else [value]
            if rest or not isinstance(items, tuple | list) or len(found) + len(items) > MOST_ITEMS:
                rest = self.forget(rest.node if rest else node, rest, items)
            else:
                self.step(len(items))
                found += items
        return found, rest

    def attribute(self, owner: object, name: str, node: ast.AST) -> object:
        if isinstance(owner, Unknown):
            if name in ("shape", "device") and owner.path != "torch":
                return Unknown(node)
            return Unknown(node, owner.origin, path=owner.path and f"{owner.path}.{name}")
        if isinstance(owner, Instance) and name in owner.names:
            return owner.names[name]
        kind = owner.of if isinstance(owner, Instance) else owner
        if isinstance(kind, Class) and name in kind.names and id(kind) not in self._lost:
            member = kind.names[name]
            if not isinstance(member, Function) or "staticmethod" in member.decorators:
                return member
            if "classmethod" in member.decorators:
                return replace(member, bound=(kind,))
            return member if owner is kind else replace(member, bound=(owner,))
        if name == "__dict__":
            return self.forget(node, owner)
        return Unknown(node, "part" if is_model_part(owner) else "given" if isinstance(kind, Class) else "data")

    def operate(self, node: ast.AST, operator: ast.AST, operands: list[object]) -> object:
        if not isinstance(operator, ast.cmpop | ast.Not) and any(isinstance(each, Tensor | Model) for each in operands):
            raise refused(node, shown(node))
        result = computed(node, type(operator), operands)
        self.step(len(result) if isinstance(result, tuple | list) else 0)
        if isinstance(result, Unknown) and isinstance(operator, ast.operator):
            # [layer] * 3 still holds the layer.
            held = [each for operand in operands if isinstance(operand, tuple | list) for each in operand]
            return replace(result, origin=self.forget(node, *held).origin)
        return result

    def _item(self, owner: object, key: object, node: ast.AST) -> object:
        if isinstance(owner, Tensor) or (isinstance(owner, Model) and isinstance(key, slice)):
            raise refused(node, shown(node))
        try:
            found = item(owner, key)
        except LookupError:
            return self.forget(node, *self.members(owner))
        self.step(len(found) if isinstance(key, slice) and isinstance(found, tuple | list) else 0)
        return found

    @staticmethod
    def members(value: object) -> list[object]:
        """What indexing or looping over it may give. A list survives that; only its items leave our sight."""
        if isinstance(value, dict):
            return list(value.values())
        return list(value) if isinstance(value, tuple | list) else [value]

    def _first_deciding(self, node: ast.AST, operands: list[ast.expr], deciding: bool, scope: Scope) -> object:
        for index, operand in enumerate(operands[:-1]):
            value = self.value(operand, scope)
            if self.doubt or isinstance(value, Unknown):
                return self.forget(node, value, self._any_of(node, operands[index + 1 :], scope))
            if bool(value) == deciding:
                return value
        return self.value(operands[-1], scope)

    def _any_of(self, node: ast.AST, choices: list[ast.expr], scope: Scope) -> Unknown:
        with self.doubting(f"under the condition on {line_of(node)}"):
            return self.forget(node, *(self.value(choice, scope) for choice in choices))

    def _unfollowed(self, node: ast.AST, scope: Scope) -> Unknown:
        """A comprehension, a lambda or the like: read only for what it might do to the model."""
        inner = Scope(scope)
        is_loop = hasattr(node, "generators")
        with self.doubting(f"in the {'loop' if is_loop else 'expression'} on {line_of(node)}"):
            for loop in getattr(node, "generators", ()):
                self.assign(loop.target, self.forget(loop.iter, *self.members(self.value(loop.iter, inner))), inner)
                for condition in loop.ifs:
                    self.value(condition, inner)
            if isinstance(node, ast.Lambda):
                inner.names = {each.arg: Unknown(each) for each in ast.walk(node.args) if isinstance(each, ast.arg)}
            found = [self.value(child, inner) for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
            unknown = self.forget(node, *found)
        return Unknown(node) if isinstance(node, ast.Lambda | ast.JoinedStr) else unknown
