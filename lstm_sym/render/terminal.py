"""Lining things up in characters."""

import textwrap
import unicodedata

from lstm_sym.document.blocks import Chains, Givens, Table
from lstm_sym.render import layout
from lstm_sym.render.maths import as_text
from lstm_sym.render.maths_tree import Row, parse
from lstm_sym.render.prose import TEXT

COLUMNS = 100


def _length(text: str) -> int:
    return sum(not unicodedata.combining(letter) for letter in text)


def _measure(row: Row) -> float:
    return _length(as_text(row))


def _padded(text: str, size: int, side: str) -> str:
    gap = " " * (size - _length(text))
    return gap + text if side == "r" else text + gap


def chain_lines(block: Chains) -> list[str]:
    lines = [line for run in layout.aligned(block, COLUMNS, _measure) for line in run.lines]
    size = max(int(_measure(line.left)) for line in lines)
    return [
        piece
        for line in lines
        for piece in _wrapped(
            f"{_padded(as_text(line.left), size, 'r')} {'  ' * line.continues_sum}{as_text(line.right)}", size + 3
        )
    ]


def given_lines(block: Givens) -> list[str]:
    grids = layout.given_grids(block, COLUMNS - 8, _measure)
    lines = [line for grid in grids for line in _columns([[as_text(parse(each)) for each in row] for row in grid.rows])]
    return [piece for line in lines for piece in _wrapped(line, line.find("=") + 3)]


def table_lines(block: Table) -> list[str]:
    header, *rows = _columns([[TEXT(cell) for cell in row] for row in (block.header, *block.rows)], block.columns)
    return [header, "─" * max(map(_length, (header, *rows))), *rows]


def _columns(rows: list[list[str]], sides: str = "") -> list[str]:
    sizes = [max(map(_length, column)) for column in zip(*rows, strict=True)]
    gap = " " * (2 if len(sizes) > 6 else 3)
    return [gap.join(map(_padded, row, sizes, sides or "l" * len(sizes))).rstrip() for row in rows]


def _wrapped(line: str, indent: int) -> list[str]:
    """A matrix too long for one line gets a line for each row."""
    pieces = [line] if _length(line) <= COLUMNS + 1 else line.replace("], [", "],\n" + " " * indent + "[").split("\n")
    return [
        part for piece in pieces for part in textwrap.wrap(piece, COLUMNS + 2, subsequent_indent=" " * (indent + 1))
    ]
