import re
import tomllib

import pytest
from support import ROOT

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
