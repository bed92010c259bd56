"""How each markup language prints the ⟦…⟧ forms of `maths_tree.py`, which a lecturer's LaTeX is turned into."""

import html
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from lstm_sym.document.maths_symbols import DELIMITERS, FUNCTIONS, IN_LATEX, ORDINARY, in_font
from lstm_sym.render.maths_tree import Atom, Command, Tree, grid_rows, is_tall

Cells = list[list[str]]


@dataclass(frozen=True)
class OwnPrinter:
    """Prints the ⟦…⟧ forms in one language."""

    leaf: Callable[[str, str], str]  # from its kind and its text
    patterns: Mapping[str, str]  # by command, with <0>, <1> and <2> for its parts
    grid: Callable[[str, Cells], str]  # from its layout and its printed cells
    fenced: Callable[[str, str, str, bool], str]  # from the left delimiter, the inside, the right, and if it is tall
    nothing: str = ""  # stands for an empty part

    def command(self, command: Command, printed: Callable[[Tree], str]) -> str:
        """Prints a command, with `printed` for the trees in it."""

        def part(tree: Tree) -> str:
            return printed(tree) or self.nothing

        if rows := grid_rows(command):
            return self.grid(command.name, [[part(cell) for cell in row] for row in rows])
        if command.name == "row":  # outside a grid, in an edited quiz.json
            return " ".join(map(part, command.parts))
        if command.name == "fenced":
            left, inside, right = command.parts
            return self.fenced(_delimiter(left), part(inside), _delimiter(right), is_tall(inside))
        return re.sub(r"<(\d)>", lambda place: part(command.parts[int(place[1])]), self.patterns[command.name])


def _delimiter(tree: Tree) -> str:
    match tree:
        case (Atom("symbol", sign),) if sign in IN_LATEX:
            return sign
    return ""


_LATEX_FONTS = {
    **{"words": "text", "slanted": "textit", "bold": "mathbf", "bolditalic": "boldsymbol", "blackboard": "mathbb"},
    **{"script": "mathcal", "sans": "mathsf", "mono": "mathtt"},
}
# Spelt with letters, because GitHub takes the backslash out of \, before it reads the maths.
_LATEX_GAPS = {"thin": r"\hspace{0.17em}", "thick": r"\hspace{0.3em}", "quad": r"\quad", "qquad": r"\qquad"}


def _latex_leaf(kind: str, text: str) -> str:
    if kind == "symbol":
        return IN_LATEX.get(text, "")
    if kind == "boldgreek":
        return rf"\boldsymbol{{{IN_LATEX.get(text, '')}}}"
    if kind == "gap":
        return _LATEX_GAPS.get(text, "")
    text = re.sub(r"[\\{}$&#^_%~|`*<>]", " ", text)  # only an edited quiz.json has any
    if kind == "italic":
        return " ".join(text)
    if kind in ("function", "limit"):
        if text in FUNCTIONS:
            return f"\\{text}"
        return rf"\mathop{{\mathrm{{{text}}}}}" + (r"\nolimits" if kind == "function" else "")
    if kind in ("bold", "sans", "mono") and not re.fullmatch("[A-Za-z0-9.]+", text):  # words, from \textbf and its kin
        return rf"\{_LATEX_FONTS[kind].replace('math', 'text')}{{{text}}}"
    return rf"\{_LATEX_FONTS[kind]}{{{text}}}"


def _latex_grid(layout: str, cells: Cells) -> str:
    rows = r" \\ ".join(" & ".join(row) for row in cells)
    if layout == "cases":
        return rf"\begin{{array}}{{{'l' * len(cells[0])}}} {rows} \end{{array}}"
    return rf"\begin{{{layout}}} {rows} \end{{{layout}}}"


def _latex_fenced(left: str, inside: str, right: str, _is_tall: bool) -> str:
    return rf"\left{IN_LATEX.get(left, '.')} {inside} \right{IN_LATEX.get(right, '.')}"


LATEX = OwnPrinter(
    leaf=_latex_leaf,
    patterns={
        **{name: rf"\{name}{{<0>}}" for name in ("hat", "tilde", "bar", "vec", "dot", "ddot", "overline", "underline")},
        **{name: rf"\{name}{{<0>}}{{<1>}}" for name in ("frac", "binom", "overset", "underset")},
        # The spaces keep Markdown from taking an underscore as emphasis.
        **dict.fromkeys(("sub", "from"), "<0> _ {<1>}"),
        **dict.fromkeys(("subsup", "fromto"), "<0> _ {<1>}^{<2>}"),
        "sup": "<0>^{<1>}",
        "forward": r"\overrightarrow{<0>}",
        "backward": r"\overleftarrow{<0>}",
        "sqrt": r"\sqrt{<0>}",
        "root": r"\sqrt[{<0>}]{<1>}",
        "group": "{<0>}",
        "display": r"\displaystyle <0>",
    },
    grid=_latex_grid,
    fenced=_latex_fenced,
    nothing="{}",
)

