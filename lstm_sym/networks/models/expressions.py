"""Evaluate the expressions in the user's source, giving an Unknown where only running it would tell."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from lstm_sym import limits
from lstm_sym.errors import InputError
from lstm_sym.networks.models.arithmetic import MAX_ITEMS, apply_operation, bounded, get_item
from lstm_sym.networks.models.calls import ORIGINS, LayerCall, Model, Origin, Unknown, quoted
from lstm_sym.networks.models.values import Class, Function, Instance, Scope, Tensor, line_of, not_understood_at


@dataclass
class ReadingHistory:
    """What all readings of one file have done so far: the steps they took and the code they called."""

    steps: int = 0
    entered: set[ast.AST] = field(default_factory=set)  # the functions and classes that were called


def is_model_part(value: object) -> bool:
    """Whether `value` is a layer, a model or an instance of an `nn.Module`."""
    return isinstance(value, LayerCall | Model) or (isinstance(value, Instance) and value.cls.is_module)


def may_be_model_part(value: object) -> bool:
    """Whether `value` is a model part, or an Unknown taken from one, such as `model.layers[0]`."""
    return is_model_part(value) or (isinstance(value, Unknown) and value.origin == "model_part")


class Expressions(ABC):
    """The interpreter's base: it evaluates expressions. `Statements` adds statements, and `Interpreter` calls."""

    def __init__(self, history: ReadingHistory) -> None:
        self.history = history
        # Empty in code that runs exactly once. Elsewhere it says where we are: "in the loop on line 4".
        self.uncertainty = ""
        # Containers that may have been changed out of sight, by id. Each is kept so that its id is not reused.
        self._untracked: dict[int, tuple[object, Unknown]] = {}

    @abstractmethod
    def call(self, node: ast.Call, scope: Scope) -> object:
        """Evaluate a call, such as `LSTM(10)` or `build_model(units=8)`."""

    @abstractmethod
    def assign(self, target: ast.expr, value: object, scope: Scope) -> None:
        """Carry out `target = value`."""

    @abstractmethod
    def call_with_unknown_arguments(self, callee: Function | Class, node: ast.AST) -> None:
        """Call a function or class as external code might: any number of times, with any arguments."""

    def count_steps(self, count: int = 1) -> None:
        """Count work done, and raise past the limit, so that no file can keep the interpreter busy."""
        self.history.steps += count
        if self.history.steps > limits.SOURCE_STEPS:
            raise InputError("takes too many steps to follow; keep only the model")

    @contextmanager
    def uncertain(self, where: str) -> Iterator[None]:
        """Mark the code read in this block as running any number of times, or not at all.

        `where` is for messages, such as "in the loop on line 4". When blocks nest, the outermost one is named.
        """
        before = self.uncertainty
        self.uncertainty = before or where
        try:
            yield
        finally:
            self.uncertainty = before

    def contents(self, *values: object) -> Iterator[object]:
        """Yield the values and, at any depth, all that their containers and plain objects hold."""
        waiting, seen = list(values), set()
        while waiting:
            self.count_steps()
            value = waiting.pop()
            if id(value) not in seen:
                seen.add(id(value))
                yield value
                if isinstance(value, tuple | list | dict):
                    waiting += value.values() if isinstance(value, dict) else value
                elif isinstance(value, Instance) and not value.cls.is_module:
                    waiting += value.names.values()

    def stop_tracking(self, node: ast.AST, *values: object, why: str = "") -> Unknown:
        """Give up on `values`, which go where we cannot follow, and return an Unknown that may be any of them.

        After `shuffle(sizes)`, say, the list `sizes` evaluates to an Unknown. Functions and classes among the values
        are called, in case they make layers.
        """
        origins: list[Origin] = ["data"]
        for value in list(self.contents(*values)):
            if isinstance(value, Function | Class):
                self.call_with_unknown_arguments(value, node)
            if is_model_part(value):
                origins.append("model_part")
            elif isinstance(value, Unknown):
                origins.append(value.origin)
            elif isinstance(value, list | dict | Instance | Class):
                origins.append("external")
                stand_in = Unknown(node, "external", why=f"may be changed on {line_of(node)}")
                self._untracked.setdefault(id(value), (value, stand_in))
        unknown = Unknown(node, max(origins, key=ORIGINS.index))
        return replace(unknown, why=why) if why else unknown

    def evaluate(self, node: ast.AST, scope: Scope) -> object:
        """The value of an expression: `2 * units` gives 20 where `units` is 10, and an Unknown where it is unknown."""
        self.count_steps()
        value = self._evaluate(node, scope)
        if id(value) in self._untracked:
            _, stand_in = self._untracked[id(value)]
            return replace(stand_in, node=node)
        return value

    def truth(self, node: ast.expr, scope: Scope) -> bool | None:
        """Whether a condition holds, or None if that is not known.

        In uncertain code it never is: a loop's next pass may differ.
        """
        value = self.evaluate(node, scope)
        return None if self.uncertainty or isinstance(value, Unknown) else bool(value)

    def _evaluate(self, node: ast.AST, scope: Scope) -> object:
        match node:
            case ast.Constant(value):
                return bounded(node, value)
            case ast.Name(name):
                unset = Unknown(node, "external", why="is not set in this file", path=name)
                return scope.for_reading(name).names.get(name, unset)
            case ast.Attribute(owner, name):
                return self.attribute(self.evaluate(owner, scope), name, node)
            case ast.Call():
                return self.call(node, scope)
            case ast.Tuple(items) | ast.List(items):
                found, rest = self.evaluate_items(items, scope)
                if rest:
                    return self.stop_tracking(node, rest, *found)
                return tuple(found) if isinstance(node, ast.Tuple) else found
            case ast.Dict(keys, items) if all(isinstance(key, ast.Constant) for key in keys):
                return {
                    self.evaluate(key, scope): self.evaluate(each, scope)
                    for key, each in zip(keys, items, strict=True)
                    if key
                }
            case ast.Slice(lower, upper, stride):
                return slice(*(self.evaluate(each, scope) if each else None for each in (lower, upper, stride)))
            case ast.Subscript(owner, key):
                return self._subscript(self.evaluate(owner, scope), self.evaluate(key, scope), node)
            case ast.UnaryOp(operator, operand):
                return self.apply_operator(node, operator, [self.evaluate(operand, scope)])
            case ast.BinOp(left, operator, right) | ast.Compare(left, [operator], [right]):
                return self.apply_operator(node, operator, [self.evaluate(left, scope), self.evaluate(right, scope)])
            case ast.BoolOp(operator, operands):
                return self._short_circuit(node, operands, isinstance(operator, ast.Or), scope)
            case ast.IfExp(test, body, orelse):
                if (settled := self.truth(test, scope)) is not None:
                    return self.evaluate(body if settled else orelse, scope)
                return self._any_of(node, [body, orelse], scope)
            case ast.NamedExpr(target, source):
                assigned = self.evaluate(source, scope)
                self.assign(target, assigned, scope)
                return assigned
            case ast.FormattedValue(source):
                self.evaluate(source, scope)
                return Unknown(node)
        return self._evaluate_opaque(node, scope)

    def evaluate_items(self, nodes: Sequence[ast.expr], scope: Scope) -> tuple[list[object], Unknown | None]:
        """Evaluate items such as `a, *b, c`, unpacking the starred ones.

        Returns those before the first star of unknown length, and an Unknown for the rest (None if there is no rest).
        """
        found: list[object] = []
        rest = None
        for node in nodes:
            value = self.evaluate(node.value if isinstance(node, ast.Starred) else node, scope)
            items = value if isinstance(node, ast.Starred) else [value]
            if rest or not isinstance(items, tuple | list) or len(found) + len(items) > MAX_ITEMS:
                rest = self.stop_tracking(rest.node if rest else node, rest, items)
            else:
                self.count_steps(len(items))
                found += items
        return found, rest

    def attribute(self, owner: object, name: str, node: ast.AST) -> object:
        """The value of `owner.name`. A method comes back bound, and an imported name's path grows by `.name`."""
        if isinstance(owner, Unknown):
            if name in ("shape", "device") and owner.path != "torch":
                return Unknown(node)
            return Unknown(node, owner.origin, path=f"{owner.path}.{name}" if owner.path else "")
        if isinstance(owner, Instance) and name in owner.names:
            return owner.names[name]
        cls = owner.cls if isinstance(owner, Instance) else owner
        if isinstance(cls, Class) and name in cls.names and id(cls) not in self._untracked:
            member = cls.names[name]
            if not isinstance(member, Function) or "staticmethod" in member.decorators:
                return member
            if "classmethod" in member.decorators:
                return replace(member, bound=(cls,))
            return member if owner is cls else replace(member, bound=(owner,))
        if name == "__dict__":
            return self.stop_tracking(node, owner)
        if is_model_part(owner):
            return Unknown(node, "model_part")
        return Unknown(node, "external" if isinstance(cls, Class) else "data")

    def apply_operator(self, node: ast.AST, operator: ast.AST, operands: list[object]) -> object:
        """Evaluate `a + b`, `-a`, `a < b` or the like. Arithmetic on a Keras tensor or a model is refused."""
        if not isinstance(operator, ast.cmpop | ast.Not) and any(isinstance(each, Tensor | Model) for each in operands):
            raise not_understood_at(node, quoted(node))
        result = apply_operation(node, type(operator), operands)
        if isinstance(result, tuple | list):
            self.count_steps(len(result))
        if isinstance(result, Unknown) and isinstance(operator, ast.operator):
            # [layer] * 3 still holds the layer.
            held = [each for operand in operands if isinstance(operand, tuple | list) for each in operand]
            return replace(result, origin=self.stop_tracking(node, *held).origin)
        return result

    def _subscript(self, owner: object, key: object, node: ast.AST) -> object:
        """The value of `owner[key]`. Indexing a Keras tensor or slicing a model is refused."""
        if isinstance(owner, Tensor) or (isinstance(owner, Model) and isinstance(key, slice)):
            raise not_understood_at(node, quoted(node))
        try:
            found = get_item(owner, key)
        except LookupError:
            return self.stop_tracking(node, *self.members(owner))
        if isinstance(key, slice) and isinstance(found, tuple | list):
            self.count_steps(len(found))
        return found

    @staticmethod
    def members(value: object) -> list[object]:
        """The values that indexing or looping over `value` may give.

        To stop tracking these, and not `value`, leaves the list itself known.
        """
        if isinstance(value, dict):
            return list(value.values())
        return list(value) if isinstance(value, tuple | list) else [value]

    def _short_circuit(self, node: ast.AST, operands: list[ast.expr], stops_at: bool, scope: Scope) -> object:
        """Evaluate `a or b` (`stops_at` is True) or `a and b` (`stops_at` is False)."""
        for index, operand in enumerate(operands[:-1]):
            value = self.evaluate(operand, scope)
            if self.uncertainty or isinstance(value, Unknown):
                return self.stop_tracking(node, value, self._any_of(node, operands[index + 1 :], scope))
            if bool(value) == stops_at:
                return value
        return self.evaluate(operands[-1], scope)

    def _any_of(self, node: ast.AST, choices: list[ast.expr], scope: Scope) -> Unknown:
        """Evaluate every branch of a condition that is not known, and return an Unknown that may be any."""
        with self.uncertain(f"under the condition on {line_of(node)}"):
            return self.stop_tracking(node, *(self.evaluate(choice, scope) for choice in choices))

    def _evaluate_opaque(self, node: ast.AST, scope: Scope) -> Unknown:
        """Read a comprehension, a lambda or the like only for what it might do to the model."""
        inner = Scope(scope)
        is_loop = hasattr(node, "generators")
        with self.uncertain(f"in the {'loop' if is_loop else 'expression'} on {line_of(node)}"):
            for loop in getattr(node, "generators", ()):
                self.assign(
                    loop.target, self.stop_tracking(loop.iter, *self.members(self.evaluate(loop.iter, inner))), inner
                )
                for condition in loop.ifs:
                    self.evaluate(condition, inner)
            if isinstance(node, ast.Lambda):
                inner.names = {each.arg: Unknown(each) for each in ast.walk(node.args) if isinstance(each, ast.arg)}
            found = [self.evaluate(child, inner) for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
            unknown = self.stop_tracking(node, *found)
        return Unknown(node) if isinstance(node, ast.Lambda | ast.JoinedStr) else unknown
