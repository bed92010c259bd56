"""Letters, selections of them, true or false, and orders."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from lstm_sym.answers.typed import words
from lstm_sym.answers.typed.statement import without_explanation
from lstm_sym.answers.typed.text import Unreadable, cleaned
from lstm_sym.answers.typed.words import AND, BECAUSE, HEDGE, NEGATION, SO
from lstm_sym.exercises.model import LETTERS

_CHOOSING, _TRUE, _FALSE, _YES, _NO, _FIRST, _LAST = "☞", "⊨", "⊭", "⊕", "⊖", "⊢", "⊣"
_CHOICE_SYMBOLS = (("choosing", _CHOOSING), ("true", _CHOOSING), ("yes", _CHOOSING), ("qualifier", NEGATION))
_BOOLEAN_SYMBOLS = (
    ("true", _TRUE),
    ("false", _FALSE),
    ("yes", _YES),
    ("yes-initial", _YES),
    ("no", _NO),
    ("no-initial", _NO),
    ("choosing", _CHOOSING),
    ("qualifier", NEGATION),
)
_ORDER_SYMBOLS = (("first", _FIRST), ("last", _LAST), ("before", AND))
_SELECTION_SYMBOLS = (("selecting", _CHOOSING), *_CHOICE_SYMBOLS)
_MOST_OPTIONS = 8
_LINKS = ("=", ":", SO)

_LETTER_AND_TEXT = re.compile(r"[(\[]?([a-z])[-)\].:,\s]+(.*)", re.IGNORECASE | re.DOTALL)
# Before a word, "I" is the pronoun.
_LONE_LETTER = re.compile(r"(?<![\w'])(?![Ii] [^(-])[A-Za-z](?![\w'(])")
# A capital on its own, or any letter that is set off as options are. "a" and "A" also start phrases.
_ANOTHER_LETTER = re.compile(r"(?<![\w'(])(?:[B-H](?![\w'(])|A(?![\w'(]| [a-z]{2})|[a-h](?:[).]|$))|\([a-hA-H]\)")
_QUESTION_NUMBER = re.compile(r"^[0-9]+[a-z]?[.):]\s")
_NUMBERING = re.compile(r"([0-9]+) ?[:=]?")
_END_OF_PHRASE = re.compile(rf"[,.;:!()\]\n{BECAUSE}{SO}]|\s-")
_TOKEN = re.compile(r"[^\W\d]+(?:'[^\W\d]+)?|[^-\s,;.!>→()\[\]{}'|]")
# An order, with one character for each token: L is a letter, and W a word of commentary.
_ORDER = re.compile(rf"[W{AND}]*+{_FIRST}?W*+L{_FIRST}?(?:{AND}*+L)*{AND}*+(?:{_LAST}W?)?L{_LAST}?(?:W[W{AND}]*)?")
_BETWEEN_TICKS = re.compile(r"[\s,;.+&()\[\]{}']+")
_SPELLING_OF_MATHS = str.maketrans(dict.fromkeys("\u0302\u0303", "hat") | dict.fromkeys(" \t\n_^{}", ""))  # Ĉ and C̃


def _gist(text: str) -> str:
    """The text without the ways in which maths may be typed: h_t, h(t) and h_{t} are one. Grouping brackets stay."""
    text = unicodedata.normalize("NFD", cleaned(text).lower()).translate(_SPELLING_OF_MATHS).removesuffix(".")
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


def _is_commentary(token: str) -> bool:
    return token[0].isalpha() or token in (_CHOOSING, *_LINKS)


def _is_about_choosing(before: str, after: str = "") -> bool:
    """Whether the words nearest a pick, if any, are words of choosing: "I say B", but not "the bias b"."""
    for side in (_TOKEN.findall(before)[::-1], _TOKEN.findall(after)):
        tokens = [token for token in side if token not in _LINKS]
        if tokens and (tokens[0] != _CHOOSING or not all(map(_is_commentary, tokens))):
            return False
    return True


def _without_explanation_after(start: int, text: str) -> str:
    """Like `without_explanation`, for a pick at `start`. After it, "so" opens an explanation as "because" does."""
    return without_explanation(text[:start] + text[start:].replace(SO, BECAUSE))


def read_choice(text: str, options: Sequence[str]) -> list[str]:
    """Reads an option's letter, or its own words: "I pick b, because the gate is closed" → ["B"]."""
    offered = LETTERS[: len(options) or None]
    if len(alone := text.strip("()[].").upper()) == 1 and alone in offered:
        return [alone]
    # An option's own words come first, as they may hold anything: a letter, a "not", an "or".
    if letter := option_named(text, options):
        return [letter]
    text = _QUESTION_NUMBER.sub("", text)
    if letter := _option_quoted(text, options):
        return [letter]
    in_symbols = words.in_symbols(text, _CHOICE_SYMBOLS)
    found = _LONE_LETTER.search(in_symbols)
    _without_explanation_after(found.start() if found else 0, in_symbols)  # raises on doubt
    if not found or found[0].upper() not in offered:
        raise Unreadable("no-letter")
    letter, before, after = found[0].upper(), in_symbols[: found.start()], in_symbols[found.end() :]
    beside = _END_OF_PHRASE.split(after)[0]
    is_article = letter == "A" and "=" not in beside and any(map(str.isalpha, beside))  # A value that ...
    if _ANOTHER_LETTER.search(after) or _option_after_letter(text, options) not in (None, letter):
        raise Unreadable("several")
    if is_article or not _is_about_choosing(before, beside):
        raise Unreadable("no-letter")
    return [letter]


