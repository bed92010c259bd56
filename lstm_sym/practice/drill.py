"""One practice exercise, made again from its link."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from lstm_sym.document.blocks import Block
from lstm_sym.document.cell_equations import equation_chains, variant_notes
from lstm_sym.document.diagrams.cell import cell_figures
from lstm_sym.document.messages import messages
from lstm_sym.errors import InputError
from lstm_sym.exercises.forms import Form
from lstm_sym.exercises.model import DIFFICULTIES, Exercise
from lstm_sym.exercises.topics import topic_named, topic_names
from lstm_sym.networks.cell import build_cell
from lstm_sym.networks.cells import CELLS
from lstm_sym.quiz.drawing import draw_for_practice
from lstm_sym.quiz.planning import Planner, Request
from lstm_sym.quiz.reference import reference
from lstm_sym.quiz.stored import PageSettings, StoredQuiz

DECIMALS = 4


class Link(NamedTuple):
    """The parts of an exercise's address. `code` seeds its numbers, so a link always gives the same exercise."""

    topic: str
    form: str
    cell: str
    difficulty: str
    code: str


@dataclass(frozen=True)
class Drill:
    """A practice exercise, and what is shown beside it."""

    exercise: Exercise
    reference: list[Block]  # equations that the exercise needs
    reminder: list[Block]  # the cell's diagram and equations, where they give nothing away


def forms_for(topic: str, cell: str, difficulty: str) -> list[Form]:
    """The topic's forms that can make an exercise on this cell at this difficulty."""
    level, declaration = DIFFICULTIES.index(difficulty), CELLS[cell]
    suited = (form for form in topic_named(topic).forms if level in form.levels and form.suits(declaration))
    return [form for form in suited if form.subjects is None or any(form.subjects(declaration, level))]


@lru_cache(maxsize=256)
def drill_at(link: Link, lang: str) -> Drill:
    """Draws the exercise at a link. Every request for its page shares the result, so do not change it."""
    is_real = (
        link.topic in topic_names()
        and link.cell in CELLS
        and link.difficulty in DIFFICULTIES
        and re.fullmatch(r"[\w-]{1,40}", link.code)
    )
    if not is_real or link.form not in [form.name for form in forms_for(link.topic, link.cell, link.difficulty)]:
        raise InputError("there is no exercise at this link")
    # An exam's seed is one line, so no code can be made to give an exam's streams.
    seed, say, declaration = f"practice\n{link.code}", messages(lang), CELLS[link.cell]
    level = DIFFICULTIES.index(link.difficulty)
    slots = Planner(seed).plan(
        Request(topics=[link.topic], forms=[link.form], cells=[declaration], level=level, count=1)
    )
    quiz = StoredQuiz(
        seed=seed,
        lang=lang,
        decimals=DECIMALS,
        look=PageSettings(),
        slots=slots,
        redraws=[],
        excluded={},
        reference=[],
        sheets=[],
    )
    reminder: list[Block] = []
    if topic_named(link.topic).is_helped_by_equations:
        cell = build_cell(declaration)
        reminder += cell_figures(declaration, say)
        if declaration.memorised:
            reminder += [equation_chains(cell.equations, say), *variant_notes(declaration, cell, say)]
    return Drill(
        exercise=draw_for_practice(quiz), reference=reference(slots, say, formula_sheet=False), reminder=reminder
    )
