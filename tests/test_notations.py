"""A notation changes what is shown and how matrices lie, and nothing else."""

import json
import random
import re
import shutil
import tomllib

import numpy as np
import pytest
from students import a_slip, key_of, typed, worked
from support import EXAMPLES, ROOT, stored

from lstm_sym import InputError, Quiz, derive, generate, solve

OTHERS = ("wu", "concat", "ng", "row")
RNN = tomllib.loads((EXAMPLES / "rnn-softmax.toml").read_text(encoding="utf-8"))
WXH, WHH, BH = (np.array(RNN["layers"][0]["weights"][name]) for name in ("Wxh", "Whh", "bh"))
JOINED = np.hstack([WHH, WXH])


def sheet_of(folder, **options):
    return stored(generate(**options).export(folder, ["md"]))["sheets"][0]


def exam(tmp_path, text):
    (tmp_path / "exam.toml").write_text(text, encoding="utf-8")
    return tmp_path / "exam.toml"


@pytest.mark.parametrize(
    ("notation", "gate"),
    [
        ("course", "f(t) = σ(Wxf·x(t) + Whf·h(t−1) + bf)"),
        ("wu", "f(t) = σ(Wf·x(t) + Uf·h(t−1) + bf)"),
        ("concat", "f(t) = σ(Wf·[h(t−1), x(t)] + bf)"),
        ("NG", "Γf = σ(Wf·[a⟨t−1⟩, x⟨t⟩] + bf)"),
        ("row", "F(t) = σ(X(t)·Wxf + H(t−1)·Whf + bf)"),
        (EXAMPLES / "notations/my-notes.toml", "f(t) = σ(Wf·x(t) + Rf·s(t−1) + bf)"),
    ],
)
def test_the_forget_gate(cli, notation, gate):
    assert gate in cli("derive", "lstm", "--notation", notation).stdout


@pytest.mark.parametrize("notation", OTHERS)
def test_a_seed_draws_the_same_numbers(notation):
    for options in ({"seed": 1}, {"seed": 2, "topics": ["backprop", "find-the-error", "shapes", "equations"]}):
        usual, other = (generate(notation=each, **options).sheets[0].exercises for each in ("course", notation))
        assert [each.problem for each in other] == [each.problem for each in usual]
        for ours, theirs in zip(usual, other, strict=True):
            asked = {part.quantity: part.answer for part in ours.parts if part.quantity}
            if notation == "row":
                asked = {name: np.transpose(answer).tolist() for name, answer in asked.items()}
            assert {part.quantity: part.answer for part in theirs.parts if part.quantity} == asked


@pytest.mark.parametrize("lang", ["en", "id"])
@pytest.mark.parametrize(
    ("notation", "foreign"),
    [
        ("wu", r"W_\{[xh] \w\}"),
        ("concat", r"W_\{x \w\}|W_\{h [fiocy]\}|\\hat [Ch]\b"),
        ("ng", r"W_\{[xh] \w\}|\b[hxfioC]_\{(t|\d)"),
        ("row", r"(?<![\w{] )\b[hxfio]_\{(t|\d)|W_\{\w \w\} \\cdot"),
    ],
)
def test_no_page_keeps_a_symbol_of_the_course(notation, foreign, lang, tmp_path):
    topics = "formula,shapes,equations,forward,concepts,backprop,find-the-error,parameters"
    pages = {}
    for each in ("course", notation):
        quiz = generate(seed=4, topics=topics, cells=["lstm", "rnn", "gru"], count=48, notation=each, lang=lang)
        pages[each] = (quiz.export(tmp_path / each, ["md"]) / "teacher/key-A.md").read_text(encoding="utf-8")
    assert re.search(foreign, pages["course"])
    assert [line for line in pages[notation].splitlines() if re.search(foreign, line)] == []


@pytest.mark.parametrize(
    ("notation", "shapes"),
    [
        ("wu", {"W": [5, 3], "U": [5, 5], "b": [5], "V": [2, 5], "b_y": [2]}),
        ("concat", {"W_h": [5, 8], "b_h": [5], "W_y": [2, 5], "b_y": [2]}),
        ("row", {"W_xh": [3, 5], "W_hh": [5, 5], "b_h": [5], "W_hy": [5, 2], "b_y": [2]}),
    ],
)
def test_shapes_follow_the_notation(notation, shapes, tmp_path):
    section = 'topic = "shapes"\nform = "weights"\ncell = "rnn"\ndifficulty = "medium"\nsizes = {m = 3, n = 5, k = 2}'
    (exercise,) = generate(exam(tmp_path, f'notation = "{notation}"\n[[section]]\n{section}')).sheets[0].exercises
    assert {part.prompt.strip("$"): part.answer for part in exercise.parts} == shapes


