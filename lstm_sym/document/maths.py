"""Expressions and numbers in the pages' notation. This decides the brackets; `render/` only spells."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import cache
from typing import TypeVar

from lstm_sym.algebra import nodes
from lstm_sym.algebra.arrays import Array
from lstm_sym.algebra.nodes import Addition, Hadamard, MatrixProduct, Multiplication, Negated, Node, Num, Var, var
from lstm_sym.algebra.rounding import printed
from lstm_sym.document.blocks import Maths, Text

Item = TypeVar("Item")

# A longer vector, or row of a matrix, is printed with a gap.
MOST_ENTRIES = 10

_LETTERS = {"eta": "η", "loss": "L", "output": "y"}
_ACCENTS = {"hat": "\N{COMBINING CIRCUMFLEX ACCENT}", "tilde": "\N{COMBINING TILDE}"}
_DIRECTIONS = {"forward": "→", "backward": "←"}
_SUM, _PRODUCT, _MATMUL, _ATOM = range(4)


def number(value: Decimal) -> str:
    return printed(value if value else value.copy_abs()).replace("-", "−")


def abridged(items: Sequence[Item], gap: Item) -> list[Item]:
    return list(items) if len(items) <= MOST_ENTRIES else [*items[: MOST_ENTRIES - 2], gap, items[-1]]


def array(value: Array) -> Maths:
    if len(value.entries) == 1:
        return number(value.entries[0])
    rows = [abridged([number(entry) for entry in row], "⋯") for row in value.rows()]
    return "[" + "; ".join(", ".join(row) for row in abridged(rows, ["⋮"] * len(rows[0]))) + "]"


@cache
def symbol(quantity: Var, relative: bool = False) -> Maths:
    """With `relative`, step 0 is t."""
    name = _name(quantity)
    is_weight = quantity.step is None and quantity.name not in ("output", "h")
    if "net" in quantity.roles:
        name = f"net_{name.replace('_', '')}"
    if quantity.step is not None:
        offset = f"{quantity.step:+}".replace("-", "−") if quantity.step else ""
        name += f"_(t{offset})" if relative else f"_({quantity.step})"
    if quantity.scope:
        name += f"^[{''.join(_DIRECTIONS.get(part, part.removeprefix('layer')) for part in quantity.scope.split('.'))}]"
    if "grad" in quantity.roles:
        return f"frac(∂L, ∂{name})" if is_weight else f"δ{name}"
    return f"{name}^′" if "new" in quantity.roles else name


def in_prose(name: Maths) -> Text:
    """A stacked ∂L over ∂W would run into the lines around it."""
    return "$" + re.sub(r"^frac\(∂L, (.*)\)$", r"∂L/\1", name) + "$"


def at_step(name: str, offset: int = 0) -> Maths:
    """A cell's value at step t + offset."""
    return symbol(var(name, offset), relative=True)


def _name(quantity: Var) -> str:
    name = quantity.name
    if name in _LETTERS:
        return _LETTERS[name]
    if accented := re.fullmatch(r"(.)(hat|tilde)", name):
        return accented[1] + _ACCENTS[accented[2]]
    has_subscript = (quantity.step is None and (len(name) <= 3 or name[0].isupper())) or not name[0].isascii()
    return f"{name[0]}_{name[1:]}" if has_subscript and name[1:] and "_" not in name else name


def write(node: Node, relative: bool = False) -> Maths:
    return _Writer(relative).write(node)[0]


def python_syntax(formula: Node) -> str:
    """A formula in sizes, as quiz.json stores it."""
    return write(formula).replace("×", "*").replace("−", "-").replace(" ", "")


def _is_single(node: Node) -> bool:
    """Whether it is plain arithmetic on numbers, where ⊙ and · are just ×."""
    if isinstance(node, Num):
        return len(node.value.entries) == 1
    if isinstance(node, MatrixProduct) and isinstance(node.args[0], Num):
        return node.args[0].value.shape[0] == 1 and len(node.args[0].value.shape) == 2
    return not isinstance(node, Var) and all(map(_is_single, node.args))


