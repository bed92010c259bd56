"""A problem solved: unrounded, and as the key rounds it."""

from decimal import DecimalException
from functools import cached_property

from lstm_sym import limits
from lstm_sym.algebra.arrays import Array, matrix
from lstm_sym.algebra.nodes import Values
from lstm_sym.algebra.rounding import EXACT, RoundingMode, fixed, rounding
from lstm_sym.derivation.count import count_layers
from lstm_sym.derivation.forward import Plan, unroll
from lstm_sym.derivation.trace import trace
from lstm_sym.errors import InputError
from lstm_sym.networks.network import Network
from lstm_sym.networks.problem import Problem, Training


def plan_for(network: Network, training: Training | None) -> Plan:
    if training is None:
        return unroll(network)
    from lstm_sym.derivation.backward import training_plan

    return training_plan(network, training)


class Solved:
    def __init__(self, problem: Problem, decimals: int) -> None:
        self.problem = problem
        self.counts = count_layers(problem.network)
        self.plan = plan_for(problem.network, problem.training) if problem.given else Plan((), ())
        self.decimals = decimals

    @cached_property
    def exact(self) -> Values:
        return trace(self.plan.steps, self.problem.given, EXACT)

    @cached_property
    def key(self) -> Values:
        return trace(self.plan.steps, self.problem.given, rounding(RoundingMode.PRODUCTS, self.decimals))

    def quantities(self, values: Values) -> dict[str, Array]:
        """What was computed, by name, without what was given."""
        found = {step.target.key: values[step.target.key] for step in self.plan.steps}
        outputs = [values[output.key] for output in self.plan.outputs]
        if outputs:
            is_sequence = self.problem.network.layers[-1].returns_sequence
            found["output"] = matrix(output.entries for output in outputs) if is_sequence else outputs[0]
        return found

    def unrounded(self, name: str) -> Array:
        """The true value, rounded only to be printed."""
        return fixed(self.exact[name], self.decimals)


def solve_problem(problem: Problem, decimals: int) -> Solved:
    """For numbers that nobody vetted. Takes more decimals where rounding would lead to ln 0."""
    for places in range(decimals, limits.SOLVE_DECIMALS.stop):
        solved = Solved(problem, places)
        try:
            _ = solved.exact, solved.key
        except ZeroDivisionError:
            if "exact" not in vars(solved):
                break
        except DecimalException:
            raise InputError("its values explode: they grow past 60 digits") from None
        else:
            return solved
    raise InputError(
        "cross-entropy needs outputs above 0, and a sigmoid's below 1; "
        "end with a softmax or sigmoid layer that does not saturate"
    )
