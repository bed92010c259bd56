"""Where lines break. Decided here once, from estimated widths, for every format."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from lstm_sym.document.blocks import (
    Boxes,
    Chains,
    Givens,
    Maths,
    Text,
    Wire,
)
from lstm_sym.render.maths_tree import Atom, Row, parse, width
from lstm_sym.render.prose import text_width

PAGE_WIDTH = 47  # ems

_EQUALS: Row = [Atom("space", " "), Atom("sign", "="), Atom("space", " ")]


class Line(NamedTuple):
    left: Row  # empty after a chain's first line
    right: Row  # starts with =, or with + where a long sum goes on
    ends_chain: bool
    number: int

    @property
    def continues_sum(self) -> bool:
        return self.right[0] != _EQUALS[1]


class Aligned(NamedTuple):
    lines: list[Line]
    overflows: bool  # some line may not fit, so the format should shrink it if it can


@lru_cache(maxsize=2048)
def _size(maths: Maths, measure: Callable[[Row], float]) -> float:
    return measure(parse(maths))


def left_width(block: Chains, measure: Callable[[Row], float] = width) -> float:
    """The room before the = signs."""
    return round(max(_size(chain[0], measure) for chain in block.chains) + 0.3 + 2.5 * bool(block.numbered_from), 1)


def aligned(
    block: Chains, room: float = PAGE_WIDTH, measure: Callable[[Row], float] = width, together: bool = True
) -> list[Aligned]:
    """The chains' lines, in runs. A chain is a run of its own if it overflows, or without `together`."""
    room -= left_width(block, measure)
    runs: list[Aligned] = []
    for index, (left, *stages) in enumerate(block.chains):
        rights = _packed(stages, room, measure)
        number = block.numbered_from and block.numbered_from + index
        lines = [
            Line([] if place else parse(left), right, place == len(rights) - 1, 0 if place else number)
            for place, right in enumerate(rights)
        ]
        overflows = any(_size(stage, measure) + 2 > room for stage in stages) and max(map(measure, rights)) > room
        if together and runs and not overflows and not runs[-1].overflows:
            runs[-1].lines.extend(lines)
        else:
            runs.append(Aligned(lines, overflows))
    return runs


def _packed(stages: Sequence[Maths], room: float, measure: Callable[[Row], float]) -> list[Row]:
    lines: list[Row] = []
    used, equals = room, measure(_EQUALS)
    for maths in stages:
        stage, size = parse(maths), _size(maths, measure) + equals
        if used + size <= room:
            lines[-1] += _EQUALS + stage
            used += size
        elif size <= room:
            lines.append(_EQUALS[1:] + stage)
            used = size
        else:
            lines += _split_sum(_EQUALS[1:] + stage, room - 2, measure)
            used = room
    return lines


def _split_sum(row: Row, room: float, measure: Callable[[Row], float]) -> list[Row]:
    terms: list[Row] = [[]]
    for item in row:
        if item == Atom("sign", "+"):
            terms.append([])
        terms[-1].append(item)
    lines = [terms[0]]
    for term in terms[1:]:
        if measure(lines[-1] + term) <= room:
            lines[-1] += term
        else:
            lines.append(term)
    return lines


class Grid(NamedTuple):
    rows: list[list[Maths]]
    overflows: bool


def given_grids(block: Givens, room: float = PAGE_WIDTH, measure: Callable[[Row], float] = width) -> list[Grid]:
    """Rows wrapped to the page. Neighbouring rows of one length share their columns."""
    grids: list[Grid] = []

    def fits(rows: list[list[Maths]]) -> bool:
        return sum(max(_size(each, measure) for each in column) + 2 for column in zip(*rows, strict=True)) <= room

    for row in block.rows:
        pieces: list[list[Maths]] = []
        for each in row:
            if pieces and fits([[*pieces[-1], each]]):
                pieces[-1].append(each)
            else:
                pieces.append([each])
        for piece in pieces:
            above = grids[-1].rows if grids else []
            if above and len(above[0]) == len(piece) and above[0][0][0] == piece[0][0] and fits([*above, piece]):
                above.append(piece)
            else:
                grids.append(Grid([piece], not fits([piece])))
    return grids


def option_columns(options: Sequence[Text]) -> int:
    """How many options fit side by side."""
    widest = max(map(text_width, options)) + 3
    return next(
        (count for count in (len(options), 3 if len(options) > 4 else 2) if count * widest <= PAGE_WIDTH - 8), 1
    )


def box_columns(block: Boxes) -> int:
    """How many labelled boxes fit side by side."""
    widest = (
        prompt_width(block)
        + 6.5
        + max(box.columns for box in block.boxes) * max(box.width for box in block.boxes) / 3.5
    )
    return max(1, min(3, int((PAGE_WIDTH + 2.5) / widest)))


def prompt_width(block: Boxes) -> float:
    return round(max(text_width(box.prompt) for box in block.boxes), 1)


def box_share(block: Boxes) -> float:
    return round(0.995 / box_columns(block), 3)


def arrowhead(wire: Wire) -> list[tuple[float, float]]:
    """The corners of the triangle at a wire's end. Wires run along the axes."""
    (from_x, from_y), (x, y) = wire.points[-2:]
    dx, dy = (x > from_x) - (x < from_x), (y > from_y) - (y < from_y)
    return [(x, y), *((round(x - 2 * dx + side * dy, 2), round(y - 2 * dy + side * dx, 2)) for side in (0.75, -0.75))]
