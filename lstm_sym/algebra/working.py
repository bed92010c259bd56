"""A worked line: put the numbers into an expression, then reduce it, innermost first."""

from decimal import localcontext

from lstm_sym.algebra.arranging import Column, Entry
from lstm_sym.algebra.arrays import Array
from lstm_sym.algebra.nodes import Addition, Multiplication, Negated, Node, Num, Total, Transposed, Values, Var, num
from lstm_sym.algebra.rounding import CONTEXT, EXACT, Rounding


def value_of(expression: Node, values: Values, rounding: Rounding = EXACT) -> Array:
    """Evaluates an expression, whatever the caller's decimal context."""
    with localcontext(CONTEXT):
        return expression.evaluate(values, rounding)


def with_numbers(expression: Node, values: Values) -> Node:
    """The expression with each variable's value in its place."""

    def put_in(node: Node) -> Node:
        if isinstance(node, Var):
            return num(values[node.key])
        if isinstance(node, Transposed | Entry | Column) and isinstance(node.args[0], Num):
            return num(node.evaluate(values, EXACT))
        return node

    return expression.rewritten(put_in)


def reductions(expression: Node, values: Values, rounding: Rounding = EXACT) -> list[Node]:
    """The stages of a worked line, from the numbers put in to the result: 0.7×2 + 1, then 1.4 + 1, then 2.4."""
    stages = [with_numbers(expression, values)]
    with localcontext(CONTEXT):
        while not isinstance(stages[-1], Num):
            stages.append(_reduced(stages[-1], rounding))
    return stages


def _is_number(node: Node, parent: Node) -> bool:
    # Subtracting takes no stage of its own.
    subtracted = isinstance(parent, Addition) and isinstance(node, Negated)
    return isinstance(node.args[0] if subtracted else node, Num)


def _reduced(node: Node, rounding: Rounding) -> Node:
    """One stage further: each operation whose operands are all numbers is done."""
    if isinstance(node, Total) and isinstance(node.args[0], Num) and len(node.args[0].value.entries) == 1:
        return num(node.evaluate({}, EXACT))  # prints just as it did, so it takes no stage
    if all(_is_number(arg, node) for arg in node.args):
        result, exact = node.evaluate({}, rounding), node.evaluate({}, EXACT)
        # What needed no rounding stays short: 0.7×2 is 1.4, not 1.4000.
        entries = (
            each.normalize() if each == true else each for each, true in zip(result.entries, exact.entries, strict=True)
        )
        return num(Array(tuple(entries), result.shape))
    args = [arg if _is_number(arg, node) else _reduced(arg, rounding) for arg in node.args]
    if type(node) is Multiplication and len(args) == 2 and args[1] == num(1) and rounding is EXACT:
        return args[0]  # in a count, (10+1)×1 goes straight to 11
    return node.rebuilt(args)
