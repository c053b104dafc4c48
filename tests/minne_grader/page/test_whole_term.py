"""From nothing to a filled gradebook, by the page alone."""

import csv
import io
import zipfile

import pytest

from minne_grader.disk import zipped
from minne_grader.engine.planting import notebooks_with
from tests.axe import serious_faults
from tests.minne_grader.page.conftest import answered, number_of
from tests.support import NAMES, results

pytestmark = pytest.mark.slow

ROSTER = "id,name,group\n" + "".join(
    f"{id},{id.title()} Sample,{group}\n"
    for id, group in {"ada": "A", "bo": "A", "cy": "", "di": "", "eva": ""}.items()
)
GRADEBOOK = "Username,Minne Points Grade,End-of-Line Indicator\n" + "".join(
    f"#{id},,#\n" for id in ("ada", "bo", "cy", "di", "eva")
)


def test_from_nothing_to_a_filled_gradebook(teacher, server):
    page, faults = teacher.page, []

    def check():
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            faults.extend(f"{page.url}: {fault}" for fault in serious_faults(page))

    check()
    teacher.fill("Folder", "Åsa's class")
    teacher.press("Make the class")
    root = server.home / "Åsa's class"
    comments = [line for line in (root / "minne.toml").read_text().splitlines() if "# " in line]
    teacher.fill("Due date of minne", "2027-03-04T23:59")
    page.get_by_label("Time zone").select_option("Europe/Stockholm")
    teacher.fill("Percent off each day", "10")
    teacher.press("Save")
    teacher.sees("The settings are saved")
    assert comments and set(comments) <= set((root / "minne.toml").read_text().splitlines())

    teacher.give("Roster", "roster.pdf", b"%PDF-1.4\0\0")
    teacher.press("Use this roster")
    assert teacher.card("Roster").get_by_role("alert").count() == 1
    teacher.give("Roster", "roster.csv", ROSTER.encode())
    teacher.press("Use this roster")
    check()
    teacher.card("Are these teams?").get_by_role("checkbox").check()
    teacher.press("Continue")
    check()
    teacher.press("Use them")
    assert NAMES[1] in "".join(zipfile.ZipFile(io.BytesIO(teacher.save("starter.zip"))).namelist())

    teacher.follow("Add hand-ins")
    teacher.grade(
        {
            "bo": answered("It forgets a name that is said twice."),
            "cy": answered("It fails on long talks."),
            "di": {NAMES[1]: notebooks_with()[NAMES[1]]},
        }
    )
    check()
    teacher.follow("Review")
    check()
    teacher.card("Di Sample").get_by_role("button").first.click()
    teacher.sees("Nothing needs your decision")

    teacher.follow("Mark")
    check()
    assert "Sample (" not in page.locator("body").inner_text()
    for _ in range(2):
        is_the_pairs = "said twice" in page.locator(".answer").inner_text()
        teacher.keys(*(["1", "2", "3"] if is_the_pairs else ["1"]), "Enter")
    teacher.sees("Every answer is marked")
    teacher.follow("Students")
    check()
    teacher.follow("Cy Sample")
    check()

    teacher.follow("Return")
    teacher.give("Gradebook", "grades.csv", GRADEBOOK.encode())
    teacher.press("See what will change")
    check()
    assert page.get_by_role("region").locator("tbody tr").count() == 4
    teacher.press("Write the files")
    filled = csv.reader(teacher.save("Download grades-filled.csv").decode().splitlines()[1:])
    marks = {id[1:]: float(mark) if mark else None for id, mark, _ in filled}
    assert marks == {"ada": 110, "bo": 110, "cy": 104, "di": 15, "eva": None}
    assert marks == {id: student["total"] for id, student in results(root).items()}
    assert len(zipfile.ZipFile(io.BytesIO(teacher.save("Download feedback.zip"))).namelist()) == 4
    teacher.sees("All marks are returned")
    assert not faults


def test_three_weeks_with_work_that_came_by_mail(teacher, server):
    teacher.page.get_by_label("Three weeks").check()
    teacher.fill("Folder", "weeks")
    teacher.press("Make the class")
    teacher.give("Roster", "roster.csv", b"id,name\nada,Ada Sample\nbo,Bo Sample\n")
    teacher.press("Use this roster")
    assert teacher.save("week2.minne")
    teacher.follow("Hand-ins")
    teacher.grade({"ada": notebooks_with()})
    teacher.follow("Students")
    teacher.follow("Bo Sample")
    teacher.give("Work sent to you", "mail.zip", zipped(notebooks_with()))
    teacher.press("Grade it as theirs")
    teacher.sees("Grading is done")
    teacher.follow("week2")
    teacher.grade({"ada": notebooks_with(), "bo": notebooks_with()})
    ada = number_of(server.home / "weeks", "ada")
    for screen in ("class", "hand-ins", "review", "mark", "students", "return", "student"):
        for assignment in ("week1", "week3", "term"):
            teacher.visit(f"{screen}?a={assignment}&person={ada}")
            assert teacher.page.get_by_role("alert").count() == 0, teacher.page.url
    teacher.visit("students?a=week1")
    assert teacher.page.locator("tbody b").all_inner_texts() == ["45", "45"]


def test_the_sample_class(teacher):
    teacher.press("Try the sample class")
    teacher.sees("have handed in")
    teacher.follow("Review")
    teacher.sees("Give the total")


def test_a_near_name_is_settled_by_one_button(teacher, root):
    teacher.visit("hand-ins")
    teacher.grade({"ada-sample-dev": answered("It mixes up two people."), "bo": answered("No.")})
    teacher.follow("Review")
    teacher.press("It is the work of Ada Sample (ada)")
    assert "ada-sample-dev" not in results(root) and results(root)["ada"]["attempts"] == 2
    teacher.visit(f"student?person={number_of(root, 'ada')}")
    teacher.press("ada-sample-dev is somebody else")
    assert [results(root)[id]["attempts"] for id in ("ada", "ada-sample-dev")] == [1, 1]
