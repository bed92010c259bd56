"""A step: one named value, and the expression that gives it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from lstm_sym.algebra.nodes import Node, Var

Stage = Literal["forward", "loss", "backward", "gradient", "update"]


@dataclass(frozen=True)
class Equation:
    """A rule that holds at every timestep, such as h(t) = o(t) ⊙ tanh(C(t))."""

    target: Var
    expression: Node
    text: str = field(default="", compare=False)  # as it was typed
    by_rows: frozenset[str] = field(default=frozenset(), compare=False)  # the weights that were typed as x·W
    lengths: tuple[int, ...] = ()  # of the vectors that it joins end to end, if it does

    def needs(self) -> list[str]:
        """The values of the same timestep that it reads."""
        return [read.name for read in self.expression.variables() if read.step == 0 and read.name != "x"]


@dataclass(frozen=True, eq=False)
class Step:
    """One line of a solution."""

    target: Var
    expression: Node
    stage: Stage = "forward"
    layer: int = 0  # counted from 1
    # The equation that a forward step is an instance of, and what its names stand for here.
    equation: Equation | None = None
    names: Mapping[str, Node] = field(default_factory=dict)

    @cached_property
    def reads(self) -> list[Var]:
        return self.expression.variables()


class Mistake(NamedTuple):
    """One way to go wrong. An id may have several, as students make one mistake in more than one way."""

    id: str
    changes: Mapping[str, Step]  # the steps that it gets wrong, by name


@dataclass(frozen=True, eq=False)
class Procedure:
    """Steps in an order that can be computed, and the mistakes that students make in them. It holds no numbers."""

    steps: Sequence[Step]
    mistakes: Sequence[Mistake] = ()
    # Steps whose products are done in another order, by name. These are right too, but round differently.
    other_orders: Sequence[Mapping[str, Step]] = ()
