"""Finding the headers among a tab's rows, and the table under each."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from lstm_sym import limits
from lstm_sym.errors import InputError
from lstm_sym.spreadsheets.rows import Rows

# How well a row would do as the header: 0 if not at all.
HeaderScore = Callable[[Sequence[str]], int]

TITLE_ROWS = 40


@dataclass(frozen=True)
class Grid:
    """A header and the rows under it."""

    header: list[str]
    rows: Rows  # those with anything in them, numbered as a spreadsheet does, and as long as the header
    tab: str = ""
    properties: Mapping[str, str] = field(default_factory=dict)  # the workbook's custom ones
    above: Rows = field(default_factory=list)  # what stands over a tab's first header

    def place(self, row: int) -> str:
        return f"{self.tab}row {row}"


def find_tables(rows: Rows, score: HeaderScore) -> list[Grid]:
    """A grid for each header. Two lists pasted together each have one, and their columns may differ."""
    best = max((row for _, row in rows[:TITLE_ROWS]), key=score, default=[])
    if not best or not score(best):
        return []
    width = max(len(row) for _, row in rows)
    if width * len(rows) > limits.SPREADSHEET_CELLS:
        raise InputError(f"has more than {limits.SPREADSHEET_CELLS:,} cells")
    titles = {title.lower() for title in best if title}
    grids: list[Grid] = []
    above: Rows = []
    for number, row in rows:
        padded = row + [""] * (width - len(row))
        if row is best or (_may_be_header(row, titles) and score(row)):
            if not grids:
                grids.append(Grid(padded, [], above=above))
            elif grids[-1].header != padded:
                grids.append(Grid(padded, []))
        elif grids:
            grids[-1].rows.append((number, padded))
        else:
            above.append((number, padded))
    return grids


def _may_be_header(row: Sequence[str], titles: set[str]) -> bool:
    """Whether a row repeats some of the titles, or else holds only words."""
    return len(titles.intersection(map(str.lower, row))) > 1 or not any(re.search(r"[\d@:]", cell) for cell in row)
