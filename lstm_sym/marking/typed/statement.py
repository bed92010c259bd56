"""What stands around a result.

    answer = {clause ("," | ";" | newline)} stage {"=" stage} ["(" remark ")"] ["."]

The last stage is the result. An earlier stage is a label, or working; where working has a value, it
must agree with what follows. Earlier clauses count as working only before a word such as "total".
"""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from lstm_sym.marking.typed import words
from lstm_sym.marking.typed.text import Unreadable

Value = TypeVar("Value")

_PART_LABEL = re.compile(r"(?:\(?[0-9]*[a-j]\)|[0-9]+[a-j][.:])\s+(?=[-\w\[(])", re.IGNORECASE)
_REMARK = re.compile(r"(?<=\S)\s+\(([^()]*(?:\([^()]*\)[^()]*)*)\)$")
_CLAUSE_END = re.compile(r"[,;.]\s+(?=[^\W\d])|\n\s*(?=[^\W\d])")
_LETTER = re.compile(r"[^\W\d_]")
_BRACKETED = re.compile(r"\([^()\[\]]*\)|\[[^()\[\]]*\]|\{[^{}]*\}")
_RIVAL_NUMBER = re.compile(r"[0-9]\s*[,;\n]\s|[0-9]\s+[0-9]|^[-+]?[0-9.,]+\s+[^\W\d_]{2}")


def bare(stage: str) -> str:
    """Without the words before and after it."""
    stage = stage.strip()
    if lead := words.LEADING_FILLER.match(stage):
        stage = stage[lead.end() :]
    return words.TRAILING_FILLER.sub("", stage).strip() if stage[-1:].isalpha() else stage


def without_full_stop(text: str) -> str:
    return text[:-1].rstrip() if text.endswith(".") and not text.endswith("..") else text


def committed(text: str) -> str:
    """The text with each way of saying "equals" as =, unless it hedges or denies."""
    if _LETTER.search(text):
        text = words.EQUALS.sub("=", words.ROUGHLY.sub("=", text))
    if words.DOUBT.search(text) or "<" in text or ">" in text:
        raise Unreadable("doubt" if re.search(r"[0-9(]", text) else "not-understood")
    if label := _PART_LABEL.match(text):
        text = text[label.end() :]
    return without_full_stop(text).replace(":", "=").replace("→", "=")


def results(text: str, read: Callable[[str, bool], Value], agree: Callable[[Value, Value], bool]) -> list[Value]:
    """The result, then the earlier stages that have a value. `read` is told whether a stage is working."""
    if remark := _REMARK.search(text):
        with suppress(Unreadable):
            found = results(text[: remark.start()], read, agree) if not _REMARK.search(text[: remark.start()]) else []
            said = re.sub(r"[^\W\d]{2,}", " ", words.ASIDE.sub(" ", remark[1])).rpartition("=")[2]
            is_prose = not re.search(r"[0-9]", said) and re.search(r"[^\W\d_]{3}|[KMG]B|d\.?p", remark[1])
            if found and (is_prose or agree(found[0], read(said.strip(), True))):
                return found
    *earlier, conclusion = _CLAUSE_END.split(text)
    if (
        earlier
        and words.CONCLUSION.match(conclusion)
        and all("=" in each and not words.CONCLUSION.match(each) for each in earlier)
    ):
        text = conclusion
    *working, last = [stage for stage in map(bare, text.split("=")) if stage] or [""]
    found, following = [read(last, False)], last
    for stage in reversed(working):
        try:
            value = read(stage, True)
        except Unreadable:
            _check_is_label(stage)
        else:
            if not agree(value, found[-1]) and not _runs_on(value, following, read, agree):
                raise Unreadable("contradiction")
            found.append(value)
        following = stage
    return [value for value in found if agree(value, found[0])]


def _runs_on(
    value: Value, following: str, read: Callable[[str, bool], Value], agree: Callable[[Value, Value], bool]
) -> bool:
    """12×40 = 480 + 11: the equals sign used as on a calculator."""
    start = re.match(r"-?[0-9.,]+(?=\s*[-+*/x])", following)
    return start is not None and agree(value, read(start[0], True))


def _check_is_label(stage: str) -> None:
    """A stage with no value may be a name or a formula, but not a second answer."""
    outer = stage
    for _ in range(4):
        outer = _BRACKETED.sub("_", outer)
    if _RIVAL_NUMBER.search(outer) or not re.search(r"[^\W\d_]|[-+*/]", outer):
        raise Unreadable("several")