class _Writer:
    """`write` returns the text and how tightly it binds."""

    def __init__(self, relative: bool) -> None:
        self.relative = relative

    def operand(self, node: Node, binding: int, tight: bool = False) -> Maths:
        text, own = self.write(node, tight)
        return f"({text})" if own < binding or text.startswith("−") else text

    def write(self, node: Node, tight: bool = False) -> tuple[Maths, int]:
        match node:
            case Var():
                return symbol(node, self.relative), _ATOM
            case Num():
                return array(node.value), _ATOM
            case Addition():
                return self.sum(node.args, "" if tight else " "), _SUM
            case Negated() if node.args[0] == nodes.num(0):
                return "0", _ATOM
            case Negated():
                return "−" + self.operand(node.args[0], _PRODUCT), _SUM
            case Hadamard() | nodes.DotProduct() if not _is_single(node):
                sign = " ⊙ " if isinstance(node, Hadamard) else "·"
                return sign.join(
                    self.operand(arg, _ATOM if isinstance(arg, MatrixProduct) else _PRODUCT) for arg in node.args
                ), _PRODUCT
            case Multiplication() | nodes.DotProduct():
                tight = type(node) is Multiplication and not any(read.step is not None for read in node.variables())
                return "×".join(
                    self.operand(arg, _ATOM if isinstance(arg, MatrixProduct) else _PRODUCT, tight) for arg in node.args
                ), _PRODUCT
            case MatrixProduct():
                return self.matmul(*node.args)
            case nodes.Transposed():
                return self.operand(node.args[0], _ATOM) + "^⊤", _ATOM
            case nodes.Square():
                base = self.operand(node.args[0], _ATOM)
                return (
                    f"({base})^2"
                    if isinstance(node.args[0], nodes.Entrywise) or ("^[" in base and not base.endswith(")"))
                    else f"{base}^2"
                ), _MATMUL
            case nodes.Quotient():
                return f"frac({self.write(node.args[0])[0]}, {self.write(node.args[1])[0]})", _MATMUL
            case nodes.Total():
                return self.total(node.args[0])
            case nodes.Joined():
                return f"[{'; '.join(self.write(arg)[0] for arg in node.args)}]", _ATOM
            case nodes.Slice():
                whole, first, last = (self.operand(arg, _ATOM) for arg in node.args)
                return f"({whole})_({first}:{last})", _ATOM
            case nodes.Entrywise() | nodes.Softmax():
                return f"{node.spelling}({self.write(node.args[0])[0]})", _ATOM
        raise TypeError(f"{type(node).__name__} has no spelling")

    def sum(self, terms: Sequence[Node], gap: str) -> Maths:
        first, binding = self.write(terms[0])
        text = f"({first})" if binding == _SUM and not isinstance(terms[0], Negated) else first
        for term in terms[1:]:
            sign, size = ("−", term.args[0]) if isinstance(term, Negated) else ("+", term)
            text += f"{gap}{sign}{gap}{self.operand(size, _PRODUCT)}"
        return text

    def matmul(self, left: Node, right: Node) -> tuple[Maths, int]:
        if isinstance(left, Num) and isinstance(right, Num) and len(left.value.shape) == 2 and left.value.shape[0] == 1:
            # One unit: a student multiplies it out on one line.
            pairs = zip(left.value.entries, right.value.entries, strict=True)
            products = [Hadamard(*(nodes.num(Array((entry,), ())) for entry in pair)) for pair in pairs]
            return self.write(nodes.added(products))
        sign = "×" if _is_single(left) or _is_single(right) else "·"
        return self.operand(left, _MATMUL) + sign + self.operand(right, _MATMUL), _MATMUL

    def total(self, terms: Node) -> tuple[Maths, int]:
        if _is_single(terms):
            return self.write(terms)
        if isinstance(terms, Num) and len(terms.value.entries) <= MOST_ENTRIES:
            return self.sum([nodes.num(Array((entry,), ())) for entry in terms.value.entries], " "), _SUM
        return "Σ" + self.operand(terms, _MATMUL), _MATMUL
