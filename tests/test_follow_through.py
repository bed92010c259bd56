"""Follow-through pays where the result shows the method, and nowhere else. Each rule on one small exercise."""

import json
import math
from functools import cache

import pytest
from exams import small_exam
from students import write_rows

import lstm_sym

# One LSTM step: f, i, Ĉ, C, o and h are 1a to 1f.
GATES = {"f": (0.7, 0.2), "i": (0.9, 0.3), "c": (0.4, 0.1), "o": (0.6, 0.35)}
LSTM = {
    "x": [[1.5]],
    "layers": [
        {
            "type": "lstm",
            "initial": {"h": [0.2], "C": [0.6]},
            "weights": {
                name + gate: value
                for gate, (weight, bias) in GATES.items()
                for name, value in (("Wx", [[weight]]), ("Wh", [[0.5]]), ("b", [bias]))
            },
        }
    ],
}
F, I, O = (1 / (1 + math.exp(-(1.5 * GATES[gate][0] + 0.1 + GATES[gate][1]))) for gate in "fio")  # noqa: E741
CANDIDATE = math.tanh(0.8)
RNN = {"type": "rnn", "weights": {"Wxh": [[0.5]], "Whh": [[0.8]], "bh": [0.1]}}
DENSE = {"type": "dense", "weights": {"Why": [[0.7]], "by": [0.2]}}
# 4×10×(3+10+1) = 560, then 4×5×(10+5+1) = 320, then 6×7 = 42.
COUNTS = {
    "input": {"features": 3},
    "layers": [
        {"type": "lstm", "units": 10, "return_sequences": True},
        {"type": "lstm", "units": 5},
        {"type": "dense", "units": 7},
    ],
}


@pytest.fixture
def own(tmp_path):
    """Makes a quiz of one problem."""

    def quiz(problem, ask=()):
        (tmp_path / "problem.json").write_text(json.dumps(problem))
        (tmp_path / "exam.toml").write_text(f'[[section]]\nproblem = "problem.json"\nask = {list(ask)}\n')
        return lstm_sym.generate(tmp_path / "exam.toml", seed=1)

    return quiz


def verdicts(quiz, *answers):
    """R for right, F for follow-through, W for wrong and - for blank."""
    letters = {"correct": "R", "follow-through": "F", "incorrect": "W", "blank": "-"}
    parts = [part.id for part in quiz.sheets[0].parts]
    texts = [f"{each:.4f}" if isinstance(each, float) else each for each in answers]
    return "".join(letters[mark.status] for mark in quiz.check(dict(zip(parts, texts, strict=False))).parts.values())


def lstm_step(f=F, i=I, candidate=CANDIDATE, o=O):
    state = 0.6 * f + i * candidate
    return [f, i, candidate, state, o, o * math.tanh(state)]


@pytest.fixture
def lstm(own):
    return own(LSTM, [f"{name}(1)" for name in ("f", "i", "Chat", "C", "o", "h")])


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        (lstm_step(), "RRRRRR"),
        (lstm_step(f=0.4321), "WRRFRF"),
        (lstm_step(f=0.9961), "WRRFRF"),
        (lstm_step(f=0.4321, i=0.5678, o=0.2345), "WWRFWF"),
        (lstm_step(f=0.4321, i=0.5678, candidate=0.3456, o=0.2345), "WWWWWW"),
        (lstm_step(0.5, 0.5, 0.5, 0.5), "WWWWWW"),
        ([0.4321, None, None, lstm_step(f=0.4321)[3]], "W--F--"),
        ([0.0001] * 6, "WWWWWW"),
        ([F, I, CANDIDATE, 0.0001, O, 0.0001], "RRRWRW"),
        ([F, I, CANDIDATE, 0.003, O, 0.003 * O], "RRRWRW"),
        ([F, I, CANDIDATE, 0.008, O, 0.008 * O], "RRRWRF"),
        ([None, None, None, 0.008, None, 0.008 * O], "---W-W"),
        ([F, I, CANDIDATE, 0.0321, O, O * math.tanh(0.0321)], "RRRWRF"),
        ([F, I, CANDIDATE, 50.0, O, O], "RRRWRW"),
        ([F, I, 0.0, 0.6 * F], "RRWW--"),
        ([F, I, 0.0, *lstm_step()[3:]], "RRWRRR"),
    ],
)
def test_one_lstm_step(lstm, answers, expected):
    assert verdicts(lstm, *answers) == expected