def _option_after_letter(text: str, options: Sequence[str]) -> str | None:
    """The option whose words follow the first letter, as in "Answer: B (the forget gate)"."""
    rest = _LONE_LETTER.split(text, maxsplit=1)[-1].lstrip(" )].:,-")
    return option_named(rest, options) or option_named(rest.removeprefix("(").removesuffix(")"), options)


def _option_quoted(text: str, options: Sequence[str]) -> str | None:
    """The letter of the option that the text quotes, perhaps after that letter or a label, or before a reason."""
    if not options:
        return None
    quotes = [text]
    answer, *reason = words.pattern(r",? \b<because>\b").split(text, maxsplit=1)
    if reason and HEDGE not in words.in_symbols(reason[0]):
        quotes.append(answer)
    label, *labelled = words.pattern(r":|\b<equals>\b:?").split(quotes[-1], maxsplit=1)
    if labelled and _is_about_choosing(words.in_symbols(label, _CHOICE_SYMBOLS)):
        quotes.append(labelled[0].strip())
    for quote in quotes:
        if len(quote) > 1 and (letter := option_named(quote, options)):  # "Answer: C" gives a letter, not a symbol.
            return letter
        if (found := _LETTER_AND_TEXT.fullmatch(quote)) and option_named(found[2], options) == found[1].upper():
            return found[1].upper()
    return None


def read_selection(text: str, options: Sequence[str]) -> list[list[str]]:
    """Reads some options' letters, or their own words: "c dan a" → [["A", "C"]], as does "AC"."""
    offered = LETTERS[: len(options) or _MOST_OPTIONS]
    bare = _BETWEEN_TICKS.sub("", text).upper()
    if _are_ticks(bare, offered):  # most answers, but "face" may be an option's own word
        named = option_named(text, options) if text.isalpha() and len(text) > 1 else None
        return [[named] if named else sorted(bare)]
    if quoted := _options_quoted(text, options):
        return [sorted(quoted)]
    text = words.in_symbols(_QUESTION_NUMBER.sub("", text), _SELECTION_SYMBOLS)
    first_letter = _LONE_LETTER.search(text)
    text = _without_explanation_after(first_letter.start() if first_letter else 1, text)
    for word_of_choosing in (_CHOOSING, *_LINKS, "!"):
        text = text.replace(word_of_choosing, " ")
    # Any other word stays, and makes it unreadable. So does a dash, since "A-C" may or may not take in B.
    letters = "".join(token for token in _BETWEEN_TICKS.split(text.upper()) if token != "I")
    if not _are_ticks(letters, offered):
        raise Unreadable("not-a-selection")
    return [sorted(letters)]


def _are_ticks(letters: str, offered: str) -> bool:
    """Whether these are one or more of the offered letters, each once."""
    return bool(letters) and len(set(letters)) == len(letters) and set(letters) <= set(offered)


