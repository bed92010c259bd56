"""The values that a name in the user's source can hold, besides numbers, text, containers, layers and models."""

import ast
from dataclasses import dataclass, field

from lstm_sym.errors import InputError
from lstm_sym.networks.models.calls import LayerCall, Model, Unknown, not_understood


@dataclass(eq=False)
class Scope:
    """The variables of the file, of a class body or of one call of a function."""

    parent: "Scope | None" = None
    names: dict[str, object] = field(default_factory=dict)
    outer: set[str] = field(default_factory=set)  # declared global or nonlocal

    def for_reading(self, name: str) -> "Scope":
        """The scope that `name` is read from: the nearest that has it, or else the file's."""
        return self if name in self.names or self.parent is None else self.parent.for_reading(name)

    def for_writing(self, name: str) -> "Scope":
        """The scope that an assignment to `name` changes: this one, unless it is global or nonlocal."""
        return self.for_reading(name) if name in self.outer else self


@dataclass(eq=False)
class Function:
    """A function or method that the file defines, with the scope it closes over."""

    node: ast.FunctionDef
    scope: Scope
    defaults: dict[str, object]
    bound: tuple[object, ...] = ()  # a method's self or cls

    @property
    def decorators(self) -> set[str]:
        return {ast.unparse(decorator) for decorator in self.node.decorator_list}


@dataclass(eq=False)
class Class:
    """A class that the file defines. `names` holds its methods and class attributes."""

    node: ast.ClassDef
    bases: list[object]
    names: dict[str, object]

    @property
    def base_names(self) -> list[str]:
        """The last name of each external base: "Module" for `nn.Module`. A base from this file gives ""."""
        return [base.path.rpartition(".")[2] if isinstance(base, Unknown) else "" for base in self.bases]

    @property
    def is_module(self) -> bool:
        """Whether it is a PyTorch module that inherits no layers."""
        return self.base_names in (["Module"], ["LightningModule"])


@dataclass(eq=False)
class Instance:
    """An object of a class that the file defines. `names` holds its attributes."""

    cls: Class
    names: dict[str, object] = field(default_factory=dict)
    set_at: dict[str, ast.AST] = field(default_factory=dict)  # each attribute's last assignment, for messages


@dataclass(frozen=True, eq=False)
class Tensor:
    """A tensor in Keras's functional style, kept as the Input and the layers that led to it."""

    chain: tuple[LayerCall | Model, ...]


@dataclass
class Arguments:
    """The evaluated arguments of one call."""

    positional: list[object] = field(default_factory=list)
    keywords: dict[str, object] = field(default_factory=dict)
    rest: Unknown | None = None  # stands for any others, as from **kwargs

    def values(self) -> list[object]:
        return [*self.positional, *self.keywords.values()]


def line_of(node: ast.AST) -> str:
    return f"line {getattr(node, 'lineno', 1)}"


def not_understood_at(node: ast.AST, what: str) -> InputError:
    """The error "line 4: `what` is not understood, and may change the count"."""
    return InputError(f"{line_of(node)}: {not_understood(what)}")
