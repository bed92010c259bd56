"""Documents through the Jinja templates. A format is a folder of templates and a row in FORMATS."""

import base64
import hashlib
import html
import textwrap
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import jinja2
import msgspec

from lstm_sym.document.blocks import PAPERS, Document, Figure
from lstm_sym.errors import InputError, unknown
from lstm_sym.render import drawing, layout, maths, paging, prose, tables, terminal
from lstm_sym.render.maths_tree import Row, parse

_PACKAGE = Path(__file__).parent.parent
# Inside the package once installed, beside it in a checkout.
TEMPLATES = _PACKAGE / "templates" if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent / "templates"


class Spelt(str):
    """Already in the format's own syntax. Anything else that a template prints is escaped."""


@dataclass(frozen=True)
class Format:
    prose: prose.Prose
    maths: Callable[[Row], str]
    base: str = ""  # the format whose block macros it uses where it has none of its own


FORMATS = {
    "text": Format(prose.TEXT, maths.as_text),
    "markdown": Format(prose.MARKDOWN, maths.LATEX.row),
    "latex": Format(prose.LATEX, maths.LATEX.row),
    "typst": Format(prose.TYPST, maths.TYPST.row),
    "html": Format(prose.HTML, maths.MATHML.row),
    "svg": Format(prose.HTML, maths.SVG.row),
    "word": Format(prose.WORD, maths.WORD.row, base="markdown"),
    "platform": Format(prose.PLATFORM, lambda row: html.escape(maths.LATEX.row(row), quote=False)),
    "xml": Format(prose.XML, maths.as_text),
}
_HELPERS = {
    "layout": (
        layout.aligned,
        layout.given_grids,
        layout.left_width,
        layout.option_columns,
        layout.arrowhead,
        paging.on_one_page,
        layout.box_columns,
        layout.box_share,
        layout.prompt_width,
        tables.fitted,
        tables.wrapping_share,
        tables.column_widths,
        tables.column_ems,
    ),
    "terminal": (terminal.chain_lines, terminal.given_lines, terminal.table_lines, drawing.figure_lines),
}


def data_uri(picture: bytes) -> str:
    kind = {b"\x89": "png", b"\xff": "jpeg"}.get(picture[:1], "svg+xml")
    return f"data:image/{kind};base64,{base64.b64encode(picture).decode()}"


def figure_name(figure: Figure) -> str:
    """Different for different contents."""
    return f"{figure.name}-{hashlib.sha256(msgspec.json.encode(figure)).hexdigest()[:8]}"


class Templates:
    """The built-in templates, and in place of some of them a lecturer's own, keyed like `typst/page.j2`.

    An own `blocks.j2` needs only the macros that it changes.
    """

    def __init__(self, own: Mapping[str, str] | None = None) -> None:
        self._own = own or {}
        for name in self._own:
            if name.count("/") != 1 or not (TEMPLATES / name).is_file() or ".." in name:
                raise unknown(
                    "template", name, sorted(path.relative_to(TEMPLATES).as_posix() for path in TEMPLATES.glob("*/*"))
                )
        self._environments: dict[str, jinja2.Environment] = {}

    def page(self, document: Document, name: str, template: str = "page.j2", **context: Any) -> str:
        logo = data_uri(document.logo) if document.logo else ""
        return self.fill(name, template, document=document, **{"logo": logo} | context).rstrip() + "\n"

    def svg(self, figure: Figure) -> bytes:
        return self.page(Document("", "", [figure], ("", "")), "svg").encode()

    def fill(self, name: str, template: str, **context: Any) -> str:
        """`shown(block)` in the template calls the macro of that block's kind in `blocks.j2`."""
        environment = self._environment(name)
        modules: list[dict[str, Any]] = []

        def shown(block: Any) -> Spelt:
            if not modules:
                files = [f"own/{name}/blocks.j2"] * (f"{name}/blocks.j2" in self._own)
                files += [f"built-in/{each}/blocks.j2" for each in (name, FORMATS[name].base) if each]
                modules.extend(vars(environment.get_template(file).make_module(context)) for file in files)
            return Spelt(next(macros[block.kind] for macros in modules if block.kind in macros)(block))

        context = {"shown": shown, "image": lambda figure: data_uri(self.svg(figure))} | context
        with self._blamed_on_own():
            return environment.get_template(template).render(context)

    @contextmanager
    def _blamed_on_own(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if not self._own or isinstance(error, InputError):
                raise
            line = (
                f"{error.name}, line {error.lineno}"
                if isinstance(error, jinja2.TemplateSyntaxError)
                else ", ".join(self._own)
            )
            raise InputError(f"template {line}: {error}") from None

    def _environment(self, name: str) -> jinja2.Environment:
        if name not in self._environments:
            self._environments[name] = _new_environment(name, self._own)
        return self._environments[name]


def _new_environment(name: str, own: Mapping[str, str]) -> jinja2.Environment:
    spelling, kind = FORMATS[name], jinja2.Environment
    if own:  # they travel in quiz.json, which may come from someone else
        from jinja2.sandbox import ImmutableSandboxedEnvironment

        kind = ImmutableSandboxedEnvironment
    loaders = [
        jinja2.DictLoader(
            {path.partition("/")[2]: source for path, source in own.items() if path.startswith(f"{name}/")}
        ),
        jinja2.FileSystemLoader(TEMPLATES / name),
        jinja2.PrefixLoader({"own": jinja2.DictLoader(own), "built-in": jinja2.FileSystemLoader(TEMPLATES)}),
    ]
    # The same delimiters in every format, chosen because braces and # mean something in most of them.
    environment = kind(
        loader=jinja2.ChoiceLoader(loaders),
        block_start_string="<%",
        block_end_string="%>",
        variable_start_string="<<",
        variable_end_string=">>",
        comment_start_string="<#",
        comment_end_string="#>",
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: spelling.prose.text(value) if type(value) is str else value,
        auto_reload=False,
        optimized=False,  # folding constants costs more at start-up than it ever saves
    )

    def spelt_maths(source: str | Row) -> Spelt:
        return Spelt(spelling.maths(parse(source) if isinstance(source, str) else source))

    environment.filters |= {
        "prose": lambda text: Spelt(spelling.prose(text)),
        "maths": spelt_maths,
        "bare": prose.TEXT,
        "spelt": Spelt,
        "string": lambda text: Spelt(maths.typst_string(text)),
        "wrapped": lambda text, indent="": Spelt(
            textwrap.fill(text, terminal.COLUMNS - len(indent), subsequent_indent=indent)
        ),
    }
    environment.globals |= {
        group: SimpleNamespace(**{each.__name__: each for each in helpers}) for group, helpers in _HELPERS.items()
    }
    environment.globals |= {"letters": "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "papers": PAPERS}
    return environment


BUILT_IN = Templates()
render = BUILT_IN.page


def templates_with(own: Mapping[str, str]) -> Templates:
    """With none of the lecturer's, those that are compiled already."""
    return Templates(own) if own else BUILT_IN
