"""What the exercises that compute values share: from a problem and the values asked, to parts and working."""

from collections.abc import Collection, Sequence
from decimal import Decimal
from functools import cached_property
from math import ceil
from typing import Any

from lstm_sym.algebra.arrays import Array
from lstm_sym.algebra.nodes import Values, var
from lstm_sym.algebra.rounding import MARGIN, Span, printed, unit
from lstm_sym.derivation.calculation import Calculation
from lstm_sym.derivation.forward import Step
from lstm_sym.derivation.selection import inputs_of, needed_steps, operations, with_shared_steps
from lstm_sym.derivation.solution import Solved
from lstm_sym.document.blocks import Block, Paragraph, Text
from lstm_sym.document.maths import in_prose, symbol
from lstm_sym.document.worked_trace import given_rows, givens, worked_steps
from lstm_sym.exercises.forms import Draw, Redraw
from lstm_sym.exercises.model import Accept, Exercise, Part, WrongAnswer
from lstm_sym.exercises.numbers import require_telling_values
from lstm_sym.exercises.tasks import Table
from lstm_sym.networks.problem import read_problem

SECONDS_PER_OPERATION = 9
# The honest ways of rounding may differ by this many units of the last decimal.
MOST_DRIFT = 5
_KINDS = ("number", "vector", "matrix")


def decimal_part(prompt: Text, answer: Array, span: Span, **details: Any) -> Part:
    return Part(
        kind=_KINDS[len(answer.shape)],
        prompt=prompt,
        answer=answer.nested(printed),
        accept=Accept(span.low.nested(printed), span.high.nested(printed)),
        points=len(answer.entries),
        **details,
    )


def solved_for(draw: Draw, problem: Table) -> Solved:
    solved = Solved(read_problem(problem), draw.decimals)
    try:
        require_telling_values(draw, solved.plan.steps, solved.key)
    except ZeroDivisionError:
        raise Redraw from None
    return solved


class Asking:
    """Some values of a solved problem, asked when the values in `given` are printed."""

    def __init__(self, draw: Draw, solved: Solved, asked: Collection[str], given: Collection[str] = ()) -> None:
        self.draw, self.solved = draw, solved
        self.steps = needed_steps(solved.plan.steps, asked, given)
        self.inputs = inputs_of(self.steps)
        self.given = {each.key: solved.key[each.key].nested(printed) for each in self.inputs if each.key in given}
        self.asked = with_shared_steps(self.steps, asked)
        self.known = solved.problem.given | {each.key: solved.key[each.key] for each in self.inputs}
        self.calculation = Calculation(solved.problem, self.steps, draw.decimals)

    @cached_property
    def traces(self) -> list[Values]:
        """Every honest result. A student may also work the given values out afresh."""
        return [*self.calculation.traces_by_rounding_mode(self.known), *([self.solved.exact] if self.given else [])]

    def _idle(self, step: Step) -> Array:
        """What a student could write without doing the step."""
        if step.stage == "update":
            return self.known[var(step.target.name, None, step.target.scope).key]
        entries, shape = self.solved.key[step.target.key]
        return Array((Decimal(0),) * len(entries), shape)

    def parts(self) -> list[Part]:
        least = (10 if self.draw.decimals > 3 else MARGIN) * unit(self.draw.decimals)
        for step in self.asked:  # before anything costly: most draws that fail, fail here
            changes = map(Decimal.__sub__, self.solved.key[step.target.key].entries, self._idle(step).entries)
            self.draw.prefer(step.stage == "forward" or all(abs(change) >= least for change in changes))
        spans = {step.target.key: self._span(step) for step in self.asked}
        mistakes: dict[str, list[WrongAnswer]] = {key: [] for key in spans}
        for mistake, values in self.calculation.mistaken_keys(self.known):
            shown = [key for key, span in spans.items() if not all(span.admits(values[key]))]
            self.draw.prefer(bool(shown) or all(values[key] == self.solved.key[key] for key in spans))
            for key in shown:
                answer = WrongAnswer(mistake, values[key].nested(printed))
                mistakes[key] += [answer] * (answer not in mistakes[key])
        return [
            decimal_part(
                in_prose(symbol(step.target)), self.solved.key[key], spans[key], quantity=key, mistakes=mistakes[key]
            )
            for step, key in zip(self.asked, spans, strict=True)
        ]

    def _span(self, step: Step) -> Span:
        span = self.calculation.span(step.target.key, self.traces)
        self.draw.require(span.width() <= (MOST_DRIFT + 2 * MARGIN) * unit(self.draw.decimals))
        shows = not any(span.admits(self._idle(step)))
        self.draw.require(shows or (step.stage == "forward" and not self.draw.choosy))
        return span

    def shown(self) -> Block:
        return givens(given_rows(self.inputs, self.solved.problem.network), self.known)

    def exercise(self, problem: Table, intro: Text, why: Text, notes: Sequence[Text] = ()) -> Exercise:
        solved, say = self.solved, self.draw.say
        parts = self.parts()
        return Exercise(
            minutes=1 + ceil(operations(self.steps, solved.key) * SECONDS_PER_OPERATION / 60),
            problem=problem,
            given=self.given,
            statement=[
                Paragraph(" ".join([intro, *conventions(self.draw, problem), *notes, say("given")])),
                self.shown(),
            ],
            parts=parts,
            solution=worked_steps(self.steps, solved.key, solved.decimals, solved.problem.network, say),
            why=why,
        )


def conventions(draw: Draw, problem: Table) -> list[Text]:
    options = {layer["reset_after"] for layer in problem["layers"] if "reset_after" in layer}
    return [draw.say("forward.reset-after" if reset_after else "forward.reset-before") for reset_after in options]
