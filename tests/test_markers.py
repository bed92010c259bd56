"""Paper exams through the command: markers' quick entry, merging, rulings and the gradebook."""

import json
from itertools import product
from pathlib import Path
from random import Random

import openpyxl
import pytest
from exams import ALL_RIGHT, FINAL_EXAM, SMALL_EXAM, Exam, contents, small_exam, statuses
from students import ROUNDINGS, a_slip, key_of, parts_of, read_rows, typed, worked, write_rows
from support import flat, slow, slow_except


@pytest.fixture
def exam(cli):
    return small_exam(cli, versions=2)


def sat(sheet, random, slips):
    """What one student wrote. Slips are carried forward, and some choices are wrong or left blank."""
    paper, rounding = key_of(sheet), random.choice(ROUNDINGS)
    for exercise in sheet["exercises"]:
        slip = a_slip(exercise, random) if random.random() < slips else None
        answers = worked(exercise, 4, rounding, slip=slip)
        for part in exercise["parts"]:
            if part["kind"] == "open":
                paper[part["id"]] = str(random.choice([3, 6, 6, 6, 6]))
            elif part["kind"] in ("choice", "boolean") and random.random() < 0.2:
                other = not part["answer"] if part["kind"] == "boolean" else "AB"[part["answer"] == "A"]
                paper[part["id"]] = random.choice([typed(other), "-"])
            else:
                paper[part["id"]] = typed(answers[part["id"]])
    return paper


def is_as_the_key(part, text):
    """As a marker judges it, from the grid of accepted ranges."""
    if "accept" not in part:
        return part["kind"] != "open" and text == typed(part["answer"])
    bounds = zip(flat(part["accept"]["low"]), flat(json.loads(text)), flat(part["accept"]["high"]), strict=True)
    return all(float(low) <= entry <= float(high) for low, entry, high in bounds)


def quick_entry(sheet, paper):
    cells = {}
    for exercise in sheet["exercises"]:
        right = [part["id"] for part in exercise["parts"] if is_as_the_key(part, paper[part["id"]])]
        cells |= {part["id"]: "" if part["id"] in right else paper[part["id"]] for part in exercise["parts"]}
        cells |= dict.fromkeys(right[:1], "*" if right[1:] else ".")
    return cells


def a_class(exam, size):
    """Each student's row, typed in full and typed quickly. The chance of a slip steers the class to 80% right."""
    random, full, quick, right = Random(6), [], [], 0
    for number in range(size):
        sheet = exam.sheets["ABCD"[number % 4]]
        paper = sat(sheet, random, 0.6 if right > 0.8 * number * len(exam.key) else 0.2)
        right += sum(is_as_the_key(part, paper[part["id"]]) for part in parts_of(sheet))
        who = {"student": f"{number:05}", "sheet": sheet["id"]}
        full.append(who | paper)
        quick.append(who | quick_entry(sheet, paper))
    return full, quick


@pytest.mark.parametrize("size", [16, slow(250)])
def test_a_class_through_two_markers_a_conflict_a_void_and_a_regrade(cli, size):
    exam = Exam(cli, FINAL_EXAM, versions=4, spares=0)
    full, quick = a_class(exam, size)
    expected = exam.marks(write_rows("full.csv", full), "--by-markers")
    assert any("follow-through" in statuses(marks) for marks in expected.values())

    early = {name for name in exam.key if int(name[:-1]) < 10}
    first = [{name: cell for name, cell in row.items() if name in early or name not in exam.key} for row in quick]
    second = [{name: cell for name, cell in row.items() if name not in early} for row in reversed(quick)]
    second[-1]["7a"] = "123456"
    files = write_rows("first.csv", first), write_rows("second.csv", second), "--by-markers"
    marks = exam.marks(*files)
    assert [(each["kind"], each["student"]) for each in exam.report["notices"]] == [("conflict", "00000")]
    assert [student for student in marks if marks[student] != expected[student]] == ["00000"]
    assert (marks["00000"]["parts"]["7a"]["status"], marks["00000"]["complete"]) == ("pending", False)

    second[-1]["7a"] = ""
    write_rows("second.csv", second)
    assert exam.marks(*files) == expected

    appeal = next(student for student, marks in expected.items() if marks["parts"]["5a"]["score"] == 3)
    voided = parts_of(exam.sheets["A"])[0]["points"]
    exam.rule({"part": "1a", "void": True}, {"part": "5a", "student": appeal, "points": 5})
    for student, score in exam.scores(*files).items():
        kept = expected[student]["score"] - expected[student]["parts"]["1a"]["score"] + 2 * (student == appeal)
        assert score == pytest.approx(kept * 100 / (100 - voided), abs=0.001)


