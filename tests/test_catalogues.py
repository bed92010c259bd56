import re
import tomllib

import pytest
from support import ROOT

from lstm_sym.answers.typed import words

CATALOGUES = {
    path.stem: tomllib.loads(path.read_text(encoding="utf-8"))
    for path in (ROOT / "lstm_sym/document/catalogues").glob("*.toml")
}


def placeholders(entry, key=""):
    """Each message's key, and the names that it needs."""
    if isinstance(entry, str):
        assert entry.count("$") % 2 == entry.count("`") % 2 == 0, key
        return {key: set(re.findall(r"\{(\w+)", entry))}
    items = entry.items() if isinstance(entry, dict) else enumerate(entry)
    return {inner: names for name, value in items for inner, names in placeholders(value, f"{key}.{name}").items()}


@pytest.mark.parametrize("lang", sorted(set(CATALOGUES) - {"en"}))
def test_every_language_is_complete(lang):
    assert placeholders(CATALOGUES[lang]) == placeholders(CATALOGUES["en"])


@pytest.mark.parametrize("lang", sorted(CATALOGUES))
def test_the_reader_can_find_each_typed_word(lang):
    """A fifth word or a closing full stop would hide a phrase from the reader, and nothing would say so."""
    for name in ("hedge", "negation", "changes-value", "minus", "plus", "times", "equals", "because", "so", "and"):
        for phrase in CATALOGUES[lang]["typed"][name].split(","):
            assert not any(map(str.isalpha, words.in_symbols(phrase))), (name, phrase)
