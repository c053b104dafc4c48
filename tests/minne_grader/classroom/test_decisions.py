"""What a person decided stands, and every row adds up."""

import csv
import sqlite3
import zipfile
from contextlib import closing
from datetime import datetime

import pytest

from minne_grader.disk import zipped
from tests.support import NAMES, first_lesson, gradebook, override

RIGHT, SLIP, PDF = first_lesson(), first_lesson("live-at-expiry"), {"a.pdf": b""}
TIMED = "Minne_{id}_attempt_2027-03-06-10-00-00_{file}"
MOODLE = "{id}_assignsubmission_file/{file}"
POLICY = 'timezone = "UTC"\ndue = 2027-03-04\n[late]\npercent_per_day = 10\n'
WORKSHEET = """Identifier,Full name,Grade,Maximum grade,Last modified (submission),Feedback comments
Participant 7,Cia Prov,,15,"Friday, 5 March 2027, 9:00 AM",Seen.
Participant 8,Dan Prov,,15,"Thursday, 4 March 2027, 9:00 AM",
"""


@pytest.mark.parametrize("how", ["mend", "by hand"])
def test_a_decision_outlives_any_download_and_a_new_attempt_asks_for_a_look(how, course):
    course.download({"a": SLIP, "b": SLIP})
    course.mend("a") if how == "mend" else course.by_hand("a", RIGHT)
    course.download({"a": SLIP, "b": SLIP})
    assert course.row("a", "total", "status") == [15, "graded"]
    course.download({"a": PDF, "b": SLIP})
    assert course.row("a", "total", "status") == [15, "needs_review"]
    assert "attempt 3 came after your decision" in course("review")
    assert "Nothing needs your review" in course("review", "a", "--accept")
    course("review", "a", "--attempt", 1)
    assert course.row("a", "total", "status") == [14, "graded"]


def test_a_total_for_one_who_is_not_graded(course):
    course.download({"a": PDF, "b": PDF})
    course("review", "a", "--total", 9.5, "--passed", "yes", "--comment", "Read **by eye**.")
    assert "Nothing needs your review" in course("review", "b", "--accept")
    course("grade", "--again")
    assert course.row("a", "status", "score", "total", "review") == ["graded", None, 9.5, []]
    assert course.row("b", "status", "total", "review") == ["not_graded", None, []]
    page = (course.root / "feedback/a.html").read_text()
    assert "9.5 / 15" in page and "<strong>by eye" in page and "ask for the notebooks" not in page
    (course.root / "minne.toml").write_text("[points]\nstep1 = 30")
    assert "out of 15, and now it is 30" in course("grade")
    course("review", "a", "--undo")
    assert course.row("a", "status", "total") == ["not_graded", None]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("aa --accept", "Did you mean a?"),
        ("--accept", "Say whom"),
        ("a --total 16", "from 0 to 15"),
        ("a --total nan", "from 0 to 15"),
        ("a --attempt 0", "from 1 to 1"),
        ("a --version x", "Here: none"),
        ("a --undo", "no decision"),
    ],
)
def test_a_bad_answer_changes_nothing(arguments, words, course):
    course.download({"a": SLIP, "b": SLIP})
    before = (course.root / ".minne/ledger.db").read_bytes()
    assert words in course("review", *arguments.split(), code=1)
    assert (course.root / ".minne/ledger.db").read_bytes() == before


def test_either_version_of_a_notebook_can_be_chosen(course):
    both = {"lab.zip": zipped({"one.ipynb": SLIP[NAMES[1]], "two (1).ipynb": RIGHT[NAMES[1]]})}
    course.download({"a": both, "b": SLIP})
    assert "--version='lab.zip/two (1).ipynb'" in course("review")
    for name, total in (("two (1).ipynb", 15), ("lab.zip/one.ipynb", 14)):
        course("review", "a", "--version", name)
        assert course.row("a", "total", "status") == [total, "graded"]
        course("review", "a", "--undo")


