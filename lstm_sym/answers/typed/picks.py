"""Letters, true or false, and orders."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from lstm_sym.answers.typed import words
from lstm_sym.answers.typed.statement import bare, without_full_stop
from lstm_sym.answers.typed.text import Unreadable, cleaned
from lstm_sym.exercises.model import LETTERS

_CHOICE = re.compile(r"[(\[]?([a-z])(?:[)\].:,]+|\s+-|\s+(?=\()|$)\s*(.*)", re.IGNORECASE | re.DOTALL)
_LETTER_AND_TEXT = re.compile(r"[(\[]?([a-z])[-)\].:,\s]+(.*)", re.IGNORECASE | re.DOTALL)
# A capital on its own, or any letter that is set off as options are. "a" and "A" also start phrases.
_ANOTHER_LETTER = re.compile(r"(?<![\w'(])(?:[B-H](?![\w'(])|A(?![\w'(]| [a-z]{2})|[a-h](?:[).]|$))|\([a-hA-H]\)")
_QUESTION_NUMBER = re.compile(r"^[0-9]+[a-z]?[.):]\s")
_NUMBERING = re.compile(r"([0-9]+)\s*[.):=]?")
# Where a sentence follows a true or false. It has a word and then more, so "T, F" is not one.
_COMMENT = re.compile(r"(?:[,.;:]|\s-)\s(?=[^\W\d]{2,}\s\w)")


def _unlabelled(text: str) -> str:
    """Without "The answer is" or "Jawaban:"."""
    label, *rest = re.split(r"[:=]+", words.EQUALS.sub("=", text), maxsplit=1)
    if rest and not bare(without_full_stop(rest[0])):
        return bare(label)  # B is the answer
    return bare(text if not rest or bare(label) else rest[0].lstrip(" :="))


def _gist(text: str) -> str:
    """What is left however the maths is typed: h_t, h(t) and h_{t} are one. Brackets that group are kept."""
    text = re.sub("[\u0302\u0303]", "hat", unicodedata.normalize("NFD", cleaned(text).lower()))  # Ĉ and C̃
    text = re.sub(r"[\s_^{}]|\.$", "", text)
    for _ in range(2):
        text = re.sub(r"(?<=\w)\((\w+(?:[-+]1)?)\)", r"\1", text)
    return text


# A class meets the same options again and again.
_option_gist = lru_cache(maxsize=4096)(_gist)


def option_named(text: str, options: Sequence[str]) -> str | None:
    """The letter of the option whose own words these are."""
    gist = _gist(text) if options else ""
    found = [letter for letter, option in zip(LETTERS, options, strict=False) if _option_gist(option) == gist]
    return found[0] if len(found) == 1 else None


def read_choice(text: str, options: Sequence[str]) -> list[str]:
    offered = LETTERS[: len(options) or None]
    if len(alone := text.strip("()[].").upper()) == 1 and alone in offered:
        return [alone]
    # An option's own words come first, as they may hold anything: a letter, a "not", an "or".
    if letter := option_named(text, options):
        return [letter]
    if (found := _LETTER_AND_TEXT.fullmatch(text)) and option_named(found[2], options) == found[1].upper():
        return [found[1].upper()]
    text = _QUESTION_NUMBER.sub("", text)
    answer, *reason = words.BECAUSE.split(_unlabelled(words.APPROVAL.sub("", text)), maxsplit=1)
    found = _CHOICE.fullmatch(answer.strip(" ,"))
    if not found or found[1].upper() not in offered:
        if letter := option_named(answer, options):
            return [letter]
        raise Unreadable("doubt" if words.DOUBT.search(text) else "no-letter")
    letter, rest = found[1].upper(), " ".join([found[2], *reason]).strip()
    named = option_named(rest, options) if rest else letter
    if named != letter and (named or _ANOTHER_LETTER.search(rest)):
        raise Unreadable("several")
    if named != letter and (words.DOUBT.search(found[2]) or words.HEDGE.search(rest)):
        raise Unreadable("doubt")
    return [letter]


def read_boolean(text: str) -> list[bool]:
    answer, *reason = words.BECAUSE.split(_unlabelled(_QUESTION_NUMBER.sub("", text)).lower(), maxsplit=1)
    answer, *comment = _COMMENT.split(answer, maxsplit=1)
    said = set(re.findall(r"[^\s().,!:\[\]]+", answer))
    if not said or not (said <= words.TRUE or said <= words.FALSE) or (len(said) > 1 and said & {"tidak", "no"}):
        raise Unreadable("doubt" if len(said) > 1 and said & (words.TRUE | words.FALSE) else "not-boolean")
    rest = " ".join([*comment, *reason])
    if words.HEDGE.search(rest) or words.VERDICT.search(rest) or any(map(words.DOUBT.search, comment)):
        raise Unreadable("doubt")
    return [said <= words.TRUE]


def read_order(text: str, length: int, options: Sequence[str]) -> list[list[str]]:
    steps = re.split(r"[→,;\n]", text)
    named = [option_named(step, options) or "" for step in steps] if len(steps) == length else []
    if sorted(named) == list(LETTERS[:length]) and any(len(step.strip()) > 1 for step in steps):
        return [named]
    text = words.ENDS.sub(" ", without_full_stop(_unlabelled(words.APPROVAL.sub("", text).replace("→", ","))))
    if words.DOUBT.search(text):
        raise Unreadable("doubt")
    numbers = [int(number) for number in _NUMBERING.findall(text)]
    is_numbered = bool(re.match(r"\(?[0-9]", text)) and numbers == list(range(1, length + 1))
    letters = re.sub(
        r"[-\s,;.>()\[\]{}'|]", "", words.AND_THEN.sub(" ", _NUMBERING.sub(" ", text) if is_numbered else text)
    )
    if not re.fullmatch(r"[A-Za-z]+", letters):
        raise Unreadable("no-letter")
    if sorted(letters.upper()) != list(LETTERS[:length]):
        raise Unreadable("not-an-order")
    return [list(letters.upper())]
