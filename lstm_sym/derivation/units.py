"""Finding the number of units from a count of parameters."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import sympy

from lstm_sym.algebra.formulas import polynomial_of
from lstm_sym.algebra.functions import Square, SquareRoot
from lstm_sym.algebra.lowering import multiplied_out
from lstm_sym.algebra.nodes import Addition, Monomial, Multiplication, Negated, Node, Quotient, num

_UNITS, _TOTAL = sympy.symbols("n P")
_COEFFICIENTS = sympy.symbols("a b c")


class UnitsFound(NamedTuple):
    """The number of units that gives a parameter count, and the working that finds it."""

    polynomial: Node  # the count with every size but n put in, as in 4n² + 12n
    stages: list[Node]  # the root, worked out
    units: int


@lru_cache(maxsize=4)
def _roots(degree: int) -> tuple[sympy.Expr, ...]:
    """The roots of a·n² + b·n + c = P, or of b·n + c = P. Solved once in letters, since every sheet needs them."""
    polynomial = sympy.Poly(_COEFFICIENTS[-degree - 1 :], _UNITS).as_expr()
    return tuple(sympy.solve(polynomial - _TOTAL, _UNITS, check=False, simplify=False))


def solve_for_units(formula: Node, sizes: Mapping[str, int], total: int) -> UnitsFound:
    """The positive n at which `formula` equals `total`, when its other letters have these `sizes`."""
    numbers = {letter: num(size) for letter, size in sizes.items()}
    polynomial = sympy.Poly(polynomial_of(formula.substituted(numbers)).as_expr(), _UNITS)
    a, b, c = (int(polynomial.nth(power)) for power in (2, 1, 0))
    values = {
        symbol: sympy.Integer(value) for symbol, value in zip((*_COEFFICIENTS, _TOTAL), (a, b, c, total), strict=True)
    }
    units = int(max(root.xreplace(values) for root in _roots(polynomial.degree())))
    stages: list[Node] = [Quotient(num(total - c), num(b))]
    if a:
        root = SquareRoot(Addition(Square(num(b)), Multiplication(num(4), num(a), num(total - c))))
        stages = [
            Quotient(Addition(Negated(num(b)), root), Multiplication(num(2), num(a))),
            Quotient(Addition(Negated(num(b)), num(int(root.doit()))), num(2 * a)),
        ]
    return UnitsFound(multiplied_out(polynomial, Monomial), stages, units)
