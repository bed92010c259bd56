"""Formulas in sizes as quiz.json stores them, in Python's syntax: (m+n+1)*4*n."""

import ast
from functools import lru_cache

import sympy

from lstm_sym.algebra.lowering import lowered
from lstm_sym.algebra.nodes import Addition, Multiplication, Node, num, var

SIZES = sympy.symbols("m n k T")


@lru_cache(maxsize=1024)
def polynomial_in_sizes(formula: Node) -> sympy.Poly:
    """The formula multiplied out, so that two spellings of it are equal."""
    return sympy.Poly(lowered(formula), *SIZES, domain=sympy.QQ)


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