def test_every_row_adds_up(course):
    (course.root / "minne.toml").write_text(POLICY)
    course.download({"a": SLIP, "b": SLIP}, name=TIMED)
    for id in "ab":
        override(course.root, id, "1.3", 1)
    course("review", "b", "--total", 12, "--comment", "=1+1")
    with (course.root / "grades.csv").open(encoding="utf-8-sig") as file:
        a, b = csv.DictReader(file)
    parts = "score override_points written late_penalty adjustment total".split()
    assert [[float(row[part]) for part in parts] for row in (a, b)] == [
        [14, -4, 0, 2, 0, 8],
        [14, -4, 0, 2, 4, 12],
    ]
    assert b["comments"] == "'=1+1"
    assert course.row("b", "overrides", "comments") == [{"1.3": 1}, ["=1+1"]]
    for page in ("report.html", "feedback/b.html"):
        text = (course.root / page).read_text()
        assert all(part in text for part in ("−4", "−2", "+4", "=1+1"))


def test_a_due_date_from_formgrader_stands_until_the_settings_change(course):
    (course.root / "minne.toml").write_text(POLICY)
    course.download({"a": RIGHT}, name=TIMED)
    with gradebook(course.root) as book:
        book.find_assignment("minne").duedate = datetime(2027, 3, 7)
        book.db.commit()
    assert "formgrader's, 2027-03-07 00:00 UTC" in course("grade")
    assert course.row("a", "total") == [15]
    (course.root / "minne.toml").write_text(POLICY.replace("03-04", "03-05"))
    assert "now as minne.toml has it" in course("grade")
    assert course.row("a", "total") == [13.5]


def test_a_worksheet_gives_the_times_and_gets_marks_and_comments(course):
    (course.root / "minne.toml").write_text(POLICY)
    course.download({"Cia Prov_7": SLIP, "Dan Prov_8": SLIP}, name=MOODLE)
    course.mend("7")
    course("grade")
    sheet = course.file("sheet.csv", WORKSHEET.encode())
    course("export", "--into", sheet)
    with (course.home / "sheet-filled.csv").open() as file:
        _, cia, dan = csv.reader(file)
    assert (cia[2], dan[2]) == ("13.50", "14.00")
    assert cia[-1] == "Seen.<br>[Minne: 13.5 of 15.<br>lesson 1: 15/15, late: -1.5]"

    # Dan's first hand-in was on time, and must not get the time of his second.
    sheet.write_text(WORKSHEET.replace("Thursday, 4", "Saturday, 6"))
    assert "Dan Prov (8) handed in again" in course("grade", "--times", sheet)
    assert course.row("8", "total") == [14]
    course.download({"Cia Prov_7": SLIP, "Dan Prov_8": RIGHT}, "--times", sheet, name=MOODLE)
    assert [course.row(id, "total", "status") for id in "78"] == [[13.5, "graded"], [12, "graded"]]


def test_an_export_that_matches_nobody_fails(course):
    course.download({"hp-cia": RIGHT, "dan": SLIP})
    book = course.file("b.csv", b"Student,ID,SIS Login ID,Section,Minne (1)\nP,1,cia,A,\n")
    assert "has a hand-in and no row" in course("export", "--into", book, code=1)
    assert not (course.home / "b-filled.csv").exists()
    assert "Wrote 1 marks" in course("export", "--into", book, "--drop-prefix", "hp-")


def test_an_ordinary_hand_in_causes_no_note(course):
    course.download({id: {"minne-hand-in.zip": zipped(RIGHT)} for id in "ab"})
    assert course.row("a", "notes") == [[]]


def test_a_class_without_the_downloads_names_gets_them_from_the_same_download(course):
    students, name = {"prova_41_801": RIGHT, "provb_42_802": SLIP}, "{id}_{file}"
    course.download(students, name=name)
    with closing(sqlite3.connect(course.root / ".minne/ledger.db")) as ledger, ledger:
        ledger.execute("UPDATE events SET body = json_remove(body, '$.filed_as')")
    packed = course.home / "f.zip"
    assert "grade the download again" in course("export", "--feedback", packed, code=1)
    assert "2 were unchanged" in course.download(students, name=name)
    course("export", "--feedback", packed)
    with zipfile.ZipFile(packed) as archive:
        assert "this code gave" in archive.read(f"provb_42_802_{NAMES[1]}").decode()
