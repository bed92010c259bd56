"""Reading LibreOffice's .ods workbooks, to give what the same workbook gives as .xlsx."""

import io
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

import odfdo
from odfdo.security import SecurityError

from lstm_sym import limits
from lstm_sym.errors import InputError
from lstm_sym.spreadsheets.rows import Tab, filled_rows, is_read_by_result, too_large, value_text

_LAST_COLUMN = 2**14
# LibreOffice may store these constants as formulas.
_TRUTH_VALUES = {"=TRUE()": "True", "=FALSE()": "False"}


def read_ods(content: bytes) -> tuple[Iterator[Tab], dict[str, str]]:
    """The tabs, each read when it is reached, and the custom properties."""
    try:
        document: Any = odfdo.Document(io.BytesIO(content))
    except SecurityError:  # odfdo's own check for zip bombs
        raise InputError("unpacks to far more than its own size; save just the table as CSV") from None
    if document.body.tag != "office:spreadsheet":
        raise InputError("is a document but not a spreadsheet; save the table as .ods, .xlsx or CSV")
    # A run of spaces is stored as a count, so a few bytes could ask for gigabytes.
    if sum(abs(int(count)) for count in document.body.xpath("descendant::text:s/@text:c")) > limits.SPREADSHEET_BYTES:
        raise InputError("unpacks to more text than can be read; save just the table as CSV")
    # odfdo's get_table_displayed needs styles.xml, which a workbook may lack.
    hidden = document.body.xpath("//style:style[style:table-properties/@table:display='false']/@style:name")
    tabs = (
        Tab(table.name, filled_rows(_rows(table)), table.style in hidden)
        for table in document.body.get_elements("table:table")
    )
    properties = document.meta.user_defined_metadata if "meta.xml" in document.parts else {}
    return tabs, {name: value_text(_as_in_xlsx(value)) for name, value in properties.items()}


def _rows(table: Any) -> Iterator[tuple[int, list[str]]]:
    """The filled rows. odfdo's own iterators would spell out the million empty ones that end a tab."""
    number = 1
    for row in table.get_elements("descendant::table:table-row"):
        texts, repeats = _row_texts(row), _repeats(row)
        if texts:
            for each in range(number, number + repeats):
                yield each, texts
        number += repeats


def _row_texts(row: Any) -> list[str]:
    """The cells up to the last filled one."""
    texts: list[str] = []
    column = 0
    for cell in row.get_elements("table:table-cell|table:covered-table-cell"):
        text, repeats = _cell_text(cell), _repeats(cell)
        if text:
            if column + repeats > _LAST_COLUMN:
                raise too_large()
            texts += [""] * (column - len(texts)) + [text] * repeats
        column += repeats
    return texts


def _repeats(row_or_cell: Any) -> int:
    return max(1, int(row_or_cell.repeated or 1))


def _cell_text(cell: Any) -> str:
    value, paragraphs = cell.value, cell.get_elements("text:p")
    shown = "\n".join(paragraph.inner_text for paragraph in paragraphs)
    if cell.formula:
        formula = "=" + str(cell.formula).partition("=")[2]  # stored as of:=1+2
        if formula in _TRUTH_VALUES:
            return _TRUTH_VALUES[formula]
        is_calculated = value is not None or bool(paragraphs)
        if not is_calculated or not is_read_by_result(formula):
            return formula
    if value is None or value == "":
        return shown  # an error such as #REF! has no value
    return value_text(_as_in_xlsx(value), len(shown) if shown.isdecimal() else 0)


def _as_in_xlsx(value: object) -> object:
    """The value with the type that openpyxl gives it."""
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, date) and not isinstance(value, datetime):
        return datetime.combine(value, time())
    if isinstance(value, timedelta) and value.days == 0:
        return (datetime.min + value).time()
    return value
