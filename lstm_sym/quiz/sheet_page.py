"""The pages that a student gets."""

import re
from itertools import groupby

from lstm_sym.document.blocks import (
    Block,
    Box,
    Boxes,
    Bullets,
    Document,
    Fields,
    Heading,
    Question,
    Space,
    Text,
    Together,
    plain,
)
from lstm_sym.document.messages import Messages, messages
from lstm_sym.exercises.model import DECIMAL_KINDS, Exercise, Part
from lstm_sym.quiz.answers import letter, points_text, short
from lstm_sym.quiz.stored import Sheet, StoredQuiz

# Millimetres. A box's size follows from the kind of answer, never from the answer.
_BOX_WIDTHS = {"choice": 12, "boolean": 12, "order": 40, "formula": 62, "shape": 34}
_ROOM_PER_MINUTE, _MOST_ROOM = 7, 85
_WORKED_KINDS = ("integer", "formula", *DECIMAL_KINDS)


def sheet_page(quiz: StoredQuiz, sheet: Sheet) -> Document:
    say = messages(quiz.lang)
    notes = [say("sheet.calculator") + " " + say("notation.symbols"), say("notation.products")]
    if any(part.kind in DECIMAL_KINDS for part in sheet.parts):
        notes.append(say("sheet.rounding", decimals=quiz.decimals))
    blocks: list[Block] = [
        Fields([(say(f"sheet.{field}"), "") for field in ("name", "id", "class")]),
        Bullets(notes, small=True),
    ]
    blocks += reference_blocks(quiz, say)
    for number, exercise in enumerate(sheet.exercises, 1):
        blocks.append(Together([exercise_heading(number, exercise, say), *exercise.statement, *_answer_area(exercise)]))
    title, version = say("sheet.title"), say("sheet.version", id=plain(sheet.id))
    return say.document(title, blocks, subtitle=f"{version}. {summary(sheet, say)}.", footer=f"{title}. {version}")


def reference_blocks(quiz: StoredQuiz, say: Messages) -> list[Block]:
    return [Heading(say("sheet.reference")), *quiz.reference] if quiz.reference else []


def summary(sheet: Sheet, say: Messages) -> Text:
    return say(
        "sheet.summary", count=len(sheet.exercises), points=points_text(sheet.points, say), minutes=sheet.minutes
    )


def exercise_heading(number: int, exercise: Exercise, say: Messages) -> Heading:
    title = say("sheet.exercise", number=number, topic=say(f"topic.{exercise.topic}"))
    return Heading(title, say("sheet.note", points=points_text(exercise.points, say), minutes=exercise.minutes))


def is_symbol(part: Part) -> bool:
    """Whether the prompt is just the name of what is asked."""
    return bool(re.fullmatch(r"\$[^$]+\$|`[^`]+`", part.prompt)) and not part.options


def _box(part: Part) -> Box:
    rows, columns = 1, 1
    if part.kind in ("vector", "matrix"):
        rows, columns = len(part.answer), len(part.answer[0]) if part.kind == "matrix" else 1
    prompt = f"{part.prompt}:" if part.kind == "shape" or part.prompt[0] == "`" else f"{part.prompt[:-1]} =$"
    return Box(
        letter(part),
        prompt if is_symbol(part) else "",
        f"[{short(part.points)}]",
        rows,
        columns,
        _BOX_WIDTHS.get(part.kind, 24),
    )


def _answer_area(exercise: Exercise) -> list[Block]:
    blocks: list[Block] = []
    for symbols, parts in groupby(exercise.parts, is_symbol):
        if symbols:
            blocks.append(Boxes([_box(part) for part in parts]))
        else:
            blocks += [Question(letter(part), part.prompt, part.options, _box(part)) for part in parts]
    if (
        exercise.solution
        and all(part.kind in _WORKED_KINDS for part in exercise.parts[:1])
        and exercise.solution[0].kind != "code"
    ):
        blocks.append(Space(min(_ROOM_PER_MINUTE * exercise.minutes, _MOST_ROOM)))
    return blocks
