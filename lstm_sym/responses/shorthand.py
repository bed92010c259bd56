"""What a marker types for a paper: a dot for an answer that is as the key, a dash for a blank, and so on."""

import re
from collections.abc import Mapping

from lstm_sym.answers.kinds import kind_of
from lstm_sym.exercises.model import Exercise, Part
from lstm_sym.responses.records import Awarded, Blank, Entry, Pending, Ticked, Typed

# A numeric keypad types a comma for the point in some countries, and v is a tick.
_AS_THE_KEY = (".", ",", "v", "V", "✓")
_REST_AS_THE_KEY = ("*", "..")
_LEFT_BLANK = ("-",)
_REST_LEFT_BLANK = ("--", "—", "–")


def marker_entries(exercise: Exercise, row: Mapping[str, str]) -> dict[str, Entry]:
    """One exercise's entries. `*` and `--` reach only the parts in `row`, since the rest may be a colleague's."""
    cells = {part.id: row[part.id].lstrip("'") for part in exercise.parts if part.id in row}
    rest_is_right = any(cell in _REST_AS_THE_KEY for cell in cells.values())
    rest_is_blank = any(cell in _REST_LEFT_BLANK for cell in cells.values())
    entries: dict[str, Entry] = {}
    for part in exercise.parts:
        if cells.get(part.id):
            entries[part.id] = _entry(part, cells[part.id])
        elif part.id in cells and rest_is_right != rest_is_blank:
            if rest_is_blank:
                entries[part.id] = Blank()
            elif not kind_of(part).marked_by_person:  # full points for prose are never given in passing
                entries[part.id] = Ticked()
    return entries


def _entry(part: Part, cell: str) -> Entry:
    if cell in (*_LEFT_BLANK, *_REST_LEFT_BLANK):
        return Blank()
    is_ticked = cell in (*_AS_THE_KEY, *_REST_AS_THE_KEY)
    if not kind_of(part).marked_by_person:
        return Ticked() if is_ticked else Typed(cell)
    if is_ticked:
        return Awarded(part.points)
    if re.fullmatch(r"[0-9]{1,4}([.,][0-9]{1,6})?", cell) and (points := float(cell.replace(",", "."))) <= part.points:
        return Awarded(points, cell)
    return Pending("points", cell)
