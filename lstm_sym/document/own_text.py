"""A lecturer's own words, as a page prints them: lines, paragraphs, code and, if asked for, LaTeX maths."""

import re
import textwrap
from collections.abc import Iterator
from functools import lru_cache

from lstm_sym.document.blocks import LINE_BREAK, Block, Code, Givens, Maths, Paragraph, Text, plain
from lstm_sym.errors import InputError, located

_HARD_SPACE = "\N{NO-BREAK SPACE}"
_IN_PARAGRAPH = r"(?!\n[ \t]*\n)"
_LAYOUT = r"""
      ^(?P<margin>[ \t]*)(?P<fence>`{3,}|~{3,})[ \t]*(?P<language>[\w+#-]*)[ \t]*\n
        (?P<fenced>.*?)(?:^[ \t]*(?P=fence)[`~]*[ \t]*$|\Z)
    | (?:\A|(?<=\n\n))(?P<indented>(?:\ {4}|\t)(?![ \t]*(?:```|~~~|\$\$|\\\[|\\begin))[^\n]*(?:\n+(?:\ {4}|\t)[^\n]*)*)
    | (?P<blank>\n\n+)
    | (?<!`)(?P<ticks>`+)(?!`)(?P<code>[^\n]+?)(?<!`)(?P=ticks)(?!`)
"""
_MATHS = rf"""
    | \$\$(?P<display>(?:\\.|[^\\$])*)\$\$
    | \\\[(?P<bracketed>(?:\\.|[^\\])*?)\\\]
    | (?P<environment>\\begin\{{(?P<name>(?:equation|align|gather)\*?)\}}.*?\\end\{{(?P=name)\}})
    | \$(?P<inline>(?:{_IN_PARAGRAPH}(?:\\.|[^\\$]))+)\$
    | \\\((?P<rounded>(?:\\.|[^\\])*?)\\\)
    | (?P<dollar>\\\$)
    | (?P<unclosed>\$\$?|\\[(\[]|\\begin\{{)
"""
_FLAGS = re.VERBOSE | re.DOTALL | re.MULTILINE
_WITHOUT_MATHS, _WITH_MATHS = re.compile(_LAYOUT, _FLAGS), re.compile(_LAYOUT + _MATHS, _FLAGS)


def own_text(written: str, maths: bool) -> Text:
    """Converts a prompt, an option or a line of a rubric. Code blocks and display maths get lines of their own.

    Raises InputError if it cannot be printed as it was meant.
    """
    lines: list[Text] = []
    previous = None
    for block in own_blocks(written, maths):
        match block:
            case Paragraph():
                if isinstance(previous, Paragraph):
                    lines.append("")
                lines.append(block.text)
            case Code():
                lines += map(_inline_code, block.source.split("\n"))
            case Givens():
                lines.append(f"${block.rows[0][0]}$")
        previous = block
    return LINE_BREAK.join(lines)


def own_blocks(written: str, maths: bool) -> list[Block]:
    """Converts a statement: a Paragraph for each paragraph, Code for a listing and Givens for display maths.

    Raises InputError if it cannot be printed as it was meant.
    """
    blocks: list[Block] = []
    running: Text = ""
    for piece in _pieces(textwrap.dedent(written.replace("\r\n", "\n")).strip("\n"), maths):
        if isinstance(piece, str):
            running += piece
            continue
        blocks += _paragraph(running)
        blocks += piece
        running = ""
    return blocks + _paragraph(running)


def _pieces(written: str, maths: bool) -> Iterator[Text | list[Block]]:
    """Yields stretches of running text, and at each end of a paragraph the blocks, if any, that stand there."""
    position = 0
    for found in (_WITH_MATHS if maths else _WITHOUT_MATHS).finditer(written):
        yield _words(written[position : found.start()])
        yield _piece(found)
        position = found.end()
    yield _words(written[position:])


def _piece(found: re.Match[str]) -> Text | list[Block]:
    kind = found.lastgroup or ""
    if kind == "blank":
        return []
    if kind == "fenced":
        return _listing(re.sub(rf"(?m)^{found['margin']}", "", found[kind]), found["language"])
    if kind == "indented":
        return _listing(textwrap.dedent(found[kind]), "")
    if kind == "code":
        return _inline_code(found[kind].strip())
    if kind == "dollar":
        return plain("$")
    if kind == "unclosed":
        start = _quoted(found.string[found.start() :])
        if found[kind].startswith("\\begin"):
            raise InputError(f"{start}: put it between $$ and $$")
        raise InputError(f"{start}: with maths = true, each {found[kind]} needs closing; for a dollar sign, type \\$")
    is_display = kind not in ("inline", "rounded")
    with located(_quoted(found[0])):
        markup = _maths(found[kind], is_display)
    return [Givens([[markup]])] if is_display else f"${markup}$"


@lru_cache(maxsize=1024)  # every sheet asks again
def _maths(source: str, display: bool) -> Maths:
    from lstm_sym.document.latex_maths import from_latex  # pylatexenc loads only for those who type maths

    return from_latex(source, display)


def _quoted(source: str) -> str:
    """The start of some maths on one line, for a message."""
    source = source.translate({8: r"\b", 9: r"\t", 12: r"\f", 13: r"\r"})
    line = "".join(each if each.isprintable() else " " for each in source)
    return line if len(line) <= 60 else line[:60] + "…"


def _words(written: str) -> Text:
    """Escapes words, but keeps their newlines, and the indent after each."""
    first, *others = written.split("\n")
    lines = [plain(first)]
    for line in others:
        line = line.expandtabs(4)
        words = line.lstrip(" ")
        lines.append(_HARD_SPACE * (len(line) - len(words)) + plain(words))
    return "\n".join(lines)


def _paragraph(running: Text) -> list[Block]:
    text = LINE_BREAK.join(line.rstrip() for line in running.strip().split("\n"))
    return [Paragraph(text)] if text else []


def _printable(line: str) -> str:
    return "".join(each if each.isprintable() else " " for each in line.expandtabs(4)).rstrip()


def _listing(source: str, language: str) -> list[Block]:
    source = "\n".join(map(_printable, source.split("\n"))).strip("\n")
    return [Code(source, language)] if source else []


def _inline_code(line: str) -> Text:
    """One line of code, with spaces that no format will collapse. A backtick in it is set as text."""
    line = re.sub(r"^ +| {2,}| (?=`)|(?<=`) ", lambda spaces: _HARD_SPACE * len(spaces[0]), _printable(line))
    return plain("`").join(f"`{part}`" if part else "" for part in line.split("`"))
