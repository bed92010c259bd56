"""The sections that hold a lecturer's own network or calculation."""

from pathlib import Path
from typing import Any

from lstm_sym.errors import located
from lstm_sym.exercises.own.networks import OwnProblem, check_asked
from lstm_sym.files import read_table
from lstm_sym.networks.cell_file import find_cell, stored_cell
from lstm_sym.networks.layer_entry import PLAIN_TYPES
from lstm_sym.networks.problem import with_notation_inside
from lstm_sym.quiz.blueprint import LongText, Names, as_list
from lstm_sym.quiz.planning import Request
from lstm_sym.quiz.sections.base import Section, own_request


class ProblemSection(Section):
    problem: str | dict[str, Any] = ""
    ask: Names = []
    text: LongText = ""


def problem_request(section: ProblemSection, folder: Path, notation: str | None) -> Request:
    """Reads a lecturer's problem and any cell and notation files that it names, so that the quiz can store them."""
    path = folder / section.problem if isinstance(section.problem, str) else None
    with located(path or "problem"):
        folder = path.parent if path else folder
        table = with_notation_inside(read_table(path) if path else section.problem, folder, notation)
        for layer in as_list(table.get("layers")) if isinstance(table, dict) else ():
            if (
                isinstance(layer, dict)
                and isinstance(layer.get("type"), str)
                and layer["type"].strip().lower() not in PLAIN_TYPES
            ):
                layer["type"] = stored_cell(find_cell(layer["type"], folder, PLAIN_TYPES))
        own = OwnProblem(table, as_list(section.ask), section.text)
        check_asked(own)
    return own_request(section, "problem", own)
