"""A many-to-one network unfolded in time."""

from collections.abc import Mapping

from lstm_sym.algebra.nodes import var
from lstm_sym.document.blocks import Figure, Maths, Shape, Wire, plain
from lstm_sym.document.maths import symbol
from lstm_sym.document.messages import Messages
from lstm_sym.networks.cell import Cell

_GAP, _ROW, _WIDTH = 36, 10, 20
MOST_TIMESTEPS = 3


def arrow_weights(cell: Cell) -> dict[str, Maths]:
    """The matrix on each kind of arrow. Empty unless each arrow has just one."""
    matrices = [weight for weight in cell.weights if weight.kind == "matrix"]
    if [weight.shape[1] for weight in matrices] != ["m", "n"] or len(cell.equations) > 1:
        return {}
    names = [*(weight.name for weight in matrices), "Why"]
    return {arrow: symbol(var(name)) for arrow, name in zip(("input", "state", "output"), names, strict=True)}


def unfolded_figure(cell: Cell, timesteps: int, say: Messages, labels: Mapping[str, Maths] | None = None) -> Figure:
    """`labels` replaces the weights on the arrows."""
    labels = arrow_weights(cell) if labels is None else labels
    title = cell.declaration.title
    name = title if title.isalnum() and title.isascii() and len(title) < 8 else say("figure.cell-box")
    shapes: list[Shape] = []
    wires: list[Wire] = []

    def arrow(kind: str, start: tuple[float, float], end: tuple[float, float]) -> None:
        wires.append(Wire([start, end]))
        middle = (start[0] + end[0]) / 2, (start[1] + end[1]) / 2
        if kind in labels:
            shapes.append(
                Shape("label", middle[0] + 5.5 * (kind == "input"), middle[1] + 4.5 * (kind != "input"), labels[kind])
            )

    for step in range(1, timesteps + 1):
        x = _GAP * step - _WIDTH / 2
        carried = ", ".join(symbol(var(state, step - 1)) for state in cell.states)
        shapes += [
            Shape("box", x, _ROW, f'"{name}"', _WIDTH, 9),
            Shape("label", x, _ROW + 17.5, symbol(var("x", step))),
        ]
        arrow("input", (x, _ROW + 14.5), (x, _ROW + 4.5))
        if carried:
            shapes.append(Shape("label", x - _GAP / 2, _ROW - 5, carried))
            arrow("state", (x - _GAP + _WIDTH / 2, _ROW), (x - _WIDTH / 2, _ROW))
    end = _GAP * timesteps
    shapes += [
        Shape("label", end + 8, _ROW - 5, symbol(var(cell.output, timesteps))),
        Shape("box", end + 24, _ROW, '"Dense"', 16, 9),
    ]
    shapes.append(Shape("label", end + 43, _ROW, "y"))
    arrow("output", (end, _ROW), (end + 16, _ROW))
    arrow("", (end + 32, _ROW), (end + 40, _ROW))
    return Figure("unfolded", say("figure.unfolded", title=plain(title)), end + 46, _ROW + 21, shapes, wires)
