"""The pages in each format."""

import re
import subprocess

import pytest
from pypdf import PdfReader
from support import EXAMPLES

from lstm_sym import derive, generate, solve
from lstm_sym.document.blocks import Document, Paragraph, plain
from lstm_sym.exercises.topics import topic_names
from lstm_sym.networks.cells import CELLS
from lstm_sym.render import maths
from lstm_sym.render.files import page_files
from lstm_sym.render.maths_tree import parse

POINTS_PER_MM = 72 / 25.4
QUIZZES = {
    "default-en": {},
    "default-id": {"lang": "id"},
    "everything-hard": {
        "topics": topic_names(),
        "cells": list(CELLS),
        "difficulty": "hard",
        "count": 60,
        "decimals": 6,
        "lang": "id",
    },
    "everything": {"topics": topic_names(), "cells": list(CELLS), "count": 90},
}


def pdflatex(program, source):
    command = [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", source.name]
    log = subprocess.run(command, cwd=source.parent, capture_output=True, text=True, errors="replace")
    assert log.returncode == 0, log.stdout[-400:]
    assert not re.findall(r"Overfull \\[hv]box \((?:[3-9]|\d\d+)\.\d+pt.*", log.stdout), source.name


def assert_within_margins(program, pdf):
    words = subprocess.run([program("pdftotext"), "-bbox", pdf, "-"], capture_output=True, text=True, check=True).stdout
    assert max(map(float, re.findall(r'xMax="([\d.]+)"', words))) < (210 - 18) * POINTS_PER_MM
    assert max(map(float, re.findall(r'yMax="([\d.]+)"', words))) < (297 - 9) * POINTS_PER_MM


@pytest.mark.parametrize("name", QUIZZES)
def test_quizzes_typeset_within_the_margins(program, tmp_path, name):
    folder = generate(seed=5, **QUIZZES[name]).export(tmp_path / "q")
    for page in ("students/sheet-A", "teacher/key-A"):
        assert_within_margins(program, folder / f"{page}.pdf")
        pdflatex(program, folder / f"{page}.tex")


@pytest.mark.parametrize("name", [*CELLS, "lstm-two-steps.toml"])
def test_derivations_and_solutions_typeset_within_the_margins(program, tmp_path, name):
    page = derive(name, lang="id") if name in CELLS else solve(EXAMPLES / name)
    paths = {path.suffix: path for path in page.export(tmp_path)}
    assert_within_margins(program, paths[".pdf"])
    pdflatex(program, paths[".tex"])


def test_pages_are_numbered_and_the_answers_fit_one(tmp_path):
    folder = generate(seed=2).export(tmp_path / "q", ["pdf"])
    pages = [page.extract_text() for page in PdfReader(folder / "teacher/key-A.pdf").pages]
    assert all(f"Page {number} of {len(pages)}" in text for number, text in enumerate(pages, 1))
    assert "Exercise 1." in pages[1]
    assert "Exercise 1." not in pages[0]


def test_markdown_maths_survives_github():
    """GitHub applies Markdown's escapes and emphasis inside $…$, and bans some macros."""
    page = generate(seed=4, topics=topic_names(), cells=list(CELLS), count=90)._repr_markdown_()
    inline = re.findall(r"\$([^$\n]+)\$", re.sub(r"\$\$.*?\$\$", "", page, flags=re.DOTALL))
    assert len(inline) > 100
    assert not [each for each in inline if re.search(r"\\[^a-zA-Z]|[^\w ]_| _\S|[*|<>]|^ | $|operatorname", each)]


@pytest.mark.parametrize(
    ("source", "text", "latex", "typst"),
    [
        ("W_xf·h_(t−1)", "Wxf·h(t−1)", r"W_{x f} \cdot h_{t - 1}", "W_(x f) dot.op h_(t - 1)"),
        ("tanh(Ĉ_(2))^2", "tanh(Ĉ(2))²", r"\tanh (\hat C_{2})^{2}", "tanh (hat(C)_(2))^(2)"),
        ("frac(∂L, ∂b_f)", "∂L/∂bf", r"\frac{\partial L}{\partial b_{f}}", "frac(∂ L, ∂ b_(f))"),
        ("[1, −2; 3, 4]", "[[1, −2], [3, 4]]", r"\begin{bmatrix} 1 & - 2 \\ 3 & 4 \end{bmatrix}", "mat(1, - 2; 3, 4)"),
    ],
)
def test_spellings(source, text, latex, typst):
    assert (maths.as_text(parse(source)), maths.LATEX(source), maths.TYPST(source)) == (text, latex, typst)


def test_a_users_text_stays_text(program, tmp_path):
    text = r'A_B & #1 $x$ **b** `c` \input{x} "]; #panic() <b>50%</b> ~^ -- [a](b)'
    files = dict(page_files({"p": Document("T", "en", [Paragraph(plain(text))], ("Page", "of"))}, ["tex", "pdf", "md"]))
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    assert text in PdfReader(tmp_path / "p.pdf").pages[0].extract_text()
    pdflatex(program, tmp_path / "p.tex")
    from_latex = subprocess.run([program("pdftotext"), tmp_path / "p.pdf", "-"], capture_output=True, text=True).stdout
    assert text.replace(" ", "") in from_latex.replace(" ", "")
    html = subprocess.run([program("pandoc"), "-f", "gfm", tmp_path / "p.md"], capture_output=True, text=True).stdout
    assert set(re.findall(r"<(\w+)", html)) == {"h1", "p", "span"}