@pytest.mark.parametrize(("size", "spread"), [(16, 0.05), slow(250, 0.005)])
def test_under_a_quarter_of_the_characters_give_the_same_marks(cli, size, spread):
    exam = Exam(cli, FINAL_EXAM, versions=4, spares=0)
    full, quick = a_class(exam, size)
    expected = exam.marks(write_rows("full.csv", full), "--by-markers")
    assert [marks["complete"] for marks in expected.values()] == [True] * size
    assert any("follow-through" in statuses(marks) for marks in expected.values())
    assert exam.marks(write_rows("quick.csv", quick), "--by-markers") == expected
    parts = [(part, row[part["id"]]) for row in full for part in parts_of(exam.sheets[row["sheet"]])]
    right = sum(is_as_the_key(part, text) for part, text in parts) / len(parts)
    every, few = (sum(len(row[name].strip("[]")) for row in rows for name in exam.key) for rows in (full, quick))
    print(f"\n{right:.1%} of answers as the key: {few} characters against {every}, {few / every:.1%}")
    assert right == pytest.approx(0.8, abs=spread)
    assert few < every / 4


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ({"1a": "."}, ["correct", "pending", "pending"]),
        ({"1b": ".."}, ["correct", "correct", "correct"]),
        ({"1a": "..", "1c": "7"}, ["correct", "correct", "incorrect"]),
        ({"1a": "..", "1b": "-"}, ["correct", "blank", "correct"]),
        ({"1a": ".", "1b": "--"}, ["correct", "blank", "blank"]),
        ({"1a": "..", "1c": "--"}, ["correct", "pending", "blank"]),
    ],
)
def test_a_markers_shorthand_reaches_only_its_own_exercise(exam, cells, expected):
    marks = exam.one(cells)
    assert statuses(marks) == expected + ["pending"] * 8
    assert not marks["complete"]


def test_follow_through_and_diagnosis_work_on_what_a_marker_types(exam):
    answers = worked(exam.sheets["A"]["exercises"][0], 4, mistake="missing-set")
    marks = exam.one({"1a": answers["1a"], "1b": ".", "1c": answers["1c"]})
    assert statuses(marks, "1") == ["incorrect", "correct", "follow-through"]
    assert marks["parts"]["1a"]["mistake"] == "missing-set"


def test_a_dot_after_a_slip_costs_no_follow_through(cli):
    """A value worked from a slip can land in the key's range, and its dot then hides the student's digits."""
    exam, full, quick = Exam(cli, FINAL_EXAM, versions=4, spares=0), [], []
    for name, sheet in exam.sheets.items():
        backprop = sheet["exercises"][10]
        for part, error in product(backprop["parts"], (-0.04, 0.03, 0.05)):
            answers = worked(backprop, 4, slip=(part, 0, error))
            paper = key_of(sheet) | {each: typed(answer) for each, answer in answers.items()}
            who = {"student": f"{name} {part['id']} {error}", "sheet": name}
            full.append(who | paper)
            quick.append(who | quick_entry(sheet, paper))
    expected = exam.scores(write_rows("full.csv", full), "--by-markers")
    assert exam.scores(write_rows("quick.csv", quick), "--by-markers") == expected


@pytest.mark.parametrize(("cell", "score"), [("4", 4), ("2,5", 2.5), ("0", 0), ("-", 0), ("6", 6)])
def test_an_open_part_takes_points(exam, cell, score):
    marks = exam.one(ALL_RIGHT | {"4a": cell})
    assert (marks["score"], marks["complete"]) == (14 + score, True)


