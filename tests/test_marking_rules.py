"""The finer rules for marking one paper, each on an exercise that is small enough to work by hand."""

import json
from math import exp, tanh
from pathlib import Path

import pytest
from exams import ALL_RIGHT, small_exam, statuses
from students import write_rows

import lstm_sym

pytestmark = pytest.mark.usefixtures("streams_by_position")

LETTERS = {"correct": "R", "follow-through": "F", "incorrect": "W", "blank": "-", "unreadable": "?"}


@pytest.fixture
def own(tmp_path, monkeypatch):
    """Makes a quiz of one problem."""
    monkeypatch.chdir(tmp_path)

    def quiz(problem, ask=()):
        Path("problem.json").write_text(json.dumps(problem))
        Path("exam.toml").write_text(f'[[section]]\nproblem = "problem.json"\nask = {list(ask)}\n')
        return lstm_sym.generate("exam.toml", seed=1)

    return quiz


def rnn(wx=0.5, wh=0.8, b=0.1, activation="tanh"):
    return {"type": "rnn", "activation": activation, "weights": {"Wxh": [[wx]], "Whh": [[wh]], "bh": [b]}}


def dense(w=0.7, b=0.2):
    return {"type": "dense", "weights": {"Why": [[w]], "by": [b]}}


def text(answer):
    if isinstance(answer, list):
        return "; ".join(map(text, answer))
    return f"{answer:.4f}" if isinstance(answer, float) else answer


def cells(quiz, answers):
    return dict(zip((part.id for part in quiz.sheets[0].parts), map(text, answers), strict=False))


def marks(quiz, *answers):
    return list(quiz.check(cells(quiz, answers)).parts.values())


def letters(parts):
    return "".join(LETTERS[part.status] for part in parts)


def verdicts(quiz, *answers):
    return letters(marks(quiz, *answers))


def typed_by_a_marker(quiz, *answers, ruling=None):
    file = write_rows("marker.csv", [{"student": "ani"} | cells(quiz, answers)])
    Path("rulings.toml").write_text(f'[[ruling]]\nreason = "Agreed."\n{ruling}\n' if ruling else "")
    return quiz.check_class(by_markers=file, rulings="rulings.toml").students[0]


# With x = 1.5, h = 0.2 and C = 0.6 before it. The parts are f, i, Ĉ, C, o and h.
F, I, O = (1 / (1 + exp(-net)) for net in (1.35, 1.75, 1.0))  # noqa: E741
CANDIDATE = tanh(0.8)


@pytest.fixture
def lstm(own):
    weights = {}
    for gate, (weight, bias) in {"f": (0.7, 0.2), "i": (0.9, 0.3), "c": (0.4, 0.1), "o": (0.3, 0.45)}.items():
        weights |= {f"Wx{gate}": [[weight]], f"Wh{gate}": [[0.5]], f"b{gate}": [bias]}
    layer = {"type": "lstm", "initial": {"h": [0.2], "C": [0.6]}, "weights": weights}
    return own({"x": [[1.5]], "layers": [layer]}, [f"{name}(1)" for name in ("f", "i", "Chat", "C", "o", "h")])


@pytest.fixture
def two_units(own):
    """h(1) is tanh of 0.6 and 0.5, and h(2) is as `next_state` has it."""
    weights = {"Wxh": [[0.5], [0.3]], "Whh": [[0.8, 0], [0, 0.7]], "bh": [0.1, 0.2]}
    return own({"x": [[1], [2]], "layers": [{"type": "rnn", "weights": weights}]})


def next_state(first, second):
    return [tanh(1.1 + 0.8 * first), tanh(0.8 + 0.7 * second)]


def test_a_known_mistake_made_after_a_slip_is_named_and_shows_the_method(own):
    quiz = own({"x": [[1], [2]], "layers": [rnn(), dense()]})
    without_bias = tanh(1 + 0.8 * 0.2345)
    parts = marks(quiz, 0.2345, without_bias, 0.7 * without_bias + 0.2)
    assert (letters(parts), [part.mistake for part in parts]) == ("WWF", [None, "no-bias", None])
    assert "bias" in parts[1].message


def test_one_right_answer_vouches_for_what_follows_from_many_wrong_ones(lstm):
    gates = [0.4321, 0.5678, 0.3456, 0.6 * 0.4321 + 0.5678 * 0.3456]
    assert verdicts(lstm, *gates, O) == "WWWFR-"
    assert verdicts(lstm, *gates) == "WWWW--"


@pytest.mark.parametrize("candidate", [1.0, -1.0])
def test_nothing_follows_from_a_wrong_1(lstm, candidate):
    assert verdicts(lstm, F, I, candidate, 0.6 * F + I * candidate) == "RRWW--"


