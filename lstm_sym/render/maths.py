"""Spelling the notation in each format. A new format is one more table."""

import html
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from lstm_sym.render.maths_tree import (
    Atom,
    Brackets,
    Fraction,
    Item,
    Matrix,
    Root,
    Row,
    Scripted,
    is_tall,
    label_letters,
    parse,
)


@dataclass(frozen=True)
class Spelling:
    """Each string is a pattern with %s for its contents."""

    signs: Mapping[str, str]
    word: str
    text: Callable[[str], str]
    accents: Mapping[str, str]
    brackets: str
    tall_brackets: str
    matrix: str
    matrix_row: str
    between_cells: str
    between_rows: str
    fraction: str
    root: str
    below: str
    above: str
    both: str
    between: str = " "
    number: str = "%s"
    letter: str = "%s"
    sign: Callable[[str], str] = str
    cell: str = "%s"
    _atoms: dict[Atom, str] = field(default_factory=dict, init=False)

    def __call__(self, maths: str) -> str:
        return self.row(parse(maths))

    def row(self, row: Row) -> str:
        return self.between.join([text for item in row if (text := self.item(item))])

    def item(self, item: Item) -> str:
        if isinstance(item, Atom):
            if item.kind == "number":
                return self.number % item.text
            return self._atoms.get(item) or self._atoms.setdefault(item, self._atom(item))
        if isinstance(item, Brackets):
            return (self.tall_brackets if is_tall(item.inside) else self.brackets) % self.row(item.inside)
        if isinstance(item, Matrix):
            rows = (self.between_cells.join(self.cell % self.row(cell) for cell in row) for row in item.rows)
            return self.matrix % self.between_rows.join(self.matrix_row % row for row in rows)
        if isinstance(item, Root):
            return self.root % self.row(item.inside)
        if isinstance(item, Fraction):
            return self.fraction % (self.row(item.above), self.row(item.below))
        return self._scripted(item)

    def _atom(self, atom: Atom) -> str:
        kind, text = atom
        if kind == "space":
            return ""
        if kind == "text":
            return self.text(unicodedata.normalize("NFC", text))
        if text in self.signs:
            return self.signs[text]
        if kind == "sign":
            return self.sign(text)
        if text[-1] in self.accents:
            return self.accents[text[-1]] % self._atom(Atom(kind, text[:-1]))
        return (self.word if len(text) > 1 else self.letter) % text

    def _scripted(self, item: Scripted) -> str:
        comma = [Atom("sign", ",")] if item.label and item.step else []
        below = self.row(label_letters(item.label) + comma + (item.step or []))
        layer = item.tag.rstrip("→←")
        above = self.row(parse(f"({layer})" * bool(layer) + item.tag[len(layer) :]) + (item.power or []))
        pattern = self.both if below and above else self.below if below else self.above
        return pattern % (self.item(item.base), *filter(None, (below, above)))


_HAT, _TILDE = "\N{COMBINING CIRCUMFLEX ACCENT}", "\N{COMBINING TILDE}"
_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi o pi rho "
    "varsigma sigma tau upsilon phi chi psi omega"
)

LATEX_SIGNS = {
    chr(ord("α") + index): "o" if name == "o" else f"\\{name}" for index, name in enumerate(_GREEK.split())
} | {
    "×": r"\times",
    "·": r"\cdot",
    "⊙": r"\odot",
    "⊕": r"\oplus",
    "−": "-",
    "⊤": r"\top",
    "′": r"\prime",
    "∂": r"\partial",
    "Δ": r"\Delta",
    "Σ": r"\sum",
    "√": r"\surd",
    "⋯": r"\cdots",
    "…": r"\ldots",
    "⋮": r"\vdots",
    "→": r"\rightarrow",
    "←": r"\leftarrow",
    "≠": r"\neq",
    "≈": r"\approx",
    "≤": r"\leq",
    "≥": r"\geq",
    "±": r"\pm",
    "<": r"\lt",
    ">": r"\gt",
}
_LATEX_UNSAFE = "\\{}$&#^_%~|`*"

LATEX = Spelling(
    signs=LATEX_SIGNS | {"tanh": r"\tanh", "ln": r"\ln"},
    sign=lambda sign: "" if sign in _LATEX_UNSAFE else sign,
    word=r"\mathrm{%s}",
    text=lambda text: "\\text{" + "".join(" " if each in _LATEX_UNSAFE else each for each in text) + "}",
    # No braces: Markdown would take the underscore of }_{ as emphasis.
    accents={_HAT: r"\hat %s", _TILDE: r"\tilde %s"},
    brackets="(%s)",
    tall_brackets=r"\left(%s\right)",
    matrix=r"\begin{bmatrix} %s \end{bmatrix}",
    matrix_row="%s",
    between_cells=" & ",
    between_rows=r" \\ ",
    fraction=r"\frac{%s}{%s}",
    root=r"\sqrt{%s}",
    below="%s_{%s}",
    above="%s^{%s}",
    both="%s_{%s}^{%s}",
)


