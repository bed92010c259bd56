"""A parameter count, written out."""

from collections.abc import Mapping

from lstm_sym.algebra.arrays import scalar
from lstm_sym.algebra.nodes import Node, var
from lstm_sym.algebra.working import reductions
from lstm_sym.derivation.count import Counts, LayerCount, joint_formula, shares_letters, total
from lstm_sym.document.blocks import Block, Chains, Maths, Paragraph, Table, Text, plain
from lstm_sym.document.maths import symbol, write
from lstm_sym.document.messages import Messages


def count_chain(formula: Node, sizes: Mapping[str, int], name: Maths = "P") -> list[Maths]:
    """(m+n+1)×4×n = (1+10+1)×4×10 = 12×40 = 480"""
    stages = reductions(formula, {letter: scalar(size) for letter, size in sizes.items()})
    return [name, *dict.fromkeys(write(stage) for stage in (formula, *stages))]


def joint_sizes(counts: Counts) -> dict[str, int]:
    return {letter: size for count in counts if count.groups for letter, size in count.sizes.items()}


def sizes_text(sizes: Mapping[str, int]) -> Text:
    return ", ".join(f"${letter} = {size}$" for letter, size in sizes.items())


def shape_text(shape: tuple[int | None, ...] | list[int | None]) -> str:
    return f"({', '.join(map(str, shape))})"


def layer_chains(counts: Counts) -> list[list[Maths]]:
    """A line for each layer with parameters, and their sum."""
    counted = [(number, count) for number, count in enumerate(counts, 1) if count.groups]
    chains = [count_chain(count.formula(), count.sizes, f"P_{number}") for number, count in counted]
    if len(counted) < 2:
        return [["P", *chains[0][1:]]] if chains else [["P", "0"]]
    return [*chains, ["P", " + ".join(str(count.total) for _, count in counted), str(total(counts))]]


def worked_count(counts: Counts, say: Messages, name: Maths = "P") -> list[Block]:
    """In one line where the course's formula applies, and otherwise layer by layer."""
    if shares_letters(counts):
        sizes = joint_sizes(counts)
        intro = say(
            "count.with",
            layer=plain(next(count.layer.title for count in counts if count.groups)),
            sizes=sizes_text(sizes),
        )
        return [Paragraph(intro), Chains([count_chain(joint_formula(counts), sizes, name)])]
    return [layer_table(counts, say), Chains(layer_chains(counts))]


def layer_table(counts: Counts, say: Messages) -> Table:
    rows = [
        [
            str(number),
            plain(count.layer.title),
            sizes_text(count.sizes) if count.groups else "",
            shape_text(count.layer.output_shape),
            str(count.total),
        ]
        for number, count in enumerate(counts, 1)
    ]
    return Table("rlllr", say.entry("count.columns"), rows)


def worked_by_matrix(counts: Counts, say: Messages, total_name: Maths = "P") -> list[Block]:
    """The course's other way: each bias folded into the matrix beside it, as one more column."""
    rows, sizes = [], []
    for count in counts:
        for name, height, width, letters in _folded_matrices(count):
            rows.append([f"${name}$", f"${letters}$", f"${height}×{width} = {height * width}$"])
            sizes.append(height * width)
    chain = [total_name, *dict.fromkeys([" + ".join(map(str, sizes)), str(sum(sizes))])]
    return [Paragraph(say("count.by-matrix")), Table("lll", say.entry("count.matrix-columns"), rows), Chains([chain])]


def folds_by_matrix(counts: Counts) -> bool:
    """Whether `worked_by_matrix` accounts for every parameter."""
    folded = sum(height * width for count in counts for _, height, width, _ in _folded_matrices(count))
    return shares_letters(counts) and folded == total(counts)


def _folded_matrices(count: LayerCount) -> list[tuple[Maths, int, int, Maths]]:
    weights = count.layer.cell.weights if count.layer.cell else ()
    unplaced = {weight.owner for weight in weights if weight.kind == "bias"}
    found = []
    for weight in weights:
        if weight.kind == "matrix":
            folded = weight.owner in unplaced
            unplaced.discard(weight.owner)
            height, width = count.layer.shape_of(weight)
            rows, columns = (count.letters.get(letter, letter) for letter in weight.shape)
            letters = f"{rows}×({columns}+1)" if folded else f"{rows}×{columns}"
            found.append((symbol(var(weight.name)), height, width + folded, letters))
    return found
