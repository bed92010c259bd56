"""The command, and the folder that it writes."""

import os
import re
import subprocess
import sys

import pytest
from pypdf import PdfReader
from support import flat, stored

from lstm_sym import InputError, Quiz, generate
from lstm_sym.api import quizzes


def files(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def test_the_main_job(cli, tmp_path):
    result = cli("generate", "--count", 20)
    (folder,) = (tmp_path / "output").iterdir()
    pages = [f"{name}-A.{ending}" for name in ("students/sheet", "teacher/key") for ending in ("md", "pdf", "tex")]
    assert set(files(folder)) >= {*pages, "teacher/quiz.json"}
    quiz = stored(folder)
    assert (quiz["format_version"], quiz["lang"], quiz["decimals"]) == (2, "en", 4)
    assert len(quiz["sheets"][0]["exercises"]) == 20
    assert f"Seed: {quiz['seed']}" in result.stdout
    assert int(quiz["seed"]) > 2**40


def test_the_same_seed_gives_the_same_files_in_another_process(tmp_path):
    for name in ("1", "2"):
        command = [sys.executable, "-m", "lstm_sym", "generate", "--seed", "7", "--format", "md,tex", "--out", name]
        subprocess.run(
            command, cwd=tmp_path, env=os.environ | {"PYTHONHASHSEED": name}, check=True, capture_output=True
        )
    for name in files(tmp_path / "1"):
        assert (tmp_path / "1" / name).read_bytes() == (tmp_path / "2" / name).read_bytes(), name


def test_both_languages_get_the_same_answers():
    english, indonesian = (generate(seed=3, lang=lang).sheets[0].parts for lang in ("en", "id"))
    assert [part.answer for part in english] == [part.answer for part in indonesian]


def test_students_get_no_seed_and_no_answer(tmp_path):
    quiz = generate(seed=918273645, topics=["forward"], cells=["rnn"], count=6)
    students = quiz.export(tmp_path / "q") / "students"
    reader = PdfReader(students / "sheet-A.pdf")
    texts = [(students / name).read_text(encoding="utf-8") for name in ("sheet-A.md", "sheet-A.tex")]
    texts.append("".join(page.extract_text() for page in reader.pages) + str(reader.metadata))
    answers = [entry.lstrip("-") for part in quiz.sheets[0].parts if part.accept for entry in flat(part.answer)]
    assert len(answers) > 10
    assert not [secret for text in texts for secret in ["918273645", *answers] if secret in text]


def test_a_folder_that_holds_anything_is_refused(cli, tmp_path):
    (tmp_path / "q").mkdir()
    (tmp_path / "q/notes.txt").write_text("mine")
    result = cli("generate", "--out", "q")
    assert result.exit_code == 2
    assert "not an empty folder" in result.stderr
    assert files(tmp_path) == ["q/notes.txt"]


@pytest.mark.parametrize("exists", [False, True])
@pytest.mark.parametrize(
    ("failure", "seen"), [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(28, "No space left"), InputError)]
)
def test_a_failed_run_leaves_nothing(tmp_path, monkeypatch, exists, failure, seen):
    def fail(quiz):
        raise failure

    if exists:
        (tmp_path / "q").mkdir()
    monkeypatch.setattr(quizzes.stored, "encode", fail)
    with pytest.raises(seen):
        generate(seed=1, count=2).export(tmp_path / "q", ["md"])
    assert [path.name for path in tmp_path.rglob("*")] == ["q"] * exists


def test_exporting_again_adds_formats_and_keeps_edits(tmp_path):
    folder = generate(seed=1, count=3).export(tmp_path / "q", ["md"])
    (folder / "students/sheet-A.md").write_text("edited")
    Quiz.load(folder).export(folder, ["md", "tex"])
    assert (folder / "students/sheet-A.md").read_text() == "edited"
    fresh = generate(seed=1, count=3).export(tmp_path / "fresh", ["tex"])
    assert (folder / "teacher/key-A.tex").read_bytes() == (fresh / "teacher/key-A.tex").read_bytes()
    with pytest.raises(InputError, match="not an empty folder"):
        generate(seed=2, count=3).export(folder, ["md"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--topic", "foward"], "Did you mean 'forward'?"),
        (["--cell", "lstn"], "Did you mean 'lstm'?"),
        (["--count", 0], "from 1 to 500"),
        (["--decimals", 30], "from 2 to 8"),
        (["--lang", "fr"], "Choose from: en, id"),
        (["--format", "rtf"], "unknown format"),
        (["--difficulty", "brutal"], "easy, medium, hard"),
        (["--topic", "keras", "--cell", "regu"], "which topics suit each cell"),
    ],
)
def test_impossible_requests_say_what_is_possible(cli, tmp_path, arguments, message):
    result = cli("generate", *arguments)
    assert result.exit_code == 2
    assert message in result.stderr
    assert files(tmp_path) == []


@pytest.mark.parametrize("topic", ["history", "concepts", "equations"])
def test_the_stated_most_is_possible_with_every_seed(topic):
    with pytest.raises(InputError) as refusal:
        generate(topics=[topic], count=400, seed=0)
    most = int(re.search(r"at most (\d+)", str(refusal.value))[1])
    assert [len(generate(topics=[topic], count=most, seed=seed).sheets[0].exercises) for seed in range(8)] == [most] * 8


def test_list_names_topics_and_cells(cli):
    assert {"parameters", "history", "lstm", "rnn"} <= set(cli("list").stdout.split())


def test_each_sheet_shows_itself_in_a_notebook():
    assert "Sheet B" in generate(seed=1, count=2, versions=2).sheets[1]._repr_markdown_()
