"""Drawing the numbers of one sheet."""

from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from lstm_sym.document.blocks import Block, Paragraph, plain
from lstm_sym.document.cell_page import equation_chains, variant_notes
from lstm_sym.document.messages import Messages, messages
from lstm_sym.errors import InputError
from lstm_sym.exercises.equations import out_of_order
from lstm_sym.exercises.forms import Draw, Form, Redraw, Stream, order_fact
from lstm_sym.exercises.model import DIFFICULTIES, Exercise, lettered
from lstm_sym.exercises.topics import topic_named
from lstm_sym.networks.cell import build_cell
from lstm_sym.networks.cell_file import find_cell
from lstm_sym.quiz.planning import needs_printing
from lstm_sym.quiz.stored import Sheet, Slot, StoredQuiz

CHOOSY_DRAWS, MOST_DRAWS = 150, 1500


def _form(slot: Slot) -> Form:
    return next(form for form in topic_named(slot.topic).forms if form.name == slot.form)


def fingerprint(exercise: Exercise) -> bytes:
    """The same for two exercises that differ only in the order of their options or parts."""
    parts = sorted((part.prompt, sorted(part.options)) for part in exercise.parts)
    return msgspec.json.encode([exercise.statement, parts])


def _counted_layer(exercise: Exercise) -> bytes:
    """Two exercises that count the same layer would half answer each other."""
    problem = exercise.problem or {"x": None}
    return (
        b""
        if "x" in problem
        else msgspec.json.encode([problem["input"].get("features"), problem["layers"][0]["units"]])
    )


def draw_exercise(quiz: StoredQuiz, slot: Slot, sheet: str, seen: set[bytes]) -> Exercise:
    """Adds it to `seen`."""
    form, cell, rng = _form(slot), find_cell(slot.cell, None), Stream(quiz.seed, "numbers", slot.stream, sheet)
    for attempt in range(MOST_DRAWS):
        plan = Stream(quiz.seed, "plan", slot.stream)
        draw = Draw(
            messages(quiz.lang), cell, slot.level, quiz.decimals, slot.subject, plan, rng, choosy=attempt < CHOOSY_DRAWS
        )
        try:
            exercise = form.build(draw)
            draw.require(fingerprint(exercise) not in seen)
            draw.prefer(_counted_layer(exercise) not in seen or attempt > 10)
        except Redraw:
            continue
        seen |= {fingerprint(exercise), _counted_layer(exercise)} - {b""}
        return replace(
            exercise, topic=slot.topic, form=slot.form, difficulty=DIFFICULTIES[slot.level], subject=slot.subject
        )
    raise InputError(
        f"found no sound, unused numbers for a {slot.topic} exercise on {cell.name} at {quiz.decimals} decimals; "
        "use more decimals, fewer exercises or other sizes"
    )


def draw_sheet(quiz: StoredQuiz, sheet: str) -> Sheet:
    seen: set[bytes] = set()
    exercises = [draw_exercise(quiz, slot, sheet, seen) for slot in quiz.slots]
    return Sheet(sheet, [_numbered(exercise, number) for number, exercise in enumerate(exercises, 1)])


def _numbered(exercise: Exercise, number: int) -> Exercise:
    return replace(
        exercise,
        parts=[replace(part, id=f"{number}{lettered(place).lower()}") for place, part in enumerate(exercise.parts)],
    )


def reference(slots: Sequence[Slot], say: Messages) -> list[Block]:
    """The equations of each cell that students are not expected to know by heart."""
    blocks: list[Block] = []
    for declaration in dict.fromkeys(
        each for slot in slots for each in needs_printing(_form(slot), find_cell(slot.cell, None))
    ):
        cell, title = build_cell(declaration), plain(declaration.title)
        if declaration.depends_on("reset_after"):
            title += " (`reset_after=False`)"
        if any(slot.subject == order_fact(declaration) for slot in slots):
            blocks += [
                Paragraph(say("sheet.reference-unordered", title=title)),
                equation_chains(out_of_order(cell.equations)),
            ]
        else:
            blocks += [Paragraph(f"{title}:"), equation_chains(cell.equations)]
        blocks += variant_notes(declaration, cell, say)
    return blocks
