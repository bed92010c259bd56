"""What follows from a student's own earlier answers, so that one slip costs once."""

from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import Any

from lstm_sym.algebra.arrays import Array, from_nested
from lstm_sym.algebra.nodes import Hadamard, num
from lstm_sym.algebra.rounding import Span, Way, accepted_span, rounded, rounding, unit
from lstm_sym.algebra.working import value_of
from lstm_sym.derivation.calculation import Calculation
from lstm_sym.derivation.forward import Step
from lstm_sym.derivation.selection import needed_steps
from lstm_sym.derivation.solution import plan_for
from lstm_sym.derivation.trace import trace
from lstm_sym.exercises.model import DECIMAL_KINDS, LETTERS, Exercise, Part
from lstm_sym.marking.judging import is_near, key_span
from lstm_sym.networks.network import Network
from lstm_sym.networks.problem import Problem, Training, read_problem

_TRIVIAL = (0, 1, -1)
# Units of the last decimal. Honest roundings never differ by this much, so one trace can rule a value out.
_FAR = 60


def _is_trivial(entry: Decimal, key: Decimal, decimals: int) -> bool:
    """0 and ±1 make the later steps trivial, so they are not carried unless the key has them too."""
    return rounded(entry, decimals) in _TRIVIAL and rounded(entry, decimals) != key


@lru_cache(maxsize=4096)
def _route(
    network: Network, training: Training | None, name: str, known: frozenset[str]
) -> tuple[list[Step], list[tuple[str, Any]]]:
    """The steps from the `known` values to `name`: right, and as each mistake would have them."""
    steps = needed_steps(plan_for(network, training).steps, [name], known)
    mistaken = Calculation(Problem(network, {}, training), steps, 0).mistaken()
    return steps, [(mistake, calculation.steps) for mistake, calculation in mistaken]


class OwnWork:
    """One student's way through one exercise. Call `record` for each part in turn."""

    def __init__(self, exercise: Exercise, decimals: int) -> None:
        self._exercise, self._decimals = exercise, decimals
        self._entries: list[tuple[Part, Any, float]] = []

    def record(self, part: Part, value: Any, score: float) -> None:
        """`value` is None for an answer that is missing or unreadable."""
        self._entries.append((part, value, score))

    def _carried(self, place: int) -> Any:
        part, value, score = self._entries[place]
        if score == part.points:
            return value  # even a 0 or ±1, since it was earned
        if part.kind not in DECIMAL_KINDS:
            return part.answer if value is None or value in _TRIVIAL else value
        key = from_nested(part.answer)
        if value is None:
            return key
        pairs = zip(value.entries, key.entries, strict=True)
        return Array(tuple(true if _is_trivial(own, true, self._decimals) else own for own, true in pairs), key.shape)

    @cached_property
    def _problem(self) -> Problem:
        return read_problem(self._exercise.problem)

    @cached_property
    def _known(self) -> dict[str, Array]:
        return self._given()

    def _given(self) -> dict[str, Array]:
        return self._problem.given | {name: from_nested(value) for name, value in self._exercise.given.items()}

    def _route_to(self, part: Part) -> tuple[list[Step], list[tuple[str, Any]], dict[str, Array]]:
        known = self._known
        for place, (earlier, _, _) in enumerate(self._entries):
            if earlier.quantity and earlier.kind in DECIMAL_KINDS and earlier.quantity not in known:
                known[earlier.quantity] = self._carried(place)
        return *_route(self._problem.network, self._problem.training, part.quantity or "", frozenset(known)), known

    def behind_a_dot(self, part: Part, key: Any) -> Any:
        """A marker's dot hides the student's digits. After a slip, the likeliest are those that follow from it."""
        has_slipped = any(value is not None and score < each.points for each, value, score in self._entries)
        if not has_slipped or not part.quantity or part.kind not in DECIMAL_KINDS:
            return key
        steps, _, known = self._route_to(part)
        try:
            own = Calculation(self._problem, steps, self._decimals).as_key(known)[part.quantity]
        except ArithmeticError:
            return key
        return own if all(key_span(part).admits(own)) else key

    def share_right(self, part: Part, value: Any) -> float:
        """How much of `value` is right, given the earlier answers."""
        if not any(earlier is not None for _, earlier, _ in self._entries):
            return 0
        if part.kind not in DECIMAL_KINDS:
            return part.follows is not None and value == self._derived(part)
        try:
            span = self._product_span(part) if part.follows else self._traced_span(part, value)
        except ArithmeticError:
            return 0  # the student's own values lead to ln 0, or explode
        if span is None:
            return 0
        keys = from_nested(part.answer).entries
        # A huge earlier value saturates every gate, and a guess of 0 or ±1 would then fit.
        guessed = (
            _is_trivial(own, key, self._decimals) and abs(own - key) > 0.2
            for own, key in zip(value.entries, keys, strict=True)
        )
        return sum(fits and not guess for fits, guess in zip(span.admits(value), guessed, strict=True)) / len(keys)

    def _traced_span(self, part: Part, value: Array) -> Span | None:
        if not part.quantity:
            return None
        steps, _, known = self._route_to(part)
        calculation = Calculation(self._problem, steps, self._decimals)
        expected = calculation.as_key(known)[part.quantity]
        pairs = zip(value.entries, expected.entries, strict=True)
        if all(abs(own - true) > _FAR * unit(self._decimals) * max(Decimal(1), abs(true)) for own, true in pairs):
            return None
        return calculation.span(part.quantity, calculation.honest(known))

    def _product_span(self, part: Part) -> Span:
        assert part.follows is not None
        product = Hadamard(*(num(self._carried(place)) for place in part.follows.of))
        return accepted_span([value_of(product, {}, rounding(way, self._decimals)) for way in Way], self._decimals)

    def _derived(self, part: Part) -> Any:
        assert part.follows is not None
        if part.follows.rule == "sum":
            errors = (
                factor * (self._carried(place) - self._entries[place][0].answer)
                for place, factor in part.follows.of.items()
            )
            return part.answer + sum(errors)
        (place,) = part.follows.of
        chances = self._carried(place).entries
        # Any guess agrees with some list of numbers, so the list must be partly right or at least sum to 1.
        is_earnest = self._entries[place][2] > 0 or abs(sum(chances) - 1) <= 3 * unit(self._decimals)
        return LETTERS[chances.index(max(chances))] if is_earnest and chances.count(max(chances)) == 1 else None

    def mistakes_that_fit(self, part: Part, value: Any) -> Iterator[str]:
        """Those that lead from the earlier answers to `value`."""
        if part.kind in DECIMAL_KINDS and part.quantity:
            _, mistaken, known = self._route_to(part)
            for mistake, steps in mistaken:
                try:
                    wrong = trace(steps, known, rounding(Way.PRODUCTS, self._decimals))[part.quantity]
                except ArithmeticError:
                    continue
                if is_near(value, wrong, self._decimals):
                    yield mistake
