"""Some steps of a problem as a student meets them: the key, the honest results and the mistaken ones.

Setting an exercise and marking it both go through here, so they cannot disagree.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from lstm_sym.algebra.arrays import Array
from lstm_sym.algebra.nodes import Values
from lstm_sym.algebra.rounding import RoundingMode, Span, accepted_span, rounding
from lstm_sym.derivation.forward import Step
from lstm_sym.derivation.mistakes import mistaken_steps
from lstm_sym.derivation.trace import trace
from lstm_sym.networks.problem import Problem


@dataclass(frozen=True)
class Calculation:
    problem: Problem
    steps: Sequence[Step]
    decimals: int

    def traces_by_rounding_mode(self, known: Values) -> list[dict[str, Array]]:
        """The values by each way of rounding."""
        return [trace(self.steps, known, rounding(mode, self.decimals)) for mode in RoundingMode]

    def as_key(self, known: Values) -> dict[str, Array]:
        return trace(self.steps, known, rounding(RoundingMode.PRODUCTS, self.decimals))

    def span(self, name: str, traces: Sequence[Values]) -> Span:
        return accepted_span([values[name] for values in traces], self.decimals)

    def mistaken(self, only_at: Collection[str] | None = None) -> Iterator[tuple[str, "Calculation"]]:
        """This calculation as each mistake would have it, made throughout or `only_at` some steps."""
        for mistake, changed in mistaken_steps(self.problem.network, self.problem.training):
            steps = [
                changed.get(step.target.key, step) if only_at is None or step.target.key in only_at else step
                for step in self.steps
            ]
            if steps != list(self.steps):
                yield mistake, Calculation(self.problem, steps, self.decimals)

    def mistaken_keys(self, known: Values) -> Iterator[tuple[str, Values]]:
        """What the key would print after each mistake. A mistake that leads to ln 0 has no result."""
        for mistake, calculation in self.mistaken():
            with suppress(ArithmeticError):
                yield mistake, calculation.as_key(known)
