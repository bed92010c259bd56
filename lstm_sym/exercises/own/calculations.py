"""A lecturer's own calculation: from `given`, `steps` and `ask` to an exercise."""

import re
from collections import Counter
from dataclasses import replace
from typing import Any

import msgspec

from lstm_sym.algebra.arranging import Entry
from lstm_sym.algebra.arrays import Array
from lstm_sym.algebra.functions import Softmax, UnitStep
from lstm_sym.algebra.nodes import Values
from lstm_sym.algebra.rounding import RoundingMode, printed, rounding, unit
from lstm_sym.algebra.working import value_of
from lstm_sym.calculations.expressions import described, typed_name
from lstm_sym.calculations.givens import Given, read_given
from lstm_sym.calculations.steps import read_condition, read_steps
from lstm_sym.calculations.symbols import AS_TYPED
from lstm_sym.derivation.quantities import split_entry, with_entries
from lstm_sym.document.blocks import Block, Chains, Paragraph, Text
from lstm_sym.document.maths import number
from lstm_sym.document.messages import messages
from lstm_sym.document.own_text import own_blocks, own_text
from lstm_sym.document.worked_trace import givens, step_chain
from lstm_sym.errors import InputError, located, unknown
from lstm_sym.exercises.calculating import AskedSteps
from lstm_sym.exercises.forms import Draw, Stream
from lstm_sym.exercises.model import Exercise
from lstm_sym.exercises.own.asking import with_points
from lstm_sym.steps.trace import trace

_MOST_DRAWS, _CAREFUL_DRAWS = 2000, 20
# A range is too wide past this many units of the last decimal and this share of the answer.
_WIDE_UNITS, _WIDE_SHARE = 10, 100
# {f} stands for a value, except where it is the argument of something in LaTeX: \frac{f}{g}, x^{f}.
_PLACEHOLDER = re.compile(r"(?<![}^_])(\\[A-Za-z]+)?\{([^{}]{1,40})\}")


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


class _Checked:
    """A calculation whose names and shapes fit together. Making one raises InputError if they do not."""

    def __init__(self, own: OwnCalculation) -> None:
        self.own = own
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
        self.asked = [self._quantity(name) for name in own.ask] or self._step_names
        self.points = {self._quantity(name): points for name, points in own.points.items()}
        self.procedure = with_entries(procedure, tuple(self.asked))
        self._conditions = {text: read_condition(text, self._shapes) for text in own.require}

    def _quantity(self, typed: str) -> str:
        whole, places = split_entry(typed.replace(" ", ""))
        name = typed_name(whole)
        if name.key not in self._step_names:
            raise unknown("step", whole, self._step_names)
        shape = self._shapes[name.key]
        if places and (
            len(places) != len(shape) or not all(1 <= at <= most for at, most in zip(places, shape, strict=True))
        ):
            raise InputError(f"ask '{typed}': {name.key} is {described(shape)}, and entries are counted from 1")
        return (name.entry(*places) if places else name).key

    def drawn(self, rng: Stream, decimals: int) -> dict[str, Array]:
        """Given values for which every step can be computed and every condition holds."""
        faults: Counter[str] = Counter()
        draws = 1 if all(each.is_fixed for each in self.givens.values()) else _MOST_DRAWS
        for _ in range(draws):
            known = {name: each.draw(rng.between) for name, each in self.givens.items()}
            if not (fault := self._fault(known, decimals)):
                return known
            faults[fault] += 1
        fault, times = faults.most_common(1)[0]
        raise InputError(fault if draws == 1 else f"{fault} in {times:,} of {draws:,} draws, and no draw served")

    def _fault(self, known: Values, decimals: int) -> str:
        """Why these numbers will not do, or nothing if they will."""
        for mode in sorted(RoundingMode, key=lambda mode: mode != RoundingMode.PRODUCTS):
            values = dict(known)
            for step, text in zip(
                (step for step in self.procedure.steps if not step.target.roles), self.own.steps, strict=True
            ):
                try:
                    values = trace([step], values, rounding(mode, decimals))
                except ArithmeticError:
                    return f"step '{text}' divides by 0, takes ln or a root of a number that has none, or overflows"
            for text, holds in self._conditions.items() if mode <= RoundingMode.PRODUCTS else ():
                try:
                    is_met = holds(values)
                except ArithmeticError:
                    is_met = False
                if not is_met:
                    return f"require '{text}' does not hold"
        return ""

    def filled(self, text: str, known: Values) -> tuple[str, set[str]]:
        """The text with each {name} replaced by its value, and the names that it so gives."""
        told: set[str] = set()

        def value(found: re.Match[str]) -> str:
            name = next(
                (key for typed, key in zip(self.own.given, self.givens, strict=True) if typed == found[2].strip()), None
            )
            if name is None or found[1]:
                return found[0]
            told.add(name)
            return str(known[name].nested(number)).replace("'", "")

        return _PLACEHOLDER.sub(value, text), told


