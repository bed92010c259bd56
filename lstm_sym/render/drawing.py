"""A figure in characters, for the terminal."""

import unicodedata
from itertools import pairwise

from lstm_sym.document.blocks import Figure, Shape
from lstm_sym.render.maths import as_text
from lstm_sym.render.maths_tree import parse

_PER_MILLIMETRE = (0.625, 0.4)
_ARROWS = {(1, 0): "▶", (-1, 0): "◀", (0, 1): "▼", (0, -1): "▲"}
# By the sides that a line leaves through: left, right, up, down.
_LINES = {"l": "─", "r": "─", "lr": "─", "u": "│", "d": "│", "du": "│", "dr": "┌", "dl": "┐", "ru": "└", "lu": "┘"}
_LINES |= {"dlr": "┬", "lru": "┴", "dru": "├", "dlu": "┤", "dlru": "┼"}
_SIDES = {(1, 0): ("r", "l"), (-1, 0): ("l", "r"), (0, 1): ("d", "u"), (0, -1): ("u", "d")}

Cell = tuple[int, int]


def _cell(x: float, y: float) -> Cell:
    return int(x * _PER_MILLIMETRE[0] + 0.5), int(y * _PER_MILLIMETRE[1] + 0.5)


def figure_lines(figure: Figure) -> list[str]:
    sides: dict[Cell, set[str]] = {}
    marks: dict[Cell, str] = {}
    for shape in figure.shapes:
        column, row = _cell(shape.x, shape.y)
        letters = _letters(shape)
        marks |= {(column - len(letters) // 2 + place, row): letter for place, letter in enumerate(letters)}
    for wire in figure.wires:
        path = [_cell(*wire.points[0])]
        for end in (_cell(*point) for point in wire.points[1:]):
            while path[-1] != end:
                column, row = path[-1]
                path.append(
                    (column + (end[0] > column) - (end[0] < column), row)
                    if column != end[0]
                    else (column, row + (end[1] > row) - (end[1] < row))
                )
        for here, there in pairwise(path):
            leaves, enters = _SIDES[there[0] - here[0], there[1] - here[1]]
            sides.setdefault(here, set()).add(leaves)
            sides.setdefault(there, set()).add(enters)
        if wire.arrow:
            here, there = [(a, b) for a, b in pairwise(path) if b not in marks][-1]
            marks[there] = _ARROWS[there[0] - here[0], there[1] - here[1]]
    grid = {cell: _LINES["".join(sorted(found))] for cell, found in sides.items()} | marks
    columns, rows = ([cell[axis] for cell in grid] for axis in (0, 1))
    return [
        "".join(grid.get((column, row), " ") for column in range(min(columns), max(columns) + 1)).rstrip()
        for row in range(min(rows), max(rows) + 1)
    ]


def _letters(shape: Shape) -> list[str]:
    """One string for each column: an accent stays with its letter."""
    text = "●" if shape.kind == "dot" else as_text(parse(shape.maths))
    if shape.kind in ("box", "circle"):
        inner = text.center(int(shape.width * _PER_MILLIMETRE[0]) // 2 * 2 - 1)
        text = f"[{inner}]" if shape.kind == "box" else f"({inner})"
    letters: list[str] = []
    for letter in text:
        if unicodedata.combining(letter):
            letters[-1] += letter
        else:
            letters.append(letter)
    return letters