@pytest.mark.parametrize("cell", ["", "7", "-1", "good"])
def test_an_open_part_waits_for_points_that_it_can_have(exam, cell):
    assert statuses(exam.one(ALL_RIGHT | {"4a": cell}), "4") == ["pending"]


@pytest.mark.parametrize("cell", [".", "..", "v", "✓"])
def test_shorthand_earns_nothing_in_a_students_form(exam, cell):
    assert exam.scores(exam.file(ani=dict.fromkeys(exam.key, cell) | {"4a": "6"})) == {"ani": 0}


def test_markers_may_split_the_work_by_student(exam):
    files = exam.file("one.csv", ani=ALL_RIGHT, budi={}), exam.file("two.csv", ani={}, budi=ALL_RIGHT | {"3a": "-"})
    assert exam.scores(*files, "--by-markers") == {"ani": 20, "budi": 16}
    assert exam.report["notices"] == []


def test_a_markers_file_gives_the_open_part_of_a_students_form(exam):
    form = exam.file("form.csv", ani=exam.key | {"3a": ".", "4a": "They shrink at each step."})
    assert statuses(exam.marks(form)["ani"], "4") == ["pending"]
    marks = exam.marks(form, "--marker-file", exam.file(ani={"4a": "5"}))["ani"]
    assert (marks["score"], marks["complete"]) == (15, True)


def test_an_incomplete_total_is_final_nowhere(exam):
    file = exam.file(ani=ALL_RIGHT, budi=ALL_RIGHT | {"3a": ""})
    summary = exam.run(file, "--by-markers").stdout
    assert "Not final: 1" in summary
    assert "Mean 20.0" in summary
    budi = read_rows(exam.output("marks.csv"))[1]
    assert (budi["score"], budi["status"], budi["score_so_far"], budi["3a"]) == ("", "incomplete", "16", "")
    assert openpyxl.load_workbook(exam.output("marks.xlsx"))["marks"]["D3"].value is None
    assert [(row["student"], row["part"]) for row in read_rows(exam.output("pending.csv"))] == [("budi", "3a")]
    feedback = exam.output("feedback/feedback-budi.html").read_text(encoding="utf-8")
    assert "Not final" in feedback
    assert "Your score" not in feedback
    assert "lowest 20" in exam.output("report.html").read_text(encoding="utf-8")
    assert not exam.marks(file, "--by-markers")["budi"]["complete"]
    for layout in ("plain", "moodle", "canvas"):
        assert "budi" in exam.cli("gradebook", exam.output(""), "--layout", layout, "--out", f"{layout}.csv").stderr
        assert "16" not in Path(f"{layout}.csv").read_text(encoding="utf-8")


@pytest.fixture
def three(exam):
    """Ani and Budi on sheet A and Citra on B, each with 14 of 20: 1a is wrong and 3a blank."""
    row = ALL_RIGHT | {"1a": "99", "1b": "..", "3a": "-"}
    return exam.file("a.csv", ani=row, budi=row), exam.file("b.csv", "B", citra=row), "--by-markers"


@pytest.mark.parametrize(
    ("rulings", "scores"),
    [
        ([], [14, 14, 14]),
        ([{"part": "3a", "points": 1}], [15, 15, 15]),
        ([{"part": "3a", "points": 1, "sheet": "B"}], [14, 14, 15]),
        ([{"part": "4a", "points": 0, "student": "budi"}], [14, 8, 14]),
        ([{"part": "1a", "accept": 99, "sheet": "A"}], [16, 16, 14]),
        ([{"part": "1a", "accept": 98, "sheet": "A"}], [14, 14, 14]),
        ([{"part": "3a", "void": True}], [17.5, 17.5, 17.5]),
        ([{"part": "3a", "void": True, "student": "ani"}], [17.5, 14, 14]),
        (
            [
                {"part": "3a", "points": 1, "student": "ani"},
                {"part": "3a", "points": 2, "sheet": "A"},
                {"part": "3a", "points": 3},
            ],
            [15, 16, 17],
        ),
        ([{"part": "1a", "points": 1, "sheet": "A"}, {"part": "1a", "accept": 99, "student": "ani"}], [16, 15, 14]),
        # A void part counts for nobody, whatever was ruled on it before.
        ([{"part": "3a", "points": 4, "student": "ani"}, {"part": "3a", "void": True}], [17.5, 17.5, 17.5]),
    ],
)
def test_rulings_apply_and_the_narrower_wins(exam, three, rulings, scores):
    exam.rule(*rulings)
    assert list(exam.scores(*three).values()) == scores


