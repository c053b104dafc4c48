"""The wrong files, from a student or from the instructor, zero nobody unseen."""

import pytest

from tests.minne_grader.classroom.test_teams import FAILING, RIGHT, WRONG, on_day, totals
from tests.minne_grader.classroom.test_term import done
from tests.support import NAMES, starter

BLANK = {NAMES[1]: starter()[NAMES[1]]}


def test_untouched_notebooks_do_not_replace_timed_work(course):
    course.download({"a": RIGHT}, name=on_day(1))
    course.download({"a": BLANK}, name=on_day(2))
    assert course.row("a", "total", "status") == [15, "needs_review"]


def test_each_lesson_comes_from_the_attempt_that_has_begun_it(course):
    course.download({"a": done(1, 4)}, name=on_day(1), steps="1,3")
    course.download({"a": done(3)}, name=on_day(2), steps="1,3")
    assert course.row("a", "total", "status") == [35, "needs_review"]


@pytest.mark.parametrize(("later", "status"), [(BLANK, "needs_review"), (WRONG, "graded")])
def test_without_times_a_lesson_that_falls_to_zero_is_reviewed(course, later, status):
    course.download({"a": RIGHT, "b": RIGHT})
    course.download({"a": later, "b": RIGHT})
    assert course.row("a", "status", "attempt") == [status, 2]


def test_a_download_can_be_taken_back_and_given_again(course):
    course.download({"a": RIGHT, "b": WRONG})
    before = totals(course)
    wrong = {"a": BLANK, "b": BLANK, "c": BLANK}
    assert "No hand-in earns a point" in course.download(wrong)
    assert "a: 0 of 15 -> 15 of 15" in course("review", "--undo-download")
    assert totals(course) == before | {"c": None}
    assert course.row("a", "status", "attempts") == ["graded", 1]
    course.download(wrong)
    assert totals(course) == dict.fromkeys("abc", 0)


def test_an_export_names_a_mark_that_is_lower_than_the_last(course):
    course.download({"a": RIGHT, "b": RIGHT})
    course.export()
    course.download({"a": WRONG, "b": RIGHT})
    said = course.export()[0]
    assert "a was given 15 before" in said and "b was given" not in said


def test_a_time_is_shown_in_the_zone_of_the_class(course):
    (course.root / "minne.toml").write_text('timezone = "Europe/Stockholm"')
    files = RIGHT | {"timestamp.txt": b"2027-03-04 23:30:00 UTC"}
    course.download({"a": files}, name="submitted/{id}/minne/{file}")
    assert "handed in, 2027-03-05 00:30" in course("review", "a")


def test_a_private_check_that_everyone_fails_is_named(course):
    checks = course.file("checks/test_mine.py", FAILING).parent
    said = course.download({"a": RIGHT, "b": WRONG}, "--checks", checks)
    assert said.count("Every hand-in fails") == 1 and 'your check "mine"' in said
