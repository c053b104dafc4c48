"""A reload, a second tab, a double click and a terminal lose nothing, and do nothing twice."""

import pytest

from minne_grader.classroom.opening import open_class
from minne_grader.disk import zipped
from tests.minne_grader.page.conftest import number_of
from tests.support import NAMES, Notebooks, minne, results, results_stored

pytestmark = pytest.mark.slow

SEND_TWICE = """form => Promise.all([1, 2].map(() =>
    fetch(form.action, {method: "POST", body: new URLSearchParams(new FormData(form))})
        .then(reply => reply.status)))"""


def test_a_double_click_decides_once(teacher, root):
    teacher.visit(f"student?person={number_of(root, 'ada')}")
    teacher.fill("A comment for the student", "Well done.")
    form = teacher.page.locator("form", has_text="A comment for the student")
    assert form.evaluate(SEND_TWICE) == [200, 200]
    assert next(root.glob("feedback/ada*")).read_text().count("Well done.") == 1


def test_a_form_that_is_out_of_date_says_so(teacher, root):
    teacher.visit("review")
    minne("review", root, "cy", "--total", 20)
    teacher.fill("A total", "50")
    teacher.press("Give the total")
    teacher.sees("out of date")
    assert results(root)["cy"]["total"] == 20


def test_two_markers_do_not_overwrite_each_other_unseen(teacher, root):
    other = teacher.other_tab()
    for tab in (teacher, other):
        tab.visit(f"mark?person={number_of(root, 'ada')}")
    other.keys("1", "Enter")
    teacher.fill("Comment", "Typed with care.")
    teacher.keys("Escape", "2", "Enter")
    teacher.sees("It has a mark already")
    assert results(root)["ada"]["written"] == 4
    assert teacher.page.get_by_label("Comment").first.input_value() == "Typed with care."


def test_what_is_sent_while_a_command_runs_can_be_sent_again(teacher, root):
    teacher.visit(f"mark?person={number_of(root, 'ada')}")
    with open_class(root):
        teacher.keys("1", "Enter")
    teacher.sees("is not lost")
    teacher.press("Send it again")
    assert results(root)["ada"]["written"] == 4


def test_a_run_can_be_stopped_and_goes_on_from_there(teacher, root):
    works = {f"s{n}": Notebooks().insert(1, f"own = {n}").files() for n in range(16)}
    named = "Minne_{}_attempt_2027-03-01-12-00-00_{}".format
    files = {named(id, name): data for id, own in works.items() for name, data in own.items()}
    teacher.visit("hand-ins")
    teacher.give("Drop the download", "download.zip", zipped(files))
    teacher.press("Grade the download")
    teacher.page.reload()
    teacher.sees("of 16 are graded")
    teacher.press("Stop")
    teacher.sees("Grading was stopped")
    teacher.press("Grade them")
    teacher.sees("Grading is done")
    assert results_stored(root) == 3 + 16
    assert {results(root)[id]["score"] for id in works} == {100}


def test_a_changed_item_is_previewed_and_reaches_everyone(teacher, root):
    teacher.visit("mark")
    teacher.keys("1", "Enter")
    teacher.keys("1", "2", "Enter")
    teacher.fill("Points of item 1", "2")
    teacher.fill("Text of item 1", "A real conversation")
    teacher.press("Change")
    teacher.sees("given to 2 answers")
    assert sorted(results(root)[id]["written"] for id in ("ada", "bo")) == [4, 7]
    teacher.press("Change it")
    assert sorted(results(root)[id]["written"] for id in ("ada", "bo")) == [2, 5]
    teacher.visit(f"file?what=feedback&person={number_of(root, 'ada')}")
    teacher.sees("A real conversation")


def test_a_new_weight_is_previewed_and_an_erasure_is_confirmed(teacher, root):
    teacher.visit(f"mark?person={number_of(root, 'ada')}")
    teacher.keys("1", "2", "3", "Enter")
    teacher.visit("class")
    teacher.fill("The written answer", "20")
    teacher.press("Save")
    teacher.sees("Save these settings?")
    teacher.follow("Cancel")
    assert results(root)["ada"]["total"] == 110
    teacher.visit(f"student?person={number_of(root, 'bo')}")
    teacher.press("Erase this student")
    assert "bo" in results(root)
    teacher.press("Erase for good")
    assert "bo" not in results(root)


def test_a_choice_that_is_changed_after_the_preview_is_previewed_again(teacher, root):
    minne("review", root, "ada", "--total", 55)
    teacher.visit("return")
    book = b"Username,Minne Points Grade,End-of-Line Indicator\n#ada,,#\n"
    teacher.give("Gradebook", "grades.csv", book)
    teacher.press("See what will change")
    teacher.page.get_by_label("The column's maximum", exact=True).fill("10")
    teacher.press("Write the files")
    teacher.sees("nothing was written")
    teacher.press("Write the files")
    assert b"#ada,5.00," in teacher.save("Download grades-filled.csv")


def test_a_reload_keeps_the_ticks_and_another_form_asks_before_it_drops_typing(teacher, root):
    teacher.visit(f"mark?person={number_of(root, 'ada')}")
    teacher.page.keyboard.press("2")
    teacher.page.reload()
    assert teacher.page.locator("[name=item]:checked").count() == 1
    teacher.page.get_by_text("Change the rubric").click()
    teacher.fill("Points of item 2", "5")
    teacher.page.once("dialog", lambda dialog: dialog.dismiss())
    teacher.page.get_by_role("button", name="Change", exact=True).first.click()
    assert "is not saved" in teacher.complaints.pop()
    assert teacher.page.get_by_label("Points of item 2").input_value() == "5"


def test_mailed_notebooks_add_to_a_hand_in_and_a_download_can_be_taken_back(teacher, root):
    teacher.visit(f"student?person={number_of(root, 'cy')}")
    right = Notebooks().files()
    files = [
        {"name": NAMES[n], "mimeType": "text/plain", "buffer": right[NAMES[n]]} for n in (2, 3)
    ]
    teacher.page.get_by_label("Work sent to you").set_input_files(files)
    teacher.page.get_by_label("Add to their hand-in").check()
    teacher.press("Grade it as theirs")
    teacher.sees("Grading is done")
    assert results(root)["cy"]["total"] == 45
    teacher.press("Take back the latest download")
    teacher.press("Take it back")
    assert results(root)["ada"]["total"] is None
