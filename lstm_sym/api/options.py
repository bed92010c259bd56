"""Checking the options that several calls share."""

from collections.abc import Iterable, Sequence

from lstm_sym.errors import unknown

DEFAULT_FORMATS = ("md", "tex", "pdf")


def names(given: str | Iterable[str], kind: str, known: Sequence[str]) -> list[str]:
    """From a list, or from text with commas."""
    items = [given] if isinstance(given, str) else given
    found = list(dict.fromkeys(name.strip().lower() for item in items for name in item.split(",")))
    for name in found:
        if name not in known:
            raise unknown(kind, name, known)
    return found
