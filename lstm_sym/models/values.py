"""What a name in the user's source can hold, besides numbers, text, containers, layer calls and models."""

import ast
from dataclasses import dataclass, field

from lstm_sym.errors import InputError
from lstm_sym.models.calls import Call, Model, Unknown, not_understood


@dataclass(eq=False)
class Scope:
    parent: "Scope | None" = None
    names: dict[str, object] = field(default_factory=dict)
    outer: set[str] = field(default_factory=set)  # declared global or nonlocal

    def holder(self, name: str) -> "Scope":
        """The nearest scope that has `name`, or else the file's."""
        return self if name in self.names or self.parent is None else self.parent.holder(name)

    def home(self, name: str) -> "Scope":
        """Where an assignment to `name` lands."""
        return self.holder(name) if name in self.outer else self


@dataclass(eq=False)
class Function:
    node: ast.FunctionDef
    scope: Scope
    defaults: dict[str, object]
    bound: tuple[object, ...] = ()  # a method's self or cls

    @property
    def decorators(self) -> set[str]:
        return {ast.unparse(decorator) for decorator in self.node.decorator_list}


@dataclass(eq=False)
class Class:
    node: ast.ClassDef
    bases: list[object]
    names: dict[str, object]

    @property
    def base_names(self) -> list[str]:
        return [base.path.rpartition(".")[2] if isinstance(base, Unknown) else "" for base in self.bases]

    @property
    def is_module(self) -> bool:
        """Whether it is a PyTorch module that inherits no layers."""
        return self.base_names in (["Module"], ["LightningModule"])


@dataclass(eq=False)
class Instance:
    of: Class
    names: dict[str, object] = field(default_factory=dict)
    set_at: dict[str, ast.AST] = field(default_factory=dict)  # each attribute's last assignment, for messages


@dataclass(frozen=True, eq=False)
class Tensor:
    """In Keras's functional style: the Input and the layers that led here."""

    chain: tuple[Call | Model, ...]


@dataclass
class Arguments:
    positional: list[object] = field(default_factory=list)
    keywords: dict[str, object] = field(default_factory=dict)
    rest: Unknown | None = None  # stands for any others, as from **kwargs

    def all(self) -> list[object]:
        return [*self.positional, *self.keywords.values()]


def line_of(node: ast.AST) -> str:
    return f"line {getattr(node, 'lineno', 1)}"


def refused(node: ast.AST, what: str) -> InputError:
    return InputError(f"{line_of(node)}: {not_understood(what)}")
