"""Assistants' sheets, and what students and instructors are told of a failure."""

import csv
import io
import re

import pytest
from bs4 import BeautifulSoup

from minne_grader.engine.planting import notebooks_with, script_with
from minne_lab.checking.transcript import show
from tests.support import NAMES, Notebooks, first_lesson, mark_written, results

ANSWERS = {"a": "=1+1, på\ntvå rader ✓", "b": "Second.", "c": "Third."}


def written(text):
    work = Notebooks()
    work.cell(6, "task-6-3")["source"] = text
    return work.files()


@pytest.fixture
def shared(course):
    """Only the written answer has points, and a sheet has all three."""
    (course.root / "minne.toml").write_text("[points]\nstep6 = 0")
    course.download({id: written(text) for id, text in ANSWERS.items()}, steps="6")
    course("sheets", "--for", "ann", "--out", course.home)
    with (course.home / "ann.csv").open(encoding="utf-8-sig", newline="") as file:
        header, rubric, *rows = csv.reader(file)
    assert "a concrete conversation" in rubric[3]
    rows.sort(key=lambda row: row[3])
    assert [row[3] for row in rows] == [f"'{ANSWERS['a']}", "Second.", "Third."]

    def read(*marks, options=(), code=0, separator=",", encoding="utf-8"):
        filled = [[rows[at][0], mark, comment, rows[at][3]] for at, mark, comment in marks]
        csv.writer(text := io.StringIO(), delimiter=separator).writerows([header, rubric, *filled])
        sheet = course.file("back.csv", text.getvalue().encode(encoding, "replace"))
        said = course("sheets", sheet, *options, code=code)
        return said, [row["written"] for row in results(course.root).values()]

    return read


@pytest.mark.parametrize(("separator", "encoding"), [(";", "cp1252"), ("\t", "utf-16")])
def test_a_sheet_that_went_through_excel(separator, encoding, shared, course):
    marks = (1, "0", ""), (0, "7,5", "Bra; på två\nrader."), (2, "", "")
    for _ in range(2):
        assert shared(*marks, separator=separator, encoding=encoding)[1] == [7.5, 0, None]
    assert course.row("a", "comments") == [["Bra; på två\nrader."]]


def test_what_is_reported_is_not_written(shared, course):
    for mark in ("11", "-1", "07-okt", "7 5", ""):
        said, marks = shared((0, mark, "Fine."), code=1)
        assert "is no mark from 0 to 10" in said and marks == [None] * 3
    said, marks = shared((0, "3", ""), (0, "4", ""), (1, "5", ""), code=1)
    assert "different marks" in said and marks == [None, 5, None]

    mark_written(course.root, "a", 9, "Mine.")
    course.download({"b": written("Second."), "c": written("Rewritten.")}, steps="6")
    said, marks = shared((0, "3", "Theirs."), (2, "6", ""), code=1)
    assert "the mark 9 already" in said and "has changed" in said and marks == [9, 5, None]
    assert shared((0, "3", "Theirs."), options=["--replace"])[1] == [3, 5, None]
    assert course.row("a", "comments") == [["Mine.\nTheirs."]]
    assert "may hold marks" in course("sheets", "--for", "ann", "--out", course.home, code=1)


def test_explain_has_the_classs_values_and_the_page_has_others(course):
    course.download({"a": first_lesson("live-at-expiry"), "b": first_lesson()})
    said = course("explain", "a", "1.1")
    value = re.search(r'# this code gave "(\w+)"\n +# a right one gave None', said)[1]
    assert ".add(" in said and "passed every check" in course("explain", "b")
    assert "no task" in course("explain", "a", "2.1", code=1)
    page = (course.root / "feedback/a.html").read_text()
    assert value not in page and f"Open {NAMES[1]}, run it down to task 1.1" in page


@pytest.mark.parametrize(("mistake", "step"), [("live-at-expiry", 1), ("older-fact-wins", 4)])
def test_an_example_runs_and_shows_the_fault(mistake, step, course):
    course.download({id: notebooks_with(mistake) for id in "ab"}, steps=str(step))
    page = (course.root / "feedback/a.html").read_text()
    *setup, last, theirs, _ = BeautifulSoup(page, "html.parser").pre.get_text().split("\n")
    gave = []
    for script in (script_with(mistake), script_with()):
        exec(script.decode() + "\n".join(["", *setup]), names := {"__name__": "lesson"})
        gave.append(f"# this code gave {show(eval(last, names))}")
    assert gave[0] == theirs != gave[1]
