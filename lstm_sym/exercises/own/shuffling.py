"""Shuffling a lecturer's options without changing what any of them says.

The words are under `[options]` in the catalogues. All languages count, since a question need not be in the sheet's.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import groupby

from lstm_sym.document.messages import languages, messages
from lstm_sym.exercises.forms import Stream
from lstm_sym.exercises.model import LETTERS


def shuffled_options(options: Sequence[str], other_texts: Iterable[str], rng: Stream) -> list[str]:
    """Shuffles the options, unless one is named by its letter, in them or in the question's `other_texts`.

    An option such as "All of the above" keeps its place, and no other moves past it.
    """
    if names_a_letter(options, other_texts):
        return list(options)
    shuffled: list[str] = []
    for stays, neighbours in groupby(options, _is_about_the_others):
        run = list(neighbours)
        shuffled += run if stays else rng.shuffled(run)
    return shuffled


def names_a_letter(options: Sequence[str], other_texts: Iterable[str]) -> bool:
    """Whether any text names an option by its letter, as "Both A and B" or "hanya C" does."""
    pattern = _letter_pattern(len(options))
    return any(pattern.search(text) for text in (*options, *other_texts))


def _is_about_the_others(option: str) -> bool:
    """True of "None of these" and "Semua benar", but not of "All gates"."""
    words = re.findall(r"\w+", option.lower())
    text = " ".join(words)
    if re.search(rf"\b{_any_of('pointing')}\b", text):
        return True
    rest, quantifiers = re.subn(rf"\b{_any_of('quantifiers')}\b", "", text)
    return quantifiers > 0 and all(re.fullmatch(_any_of("filling"), word) for word in rest.split())


@cache
def _letter_pattern(options: int) -> re.Pattern[str]:
    offered = LETTERS[:options]
    either_case = f"[{offered}{offered.lower()}]"
    letter = rf"(?<![\w'])\(?{either_case}\)?(?![\w'(])"
    # A lone small "a" is an article.
    marked_letter = rf"(?<![\w'])(?:\({either_case}\)|[{offered}{offered[1:].lower()}](?![\w'(]))"
    ways = [
        rf"{letter}\s*(?:[,&+/]|,?\s*{_any_of('joining')})\s*{letter}",
        rf"\b{_any_of('before-letter')}\s+{marked_letter}",
        rf"(?:{marked_letter}|^a)\s+{_any_of('after-letter')}\b",
    ]
    return re.compile("|".join(ways))


@cache
def _any_of(name: str) -> str:
    """A pattern for any phrase of one list, in any language and either case."""
    phrases = {each.strip() for lang in languages() for each in messages(lang).entry("options")[name].split(",")}
    longest_first = sorted(phrases, key=lambda phrase: (-len(phrase), phrase))
    return f"(?i:{'|'.join(map(re.escape, longest_first))})"
