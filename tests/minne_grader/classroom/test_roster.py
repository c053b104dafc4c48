"""The roster, groups, lateness and released lessons, as an instructor meets them."""

import csv
import io
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing

import openpyxl
import pytest

from minne_grader.disk import zipped
from minne_grader.engine.planting import notebooks_with
from tests.support import NAMES, first_lesson, results, starter

RIGHT, WRONG = first_lesson(), first_lesson("live-at-expiry")
LIST = "id,name,group\nalva,Alva Prov,\nbo,Bo Prov,\ncia,Cia Prov,\ndan,Dan Prov,\n"
CANVAS = """Student,ID,SIS Login ID,Section,Quiz (1),Minne (2)
    Points Possible,,,,5,15
"Prov, Alva",4101,alva,A,4,
"Prov, Bo",4102,bo,A,3,
"""
WORKSHEET = """Identifier,Full name,Status,{}Grade,Maximum Grade,Last modified (submission),\
Last modified (grade)
Participant 71,Alva Prov,"{}",{},15,"Monday, 8 March 2027, 9:00 AM",-
"""
LATE = 'due = {}\ntimezone = "Europe/Stockholm"\n[late]\npercent_per_day = 10\n'


def totals(course):
    return {id: row["total"] for id, row in results(course.root).items()}


def roster(course, text=LIST):
    return "--roster", course.file("roster.csv", text.encode())


@pytest.mark.parametrize(
    "text",
    [
        "id,name\ncia,Cia Prov\ndan,Dan Prov\n",
        "cia;Cia Prov\r\ndan;Dan Prov",
        "Cia Prov\tcia\nDan Prov\tdan\n",
        "cia Cia Prov\ndan Dan Prov\n",
        "Användarnamn,Förnamn,Efternamn\ncia,Cia,Prov\ndan,Dan,Prov\n",
        "Username,Minne Points Grade,End-of-Line Indicator\n#cia,,#\n#dan,,#\n",
    ],
)
def test_everyone_in_a_roster_has_a_row(course, text):
    said = course.download({"Prov, Cia(cia)": RIGHT}, *roster(course, text))
    assert totals(course) == {"cia": 15, "dan": None}
    assert "Handed in nothing: " in said
    assert "Nothing needs your review" in course("review")


def test_one_who_handed_in_nothing_gets_a_total_and_may_hand_in_later(course):
    course.download({"cia": RIGHT}, *roster(course))
    course("review", "dan", "--total", "3")
    said, cells = course.export()
    assert cells == {"alva": None, "bo": None, "cia": 15, "dan": 3}
    assert "Bo Prov (bo) has handed in nothing" in said
    course.download({"Dan Prov": RIGHT})
    assert course.row("dan", "total", "status") == [3, "needs_review"]


def test_a_row_follows_its_student_to_the_id_of_the_lms(course):
    course("grade", *roster(course))
    course("review", "cia", "--comment", "Welcome.")
    course.download({"Cia Prov_71": RIGHT}, name="{id}_assignsubmission_file/{file}")
    assert totals(course) == {"71": 15, "alva": None, "bo": None, "dan": None}
    assert course.row("71", "comments") == [["Welcome."]]
    course.by_hand("cia", WRONG)
    assert course.row("71", "attempts") == [2]


def test_a_new_roster_replaces_the_old_and_keeps_all_work(course):
    course.download({"cia": RIGHT}, *roster(course))
    said = course("grade", *roster(course, "id,name\neva,Eva Prov\n"))
    assert totals(course) == {"cia": 15, "eva": None}
    assert "Not surely in the roster: Cia Prov (cia)" in said


def test_an_erased_student_leaves_the_roster_for_good(course):
    course.download({"cia": RIGHT}, *roster(course))
    course("erase", "dan", "--yes")
    course("grade", *roster(course))
    assert not any(b"Dan Prov" in p.read_bytes() for p in course.root.rglob("*") if p.is_file())


def test_an_erased_student_does_not_come_back_as_a_near_name(course):
    work = {"Cia Prov": RIGHT, "Prov, Dan": WRONG}
    course.download(work, *roster(course))
    course("erase", "dan", "--yes")
    assert "they were erased" in course.download(work)
    assert totals(course) == {"alva": None, "bo": None, "cia": 15}


