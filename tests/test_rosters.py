"""Class lists as people save them, and a paper for each student."""

import csv
import json
import zipfile
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest

from lstm_sym.errors import InputError
from lstm_sym.files import read_table
from lstm_sym.people.roster import read_roster

CLASS = {"007": "José Müller", "13520002": "Ani Wijaya"}
SMALL = ("--seed", 1, "--count", 2, "--topic", "parameters", "--format", "md")


def names(tmp_path, content):
    """Text or bytes make a CSV file, and rows a workbook."""
    path = tmp_path / ("class.xlsx" if isinstance(content, list) else "class.csv")
    if isinstance(content, list):
        book = openpyxl.Workbook()
        for row in content:
            book.active.append(row)
        book.save(path)
    else:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return {student: details.name for student, details in read_roster(path).items()}


LISTS = {
    "excel": "\ufeffsep=;\r\nNIM;Nama\r\n'007;José Müller\r\n;\r\n13520002,0;Ani Wijaya\r\n",
    "utf-16": "id\tname\n007\tJosé Müller\n13520002\tAni Wijaya\n".encode("utf-16"),
    "windows-1252": "id,name\n007,José Müller\n13520002,Ani Wijaya\n".encode("cp1252"),
    "pasted": 'id,name\n"=""007""",\u200eJosé\xa0Müller\n"13,520,002\u200b",Ani Wijaya,\n```\n',
    "registrar": """DAFTAR HADIR MAHASISWA;;;
Mata kuliah;: Deep Learning;;
No;N I M;Nama Mahasiswa;Kelas
(1);(2);(3);(4)
1;007;José Müller;K1
2;13520002;Ani Wijaya;K1
3;;;
Jumlah;2;;
;;Bandung, 2 Januari 2027;
;Mengetahui,;Dosen Pengampu;
;Dr. Sri Rahayu;Dr. Budi, M.T.;
;NIP. 19750101;NIP. 19800101;
""",
    "total": "id,name\n007,José Müller\n13520002,Ani Wijaya\nTotal,2\n,Lecturer\n,Dr Smith\n",
    "moodle": """"First name","Last name","ID number","Email address",Groups
José,Müller,007,j@example.org,K1
Ani,Wijaya,13520002,a@example.org,
""",
    "canvas": """Student,ID,SIS User ID,SIS Login ID,Section,Quiz 1 (55)
,,,,,Manual Posting
    Points Possible,,,,,10.00
José Müller,51,007,jm,K1,
Ani Wijaya,52,13520002,aw,K1,
"Student, Test",99,,4f2a,K1,
""",
    "two lists": "NIM,Nama\n007,José Müller\n\nKelas: K2\nNama,NIM,Kelas\nAni Wijaya,13520002,K2\n",
    "workbook": [["Class list"], [], ["No", "NIM", "Nama"], [1, "007", "José Müller"], [2, 13520002.0, "Ani Wijaya"]],
}


@pytest.mark.parametrize("kind", LISTS)
def test_a_list_reads_as_the_clean_one(tmp_path, kind):
    assert names(tmp_path, LISTS[kind]) == CLASS


def test_an_id_column_that_nobody_filled_gives_way(tmp_path):
    moodle = "First name,Surname,ID number,Email address\nAni,Wijaya,,a@example.org\n"
    assert names(tmp_path, moodle) == {"a@example.org": "Ani Wijaya"}


@pytest.mark.parametrize("name", ["Ani ✓", "≈", "Nguyễn", "王伟", "O’Neil", "#1 $x$", "A_B & C", "Nip Tran", "Page 1"])
def test_a_name_stays_as_written(tmp_path, name):
    assert names(tmp_path, f"name,id\n{name},1\n") == {"1": name}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,name\n1,Ani\n,Budi\n1,Cici\n", "row 3: the id is empty; row 4: the id 1 is already in row 2"),
        ("id,name\nabc,Ani\nABC,Budi\n", "row 3: the id ABC is already in row 2"),
        ("No,NIM,Nama\n1,101,Ani\nKelas: K2\n2,,Budi\n", "row 4: the id is empty"),
        ("id,name,class\n1,Ani,K1\n,,K2\nKelas: K2\n,Budi,K2\n", "row 5: the id is empty"),
        ("id,name\n1,Ani\nbring a calculator\n", "row 3: 'bring a calculator' has no name"),
        ("id,name\n1.35E+07,Ani\n", "row 2: the id 1.35E+07 lost its digits"),
        ([["id", "name"], [197501012005011001, "Ani"]], "row 2: the id 1.97501012005011e+17 lost its digits"),
        ([["id", "name"], [datetime(2027, 1, 2), "Ani"]], "row 2: the id 2027-01-02 00:00:00 lost its digits"),
        ([["id", "name"], ["#REF!", "Ani"]], "row 2: the id is #REF!, a formula with no result"),
        ("id,name\n1,#N/A\n", "row 2: the name is #N/A"),
        ('id,name\n101,"Ani\n102,Budi\n', "row 2: a quotation mark is not closed"),
        ('id,name\n101,"Ani\n102,Budi"\n', "row 2: a quotation mark is not closed, and takes in the row of 102"),
        ("id,name\n1,Wijaya, Ani\n", "row 2: has more cells than the header"),
        ("NIM,Nama,NIM,Nama\n1,Ani,2,Budi\n", "two columns are headed 'NIM'"),
        ("1,Ani\n", "has no header row"),
        (b"PK\x03\x04 cut short", "is not a readable .xlsx"),
        pytest.param("id,name\n" + "1,Ani\n" * 30_000, "has more than 20,000 rows", id="huge"),
    ],
)
def test_a_doubtful_list_is_refused_with_the_place(tmp_path, content, message):
    with pytest.raises(InputError, match=r"class\.(csv|xlsx): ") as raised:
        names(tmp_path, content)
    assert message in str(raised.value)


