"""Letters, true or false, and orders."""

import re
from collections.abc import Sequence

from lstm_sym.exercises.model import LETTERS
from lstm_sym.marking.typed import words
from lstm_sym.marking.typed.statement import bare, without_full_stop
from lstm_sym.marking.typed.text import Unreadable, cleaned

_CHOICE = re.compile(r"[(\[]?([a-z])(?:[)\].:]+|\s+-|\s+(?=\()|$)\s*(.*)", re.IGNORECASE | re.DOTALL)
# A capital on its own, or any letter that is set off as options are. "a" and "A" also start phrases.
_ANOTHER_LETTER = re.compile(r"(?<![\w'(])(?:[B-H](?![\w'(])|A(?![\w'(]| [a-z]{2})|[a-h](?:[).]|$))|\([a-hA-H]\)")
_NUMBERING = re.compile(r"([0-9]+)\s*[.):=]?")


def _unlabelled(text: str) -> str:
    """Without "The answer is" or "Jawaban:"."""
    *labels, rest = re.split(r"[:=]", words.EQUALS.sub("=", text), maxsplit=2)
    return bare(rest.strip(" \n=")) if labels and not any(map(bare, labels)) else bare(text)


def _gist(text: str) -> str:
    return re.sub(r"[\s_^{}`$()]|\.$", "", cleaned(text).lower())


def option_named(text: str, options: Sequence[str]) -> str | None:
    """The letter of the option whose own words these are."""
    found = [letter for letter, option in zip(LETTERS, options, strict=False) if _gist(option) == _gist(text)]
    return found[0] if len(found) == 1 else None


def read_choice(text: str, options: Sequence[str]) -> list[str]:
    answer, *reason = words.BECAUSE.split(_unlabelled(text), maxsplit=1)
    found = _CHOICE.fullmatch(answer.strip(" ,"))
    if not found:
        if letter := option_named(text, options):
            return [letter]
        raise Unreadable("doubt" if words.DOUBT.search(text) else "no-letter")
    letter, rest = found[1].upper(), " ".join([found[2], *reason]).strip()
    named = option_named(rest, options) if rest else letter
    if named != letter and (named or _ANOTHER_LETTER.search(rest) or words.DOUBT.search(rest)):
        raise Unreadable("several")
    if options and LETTERS.index(letter) >= len(options):
        raise Unreadable("no-letter")
    return [letter]


def read_boolean(text: str) -> list[bool]:
    answer = words.BECAUSE.split(_unlabelled(text), maxsplit=1)[0].lower()
    said = set(re.findall(r"[^\s().,!:\[\]]+", answer))
    if said and (said <= words.TRUE or said <= words.FALSE) and not (len(said) > 1 and said & {"tidak", "no"}):
        return [said <= words.TRUE]
    raise Unreadable("doubt" if len(said) > 1 and said & (words.TRUE | words.FALSE) else "not-boolean")


def read_order(text: str, length: int) -> list[list[str]]:
    text = without_full_stop(_unlabelled(text.replace("→", ",")))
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