def test_namesakes_of_two_sections_that_are_graded_in_turn_come_up(course):
    course.download({"anna": RIGHT, "bo": RIGHT}, name="Monday/{id}/{file}")
    course.download({"anna": WRONG, "cia": RIGHT}, name="Friday/{id}/{file}")
    assert "if they are two people" in course.row("anna", "review")[0][0]


def test_a_near_name_gives_the_person_no_mark_in_any_later_roster(course):
    work = {"hw-cia": RIGHT, "hw-alva-dev": RIGHT, "hw-bo-dev": WRONG}
    course.download(work, *roster(course))
    course("grade", *roster(course, f"{LIST}eva,Eva Prov,\n"))
    marked = {id for id, total in totals(course).items() if total is not None}
    assert marked == {"cia", "alva-dev", "bo-dev"}


def test_the_highest_numbered_upload_counts_and_comes_up(course):
    for best, worse in ((10, 9), (11, 10)):
        work = {best: RIGHT | {"n.txt": bytes(best)}, worse: WRONG | {"n.txt": bytes(worse)}}
        files = {f"cia_{n}_handin.zip": zipped(own) for n, own in work.items()}
        path = course.file("in.zip", zipped(files | {"dan_1_handin.zip": zipped(WRONG)}))
        course.run("grade", path, "--out", course.root, *roster(course))
        assert course.row("cia", "score", "status") == [15, "needs_review"]


def test_a_roster_in_an_unknown_encoding_is_named_as_the_cause(course):
    listed = course.file("roster.csv", "id,name\rs1,Bjørn Sæther\rs2,Bo Lind\r".encode("mac-roman"))
    said = course.download({"Bjørn Sæther": RIGHT, "Bo Lind": RIGHT}, "--roster", listed)
    assert 'Save it as "CSV UTF-8"' in said
    said = course("grade", *roster(course, "id,name\ns1,Bjørn Sæther\ns2,Bo Lind\n"))
    assert "UTF-8" not in said and [*totals(course).values()] == [15, 15]


def test_an_icloud_placeholder_is_a_student_without_a_mark(course):
    files = {"alva.zip": zipped(RIGHT), ".bo.zip.icloud": b"x", "cia/.01.ipynb.icloud": b"x"}
    course.run("grade", course.file("in.zip", zipped(files)), "--out", course.root)
    for id in ("bo", "cia"):
        assert "iCloud placeholder" in course.row(id, "review")[0][0]


def test_the_day_on_which_the_clocks_change_is_one_day(course):
    (course.root / "minne.toml").write_text(LATE.format("2026-10-24 23:59:00"))
    said = course.download({"alva": RIGHT}, name="Lab_{id}_attempt_2026-10-25-23-30-00_{file}")
    assert "alva is 1 day past 2026-10-24 23:59, which costs 1.5" in said


@pytest.mark.parametrize(
    ("header", "status", "cell", "total"),
    [
        ("", "Submitted - 3 days late", "", 9),
        ("", "Submitted - Extension granted until: Tuesday, 9 March 2027, 11:59 PM", "", 15),
        ("", "Inlämnad\nAnstånd beviljat till söndag, 7 mars 2027, 23:59\n", "", 13.5),
        ("Due date,", "Submitted", '"Tuesday, 9 March 2027, 11:59 PM",', 15),
        ("Från,Till,Sist,", "Inlämnad", ',"tisdag, 9 mars 2027, 23:59",,', 15),
        ("", "Submitted - Extension granted until: 9/3/27, 23:59", "", None),
    ],
)
def test_moodles_own_due_dates_count(course, header, status, cell, total):
    (course.root / "minne.toml").write_text(LATE.format("2027-03-04 23:59:00"))
    course.download({"Alva Prov_71": RIGHT}, name="{id}_assignsubmission_file/{file}")
    with closing(sqlite3.connect(course.root / ".minne/ledger.db")) as ledger, ledger:
        ledger.execute("UPDATE events SET body = json_set(body, '$.at', '2100-01-01T00:00+00:00')")
    sheet = course.file("w.csv", WORKSHEET.format(header, status, cell).encode())
    said = course("export", "--into", sheet, code=0 if total else 1)
    if total is None:
        assert "the LMS may give it longer" in said
    else:
        assert totals(course) == {"71": total}
        assert ("costs" in said.partition("Wrote")[0]) == (total < 15)


