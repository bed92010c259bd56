from itertools import combinations, pairwise
from xml.etree import ElementTree

import pytest

from lstm_sym import generate
from lstm_sym.document.diagrams.cell import cell_figures
from lstm_sym.document.diagrams.placements import PLACEMENTS
from lstm_sym.document.diagrams.wiring import wiring_of
from lstm_sym.document.messages import messages
from lstm_sym.networks.cell import build_cell
from lstm_sym.networks.cells import CELLS


def segments(wire):
    return [[sorted(axis) for axis in zip(*ends, strict=True)] for ends in pairwise(wire.points)]


@pytest.mark.parametrize("name", [cell.name for cell in PLACEMENTS])
def test_no_wire_crosses_a_box_or_runs_along_another_value(name):
    (figure,) = cell_figures(CELLS[name], messages("en"))
    for wire in figure.wires:
        for (left, right), (top, bottom) in segments(wire):
            assert left == right or top == bottom
            for shape in figure.shapes:
                across = left < shape.x + shape.width / 2 and right > shape.x - shape.width / 2
                down = top < shape.y + shape.height / 2 and bottom > shape.y - shape.height / 2
                assert not (across and down and shape.width), (wire, shape)
    sources = [source for source, _ in wiring_of(build_cell(CELLS[name]), messages("en").maths).edges]
    for (first, one), (second, other) in combinations(zip(sources, figure.wires, strict=True), 2):
        for a, b in ((a, b) for a in segments(one) for b in segments(other) if first != second):
            overlaps = [min(p[1], q[1]) - max(p[0], q[0]) for p, q in zip(a, b, strict=True)]
            assert not (min(overlaps) >= 0 and max(overlaps) > 0), (first, second)


def test_the_wires_are_those_of_the_equations():
    gates = {(source, gate) for source in ("x in", "h in") for gate in ("f", "i", "Chat", "o")}
    state = {("C in", "C.1"), ("f", "C.1"), ("i", "C.2"), ("Chat", "C.2"), ("C.1", "C"), ("C.2", "C"), ("C", "C out")}
    output = {("C", "h.1"), ("h.1", "h"), ("o", "h"), ("h", "h out")}
    assert set(wiring_of(build_cell(CELLS["lstm"]), messages("en").maths).edges) == gates | state | output


def test_a_figure_to_label_hides_the_names(tmp_path):
    folder = generate(seed=1, topics=["equations"], cells=["lstm"], difficulty="easy").export(tmp_path / "q", ["md"])
    (figure,) = (folder / "students/figures").iterdir()
    assert f"](figures/{figure.name})" in (folder / "students/sheet-A.md").read_text(encoding="utf-8")
    labels = ["".join(text.itertext()) for text in ElementTree.parse(figure).iter("{http://www.w3.org/2000/svg}text")]
    assert {"(1)", "(2)", "(3)", "(4)"} <= set(labels)
    assert not [label for label in labels if label[0] in "fio"]
