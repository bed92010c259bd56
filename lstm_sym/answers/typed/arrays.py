"""Lists and rows of entries.

    list = item {separator item}
    item = entry | "[" list "]"

Where a list has two kinds of separator, the stronger one divides its rows. "&" repeats the one before it.
"""

import re
from collections.abc import Iterator
from math import prod

from lstm_sym import limits
from lstm_sym.answers.typed import words
from lstm_sym.answers.typed.text import Unreadable

Nested = str | list["Nested"]

_STRENGTH = {"\n": 5, "|": 4, ";": 3, "\t": 2, ",": 1}
_PIECE = re.compile(r"([\s|;,&]+)|([\[({])|([\])}])|([^\s|;,&\[\](){}]+)")
# In "0.5 -0.25" the minus starts an entry; in "0.5 - 0.25" it subtracts.
_LOOSE_OPERATOR = re.compile(r"(?:(?<! ) +)?([*/^]) *|(?<! ) +(x) +|(?<=[0-9)]) *([-+]) +|([-+]) +")
_GROUPING = re.compile(r"(?<=[-+*/^\w])[({]([^\s|;,\[\](){}]*)[)}]|[({]([^\s|;,\[\](){}]*)[)}](?=[-+*/^])")
_TRANSPOSE = re.compile(r"(?<=[\])])\s*(?:\^\s*[({]?T[)}]?|\.?T|')$", re.IGNORECASE)
_LABEL = re.compile(
    r"(?<![^\W\d])([^\W\d][\w{}\[\]()]{0,20}?(?: (?=[0-9]))?)[_{\[(]{0,3}([0-9]{0,3})[}\])]{0,3}\s?=\s?"
)


def entries_of(text: str, shape: tuple[int, ...]) -> list[str]:
    """Splits a list into its entries, row by row.

    Axes of length 1 are ignored, so a column, a row and a flat list are one vector.
    """
    text, transposes = _TRANSPOSE.subn("", text)
    text = _LOOSE_OPERATOR.sub(lambda found: found[found.lastindex or 0], text)
    grouped = 1
    while grouped:
        text, grouped = _GROUPING.subn(lambda found: f"‹{found[found.lastindex or 0]}›", text)
    nested = _list(_PIECE.finditer(text), 0)
    if transposes and isinstance(nested, list) and len(_shape(nested)) == 2:
        nested = [list(column) for column in zip(*nested, strict=True)]
    if _shape(nested) != tuple(length for length in shape if length > 1):
        raise Unreadable("wrong-size" if any(length > 1 for length in shape) else "several")
    return [entry.replace("‹", "(").replace("›", ")") for entry in _flat(nested)]


def without_entry_labels(text: str, shape: tuple[int, ...]) -> str:
    """h1 = 0.73, h2 = 0.12 → 0.73, 0.12, in the order of the labels' numbers. Rows may be labelled too."""
    if text.startswith("1) "):
        text = re.sub(r"(?<!\S)([0-9]+)\) ", r"entry\1=", text)
    if text.count("=") < 2:
        return text
    start, *pieces = _LABEL.split(text.removeprefix(words.SO))
    stems, numbers, values = pieces[0::3], pieces[1::3], [piece.strip(" ,;&\n\t") for piece in pieces[2::3]]
    by_rows = len(shape) == 2 and words.pattern("<rows>").match(text) is not None
    count = shape[0] if by_rows else prod(shape)
    if start.strip("[( ") or len(values) != count or count < 2 or len(set(stems)) > 1 or len(set(numbers)) < count:
        return text
    values[-1] = values[-1].rstrip("])") if start.strip() else values[-1]
    places = sorted(int(number or -9) for number in numbers)
    if places not in (list(range(count)), list(range(1, count + 1))):
        return text
    return ("\n" if by_rows else "; ").join(value for _, value in sorted(zip(map(int, numbers), values, strict=True)))


def _list(pieces: Iterator[re.Match[str]], depth: int) -> Nested:
    if depth > limits.ANSWER_NESTING:
        raise Unreadable("too-long")
    items: list[Nested] = []
    gaps: list[int] = []
    gap, closed = 0, False
    for piece in pieces:
        separator, opening, closed, entry = piece[1], piece[2], bool(piece[3]), piece[4]
        if closed:
            break
        if separator:
            if separator.count(",") + separator.count(";") > 1:
                raise Unreadable("wrong-size")  # an entry was skipped
            gap = max(_STRENGTH.get(each, 0) for each in separator)
            if words.AND in separator and gaps:
                gap = max(gap, gaps[-1])
        else:
            if items:
                gaps.append(gap)
            items.append(_list(pieces, depth + 1) if opening else entry)
            gap = 0
    if closed != (depth > 0) or not items:
        raise Unreadable("not-understood")
    if len(set(gaps)) < 2 or all(isinstance(item, list) for item in items):
        return items if gaps else items[0]
    rows: list[list[Nested]] = [[items[0]]]
    for gap, item in zip(gaps, items[1:], strict=True):
        if gap == max(gaps):
            rows.append([item])
        else:
            rows[-1].append(item)
    return list(rows)


def _shape(nested: Nested) -> tuple[int, ...]:
    if isinstance(nested, str):
        return ()
    inner = {_shape(item) for item in nested}
    if len(inner) > 1:
        raise Unreadable("wrong-size")
    return (len(nested), *inner.pop())


def _flat(nested: Nested) -> list[str]:
    return [nested] if isinstance(nested, str) else [entry for item in nested for entry in _flat(item)]
