"""Finding the columns that say who a row is about."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lstm_sym.people.ids import NOBODY, clean_text
from lstm_sym.spreadsheets.grids import Grid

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


class People(NamedTuple):
    """Each is a column's place, or None."""

    id: int | None
    name: list[int]
    group: int | None
    room: int | None
    sheet: int | None
    time: int | None

    def name_in(self, row: Sequence[str]) -> str:
        return clean_text(" ".join(row[place] for place in self.name))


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
        title if place == headed.time or any(row[place].lower() not in NOBODY for _, row in grid.rows) else ""
        for place, title in enumerate(header)
    ]
    used = people_columns(filled)
    if headed.id is not None and any(row[headed.id].lower() in NOBODY[1:] for _, row in grid.rows):
        return headed._replace(id=used.id, name=used.name)
    # With its ids missing, the names under Canvas's "Student" must not stand in for them.
    is_usable = used.id is not None and used.id not in headed.name
    return headed._replace(id=used.id if is_usable else headed.id, name=used.name or headed.name)
