"""A many-to-one network unfolded in time."""

from collections.abc import Mapping

from lstm_sym.algebra.nodes import Var, var
from lstm_sym.document.blocks import Figure, Maths, Shape, Wire, plain
from lstm_sym.document.messages import Messages
from lstm_sym.networks.cell import Cell

_GAP, _ROW, _WIDTH = 36, 10, 20
MOST_TIMESTEPS = 3


def arrow_weights(cell: Cell) -> dict[str, Var]:
    """The matrix on each kind of arrow. Empty unless each arrow has just one."""
    matrices = {weight.shape[1]: weight.name for weight in cell.weights if weight.kind == "matrix"}
    if (
        matrices.keys() != {"m", "n"}
        or sum(weight.kind == "matrix" for weight in cell.weights) > 2
        or len(cell.equations) > 1
    ):
        return {}
    return {"input": var(matrices["m"]), "state": var(matrices["n"]), "output": var("Why")}


def unfolded_figure(cell: Cell, timesteps: int, say: Messages, labels: Mapping[str, Maths] | None = None) -> Figure:
    """A box for each timestep in a row, then the dense layer.

    `labels` replaces the weights on the arrows.
    """
    if labels is None:
        labels = {arrow: say.maths.symbol(weight) for arrow, weight in arrow_weights(cell).items()}
    title = cell.declaration.title
    name = title if title.isalnum() and title.isascii() and len(title) < 8 else say("figure.cell-box")
    shapes: list[Shape] = []
    wires: list[Wire] = []

    def arrow(kind: str, start: tuple[float, float], end: tuple[float, float]) -> None:
        wires.append(Wire([start, end]))
        middle = (start[0] + end[0]) / 2, (start[1] + end[1]) / 2
        if kind in labels:
            x, y = (middle[0] + 5.5, middle[1]) if kind == "input" else (middle[0], middle[1] + 4.5)
            shapes.append(Shape("label", x, y, labels[kind]))

    for step in range(1, timesteps + 1):
        x = _GAP * step - _WIDTH / 2
        carried = ", ".join(say.maths.symbol(var(state, step - 1)) for state in cell.states)
        shapes += [
            Shape("box", x, _ROW, f'"{name}"', width=_WIDTH, height=9),
            Shape("label", x, _ROW + 17.5, say.maths.symbol(var("x", step))),
        ]
        arrow("input", (x, _ROW + 14.5), (x, _ROW + 4.5))
        if carried:
            shapes.append(Shape("label", x - _GAP / 2, _ROW - 5, carried))
            arrow("state", (x - _GAP + _WIDTH / 2, _ROW), (x - _WIDTH / 2, _ROW))
    end = _GAP * timesteps
    shapes += [
        Shape("label", end + 8, _ROW - 5, say.maths.symbol(var(cell.output, timesteps))),
        Shape("box", end + 24, _ROW, '"Dense"', width=16, height=9),
    ]
    shapes.append(Shape("label", end + 43, _ROW, say.maths.symbol(var("output"))))
    arrow("output", (end, _ROW), (end + 16, _ROW))
    arrow("", (end + 32, _ROW), (end + 40, _ROW))
    return Figure(
        name="unfolded",
        caption=say("figure.unfolded", title=plain(title)),
        width=end + 46,
        height=_ROW + 21,
        shapes=shapes,
        wires=wires,
    )