_WORD_GAPS = {"function": r"\,", "thin": r"\,", "thick": r"\;", "quad": r"\quad", "qquad": r"\qquad"}


def _word_leaf(kind: str, text: str) -> str:
    if kind == "gap":
        return _WORD_GAPS.get(text, "")
    if kind in ("function", "limit"):
        return _latex_leaf("words", text)
    # As text, since LibreOffice reads these as its own operators, or wants them in pairs.
    if kind == "symbol" and text in ("|", "‖", "∣", "∖", "[", "]", "∗", "⊤", "⟨", "⟩", "⌊", "⌋", "⌈", "⌉"):
        return rf"\text{{{text}}}"
    if (kind, text) == ("symbol", "′"):
        return r"\text{’}"
    return _latex_leaf(kind, text)


WORD = replace(LATEX, leaf=_word_leaf, patterns={**LATEX.patterns, "display": "<0>"}, nothing="\\text{\u200b}")


def typst_string(text: str) -> str:
    """Quotes `text` as a Typst string literal."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("\r", "") + '"'


_TYPST_FONTS = {
    **{"words": "upright(%s)", "slanted": "italic(%s)", "bold": "bold(upright(%s))", "bolditalic": "bold(%s)"},
    **{"boldgreek": "bold(%s)", "blackboard": "bb(%s)", "script": "cal(%s)", "sans": "sans(upright(%s))"},
    **{"mono": "mono(%s)", "italic": "%s", "function": "op(%s)", "limit": "op(%s, limits: #true)"},
}
_TYPST_GAPS = {"thin": "thin", "thick": "thick", "quad": "quad", "qquad": "wide"}


def _typst_sign(sign: str) -> str:
    if sign not in IN_LATEX:
        return ""
    return f"\\{sign}" if sign.isascii() or sign in DELIMITERS else sign


def _typst_leaf(kind: str, text: str) -> str:
    if kind == "gap":
        return _TYPST_GAPS.get(text, "")
    if kind == "symbol":
        if text == "′":
            return "prime"
        # Left to itself, Typst would put spaces inside |w|.
        is_spaced = text in ORDINARY and not text.isalpha()
        return f'class("normal", {_typst_sign(text)})' if is_spaced else _typst_sign(text)
    if kind in ("italic", "bolditalic", "boldgreek", "blackboard", "script"):
        return _TYPST_FONTS[kind] % " ".join(filter(str.isalnum, text))
    if kind in ("function", "limit"):
        return _TYPST_FONTS[kind] % typst_string(text)
    # Unless shielded on both sides, a string gets a space on each.
    return f'class("normal", #h(0pt);{_TYPST_FONTS[kind] % typst_string(text)}#h(0pt);)'


def _typst_grid(layout: str, cells: Cells) -> str:
    if layout == "aligned":
        rows = "; ".join(f"{' & '.join(f'display({cell})' for cell in row)}" for row in cells)
        return f"mat(delim: #none, row-gap: #0.5em, {rows})"
    rows = "; ".join(", ".join(row) for row in cells)
    return f"mat(delim: #none, align: #{'left' if layout == 'cases' else 'center'}, {rows})"


def _typst_fenced(left: str, inside: str, right: str, _is_tall: bool) -> str:
    opening = f'class("opening", {_typst_sign(left)})' if left else "zws"
    closing = f'class("closing", {_typst_sign(right)})' if right else "zws"
    return f"lr({opening} {inside} {closing})"


TYPST = OwnPrinter(
    leaf=_typst_leaf,
    patterns={
        **{name: f"{name}(<0>)" for name in ("hat", "tilde", "dot", "overline", "underline", "sqrt", "display")},
        **{name: f"{name}(<0>, <1>)" for name in ("frac", "binom", "root")},
        **dict.fromkeys(("sub", "from"), "attach(<0>, b: <1>)"),
        **dict.fromkeys(("subsup", "fromto"), "attach(<0>, b: <1>, t: <2>)"),
        **dict.fromkeys(("vec", "forward"), "arrow(<0>)"),
        "sup": "attach(<0>, t: <1>)",
        "backward": "arrow.l(<0>)",
        "bar": "macron(<0>)",
        "ddot": "dot.double(<0>)",
        "overset": "attach(limits(<1>), t: <0>)",
        "underset": "attach(limits(<1>), b: <0>)",
        "group": "<0>",
    },
    grid=_typst_grid,
    fenced=_typst_fenced,
    nothing="zws",
)

_MATHML_GAPS = {"function": 0.17, "thin": 0.17, "thick": 0.3, "quad": 1, "qquad": 2}


def _mathml_leaf(kind: str, text: str) -> str:
    if kind == "gap":
        return f'<mspace width="{_MATHML_GAPS.get(text, 0)}em"></mspace>'
    if kind == "italic":
        return "<mrow>" + "".join(f"<mi>{html.escape(letter)}</mi>" for letter in text) + "</mrow>"
    if kind == "boldgreek":
        text = in_font(text, "bold" if text.isupper() else "bolditalic")
    elif kind in ("bold", "bolditalic", "blackboard", "script", "sans", "mono"):
        text = in_font(text, kind)  # browsers ignore mathvariant="bold"
    escaped = html.escape(text).replace(" ", "\N{NO-BREAK SPACE}")
    if kind == "limit":
        return f'<mo movablelimits="true" lspace="0" rspace="0">{escaped}</mo>'
    if kind == "slanted":
        return f'<mtext style="font-style: italic">{escaped}</mtext>'
    if kind != "symbol":
        return f"<mtext>{escaped}</mtext>"
    if text not in ORDINARY:
        return f'<mo stretchy="false">{escaped}</mo>'
    return f"<mi>{escaped}</mi>" if text.islower() else f'<mi mathvariant="normal">{escaped}</mi>'


def _mathml_grid(layout: str, cells: Cells) -> str:
    def cell(column: int, contents: str) -> str:
        side = {"matrix": "center", "cases": "left"}.get(layout) or ("left" if column % 2 else "right")
        style = f"text-align: {side}; text-align: -webkit-{side}"
        if layout == "aligned":  # the empty <mi> gives a leading = its spaces
            return f'<mtd style="{style}; padding-inline: 0"><mrow displaystyle="true"><mi></mi>{contents}</mrow></mtd>'
        return f'<mtd style="{style}"><mrow>{contents}</mrow></mtd>'

    rows = ("".join(cell(column, contents) for column, contents in enumerate(row)) for row in cells)
    return "<mtable>" + "".join(f"<mtr>{row}</mtr>" for row in rows) + "</mtable>"


def _mathml_fenced(left: str, inside: str, right: str, is_tall: bool) -> str:
    if is_tall and left + right == "[]":  # the style sheet draws these two pairs
        return f'<mrow class="matrix"><mo>[</mo><mtable><mtr><mtd>{inside}</mtd></mtr></mtable><mo>]</mo></mrow>'
    if is_tall and left + right == "()":
        return f'<mrow class="tall"><mo>(</mo><mrow>{inside}</mrow><mo>)</mo></mrow>'
    opening, closing = (f"<mo>{html.escape(sign)}</mo>" if sign else "" for sign in (left, right))
    return f"<mrow>{opening}<mrow>{inside}</mrow>{closing}</mrow>"


def _element(tag: str, *places: int) -> str:
    """The MathML pattern for an element with the parts at `places` as its children."""
    return f"<{tag}>" + "".join(f"<mrow><{place}></mrow>" for place in places) + f"</{tag.split()[0]}>"


_ACCENTS = {"hat": "ˆ", "tilde": "˜", "bar": "¯", "dot": "˙", "ddot": "¨", "vec": "→", "forward": "→", "backward": "←"}

MATHML = OwnPrinter(
    leaf=_mathml_leaf,
    patterns={
        **{
            name: f'<mover accent="true"><mrow><0></mrow><mo stretchy="false">{accent}</mo></mover>'
            for name, accent in _ACCENTS.items()
        },
        "overline": _element('mrow style="border-top: 1px solid; padding-top: .1em"', 0),
        "underline": _element('mrow style="border-bottom: 1px solid; padding-bottom: .1em"', 0),
        "sub": _element("msub", 0, 1),
        "sup": _element("msup", 0, 1),
        "subsup": _element("msubsup", 0, 1, 2),
        "from": _element("munder", 0, 1),
        "fromto": _element("munderover", 0, 1, 2),
        "frac": _element("mfrac", 0, 1),
        "binom": _mathml_fenced("(", _element('mfrac linethickness="0"', 0, 1), ")", is_tall=True),
        "overset": _element("mover", 1, 0),
        "underset": _element("munder", 1, 0),
        "sqrt": _element("msqrt", 0),
        "root": _element("mroot", 1, 0),
        "group": _element("mrow", 0),
        "display": _element('mrow displaystyle="true"', 0),
    },
    grid=_mathml_grid,
    fenced=_mathml_fenced,
)
