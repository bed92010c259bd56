"""The words under `[typed]` in the catalogues. Students mix languages, so all catalogues count together."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache, lru_cache

from lstm_sym.document.messages import languages, messages

HEDGE, NEGATION, CHANGES_VALUE, MINUS, BECAUSE, SO, AND = "?", "¬", "§", "−", "∵", "∴", "&"

# The symbol for each list of words. A word in two lists takes the earlier symbol.
_SYMBOLS = {
    "hedge": HEDGE,
    "negation": NEGATION,
    "changes-value": CHANGES_VALUE,
    "numbers": CHANGES_VALUE,
    "minus": MINUS,
    "plus": "+",
    "times": "*",
    "equals": "=",
    "because": BECAUSE,
    "so": SO,
    "and": AND,
}
# Taking one of these for commentary would change a mark, so their typos count too.
_LISTS_WITH_TYPOS = ("hedge", "negation", "changes-value", "minus", "choosing", "true", "false")
_SHORTEST_WITH_TYPOS = 5

_WORD = re.compile(r"([^\W\d_]+(?:'[^\W\d_]+)?)")
_MINUS_BEFORE_NUMBER = re.compile(rf"{MINUS} ?(?=[.,]?[0-9])")
_MOST_WORDS_IN_A_PHRASE = 4
_LIKENESS_OF_A_TYPO = 0.8

ExtraSymbols = tuple[tuple[str, str], ...]


@cache
def listed(name: str) -> frozenset[str]:
    """One list's words in every language, each also with its language's endings: jawaban, jawabannya."""
    found = set()
    for lang in languages():
        table = messages(lang).entry("typed")
        endings = ["", *_items(table["endings"])]
        found |= {word + ending for word in _items(table[name]) for ending in endings}
    return frozenset(found)


@cache
def pattern(template: str) -> re.Pattern[str]:
    """Compiles a pattern in which `<rows>` stands for any word of that list. Case is ignored."""
    return re.compile(re.sub("<([a-z]+)>", lambda name: _any_of(listed(name[1])), template), re.IGNORECASE)


def in_symbols(text: str, extra: ExtraSymbols = ()) -> str:
    """Replaces each listed word by its symbol: "it is not 4 times minus 3" → "it = ¬ 4 * -3".

    `extra` pairs further lists with symbols, and goes before the usual ones.
    """
    symbols = _symbols(extra)
    pieces = _WORD.split(text)  # Words stand at the odd places.
    place = 1
    while place < len(pieces):
        for end in range(min(place + 2 * _MOST_WORDS_IN_A_PHRASE - 1, len(pieces) - 1), place, -2):
            if symbol := symbols.get(_lookup_form("".join(pieces[place:end]))):
                pieces[place:end] = [symbol]
                break
        place += 2
    return _MINUS_BEFORE_NUMBER.sub("-", "".join(pieces))


def are_harmless(phrase: Iterable[str]) -> bool:
    """Whether these words may run on from an answer: "paramters in total", but not "units short".

    Any word may follow one that opens a remark, such as "which".
    """
    for word in map(str.lower, phrase):
        if word in listed("opens-remark"):
            break
        if not _is_harmless(word):
            return False
    return True


@lru_cache(maxsize=1024)
def _is_harmless(word: str) -> bool:
    known = listed("harmless") | listed("choosing")
    return word in known or bool(get_close_matches(word, known, n=1, cutoff=_LIKENESS_OF_A_TYPO))


@cache
def _symbols(extra: ExtraSymbols) -> dict[str, str]:
    lists = (*extra, *_SYMBOLS.items())
    symbols: dict[str, str] = {}
    for name, symbol in lists:
        for word in listed(name):
            symbols.setdefault(_lookup_form(word), symbol)
    for word in listed("commentary"):
        symbols.setdefault(_lookup_form(word), word)
    for name, symbol in lists:
        if name in _LISTS_WITH_TYPOS:
            for word in listed(name):
                for typo in _typos(word):
                    symbols.setdefault(typo, symbol)
    return symbols


def _items(words: str) -> list[str]:
    return [word.strip() for word in words.split(",") if word.strip()]


def _lookup_form(word: str) -> str:
    return word.lower().replace("'", "")


def _any_of(words: frozenset[str]) -> str:
    longest_first = sorted(words, key=len, reverse=True)
    # Checking the first letter first saves trying each word at each place.
    first_letters = "".join(sorted({word[0] for word in words}))
    return f"(?=[{first_letters}])(?:{'|'.join(map(re.escape, longest_first))})"


def _typos(word: str) -> list[str]:
    """The word with an inner letter dropped, doubled or swapped with the next: mnus, miinus, mnius."""
    if not word.isalpha() or len(word) < _SHORTEST_WITH_TYPOS:
        return []
    found = []
    for place in range(1, len(word) - 1):
        start, letter, end = word[:place], word[place], word[place + 1 :]
        found += [start + end, start + letter + letter + end, start + end[0] + letter + end[1:]]
    return found
