"""From the rows about one paper to one entry for each part."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from lstm_sym.answers.typed.text import Unreadable
from lstm_sym.exercises.model import Exercise, Part
from lstm_sym.marking.judging import read_once
from lstm_sym.marking.matching import Paper
from lstm_sym.marking.paper import AsTheKey, Awarded, Entry, Held, Marker
from lstm_sym.marking.responses import Notice, Submission
from lstm_sym.marking.results import Status
from lstm_sym.quiz.answers import typed_answer

Repeats = Literal["last", "first", "best"]
REPEATS: tuple[Repeats, ...] = ("last", "first", "best")

# A numeric keypad types a comma for the point in some countries, and v is a tick.
_AS_THE_KEY = (".", ",", "v", "V", "✓")
_REST_AS_THE_KEY = ("*", "..")
_LEFT_BLANK, _REST_LEFT_BLANK = "-", ("--", "—", "–")


def merged_entries(paper: Paper, marker: Marker, repeats: Repeats, notices: list[Notice]) -> dict[str, Entry]:
    rows = [row for row in paper.submissions if row.by_marker] + _one_for_each_form(paper, marker, repeats, notices)
    if not any(any(row.cells.values()) for row in rows):
        notices.append(Notice("no-answers", paper.student, f"{rows[0].place}: {paper.student} has no answers"))
    entries: dict[str, Entry] = {}
    for exercise in paper.sheet.exercises:
        offered = [(row, _marker_entries(exercise, row, marker) if row.by_marker else row.cells) for row in rows]
        for part in exercise.parts:
            found = [(row, cells[part.id]) for row, cells in offered if cells.get(part.id)]
            if part.kind == "open" and any(row.by_marker for row, _ in found):
                found = [(row, entry) for row, entry in found if row.by_marker]
            if len(found) > 1 and not all(_agree(part, found[0][1], entry, marker) for _, entry in found[1:]):
                versions = "; ".join(
                    f"'{row.cells.get(part.id, '')[:60] or 'the rest'}' in {row.place}" for row, _ in found
                )
                notices.append(Notice("conflict", paper.student, f"{paper.student}, {part.id}: {versions}"))
                entries[part.id] = Held(
                    Status.PENDING,
                    "pending.conflict",
                    " | ".join(row.cells[part.id] for row, _ in found if part.id in row.cells),
                )
            elif found:
                entries[part.id] = found[0][1]
            elif not any(part.id in row.cells and not row.by_marker for row in rows):
                entries[part.id] = Held(
                    Status.PENDING, "pending.open" if part.kind == "open" else "pending.not-entered"
                )
    return entries


def _marker_entries(exercise: Exercise, row: Submission, marker: Marker) -> dict[str, Entry]:
    cells = {part.id: row.cells[part.id].lstrip("'") for part in exercise.parts if part.id in row.cells}
    rests = {
        "." if cell in _REST_AS_THE_KEY else _LEFT_BLANK
        for cell in cells.values()
        if cell in (*_REST_AS_THE_KEY, *_REST_LEFT_BLANK)
    }
    entries: dict[str, Entry] = {}
    for part in exercise.parts:
        if part.id not in cells:
            continue  # another marker's question
        # Full points for prose are never given in passing.
        cell = cells[part.id] or (
            next(iter(rests)) if len(rests) == 1 and (part.kind != "open" or _LEFT_BLANK in rests) else ""
        )
        if cell in (*_AS_THE_KEY, *_REST_AS_THE_KEY):
            entries[part.id] = Awarded(part.points) if part.kind == "open" else AsTheKey(typed_answer(part, marker.say))
        elif cell in (_LEFT_BLANK, *_REST_LEFT_BLANK):
            entries[part.id] = Held(Status.BLANK, "")
        elif cell:
            entries[part.id] = _points(cell, part) if part.kind == "open" else cell
    return entries


def _points(cell: str, part: Part) -> Entry:
    if re.fullmatch(r"[0-9]{1,4}([.,][0-9]{1,6})?", cell) and float(cell.replace(",", ".")) <= part.points:
        return Awarded(float(cell.replace(",", ".")))
    return Held(Status.PENDING, "pending.points", cell)


def _agree(part: Part, first: Entry, second: Entry, marker: Marker) -> bool:
    """0,5 and 0.50 agree, and so do any two right answers."""
    if first == second or not isinstance(first, str) or not isinstance(second, str) or part.kind == "open":
        return first == second
    try:
        (one, share), (other, other_share) = (
            read_once(part, each, marker.decimals, marker.say.lang) for each in (first, second)
        )
    except Unreadable:
        return False
    return bool(one == other or share == other_share == 1)


def _one_for_each_form(paper: Paper, marker: Marker, repeats: Repeats, notices: list[Notice]) -> list[Submission]:
    """A student who submits twice means one of them. An empty row never wins."""
    by_file: dict[object, list[Submission]] = defaultdict(list)
    for row in paper.submissions:
        if not row.by_marker:
            by_file[row.file, frozenset(row.cells)].append(row)  # tabs with other parts are not repeats
    chosen = []
    for rows in by_file.values():
        ranked = _in_time_order([row for row in rows if any(row.cells.values())] or rows)
        if repeats == "best" and len(ranked) > 1:
            ranked.sort(key=lambda each: marker.mark_sheet(paper.sheet, each.cells).score)
        chosen.append(ranked[0 if repeats == "first" else -1])
        if len(rows) > 1:
            message = f"{paper.student} submitted {len(rows)} times; the {repeats} counts ({chosen[-1].place})"
            notices.append(Notice("repeat", paper.student, f"{message}. --repeats changes the rule"))
    return chosen


def _in_time_order(rows: Sequence[Submission]) -> list[Submission]:
    """By the form's timestamps where their order is beyond doubt, and otherwise as the rows stand."""
    stamps = [
        re.match(r"(\d+)\D(\d+)\D(\d+)\D+(\d+)\D(\d+)(?:\D(\d+))?(?:\.\d+)? ?([ap]m)?", row.time[:40].lower())
        for row in rows
    ]
    moments = []
    for stamp in stamps:
        if stamp is None:
            return list(rows)
        first, second, third, hour, minute, seconds = (int(each or 0) for each in stamp.groups()[:6])
        clock = (hour % 12 + 12 * (stamp[7] == "pm") if stamp[7] else hour, minute, seconds)
        dates = [(first, second, third)] * 2 if first > 31 else [(third, second, first), (third, first, second)]
        moments.append([(date, clock) for date in dates])
    # Day first and month first: only a reading under which every date exists counts.
    ways = [way for way in (0, 1) if all(moment[way][0][1] <= 12 for moment in moments)]
    orders = {tuple(sorted(range(len(rows)), key=lambda place: moments[place][way])) for way in ways}
    return [rows[place] for place in orders.pop()] if len(orders) == 1 else list(rows)
