"""The words of each language. A new language is one more file in `catalogues/`."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from lstm_sym.document.blocks import Block, Document, Text
from lstm_sym.errors import unknown

_CATALOGUES = Path(__file__).parent / "catalogues"


class _Count(int):
    """`{n:unit/units}` gives "1 unit" or "3 units"."""

    def __format__(self, spec: str) -> str:
        one, _, many = spec.partition("/")
        return f"{int(self)} {one if self == 1 else many}" if many else format(int(self), spec)


class Messages:
    """Call it with a dotted key and the values of the message's placeholders."""

    def __init__(self, lang: str) -> None:
        self.lang = lang
        self._catalogue = tomllib.loads((_CATALOGUES / f"{lang}.toml").read_text(encoding="utf-8"))

    def __call__(self, key: str, /, **values: object) -> Text:
        counted = {name: _Count(value) if type(value) is int else value for name, value in values.items()}
        message: str = self.entry(key)
        return message.format(**counted)

    def entry(self, key: str) -> Any:
        """A list or table of messages, as it stands in the catalogue."""
        found: Any = self._catalogue
        for name in key.split("."):
            found = found[name]
        return found

    def listed(self, items: list[Text]) -> Text:
        """a, b and c"""
        return items[0] if len(items) == 1 else self("and", first=", ".join(items[:-1]), last=items[-1])

    def document(self, title: Text, blocks: list[Block], **details: Any) -> Document:
        return Document(title, self.lang, blocks, (self("page.page"), self("page.of")), **details)


def languages() -> list[str]:
    return sorted(path.stem for path in _CATALOGUES.glob("*.toml"))


@cache
def messages(lang: str) -> Messages:
    if lang not in languages():
        raise unknown("language", lang, languages())
    return Messages(lang)
