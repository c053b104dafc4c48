"""A name is surely a person's, only like theirs, or nobody's. Any column may tell."""

import unicodedata

import pytest

from minne_grader.lms.gradebook import Grade, fill_in
from minne_grader.lms.matching import match_rows, resemblances
from minne_grader.lms.model import Person, Student
from minne_grader.lms.roster import as_student, read_roster

PEOPLE = [
    Person({"login": "nova", "school": "710004", "email": "cek@example.edu"}, "Cleo Ek"),
    Person({"login": "bsather"}, "Bjørn Sæther"),
]
CANVAS = """Student,ID,SIS Login ID,Section,Minne (7)
"Sample, Alva",4101,asample,A,
"Ek, Cleo",4102,cek,A,
"""
GITHUB = b"""identifier,github_username,github_id,name
"Sample, Alva",alvas,7001,Alva S
"Ek, Cleo",kitefan,7003,
"Fors, Dag",,,
"""


@pytest.mark.parametrize(
    "name",
    [
        *("NOVA", "minne-nova", "nova_lab1", "nova (2)", "cek", "Ek_Cleo_nova", "Ek, Cleo(nova)"),
        *("Cleo Ek - my essay", "710004_anything", "cek@example.edu_3_handin"),
    ],
)
def test_a_sure_name(name):
    assert match_rows([Student(name)], PEOPLE)[0] == {0: 0}
    assert resemblances([Student(name)], PEOPLE) == {}


@pytest.mark.parametrize(
    "name",
    [
        *("nova-dev", "nova-test", "nova2", "nova-2", "novadev", "no-va", "nvoa", "Nova Lind"),
        *("Cleo Ek-Berg", "Cleo", "Ek, Cleo(cek2)", "cek@example.edu.org", "710004_bsather_x"),
    ],
)
def test_a_near_name_gets_no_row_and_is_told_how_to_settle_it(name):
    matched, notes = match_rows([Student(name)], PEOPLE)
    assert matched == {} and "Cleo Ek (nova)" in notes[0]
    assert "only resembles" in notes[0] and "--roster" in notes[0] and "--is" in notes[0]
    assert 0 in resemblances([Student(name)], PEOPLE)[0]


def test_only_the_names_of_folders_resemble():
    students = [Student("zed"), Student("nova-dev", source="Blackboard"), Student("Bj¿rn S¾ther")]
    assert resemblances(students, PEOPLE) == {2: [1]}


def test_a_part_of_the_class_shares_no_more_than_the_whole():
    near = [Student("nova-dev"), Student("bsather-dev")]
    assert match_rows(near, PEOPLE)[0] == {0: 0, 1: 1}
    assert match_rows(near, PEOPLE, classmates=[*near, Student("zed")])[0] == {}


@pytest.mark.parametrize(
    "roster",
    [
        GITHUB,
        GITHUB.replace(b"identifier", b"Vem"),
        b"Konto,github_username\nasample,alvas\ncek,kitefan\n",
        b"Name,Konto,GitHub\nAlva S,asample,alvas\nC,cek,kitefan\n",
    ],
)
def test_any_column_leads_from_a_folder_to_the_gradebook(roster):
    people = read_roster(roster)[0]
    assert match_rows([Student("hw-alvas"), Student("hw-kitefan")], people)[0] == {0: 0, 1: 1}
    marks = [Grade(as_student(person), 10 + at, 15) for at, person in enumerate(people)]
    rows = fill_in(CANVAS.encode(), marks).data.decode().splitlines()
    assert [row[-5:] for row in rows[1:]] == ["10.00", "11.00"]


def test_a_roster_finds_its_own_people_again():
    students = [as_student(person) for person in read_roster(GITHUB)[0]]
    assert [student.id for student in students] == ["alvas", "kitefan", "Fors, Dag"]
    linked = read_roster(GITHUB.replace(b'Dag",,,', b'Dag",dagf,7004,Dag F'))[0]
    assert match_rows(students, linked)[0] == {0: 0, 1: 1, 2: 2}


def test_everyone_without_an_account_is_kept():
    text = "identifier,github_username\nS1001,\nÖberg Bo,\nS1003,nova\n"
    people = read_roster(unicodedata.normalize("NFD", text).encode())[0]
    assert [as_student(person).id for person in people] == ["S1001", "Öberg Bo", "nova"]


def test_a_column_about_others_or_about_marks_knows_nobody():
    text = b"id,partner,tutor,quiz,day,note\nalva,bo,Eva Prov,7,2027-03-04,late\n"
    text += b"bo,alva,Eva Prov,8,2027-03-05,\ncia,,Dan Prov,9,2027-03-06,\n"
    ids = [[*person.ids.values()] for person in read_roster(text)[0]]
    assert ids == [["alva"], ["bo"], ["cia"]]


@pytest.mark.parametrize("header", ["id,name,seat", "id,name,topic"])
def test_a_seat_that_passes_on_takes_no_work_along(header):
    (before,), _ = read_roster(f"{header}\nalva,Alva Prov,A12\n".encode())
    after, _ = read_roster(f"{header}\nbo,Bo Prov,A12\n".encode())
    assert match_rows([as_student(before)], after)[0] == {}


@pytest.mark.parametrize("header", ["id,name\r", ""])
@pytest.mark.parametrize(
    ("name", "encoding", "is_read"),
    [("Bjørn Sæther", "mac-roman", False), ("Анна Проба", "cp1251", False)]
    + [("Bjørn Sæther", encoding, True) for encoding in ("cp1252", "utf-8")],
)
def test_a_guessed_encoding_is_named_where_a_name_then_fails(header, name, encoding, is_read):
    people, _ = read_roster(f"{header}s1,{name}\rs2,Bo Lind\r".encode(encoding))
    matched, notes = match_rows([Student(name), Student("s2")], people)
    assert (0 in matched) == is_read
    assert any("CSV UTF-8" in note for note in notes) != is_read