def _options_quoted(text: str, options: Sequence[str]) -> set[str]:
    """The letters of the options that the text lists in their own words, as a form's checkboxes do. Else none."""
    pieces = re.split(r"([,;\n])", text)  # Separators stand at the odd places.
    if len(pieces) > 8 * _MOST_OPTIONS:
        return set()
    letters, start = set(), 0
    while start < len(pieces):
        # The longest first, since an option may hold commas itself.
        for end in range(len(pieces), start, -2):
            quote = "".join(pieces[start:end]).strip()
            lettered = _LETTER_AND_TEXT.fullmatch(quote)
            if lettered and option_named(lettered[2], options) == lettered[1].upper():
                quote = lettered[2]
            if letter := option_named(quote, options):
                break
        else:
            return set()
        letters.add(letter)
        start = end + 1
    return letters


def read_boolean(text: str) -> list[bool]:
    """Reads true or false: "Salah, karena bobotnya tidak berubah" → [False]."""
    text = words.in_symbols(_QUESTION_NUMBER.sub("", text), _BOOLEAN_SYMBOLS)
    place = next((place for place, each in enumerate(text) if each in (_TRUE, _FALSE, _YES, _NO)), None)
    if place is None:
        raise Unreadable("not-boolean")
    before, verdict, after = text[:place], text[place], text[place + 1 :]
    is_true = verdict in (_TRUE, _YES)
    beside, *sentence = _END_OF_PHRASE.split(after, maxsplit=1)
    # A later "no" is a negation. The sentence that follows a false may deny, but not at once: "False, but ...".
    denied = after.replace(_NO, NEGATION)
    if not is_true and sentence and sentence[0].strip()[:1].isalpha():
        denied = beside.replace(_NO, NEGATION) + BECAUSE + sentence[0].replace(_NO, NEGATION)
    answer = _without_explanation_after(place, before + verdict + denied)
    if (_FALSE if is_true else _TRUE) in after or (not is_true and _YES in answer):
        raise Unreadable("doubt")
    if is_true:  # "ya benar" agrees with itself, but "tidak salah" does not.
        beside = beside.replace(_TRUE, "").replace(_YES, "")
    # In "tidak saya kerjakan" the first word is no verdict.
    is_in_a_phrase = verdict in (_YES, _NO) and set(_TOKEN.findall(beside)) - {_CHOOSING, "="}
    if is_in_a_phrase or not _is_about_choosing(before, beside):
        raise Unreadable("not-boolean")
    return [is_true]


def read_order(text: str, length: int, options: Sequence[str]) -> list[list[str]]:
    """Reads each letter once, or each option's own words: "first A, then C, finally B" → [["A", "C", "B"]]."""
    offered = list(LETTERS[:length])
    steps = text.replace("→", ",").replace(";", ",").replace("\n", ",").split(",")
    if len(steps) == length:
        if sorted(letters := [step.strip().upper() for step in steps]) == offered:  # most answers
            return [letters]
        if sorted(named := [option_named(step, options) or "" for step in steps]) == offered:
            return [named]
    text = words.in_symbols(text, _ORDER_SYMBOLS)
    first_letter = _LONE_LETTER.search(text)
    text = _without_explanation_after(first_letter.start() if first_letter else 1, text)
    # In "A 1, C 2, B 3" the numbers come last, and are refused.
    if _NUMBERING.findall(text) == [str(place + 1) for place in range(length)] and not text.rstrip(".)")[-1].isdigit():
        text = _NUMBERING.sub(" ", text)
    letters, outline, after = [], "", ""
    for found in _TOKEN.finditer(text):
        token = found[0].upper()
        is_letter = token in offered or (len(token) == 1 and token.isalpha() and token != "I")
        if is_letter or sorted(token) == offered:
            letters += token
            outline += "L" * len(token)
            after = text[found.end() :]
        else:
            outline += "W" if _is_commentary(token) else token
    run_on = [word for word in _END_OF_PHRASE.split(after)[0].split() if word.isalpha()]
    if not _ORDER.fullmatch(outline) or sorted(letters) != offered or not words.are_harmless(run_on):
        raise Unreadable("not-an-order" if letters else "no-letter")
    return [letters]