def test_a_vector_follows_entry_by_entry(two_units):
    state = [0.1234, 0.2345]
    second = marks(two_units, state, [next_state(*state)[0], 0.3456])[1]
    assert (second.status, second.score / second.max_score) == ("incorrect", 0.5)


def test_one_right_entry_vouches_for_a_vector(two_units):
    state = [tanh(0.6), 0.2345]
    assert verdicts(two_units, state, next_state(*state)) == "WF"


@pytest.mark.parametrize(
    ("x", "first", "expected"),
    [(0, 0.008, "WW"), (0, -0.008, "WW"), (0, 0.03, "WF"), (2, 0.008, "WF")],
)
def test_a_tiny_answer_shows_no_method_after_a_filler(own, x, first, expected):
    quiz = own({"x": [[1], [x]], "layers": [rnn(b=0)]})
    assert verdicts(quiz, first, tanh(0.5 * x + 0.8 * first)) == expected


@pytest.mark.parametrize(("first", "expected"), [(0.25, "WW"), (0.26, "WF")])
def test_a_number_that_is_printed_on_the_page_shows_no_method(own, first, expected):
    quiz = own({"x": [[1], [1]], "layers": [rnn(activation="relu")]})
    assert verdicts(quiz, first, 0.6 + 0.8 * first) == expected


def test_a_right_0_does_not_count_against_what_follows(own):
    quiz = own({"x": [[-1], [1], [1]], "layers": [rnn(activation="relu")]})
    assert verdicts(quiz, 0, 0.1234, 0.6 + 0.8 * 0.1234) == "RWF"


def test_a_0_that_follows_is_carried_on_and_is_no_filler(own):
    """The key is 0.6, 0.3 and 0."""
    quiz = own({"x": [[1.2], [1.8], [0.046]], "layers": [rnn(0.5, -1, 0, "relu")]})
    assert verdicts(quiz, 1.2345, 0, 0.023) == "WFF"


def test_a_total_follows_only_as_a_sum(own):
    layers = [{"type": "lstm", "units": 10}, {"type": "dense", "units": 7}]
    quiz = own({"input": {"features": 3}, "layers": layers})
    assert [verdicts(quiz, 560, 70, total) for total in (560 + 70, 560 - 70)] == ["RWF", "RWW"]


def test_a_dot_after_a_slip_stands_for_the_students_own_digits(own):
    """The slip moves h(2) by one unit of the last decimal, which the output makes 300."""
    quiz = own({"x": [[1], [1]], "layers": [rnn(0.5, 0.001, 0, "relu"), dense(300, 0)]})
    result = typed_by_a_marker(quiz, 0.61, ".", 300 * 0.5006)
    assert letters(result.parts.values()) == "WRF"


def test_a_dot_stands_for_the_key_where_the_slip_leads_elsewhere(lstm):
    result = typed_by_a_marker(lstm, 0.4321, ".", ".", ".", 0.2345, 0.2345 * tanh(0.6 * F + I * CANDIDATE))
    assert letters(result.parts.values()) == "WRRRWF"


@pytest.mark.parametrize(
    ("second", "slip", "expected"),
    [
        (0.4, 0.6789, "F"),
        (0.4, 3.4567, "F"),
        (0.4, 5.6789, "W"),
        (0.4, 0.9955, "W"),
        (5, 9.8765, "F"),
        (0.004, 0.0085, "F"),
    ],
)
def test_a_0_follows_from_a_slip_but_not_from_a_filler(own, second, slip, expected):
    """A filler is next to 0 or ±1 where the key is not, or is far too large. The key is 1.7, `second` and 0.003."""
    inputs = [[3.4], [2 * (second + 1.7)], [2 * (second + 0.003)]]
    quiz = own({"x": inputs, "layers": [rnn(0.5, -1, 0, "relu")]})
    assert verdicts(quiz, 1.7, slip, 0) == "RW" + expected


def test_a_value_next_to_1_follows_only_beside_other_work(own):
    quiz = own({"x": [[1], [1], [1]], "layers": [rnn(0.5, 0.8, 0.1, "relu")]})
    assert verdicts(quiz, 0.6, 0.5023, 0.6 + 0.8 * 0.5023) == "RWF"
    assert verdicts(own({"x": [[1], [1]], "layers": [rnn(activation="relu")]}), 0.5023, 0.6 + 0.8 * 0.5023) == "WW"


