"""Between our written-order nodes and ordinary SymPy, which does the algebra."""

from collections.abc import Callable, Mapping
from decimal import Decimal

import sympy

from lstm_sym.algebra import functions, nodes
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


def as_sympy_value(entries: tuple[Decimal, ...], shape: tuple[int, ...]) -> sympy.Expr:
    """A number as a Float, and a vector or matrix as a Matrix of them. A vector is a column."""
    floats = [sympy.Float(float(entry)) for entry in entries]
    return sympy.ImmutableMatrix(shape[0], len(floats) // shape[0], floats) if shape else floats[0]


def with_matrices(node: Node, symbols: Mapping[str, sympy.Expr]) -> sympy.Expr:
    """`node` as a SymPy matrix expression. `symbols` has a MatrixSymbol or a Symbol for each variable, by key."""
    if isinstance(node, Var):
        return symbols[node.key]
    if isinstance(node, Num):
        return as_sympy_value(*node.value) if node.value.shape else node.doit()
    args = [with_matrices(arg, symbols) for arg in node.args]
    matrices = [arg for arg in args if arg.is_Matrix]
    if not matrices or isinstance(node, nodes.Negated | nodes.MatrixProduct | nodes.Transposed):
        return args[0] * args[1] if isinstance(node, nodes.MatrixProduct) else node.ordinary(*args)
    match node:
        case nodes.Addition():
            ones = sympy.ImmutableMatrix.ones(*matrices[0].shape)
            return sympy.MatAdd(*(arg if arg.is_Matrix else arg * ones for arg in args))
        case nodes.Multiplication():
            product = sympy.HadamardProduct(*matrices) if matrices[1:] else matrices[0]
            return sympy.Mul(*(arg for arg in args if not arg.is_Matrix)) * product
        case functions.Entrywise():
            entry = sympy.Dummy("u")
            return matrices[0].applyfunc(sympy.Lambda(entry, node.ordinary(entry)))
    return _entry_by_entry(node, [list(arg.as_explicit()) if arg.is_Matrix else [arg] for arg in args])


def _entry_by_entry(node: Node, args: list[list[sympy.Expr]]) -> sympy.Expr:
    """The operations that SymPy has no matrix expression for. `args` are the entries of each argument."""
    match node:
        case nodes.Total():
            return sympy.Add(*args[0])
        case nodes.Joined():
            return sympy.ImmutableMatrix([entry for arg in args for entry in arg])
        case nodes.Slice():
            return sympy.ImmutableMatrix(args[0][args[1][0] - 1 : args[2][0]])
        case nodes.Quotient():
            return sympy.ImmutableMatrix([above / below for above, below in zip(*args, strict=True)])
        case functions.Softmax():
            powers = [sympy.exp(score) for score in args[0]]
            return sympy.ImmutableMatrix([power / sympy.Add(*powers) for power in powers])
    raise TypeError(f"{type(node).__name__} has no matrix form")
