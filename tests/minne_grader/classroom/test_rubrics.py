"""A mark by hand is a set of rubric items, wherever it was given."""

import csv
import io
from contextlib import contextmanager

import pytest

from minne_grader.classroom.actions import marking
from minne_grader.classroom.actions.looking import look, take_in
from minne_grader.classroom.opening import open_class
from minne_grader.errors import UserError
from minne_grader.questions import ORAL
from tests.minne_grader.classroom.test_marking import written
from tests.support import first_lesson, gradebook, mark_written

TASK = "6.3"


@pytest.fixture
def answered(course):
    """Only the written answer has points."""
    (course.root / "minne.toml").write_text("[points]\nstep6 = 0")
    course.download({id: written(f"The answer of {id}.") for id in "ab"}, steps="6")
    return course


@contextmanager
def opened(course):
    with open_class(course.root) as folder:
        take_in(folder)
        yield folder
        look(folder)


def give(course, id, task, *items, adjustment=0):
    with opened(course) as folder:
        (standing,) = (one for one in folder.standings() if one.student.id == id)
        marking.give_mark(folder, standing, task, marking.Mark(items, adjustment, "", "a marker"))


def test_points_follow_the_items_and_formgrader_has_the_same(answered):
    give(answered, "a", TASK, "1", "2", adjustment=-0.5)
    give(answered, "b", TASK, "2")
    with opened(answered) as folder:
        marking.set_item(folder, TASK, "2", "A true cause", 1)
    assert [answered.row(id, "written") for id in "ab"] == [[4.5], [1]]
    page = (answered.root / "feedback/b.html").read_text()
    assert "A true cause" in page and "a concrete conversation" not in page
    assert "a marker" in answered("review", "a")
    with gradebook(answered.root) as book:
        assert book.find_grade("task-6-3", "06_evaluation", "minne", "a").score == 4.5

    mark_written(answered.root, "a", 9)
    with opened(answered) as folder:
        marking.remove_item(folder, TASK, "2")
    assert [answered.row(id, "written") for id in "ab"] == [[9], [0]]


def test_a_mark_stays_within_the_question(answered):
    with pytest.raises(UserError, match="from 0 to 10"):
        give(answered, "a", TASK, "1", adjustment=7)
    with opened(answered) as folder:
        marking.set_item(folder, TASK, None, "Far too long", -5)
    give(answered, "a", TASK, "1", "4")
    assert answered.row("a", "written") == [0]


def test_a_sheet_has_a_column_for_each_item_and_its_name_says_who_marked(answered):
    answered("sheets", "--for", "assistant-1", "--out", answered.home)
    sheet = answered.home / "assistant-1.csv"
    rows = list(csv.reader(io.StringIO(sheet.read_text("utf-8-sig"))))
    for row in rows[2:]:
        row[4:] = ["X", "", "x"] if row[3].endswith("of a.") else ["maybe", "", ""]
    with sheet.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    assert "takes an x or nothing" in answered("sheets", sheet, code=1)
    assert [answered.row(id, "written") for id in "ab"] == [[7], [None]]
    assert "assistant-1" in answered("review", "a")


def test_an_oral_counts_only_where_the_class_gives_it_points(course):
    course.download({id: first_lesson() for id in "ab"})
    give(course, "a", ORAL, "1", "2")
    assert course.export()[1] == {"a": 15, "b": 15}
    (course.root / "minne.toml").write_text("[points]\noral = 5")
    said, marks = course.export()
    assert marks == {"a": 18, "b": None} and "waits for" in said
    assert course.row("a", "oral", "max_total") == [3, 20]


def test_points_without_a_pass_are_named_before_the_upload(course):
    course.download({id: first_lesson() for id in ("ada", "bo")})
    course("review", "ada", "--passed", "no")
    (line,) = (line for line in course.export()[0].splitlines() if "not passed" in line.lower())
    assert "ada" in line and "bo" not in line


def test_formgrader_shows_a_total_that_it_does_not_know(answered):
    answered("review", "a", "--total", 7)
    shown = (answered.root / "autograded/a/minne/06_evaluation.ipynb").read_text()
    assert "the total was 7 of 10" in shown


def test_missing_lessons_are_not_passed(course):
    course.download({"a": first_lesson()}, steps="1-6")
    assert course.row("a", "passed") == [False]
