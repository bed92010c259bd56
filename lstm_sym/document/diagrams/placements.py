"""Where the boxes of each built-in cell stand, in millimetres. The wires come from the equations.

Automatic placement ran wires through gates, so this is by hand. A cell with no entry has no diagram.
"""

from typing import NamedTuple

from lstm_sym.networks import cells

Point = tuple[float, float]


class Placement(NamedTuple):
    """The layout of one cell's diagram. `at` has the centre of each node, by its name in the `Wiring`."""

    at: dict[str, Point]
    # Corners that a wire must pass before it takes the usual route.
    via: dict[tuple[str, str], list[Point]]


_LSTM: dict[str, Point] = {
    "C in": (5, 5),
    "h in": (5, 50),
    "x in": (5, 55),
    "f": (28, 37.5),
    "i": (48, 37.5),
    "Chat": (68, 37.5),
    "o": (90, 37.5),
    "C.1": (28, 5),
    "C.2": (68, 20),
    "C": (68, 5),
}
_LSTM_END: dict[str, Point] = {"h.1": (108, 15), "h": (108, 25), "C out": (128, 5), "h out": (128, 25)}


def _down(x: float, to: float) -> list[Point]:
    """The corners of a wire that leaves the top line at `x` and drops to the height `to`."""
    return [(x, 5), (x, to)]


PLACEMENTS = {
    cells.RNN: Placement({"h in": (5, 25), "x in": (5, 30), "h": (34, 15), "h out": (62, 5)}, {}),
    cells.LSTM: Placement(_LSTM | _LSTM_END, {}),
    cells.PEEPHOLE_LSTM: Placement(
        _LSTM | _LSTM_END, {("C in", "f"): _down(16, 45), ("C in", "i"): _down(16, 45), ("C", "o"): _down(80, 45)}
    ),
    cells.RESIDUAL_LSTM: Placement(
        _LSTM
        | {"h.3": (82, 15), "h.2": (100, 15), "h.1": (116, 15), "xtilde": (116, 37.5), "h": (128, 25)}
        | {"C out": (144, 5), "h out": (144, 25)},
        {},
    ),
    cells.GRU: Placement(
        {"h in": (5, 5), "x in": (5, 55), "r": (30, 37.5), "hhat.1": (44, 20), "z": (62, 37.5), "hhat": (98, 37.5)}
        | {"h.1": (62, 5), "h.3": (80, 20), "h.2": (98, 20), "h": (98, 5), "h out": (120, 5)},
        {("h in", "r"): _down(16, 50), ("h in", "z"): _down(16, 50), ("hhat.1", "hhat"): [(44, 45)]},
    ),
    cells.REGU: Placement(
        {"C in": (5, 5), "x in": (5, 55), "f": (30, 37.5), "Chat": (52, 37.5), "o": (76, 37.5), "xtilde": (110, 37.5)}
        | {"C.1": (30, 5), "C.2": (30, 15), "C.3": (52, 25), "C": (52, 5), "C out": (130, 5)}
        | {"h.2": (76, 15), "h.1": (93, 15), "h.3": (110, 25), "h": (110, 15), "h out": (130, 15)},
        {("C in", "f"): _down(16, 50), ("C in", "o"): _down(16, 50)},
    ),
}
