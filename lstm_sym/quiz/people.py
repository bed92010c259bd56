"""Finding the columns that say who a row is about, and comparing students' ids."""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lstm_sym.errors import InputError

# From the surest heading to the least sure. Canvas's own ID and a form's row number are both "ID".
_ID = (
    r".*\b(?:nim|nrp|npm|nis|student (?:id|number|no|nr)|studentid|id number|idnumber|sis user id|matric\w*)\b.*"
    r"|(?:no|nomor) (?:induk|mahasiswa|id)\b.*|id mahasiswa",
    r"sis login id|username|user id|login id",
    r"id",
    r"student|mahasiswa",
    r"e ?mail(?: address)?|alamat (?:e ?mail|surel)",
)
_NAME = (r"(?:full|student|your) name|nama (?:lengkap|mahasiswa|anda)\b.*", r"(?:name|nama)\d?", r"student|mahasiswa")
_FIRST_NAME, _LAST_NAME = (
    (r"(?:first|given) ?name|nama depan",),
    (r"(?:last|family|sur) ?name|nama (?:belakang|akhir)",),
)
_GROUP, _ROOM = (r"class|kelas|section|groups?|grup|kelompok",), (r"room|ruang(?:an)?(?: ujian)?",)
_SHEET = (
    r"(?:your )?(?:sheet|version|paper)(?: id| code| letter)?"
    r"|versi(?: soal)?|(?:kode |paket |lembar |tipe )soal|paket|lembar",
)
_FORM_TIMES = (
    r"completion time|waktu (?:selesai|penyelesaian)",
    r"timestamp|stempel waktu|cap waktu|start time|waktu mulai",
)
# What a form adds beside each question.
FORM_EXTRA = re.compile(
    r"(?:points|feedback|poin|umpan balik) - .*|.*\[(?:score|feedback|skor|masukan)\]", re.IGNORECASE | re.DOTALL
)


class People(NamedTuple):
    """Each is a column's place, or None."""

    id: int | None
    name: list[int]
    group: int | None
    room: int | None
    sheet: int | None
    time: int | None

    def name_in(self, row: Sequence[str]) -> str:
        return " ".join(" ".join(row[place] for place in self.name).split())


def people_columns(header: Sequence[str]) -> People:
    titles = [
        "" if FORM_EXTRA.fullmatch(title) else " ".join(re.findall(r"[^\W_]+", title[:80].lower())) for title in header
    ]

    def find(patterns: Sequence[str], but: Sequence[int | None] = ()) -> int | None:
        matches = (place for pattern in patterns for place, title in enumerate(titles) if re.fullmatch(pattern, title))
        return next((place for place in matches if place not in but), None)

    time = find(_FORM_TIMES)
    is_microsoft_form = find(_FORM_TIMES[:1]) is not None and titles[0] == "id"
    student = find(_ID, [0] if is_microsoft_form else [])
    names = [find(_FIRST_NAME), find(_LAST_NAME)]
    names = [find(_NAME, [student])] if None in names else names
    return People(
        student, [place for place in names if place is not None], find(_GROUP), find(_ROOM), find(_SHEET), time
    )


def student_id(cell: str) -> str:
    """Without what spreadsheets add to keep it text, or leave when it was a number."""
    text = " ".join(unicodedata.normalize("NFC", cell).split())
    text = re.sub(r'^="(.*)"$', r"\1", text).lstrip("'’")
    if re.fullmatch(r"\d[.,]?\d*e\+\d+", text, re.IGNORECASE):
        raise InputError(
            f"the id {text} lost its digits in a spreadsheet; format that column as text and type it again"
        )
    if len(text) > 100 or not text.isprintable():
        raise InputError("the id is longer than 100 characters, or holds a control character")
    return re.sub(r"^(\d+)[.,]0{1,2}$", r"\1", text)


def loosely(student: str) -> str:
    """The same for ids that differ only in case, or in what a spreadsheet does to a number."""
    digits = re.sub(r"(?<=\d)[., ](?=\d{3}(?:[., ]|$))", "", student)
    return digits.lstrip("0") if digits.isdigit() else student.casefold()


def file_stem(student: str) -> str:
    """Safe in any file system, and different for different ids."""
    if re.fullmatch(r"[A-Za-z0-9]+(?:[-_.][A-Za-z0-9]+)*", student):
        return student
    return f"{re.sub(r'[^A-Za-z0-9]+', '_', student)[:40]}--{hashlib.sha256(student.encode()).hexdigest()[:10]}"


class Finder:
    """Finds an id as written, or else the only one that it could be."""

    def __init__(self, ids: Iterable[str]) -> None:
        self._alike: dict[str, list[str]] = defaultdict(list)
        for each in dict.fromkeys(ids):
            self._alike[loosely(each)].append(each)

    def find(self, written: str) -> str | None:
        alike = self._alike.get(loosely(written), [])
        return written if written in alike else alike[0] if len(alike) == 1 else None


def in_natural_order(text: str) -> list[str]:
    """K2 before K10."""
    return [piece.zfill(30) if piece.isdigit() else piece for piece in re.split(r"([0-9]+)", text.casefold())]
