"""A lecturer's own calculation, checked, and the drawing of numbers for it."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

import msgspec

from lstm_sym import limits
from lstm_sym.algebra.arrays import Array
from lstm_sym.algebra.nodes import Values, Var
from lstm_sym.algebra.rounding import EXACT, RoundingMode, fixed, unit
from lstm_sym.calculations.expressions import described, typed_name
from lstm_sym.calculations.givens import Given, read_given
from lstm_sym.calculations.steps import read_condition, read_steps
from lstm_sym.calculations.symbols import AS_TYPED
from lstm_sym.derivation.quantities import has_entry, split_entry, with_entries
from lstm_sym.document.maths import writer_for
from lstm_sym.errors import InputError, located, unknown
from lstm_sym.exercises.forms import Stream
from lstm_sym.steps.calculation import Calculation
from lstm_sym.steps.selection import with_shared_steps
from lstm_sym.steps.trace import trace

_MOST_DRAWS, _TRIAL_DRAWS = 2000, 40
# A range is too wide past this many units of the last decimal and this share of the answer.
_WIDE_UNITS, _WIDE_SHARE = 10, 20


class OwnCalculation(msgspec.Struct, omit_defaults=True):
    given: dict[str, Any]
    steps: list[str]
    ask: list[str] = []
    points: dict[str, float] = {}
    require: list[str] = []
    text: str = ""
    why: str = ""
    show_steps: bool = True
    minutes: int | None = None
    maths: bool = False


class CheckedCalculation:
    """A calculation whose names and shapes fit together. Making one raises InputError if they do not."""

    def __init__(self, own: OwnCalculation) -> None:
        self.givens: dict[str, Given] = {}
        for name, typed in own.given.items():
            with located(f"given '{name[:40]}'"):
                if typed_name(name).key in self.givens:
                    raise InputError("is given twice")
                self.givens[typed_name(name).key] = read_given(typed)
        procedure, shapes = read_steps(
            tuple(own.steps), tuple((name, each.shape) for name, each in self.givens.items())
        )
        self._shapes, self._step_names = dict(shapes), [step.target.key for step in procedure.steps]
        _require_distinct_symbols([*map(typed_name, own.given), *(step.target for step in procedure.steps)])
        self.asked = [self._quantity(name) for name in own.ask] or self._step_names
        self.points = {self._quantity(name): points for name, points in own.points.items()}
        self.procedure = with_entries(procedure, tuple(self.asked))
        self._texts = dict(zip(self._step_names, own.steps, strict=True))
        self._conditions = {text: read_condition(text, self._shapes) for text in own.require}

    def _quantity(self, typed: str) -> str:
        whole, places = split_entry(typed.replace(" ", ""))
        name = typed_name(whole)
        if name.key not in self._step_names:
            raise unknown("step", whole, self._step_names)
        shape = self._shapes[name.key]
        if places and not has_entry(shape, places):
            raise InputError(f"ask '{typed}': {name.key} is {described(shape)}, and entries are counted from 1")
        return (name.entry(*places) if places else name).key

    def draws(self, rng: Stream) -> Iterator[dict[str, Array]]:
        """Given values for which every step can be computed and every condition holds. Raises InputError if none do."""
        faults: Counter[str] = Counter()
        is_fixed = all(each.is_fixed for each in self.givens.values())
        while faults.total() < (1 if is_fixed else _MOST_DRAWS):
            known = {name: each.draw(rng.between) for name, each in self.givens.items()}
            if fault := self._fault(known):
                faults[fault] += 1
            else:
                faults.clear()
                yield known
        fault, times = faults.most_common(1)[0]
        raise InputError(fault if is_fixed else f"{fault} in {times:,} of {_MOST_DRAWS:,} draws, and no draw served")

    def _fault(self, known: Values) -> str:
        """Why these numbers will not do at any precision, or nothing if they will."""
        values = dict(known)
        for step in (step for step in self.procedure.steps if not step.target.is_entry):
            place = f"step '{self._texts[step.target.key]}'"
            try:
                values = trace([step], values, EXACT)
            except ArithmeticError:
                return f"{place} divides by 0, takes ln or a root of a number that has none, or overflows"
            if max(map(abs, values[step.target.key].entries)) >= limits.MAGNITUDE:
                return f"{place} overflows: it reaches {limits.MAGNITUDE:g}"
        for text, holds in self._conditions.items():
            try:
                is_met = holds(values)
            except ArithmeticError:
                is_met = False
            if not is_met:
                return f"require '{text}' does not hold"
        return ""

    def lost_in_rounding(self, known: Values, decimals: int) -> str:
        """What these decimals are too few for, or nothing if every asked value survives them."""
        calculation = Calculation.of(self.procedure, self.asked, (), decimals)
        try:
            traces = calculation.traces_by_rounding_mode(known)
        except ArithmeticError:
            return "a value is rounded to 0 and then divided by, or its ln is taken"
        for name in (step.target.key for step in with_shared_steps(calculation.steps, self.asked)):
            # Past 15 decimals there is only the noise of computing σ and tanh.
            true, span = fixed(traces[RoundingMode.NOTHING][name], 15), calculation.span(name, traces)
            if span.width() > max(_WIDE_UNITS * unit(decimals), max(map(abs, true.entries)) / _WIDE_SHARE):
                return f"honest ways of rounding disagree about {name}"
            if any(true.entries) and all(span.admits(true.each(lambda entry: entry * 0))):
                return f"{name} cannot be told from 0"
            for given, value in known.items():
                is_copy = value.shape == true.shape and value != true and all(span.admits(value))
                if is_copy and not self.givens[given].is_fixed:
                    return f"{name} cannot be told from {given}"
        return ""

    def require_enough_decimals(self, decimals: int) -> None:
        """Raises InputError if most draws would be lost in rounding. The few left would make a narrow exercise."""
        reasons = Counter(
            self.lost_in_rounding(known, decimals) for known in islice(self.draws(Stream("trial")), _TRIAL_DRAWS)
        )
        if reasons.pop("", 0) < _TRIAL_DRAWS / 2:
            raise InputError(
                f"at {decimals} decimals, {reasons.most_common(1)[0][0]}; raise `decimals`, or change the given values"
            )


def _require_distinct_symbols(names: list[Var]) -> None:
    printed_as: dict[str, Var] = {}
    for name in names:
        # h1 has a label and h(1) a timestep, which look alike on paper.
        symbol = re.sub(r"[()]", "", writer_for(AS_TYPED).symbol(name))
        if (other := printed_as.setdefault(symbol, name)) != name:
            raise InputError(f"{other.key} and {name.key} would be printed alike; rename one")
