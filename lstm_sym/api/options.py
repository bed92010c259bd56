"""Checking the options that several calls share."""

from collections.abc import Iterable, Sequence

from lstm_sym.errors import unknown

DEFAULT_FORMATS = ("md", "tex", "pdf")


def split_names(given: str | Iterable[str]) -> list[str]:
    """The distinct names in a list, or in text with commas."""
    items = [given] if isinstance(given, str) else given
    return list(dict.fromkeys(name.strip().lower() for item in items for name in item.split(",")))


def names(given: str | Iterable[str], kind: str, known: Sequence[str]) -> list[str]:
    """Like `split_names`, where each must be a known one."""
    found = split_names(given)
    for name in found:
        if name not in known:
            raise unknown(kind, name, known)
    return found
