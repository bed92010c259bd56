"""Whether a name, as someone wrote it, is the name on the list."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from difflib import SequenceMatcher
from functools import cached_property, lru_cache

# How well a written word stands for a listed one.
_SAME_OR_SHORT, _MISSPELT = 1.0, 0.8
# How alike two spellings must be, by difflib's measure: Muhamad and Mohammad are 0.8, Dewi and Desi 0.75.
_ALIKE = 0.74
# Less than half of a name's words in common makes it someone else's.
LEAST_FIT = 0.4


@lru_cache(maxsize=16_384)
def name_words(name: str) -> tuple[str, ...]:
    """Its words without case, accents or order, so that "Müller, José" and "jose muller" are equal."""
    letters = "".join(each for each in unicodedata.normalize("NFKD", name[:200]) if not unicodedata.combining(each))
    return tuple(sorted(re.findall(r"[^\W_]+", re.sub("['’`]", "", letters.casefold()))))


def name_fit(written: str, listed: str) -> float:
    """From 0 to 1: the share of the shorter name's words that the other has, in full, in short or misspelt."""
    fewer, more = sorted((name_words(written), name_words(listed)), key=len)
    if not fewer or fewer == more or _run_together(written) == _run_together(listed):
        return 1
    return sum(max(_word_fit(word, other) for other in more) for word in fewer) / len(fewer)


def could_be_one_person(first: str, second: str) -> bool:
    """Whether no word of the shorter name is plainly missing from the other."""
    return name_fit(first, second) >= _MISSPELT


def _run_together(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _word_fit(first: str, second: str) -> float:
    short, long = sorted((first, second), key=len)
    if short == long or (short.isdigit() and long.isdigit() and int(short) == int(long)):
        return _SAME_OR_SHORT
    if not (short + long).isalpha():
        return 0
    if long.startswith(short) or (len(short) > 2 and short in long):  # M. for Muhammad, Tina for Agustina
        return _SAME_OR_SHORT
    is_contraction = short[0] == long[0] and re.match(".*".join(short), long) and not re.search("[aeiou]", short)
    if is_contraction or SequenceMatcher(None, short, long).ratio() >= _ALIKE:  # Mhd, or Mohamad
        return _MISSPELT
    return 0


class NameList:
    """The names on a roster, by id."""

    def __init__(self, names: Mapping[str, str]) -> None:
        self._names = names

    @cached_property
    def _by_word(self) -> dict[str, set[str]]:
        students = defaultdict(set)
        for student, name in self._names.items():
            for word in name_words(name):
                students[word].add(student)
        return students

    def with_every_word(self, written: str) -> list[str]:
        """The students whose names have each of these words."""
        groups = sorted((self._by_word.get(word, set()) for word in name_words(written)), key=len)
        return sorted(set.intersection(*groups)) if groups else []

    def exactly(self, written: str) -> list[str]:
        """The students of this very name."""
        return [each for each in self.with_every_word(written) if name_words(self._names[each]) == name_words(written)]

    def likeliest(self, written: str) -> list[str]:
        """The students whose names fit best, if any fits well."""
        if found := self.exactly(written) or self.with_every_word(written):
            return found
        # Searching by the rarest word that the list knows keeps a large class quick.
        sharing = min(filter(None, map(self._by_word.get, name_words(written))), key=len, default=set())
        return sorted(each for each in sharing if could_be_one_person(written, self._names[each]))

    def is_name_of(self, student: str, written: str) -> bool:
        """Whether this could be the student's own name, and is not more plainly a classmate's."""
        listed = self._names[student]
        if not name_words(listed) or name_words(written) in ((), name_words(listed), name_words(student)):
            return True
        fit = name_fit(written, listed)
        if fit < LEAST_FIT or self.exactly(written):
            return False
        return fit == 1 or all(name_fit(written, self._names[other]) <= fit for other in self.likeliest(written))
