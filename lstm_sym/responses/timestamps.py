"""Reading a form's column of timestamps, whose day and month may come in either order."""

import re
from collections.abc import Sequence
from datetime import datetime

_STAMP = re.compile(r"(\d{1,4})\D(\d\d?)\D(\d{1,4})\D+(\d\d?)\D(\d\d?)(?:\D(\d\d?))?(?:\.\d+)? ?([ap]m)?")


def read_times(cells: Sequence[str]) -> list[datetime | None]:
    """A time for each cell, or None.

    The column decides between day first and month first. If both fit but give different orders, none has one.
    """
    day_first, month_first = ([_time(cell, is_day_first) for cell in cells] for is_day_first in (True, False))
    if day_first.count(None) != month_first.count(None):
        return min(day_first, month_first, key=lambda times: times.count(None))
    return day_first if _order(day_first) == _order(month_first) else [None] * len(cells)


def _order(times: Sequence[datetime | None]) -> list[int]:
    return sorted(range(len(times)), key=lambda place: times[place] or datetime.min)


def _time(cell: str, is_day_first: bool) -> datetime | None:
    stamp = _STAMP.match(cell[:40].lower())
    if not stamp:
        return None
    first, second, third, hour, minute, seconds = (int(digits or 0) for digits in stamp.groups()[:6])
    if first > 31:
        year, month, day = first, second, third
    else:
        year, month, day = (third, second, first) if is_day_first else (third, first, second)
    if stamp[7]:
        hour = hour % 12 + (12 if stamp[7] == "pm" else 0)
    try:
        return datetime(year + 2000 if year < 100 else year, month, day, hour, minute, seconds)
    except ValueError:
        return None
