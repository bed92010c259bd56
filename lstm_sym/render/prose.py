"""Spelling a document's prose in each format, so that whatever is not our markup stays text."""

import html
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

from lstm_sym.render import maths
from lstm_sym.render.latex_text import latex_text
from lstm_sym.render.maths_tree import parse, width

_SPAN = re.compile(r"\$(?P<maths>[^$]+)\$|`(?P<code>[^`]+)`|(?P<bold>\*\*)|(?P<text>(?:\\.|[^\\$`*])+|.)", re.DOTALL)


_NARROW, _WIDE = re.compile(r"[ .,;:\[\]ijl]"), re.compile(r"[A-Zmw−%—\N{EM SPACE}]")


@lru_cache(maxsize=2048)
def spans(text: str) -> list[tuple[str, str]]:
    """(kind, contents), where a `bold` span only switches bold on or off."""
    found = [(match.lastgroup or "", match[match.lastgroup or 0]) for match in _SPAN.finditer(text)]
    return [(kind, re.sub(r"\\(.)", r"\1", contents) if kind == "text" else contents) for kind, contents in found]


@dataclass(frozen=True, eq=False)
class Prose:
    text: Callable[[str], str]
    maths: Callable[[str], str]
    code: Callable[[str], str]
    bold: tuple[str, str]

    @lru_cache(maxsize=2048)  # noqa: B019  (the few instances live as long as the module)
    def __call__(self, text: str) -> str:
        pieces, is_bold = [], False
        for kind, contents in spans(text):
            if kind == "bold":
                pieces.append(self.bold[is_bold])
                is_bold = not is_bold
            else:
                pieces.append(getattr(self, kind)(contents))
        return "".join(pieces) + self.bold[1] * is_bold


@lru_cache(maxsize=2048)
def text_width(text: str) -> float:
    """An estimate in ems, that errs on the wide side."""
    total, is_bold = 0.0, False
    for kind, contents in spans(text):
        is_bold ^= kind == "bold"
        if kind == "maths":
            total += width(parse(contents))
        elif kind != "bold":
            narrow, wide = len(_NARROW.findall(contents)), len(_WIDE.findall(contents))
            letters = 0.58 * len(contents) if kind == "code" else 0.54 * len(contents) - 0.2 * narrow + 0.28 * wide
            total += letters * (1.15 if is_bold else 1)
    return total


def markdown_text(text: str) -> str:
    markup = (
        r"[\\`*_<>|#~{]|&(?=\w+;|#)|\](?=[(\[:])|\[(?=[\[^])|==|%%|^[-+](?= )|(?<=^\d)[.)](?= )|(?<=^\d\d)[.)](?= )"
    )
    escaped = re.sub(markup, lambda found: "\\" + "\\".join(found[0]), text)
    # A dollar sign is wrapped because GitHub looks for maths after it has removed backslashes.
    return escaped.replace("$", r"<span>\$</span>").replace("\n", " ")


def _platform_text(text: str) -> str:
    """Braces could make a cloze blank. MathJax looks for \\( and $$, but only within one piece of text."""
    escaped = html.escape(text, quote=False).replace("{", "&#123;")
    return re.sub(r"[\\$]", r"<span>\g<0></span>", escaped)


def _markdown_maths(source: str) -> str:
    # An underscore after a bracket would open emphasis, unless it has space on both sides.
    return "$" + maths.LATEX(source).replace("}_", "} _ ").replace(")_", ") _ ") + "$"


TEXT = Prose(str, lambda source: maths.as_text(parse(source)), str, ("", ""))
MARKDOWN = Prose(markdown_text, _markdown_maths, "`{}`".format, ("**", "**"))
LATEX = Prose(
    latex_text,
    lambda source: f"${maths.LATEX(source)}$",
    lambda code: rf"\texttt{{{latex_text(code)}}}",
    (r"\textbf{", "}"),
)
# Text goes in as string literals, so nothing in it is ever Typst markup.
TYPST = Prose(
    lambda text: f"#{maths.typst_string(text)};",
    lambda source: f"${maths.TYPST(source)}$",
    lambda code: f"#raw({maths.typst_string(code)});",
    ("#strong[", "];"),
)
HTML = Prose(
    html.escape,
    lambda source: f"<math>{maths.MATHML(source)}</math>",
    lambda code: f"<code>{html.escape(code)}</code>",
    ("<strong>", "</strong>"),
)
# LibreOffice shows an equation that is a lone sign as an error.
WORD = replace(MARKDOWN, maths=lambda source: source if source in "⊙→←" else f"${maths.WORD(source)}$")
PLATFORM = replace(
    HTML,
    text=_platform_text,
    maths=lambda source: rf"\({html.escape(maths.LATEX(source), quote=False)}\)",
    code=lambda code: f"<code>{_platform_text(code)}</code>",
)
XML = Prose(html.escape, lambda source: html.escape(TEXT.maths(source)), html.escape, ("", ""))