def test_a_known_mistake_shows_work_though_nothing_is_right(lstm):
    """The biases are left out."""
    f, i, o = (1 / (1 + math.exp(-(1.5 * GATES[gate][0] + 0.1))) for gate in "fio")
    assert verdicts(lstm, *lstm_step(f, i, math.tanh(0.7), o)) == "WWWFWF"


def test_a_student_is_told_why_a_consistent_answer_earns_nothing(lstm):
    answers = dict(zip("abcd", lstm_step(0.4321, 0.5678, 0.3456), strict=False))
    parts = lstm.check({f"1{letter}": f"{value:.4f}" for letter, value in answers.items()}).parts
    assert ("agrees with your earlier answers" in parts["1d"].message, parts["1c"].message) == (True, "")


def rnn_from(first):
    second = math.tanh(0.5 * 2 + 0.8 * first + 0.1)
    return [first, second, 0.7 * second + 0.2]


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        (rnn_from(0.1234), "WFF"),
        (rnn_from(0.1234)[:2], "WF-"),
        ([*rnn_from(0.1234)[:2], 0.9], "WFW"),
        ([0.1234, 0.4567, 0.7 * 0.4567 + 0.2], "WWW"),
        ([None, 0.4567, 0.7 * 0.4567 + 0.2], "-WW"),
        ([math.tanh(0.6), 0.4567, 0.7 * 0.4567 + 0.2], "RWF"),
        ([1000, 1, 0.9], "WWW"),
    ],
)
def test_two_rnn_steps_and_an_output(own, answers, expected):
    assert verdicts(own({"x": [[1], [2]], "layers": [RNN, DENSE]}), *answers) == expected


def test_a_saturated_gate_is_a_guess_even_after_right_answers(own):
    quiz = own({"x": [[1], [1], [2]], "layers": [RNN]})
    assert verdicts(quiz, math.tanh(0.6), 1000, 1) == "RWW"


def test_a_relu_that_a_slip_turns_off_follows(own):
    relu = {"type": "rnn", "activation": "relu", "weights": {"Wxh": [[0.53]], "Whh": [[0.8]], "bh": [0.11]}}
    assert verdicts(own({"x": [[1], [2], [-1]], "layers": [relu]}), 0.64, 0.3456, 0) == "RWF"


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ([1000, 2000, 300, 3300], "WWWW"),
        ([1000, 2000, 42, 3042], "WWRF"),
        ([520, 2000, 300, 2820], "WWWF"),  # 520 leaves out the biases
        ([566, 2000, 300, 2866], "WWWF"),
        ([1000, None, None, 1362], "W--F"),
        ([1000, 0, 0, 1000], "WWWW"),
        ([560, 0, 1, 561], "RWWW"),
        ([1000, 320, 42, 1363], "WRRW"),
    ],
)
def test_counts_that_add_up(own, answers, expected):
    assert verdicts(own(COUNTS), *answers) == expected


@cache
def drawn(form):
    for seed in range(50):
        quiz = lstm_sym.generate(seed=seed, topics=["parameters", "forward"], count=16)
        for exercise in quiz.sheets[0].exercises:
            if exercise.form == form:
                return quiz, exercise
    raise AssertionError(form)


def marks_on(form, answers):
    quiz, exercise = drawn(form)
    marks = quiz.check({part.id: answer for part, answer in zip(exercise.parts, answers, strict=True)}).parts
    return [marks[part.id].status for part in exercise.parts]


def test_how_many_more_follows_when_a_slip_changes_which_is_larger():
    _, smaller, _ = (part.answer for part in drawn("against")[1].parts)
    assert marks_on("against", [smaller - 29, smaller, 29]) == ["incorrect", "correct", "follow-through"]
    assert marks_on("against", [smaller + 29, smaller, 29]) == ["incorrect", "correct", "follow-through"]
    assert marks_on("against", [77777, 77528, 249]) == ["incorrect"] * 3


