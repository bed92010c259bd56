"""Documents through the Jinja templates. A format is a folder of templates and a row in FORMATS."""

import base64
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from lstm_sym.document.blocks import Document, Figure
from lstm_sym.render import drawing, layout, maths, prose, tables, terminal
from lstm_sym.render.notation import Row, parse

_PACKAGE = Path(__file__).parent.parent
# Inside the package once installed, beside it in a checkout.
TEMPLATES = [_PACKAGE / "templates", _PACKAGE.parent / "templates"]


class Spelt(str):
    """Already in the format's own syntax. Anything else that a template prints is escaped."""


@dataclass(frozen=True)
class Format:
    prose: prose.Prose
    row: Callable[[Row], str]


FORMATS = {
    "text": Format(prose.TEXT, maths.as_text),
    "markdown": Format(prose.MARKDOWN, maths.LATEX.row),
    "latex": Format(prose.LATEX, maths.LATEX.row),
    "svg": Format(prose.HTML, maths.SVG.row),
    "typst": Format(prose.TYPST, maths.TYPST.row),
}


@cache
def _environment(name: str) -> jinja2.Environment:
    spelling = FORMATS[name]

    def escaped(value: Any) -> Any:
        return spelling.prose.text(value) if type(value) is str else value

    # The same delimiters in every format, chosen because braces and # mean something in most of them.
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([folder / name for folder in TEMPLATES]),
        block_start_string="<%",
        block_end_string="%>",
        variable_start_string="<<",
        variable_end_string=">>",
        comment_start_string="<#",
        comment_end_string="#>",
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
        finalize=escaped,
        auto_reload=False,
    )
    environment.filters |= {
        "prose": lambda text: Spelt(spelling.prose(text)),
        "maths": lambda source: Spelt(spelling.row(parse(source) if isinstance(source, str) else source)),
        "bare": prose.TEXT,
        "spelt": Spelt,
        "string": lambda text: Spelt(maths.typst_string(text)),
        "wrapped": lambda text, columns, indent="": Spelt(textwrap.fill(text, columns, subsequent_indent=indent)),
    }
    environment.globals |= {
        "layout": layout,
        "drawing": drawing,
        "tables": tables,
        "terminal": terminal,
        "letters": "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
    }
    return environment


def render(document: Document, name: str, **context: Any) -> str:
    """Each block goes through the macro of its kind in `blocks.j2`, inside `page.j2`."""
    environment = _environment(name)

    def shown(block: Any) -> Spelt:
        return Spelt(getattr(macros, block.kind)(block))

    context = {"document": document, "shown": shown, "image": embedded_svg} | context
    macros = environment.get_template("blocks.j2").make_module(context)
    return environment.get_template("page.j2").render(context).rstrip() + "\n"


def svg(figure: Figure) -> bytes:
    return render(Document("", "", [figure], ("", "")), "svg").encode()


def embedded_svg(figure: Figure) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(svg(figure)).decode()
