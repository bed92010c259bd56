"""One spelling for each student's id, across files that spell it differently."""

from collections import defaultdict
from collections.abc import Iterable

from lstm_sym.people.ids import loose_id


def one_spelling_each(files: Iterable[Iterable[str]]) -> dict[str, str]:
    """Maps each id to its fullest spelling: 007 in one file and 7 in another are one student.

    If some file has both they are two students, and every file is taken at its word.
    """
    spellings: dict[str, set[str]] = defaultdict(set)
    distinct = set()
    for ids in files:
        in_file: dict[str, str] = {}
        for student in ids:
            spellings[loose_id(student)].add(student)
            if in_file.setdefault(loose_id(student), student.casefold()) != student.casefold():
                distinct.add(loose_id(student))
    return {
        student: student if loose in distinct else min(alike, key=lambda each: (-len(each), each))
        for loose, alike in spellings.items()
        for student in alike
    }
