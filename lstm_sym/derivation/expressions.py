"""A solution's symbolic work as ordinary SymPy, for the user to take further."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial

import sympy

from lstm_sym.algebra.lowering import as_sympy_value, lowered, with_matrices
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

    A vector or matrix is a MatrixSymbol of its quantity's name, and a vector is a column.
    """

    def __init__(self, solved: Solved) -> None:
        self._solved = solved
        self._formulas, self._sizes = chained_formulas(solved.counts)

    @cached_property
    def _symbols(self) -> dict[str, sympy.Expr]:
        return {
            name: sympy.MatrixSymbol(name, shape[0], len(entries) // shape[0]) if shape else sympy.Symbol(name)
            for name, (entries, shape) in self._solved.exact.items()
        }

    @cached_property
    def given(self) -> dict[sympy.Expr, sympy.Expr]:
        """The value of each symbol in `expressions`, ready for `subs`."""
        sizes = {sympy.Symbol(letter): sympy.Integer(size) for letter, size in self._sizes.items()}
        return sizes | {symbol: as_sympy_value(*self._solved.exact[name]) for name, symbol in self._symbols.items()}

    @cached_property
    def expressions(self) -> Mapping[str, sympy.Expr]:
        """Each quantity's expression, by name."""
        counts = {layer_quantity(number): formula for number, formula in enumerate(self._formulas, 1)}
        makers = {
            name: partial(lowered, formula) for name, formula in {"parameters": added(self._formulas), **counts}.items()
        }
        makers |= {step.target.key: partial(self._to_sympy, step.expression) for step in self._solved.unrolled.steps}
        if self._solved.unrolled.outputs:
            makers.setdefault("output", partial(self._output))
        return _Lazy(makers)

    def _to_sympy(self, expression: Node) -> sympy.Expr:
        return with_matrices(expression, self._symbols)

    def _output(self) -> sympy.Expr:
        """The last layer's value, or for a sequence a matrix with a row for each timestep."""
        outputs = self._solved.unrolled.outputs
        if not self._solved.problem.network.layers[-1].returns_sequence:
            return self._to_sympy(outputs[0])
        return sympy.ImmutableMatrix([list(self._to_sympy(output).as_explicit()) for output in outputs])
