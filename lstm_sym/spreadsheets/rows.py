"""Numbered rows of text, which is what every kind of spreadsheet file is read into."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from lstm_sym import limits
from lstm_sym.errors import InputError

Rows = list[tuple[int, list[str]]]

LAST_ROW = 2**20  # Excel's
# A formula that is an error, or has other cells, a function or text in it.
_COMPUTED = re.compile(r'=#|=.*(?:\b[A-Z]{1,3}\$?[0-9]|[A-Z]{2}\(|")')


class Tab(NamedTuple):
    name: str
    rows: Rows
    is_hidden: bool = False


class Workbook(NamedTuple):
    tabs: list[Tab]
    properties: Mapping[str, str]


def too_large() -> InputError:
    return InputError(f"has more than {limits.SPREADSHEET_ROWS:,} rows or {limits.SPREADSHEET_CELLS:,} cells")


def filled_rows(rows: Iterable[tuple[int, list[str]]]) -> Rows:
    """The rows with anything in them, their cells stripped. Stops reading as soon as a limit is passed."""
    filled: Rows = []
    cells = 0
    for number, row in rows:
        cells += len(row)
        if len(filled) > limits.SPREADSHEET_ROWS or number > LAST_ROW or cells > limits.SPREADSHEET_CELLS:
            raise too_large()
        texts = [cell.strip() for cell in row]
        if any(texts):
            filled.append((number, texts))
    return filled


def is_read_by_result(text: str) -> bool:
    """Whether a formula stands for its result, as =A1+1 does. What a student typed as =480+11 is read as typed."""
    return _COMPUTED.match(text) is not None


def value_text(value: object, digits: int = 0) -> str:
    """A workbook's value as text. Zeros pad a whole number to `digits`: 7 may be 007."""
    if isinstance(value, float | int) and not isinstance(value, bool):
        # A spreadsheet keeps 15 digits, so a longer number must not pass for exact.
        if abs(value) >= 1e15 or value != int(value):
            return f"{value:.15g}"
        return str(int(value)).zfill(digits)
    return "" if value is None else str(value)
