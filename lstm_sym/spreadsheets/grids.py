"""Reading a CSV, xlsx or ods file as tables of text, so that ids keep their zeros."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from lstm_sym import limits
from lstm_sym.errors import InputError
from lstm_sym.files import read_bytes
from lstm_sym.spreadsheets.delimited import read_csv
from lstm_sym.spreadsheets.left_out import LeftOut, looks_like_data, warn_of
from lstm_sym.spreadsheets.tables import Grid, HeaderScore, find_tables
from lstm_sym.spreadsheets.workbooks import read_workbook

__all__ = ["Grid", "Spreadsheet", "read_grids", "read_spreadsheet"]


class Spreadsheet(NamedTuple):
    grids: list[Grid]
    other_tabs: list[LeftOut]  # the rows of the tabs that are hidden or have no header


def read_grids(path: Path, score: HeaderScore) -> list[Grid]:
    """A grid for each table with a header, on any visible tab. Warns of data that lies outside those tables."""
    grids, other_tabs = read_spreadsheet(path, score)
    if grids:
        above = [LeftOut(grid.tab, number, row) for grid in grids for number, row in grid.above]
        data = [row for row in above + other_tabs if looks_like_data(row.cells)]
        warn_of(path, "these rows were not read, as they are hidden or under no header", data)
    return grids


def read_spreadsheet(path: Path, score: HeaderScore) -> Spreadsheet:
    """The grids and all that lies outside them, for a caller that gives its own warning."""
    content = read_bytes(path, limits.SPREADSHEET_BYTES)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("is an old .xls or a password-protected workbook; save it as plain .xlsx, .ods or CSV")
    if not content.startswith(b"PK\x03\x04"):
        return Spreadsheet(read_csv(content, score), [])
    tabs, properties = read_workbook(content)
    has_several_tabs = sum(not tab.is_hidden for tab in tabs) > 1
    found = Spreadsheet([], [])
    for tab in tabs:
        if tab.is_hidden:
            label, grids = f"hidden tab '{tab.name}', ", []
        else:
            label, grids = f"tab '{tab.name}', " if has_several_tabs else "", find_tables(tab.rows, score)
        found.grids.extend(replace(grid, tab=label, properties=properties) for grid in grids)
        if not grids:
            found.other_tabs.extend(LeftOut(label, number, row) for number, row in tab.rows)
    return found
