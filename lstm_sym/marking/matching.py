"""Whose paper each row is. Nobody is marked against a guessed sheet."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from lstm_sym.marking.responses import Notice, Submission
from lstm_sym.people.ids import IdFinder, loose_id
from lstm_sym.quiz.stored import Sheet


@dataclass(frozen=True)
class Paper:
    student: str
    name: str
    sheet: Sheet
    submissions: list[Submission]


def match(sheets: Sequence[Sheet], submissions: Sequence[Submission], notices: list[Notice]) -> list[Paper]:
    by_id = {sheet.id: sheet for sheet in sheets}
    roster = [sheet.id for sheet in sheets if sheet.student]
    enrolled, sheet_ids, spellings = IdFinder(roster), IdFinder(by_id), _spellings(submissions)
    rows: dict[str, list[Submission]] = defaultdict(list)
    for row in submissions:
        if row.student:
            rows[enrolled.find(row.student) or spellings[row.student]].append(row)
        else:
            notices.append(
                Notice("unknown-student", "", f"{row.place}: not marked: {row.fault or 'it has no student id'}")
            )
    papers = []
    for student, own in rows.items():
        is_enrolled = student in by_id and by_id[student].student is not None
        # A row left as the blank file had it does not contradict the one with the answers.
        answered = [row for row in own if row.sheet and any(row.cells.values())]
        written = {row.sheet for row in answered or own if row.sheet}
        named = {
            sheet_ids.find(each)
            or sheet_ids.find(re.sub(r"(?i)^(sheet|version|paper|versi|lembar|paket|kode|tipe)( soal)?:? ", "", each))
            for each in written
        }
        named = named or ({student} if is_enrolled else {sheets[0].id} if len(sheets) == 1 and not roster else set())
        if len(named) != 1 or None in named:
            notices.append(_unmatched(student, own, written, bool(roster)))
            continue
        sheet = by_id[named.pop() or ""]
        listed = by_id[student].student if is_enrolled else None
        if sheet.student and sheet.id != student:
            notices.append(
                Notice(
                    "unknown-sheet",
                    student,
                    f"{own[0].place}: {student} is marked on the paper of {sheet.id}, as the row says",
                )
            )
        elif roster and not is_enrolled:
            notices.append(
                Notice(
                    "unknown-student", student, f"{own[0].place}: {student} is not on the roster; marked on {sheet.id}"
                )
            )
        papers.append(
            Paper(student, listed.name if listed else next((row.name for row in own if row.name), ""), sheet, own)
        )
    notices += [
        Notice("missing-student", each, f"{each} is on the roster but in no responses file")
        for each in roster
        if each not in rows
    ]
    return papers


def _unmatched(student: str, rows: Sequence[Submission], written: set[str], has_roster: bool) -> Notice:
    if written:
        named = " and ".join(repr(each[:40]) for each in sorted(written))
        cause = f"the sheet is given as {named}, which is not one sheet of this quiz"
    elif has_roster:
        return Notice("unknown-student", student, f"{rows[0].place}: not marked: {student} is not on the roster")
    else:
        cause = "this quiz has several versions, so a 'sheet' column must say which one"
    return Notice("unknown-sheet", student, f"{rows[0].place}: {student} is not marked: {cause}")


def _spellings(submissions: Sequence[Submission]) -> dict[str, str]:
    """007 in one file and 7 in another are one student, unless some file has both."""
    forms: dict[str, dict[object, set[str]]] = defaultdict(lambda: defaultdict(set))
    for row in submissions:
        forms[loose_id(row.student)][row.file].add(row.student)
    found: dict[str, str] = {}
    for by_file in forms.values():
        every = sorted(set().union(*by_file.values()), key=lambda each: (-len(each), each))
        are_distinct = any(len({each.casefold() for each in spelt}) > 1 for spelt in by_file.values())
        found |= {each: each if are_distinct else every[0] for each in every}
    return found
