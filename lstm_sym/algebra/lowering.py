"""Between our written-order nodes and ordinary SymPy, which does the algebra."""

from collections.abc import Callable

import sympy

from lstm_sym.algebra import arranging, functions, nodes
from lstm_sym.algebra.nodes import Node, Num, Var, added, num, var


def by_name(node: Node) -> sympy.Expr | None:
    """A weight or size as a Symbol, and a state as a function of t."""
    if not isinstance(node, Var):
        return None
    if node.step is None:
        return sympy.Symbol(node.name)
    return sympy.Function(node.name)(sympy.Symbol("t") + node.step)


def lowered(node: Node, leaf: Callable[[Node], sympy.Expr | None] = by_name) -> sympy.Expr:
    """`node` in ordinary SymPy, read as for one unit, so that every product is a plain one.

    `leaf` gives the symbol for each node that is not to be opened.
    """
    if (symbol := leaf(node)) is not None:
        return symbol
    return node.doit() if isinstance(node, Num) else node.ordinary(*(lowered(arg, leaf) for arg in node.args))


def multiplied_out(polynomial: sympy.Poly, product: type[nodes.Multiplication] = nodes.Multiplication) -> Node:
    """A polynomial of degree 2 at most in each size, term by term: 4×m×n + 4×n² + 4×n."""
    terms: list[Node] = []
    for powers, coefficient in polynomial.terms():
        factors: list[Node] = [
            var(size.name) if power == 1 else functions.Square(var(size.name))
            for size, power in zip(polynomial.gens, powers, strict=True)
            if power
        ]
        if coefficient != 1 or not factors:
            factors.insert(0, num(int(coefficient)))
        terms.append(product(*factors) if factors[1:] else factors[0])
    return added(terms)


def with_matrices(node: Node, matrices: Callable[[Var], sympy.Matrix]) -> sympy.Matrix:
    """`node` as a SymPy matrix, written out entry by entry. A vector is a column, and a number 1×1."""
    if isinstance(node, Var):
        return matrices(node)
    if isinstance(node, Num):
        return sympy.Matrix([[sympy.Rational(str(entry)) for entry in row] for row in node.value.rows()])
    first, *others = args = [with_matrices(arg, matrices) for arg in node.args]
    match node:
        case nodes.MatrixProduct():
            return first * others[0]
        case nodes.Transposed():
            return first.T
        case nodes.Total():
            return sympy.Matrix([sympy.Add(*first)])
        case arranging.Joined():
            return sympy.Matrix.vstack(*args)
        case arranging.SideBySide():
            return sympy.Matrix.hstack(*args)
        case arranging.Slice():
            return first[others[0][0] - 1 : others[1][0], :]
        case arranging.Column():
            return first[:, others[0][0] - 1]
        case functions.Softmax():
            return first.applyfunc(sympy.exp) / sympy.Add(*first.applyfunc(sympy.exp))
    # The rest go entry by entry, and a single number stands for every entry.
    largest = max(args, key=len)
    entries = [node.ordinary(*(arg[place % len(arg)] for arg in args)) for place in range(len(largest))]
    return sympy.Matrix(*largest.shape, entries)
