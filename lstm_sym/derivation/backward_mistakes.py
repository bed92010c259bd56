"""Mistakes in the backward pass. Each is an id and a rewrite of one step's expression."""

from collections.abc import Callable

from lstm_sym.algebra.functions import Square, Tanh
from lstm_sym.algebra.nodes import Addition, Hadamard, Negated, Node, Var, added
from lstm_sym.steps.step import Step


def _terms(step: Step) -> tuple[Node, ...]:
    return step.expression.args if isinstance(step.expression, Addition) else (step.expression,)


def _flipped_error(step: Step) -> Node:
    """y − target → target − y"""

    def flip(node: Node) -> Node:
        if isinstance(node, Addition) and len(node.args) == 2 and isinstance(node.args[1], Negated):
            subtracted = node.args[1].args[0]
            if isinstance(subtracted, Var) and subtracted.name == "target":
                return Addition(subtracted, Negated(node.args[0]))
        return node

    return step.expression.rewritten(flip) if step.stage == "backward" else step.expression


def _no_slope(step: Step) -> Node:
    """δnet = δf ⊙ f ⊙ (1 − f) → δf"""
    is_net = "net" in step.target.roles and isinstance(step.expression, Hadamard)
    return step.expression.args[0] if is_net and step.reads[0].roles else step.expression


def _no_tanh_slope(step: Step) -> Node:
    """δh ⊙ o ⊙ (1 − tanh(C)²) → δh ⊙ o"""

    def is_slope(factor: Node) -> bool:
        return any(isinstance(node, Square) and isinstance(node.args[0], Tanh) for node in factor.walk())

    def drop(node: Node) -> Node:
        kept = [factor for factor in node.args if not is_slope(factor)] if isinstance(node, Hadamard) else []
        if not kept:
            return node
        return Hadamard(*kept) if len(kept) > 1 else kept[0]

    return step.expression.rewritten(drop)


def _no_later_gradient(step: Step) -> Node:
    """δC(t) = δC(t+1) ⊙ f(t+1) + δh(t) ⊙ … → δh(t) ⊙ …"""
    target = step.target

    def is_from_another_timestep(read: Var) -> bool:
        return bool(read.roles) and read.scope == target.scope and read.step not in (target.step, None)

    now = [term for term in _terms(step) if not any(map(is_from_another_timestep, term.variables()))]
    return added(now) if step.stage == "backward" and now else step.expression


def _last_step_only(step: Step) -> Node:
    """Σ over t → its last term"""
    return _terms(step)[-1] if step.stage == "gradient" else step.expression


def _ascent(step: Step) -> Node:
    """W − η×gradient → W + η×gradient"""
    if step.stage != "update":
        return step.expression
    weight, subtracted = step.expression.args
    return Addition(weight, *subtracted.args)


def _no_learning_rate(step: Step) -> Node:
    """W − η×gradient → W − gradient"""
    return Addition(step.reads[0], Negated(step.reads[-1])) if step.stage == "update" else step.expression


STEP_RULES: dict[str, Callable[[Step], Node]] = {
    "flipped-error": _flipped_error,
    "no-slope": _no_slope,
    "no-tanh-slope": _no_tanh_slope,
    "no-later-gradient": _no_later_gradient,
    "last-step-only": _last_step_only,
    "ascent": _ascent,
    "no-learning-rate": _no_learning_rate,
}
