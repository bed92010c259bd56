"""The other orders in which a student may do a step's products and quotients. Each gives the same exact value."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from lstm_sym.algebra.nodes import MatrixProduct, Multiplication, Node, Num, Quotient, num
from lstm_sym.steps.step import Step


def _regrouped(node: Node) -> Node:
    """a×b/d → a×(b/d), (a×b)×c → a×(b×c), (A·B)·x → A·(B·x), and a×(b/d) → a×b/d"""
    if len(node.args) != 2:
        return node
    first, last = node.args
    if isinstance(node, Multiplication | Quotient) and isinstance(first, Multiplication):
        return Multiplication(first.args[0], node.rebuilt([first.args[1], last]))
    if isinstance(node, Multiplication) and isinstance(last, Multiplication | Quotient):
        return last.rebuilt([Multiplication(first, last.args[0]), last.args[1]])
    if isinstance(node, Multiplication) and isinstance(first, Quotient):
        return Quotient(Multiplication(first.args[0], last), first.args[1])
    if isinstance(node, MatrixProduct) and isinstance(first, MatrixProduct):
        return node.rebuilt([first.args[0], MatrixProduct(first.args[1], last)])
    return node


def _reordered(node: Node) -> Node:
    """a×b/d → (a/d)×b, (a×b)×c → (a×c)×b, and (a/d)×b → (b/d)×a"""
    if not isinstance(node, Multiplication | Quotient):
        return node
    first, last = node.args
    if isinstance(first, Multiplication):
        return Multiplication(node.rebuilt([first.args[0], last]), first.args[1])
    if isinstance(node, Multiplication) and isinstance(first, Quotient):
        return Multiplication(Quotient(last, first.args[1]), first.args[0])
    if isinstance(node, Multiplication) and isinstance(last, Quotient):
        return Multiplication(Quotient(first, last.args[1]), last.args[0])
    return node


def _by_reciprocal(node: Node) -> Node:
    """a/d → a×(1/d), unless d is a plain number, by which anyone divides"""
    if isinstance(node, Quotient) and not isinstance(node.args[1], Num):
        return Multiplication(node.args[0], Quotient(num(1), node.args[1]))
    return node


def rewritten_steps(steps: Sequence[Step], rule: Callable[[Node], Node]) -> dict[str, Step]:
    """The steps that the rule changes, by name."""
    changed = ((step, step.expression.rewritten(rule)) for step in steps)
    return {step.target.key: replace(step, expression=new) for step, new in changed if new != step.expression}


def other_orders(steps: Sequence[Step]) -> tuple[Mapping[str, Step], ...]:
    return tuple(filter(None, (rewritten_steps(steps, rule) for rule in (_regrouped, _reordered, _by_reciprocal))))