def test_canvas_attempts_count_in_the_order_of_their_numbers(course):
    course.download({"900": RIGHT}, name="provalva_4101_{id}_{file}")
    course.download({"800": WRONG}, name="provalva_4101_{id}_{file}")
    assert totals(course) == {"4101": 15}
    course.download({"950": WRONG}, name="provalva_4101_{id}_{file}")
    assert totals(course)["4101"] < 15


@pytest.mark.parametrize("is_mended", [True, False])
def test_a_partial_resubmission_on_canvas_replaces_its_lesson_alone(course, is_mended):
    old, new = (WRONG, RIGHT) if is_mended else (RIGHT, WRONG)
    whole = {NAMES[3]: notebooks_with()[NAMES[3]]} | old
    course.download({"800": whole}, name="provalva_4101_{id}_{file}", steps="1,3")
    course.download({"900": new}, name="provalva_4101_{id}_{file}", steps="1,3")
    steps = course.row("4101", "steps")[0]
    assert (steps["1"]["score"] == 15, steps["3"]["score"]) == (is_mended, 20)


def test_canvas_gets_its_id_columns_and_ours_in_utf_8(course):
    course.download({"alva": RIGHT}, *roster(course, CANVAS))
    text = "sep=;\r\n" + CANVAS.replace("Alva", "Älva").replace(",", ";").replace("; ", ", ")
    course("export", "--into", course.file("c.csv", text.encode("cp1252")))
    assert list(csv.reader(io.StringIO((course.home / "c-filled.csv").read_text("utf-8")))) == [
        ["Student", "ID", "SIS Login ID", "Section", "Minne (2)"],
        ["Points Possible", "", "", "", "15"],
        ["Prov, Älva", "4101", "alva", "A", "15.00"],
        ["Prov, Bo", "4102", "bo", "A", ""],
    ]


def test_a_workbook_is_a_roster_and_is_filled(course):
    book = openpyxl.Workbook()
    book.active["A1"], sheet = "Notes", book.create_sheet("Marks")
    for row in (["Student number", "Name", "Minne", "Twice"], [417, "Alva Prov", None, "=C2*2"]):
        sheet.append(row)
    sheet["A2"].number_format = "00000"
    book.save(path := course.home / "g.xlsx")
    course.download({"Alva Prov": RIGHT}, "--roster", path)
    course("export", "--into", path, "--out-of", "5")
    filled = openpyxl.load_workbook(course.home / "g-filled.xlsx")["Marks"]
    assert [cell.value for cell in filled[2]] == [417, "Alva Prov", 5, "=C2*2"]
    assert totals(course) == {"00417": 15}


def test_a_released_lesson_stands_in_where_it_is_better(course, tmp_path):
    assert "cannot be released" in course("init", "--steps", "3-5", "--release", "3", code=1)
    course("init", "--steps", "4-5", "--release", "3")
    right = notebooks_with()
    later = {NAMES[n]: right[NAMES[n]] for n in (4, 5)}
    blank = {NAMES[n]: starter()[NAMES[n]] for n in (3, 4, 5)}
    course.download({"alva": later, "bo": blank | later, "cia": blank, "dan": right}, steps="")
    assert {id: (row["score"], row["status"]) for id, row in results(course.root).items()} == {
        id: (0 if id == "cia" else 40, "graded") for id in ("alva", "bo", "cia", "dan")
    }
    with zipfile.ZipFile(course.root / "starter.zip") as archive:
        released = [name for name in archive.namelist() if "/released/" in name]
        archive.extractall(tmp_path)
    assert released == ["minne/minne_lab/released/03_episodes.ipynb"]
    learner = "import sys; sys.modules['minne'] = None; from minne_lab import build_on\n"
    learner += "m = build_on(3, reference=True)(); m.remember(1, 'te'); assert m.recall('te')"
    subprocess.run([sys.executable, "-c", learner], cwd=tmp_path / "minne", check=True)
    assert "no longer released" in course("grade", "--steps", "3-5")
    assert results(course.root)["bo"]["score"] < 20
    assert "Released with" not in course("grade")
