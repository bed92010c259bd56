"""Lays out chains, givens and tables in characters, for the terminal."""

import textwrap
import unicodedata

from lstm_sym.document.blocks import Chains, Givens, Table
from lstm_sym.render import layout
from lstm_sym.render.maths_text import as_text
from lstm_sym.render.maths_tree import EQUALS, Tree, parse
from lstm_sym.render.prose import TEXT

COLUMNS = 100


def _length(text: str) -> int:
    """How many columns `text` takes. An accent takes none."""
    return sum(not unicodedata.combining(letter) for letter in text)


def _measure(tree: Tree) -> int:
    return _length(as_text(tree))


def _padded(text: str, size: int, side: str) -> str:
    """Pads `text` to `size` columns, keeping it to the right if `side` is "r"."""
    gap = " " * (size - _length(text))
    return gap + text if side == "r" else text + gap


def wrapped_prose(text: str, indent: str) -> str:
    """Wraps each line of `text`, with `indent` before all but the very first."""
    lines = (textwrap.fill(line, COLUMNS - len(indent), subsequent_indent=indent) for line in text.split("\n"))
    return f"\n{indent}".join(lines)


def chain_lines(block: Chains) -> list[str]:
    """The chains as lines of text, with their first = signs in one column."""
    lines = [line for run in layout.aligned(block, COLUMNS, _measure) for line in run.lines]
    size = max(_measure(line.left) for line in lines)
    printed = []
    for line in lines:
        gap = "   " if line.continues_sum else " "
        printed += _wrapped(_padded(as_text(line.left), size, "r") + gap, line.right, size + 3)
    return printed


def given_lines(block: Givens) -> list[str]:
    """The given values as lines of text, in columns."""
    printed = []
    for grid in layout.given_grids(block, COLUMNS - 8, _measure):
        if grid.overflows:
            given = parse(grid.rows[0][0])
            name = given[: given.index(EQUALS)] if EQUALS in given else ()
            printed += _wrapped("", given, _measure(name) + 3)
        else:
            printed += _columns([[as_text(parse(each)) for each in row] for row in grid.rows])
    return printed


def table_lines(block: Table) -> list[str]:
    """The table as lines of text, with a rule under its header."""
    header, *rows = _columns([[TEXT(cell) for cell in row] for row in (block.header, *block.rows)], block.columns)
    return [header, "─" * max(map(_length, (header, *rows))), *rows]


def _columns(rows: list[list[str]], sides: str = "") -> list[str]:
    """Joins each row into a line, so that the columns line up. `sides` is as `Table.columns`."""
    sizes = [max(map(_length, column)) for column in zip(*rows, strict=True)]
    gap = " " * (2 if len(sizes) > 6 else 3)
    return [gap.join(map(_padded, row, sizes, sides or "l" * len(sizes))).rstrip() for row in rows]


def _wrapped(start: str, maths: Tree, indent: int) -> list[str]:
    """Prints `maths` after `start`. If that is too long, each row of a matrix gets a line, and the rest wraps."""
    is_too_long = _length(start) + _measure(maths) > COLUMNS + 1
    text = start + as_text(maths, between_rows=",\n" + " " * indent if is_too_long else ", ")
    hanging = " " * (indent + 1)
    return [part for line in text.split("\n") for part in textwrap.wrap(line, COLUMNS + 2, subsequent_indent=hanging)]
