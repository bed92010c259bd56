"""The diagram of a cell."""

from collections.abc import Mapping
from itertools import pairwise

from lstm_sym.document.blocks import Figure, Maths, Shape, Wire
from lstm_sym.document.cell_equations import variant_title
from lstm_sym.document.diagrams.placements import PLACEMENTS, Placement, Point
from lstm_sym.document.diagrams.wiring import Wiring, wiring_of
from lstm_sym.document.maths import writer_for
from lstm_sym.document.messages import Messages
from lstm_sym.networks.cell import Declaration, build_cell
from lstm_sym.networks.notations import COURSE

_PORT_GAP = 3.2  # millimetres between the wires that enter one box


def cell_figures(declaration: Declaration, say: Messages, labels: Mapping[str, Maths] | None = None) -> list[Figure]:
    """The cell's diagram in a list, empty if it has no placement. `labels` replaces the names over the boxes."""
    if declaration not in PLACEMENTS:
        return []
    placement, wiring = PLACEMENTS[declaration], wiring_of(build_cell(declaration), say.maths)
    shapes = {name: _shape(wiring, name, placement.at[name]) for name in wiring.nodes}
    routes = {edge: _route(edge, wiring, shapes, placement) for edge in wiring.edges}
    names = {name: say.maths.at_step(name) for name in named_boxes(declaration)} if labels is None else labels
    extras = [Shape("label", shapes[name].x + 5.3, shapes[name].y - 7, maths) for name, maths in names.items()]
    extras += [Shape("dot", *point) for point in _branches(routes)]
    wires = [Wire(_trimmed(points, shapes[source], shapes[target])) for (source, target), points in routes.items()]
    title = variant_title(declaration) + (" ($m ≠ n$)" if declaration.depends_on("m == n") else "")
    width, height = (max(point[axis] for point in placement.at.values()) for axis in (0, 1))
    figure = Figure(
        name="cell",
        caption=say("figure.cell", title=title),
        width=width + 5,
        height=height + 4,
        shapes=[*shapes.values(), *extras],
        wires=wires,
    )
    return [figure]


def named_boxes(declaration: Declaration) -> list[str]:
    """The values that come out of a box with weights and stay inside the cell."""
    cell = build_cell(declaration)
    boxes = [name for name, (kind, _) in wiring_of(cell, writer_for(COURSE)).nodes.items() if kind == "box"]
    return [name for name in boxes if name in cell.names and name != cell.output]


def _shape(wiring: Wiring, name: str, at: Point) -> Shape:
    kind, maths = wiring.nodes[name]
    if kind == "box":
        width = 12
    elif kind == "label":
        width = 10 if name.endswith(" in") else 7
    else:
        width = 11 if name in wiring.functions else 6
    return Shape(kind, *at, maths=maths, width=width, height=7 if kind == "box" else 6)


def _route(edge: tuple[str, str], wiring: Wiring, shapes: Mapping[str, Shape], placement: Placement) -> list[Point]:
    """A wire's corners, from centre to centre. It leaves a box upwards, and anything else sideways."""
    source, target = (shapes[name] for name in edge)
    points = [(source.x, source.y), *placement.via.get(edge, [])]
    x, y = points[-1]
    end = target.x
    if target.kind == "box" and y > target.y:
        feeds = [each for each in wiring.edges if each[1] == edge[1]]
        feeds.sort(key=lambda each: placement.via.get(each, [placement.at[each[0]]])[-1][1])
        end += _PORT_GAP * (feeds.index(edge) - (len(feeds) - 1) / 2)
    corner = (x, target.y) if source.kind == "box" else (end, y)
    return list(dict.fromkeys([*points, corner, (end, target.y)]))


def _trimmed(points: list[Point], source: Shape, target: Shape) -> list[Point]:
    """Shortens a route so that it runs between the shapes' edges rather than their centres."""

    def at_edge(centre: Point, towards: Point, shape: Shape) -> Point:
        dx, dy = _sign(towards[0] - centre[0]), _sign(towards[1] - centre[1])
        return round(centre[0] + dx * shape.width / 2, 1), round(centre[1] + dy * shape.height / 2, 1)

    return [at_edge(points[0], points[1], source), *points[1:-1], at_edge(points[-1], points[-2], target)]


def _sign(value: float) -> int:
    if value == 0:
        return 0
    return 1 if value > 0 else -1


def _branches(routes: Mapping[tuple[str, str], list[Point]]) -> list[Point]:
    """Where a wire turns off another that carries the same value. Wires that only cross get no dot."""
    return list(
        dict.fromkeys(
            corner
            for (source, _), points in routes.items()
            for corner in points[1:-1]
            for (other_source, _), other in routes.items()
            for ends in pairwise(other)
            if other_source == source and _is_inside(corner, *ends)
        )
    )


def _is_inside(point: Point, start: Point, end: Point) -> bool:
    between = all(min(a, b) <= value <= max(a, b) for value, a, b in zip(point, start, end, strict=True))
    return between and point not in (start, end)
