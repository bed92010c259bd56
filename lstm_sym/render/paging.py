"""Decides whether blocks fit on one page, from estimated heights."""

from lstm_sym.document.blocks import (
    LINE_BREAK,
    Block,
    Boxes,
    Bullets,
    Chains,
    Code,
    Figure,
    Givens,
    Heading,
    Paragraph,
    Picture,
    Question,
    Space,
    Table,
    Text,
    Together,
)
from lstm_sym.render.layout import aligned, box_columns, given_grids, option_columns
from lstm_sym.render.maths_tree import Array, Brackets, Command, Tree, grid_rows, parse
from lstm_sym.render.prose import TEXT, pieces

PAGE_HEIGHT = 232  # millimetres, on the shortest paper


def on_one_page(block: Together) -> list[Block]:
    """Returns the blocks with as much of their working space as fits a page, or [] if they need more than one."""
    contents = [each for each in block.blocks if not isinstance(each, Space)]
    room = int(PAGE_HEIGHT - sum(map(_height, contents)))
    if room < 0:
        return []
    return [Space(min(each.millimetres, room)) if isinstance(each, Space) else each for each in block.blocks]


def _rows(tree: Tree) -> int:
    """How many rows the tallest matrix has, or 1."""
    rows = 1
    for element in tree:
        if isinstance(element, Array):
            rows = max(rows, len(element.rows))
        elif isinstance(element, Brackets):
            rows = max(rows, _rows(element.inside))
        elif isinstance(element, Command):
            rows = max(rows, len(grid_rows(element)), *map(_rows, element.parts))
    return rows


def _height(block: Block) -> float:
    """Estimates a block's height in millimetres."""
    match block:
        case Chains():
            return sum(2.2 + 4.2 * _rows(line.right) for run in aligned(block) for line in run.lines)
        case Givens():
            return sum(
                2.5 + 4.2 * max(_rows(parse(each)) for each in row) for grid in given_grids(block) for row in grid.rows
            )
        case Boxes():
            across = box_columns(block)
            return sum(
                2.5 + 7.5 * max(box.rows for box in block.boxes[start : start + across])
                for start in range(0, len(block.boxes), across)
            )
        case Question():
            options = sum(map(_text_height, block.options)) / option_columns(block.options) if block.options else 0
            return 3 + max(_text_height(block.prompt) + options, 7.5 * block.box.rows if block.box else 0)
        case Paragraph() | Heading():
            return 3 + _text_height(block.text)
        case Bullets():
            return 3 + sum(map(_text_height, block.items))
        case Code():
            return 8 + 4 * block.source.count("\n")
        case Table():
            return 8 + 6 * len(block.rows)
        case Figure() | Picture():
            return 15 + block.height
    return 10


def _text_height(text: Text) -> float:
    return 4.7 * sum(map(_printed_lines, text.split(LINE_BREAK)))


def _printed_lines(line: Text) -> int:
    """Estimates how many lines of the page one line of text takes."""
    if "⟦" not in line:
        return 1 + len(line) // 95
    # The markup of a lecturer's maths is far longer than what it prints.
    tallest = max((_rows(parse(contents)) for kind, contents in pieces(line) if kind == "maths"), default=1)
    return tallest + len(TEXT(line)) // 95
