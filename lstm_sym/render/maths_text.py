"""Prints a maths tree as plain text, the way a course's notes type it: f(1) = σ(Wxf·x(1) + …)."""

import unicodedata

from lstm_sym.render.maths_tree import Array, Atom, Brackets, Element, Frac, Root, Scripted, Tree, walk

_RAISED = {
    Atom("number", "2"): "²",
    Atom("number", "3"): "³",
    Atom("sign", "⊤"): "ᵀ",
    Atom("sign", "′"): "′",
}


def as_text(tree: Tree, between_rows: str = ", ") -> str:
    """Prints `tree` with `between_rows` between the rows of each matrix: [[1, 2], [3, 4]]."""
    return unicodedata.normalize("NFC", "".join([_element(element, between_rows) for element in tree]))


def _element(element: Element, between_rows: str) -> str:
    if isinstance(element, Atom):
        return element.text
    if isinstance(element, Brackets):
        return element.pair[0] + as_text(element.inside, between_rows) + element.pair[1]
    if isinstance(element, Root):
        return f"√({as_text(element.inside, between_rows)})"
    if isinstance(element, Array):
        return _array(element, between_rows)
    if isinstance(element, Frac):
        return f"{_grouped(element.above, between_rows)}/{_grouped(element.below, between_rows)}"
    return _element(element.base, between_rows) + _scripts(element)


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
