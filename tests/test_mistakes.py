"""Each mistake's wrong answer, against the same mistake made by hand."""

from math import exp, tanh

import pytest
from support import cases

from lstm_sym.algebra.rounding import EXACT
from lstm_sym.derivation.count import count_layers, total
from lstm_sym.derivation.count_mistakes import mistaken_counts
from lstm_sym.derivation.mistakes import procedure_for
from lstm_sym.derivation.solution import Solved
from lstm_sym.networks.problem import read_problem
from lstm_sym.steps.calculation import Calculation
from lstm_sym.steps.trace import trace

COUNTS = {case["id"]: case["problem"] for case in cases("published-counts")}
SOLUTIONS = {case["id"]: case for case in cases("published-solutions")}


def wrong_totals(problem):
    return {(name, total(counts)) for name, counts in mistaken_counts(count_layers(read_problem(problem).network))}


def wrong_values(problem):
    solved = Solved(read_problem(problem), 4)
    calculation = Calculation(
        solved.unrolled.steps, 4, procedure_for(solved.problem.network, solved.problem.training).mistakes
    )
    return {name: trace(wrong.steps, solved.problem.given, EXACT) for name, wrong in calculation.mistaken()}


def sigmoid(value):
    return 1 / (1 + exp(-value))


def test_counting_mistakes_on_the_course_network():
    assert wrong_totals(COUNTS["if3270-lstm-491"]) == {
        ("no-bias", 451),
        ("no-bias", 450),
        ("missing-set", 371),
        ("one-set", 131),
        ("no-output-layer", 480),
        ("no-output-bias", 490),
        ("times-timesteps", 480 * 50 + 11),
        ("recurrent-as-vector", 4 * (10 + 10 + 10) + 11),
        ("other-bias-rule", 531),
    }


def test_counting_mistakes_after_a_bidirectional_layer():
    layers = [{"type": "rnn", "units": 3, "bidirectional": True}, {"type": "dropout"}, {"type": "dense", "units": 2}]
    wrong = wrong_totals({"input": {"features": 1}, "layers": layers})
    assert {("undoubled-width", 30 + 8), ("one-direction", 15 + 14)} <= wrong


def test_computing_mistakes_on_the_lecture_example():
    case = SOLUTIONS["gomez-lstm-bptt"]
    true = {name: value[0] for name, value in case["values"].items() if name != "loss"}
    wrong = wrong_values(case["problem"])
    expected = [
        ("no-bias", "f(1)", sigmoid(1.6)),
        ("swapped-activations", "f(1)", tanh(1.75)),
        ("swapped-activations", "Chat(1)", sigmoid(1.15)),
        ("no-tanh", "h(1)", true["o(1)"] * true["C(1)"]),
        ("no-recurrent-term", "f(2)", sigmoid(1.85)),
        ("swapped-gates", "C(1)", true["f(1)"] * true["Chat(1)"]),
        ("state-reset", "C(2)", sigmoid(3.525) * tanh(1.175)),
        ("flipped-error", "grad(bf)", -true["grad(bf)"]),
        ("no-later-gradient", "grad(h(1))", true["h(1)"] - 0.5),
        ("ascent", "new(bo)", 0.1 + 0.1 * true["grad(bo)"]),
        ("no-learning-rate", "new(bo)", 0.1 - true["grad(bo)"]),
    ]
    for mistake, name, value in expected:
        assert float(wrong[mistake][name].entries[0]) == pytest.approx(value), (mistake, name)
    assert not {"transposed-matrix", "dot-product", "swapped-complement"} & set(wrong)


def test_a_gradient_from_the_last_step_only():
    """x(1) = [1, 2] and x(2) = [0.5, 3], and δh(2) is h(2) − 1.25."""
    case = SOLUTIONS["gomez-lstm-bptt"]
    h, o, c = (case["values"][name][0] for name in ("h(2)", "o(2)", "C(2)"))
    delta = (h - 1.25) * tanh(c) * o * (1 - o)
    wrong = wrong_values(case["problem"])["last-step-only"]
    assert wrong["grad(bo)"].nested(float) == pytest.approx([delta])
    assert wrong["grad(Wxo)"].nested(float) == [pytest.approx([0.5 * delta, 3 * delta])]


def test_mistakes_that_need_two_units():
    weights = {"Wxh": [[1], [2]], "Whh": [[1, 2], [3, 4]], "bh": [0, 0]}
    problem = {"x": [[1], [0]], "layers": [{"type": "rnn", "activation": "relu", "weights": weights}]}
    assert wrong_values(problem)["transposed-matrix"]["h(2)"].nested(int) == [7, 10]


def test_the_last_row_of_a_bidirectional_layer():
    assert wrong_values(SOLUTIONS["pytorch3587-birnn"]["problem"])["last-row"]["h"].nested(int) == [2, 1]
