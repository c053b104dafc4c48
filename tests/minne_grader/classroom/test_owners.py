"""A name that only resembles a person's gives them no mark, until `--is` says so."""

import pytest

from tests.minne_grader.classroom.test_teams import RIGHT, WRONG, roster, totals, traces
from tests.minne_grader.classroom.test_term import SHORT, done, with_plan
from tests.support import gradebook, results

LIST = "id,name,group\nnova,Cleo Prov,{}\nalva,Alva Test,{}\ndan,Dan Exempel,\n"
ALONE, PAIR = LIST.format("", ""), LIST.format("Pair 1", "Pair 1")


@pytest.fixture
def near(course):
    course.download({"nova-dev": RIGHT, "dan": WRONG}, *roster(course, ALONE))
    return course


def test_it_is_listed_with_the_likely_person_and_nothing_is_exported(near):
    assert "nova-dev --is nova  # it is the work of Cleo Prov (nova)" in near("review")
    assert near.row("nova-dev", "status") == ["needs_review"]
    cells = near.export()[1]
    assert (cells["nova"], cells["nova-dev"]) == (None, None) and cells["dan"]


def test_one_decision_settles_it_and_undo_opens_it_again(near):
    before = totals(near)
    assert "Cleo Prov (nova): 15 of 15" in near("review", "nova-dev", "--is", "nova")
    assert "nova-dev" not in results(near.root)
    assert near.row("nova", "total", "status") == [15, "graded"]
    with gradebook(near.root) as book:
        assert sorted(one.student_id for one in book.assignment_submissions("minne")) == [
            "dan",
            "nova",
        ]
    near("review", "nova", "--undo")
    assert totals(near) == before and near.row("nova-dev", "status") == ["needs_review"]


def test_later_downloads_remember_it_and_the_answer_can_be_changed(near):
    near("review", "nova-dev", "--is", "nova")
    near.download({"nova-dev": RIGHT, "dan": WRONG})
    assert near.row("nova", "attempts") == [1]
    near.download({"nova-dev": WRONG, "dan": WRONG})
    assert near.row("nova", "total", "status") == [totals(near)["dan"], "graded"]
    near("review", "nova-dev", "--is", "nobody")
    assert totals(near)["nova"] is None
    assert near.row("nova-dev", "attempts", "status") == [2, "graded"]


@pytest.mark.parametrize("answer", [("--is", "nobody"), ("--accept",)])
def test_somebody_else_keeps_their_own_mark(near, answer):
    near("review", "nova-dev", *answer)
    near.download({"nova-dev": RIGHT, "dan": RIGHT})
    cells = near.export()[1]
    assert (cells["nova"], cells["nova-dev"]) == (None, 15)


def test_what_was_decided_under_the_name_follows_it(near):
    near("review", "nova-dev", "--total", "12", "--comment", "Well argued.")
    assert near.row("nova-dev", "status") == ["needs_review"]
    near("review", "nova-dev", "--is", "nova")
    assert near.row("nova", "total", "status") == [12, "graded"]
    assert "Well argued." in (near.root / "feedback/nova.html").read_text()


def test_work_under_both_names_in_one_download_comes_up_for_review(course):
    course.download({"nova-dev": RIGHT, "nova": WRONG}, *roster(course, ALONE))
    course("review", "nova-dev", "--is", "nova")
    assert "different work" in course.row("nova", "review")[0][0]


def test_the_team_shares_it_and_keeps_it_when_both_names_are_erased(course):
    course.download({"nova-dev": RIGHT, "dan": WRONG}, *roster(course, PAIR), "--teams", "yes")
    course("review", "nova-dev", "--is", "nova")
    assert totals(course)["alva"] == 15
    course("erase", "nova", "--yes")
    course("grade")
    assert course.row("alva", "total", "status") == [15, "graded"]
    assert traces(course, "nova", "cleo") == []


def test_a_term_is_not_added_up_while_a_week_may_be_theirs(course):
    with_plan(course, SHORT)
    first = {"nova-dev": done(1), "dan": done(1)}
    course.download(first, *roster(course, ALONE), "--assignment", "one", steps=None)
    course.download({"nova": done(2), "dan": done(2)}, "--assignment", "two", steps=None)
    term = "--assignment", "term", "--column", "Minne"
    assert course.export(*term)[1]["nova"] is None
    course("review", "nova-dev", "--is", "nova")
    assert course.export(*term)[1]["nova"] == 25


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("nova", "--is", "nova-dev"), "is in the roster"),
        (("nova-dev", "--is", "nova-dev"), "another person"),
        (("nova-dev", "--is", "novo"), "Did you mean nova?"),
        (("nova-dev", "--is", "nova", "--accept"), "by itself"),
    ],
)
def test_a_wrong_answer_changes_nothing(near, arguments, cause):
    assert cause in near("review", *arguments, code=1)
    assert totals(near)["nova"] is None


def test_the_answer_outlasts_the_part_that_a_download_shares(course):
    course.download({"hw1-nova-dev": RIGHT, "hw1-dan": WRONG}, *roster(course, ALONE))
    course("review", "nova-dev", "--is", "nova")
    course.download({"redo-nova-dev": WRONG, "redo-dan": WRONG})
    assert course.row("nova", "attempts", "status") == [2, "graded"]
    course("erase", "nova", "--yes")
    course.download({"hw3-nova-dev": RIGHT, "hw3-dan": RIGHT})
    assert traces(course, "nova") == []


def test_an_export_names_one_who_got_a_mark_by_a_wrong_answer(near):
    near("review", "nova-dev", "--is", "alva")
    near.export()
    near("review", "nova-dev", "--is", "nova")
    assert "Alva Test (alva) was given 15 before, and has no mark now" in near.export()[0]


def test_a_plain_table_is_filled_in_the_column_of_the_assignment(course):
    with_plan(course, SHORT)
    listed = "Stud.nr,Full name (official),GH handle\n710001,Cleo Prov,nova\n710002,Dan Prov,dan\n"
    work = {"nova": done(1), "dan": done(2)}
    course.download(work, *roster(course, listed), "--assignment", "one", steps=None)
    assert course.row("710001", "name") == ["Cleo Prov"]
    rows = ["Stud.nr,Quiz,one,two", "Max points,10,15,10", "710001,7,,", "710002,8,,"]
    course(
        "export", "--assignment", "one", "--into", course.file("b.csv", "\n".join(rows).encode())
    )
    filled = (course.home / "b-filled.csv").read_text().splitlines()
    assert filled == [*rows[:2], "710001,7,15.00,", "710002,8,0.00,"]
