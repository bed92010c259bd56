"""The algebra is SymPy's, and our nodes behave as SymPy expressions."""

import math
import random

import numpy as np
import pytest
import sympy
from support import EXAMPLES

from lstm_sym import check_answer, derive, generate, solve
from lstm_sym.algebra.arranging import Joined
from lstm_sym.algebra.arrays import ShapeError, from_nested
from lstm_sym.algebra.functions import Softmax
from lstm_sym.algebra.nodes import Addition, Hadamard, MatrixProduct, num, var
from lstm_sym.algebra.working import value_of
from lstm_sym.networks.cell import build_cell
from lstm_sym.networks.cells import CELLS

m, n, k = sympy.symbols("m n k")
FORGET = build_cell(CELLS["lstm"]).equations[0].expression


def array(nested):
    return num(from_nested(nested))


@pytest.mark.parametrize("cell", CELLS)
def test_every_equation_prints_as_latex(cell):
    for equation in build_cell(CELLS[cell]).equations:
        latex = sympy.latex(equation.expression)
        assert all(each.name in latex for each in equation.expression.variables())


def test_a_gate_keeps_its_order_under_subs():
    assert {str(each) for each in FORGET.free_symbols} == {"Wxf", "x(0)", "Whf", "h(-1)", "bf"}
    numbers = {var("Wxf"): 2, var("x", 0): 3, var("Whf"): 0, var("h", -1): 5, var("bf"): -6}
    assert sympy.latex(FORGET.subs(numbers)) == r"\sigma(2 \cdot 3 + 0 \cdot 5 -6)"
    assert FORGET.subs(numbers).evalf() == pytest.approx(0.5)


def test_a_gate_is_differentiated():
    numbers = {var("Wxf"): 0.5, var("x", 0): 2, var("Whf"): 0.3, var("h", -1): 1, var("bf"): 0.1}
    gate = 1 / (1 + math.exp(-1.4))
    assert sympy.diff(FORGET, var("Wxf")).subs(numbers).evalf() == pytest.approx(gate * (1 - gate) * 2)


@pytest.mark.parametrize("seed", range(20))
def test_matrix_products_agree_with_numpy(seed):
    rng = np.random.default_rng(seed)
    rows, inner, columns = rng.integers(1, 5, 3)
    left, right = rng.integers(-9, 9, (rows, inner)), rng.integers(-9, 9, (inner, columns))
    product = value_of(MatrixProduct(array(left.tolist()), array(right.tolist())), {})
    assert product.nested(int) == (left @ right).tolist()


def test_softmax_of_a_matrix_is_by_row():
    assert value_of(Softmax(array([[0, 0], [1, 1]])), {}).nested(float) == [[0.5, 0.5], [0.5, 0.5]]


@pytest.mark.parametrize(
    "node",
    [
        MatrixProduct(array([[1, 2], [3, 4]]), array([1, 2, 3])),
        Addition(array([1, 2]), array([1, 2, 3])),
        Hadamard(array([[1, 2], [3, 4]]), array([1, 2, 3, 4])),
        Joined(array([[1, 2], [3, 4]]), array([1, 2])),
    ],
    ids=["product", "sum", "entrywise", "joined"],
)
def test_shapes_that_do_not_fit_are_refused(node):
    with pytest.raises(ShapeError):
        value_of(node, {})


def test_the_count_is_an_expression_in_the_sizes():
    solution = solve(EXAMPLES / "course-network.toml")
    count = solution.expressions["parameters"]
    assert sympy.expand(count - ((m + n + 1) * 4 * n + (n + 1) * k)) == 0
    assert count.subs(solution.given) == 491


@pytest.mark.parametrize("name", ["lstm-two-steps", "rnn-softmax", "own-cell", "encoder-decoder"])
def test_every_expression_gives_its_value(name):
    solution = solve(EXAMPLES / f"{name}.toml")
    assert solution.expressions.keys() == {name for name in solution.values if not name.startswith("class")}
    for quantity in random.Random(name).choices(list(solution.expressions), k=12):
        value = solution.expressions[quantity].subs(solution.given)
        entries = [float(entry) for entry in (value if value.is_Matrix else [value])]
        assert entries == pytest.approx(np.ravel(solution.values[quantity]).tolist()), quantity


def test_differentiating_an_expression_gives_the_gradient():
    solution = solve(EXAMPLES / "rnn-softmax.toml")
    outputs = dict(zip(sympy.symbols("output[0] output[1]"), solution.expressions["output"], strict=True))
    slope = solution.expressions["loss"].subs(outputs).diff(sympy.Symbol("Why[1,2]"))
    assert float(slope.subs(solution.given)) == pytest.approx(solution.values["grad(Why)"][1][2])


@pytest.mark.parametrize("name", ["δ", "u0", "u1", "net", "grad", "new", "A", "P", "E"])
def test_no_weight_name_clashes_with_ours(name):
    cell = {"name": "mine", "equations": [f"h(t) = tanh(W·x(t) + {name} ⊙ h(t-1))"]}
    layer = {"type": cell, "weights": {"W": 0.5, name: 0.8}, "initial": {"h": 0.3}}
    values = solve({"x": [[1], [2]], "layers": [layer], "targets": [1]}).values

    def loss(weight):
        return (math.tanh(1 + weight * math.tanh(0.5 + weight * 0.3)) - 1) ** 2 / 2

    assert values[f"grad({name})"] == pytest.approx([(loss(0.8 + 1e-6) - loss(0.8 - 1e-6)) / 2e-6], abs=1e-8)


def test_the_number_of_units_solves_the_count():
    quiz = generate(seed=1, topics=["parameters"], difficulty="hard", cells=["lstm", "gru", "rnn"], count=30)
    found = [exercise for exercise in quiz.sheets[0].exercises if exercise.form == "find-units"]
    assert found
    assert all(exercise.parts[0].answer == exercise.problem["layers"][0]["units"] for exercise in found)


@pytest.mark.parametrize(
    ("typed", "status"),
    [
        ("4n^2 + 4mn + 4n", "correct"),
        ("4n^2(m/n + 1 + 1/n)", "correct"),
        ("8n(m+n+1)/2", "correct"),
        # Equal to the key at m = 3, 101 and 7919: only a polynomial tells them apart.
        ("4n(m+n+1) + (m-3)(m-101)(m-7919)", "incorrect"),
        ("(m+n+k+T)^99", "incorrect"),
        ("4n(m+n+1)/(n-n)", "unreadable"),
    ],
)
def test_a_typed_formula_is_compared_as_a_polynomial(typed, status):
    assert check_answer(typed, "(m+n+1)*4*n", kind="formula").status == status


def test_a_joined_matrix_has_one_shape():
    shapes = derive({"name": "joined", "equations": ["h(t) = tanh(W·[h(t-1), x(t)] + b)"]}).shapes
    assert shapes == {"W": (n, n + m), "b": (n,)}
