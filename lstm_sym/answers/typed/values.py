"""Counts, decimals, formulas and shapes.

Each reader returns every way to read the text, the likeliest first. What is expected settles what a
comma or a full stop means, but the expected value never does.
"""

import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from fractions import Fraction
from math import prod
from typing import TypeVar

from lstm_sym.algebra.arrays import Array
from lstm_sym.algebra.rounding import CONTEXT
from lstm_sym.answers.typed import words
from lstm_sym.answers.typed.arrays import entries_of, without_entry_labels
from lstm_sym.answers.typed.expression import Number, evaluate, tokens_of
from lstm_sym.answers.typed.statement import committed, results
from lstm_sym.answers.typed.text import Unreadable

Value = TypeVar("Value")

_THOUSANDS = re.compile(r"(?<![0-9.,])[1-9][0-9]{0,2}([., _'])[0-9]{3}(?:\1[0-9]{3})*(?![0-9]|[eE][-+]?[0-9])")
_DECIMAL_COMMA = re.compile(r"(?<![0-9.])([0-9]+|^|(?<=^-)),([0-9]+)(?![0-9]*\.[0-9])")
_MONTHS = "jan|feb|mar|apr|may|mei|jun|jul|aug|agu|sep|oct|okt|nov|dec|des"
_DATE = re.compile(
    rf"\d{{4}}([-/])\d\d?\1\d\d?(?:[ T][\d:. ]+)?|\d\d?([-/.])\d\d?\2(?:19|20)\d\d(?: [\d:. ]+)?|\d\d?/\d\d?/\d\d"
    rf"|\d\d?[- ](?:{_MONTHS})[a-z]*(?:[- ]\d+)?|(?:{_MONTHS})[a-z]*[- ]\d+|\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?",
    re.IGNORECASE,
)
_PLAIN_DECIMAL = re.compile(r"-?(?:0|[1-9][0-9]{0,14})[.,][0-9]{1,30}")
_FORMULA_NAME = re.compile(r"^(?:[a-z](?:_\w+)?|#?[a-z_]{4,})(?:\([a-z, ]+\))?\s*=", re.IGNORECASE)  # N, P(m, n)
_BATCH_AXIS = re.compile(r"(?i:batch size|ukuran batch)|(?<![^\s(\[])[?*N](?=\s*[,;x*])")
_ROWS_AND_COLUMNS = re.compile(r"(?:rows|baris)(?:[\s,x*]|and|dan|by)+([0-9]+)\s*(?:columns|cols|kolom)", re.IGNORECASE)
_LAST_OF_LIST = re.compile(r"([,;])( [^\s,;]+) (?:and|dan)(?= [^\s,;]+$)")  # 1, 2 and 3
_DASH_AFTER_LABEL = re.compile(r"(?<=[^\W\d]{3}) - (?=[0-9][0-9.,]*$)")
# Formulas are compared by their values here. T stays small, in case it is typed as a power.
_POINTS = [dict(zip("mnkt", point, strict=True)) for point in ((3, 5, 7, 2), (101, 23, 59, 11), (7919, 104729, 613, 3))]


def _each_way(texts: Iterable[str], read: Callable[[str], list[Value]]) -> list[Value]:
    found: list[Value] = []
    failures = []
    for text in dict.fromkeys(texts):
        try:
            found += read(text)
        except Unreadable as failure:
            failures.append(failure)
    if not found:
        raise failures[0]
    return found


def _not_a_date(text: str) -> str:
    if _DATE.fullmatch(text):
        raise Unreadable("date")
    return text


def _with_points(text: str) -> str:
    return _DECIMAL_COMMA.sub(r"\1.\2", text) if "," in text else text


def _ungrouped(text: str) -> str:
    return _THOUSANDS.sub(lambda found: found[0].replace(found[1], ""), text)


def read_integer(text: str) -> list[int]:
    def stage(text: str, is_working: bool) -> Number:
        return evaluate(tokens_of(text))

    def whole(text: str) -> list[int]:
        value = results(text, stage, lambda a, b: a == b)[0]
        if value.denominator != 1:
            raise Unreadable("not-whole")
        return [int(value)]

    if text.isascii() and text.isdigit() and len(text) < 100:  # most answers
        return [int(text)]
    text = _DASH_AFTER_LABEL.sub("=", committed(_not_a_date(text)))  # no count is negative
    # 491(480 + 11) is a product, unless the brackets hold its breakdown.
    with_remark = re.sub(r"^([0-9]+)\(", r"\1 (", text)
    return _each_way([_with_points(_ungrouped(text)), _with_points(text), with_remark], whole)