def test_a_partly_right_vector_earns_its_share_of_the_points(own):
    weights = {"Wxh": [[0.5], [0.3]], "Whh": [[0.8, 0], [0, 0.7]], "bh": [0.1, 0.2]}
    own({"x": [[1]], "layers": [{"type": "rnn", "weights": weights}]})
    Path("exam.toml").write_text('[[section]]\nproblem = "problem.json"\npoints = 6\n')
    assert marks(lstm_sym.generate("exam.toml", seed=1), [tanh(0.6), 0.2345])[0].score == 3


def test_an_answer_that_is_right_only_in_its_less_likely_reading_goes_to_the_lecturer(own):
    quiz = own({"x": [[1]], "layers": [rnn(activation="relu")]})
    assert [verdicts(quiz, answer) for answer in ("h - 0.6", "h - 0.7")] == ["?", "W"]


def drawn(topic, form, more, seed=1, **options):
    Path("exam.toml").write_text(f'[[section]]\ntopic = "{topic}"\nform = "{form}"\n' + more)
    return lstm_sym.generate("exam.toml", seed=seed, **options)


def test_the_class_follows_from_partly_right_probabilities_but_not_from_tied_or_invented_ones(cli):
    quiz = drawn("forward", "classify", "sizes = {k = 3}")
    *states, chances, _ = (part.answer for part in quiz.sheets[0].parts)
    least, middle, most = sorted(range(3), key=lambda place: float(chances[place]))

    def verdict(changed):
        written = [changed.get(place, chance) for place, chance in enumerate(chances)]
        return verdicts(quiz, *states, written, "ABC"[min(changed, key=lambda place: (-changed[place], place))])[-1]

    assert verdict({least: 0.9876}) == "F"
    assert verdict({least: 0.9876, middle: 0.9876}) == "W"
    assert verdict({least: 0.9876, middle: 0.8765, most: 0.7654}) == "W"


def test_rough_work_may_follow_from_a_slip(own):
    quiz = own({"x": [[1], [2]], "layers": [rnn()]})
    answers = ["0.234", f"{tanh(1.1 + 0.8 * 0.234):.3f}"]
    assert letters(typed_by_a_marker(quiz, *answers).parts.values()) == "WW"
    assert letters(typed_by_a_marker(quiz, *answers, ruling="decimals = 3").parts.values()) == "WF"


def test_a_ruling_on_decimals_holds_beside_a_later_one(own):
    quiz = own({"x": [[1], [2]], "layers": [rnn()]})
    rulings = 'decimals = 3\n[[ruling]]\nreason = "Overleaf."\npart = "1b"\npoints = 0'
    assert letters(typed_by_a_marker(quiz, "0.536", "-", ruling=rulings).parts.values()) == "RW"


def test_rough_work_is_right_where_its_rounding_adds_up(own):
    """h is 0.12345, and the output is 50 times that: 6.1725, or 6.15 from h to three decimals."""
    quiz = own({"x": [[0.2469]], "layers": [rnn(0.5, 0, 0, "relu"), dense(50, 0)]})
    assert letters(typed_by_a_marker(quiz, "-", "6.15", ruling="decimals = 3").parts.values()) == "-R"


@pytest.mark.parametrize(("weight", "score"), [(0.0012, 0), (0.0003, 1)])
def test_a_rough_0_is_right_only_where_the_key_rounds_to_it(own, weight, score):
    weights = {"Wxh": [[weight], [0.5]], "Whh": [[0.8, 0], [0, 0.7]], "bh": [0, 0.1]}
    quiz = own({"x": [[1]], "layers": [{"type": "rnn", "weights": weights}]})
    result = typed_by_a_marker(quiz, ["0", "0.54"], ruling="decimals = 2" if score else "decimals = 3")
    assert result.score / result.max_score == score


def copy_notices(quiz, answers, student="ani"):
    file = write_rows("class.csv", [{"student": student, "sheet": "A"} | cells(quiz, answers)])
    return [each.message for each in quiz.check_class(file).notices if each.kind == "matches-other-sheet"]


def key(quiz, sheet):
    return [part.answer for part in quiz.sheets["AB".index(sheet)].parts]


def first_cell_state(sheet):
    return sheet.exercises[0].problem["layers"][0].get("initial", {}).get("C")


ONE_UNIT = 'cell = "lstm"\nsizes = {m = 2, n = 1, T = 1}'


def unlike_pairs():
    """Quizzes of one LSTM step, whose two sheets have no answer in common."""
    for seed in range(200):
        quiz = drawn("forward", "one-step", ONE_UNIT, seed, versions=2)
        if all(own != other for own, other in zip(key(quiz, "A"), key(quiz, "B"), strict=True)):
            yield quiz


