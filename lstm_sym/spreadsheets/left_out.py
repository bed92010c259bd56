"""Naming the rows of a file that were not used, so that nobody is lost in silence."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from lstm_sym.errors import warn

_MOST_QUOTED = 50
_LONGEST_QUOTE = 100
_ID_OR_ADDRESS = re.compile(r"\d(?:[ .]?\d){4}|\w@\w")


class LeftOut(NamedTuple):
    tab: str  # as in Grid
    number: int
    cells: Sequence[str]


def looks_like_data(row: Sequence[str]) -> bool:
    """False for a title such as "Quiz 1" or "Course: | Deep Learning"."""
    filled = [cell for cell in row if cell]
    if filled[0][0].isdigit() or any(map(_ID_OR_ADDRESS.search, filled)):
        return True
    if len(filled) == 1:
        return False
    is_labelled = filled[0].endswith(":") or filled[1].startswith(":") or all(":" in cell for cell in filled)
    return not is_labelled


def warn_of(path: Path, heading: str, rows: Sequence[LeftOut]) -> None:
    """Gives one warning, if there are any rows. It quotes the first of them, and numbers the rest."""
    if rows:
        quoted = [f"{row.tab}row {row.number}: {_quote(row.cells)}" for row in rows[:_MOST_QUOTED]]
        warn("\n  ".join([f"{path}: {heading}:", *quoted, *_ranges(rows[_MOST_QUOTED:])]))


def _quote(cells: Sequence[str]) -> str:
    text = " | ".join(" ".join(cell.split()) for cell in cells if cell)
    if len(text) > _LONGEST_QUOTE:
        text = text[:_LONGEST_QUOTE] + "…"
    return "".join(filter(str.isprintable, text))


def _ranges(rows: Sequence[LeftOut]) -> Iterator[str]:
    """Such as "row 7" and "rows 9 to 60"."""
    for (tab, _), run in groupby(enumerate(rows), key=lambda each: (each[1].tab, each[1].number - each[0])):
        numbers = [row.number for _, row in run]
        yield f"{tab}row {numbers[0]}" if len(numbers) == 1 else f"{tab}rows {numbers[0]} to {numbers[-1]}"
