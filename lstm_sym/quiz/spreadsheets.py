"""Reading a CSV or xlsx file as rows of text, so that ids keep their zeros."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lstm_sym import limits
from lstm_sym.errors import InputError
from lstm_sym.files import read_bytes

Rows = list[tuple[int, list[str]]]
# How well a row would do as the header: 0 if not at all.
HeaderScore = Callable[[Sequence[str]], int]

_TITLE_ROWS = 40


@dataclass(frozen=True)
class Grid:
    header: list[str]
    rows: Rows  # those with anything in them, numbered as a spreadsheet does, and as long as the header
    tab: str = ""

    def place(self, row: int) -> str:
        return f"{self.tab}row {row}"


def read_grids(path: Path, score: HeaderScore) -> list[Grid]:
    """One for each worksheet that has a header."""
    content = read_bytes(path, limits.SPREADSHEET_BYTES)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("is an old .xls or a password-protected workbook; save it as plain .xlsx or CSV")
    if not content.startswith(b"PK"):
        return _csv_grid(content, score)
    tabs = _worksheets(content)
    grids = (_below_header(rows, score, f"tab '{name}', " * (len(tabs) > 1)) for name, rows in tabs.items())
    return [grid for grid in grids if grid]


def _kept(rows: Iterable[tuple[int, list[str]]]) -> Rows:
    kept: Rows = []
    cells = 0
    for number, row in rows:
        cells += len(row)
        if len(kept) > limits.SPREADSHEET_ROWS or cells > limits.SPREADSHEET_CELLS:
            raise InputError(f"has more than {limits.SPREADSHEET_ROWS:,} rows or {limits.SPREADSHEET_CELLS:,} cells")
        texts = [cell.strip() for cell in row]
        if any(texts):
            kept.append((number, texts))
    return kept


def _below_header(rows: Rows, score: HeaderScore, tab: str = "") -> Grid | None:
    scores = [score(row) for _, row in rows[:_TITLE_ROWS]]
    if not any(scores):
        return None
    start = scores.index(max(scores))
    header = rows[start][1]
    width = max(len(row) for _, row in rows[start:])
    if width * len(rows) > limits.SPREADSHEET_CELLS:
        raise InputError(f"has more than {limits.SPREADSHEET_CELLS:,} cells")
    padded = [(number, row + [""] * (width - len(row))) for number, row in rows[start:]]
    # Two exports pasted together repeat their header.
    return Grid(padded[0][1], [each for each in padded[1:] if each[1][: len(header)] != header], tab)


def _csv_grid(content: bytes, score: HeaderScore) -> list[Grid]:
    from charset_normalizer import from_bytes

    decoded = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if decoded is None:
        raise InputError("is not a text file; save it as CSV (UTF-8) or .xlsx")
    text = str(decoded)

    def records(delimiter: str, source: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
        reader = csv.reader(io.StringIO(source, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict)
        number = 0
        try:
            for number, row in enumerate(reader, 1):
                yield number, row
        except csv.Error as error:
            if strict:
                raise InputError(
                    f"row {number + 1}: a quotation mark is not closed, or is misplaced ({error})"
                ) from None

    def best_header(delimiter: str) -> tuple[int, int]:
        top = _kept(records(delimiter, text[:500_000], False))[:_TITLE_ROWS]
        return max(((score(row), len(row)) for _, row in top), default=(0, 0))

    csv.field_size_limit(limits.SPREADSHEET_BYTES)
    delimiter = max(",;\t|", key=best_header)
    if not best_header(delimiter)[0]:
        return []
    rows = _kept(records(delimiter, re.sub(rf'(?<=") +(?=[{delimiter}\r\n])', "", text), True))
    grid = _below_header(rows, score)
    named = max((place + 1 for place, title in enumerate(grid.header) if title), default=0) if grid else 0
    written = next((len(row) for _, row in rows if grid and row[:named] == grid.header[:named]), 0)
    for number, row in grid.rows if grid else ():
        if any(row[written:]):
            raise InputError(
                f"row {number}: has more cells than the header, so its columns cannot be trusted; "
                f"put quotation marks around any cell that holds '{delimiter}'"
            )
    return [grid] if grid else []


def _worksheets(content: bytes) -> dict[str, Rows]:
    import openpyxl

    def cells(data_only: bool) -> dict[str, Rows]:
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=data_only)
        found = {}
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some writers state them wrongly
            if sheet.sheet_state == "visible":
                found[sheet.title] = _kept(
                    (number, [*map(_cell_text, row)]) for number, row in enumerate(sheet.iter_rows(), 1)
                )
        return found

    try:
        if (
            sum(each.file_size for each in zipfile.ZipFile(io.BytesIO(content)).infolist())
            > 5 * limits.SPREADSHEET_BYTES
        ):
            raise InputError(f"unpacks to more than {5 * limits.SPREADSHEET_BYTES // 10**6} MB")
        with warnings.catch_warnings(action="ignore"):
            # What a student typed as =480+11 is read as typed; a formula on other cells, by its result.
            tabs = cells(data_only=False)
            if any(_COMPUTED.match(cell) for rows in tabs.values() for _, row in rows for cell in row):
                for name, computed in cells(data_only=True).items():
                    _put_results(tabs[name], dict(computed))
    except InputError:
        raise
    except Exception:  # openpyxl reports a damaged file by whatever error it happens to meet
        raise InputError("is not a readable .xlsx workbook; save it again as .xlsx or CSV") from None
    return tabs


_COMPUTED = re.compile(r'=.*(?:\b[A-Z]{1,3}\$?[0-9]|[A-Z]{2}\(|")')


def _put_results(rows: Rows, computed: dict[int, list[str]]) -> None:
    for number, row in rows:
        for place, result in enumerate(computed.get(number, [])):
            if result and _COMPUTED.match(row[place]):
                row[place] = result


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, float | int) and not isinstance(value, bool):
        if value != int(value):
            return f"{value:.15g}"
        return str(int(value)).zfill(len(cell.number_format) if set(cell.number_format) == {"0"} else 0)
    return "" if value is None else str(value)