def test_a_zip_bomb_is_not_opened(tmp_path):
    with zipfile.ZipFile(tmp_path / "bomb.xlsx", "w", zipfile.ZIP_DEFLATED) as bomb:
        bomb.writestr("xl/worksheets/sheet1.xml", b"<c/>" * 2_000_000)
    with pytest.raises(InputError, match="unpacks to 8 MB"):
        read_roster(tmp_path / "bomb.xlsx")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.json", '{"x": 1, "x": 2}', "the key 'x' is given twice"),
        ("a.toml", "x = 1\ry = “a”\r", r"line 2, column 5\); retype the curly quotation marks"),
        ("a.toml", "x =\xa01\n", "retype the no-break space"),
    ],
)
def test_a_typed_file_names_what_is_hard_to_see(tmp_path, name, text, message):
    (tmp_path / name).write_bytes(text.encode())
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / name)


def papers(cli, folder, ids):
    Path("class.csv").write_text("id,name\n" + "".join(f"{each},Student {each}\n" for each in ids))
    made = cli("generate", "--roster", "class.csv", *SMALL, "--out", folder)
    assert made.exit_code == 0, made.output
    return handed_out(folder)


def handed_out(folder):
    return {file.name: file.read_bytes() for file in Path(folder, "students").iterdir()}


def test_ids_neither_escape_the_folder_nor_collide(cli):
    files = papers(cli, "quiz", ["../x", "a/b", "a_b", "a\\b", "CON", ".."])
    assert len({name.lower() for name in files}) == 6
    assert sorted(each.name for each in Path().iterdir()) == ["class.csv", "quiz"]


def test_reordering_the_list_changes_no_paper(cli):
    assert papers(cli, "one", ["101", "102", "103"]) == papers(cli, "other", ["103", "101", "102"])


def test_a_late_student_changes_no_other_paper(cli):
    before, with_all = papers(cli, "quiz", ["101", "103"]), papers(cli, "all", ["101", "102", "103"])
    assert cli("add", "quiz", "--roster", "class.csv").exit_code == 0
    assert handed_out("quiz") == before | {"sheet-102.md": with_all["sheet-102.md"]}
    sheets = [json.loads(Path(each, "teacher/quiz.json").read_bytes())["sheets"] for each in ("quiz", "all")]
    assert sorted(sheets[0], key=lambda sheet: sheet["id"]) == sheets[1]


def test_300_students_are_each_marked_against_their_own_paper(cli):
    ids = [f"{number:05}" for number in range(1, 301)]
    assert len(papers(cli, "quiz", ids)) == 300
    keys = {
        sheet["id"]: {part["id"]: part["answer"] for exercise in sheet["exercises"] for part in exercise["parts"]}
        for sheet in json.loads(Path("quiz/teacher/quiz.json").read_bytes())["sheets"]
    }
    assert len({str(key) for key in keys.values()}) > 100
    with Path("responses.csv").open("w", newline="") as file:
        # Backwards, and with the zeros lost.
        csv.writer(file).writerows(
            [["NIM", *keys["00001"]], *([int(each), *keys[each].values()] for each in ids[::-1])]
        )
    marks = json.loads(cli("check", "quiz", "responses.csv", "--json").stdout)
    assert marks["notices"] == []
    assert sorted((each["student"], each["sheet"]) for each in marks["students"]) == [(each, each) for each in ids]
    assert {part["status"] for each in marks["students"] for part in each["parts"].values()} == {"correct"}
