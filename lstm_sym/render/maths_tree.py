"""Reading the notation that documents hold their maths in.

    W_xf       a label           h_(t−1)    a timestep        h^[2→]   a layer and direction
    n^2  W^⊤   a power           e^(−0.5)   a longer power    "text"   upright words
    [a, b; c, d]   a matrix      frac(a, b) a fraction        tanh     two letters or more: a name
    √(a)       a root

Anything else is a number or a single sign. quiz.json stores this notation, so it only ever grows.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

_MARK = "\u0302\u0303"
_TOKEN = re.compile(
    rf"""(?P<number>\d+(?:\.\d+)?) | (?P<space>\ +) | (?P<frac>frac\() | (?P<root>√\()
    | (?P<name>[A-Za-z][A-Za-z0-9]*[{_MARK}]?|[α-ωΔ][{_MARK}]?) | _(?P<label>[A-Za-zα-ω0-9{_MARK}]+) | (?P<step>_\()
    | \^\[(?P<tag>[^]]*)] | (?P<power>\^\() | \^(?P<raised>.) | "(?P<text>[^"]*)" | (?P<sign>.)""",
    re.VERBOSE | re.DOTALL,
)


class Atom(NamedTuple):
    kind: str  # number, name, text, sign or space
    text: str


class Brackets(NamedTuple):
    inside: "Row"


class Root(NamedTuple):
    inside: "Row"


class Matrix(NamedTuple):
    rows: list[list["Row"]]


class Fraction(NamedTuple):
    above: "Row"
    below: "Row"


class Scripted(NamedTuple):
    base: "Item"
    label: str = ""
    step: "Row | None" = None
    tag: str = ""
    power: "Row | None" = None


Item = Atom | Brackets | Root | Matrix | Fraction | Scripted
Row = list[Item]


@lru_cache(maxsize=2048)
def parse(maths: str) -> Row:
    return _row(_TOKEN.finditer(unicodedata.normalize("NFD", maths).replace("=\u0338", "≠")), "")[0]


def _row(tokens: Iterator[re.Match[str]], enders: str) -> tuple[Row, str]:
    """Up to one of the signs in `enders`, which is returned too."""
    row: Row = []
    for token in tokens:
        kind = token.lastgroup or ""
        text = token[kind]
        if kind == "sign" and text in enders:
            return row, text
        if kind == "sign" and text == "(":
            row.append(Brackets(_row(tokens, ")")[0]))
        elif kind == "sign" and text == "[":
            row.append(_matrix(tokens))
        elif kind == "root":
            row.append(Root(_row(tokens, ")")[0]))
        elif kind == "frac":
            row.append(Fraction(_row(tokens, ",")[0], _row(tokens, ")")[0]))
        elif kind in ("label", "step", "tag", "power", "raised"):
            base = row.pop() if row else Atom("text", "")
            row.append(_scripted(base if isinstance(base, Scripted) else Scripted(base), kind, text, tokens))
        elif row or kind != "space":
            row.append(Atom(kind, text))
    return row, ""


def _scripted(base: Scripted, kind: str, text: str, tokens: Iterator[re.Match[str]]) -> Scripted:
    if kind == "label":
        return base._replace(label=text)
    if kind == "tag":
        return base._replace(tag=text)
    if kind == "step":
        return base._replace(step=_row(tokens, ")")[0])
    return base._replace(power=(base.power or []) + (parse(text) if kind == "raised" else _row(tokens, ")")[0]))


def _matrix(tokens: Iterator[re.Match[str]]) -> Matrix:
    rows: list[list[Row]] = [[]]
    while True:
        cell, ender = _row(tokens, ",;]")
        rows[-1].append(cell)
        if ender == ";":
            rows.append([])
        elif ender != ",":
            return Matrix(rows)


def label_letters(label: str) -> Row:
    """xf is two letters, not a word."""
    return [item for letter in re.findall(rf"\d+|.[{_MARK}]?", label) for item in parse(letter)]


def is_tall(row: Row) -> bool:
    return any(
        isinstance(item, Matrix | Fraction)
        or (isinstance(item, Brackets) and is_tall(item.inside))
        or (isinstance(item, Scripted) and is_tall([item.base]))
        for item in row
    )


def width(row: Row) -> float:
    """An estimate, in ems, that errs a little on the wide side."""
    total = 0.0
    for item in row:
        if isinstance(item, Atom):
            if item.kind == "sign":
                total += _SIGN_WIDTHS.get(item.text, 1.23) - (0.44 if item is row[0] else 0)
            elif item.kind != "space":
                total += 0.5 * len(item.text) + (-0.22 * ("." in item.text) if item.kind == "number" else 0.15)
        elif isinstance(item, Brackets | Root):
            total += width(item.inside) + (1.75 if is_tall(item.inside) else 0.78)
        elif isinstance(item, Matrix):
            columns = zip(*item.rows, strict=False)
            total += sum(max(map(width, column)) + 1 for column in columns) + 0.7
        elif isinstance(item, Fraction):
            total += max(width(item.above), width(item.below)) + 0.3
        else:
            below = 0.42 * len(item.label) + 0.6 * width(item.step or [])
            total += width([item.base]) + max(below, 0.7 * width(item.power or []) + 0.7 * len(item.tag))
    return total


_SIGN_WIDTHS = {"·": 0.73, "=": 1.34, ",": 0.45}
