"""A solution's symbolic work as ordinary SymPy, for the user to take further."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial

import sympy

from lstm_sym.algebra.lowering import lowered, with_matrices
from lstm_sym.algebra.nodes import Node, added
from lstm_sym.derivation.count import chained_formulas, layer_quantity
from lstm_sym.derivation.solution import Solved


class _Lazy(Mapping[str, sympy.Expr]):
    """Builds an expression only when it is looked up. A long sequence has thousands."""

    def __init__(self, makers: Mapping[str, Callable[[], sympy.Expr]]) -> None:
        self._makers = makers

    def __getitem__(self, name: str) -> sympy.Expr:
        return self._makers[name]()

    def __iter__(self) -> Iterator[str]:
        return iter(self._makers)

    def __len__(self) -> int:
        return len(self._makers)

    def __repr__(self) -> str:
        return f"<expressions for {', '.join(self)}>"


class SymbolicWork:
    """Each quantity in terms of the weights and earlier values, and what to substitute for those.

    Every entry is a Symbol of its own, since SymPy cannot differentiate most functions of a MatrixSymbol.
    """

    def __init__(self, solved: Solved) -> None:
        self._solved = solved
        self._formulas, self._sizes = chained_formulas(solved.counts)
        self._steps = {step.target.key: step.expression for step in solved.unrolled.steps}

    @cached_property
    def given(self) -> dict[sympy.Expr, sympy.Expr]:
        found = {sympy.Symbol(letter): sympy.Integer(size) for letter, size in self._sizes.items()}
        for name, value in self._solved.exact.items():
            found |= zip(self._symbols(name), (sympy.Float(float(entry)) for entry in value.entries), strict=True)
        return found

    @cached_property
    def expressions(self) -> Mapping[str, sympy.Expr]:
        counts = {layer_quantity(number): formula for number, formula in enumerate(self._formulas, 1)}
        makers = {
            name: partial(lowered, each) for name, each in {"parameters": added(self._formulas), **counts}.items()
        }
        makers |= {name: partial(self._of_step, name) for name in self._steps}
        makers |= {name: partial(self._of_steps, node) for name, node in self._solved.weight_quantities.items()}
        makers |= {name: partial(self._of_steps, output) for name, output in self._solved.aliases.items()}
        if self._solved.unrolled.outputs:
            makers["output"] = partial(self._output)
        return _Lazy(makers)

    def _symbols(self, name: str) -> sympy.Matrix:
        """Wxf[0,1] and so on, indexed as the problem's file has them. A single entry has just the name."""
        entries, shape = self._solved.exact[name]
        if len(entries) == 1:
            return sympy.Matrix([sympy.Symbol(name)])
        if len(shape) == 1:
            return sympy.Matrix([sympy.Symbol(f"{name}[{row}]") for row in range(shape[0])])
        index = "{1},{0}" if name in self._solved.problem.transposed else "{0},{1}"
        return sympy.Matrix(*shape, lambda row, column: sympy.Symbol(f"{name}[{index.format(row, column)}]"))

    def _of_step(self, name: str) -> sympy.Expr:
        matrix = self._matrix(self._steps[name])
        return matrix if self._solved.exact[name].shape else matrix[0]

    def _of_steps(self, arrangement: Node) -> sympy.ImmutableMatrix:
        return self._matrix(arrangement.substituted(self._steps))

    def _matrix(self, expression: Node) -> sympy.ImmutableMatrix:
        return with_matrices(expression, lambda read: self._symbols(read.key)).as_immutable()

    def _output(self) -> sympy.ImmutableMatrix:
        """The last layer's value, or for a sequence a matrix with a row for each timestep."""
        outputs = [self._of_steps(output) for output in self._solved.unrolled.outputs]
        is_sequence = self._solved.problem.network.layers[-1].returns_sequence
        return sympy.ImmutableMatrix([list(output) for output in outputs]) if is_sequence else outputs[0]
