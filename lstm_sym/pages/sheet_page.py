"""The pages that a student gets."""

from itertools import groupby

from lstm_sym.answers.kinds import kind_of
from lstm_sym.document.blocks import (
    Block,
    Box,
    Boxes,
    Bullets,
    Document,
    Fields,
    Heading,
    PageBreak,
    Paragraph,
    Question,
    Space,
    Text,
    Together,
    plain,
)
from lstm_sym.document.messages import Messages
from lstm_sym.exercises.model import Exercise, Part
from lstm_sym.pages.answer_grid import answer_grid
from lstm_sym.pages.labels import is_symbol, part_letter, points_number, points_text
from lstm_sym.quiz.stored import Look, Sheet, StoredQuiz

# Millimetres of working space.
_ROOM_PER_MINUTE, _PROSE_PER_MINUTE, _MOST_ROOM = 7, 12, 85
_BLANK = "_" * 14


def title_of(quiz: StoredQuiz, say: Messages) -> Text:
    return plain(quiz.look.title) or say("sheet.title")


def whose(sheet: Sheet, say: Messages) -> Text:
    return plain(f"{sheet.student.name} ({sheet.id})") if sheet.student else say("sheet.version", id=plain(sheet.id))


def quiz_document(quiz: StoredQuiz, title: Text, blocks: list[Block], facts: list[Text], footer: Text) -> Document:
    look = quiz.look
    subtitle = " · ".join(filter(None, [plain(look.course), plain(look.date), *facts]))
    return quiz.say.document(title, blocks, subtitle=subtitle, footer=footer, paper=look.paper, logo=look.logo)


def sheet_page(quiz: StoredQuiz, sheet: Sheet) -> Document:
    say, look = quiz.say, quiz.look
    notes = [*map(plain, look.instructions), say("sheet.in-the-grid" if look.answer_grid else "sheet.in-boxes")]
    notes[-1] += "" if look.instructions else " " + say("sheet.calculator")
    notes.append(say.notation_note())
    if any(kind_of(part).is_rounded for part in sheet.parts):
        notes.append(f"{say('sheet.rounding', decimals=quiz.decimals)} {say('sheet.follow-through')}")
    blocks: list[Block] = [_fields(sheet, say), Bullets(notes, small=True), *reference_blocks(quiz, say)]
    for number, exercise in enumerate(sheet.exercises, 1):
        opening = [*section_heading(quiz, number), exercise_heading(number, exercise, say)]
        blocks.append(Together([*opening, *exercise.statement, *_answer_area(exercise, look)]))
    if look.answer_grid:
        blocks += [PageBreak(), Heading(say("sheet.grid")), _fields(sheet, say), answer_grid(sheet, say, filled=False)]
    footer = whose(sheet, say)
    if not sheet.student:
        footer += f". {say('sheet.name')}: {_BLANK}{_BLANK} {say('sheet.id')}: {_BLANK}"
    facts = [summary(quiz, sheet, say)] if sheet.student else [whose(sheet, say), summary(quiz, sheet, say)]
    return quiz_document(quiz, title_of(quiz, say), blocks, facts, footer)


def _fields(sheet: Sheet, say: Messages) -> Fields:
    student = sheet.student
    known = (
        {"name": student.name, "id": sheet.id, "class": student.group}
        if student
        else dict.fromkeys(("name", "id", "class"), "")
    )
    known |= {"room": student.room} if student and student.room else {}
    return Fields([(say(f"sheet.{field}"), plain(text)) for field, text in known.items()])


def reference_blocks(quiz: StoredQuiz, say: Messages) -> list[Block]:
    # A cell's equations never break across pages, and stay with the line that introduces them.
    pieces: list[list[Block]] = [[Heading(say("sheet.reference"))]]
    for block in quiz.reference:
        if isinstance(block, Paragraph) and pieces[-1][-1].kind == "chains":
            pieces.append([])
        pieces[-1].append(block)
    return [Together(piece) for piece in pieces if quiz.reference]


def summary(quiz: StoredQuiz, sheet: Sheet, say: Messages) -> Text:
    key = "sheet.summary-timed" if quiz.look.duration else "sheet.summary"
    return say(
        key,
        count=len(sheet.exercises),
        points=points_text(sheet.points, say),
        minutes=quiz.look.duration or sheet.minutes,
    )


def section_heading(quiz: StoredQuiz, number: int) -> list[Block]:
    title = quiz.slots[number - 1].title
    return [Heading(plain(title), level=0)] if title else []


def exercise_heading(number: int, exercise: Exercise, say: Messages) -> Heading:
    title = say("sheet.exercise", number=number, topic=say(f"topic.{exercise.topic}")).rstrip(". ")
    return Heading(title, say("sheet.note", points=points_text(exercise.points, say), minutes=exercise.minutes))


def _box(part: Part) -> Box:
    kind = kind_of(part)
    prompt = f"{part.prompt}:" if part.prompt[0] == "`" else f"{part.prompt}{kind.after_symbol}"
    rows, columns = kind.grid
    width = min(kind.box_width, 130 // columns)
    return Box(
        part_letter(part), prompt if is_symbol(part) else "", f"[{points_number(part.points)}]", rows, columns, width
    )


def _answer_area(exercise: Exercise, look: Look) -> list[Block]:
    blocks: list[Block] = []
    for symbols, parts in groupby(exercise.parts, is_symbol):
        if symbols and look.answer_grid:
            blocks.append(
                Paragraph(
                    " \N{EM SPACE}".join(f"({part_letter(part)})\N{NO-BREAK SPACE}{part.prompt}" for part in parts)
                )
            )
        elif symbols:
            blocks.append(Boxes([_box(part) for part in parts]))
        else:
            blocks += [
                Question(
                    part_letter(part),
                    part.prompt,
                    part.options,
                    None if look.answer_grid or kind_of(part).marked_by_person else _box(part),
                )
                for part in parts
            ]
    first = kind_of(exercise.parts[0])
    is_worked = first.needs_working and exercise.solution and exercise.solution[0].kind != "code"
    if first.marked_by_person:  # the answer is written here, so even a compact sheet keeps the space
        blocks.append(Space(min(_PROSE_PER_MINUTE * exercise.minutes, _MOST_ROOM)))
    elif is_worked and not look.compact:
        blocks.append(Space(min(_ROOM_PER_MINUTE * exercise.minutes, _MOST_ROOM)))
    return blocks
