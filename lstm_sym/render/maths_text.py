"""Prints a maths tree as plain text, the way a course's notes type it: f(1) = σ(Wxf·x(1) + …)."""

import re
import unicodedata

from lstm_sym.document.maths_symbols import in_font
from lstm_sym.render.maths_tree import (
    Array,
    Atom,
    Brackets,
    Command,
    Element,
    Frac,
    Root,
    Scripted,
    Tree,
    grid_rows,
    walk,
)

_GAP = "\0"  # becomes one space, with any spaces beside it
_RAISED = {
    Atom("number", "2"): "²",
    Atom("number", "3"): "³",
    Atom("sign", "⊤"): "ᵀ",
    Atom("sign", "′"): "′",
    Atom("symbol", "⊤"): "ᵀ",
    Atom("symbol", "′"): "′",
}
_ACCENTS = {"hat": "\u0302", "tilde": "\u0303", "bar": "\u0304", "overline": "\u0305", "underline": "\u0332"}
_ACCENTS |= {"dot": "\u0307", "ddot": "\u0308", "vec": "\u20d7", "forward": "\u20d7", "backward": "\u20d6"}


def as_text(tree: Tree, between_rows: str = ", ") -> str:
    """Prints `tree` with `between_rows` between the rows of each matrix: [[1, 2], [3, 4]]."""
    printed = "".join([_element(element, between_rows) for element in tree])
    return unicodedata.normalize("NFC", re.sub(f" *{_GAP}[ {_GAP}]*", " ", printed))


def _element(element: Element, between_rows: str) -> str:
    if isinstance(element, Atom):
        return _atom(element)
    if isinstance(element, Command):
        return _command(element)
    if isinstance(element, Brackets):
        return element.pair[0] + as_text(element.inside, between_rows) + element.pair[1]
    if isinstance(element, Root):
        return f"√({as_text(element.inside, between_rows)})"
    if isinstance(element, Array):
        return _array(element, between_rows)
    if isinstance(element, Frac):
        return f"{_grouped(element.above, between_rows)}/{_grouped(element.below, between_rows)}"
    return _element(element.base, between_rows) + _scripts(element)


def _atom(atom: Atom) -> str:
    if atom.kind == "gap":
        return _GAP
    return in_font(atom.text, atom.kind) if atom.kind in ("blackboard", "script") else atom.text


def _command(command: Command) -> str:
    """Prints a piece of a lecturer's maths: h_(t−1), 1/(1 + e^(−x))."""
    if rows := grid_rows(command):
        between = " " if command.name == "aligned" else ", "
        return "; ".join(between.join(map(as_text, row)).strip() for row in rows)
    name, parts = command.name, [as_text(part) for part in command.parts]
    if name in _ACCENTS:
        return _as_unit(parts[0]) + _ACCENTS[name]
    if name in ("sub", "from", "subsup", "fromto"):
        power = _power(command.parts[2]) if len(parts) > 2 else ""
        return f"{parts[0]}_{_as_unit(parts[1])}{power}"
    if name == "sup":
        return parts[0] + _power(command.parts[1])
    if name == "frac":
        return f"({_as_unit(parts[0])}/{_as_unit(parts[1])})"
    patterns = {"sqrt": "√({0})", "root": "({1})^(1/({0}))", "binom": "C({0}, {1})"}
    patterns |= {"overset": "{1}^({0})", "underset": "{1}_({0})"}
    return patterns[name].format(*parts) if name in patterns else "".join(parts)


def _as_unit(text: str) -> str:
    """Puts `text` in brackets unless it is one number or one character."""
    return text if re.fullmatch(r"[\d.]+|.", text) else f"({text})"


def _array(array: Array, between_rows: str) -> str:
    """Prints a matrix as a list of rows, and a column vector as one flat list."""
    rows = [", ".join(as_text(entry, between_rows) for entry in row) for row in array.rows]
    if len(array.rows[0]) > 1:
        return "[" + between_rows.join(f"[{row}]" for row in rows) + "]"
    is_stack_of_vectors = all(row[0] and isinstance(row[0][0], Array) for row in array.rows)
    return "[" + (between_rows if is_stack_of_vectors else ", ").join(rows) + "]"


def _grouped(tree: Tree, between_rows: str) -> str:
    """Prints one side of a fraction, in brackets if it has spaces: 1/(a + b)."""
    text = as_text(tree, between_rows)
    return f"({text})" if any(map(_has_spaces, walk(tree))) else text


def _has_spaces(element: Element) -> bool:
    if isinstance(element, Array):
        return sum(map(len, element.rows)) > 1
    return isinstance(element, Atom) and " " in element.text


def _scripts(scripted: Scripted) -> str:
    """Prints all that follows the base: the f[2](1)ᵀ of Wf[2](1)ᵀ."""
    text = scripted.label
    if scripted.label and not _runs_into_its_label(scripted.base):
        text = f"_{text}"
    if scripted.tag:
        text += f"[{scripted.tag}]"
    if scripted.step:
        text += f"({as_text(scripted.step)})"
    return text + as_text(scripted.raised_step) + _power(scripted.power)


def _runs_into_its_label(base: Element) -> bool:
    """Whether a label needs no underscore after `base`: Wf and dWf, but net_f and Σ_t."""
    return isinstance(base, Atom) and base.text != "Σ" and len(unicodedata.normalize("NFC", base.text)) <= 2


def _power(power: Tree) -> str:
    if not power:
        return ""
    if len(power) == 1 and power[0] in _RAISED:
        return _RAISED[power[0]]
    return f"^({as_text(power)})"
