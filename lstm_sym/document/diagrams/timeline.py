"""The course's timeline."""

from lstm_sym.document.blocks import Figure, Shape, Wire
from lstm_sym.document.messages import Messages

YEARS = {"rnn": 1985, "lstm": 1997, "bidirectional": 1997, "gru": 2014, "residual-lstm": 2017, "regu": 2019}

_GAP, _AXIS = 30, 17.5


def timeline_figure(say: Messages) -> Figure:
    """An axis of years, with the architectures of each above it."""
    years = sorted(set(YEARS.values()))
    shapes, wires = [], [Wire([(0, _AXIS), (_GAP * len(years), _AXIS)])]
    for index, year in enumerate(years):
        x = _GAP * (index + 0.5)
        names = [say(f"history.name.{name}") for name in YEARS if YEARS[name] == year]
        shapes += [Shape("dot", x, _AXIS), Shape("label", x, _AXIS + 5, str(year))]
        shapes += [Shape("label", x, _AXIS - 7.5 - 5 * row, f'"{name}"') for row, name in enumerate(names)]
        wires.append(Wire([(x, _AXIS), (x, _AXIS - 4.5)], arrow=False))
    return Figure(
        name="timeline",
        caption=say("figure.timeline"),
        width=_GAP * len(years) + 1,
        height=_AXIS + 8,
        shapes=shapes,
        wires=wires,
    )
