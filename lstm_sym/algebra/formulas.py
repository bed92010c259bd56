"""Formulas in sizes: as SymPy polynomials, and in Python's syntax as quiz.json stores them, (m+n+1)*4*n."""

import ast
from math import prod

import sympy
from sympy.polys.rings import PolyElement

from lstm_sym.algebra.nodes import Addition, Multiplication, Node, Num, Var, num, var

# A layer's inputs, units and projection, the outputs, and the timesteps that one mistake multiplies by.
_LETTERS = ("m", "n", "p", "k", "T")
POLYNOMIALS = sympy.ring(_LETTERS, sympy.ZZ)[0]
SIZES = dict(zip(_LETTERS, POLYNOMIALS.gens, strict=True))


def polynomial_of(formula: Node) -> PolyElement:
    """A formula of sums and products multiplied out, so that two spellings of it are equal."""
    if isinstance(formula, Var):
        return SIZES[formula.name]
    if isinstance(formula, Num):
        return POLYNOMIALS(int(formula.value.entries[0]))
    return (sum if isinstance(formula, Addition) else prod)(map(polynomial_of, formula.args))


def python_syntax(formula: Node) -> str:
    """For a formula of sums and products."""
    if not formula.args:
        return str(formula.doit())
    sign = "+" if isinstance(formula, Addition) else "*"
    return sign.join(
        f"({python_syntax(arg)})" if isinstance(arg, Addition) else python_syntax(arg) for arg in formula.args
    )


def stored_formula(text: str) -> Node:
    """The reverse of `python_syntax`."""
    return _node(ast.parse(text, mode="eval").body)


def _node(tree: ast.expr) -> Node:
    match tree:
        case ast.Name(name):
            return var(name)
        case ast.Constant(int() as value):
            return num(value)
        case ast.BinOp(left, ast.Add() | ast.Mult() as sign, right):
            kind = Addition if isinstance(sign, ast.Add) else Multiplication
            first = _node(left)
            # Python reads a+b+c as (a+b)+c; brackets that were written start further right than the whole.
            is_run = type(first) is kind and left.col_offset == tree.col_offset
            return kind(*(first.args if is_run else [first]), _node(right))
    raise ValueError(f"{ast.unparse(tree)} is not a formula of sums and products")
