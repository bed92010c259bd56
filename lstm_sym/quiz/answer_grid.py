"""All of a paper's answer boxes on one page, in the order of the responses spreadsheet."""

from lstm_sym.document.blocks import AnswerGrid, Box
from lstm_sym.document.messages import Messages
from lstm_sym.exercises.model import Part
from lstm_sym.quiz.answers import answer_text, cell_counts, flat, short, with_minus
from lstm_sym.quiz.stored import Sheet

_WIDTHS = {"choice": 10, "boolean": 10, "order": 28, "formula": 60, "shape": 24, "open": 16}
_NUMBER_WIDTH = 19


def answer_grid(sheet: Sheet, say: Messages, filled: bool) -> AnswerGrid:
    """The markers' copy is `filled`, and is laid out just as the student's is."""
    return AnswerGrid([_box(part, say, filled) for part in sheet.parts])


def _box(part: Part, say: Messages, filled: bool) -> Box:
    rows, columns = cell_counts(part)
    if part.kind == "vector":
        rows, columns = 1, rows
    contents = [[answer_text(part.kind, part.answer, say)]] if filled else []
    if part.kind == "open":
        contents = [[say("sheet.for-marker")]]
    elif filled and part.accept:
        contents = [
            [with_minus(low), with_minus(high)]
            for low, high in zip(flat(part.accept.low), flat(part.accept.high), strict=True)
        ]
    name = part.prompt if part.accept and part.prompt.count("$") == 2 and part.prompt[0] == "$" else ""
    return Box(part.id, name, f"[{short(part.points)}]", rows, columns, _WIDTHS.get(part.kind, _NUMBER_WIDTH), contents)
