"""Reading a CSV or xlsx file as rows of text, so that ids keep their zeros."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lstm_sym import limits
from lstm_sym.errors import InputError
from lstm_sym.files import read_bytes

Rows = list[tuple[int, list[str]]]
# How well a row would do as the header: 0 if not at all.
HeaderScore = Callable[[Sequence[str]], int]

_TITLE_ROWS = 40
_LAST_ROW = 2**20  # Excel's
# A workbook packs to a thirtieth at best; one that packs to a hundredth is a zip bomb.
_PACKING = 100
# A formula on other cells, or with a function or text in it.
_COMPUTED = re.compile(r'=.*(?:\b[A-Z]{1,3}\$?[0-9]|[A-Z]{2}\(|")')


@dataclass(frozen=True)
class Grid:
    header: list[str]
    rows: Rows  # those with anything in them, numbered as a spreadsheet does, and as long as the header
    tab: str = ""
    properties: Mapping[str, str] = field(default_factory=dict)  # the workbook's custom ones

    def place(self, row: int) -> str:
        return f"{self.tab}row {row}"


def read_grids(path: Path, score: HeaderScore) -> list[Grid]:
    """One for each table with a header, on any visible worksheet."""
    content = read_bytes(path, limits.SPREADSHEET_BYTES)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("is an old .xls or a password-protected workbook; save it as plain .xlsx or CSV")
    if not content.startswith(b"PK\x03\x04"):
        return _csv_grids(content, score)
    tabs = _worksheets(content)
    return [grid for name, rows in tabs.items() for grid in _tables(rows, score, f"tab '{name}', " * (len(tabs) > 1))]


def _kept(rows: Iterable[tuple[int, list[str]]]) -> Rows:
    kept: Rows = []
    cells = 0
    for number, row in rows:
        cells += len(row)
        if len(kept) > limits.SPREADSHEET_ROWS or number > _LAST_ROW or cells > limits.SPREADSHEET_CELLS:
            raise InputError(f"has more than {limits.SPREADSHEET_ROWS:,} rows or {limits.SPREADSHEET_CELLS:,} cells")
        texts = [cell.strip() for cell in row]
        if any(texts):
            kept.append((number, texts))
    return kept


def _tables(rows: Rows, score: HeaderScore, tab: str = "") -> list[Grid]:
    best = max((row for _, row in rows[:_TITLE_ROWS]), key=score, default=[])
    if not best or not score(best):
        return []
    width = max(len(row) for _, row in rows)
    if width * len(rows) > limits.SPREADSHEET_CELLS:
        raise InputError(f"has more than {limits.SPREADSHEET_CELLS:,} cells")
    titles = {title.lower() for title in best if title}
    grids: list[Grid] = []
    for number, row in rows:
        padded = row + [""] * (width - len(row))
        # Two exports pasted together each have a header, and their columns may differ.
        if row is best or (len(titles.intersection(map(str.lower, row))) > 1 and score(row)):
            if not grids or grids[-1].header != padded:
                grids.append(Grid(padded, [], tab))
        elif grids:
            grids[-1].rows.append((number, padded))
    return grids


def _csv_grids(content: bytes, score: HeaderScore) -> list[Grid]:
    from charset_normalizer import from_bytes

    # With a sample of one byte it takes the first that decodes; judging the text, it misreads UTF-8's − and ✓.
    encodings = ["utf_8", "utf_16", "cp1252"]
    decoded = from_bytes(content, steps=1, chunk_size=1, cp_isolation=encodings, preemptive_behaviour=False).best()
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
    grids, written = _tables(rows, score), dict(rows)
    for grid in grids:
        width = next(len(row) for _, row in rows if row + [""] * (len(grid.header) - len(row)) == grid.header)
        for number, _ in grid.rows:
            if fault := _misquoted(written[number], width, delimiter):
                raise InputError(f"row {number}: {fault}")
    return grids


def _misquoted(row: list[str], width: int, delimiter: str) -> str:
    """Why a row that is valid CSV cannot be what its writer meant, if so."""
    # Spare delimiters at the end are harmless, unless [1, 2] or 0,5 was cut in two and pushed a blank there.
    is_cut = any(re.fullmatch(r"[\[(][^\])]*|-?0", cell) for cell in row)
    if any(row[width:]) or (len(row) > width and is_cut and delimiter == ","):
        return (
            "has more cells than the header, so its columns cannot be trusted; "
            f"put quotation marks around any cell that holds '{delimiter}'"
        )
    # Two stray quotation marks make one cell of all the rows between them.
    for lines in (cell.splitlines() for cell in row if "\n" in cell or "\r" in cell):
        start = lines[1].partition(delimiter)[0]
        is_like_a_row = len(start) > 2 and re.sub(r"\d", "0", start) == re.sub(r"\d", "0", row[0])
        if is_like_a_row and "".join(lines).count(delimiter) == (len(lines) - 1) * (width - 1):
            return f"a quotation mark is not closed, and takes in the row of {start[:40]}"
    return ""


def _worksheets(content: bytes) -> dict[str, Rows]:
    import openpyxl

    def visible(data_only: bool) -> Iterator[Any]:
        for sheet in openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=data_only).worksheets:
            sheet.reset_dimensions()  # some writers state them wrongly
            if sheet.sheet_state == "visible":
                yield sheet

    try:
        unpacked = sum(each.file_size for each in zipfile.ZipFile(io.BytesIO(content)).infolist())
        if unpacked > min(limits.SPREADSHEET_BYTES, max(limits.FILE_BYTES, _PACKING * len(content))):
            raise InputError(f"unpacks to {unpacked // 10**6:,} MB, which is too large; save just the table as CSV")
        with warnings.catch_warnings(action="ignore"):
            tabs = {
                sheet.title: _kept((number, [*map(_cell_text, row)]) for number, row in enumerate(sheet.rows, 1))
                for sheet in visible(data_only=False)
            }
            # What a student typed as =480+11 is read as typed; a formula on other cells, by its result.
            if any(_COMPUTED.match(cell) for rows in tabs.values() for _, row in rows for cell in row):
                tabs = {sheet.title: _with_results(tabs[sheet.title], sheet) for sheet in visible(data_only=True)}
    except InputError:
        raise
    except Exception:  # openpyxl reports a damaged file by whatever error it happens to meet
        raise InputError("is not a readable .xlsx workbook; save it again as .xlsx or CSV") from None
    return tabs


def _with_results(rows: Rows, computed: Any) -> Rows:
    by_number = dict(rows)
    for number, cells in enumerate(computed.rows, 1):
        row = by_number.get(number, [])
        for place, text in enumerate(row):
            # A result of "" has the type of text; a formula that was never calculated has none, and stays.
            if _COMPUTED.match(text) and (cells[place].value is not None or cells[place].data_type == "str"):
                row[place] = _cell_text(cells[place])
    return _kept(rows)


def _cell_text(cell: Any) -> str:
    value = getattr(cell.value, "text", cell.value)  # an array formula is an object
    if isinstance(value, float | int) and not isinstance(value, bool):
        # A spreadsheet keeps 15 digits, so a longer number must not pass for exact.
        if abs(value) >= 1e15 or value != int(value):
            return f"{value:.15g}"
        return str(int(value)).zfill(len(cell.number_format) if set(cell.number_format) == {"0"} else 0)
    return "" if value is None else str(value)