def read_decimals(text: str, shape: tuple[int, ...], decimals: int, comma_first: bool) -> list[Array]:
    count = prod(shape)
    plain = re.split("[,;] ", text[1:-1] if text[0] + text[-1] == "[]" else text)
    if len(shape) < 2 and len(plain) == count and all(map(_PLAIN_DECIMAL.fullmatch, plain)):  # most answers
        return [Array(tuple(Decimal(entry.replace(",", ".")) for entry in plain), shape)]

    def stage(text: str, is_working: bool) -> list[Number]:
        if count == 1 and not re.search(r"[\[\];]|,\s*\)", text):
            return [evaluate(tokens_of(text), functions=is_working)]
        entries = entries_of(words.AND_THEN.sub(" ", _LAST_OF_LIST.sub(r"\1\2\1", text)), shape)
        if any(re.match(r"-?0[0-9]", entry) for entry in entries):
            raise Unreadable("not-understood")  # 0,05 split at its comma
        return [evaluate(tokens_of(entry), functions=is_working) for entry in entries]

    def agree(first: list[Number], second: list[Number]) -> bool:
        """Up to rounding: to the sheet's decimals, or to the fewer that either has."""
        for a, b in zip(first, second, strict=True):
            places = next(
                place
                for place in range(1, decimals + 2)
                if place >= decimals or not (a * 10**place % 1 and b * 10**place % 1)
            )
            if abs(a - b) * 10**places > (Fraction(3, 2) if places >= decimals else Fraction(1, 2)):
                return False
        return True

    def arrays(text: str) -> list[Array]:
        found = results(without_entry_labels(text, shape), stage, agree)
        return [Array(tuple(map(_decimal, entries)), shape) for entries in found]

    text = committed(_not_a_date(text))
    with_points = _with_points(text)
    if count == 1:
        with_points = re.sub(r"^(-?0), (?=[0-9]+$)", r"\1.", with_points)  # a phone adds the space
        ungrouped = _with_points(_ungrouped(text)) if "," in text and "." in text else with_points
        return _each_way([with_points, ungrouped, _DASH_AFTER_LABEL.sub("=", with_points)], arrays)
    return _each_way([with_points, text] if comma_first else [text, with_points], arrays)


def _decimal(value: Number) -> Decimal:
    if not -(10**30) < value < 10**30:
        raise Unreadable("impossible")
    return CONTEXT.divide(value.numerator, value.denominator)


def formula_values(text: str) -> tuple[Number, ...]:
    tokens = tokens_of(text, "mnkt")
    return tuple(evaluate(tokens, point) for point in _POINTS)


def read_formula(text: str) -> list[tuple[Number, ...]]:
    text = _FORMULA_NAME.sub("", committed(text))
    return results(text, lambda stage, _: formula_values(stage), lambda a, b: a == b)[:1]


def read_shape(text: str) -> list[list[int | None]]:
    def stage(text: str, is_working: bool) -> list[int | None]:
        inside = re.fullmatch(r"[\[(]{0,2}([^\[\]()]+?),?\s*[\])]{0,2}", text)
        if not inside or len(re.findall(r"[\[(]", text)) != len(re.findall(r"[\])]", text)):
            raise Unreadable("not-understood")
        listed = re.search("[,;]", inside[1])
        axes = re.split(r"\s*[,;]\s*" if listed else r"\s*(?:[x*]|by|kali)\s*|\s+", inside[1].strip().lower())
        return [None if axis in words.BATCH else _length(axis) for axis in axes]

    text = _ROWS_AND_COLUMNS.sub(r", \1", _BATCH_AXIS.sub("batch", _not_a_date(text)))
    text = re.sub(r"^R\^\{(.*)\}$|^[Aa]n? (?=[0-9].* (?:matrix|vector))", r"\1", text)
    return results(committed(text), stage, lambda a, b: a == b)[:1]


def _length(axis: str) -> int:
    value = evaluate(tokens_of(axis))
    if value.denominator != 1 or value < 0:
        raise Unreadable("not-whole")
    return int(value)
