"""Rows as CSV and xlsx, in which text is never taken for a formula."""

import csv
import io
from collections.abc import Mapping, Sequence
from datetime import datetime

Table = Sequence[Sequence[str | float]]


def as_csv(table: Table) -> bytes:
    """With a byte-order mark, by which Excel knows UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [_inert(cell) if isinstance(cell, str) else f"{cell:g}" for cell in row] for row in table
    )
    return text.getvalue().encode("utf-8-sig", errors="replace")


def _inert(text: str) -> str:
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def as_xlsx(tabs: Mapping[str, Table], frozen_columns: int = 1, properties: Mapping[str, str] = {}) -> bytes:
    """Cells are formatted as text, so that what is typed into them later stays as typed."""
    import xlsxwriter

    file = io.BytesIO()
    book = xlsxwriter.Workbook(file, {"in_memory": True})
    book.set_properties({"created": datetime(2000, 1, 1)})  # the same input gives the same file
    for name, value in properties.items():
        book.set_custom_property(name, value, "text")
    text, number, heading = (
        book.add_format(style) for style in ({"num_format": "@"}, {}, {"num_format": "@", "bold": True})
    )
    for name, table in tabs.items():
        tab = book.add_worksheet(name)
        tab.set_column(0, len(table[0]) - 1, 11, text)
        tab.set_column(0, frozen_columns - 1, 20, text)
        tab.freeze_panes(1, frozen_columns)
        for row, cells in enumerate(table):
            for column, cell in enumerate(cells):
                if not isinstance(cell, str):
                    tab.write_number(row, column, cell, number)
                elif cell:
                    tab.write_string(row, column, cell, text if row else heading)
    book.close()
    return file.getvalue()