# pandoc sets \mathrm letter by letter, and in LibreOffice a raised \prime is too faint.
WORD = replace(LATEX, word=r"\text{%s}", signs={**LATEX.signs, "′": r"\text{’}"})


def typst_string(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("\r", "") + '"'


TYPST = Spelling(
    signs={"·": "dot.op", "Σ": "sum", "tanh": "tanh", "ln": "ln", "⊤": "top", "′": "prime", "−": "-"},
    sign=lambda sign: f"\\{sign}" if sign.isascii() and sign not in "+=-" else sign,
    word='op("%s")',
    text=typst_string,
    accents={_HAT: "hat(%s)", _TILDE: "tilde(%s)"},
    brackets="(%s)",
    tall_brackets="(%s)",
    matrix="mat(%s)",
    matrix_row="%s",
    between_cells=", ",
    between_rows="; ",
    fraction="frac(%s, %s)",
    root="sqrt(%s)",
    below="%s_(%s)",
    above="%s^(%s)",
    both="%s_(%s)^(%s)",
)

MATHML = Spelling(
    signs={"·": "<mo>⋅</mo>", "Σ": "<mo>∑</mo>", "⊤": "<mi>⊤</mi>", "∂": "<mi>∂</mi>"},
    sign=lambda sign: f'<mo stretchy="false">{html.escape(sign)}</mo>',
    word='<mi mathvariant="normal">%s</mi>',
    letter="<mi>%s</mi>",
    number="<mn>%s</mn>",
    text=lambda text: f"<mtext>{html.escape(text)}</mtext>",
    accents={
        _HAT: '<mover accent="true">%s<mo stretchy="false">ˆ</mo></mover>',
        _TILDE: '<mover accent="true">%s<mo stretchy="false">˜</mo></mover>',
    },
    brackets='<mrow><mo stretchy="false">(</mo><mrow>%s</mrow><mo stretchy="false">)</mo></mrow>',
    tall_brackets='<mrow class="tall"><mo>(</mo><mrow>%s</mrow><mo>)</mo></mrow>',
    matrix='<mrow class="matrix"><mo>[</mo><mtable>%s</mtable><mo>]</mo></mrow>',
    matrix_row="<mtr>%s</mtr>",
    cell="<mtd><mrow>%s</mrow></mtd>",
    between_cells="",
    between_rows="",
    fraction="<mfrac><mrow>%s</mrow><mrow>%s</mrow></mfrac>",
    root="<msqrt>%s</msqrt>",
    below="<msub>%s<mrow>%s</mrow></msub>",
    above="<msup>%s<mrow>%s</mrow></msup>",
    both="<msubsup>%s<mrow>%s</mrow><mrow>%s</mrow></msubsup>",
    between="",
)

# Labels in figures: letters with subscripts, on one line.
SVG = replace(
    MATHML,
    signs={",": ", "},
    sign=html.escape,
    word="%s",
    letter='<tspan font-style="italic">%s</tspan>',
    number="%s",
    text=html.escape,
    accents={_HAT: f"%s{_HAT}", _TILDE: f"%s{_TILDE}"},
    brackets="(%s)",
    below='%s<tspan dy="0.9" font-size="2.6">%s</tspan><tspan dy="-0.9">\N{ZERO WIDTH SPACE}</tspan>',
)

_RAISED = {"": "", "2": "²", "3": "³", "⊤": "ᵀ", "′": "′"}


def as_text(row: Row) -> str:
    """On one line, as the course's notes type it: f(1) = σ(Wxf·x(1) + …)."""
    return unicodedata.normalize("NFC", "".join(map(_item_text, row)))


def _item_text(item: Item) -> str:
    if isinstance(item, Atom):
        return item.text
    if isinstance(item, Brackets | Root):
        return f"{'√' * isinstance(item, Root)}({as_text(item.inside)})"
    if isinstance(item, Matrix):
        rows = [", ".join(map(as_text, row)) for row in item.rows]
        return f"[{', '.join(rows)}]" if len(item.rows[0]) == 1 else f"[[{'], ['.join(rows)}]]"
    if isinstance(item, Fraction):
        return "/".join(f"({text})" if " " in text else text for text in (as_text(item.above), as_text(item.below)))
    base, power = _item_text(item.base), as_text(item.power or [])
    return (
        base
        + ("_" if item.label and (len(base) > 2 or base == "Σ") else "")
        + item.label
        + (f"[{item.tag}]" if item.tag else "")
        + (f"({as_text(item.step)})" if item.step else "")
        + _RAISED.get(power, f"^({power})")
    )