def test_a_slip_costs_once_where_matrices_are_transposed(tmp_path):
    options = {"seed": 5, "topics": ["backprop"], "cells": ["rnn", "lstm"], "count": 12}
    usual = sheet_of(tmp_path / "course", **options)
    quiz, rng = generate(notation="row", **options), random.Random(1)
    followed_matrices = 0
    for exercise in usual["exercises"] * 3:
        slip = a_slip(exercise, rng)
        answers = worked(exercise, 4, slip=slip)
        result = quiz.check({part: typed(np.transpose(answer).tolist()) for part, answer in answers.items()})
        for part in exercise["parts"]:
            status = result.parts[part["id"]].status
            assert part is slip[0] or status in ("correct", "follow-through"), part["id"]
            followed_matrices += part["kind"] == "matrix" and status == "follow-through"
    assert followed_matrices > 5


def test_the_other_layout_is_not_right(tmp_path):
    blueprint = exam(tmp_path, '[[section]]\ntopic = "backprop"\nform = "update"\ndifficulty = "medium"')
    usual = sheet_of(tmp_path / "course", blueprint=blueprint, seed=1)
    result = generate(blueprint, seed=1, notation="row").check(key_of(usual))
    statuses = {part["kind"]: result.parts[part["id"]].status for part in usual["exercises"][0]["parts"]}
    assert statuses == {"matrix": "incorrect", "vector": "correct"}


def with_rnn(weights, cell="rnn", **keys):
    return (
        RNN
        | keys
        | {
            "layers": [{"type": cell, "weights": {name: w.tolist() for name, w in weights.items()}}],
            "targets": [0, 1, 0],
            "loss": "squared",
        }
    )


def last_state():
    state = np.zeros(3)
    for x in RNN["x"]:
        state = np.tanh(WXH @ x + WHH @ state + BH)
    return state


@pytest.mark.parametrize(
    "problem",
    [
        with_rnn({"W": WXH, "U": WHH, "b": BH}),
        with_rnn({"Wax": WXH, "Waa": WHH, "ba": BH}),
        with_rnn({"Wa": JOINED, "ba": BH}),
        with_rnn({"W_h": JOINED, "b_h": BH}),
        with_rnn({"W_{xh}": WXH, "whh": WHH, "bxh": BH}),
        with_rnn({"Wxh": WXH.T, "Whh": WHH.T, "bh": BH}, notation="row"),
        with_rnn({"W": JOINED, "b": BH}, {"name": "c", "equations": ["h(t) = tanh(W·[h(t-1), x(t)] + b)"]}),
        with_rnn({"W": JOINED, "b": BH}, {"name": "c", "equations": ["a<t> = tanh(W·[a<t-1>, x<t>] + b)"]}),
        with_rnn({"A": WXH.T, "B": WHH.T, "b": BH}, {"name": "c", "equations": ["h_t = tanh(x_t·A + h_{t-1}·B + b)"]}),
    ],
)
def test_a_problem_may_be_typed_in_any_notation(problem):
    assert solve(problem).values["output"] == pytest.approx(last_state())


def test_a_gradient_lies_as_its_weight_was_typed():
    usual = solve(with_rnn({"Wxh": WXH, "Whh": WHH, "bh": BH})).values
    rows = solve(with_rnn({"Wxh": WXH.T, "Whh": WHH.T, "bh": BH}, notation="row")).values
    cell = {"name": "c", "equations": ["h(t) = tanh(W·[h(t-1), x(t)] + b)"]}
    joined = solve(with_rnn({"W": JOINED, "b": BH}, cell)).values
    assert np.allclose(rows["grad(Wxh)"], np.transpose(usual["grad(Wxh)"]))
    assert np.allclose(joined["grad(W)"], np.hstack([usual["grad(Whh)"], usual["grad(Wxh)"]]))


@pytest.mark.parametrize(
    ("notation", "weights"),
    [
        ('[symbols]\nWxh = "U"\nWhh = "W"\nbh = "b"', "U = 0.5, W = 0.8, b = 0.1"),
        ('[joined]\n"Wx*" = "W_*"\n"Wh*" = "W_*"', "Wh = [0.5, 0.8], bh = 0.1"),
        ('[symbols]\nWxh = "W_hh"\nWhh = "W_xh"', "Whh = 0.5, Wxh = 0.8, bh = 0.1"),
    ],
    ids=["goodfellow", "input-first", "ours-swapped"],
)
def test_weights_are_read_by_the_lecturers_own_notation(notation, weights, tmp_path):
    (tmp_path / "mine.toml").write_text(notation, encoding="utf-8")
    problem = f'x = [[1], [2]]\nlayers = [{{type = "rnn", weights = {{{weights}}}}}]'
    (tmp_path / "plain.toml").write_text(problem, encoding="utf-8")
    (tmp_path / "naming.toml").write_text(f'notation = "mine.toml"\n{problem}', encoding="utf-8")
    last = f"{np.tanh(1.1 + 0.8 * np.tanh(0.6)):.4f}"
    assert solve(tmp_path / "plain.toml", notation=tmp_path / "mine.toml").printed["h(2)"] == [last]
    assert solve(tmp_path / "naming.toml").printed["h(2)"] == [last]
    quiz = generate(exam(tmp_path, 'notation = "mine.toml"\n[[section]]\nproblem = "plain.toml"'))
    after_a_slip = quiz.check({"1a": "0.5", "1b": f"{np.tanh(1.1 + 0.8 * 0.5):.4f}"})
    assert (quiz.sheets[0].parts[-1].answer, after_a_slip.parts["1b"].status) == ([last], "follow-through")


