"""Draws a figure in characters, for the terminal."""

import unicodedata
from itertools import pairwise

from lstm_sym.document.blocks import Figure, Shape, Wire
from lstm_sym.render.layout import direction
from lstm_sym.render.maths_text import as_text
from lstm_sym.render.maths_tree import parse

_PER_MILLIMETRE = (0.625, 0.4)
_ARROWS = {(1, 0): "▶", (-1, 0): "◀", (0, 1): "▼", (0, -1): "▲"}
# By the sides that a line leaves through: left, right, up, down.
_LINES = {"l": "─", "r": "─", "lr": "─", "u": "│", "d": "│", "du": "│", "dr": "┌", "dl": "┐", "ru": "└", "lu": "┘"}
_LINES |= {"dlr": "┬", "lru": "┴", "dru": "├", "dlu": "┤", "dlru": "┼"}
_SIDES = {(1, 0): ("r", "l"), (-1, 0): ("l", "r"), (0, 1): ("d", "u"), (0, -1): ("u", "d")}

Position = tuple[int, int]  # of a character: its column and row


def figure_lines(figure: Figure) -> list[str]:
    """The figure as lines of text. Shapes and arrowheads are drawn over the wires."""
    sides: dict[Position, set[str]] = {}
    marks: dict[Position, str] = {}
    for shape in figure.shapes:
        column, row = _position(shape.x, shape.y)
        letters = _letters(shape)
        marks |= {(column - len(letters) // 2 + place, row): letter for place, letter in enumerate(letters)}
    for wire in figure.wires:
        moves = list(pairwise(_path(wire)))
        for here, there in moves:
            leaves, enters = _SIDES[there[0] - here[0], there[1] - here[1]]
            sides.setdefault(here, set()).add(leaves)
            sides.setdefault(there, set()).add(enters)
        if wire.arrow:
            here, there = [(start, end) for start, end in moves if end not in marks][-1]
            marks[there] = _ARROWS[there[0] - here[0], there[1] - here[1]]
    canvas = {position: _LINES["".join(sorted(found))] for position, found in sides.items()} | marks
    columns, rows = zip(*canvas, strict=True)
    return [
        "".join(canvas.get((column, row), " ") for column in range(min(columns), max(columns) + 1)).rstrip()
        for row in range(min(rows), max(rows) + 1)
    ]


def _position(x: float, y: float) -> Position:
    """The character nearest to a point in millimetres."""
    return int(x * _PER_MILLIMETRE[0] + 0.5), int(y * _PER_MILLIMETRE[1] + 0.5)


def _path(wire: Wire) -> list[Position]:
    """Every position that a wire passes through, in order."""
    start, *corners = (_position(*point) for point in wire.points)
    path = [start]
    for corner in corners:
        while path[-1] != corner:
            column, row = path[-1]
            if column != corner[0]:
                path.append((column + direction(column, corner[0]), row))
            else:
                path.append((column, row + direction(row, corner[1])))
    return path


def _letters(shape: Shape) -> list[str]:
    """Draws a shape, such as [  σ  ], as one string for each column. An accent stays with its letter."""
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
