"""The answer key: a table to mark from, then each exercise worked."""

from lstm_sym.document.blocks import Block, Document, Heading, PageBreak, Paragraph, Question, Table, Together, plain
from lstm_sym.document.messages import Messages, messages
from lstm_sym.exercises.model import Exercise
from lstm_sym.quiz.answers import answer_text, letter, range_text, short
from lstm_sym.quiz.sheet_page import exercise_heading, reference_blocks, summary
from lstm_sym.quiz.stored import Sheet, StoredQuiz

MOST_WRONG_ANSWERS = 4


def key_page(quiz: StoredQuiz, sheet: Sheet) -> Document:
    say = messages(quiz.lang)
    blocks: list[Block] = [
        Heading(say("key.answers")),
        _answer_table(sheet, say),
        Paragraph(f"{say('key.ranges-note')} {say('solution.rounding', decimals=quiz.decimals)}", small=True),
        PageBreak(),
        *reference_blocks(quiz, say),
    ]
    for number, exercise in enumerate(sheet.exercises, 1):
        blocks += worked_exercise(number, exercise, say)
    title, version = say("key.title", title=say("sheet.title")), say("sheet.version", id=plain(sheet.id))
    subtitle = f"{version}. {summary(sheet, say)}. {say('key.seed', seed=plain(quiz.seed))}."
    return say.document(title, blocks, subtitle=subtitle, footer=f"{title}. {version}")


def _answer_table(sheet: Sheet, say: Messages) -> Table:
    rows = []
    for number, exercise in enumerate(sheet.exercises, 1):
        answers = [f"**({letter(part)})** {answer_text(part.kind, part.answer, say)}" for part in exercise.parts]
        unbroken = [answer.replace(" ", "\N{NO-BREAK SPACE}") if len(answer) < 60 else answer for answer in answers]
        rows.append([f"**{number}**", " \N{EM SPACE}".join(unbroken), short(exercise.points)])
    return Table("rwr", say.entry("key.answer-columns"), rows)


def worked_exercise(number: int, exercise: Exercise, say: Messages) -> list[Block]:
    asked = [
        Question(letter(part), part.prompt, part.options)
        for part in exercise.parts
        if part.options or len(exercise.parts) == 1
    ]
    blocks: list[Block] = [Together([exercise_heading(number, exercise, say), *exercise.statement, *asked])]
    if exercise.solution and exercise.solution[0].kind != "heading":
        blocks.append(Heading(say("key.solution"), level=2))
    blocks += [*exercise.solution, _answers(exercise, say)]
    if exercise.why:
        blocks.append(Paragraph(say("key.why", why=exercise.why)))
    return blocks + _usual_wrong_answers(exercise, say)


def _answers(exercise: Exercise, say: Messages) -> Block:
    parts = exercise.parts
    answers = [answer_text(part.kind, part.answer, say) for part in parts]
    if len(parts) == 1 and not parts[0].accept:
        return Paragraph(say("key.answer", answer=answers[0]))
    header = list(say.entry("key.part-columns"))
    columns = "lll"
    rows = [[f"({letter(part)})", part.prompt, f"**{answer}**"] for part, answer in zip(parts, answers, strict=True)]
    remarks = [range_text(part, say) or part.why for part in parts]
    if any(remarks):
        header.append(say("key.accepted" if any(part.accept for part in parts) else "key.remark"))
        rows = [[*row, remark] for row, remark in zip(rows, remarks, strict=True)]
        columns += "w"
    return Table(columns, header, rows)


def _usual_wrong_answers(exercise: Exercise, say: Messages) -> list[Block]:
    """Each mistake once, at the first part where it shows."""
    rows: dict[str, list[str]] = {}
    for part in exercise.parts:
        for wrong in part.mistakes:
            row = [f"({letter(part)})", answer_text(part.kind, wrong.answer, say), say(f"mistake.{wrong.mistake}")]
            rows.setdefault(wrong.mistake, row)
    chosen = list(rows.values())[:MOST_WRONG_ANSWERS]
    return [Table("llw", say.entry("key.wrong-columns"), chosen)] if chosen else []
