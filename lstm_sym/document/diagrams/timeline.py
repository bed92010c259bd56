"""The course's timeline."""

from lstm_sym.document.blocks import Figure, Shape, Wire
from lstm_sym.document.messages import Messages

YEARS = {"rnn": 1985, "lstm": 1997, "bidirectional": 1997, "gru": 2014, "residual-lstm": 2017, "regu": 2019}

_GAP, _AXIS = 30, 17.5


def timeline_figure(say: Messages) -> Figure:
    years = sorted(set(YEARS.values()))
    shapes, wires = [], [Wire([(0, _AXIS), (_GAP * len(years), _AXIS)])]
    for place, year in enumerate(years):
        x = _GAP * (place + 0.5)
        names = [say(f"history.name.{name}") for name in YEARS if YEARS[name] == year]
        shapes += [Shape("dot", x, _AXIS), Shape("label", x, _AXIS + 5, str(year))]
        shapes += [Shape("label", x, _AXIS - 7.5 - 5 * row, f'"{name}"') for row, name in enumerate(names)]
        wires.append(Wire([(x, _AXIS), (x, _AXIS - 4.5)], arrow=False))
    return Figure("timeline", say("figure.timeline"), _GAP * len(years) + 1, _AXIS + 8, shapes, wires)