def test_a_matrix_on_both_sides_is_refused():
    with pytest.raises(InputError, match="U is laid out in two ways"):
        derive({"name": "c", "equations": ["h(t) = tanh(W·x(t) + U·h(t-1) + h(t-1)·U)"]})


def test_one_unit_needs_no_brackets():
    layer = {"type": "rnn", "weights": {"Wxh": [0.7, 0.5], "Whh": 0.1, "bxh": 0.15}}
    dense = {"type": "dense", "weights": {"Why": 2, "bhy": 0.5}}
    assert solve({"x": [[1, 2]], "layers": [layer, dense]}).values["output"] == pytest.approx([2 * np.tanh(1.85) + 0.5])


@pytest.mark.parametrize(
    "equations",
    [
        ["Γu = σ(Wu[a<t-1>, x<t>] + bu)", "a<t> = Γu ⊙ tanh(Wc·[a<t-1>, x<t>] + bc) + (1 - Γu) ⊙ a<t-1>"],
        ["H_t = tanh(X_t·W_xh + H_{t-1}·W_hh + b_h)"],
        ["s(t) = tanh([x(t), s(t-1)]·W + b)"],
    ],
    ids=["ng", "d2l", "joined-rows"],
)
def test_a_cell_in_other_symbols_gets_every_topic(equations):
    topics = "parameters,formula,shapes,equations,forward,concepts,backprop,find-the-error"
    quiz = generate(seed=1, cells=[{"name": "mine", "equations": equations}], topics=topics, count=32)
    result = quiz.check({part.id: typed(part.answer) for part in quiz.sheets[0].parts})
    assert result.score == result.max_score


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('based_on = "olah"', "unknown notation 'olah'"),
        ('[symbols]\nhh = "a"', "unknown name 'hh'"),
        ('[symbols]\nn = "d"', "keep their letters"),
        ('[symbols]\nh = "x"', "prints both"),
        ('[symbols]\ny = "o"', "prints both"),
        ('[joined]\n"Wx*" = "W"\n"Wh*" = "W"', "prints both"),
        ('[symbols]\nh = "t"', "already means something"),
        ("[symbols]\nh = '$#eval(1)$'", "is not a symbol"),
    ],
)
def test_a_faulty_notation_file_is_named(text, message, tmp_path):
    (tmp_path / "mine.toml").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        derive("lstm", notation=tmp_path / "mine.toml")


def test_a_quiz_keeps_its_notation_once_the_file_is_gone(tmp_path):
    shutil.copy(EXAMPLES / "notations/my-notes.toml", tmp_path)
    blueprint = exam(tmp_path, 'notation = "my-notes.toml"\n[[section]]\ntopic = "forward"\nform = "one-step"')
    folder = generate(blueprint, roster=EXAMPLES / "exams/roster.csv").export(tmp_path / "q", ["md"])
    (tmp_path / "my-notes.toml").unlink()
    (tmp_path / "late.csv").write_text("id,name\n999,Late\n", encoding="utf-8")
    Quiz.load(folder).add(tmp_path / "late.csv")
    (paper,) = folder.glob("students/sheet-999*.md")
    assert "R_{f}" in paper.read_text(encoding="utf-8")


def test_format_1_takes_a_late_student_and_keeps_its_sheets(tmp_path):
    folder = shutil.copytree(ROOT / "tests/format-1", tmp_path / "q")
    before = stored(folder)
    (tmp_path / "late.csv").write_text("id,name\n999,Late\n", encoding="utf-8")
    Quiz.load(folder).add(tmp_path / "late.csv")
    *sheets, late = stored(folder)["sheets"]
    assert (before["format_version"], stored(folder)["format_version"]) == (1, 2)
    assert sheets == before["sheets"]
    assert [[part["points"] for part in each["parts"]] for each in late["exercises"]] == [
        [part["points"] for part in each["parts"]] for each in sheets[0]["exercises"]
    ]


def test_format_2_is_marked_the_same_for_ever(cli, tmp_path):
    """Never regenerate these files: they stand for quizzes that lecturers have stored."""
    folder = shutil.copytree(ROOT / "tests/format-2", tmp_path / "q")
    marks = json.loads(cli("check", "q", "q/responses.csv", "--json").stdout)
    assert marks["students"] == json.loads((folder / "marks.json").read_text(encoding="utf-8"))["students"]
    assert cli("export", "q", "--format", "md,pdf,moodle").exit_code == 0