def test_two_numbers_from_another_sheet_are_chance_and_four_are_not(cli):
    quiz = drawn("forward", "one-step", ONE_UNIT, versions=2)
    f, i, candidate, _, o, _ = key(quiz, "B")
    assert not copy_notices(quiz, [f, i])
    (notice,) = copy_notices(quiz, [f, i, candidate, 0.4321, o])
    assert "1a, 1b, 1c, 1e are wrong" in notice


def test_a_vector_is_another_sheets_only_if_every_entry_is(cli):
    quiz = drawn("forward", "one-step", ONE_UNIT.replace("n = 1", "n = 2"), versions=2)
    assert copy_notices(quiz, key(quiz, "B")[:2])
    assert not copy_notices(quiz, [[first, 0.4321] for first, _ in key(quiz, "B")])


def test_a_value_that_follows_is_no_evidence_though_another_sheet_has_it(cli):
    """Where two sheets start from one cell state, the other's gates lead to the other's C."""
    quiz = next(each for each in unlike_pairs() if first_cell_state(each.sheets[0]) == first_cell_state(each.sheets[1]))
    assert not copy_notices(quiz, key(quiz, "B")[:4])
    assert copy_notices(quiz, key(quiz, "B")[:5])


def test_a_known_mistake_is_no_evidence_though_another_sheet_has_it(cli):
    def shares_a_mistake(quiz):
        return key(quiz, "B")[4] in [mistake.answer for mistake in quiz.sheets[0].parts[4].mistakes]

    quiz = next(filter(shares_a_mistake, unlike_pairs()))
    f, i, candidate, _, o, _ = key(quiz, "B")
    assert not copy_notices(quiz, [f, i, candidate, None, o])


def test_a_notice_of_copying_names_the_sheets_owner_and_does_not_overstate_the_odds(cli):
    """Each of four numbers is taken to be one of 30 to 32, and there are two other sheets."""
    roster = write_rows("roster.csv", [{"id": name[0], "name": name} for name in ("Ani", "Budi", "Citra")])
    quiz = drawn("forward", "one-step", ONE_UNIT, roster=roster, spares=0)
    f, i, candidate, _, o, _ = key(quiz, "B")
    (notice,) = copy_notices(quiz, [f, i, candidate, None, o], student="A")
    assert all(words in notice for words in ("B (Budi)", "1 in 100,000,"))


def test_right_answers_that_another_sheet_shares_are_no_evidence(lstm):
    quiz = lstm_sym.generate("exam.toml", seed=1, versions=2)
    assert not copy_notices(quiz, key(quiz, "B"))


def test_an_exercises_counts_weigh_as_one(cli):
    quiz = drawn("parameters", "keras", 'difficulty = "hard"', versions=2)
    assert sum(own != other for own, other in zip(key(quiz, "A"), key(quiz, "B"), strict=True)) >= 4
    assert not copy_notices(quiz, key(quiz, "B"))


@pytest.fixture
def exam(cli):
    return small_exam(cli)


def test_a_ruling_on_one_part_leaves_invented_numbers_unpaid(exam):
    exam.rule({"part": "3A", "points": 4})
    marks = exam.one({"1a": "77777", "1b": "11111", "1c": "88888", "3a": "-"})
    assert (marks["score"], statuses(marks, "3")) == (4, ["correct"])


@pytest.mark.parametrize(("cell", "score"), [(".", 2), ("99", 2), ("98", 0), ("-", 0), ("99 or 98", 0)])
def test_an_accepted_answer_pays_only_those_who_gave_it_and_costs_nobody(exam, cell, score):
    exam.rule({"part": "1a", "accept": 99})
    assert exam.one({"1a": cell})["score"] == score


def test_an_accepted_answer_leaves_an_unreadable_one_to_review(exam):
    exam.rule({"part": "1a", "accept": 99})
    assert statuses(exam.one({"1a": "99 or 98"}), "1a") == ["unreadable"]


def test_points_overrule_an_accepted_answer_that_is_as_narrow(exam):
    exam.rule({"part": "1a", "points": 1}, {"part": "1a", "accept": 99})
    assert exam.one({"1a": "99"})["score"] == 1


def test_a_void_part_waits_for_nobody(exam):
    exam.rule({"part": "4a", "void": True}, {"part": "3a", "void": True})
    marks = exam.one(ALL_RIGHT | {"4a": ""})
    assert (marks["score"], marks["complete"], statuses(marks, "3")) == (20, True, ["correct"])


def test_every_part_may_be_given_points(exam):
    exam.rule(*({"part": part, "points": 0.5} for part in exam.key))
    assert exam.one({"1a": "-"})["score"] == 0.5 * len(exam.key)