def test_changed_totals_are_listed(exam, three):
    exam.rule({"part": "3a", "points": 1.5, "student": "budi"})
    summary = exam.run(*three).stdout
    assert "budi: 14 → 15.5 (+1.5)" in summary
    assert "citra" not in summary
    exam.marks(*three)
    assert exam.report["changes"] == [{"student": "budi", "before": 14, "after": 15.5}]


@pytest.mark.parametrize("rounding", slow_except(ROUNDINGS, "named-values"))
def test_work_to_fewer_decimals_costs_one_deduction(cli, rounding):
    exam, rows = Exam(cli, FINAL_EXAM, versions=8, spares=0), []
    for name, sheet in exam.sheets.items():
        rough = {part: typed(answer) for e in sheet["exercises"] for part, answer in worked(e, 3, rounding).items()}
        rows.append({"student": f"rough-{name}", "sheet": name} | rough | {"5a": "6"})
        rows.append({"student": f"exact-{name}", "sheet": name} | key_of(sheet))
    file = write_rows("papers.csv", rows)
    assert max(list(exam.scores(file, "--by-markers").values())[::2]) < 95
    exam.rule({"decimals": 3, "deduction": 2})
    assert list(exam.scores(file, "--by-markers").values()) == [98, 100] * 8


@pytest.mark.parametrize(
    ("ruling", "cause"),
    [
        ({"part": "9z", "points": 1}, "9z"),
        ({"part": "1a", "points": 1, "student": "dewi"}, "dewi"),
        ({"part": "1a", "points": 1, "sheet": "Q"}, "Q"),
        ({"part": "1a", "points": 1, "student": "ani", "sheet": "B"}, "sat sheet A"),
        ({"part": "1a", "points": 3}, "worth only 2"),
        ({"part": "1a", "points": -1}, "points"),
        ({"part": "1a", "points": 1, "reason": " "}, "reason"),
        ({"part": "1a", "points": 1, "studnet": "ani"}, "studnet"),
        ({"part": "1a", "points": 1, "void": True}, "exactly one"),
        ({"part": "1a"}, "exactly one"),
        ({"points": 1}, "part"),
        ({"part": "1a", "accept": 99}, "sheet"),
        ({"part": "1a", "accept": "many", "sheet": "A"}, "many"),
        ({"part": "4a", "accept": "anything"}, "open part"),
        ({"decimals": 4}, "below 4"),
    ],
)
def test_a_bad_ruling_is_an_error_and_nothing_is_written(exam, three, ruling, cause):
    exam.rule({"part": "2a", "points": 1}, ruling)
    result = exam.run(*three)
    assert result.exit_code == 2
    assert all(words in result.stderr for words in ("rulings.toml", "ruling 2", cause))
    assert not exam.output("").exists()


def test_one_students_feedback_is_reprinted_with_the_ruling(exam, three):
    exam.run(*three)
    before = contents(exam.output(""))
    exam.rule({"part": "3a", "points": 4, "student": "budi", "reason": "The box was overleaf."})
    assert exam.run(*three, "--student", "budi").exit_code == 0
    (page,) = (exam.folder / "teacher" / "reprints").rglob("*.html")
    assert page.name == "feedback-budi.html"
    assert all(words in page.read_text(encoding="utf-8") for words in ("18 of 20", "The box was overleaf."))
    assert contents(exam.output("")) == before
    assert exam.run(*three, "--student", "dewi").exit_code == 2


def test_feedback_without_working_holds_no_right_answer(exam):
    file = exam.file(ani={"1a": "7", "1b": "--", "2a": "9.9", "2b": "--", "3a": "-", "4a": "1"})
    secrets = [*(exam.key[name].strip("[]-") for name in ("1a", "1c", "2a", "2d", "2f")), "exponentially"]
    for options, shown in (([], secrets), (["--no-working"], [])):
        exam.run(file, "--by-markers", "--format", "md", *options)
        page = exam.output("feedback/feedback-ani.md").read_text(encoding="utf-8")
        assert [secret for secret in secrets if secret in page] == shown


