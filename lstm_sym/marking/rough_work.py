"""Judging a paper that was worked to fewer decimals than its sheet asked for."""

from contextlib import suppress

from lstm_sym.algebra.arrays import Array, from_nested
from lstm_sym.algebra.rounding import accepted_span, fixed, rounded
from lstm_sym.derivation.calculation import Calculation
from lstm_sym.derivation.selection import needed_steps
from lstm_sym.derivation.solution import plan_for
from lstm_sym.exercises.model import DECIMAL_KINDS, Part
from lstm_sym.marking.follow_through import OwnWork
from lstm_sym.marking.judging import share_within


class RoughWork(OwnWork):
    def shares(self, part: Part, value: Array) -> tuple[float, float]:
        """How much is right against the key at these decimals, and from the student's own answers."""
        if part.kind not in DECIMAL_KINDS or fixed(value, self._decimals) != value:
            return 0, 0  # an answer with all its decimals gets no wider range
        key = from_nested(part.answer)
        # The ranges are ten times as wide, and must not come to hold a 0 that the key does not round to.
        if any(not own and rounded(true, self._decimals) for own, true in zip(value.entries, key.entries, strict=True)):
            return 0, 0
        results = [key]
        if part.quantity:
            problem, given = self._problem, self._given()
            steps = needed_steps(plan_for(problem.network, problem.training).steps, [part.quantity], given)
            with suppress(ArithmeticError):
                results += [
                    values[part.quantity] for values in Calculation(problem, steps, self._decimals).honest(given)
                ]
        return share_within(accepted_span(results, self._decimals), value), self.share_right(part, value)