def test_the_spread_of_three_counts_follows_the_students_own_ranking():
    _, middle, least, _ = (part.answer for part in drawn("compare")[1].parts)
    assert marks_on("compare", [least + 1, middle, least, middle - least])[-1] == "follow-through"


def test_the_same_count_again_needs_other_work_to_show():
    first, _, third = (part.answer for part in drawn("doubling")[1].parts)
    assert marks_on("doubling", [77777] * 3) == ["incorrect"] * 3
    assert marks_on("doubling", [77777, 77777, third]) == ["incorrect", "follow-through", "correct"]
    assert marks_on("doubling", [first + 2, first + 2, None]) == ["incorrect", "follow-through", "blank"]


def test_the_class_follows_only_from_earnest_probabilities():
    *states, chances, winner = (part.answer for part in drawn("classify")[1].parts)
    other = "B" if winner == "A" else "A"
    invented = [0.9 if letter == other else 0.1 / (len(chances) - 1) for letter in "ABC"[: len(chances)]]
    assert marks_on("classify", [*states, invented, other])[-1] == "follow-through"
    assert marks_on("classify", [*states, [each * 2 for each in invented], other])[-1] == "incorrect"
    assert marks_on("classify", [*[None] * len(states), invented, other])[-1] == "incorrect"


def test_a_ruling_can_pay_all_that_follows(cli):
    exam = small_exam(cli)
    file = exam.file(ani={"1a": "77777", "1b": "11111", "1c": "88888"})
    assert exam.scores(file) == {"ani": 0}
    exam.rule({"student": "ani", "follow_through": True})
    assert exam.marks(file)["ani"]["parts"]["1c"]["status"] == "follow-through"


def test_fewer_decimals_never_let_a_0_pass_for_a_small_value(cli, own):
    weights = {"Wxh": [[0.002]], "Whh": [[0.5]], "bh": [0]}
    own({"x": [[1]], "layers": [{"type": "rnn", "weights": weights}]}).export("quiz", ["md"])
    with open("quiz/teacher/rulings.toml", "a", encoding="utf-8") as rulings:
        rulings.write('[[ruling]]\ndecimals = 3\nreason = "Calculators."\n')
    answers = {"zero": "0", "rough": "0.003", "full": "0.0031"}
    file = write_rows("class.csv", [{"student": who, "1a": answer} for who, answer in answers.items()])
    marks = lstm_sym.Quiz.load("quiz").check_class(file)
    assert {each.student: each.score for each in marks.students} == {"zero": 0, "rough": 1, "full": 0}


def test_a_step_that_feeds_two_asked_values_is_asked_too(own):
    quiz = own({"x": [[1]], "layers": [RNN], "targets": [1]}, ["grad(Wxh)", "grad(bh)"])
    assert "grad(net(h(1)))" in [part.quantity for part in quiz.sheets[0].parts]


def test_a_gradient_from_the_last_step_alone_is_named(own):
    quiz = own({"x": [[1], [2]], "layers": [RNN], "targets": [2]}, ["grad(Wxh)"])
    first = math.tanh(0.6)
    second = math.tanh(1.1 + 0.8 * first)
    last_term = (second - 2) * (1 - second**2) * 2
    *states, gradient = quiz.sheets[0].parts
    answers = {part.id: part.answer for part in states} | {gradient.id: f"{last_term:.4f}"}
    assert quiz.check(answers).parts[gradient.id].mistake == "last-step-only"


@pytest.mark.parametrize("target", [0, 1, 0.25])
def test_a_sigmoid_output_takes_the_binary_cross_entropy(target):
    layers = [RNN, DENSE | {"activation": "sigmoid"}]
    values = lstm_sym.solve({"x": [[1]], "layers": layers, "targets": [target], "loss": "cross-entropy"}).values
    y = 1 / (1 + math.exp(-(0.7 * math.tanh(0.6) + 0.2)))
    assert values["loss"] == pytest.approx(-(target * math.log(y) + (1 - target) * math.log(1 - y)))
    assert values["grad(by)"] == pytest.approx([y - target])


def test_a_sheet_says_which_cross_entropy_it_means(own):
    problem = {"x": [[1]], "layers": [RNN, DENSE | {"activation": "sigmoid"}], "targets": [0], "loss": "cross-entropy"}
    assert "binary cross-entropy" in own(problem)._repr_markdown_()
