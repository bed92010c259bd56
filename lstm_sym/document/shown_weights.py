"""A cell's weights as a notation shows them, where two of ours may be one joined matrix."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from lstm_sym.algebra.arranging import SideBySide
from lstm_sym.algebra.nodes import Node, Var, added, var
from lstm_sym.document.maths import Writer
from lstm_sym.networks.cell import Cell
from lstm_sym.networks.sizing import Weight, WeightKind


class ShownWeight(NamedTuple):
    symbol: Node
    kind: WeightKind
    owner: str
    # Rows, then columns, each as the sizes that add up to its length: (("n",), ("n", "m")).
    axes: tuple[tuple[str, ...], ...]
    blocks: tuple[Weight, ...]

    def lengths(self, letters: Mapping[str, str]) -> list[Node]:
        """Each axis as a formula. `letters` renames the sizes."""
        return [added([var(letters.get(letter, letter)) for letter in axis]) for axis in self.axes]


def joined_matrices(expressions: Iterable[Node], writer: Writer) -> dict[Var, Node]:
    """Maps each weight that these expressions print as part of a joined matrix to that matrix."""
    joined = (node for each in expressions for node in writer.joined(each).walk() if type(node) is SideBySide)
    return {block: matrix for matrix in joined for block in matrix.variables()}


def shown_weights(cell: Cell, writer: Writer) -> list[ShownWeight]:
    """In the order of `cell.weights`."""
    joined = joined_matrices((equation.expression for equation in cell.equations), writer)
    by_name, shown = {weight.name: weight for weight in cell.weights}, []
    for symbol in dict.fromkeys(joined.get(var(name), var(name)) for name in by_name):
        blocks = tuple(by_name[block.name] for block in symbol.variables())
        rows, *columns = zip(*(block.shape for block in blocks), strict=True)
        shown.append(ShownWeight(symbol, blocks[0].kind, blocks[0].owner, (rows[:1], *columns), blocks))
    return shown
