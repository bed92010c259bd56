"""All of a paper's answer boxes on one page, in the order of the responses spreadsheet."""

from lstm_sym.answers.kinds import kind_of
from lstm_sym.document.blocks import AnswerGrid, Box
from lstm_sym.document.messages import Messages
from lstm_sym.exercises.model import Part
from lstm_sym.networks.given import given_shape
from lstm_sym.pages.labels import is_symbol, points_number
from lstm_sym.quiz.stored import Sheet


def answer_grid(sheet: Sheet, say: Messages, filled: bool) -> AnswerGrid:
    """A box for every part of the sheet. The markers' copy is `filled` with the key, in the same layout."""
    return AnswerGrid([_box(part, say, filled) for part in sheet.parts])


def _box(part: Part, say: Messages, filled: bool) -> Box:
    kind = kind_of(part)
    rows, columns = kind.grid
    if len(given_shape(part.answer)) == 1:  # a vector lies down, to save room
        rows, columns = 1, rows * columns
    contents = []
    if kind.marked_by_person:
        contents = [[say("sheet.for-marker")]]
    elif filled:
        contents = [list(bounds) for bounds in kind.accepted_ranges()] or [[kind.show_key(say)]]
    name = part.prompt if part.accept and is_symbol(part) else ""
    return Box(
        label=part.id,
        prompt=name,
        points=f"[{points_number(part.points)}]",
        rows=rows,
        columns=columns,
        width=kind.grid_width,
        contents=contents,
    )