def test_marking_twice_changes_no_file(exam, three):
    exam.rule({"part": "3a", "void": True})
    typed_by_people = contents(".")
    exam.run(*three)
    first = contents(".")
    assert exam.run(*three).exit_code == 0
    assert contents(".") == first
    assert typed_by_people.items() < first.items()


@pytest.mark.parametrize("name", ["marks.csv", "unreadable.csv", "feedback/feedback-ani.html", "my-notes.txt"])
@pytest.mark.parametrize("options", [[], ["--out", "exam/teacher/marks"]], ids=["default", "out"])
def test_what_a_person_edited_is_never_overwritten(exam, three, name, options):
    exam.run(*three)
    exam.output(name).write_text("my own words")
    result = exam.run(*three, *options)
    assert exam.output(name).read_text() == "my own words"
    assert result.exit_code == (2 if options and name != "my-notes.txt" else 0)


@pytest.fixture
def gradebook(cli):
    """007 sat the exam, 008 the make-up, which is out of 100, 009 both and 010 neither."""
    Path("exam.toml").write_text(SMALL_EXAM, encoding="utf-8")
    write_rows("roster.csv", [{"NIM": f"{number:03}", "Nama": f"Name {number}"} for number in range(7, 11)])
    exam = Exam(cli, "exam.toml", roster="roster.csv")
    exam.run(exam.file(sheet="", **{"007": ALL_RIGHT | {"4a": "1"}, "009": ALL_RIGHT}), "--by-markers")
    make_up = Exam(cli, FINAL_EXAM, "make-up", versions=1, spares=0)
    row = make_up.key | {"5a": "1"}
    make_up.run(make_up.file("late.csv", **{"8": row, "009": row}), "--by-markers")

    def combine(*options):
        result = cli("gradebook", exam.output(""), make_up.output("marks.xlsx"), *options)
        assert "No final mark for 1: 010" in result.stderr
        return read_rows("gradebook.csv")

    return combine


@pytest.mark.parametrize(("keep", "both"), [("last", "19"), ("best", "20")])
def test_the_gradebook_joins_an_exam_and_its_make_up(gradebook, keep, both):
    scores = {row["student"]: row["score"] for row in gradebook("--keep", keep)}
    assert scores == {"007": "15", "008": "19", "009": both, "010": ""}


def test_the_moodle_layout(gradebook):
    rows = gradebook("--layout", "moodle", "--title", "Final")
    assert {row["ID number"]: row["Final"] for row in rows} == {"007": "15", "008": "19", "009": "19"}


def test_the_canvas_layout_leaves_canvas_own_id_empty(gradebook):
    possible, *rows = gradebook("--layout", "canvas", "--title", "Final")
    assert (possible["Student"], possible["Final"]) == ("Points Possible", "20")
    assert {row["SIS User ID"]: row["Final"] for row in rows} == {"007": "15", "008": "19", "009": "19"}
    assert {row["ID"] for row in rows} == {""}


def test_a_gradebook_never_replaces_a_file(exam, three):
    exam.run(*three)
    Path("gradebook.csv").write_text("my own words")
    assert exam.cli("gradebook", exam.output("")).exit_code == 2
    assert Path("gradebook.csv").read_text() == "my own words"


def test_ids_that_differ_only_in_zeros_keep_their_own_make_up_marks(cli):
    header = "student,name,sheet,score,max_score,status\n"
    Path("exam.csv").write_text(header + "007,Ann,A,,,no response\n7,Bob,A,5,20,final\n008,Cy,A,,,no response\n")
    Path("make-up.csv").write_text(header + "007,Ann,A,18,20,final\n8,Cy,A,12,20,final\n")
    assert cli("gradebook", "exam.csv", "make-up.csv").exit_code == 0
    rows = [(row["student"], row["name"], row["score"]) for row in read_rows("gradebook.csv")]
    assert rows == [("007", "Ann", "18"), ("7", "Bob", "5"), ("008", "Cy", "12")]
