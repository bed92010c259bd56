"""What stands around a result.

    answer = {clause ("," | ";" | newline)} stage {"=" stage} ["(" remark ")"] ["."]

The last stage is the result. An earlier stage is a label, or working; where working has a value, it
must agree with what follows. Words beside its numbers do not hide that value, and a first stage such
as 1 - f is an equation left unsolved, not a label. Earlier clauses count as working only before a word
such as "total", or where a later clause calculates with their results.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from string import ascii_letters
from typing import TypeVar

from lstm_sym.answers.typed import words
from lstm_sym.answers.typed.text import Unreadable

Value = TypeVar("Value")

_PART_LABEL = re.compile(r"(?:\(?[0-9]*[a-j]\)|[0-9]+[a-j][.:])\s+(?=[-\w\[(])", re.IGNORECASE)
_REMARK = re.compile(r"(?<=\S)\s+\(([^()]*(?:\([^()]*\)[^()]*)*)\)$")
_CLAUSE_END = re.compile(r"(?:[,;.]\s|\n)(?=[^\W\d]|[^=,;\n]{1,200}=)(?![^()\[\]]{0,200}[)\]])")
_OPERAND = re.compile(r"[0-9]+(?:\.[0-9]+)?|(?!x)[^\W\d]\w*")
_CALCULATION = re.compile(r"[0-9)]\s?[-+*/x]|σ|sigmoid|tanh")
# "I" is the pronoun only before another word; otherwise it is the input gate.
_FIRST_WORD = re.compile(r"(?![iI](?! ?[^\W\d_]|'))(?:[aA] (?=total))?([^\W\d_]+(?:'[sd])?)(?:(?<=ke)-|\.\s|[\s,]*)")
# output_2, gate1, bias(1): with an index, even a filler word is a name.
_INDEXED = re.compile(r"^\s?(?!(?i:tanh|sigmoid|exp|ln|log|sqrt|relu))[A-Za-z]{3,}[_^]?[({\[]?[0-9]{1,2}[)}\]]?\s?$")
# The arrow of h→(1) names a bidirectional layer's forward half.
_DIRECTION = re.compile(r"(?<=[^\W\d_])[\[^]?→\]?(?=[_(][0-9]{1,2}\)? ?=)")
_LETTER = re.compile(r"[^\W\d_]")
_BRACKETED = re.compile(r"\([^()\[\]]*\)|\[[^()\[\]]*\]|\{[^{}]*\}")
_RIVAL_NUMBER = re.compile(
    r"[0-9]\s*[,;\n]\s|[0-9]\s+[0-9]|^[-+]?[0-9.,]+\s+[^\W\d_]{2}|^-\s?[^\W\d]\w*$|[0-9] ?[-+*/]$"
)
# The words of "4 gates × 10 units" or "Keras 531". One closing digit is an index: "LSTM 2".
_CAPTION = re.compile(r"(?<=[0-9])(?: [^\W\d]{2,}\b)+(?!\()|\b(?:[^\W\d]{2,} ){1,8}(?=[0-9])(?![0-9]$)")
# h, h1, h_t, h(t-1), h^(2). The sizes m, n, k and T are given, and e and σ are known.
_UNKNOWN = re.compile(r"(?![mnktTeσ])[^\W\d_][0-9]*(?:_\w*)?(?:\^?[(\[{]{1,2}[-+\w]{1,5}[)\]}]{1,2})?")
_ARITHMETIC = re.compile(r"(?=.*(?:[-+*/]|\^[2-9]|[0-9][ (]?@))[-+*/^()0-9. @]+")


def bare(stage: str) -> str:
    """Without the words before and after it."""
    stage = stage.strip()
    while (word := _FIRST_WORD.match(stage)) and word[1].lower() in words.FILLER:
        stage = stage[word.end() :]
    while True:
        rest = stage.rstrip(ascii_letters)
        last = stage[len(rest) :].lower()
        if last not in words.FILLER or (len(last) == 1 and not rest.endswith(" ")):  # 0.73i
            return stage
        stage = rest.rstrip(", \t\n")


def without_full_stop(text: str) -> str:
    return text[:-1].rstrip() if text.endswith(".") and not text.endswith("..") else text


def committed(text: str) -> str:
    """The text with each way of saying "equals" as =, unless it hedges or denies."""
    if _LETTER.search(text):
        text = words.EQUALS.sub("=", words.ROUGHLY.sub("=", _DIRECTION.sub("", text)))
    if words.DOUBT.search(text) or "<" in text or ">" in text:
        raise Unreadable("doubt" if re.search(r"[0-9(]", text) else "not-understood")
    if label := _PART_LABEL.match(text):
        text = text[label.end() :]
    text = words.PRECISION.sub("", without_full_stop(text.rstrip(",; ✓")))
    return words.MINUS.sub("-", words.AT_STEP.sub("", text)).replace(":", "=").replace("→", "=")


def results(text: str, read: Callable[[str, bool], Value], agree: Callable[[Value, Value], bool]) -> list[Value]:
    """The result, then the earlier stages that have a value. `read` is told whether a stage is working."""
    if text.endswith(")") and (remark := _REMARK.search(text)):
        with suppress(Unreadable):
            found = results(text[: remark.start()], read, agree) if not _REMARK.search(text[: remark.start()]) else []
            said = re.sub(r"[^\W\d]{2,}", " ", words.ASIDE.sub(" ", remark[1])).rpartition("=")[2]
            is_prose = not re.search(r"[0-9]", said) and re.search(r"[^\W\d_]{3}|[KMG]B|d\.?p|s\.?f", remark[1])
            is_idle = is_prose and not words.ALTERS.search(remark[1]) and not words.OPERATES.search(remark[1])
            if found and (is_idle or (not is_prose and agree(found[0], read(said.strip(), True)))):
                return found
    if "=" in text:
        text = _conclusion(text)
    *named, end = text.split("=")
    stages = [_INDEXED.sub("name", words.NUMBERED.sub("name", stage)) for stage in named]
    *working, last = [stage for stage in map(bare, [*stages, end]) if stage] or [""]
    found, following = [read(last, False)], last
    if working and _is_unsolved(working[0]):
        raise Unreadable("unevaluated")
    for stage in reversed(working):
        try:
            value = read(stage if words.ALTERS.search(stage) else _CAPTION.sub("", stage), True)
        except Unreadable:
            _check_is_label(stage)
        else:
            if not agree(value, found[-1]) and not _runs_on(value, following, read, agree):
                raise Unreadable("contradiction")
            found.append(value)
        following = stage
    return [value for value in found if agree(value, found[0])]


def _conclusion(text: str) -> str:
    """The last clause, if the earlier ones lead up to it; otherwise the whole text."""
    *earlier, last = _CLAUSE_END.split(text)
    if not earlier or not all("=" in each and not words.CONCLUSION.match(each) for each in earlier):
        return text
    if words.CONCLUSION.match(last):
        return last
    used: set[str] = set()
    for clause, following in zip(reversed(earlier), reversed([*earlier, last]), strict=False):
        working = following.rpartition("=")[0]
        used.update(_OPERAND.findall(working) if _CALCULATION.search(working) else ())
        if used.isdisjoint((bare(clause.partition("=")[0]), bare(clause.rpartition("=")[2]).lstrip("-"))):
            return text
    return last


def _runs_on(
    value: Value, following: str, read: Callable[[str, bool], Value], agree: Callable[[Value, Value], bool]
) -> bool:
    """12×40 = 480 + 11: the equals sign used as on a calculator."""
    start = re.match(r"-?[0-9.,]+(?=\s*[-+*/x])", following)
    return start is not None and agree(value, read(start[0], True))


def _is_unsolved(stage: str) -> bool:
    """2h or 1 - f: arithmetic on one unknown, so what follows is not that unknown's value."""
    rest, unknowns = _UNKNOWN.subn("@", re.sub(r"(?<=[0-9)]) ?x(?= ?[\w(])| x ", "*", stage))
    return unknowns == 1 and _ARITHMETIC.fullmatch(rest) is not None


def _check_is_label(stage: str) -> None:
    """A stage with no value may be a name or a formula, but not a second answer."""
    outer = stage
    for _ in range(4):
        outer = _BRACKETED.sub("_", outer)
    if _RIVAL_NUMBER.search(outer) or not (_LETTER.search(stage) or re.search(r"[-+*/]", outer)):
        raise Unreadable("several")
    if words.ALTERS.search(outer):
        raise Unreadable("doubt")
