"""From written-order nodes to ordinary SymPy, for `diff`, `expand` and the public interface."""

from collections.abc import Callable
from typing import Any

import sympy

from lstm_sym.algebra import nodes
from lstm_sym.algebra.nodes import Node, Num, Var


class sigma(sympy.Function):
    """The logistic function, whose derivative is written with its own value."""

    def fdiff(self, argindex: int = 1) -> sympy.Expr:
        return self * (1 - self)

    def _eval_evalf(self, precision: int) -> sympy.Expr:
        return (1 / (1 + sympy.exp(-self.args[0])))._eval_evalf(precision)


class relu(sympy.Function):
    def fdiff(self, argindex: int = 1) -> sympy.Expr:
        return sympy.Heaviside(self, 0)

    def _eval_evalf(self, precision: int) -> sympy.Expr:
        return sympy.Max(0, self.args[0])._eval_evalf(precision)


ORDINARY: dict[type[Node], Callable[..., Any]] = {
    nodes.Addition: sympy.Add,
    nodes.Negated: lambda term: -term,
    nodes.Multiplication: sympy.Mul,
    nodes.Hadamard: sympy.Mul,
    nodes.MatrixProduct: sympy.Mul,
    nodes.Sigmoid: sigma,
    nodes.Tanh: sympy.tanh,
    nodes.Relu: relu,
}


def by_name(node: Node) -> sympy.Expr | None:
    """A weight or size as a Symbol, a state as a function of t."""
    if not isinstance(node, Var):
        return None
    if node.step is None:
        return sympy.Symbol(node.name)
    return sympy.Function(node.name)(sympy.Symbol("t") + node.step)


def lowered(node: Node, leaf: Callable[[Node], sympy.Expr | None] = by_name) -> sympy.Expr:
    """`node` read as for one unit, so that every product is an ordinary one.

    `leaf` gives the symbol for each node that is not to be opened.
    """
    symbol = leaf(node)
    if symbol is not None:
        return symbol
    if isinstance(node, Num):
        return sympy.Rational(*node.value.entries[0].as_integer_ratio())
    return ORDINARY[type(node)](*(lowered(arg, leaf) for arg in node.args))
