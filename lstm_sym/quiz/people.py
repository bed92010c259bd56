"""Finding the columns that say who a row is about, and comparing students' ids."""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lstm_sym.errors import InputError
from lstm_sym.quiz.spreadsheets import Grid

_NUMBER = (
    r"n ?i ?m|n ?r ?p|n ?p ?m|nisn?|studentid|id ?number|sis user id|matric\w*"
    r"|(?:student(?: s)?|roll|registration|reg|candidate) (?:id|number|no|nr)"
    r"|(?:no|nomor|id) (?:induk|pokok|mahasiswa|mhs|peserta|id)"
)
# From the surest heading to the least sure. Canvas's own ID and a form's row number are both "ID".
_LOGIN = r"sis login id|username|user id|login id|nama pengguna"
_EMAIL = r"e ?mail(?: address)?|alamat (?:e ?mail|surel)"
_ID = (_NUMBER, rf"(?!nam[ae]\b).*\b(?:{_NUMBER})\d?\b.*", _LOGIN, r"(?:your )?id\d?", r"student|mahasiswa", _EMAIL)
# What a form asked for comes before the account that it recorded.
_FORM_ID = (*(pattern for pattern in _ID if pattern != _LOGIN), _LOGIN)
_NAME = (
    r"(?:full|student(?: s)?|(?:what is )?your(?: full)?) ?name|name of (?:the )?student"
    r"|nama (?:lengkap|mahasiswa|mhs|siswa|peserta|anda)\b.*",
    r"(?:name|n ?a ?m ?a)\d?",
    r"student|mahasiswa",
    r"nam[ae] (?:sesuai|as)\b.*",
)
_FIRST_NAME, _LAST_NAME = (
    (r"(?:first|given) ?name|nama depan",),
    (r"(?:last|family|sur) ?name|nama (?:belakang|akhir)",),
)
_GROUP, _ROOM = (r"class|kelas|section|groups?|grup|kelompok",), (r"room|ruang(?:an)?(?: ujian)?",)
_SHEET = (
    r"(?:your )?(?:sheet|version|paper)(?: id| code| letter)?"
    r"|versi(?: soal)?|(?:kode |paket |lembar |tipe )soal|paket|lembar",
    r"(?:which|what) (?:sheet|version|paper)\b.*|(?:sheet|version|versi|(?:kode|paket|lembar|tipe) soal) .*",
)
_FORM_TIMES = (
    r"completion time|waktu (?:selesai|penyelesaian)",
    r"timestamp|stempel waktu|cap waktu|start time|waktu mulai",
)
# What a form adds beside each question.
FORM_EXTRA = re.compile(
    r"(?:points|feedback|poin|umpan balik) [-–] .*|.*\[(?:score|feedback|skor|nilai|masukan|umpan balik)\]",
    re.IGNORECASE | re.DOTALL,
)
# What Microsoft Forms records for everyone who did not sign in.
_NOBODY = ("", "anonymous", "anonim")
# Copying from a web page or a chat brings these along unseen.
_INVISIBLE = re.compile("[\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_ERROR_CELL = re.compile(r"#(?:N/A|[A-Z/0]+[!?]|#+)|Err:\d+|=.*[A-Z].*")


class People(NamedTuple):
    """Each is a column's place, or None."""

    id: int | None
    name: list[int]
    group: int | None
    room: int | None
    sheet: int | None
    time: int | None

    def name_in(self, row: Sequence[str]) -> str:
        return tidy(" ".join(row[place] for place in self.name))


def people_columns(header: Sequence[str]) -> People:
    titles = [
        "" if FORM_EXTRA.fullmatch(title) else " ".join(re.findall(r"[^\W_]+", title[:80].lower())) for title in header
    ]

    def find(patterns: Sequence[str], but: Sequence[int | None] = ()) -> int | None:
        matches = (place for pattern in patterns for place, title in enumerate(titles) if re.fullmatch(pattern, title))
        return next((place for place in matches if place not in but), None)

    time = find(_FORM_TIMES)
    is_microsoft_form = time is not None and titles[0] == "id" and find([r"timestamp"]) is None
    student = find(_ID if time is None else _FORM_ID, [0] if is_microsoft_form else [])
    names = [find(_FIRST_NAME), find(_LAST_NAME)]
    names = [find(_NAME, [student])] if None in names else names
    return People(
        student, [place for place in names if place is not None], find(_GROUP), find(_ROOM), find(_SHEET), time
    )


def people_in(grid: Grid, header: Sequence[str]) -> People:
    """Passes over a column that nobody filled, such as Moodle's ID number, if another says who each row is."""
    headed = people_columns(header)
    filled = [
        title if place == headed.time or any(row[place].lower() not in _NOBODY for _, row in grid.rows) else ""
        for place, title in enumerate(header)
    ]
    used = people_columns(filled)
    if headed.id is not None and any(row[headed.id].lower() in _NOBODY[1:] for _, row in grid.rows):
        return headed._replace(id=used.id, name=used.name)
    # With its ids missing, the names under Canvas's "Student" must not stand in for them.
    is_usable = used.id is not None and used.id not in headed.name
    return headed._replace(id=used.id if is_usable else headed.id, name=used.name or headed.name)


def tidy(cell: str) -> str:
    return " ".join(_INVISIBLE.sub("", cell).split())


def intact(what: str, text: str, longest: int) -> str:
    if len(text) > longest or re.search(r"[\x00-\x1f\x7f-\x9f]", text):
        raise InputError(f"the {what} is longer than {longest} characters, or holds a control character")
    if _ERROR_CELL.fullmatch(text):
        raise InputError(f"the {what} is {text}, a formula with no result; type the {what} itself")
    return text


def student_id(cell: str) -> str:
    """Without what spreadsheets add to keep it text, or leave when it was a number."""
    text = re.sub(r'^=(?:"(.*)"|(\d+))$', r"\1\2", unicodedata.normalize("NFC", tidy(cell))).lstrip("'’ ")
    if re.fullmatch(r"\d(?:[.,]\d+e\+?|\d*e\+)\d+|\d{4}-\d\d-\d\d [\d:]{8}", text, re.IGNORECASE):
        raise InputError(
            f"the id {text} lost its digits in a spreadsheet; format that column as text and type it again"
        )
    text = re.sub(r"^([\d,]+)[.,]0{1,2}$", r"\1", intact("id", text, 100))
    if re.fullmatch(r"\d{1,3}(?:,\d{3})+", text):
        return text.replace(",", "")
    return "" if text.lower() in _NOBODY else text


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