def check_calculation(own: OwnCalculation) -> None:
    """Raises InputError for any fault that shows before the sheets are drawn."""
    checked = _Checked(own)
    known = checked.drawn(Stream("trial"), 4)
    for text in (own.text, own.why):
        filled, _ = checked.filled(text, known)
        own_blocks(filled, own.maths)
        prose = " ".join(filled.split("$")[::2]) if own.maths else filled
        if misspelt := re.search(r"\{([^\W\d]\w{0,20})\}", re.sub(r"`[^`]*`", "", prose)):
            raise unknown("given value", misspelt[1], checked.givens)


def own_calculation(draw: Draw) -> Exercise:
    own = msgspec.convert(draw.own, OwnCalculation)
    checked, say = _Checked(own), messages(draw.say.lang, AS_TYPED)
    draw = replace(draw, say=say)
    for _ in range(_CAREFUL_DRAWS):
        known = checked.drawn(draw.rng, draw.decimals)
        question = AskedSteps(draw, checked.procedure, checked.asked, known)
        if _is_clear(question):
            break
    text, told = checked.filled(own.text, known)
    statement = own_blocks(text, own.maths)
    # Equations need every name, even one that the text gives only as a number.
    listed = [each for each in question.inputs if own.show_steps or each.key not in told]
    if own.show_steps:
        equations = [
            [say.maths.symbol(step.target), say.maths.write(step.expression)]
            for step in question.steps
            if not step.target.roles
        ]
        statement.append(Chains(equations))
    words = [*_notes(question, own.show_steps), say("backprop.compute")]
    statement.append(Paragraph(" ".join([*words, say("given")] if listed else words)))
    if listed:
        statement.append(givens([listed], known, say))
    solution: list[Block] = [Chains([step_chain(step, question.key, draw.decimals, say) for step in question.steps])]
    if listed != question.inputs:
        solution.insert(0, givens([question.inputs], known, say))
    return Exercise(
        minutes=own.minutes or 1 + question.minutes,
        steps=own.steps,
        given={name: value.nested(printed) for name, value in known.items()},
        statement=statement,
        parts=with_points(question.parts(), checked.points),
        solution=solution,
        why=own_text(checked.filled(own.why, known)[0], own.maths),
    )


def _is_clear(question: AskedSteps) -> bool:
    """Whether honest ways of rounding agree closely, and no `step` is taken of exactly 0."""
    least = _WIDE_UNITS * unit(question.draw.decimals)
    for step in question.asked:
        width = question.calculation.span(step.target.key, question.traces).width()
        if width > max(least, max(map(abs, question.key[step.target.key].entries)) / _WIDE_SHARE):
            return False
    thresholds = (
        node.args[0] for step in question.steps for node in step.expression.walk() if isinstance(node, UnitStep)
    )
    return all(all(value_of(each, question.key).entries) for each in thresholds)


def _notes(question: AskedSteps, shows_steps: bool) -> list[Text]:
    """What the statement's less usual signs mean."""
    shown = [node for step in question.steps for node in step.expression.walk() if shows_steps or step.target.roles]
    say, notes = question.draw.say, []
    if any(isinstance(node, UnitStep) for node in shown):
        notes.append(say("own.step"))
    if any(isinstance(node, Softmax) and len(value_of(node.args[0], question.key).shape) == 2 for node in shown):
        notes.append(say("own.softmax-by-row"))
    if any(isinstance(node, Entry) for node in shown):
        notes.append(say("own.entry"))
    return notes
