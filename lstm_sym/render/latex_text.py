"""Escapes any text so that pdflatex can set it, with no package beyond a basic installation."""

import re
import unicodedata

from lstm_sym.document.maths_symbols import IN_LATEX
from lstm_sym.errors import InputError
from lstm_sym.render.maths import LATEX_SIGNS

_PLAIN = str.maketrans(
    {sign: rf"\ensuremath{{{command}}}" for sign, command in LATEX_SIGNS.items() if not sign.isascii()}
    | {sign: f"\\{sign}" for sign in "{}$&#_%"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "`": r"\textasciigrave{}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}", '"': r"\textquotedbl{}", "'": r"\textquotesingle{}"}
    | {"\n": " ", "\N{NO-BREAK SPACE}": "~", "\N{EM SPACE}": r"\quad{}"}
)
# \horn and \hook, for Vietnamese, are defined in the page template.
_ACCENTS = {"\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0304": "=", "\u0306": "u", "\u0307": "."}
_ACCENTS |= {"\u0308": '"', "\u0309": "hook", "\u030a": "r", "\u030b": "H", "\u030c": "v", "\u031b": "horn"}
_ACCENTS |= {"\u0323": "d", "\u0326": "textcommabelow", "\u0327": "c", "\u0328": "k", "\u0331": "b"}
# What LaTeX's own UTF-8 support has in the T1 encoding, beyond Latin-1.
_BUILT_IN = "ĐđıŁłŊŋŒœ–—‘’“”„•€‰™"


def latex_text(text: str) -> str:
    """Escapes text for LaTeX: 50% → 50\\%. Raises InputError for a letter that pdflatex has no font for."""
    escaped = unicodedata.normalize("NFC", text).translate(_PLAIN)
    escaped = re.sub(r"([-<>,])(?=\1)", r"\1{}", escaped)  # ligatures
    return re.sub(r"[^\x00-\xff]", lambda found: _letter(found[0], text), escaped)


def _letter(letter: str, text: str) -> str:
    """Builds a letter beyond Latin-1 from accent commands: ő → \\H{o}. `text` is quoted if that fails."""
    if letter in _BUILT_IN:
        return letter
    if letter in IN_LATEX:
        return rf"\ensuremath{{{IN_LATEX[letter]}}}"
    base, *marks = list(unicodedata.normalize("NFD", letter))
    if not base.isascii() or not all(mark in _ACCENTS for mark in marks):
        raise InputError(f"pdflatex has no font for {letter} in '{text[:80]}'; leave tex out, as in --format md,pdf")
    # An accent sits only on a single glyph, so those that draw beside or below go on last.
    for mark in sorted(marks, key=lambda mark: _ACCENTS[mark] in ("horn", "d", "hook")):
        base = f"\\{_ACCENTS[mark]}{{{base}}}"
    return base
