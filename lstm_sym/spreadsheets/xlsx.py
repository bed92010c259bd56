"""Reading Excel's .xlsx workbooks."""

import io
from collections.abc import Iterator
from typing import Any

import openpyxl

from lstm_sym.spreadsheets.rows import Rows, Tab, filled_rows, is_read_by_result, value_text


def read_xlsx(content: bytes) -> tuple[Iterator[Tab], dict[str, str]]:
    """The tabs, each read when it is reached, and the custom properties."""
    book = _opened(content, results=False)
    return _tabs(book, content), {each.name: value_text(each.value) for each in book.custom_doc_props}


def _opened(content: bytes, results: bool) -> Any:
    """The workbook with its formulas or with their results: openpyxl gives only one at a time."""
    book: Any = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=results)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some writers state them wrongly
    return book


def _tabs(book: Any, content: bytes) -> Iterator[Tab]:
    results = None
    for sheet in book.worksheets:
        rows = filled_rows((number, [*map(_cell_text, row)]) for number, row in enumerate(sheet.rows, 1))
        if any(is_read_by_result(cell) for _, row in rows for cell in row):
            results = results or _opened(content, results=True)
            rows = _with_results(rows, results[sheet.title])
        yield Tab(sheet.title, rows, sheet.sheet_state != "visible")


def _with_results(rows: Rows, results: Any) -> Rows:
    by_number = dict(rows)
    for number, cells in enumerate(results.rows, 1):
        row = by_number.get(number, [])
        for place, text in enumerate(row):
            # A result of "" has the type of text; a formula that was never calculated has none, and stays.
            if is_read_by_result(text) and (cells[place].value is not None or cells[place].data_type == "str"):
                row[place] = _cell_text(cells[place])
    return filled_rows(rows)


def _cell_text(cell: Any) -> str:
    value = getattr(cell.value, "text", cell.value)  # an array formula is an object
    if isinstance(value, float | int) and set(cell.number_format) == {"0"}:
        return value_text(value, len(cell.number_format))
    return value_text(value)
