"""An oral's key is true of its page, and likeness changes no mark."""

import re
import textwrap

import pytest
from bs4 import BeautifulSoup

from minne_grader.disk import write_files
from minne_grader.engine.planting import notebooks_with, script_with
from minne_lab.checking.transcript import show
from minne_lab.steps import TASKS
from tests.support import NAMES, SOLUTIONS, Notebooks, minne, results, starter

pytestmark = pytest.mark.slow

OWN = {name: (SOLUTIONS / f"{name}.py").read_text("utf-8") for name in ("beginner", "overlap")}
GRADED = re.findall(r"\w+", " ".join(task.names for task in TASKS.values()))
ANSWER = "I told it that I had moved, and it went on giving my old town for the rest of the chat. "
ANSWER += "It knows only one wording for a home, and our script never uses another one."


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home, padded = tmp_path_factory.mktemp("viva"), Notebooks()
    for step, name in ((1, "recall"), (3, "recall"), (4, "consolidate"), (6, "evaluate")):
        padded.start_with(step, name, "x0 = 0")
    padded.replace(3, "wanted = tokenize(query)", "asked = wanted = tokenize(query)")
    padded.cell(6, "task-6-3")["source"] = "YOUR ANSWER HERE"
    students = {id: {"a.py": text.encode(), "a.txt": ANSWER.encode()} for id, text in OWN.items()}
    students["half"] = starter() | {NAMES[1]: notebooks_with("live-at-expiry")[NAMES[1]]}
    students |= {
        "blank": starter(),
        "padded": padded.files(),
        "slip": {"a.py": script_with("k-is-ignored")},
    }
    for id, files in students.items():
        write_files(home / "in" / id, files)
    minne("grade", home / "in", "--out", home / "class")
    return home


@pytest.fixture(scope="module")
def said(home):
    before = (home / "class" / "results.json").read_bytes()
    said = minne("viva", home / "class", "--out", home / "orals")
    assert (home / "class" / "results.json").read_bytes() == before
    return said


def sections(home, side, id):
    page = (home / "orals" / side / f"{id}.html").read_text("utf-8")
    return BeautifulSoup(page, "html.parser").select("section")


def result(source, calls):
    exec("\n".join([source, *calls[:-1]]), names := {})
    return show(eval(calls[-1], names))


def with_line(source, listing, number, line):
    """The source, with one line of the listed function replaced."""
    lines = [text[4:] for text in listing.get_text().splitlines()]
    for indent in ("", "    "):
        head = textwrap.indent("\n".join(lines[: number - 1]), indent) + "\n"
        if f"\n{head}" in source:
            before, _, rest = source.rpartition(head)
            old, _, after = rest.partition("\n")
            return f"{before}{head}{old.replace(old.strip(), line)}\n{after}"
    pytest.fail("the page shows code that is not the student's")


@pytest.mark.parametrize("id", OWN)
def test_the_key_follows_from_the_page_and_the_students_code(home, said, id):
    kinds = []
    for page, key in zip(
        sections(home, "students", id), sections(home, "examiner", id), strict=True
    ):
        kinds.append(kind := page.h2.get_text().split()[1])
        calls = (
            (page.select_one(".calls") or key.select_one(".calls") or page).get_text().split("\n")
        )
        told = [code.get_text() for code in key.select("p code")]
        if kind == "Predict":
            assert result(OWN[id], calls) == told[-1]
        elif kind in ("Find", "Why"):
            number = int(key.p.get_text().split()[1])
            changed = with_line(OWN[id], page.pre, number, told[0] if kind == "Find" else "pass")
            shown = [code.get_text() for code in page.select("p code")][::-1] or told[1:]
            assert [result(OWN[id], calls), result(changed, calls)] == shown
            assert shown[0] != shown[1]
    assert kinds == ["Predict", "Predict", "Find", "Why", "A"]


def test_only_code_that_works_is_asked_about(home, said):
    assert "No page for blank" in said
    half = sections(home, "students", "half")
    assert 0 < len(half) < 5 and "def recall" not in str(half)
    assert "def recall(self, query" not in str(sections(home, "students", "slip"))


def test_a_sample_is_the_same_each_time(home, said):
    first, again = (minne("viva", home / "class", "--out", home / o, "--sample", 2) for o in "ab")
    assert first.replace("/a/", "/b/") == again
    assert 1 <= len(list((home / "a" / "students").glob("[!a]*"))) <= 2


def test_likeness_is_listed_apart_and_holds_no_mark_back(home):
    listed = minne("review", home / "class")
    assert "in the code: padded and the kit's solution" in listed
    assert "in the written answer: beginner and overlap" in listed
    assert "in the code: beginner" not in listed and "in the code: overlap" not in listed
    assert results(home / "class")["padded"]["waits_for"] == []


def test_the_report_says_what_to_teach_next(home):
    report = BeautifulSoup((home / "class" / "report.html").read_text("utf-8"), "html.parser")
    lecture = report.get_text().partition("For the next lecture")[2].partition("Likely mistakes")[0]
    assert "Not started by 1: blank" in lecture and "at most k episodes" in lecture
    assert "memory.recall(" in lecture and "3.3" not in lecture


def test_nobody_shares_a_sheet_in_double_sided_print(home, said, page):
    assert "Pages for 2" in minne("viva", home / "class", *OWN, "--out", home / "two")
    page.goto((home / "orals" / "students" / "all pages.html").as_uri())
    names = [title.rsplit(" ", 1)[0] for title in page.locator("h1").all_inner_texts()]
    assert names[::2] == names[1::2]
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == len(names)


@pytest.mark.parametrize("id", OWN)
def test_a_prediction_shows_the_helpers_that_it_needs(home, said, id):
    helpers = set(re.findall(r"(?m)^def (\w+)", OWN[id])) - set(GRADED)
    for section in sections(home, "students", id):
        if "Predict" in section.h2.get_text():
            code = section.pre.get_text()
            called = helpers & set(re.findall(r"(?<![.\w])(\w+)\(", code))
            assert called <= set(re.findall(r"def (\w+)", code))


def test_review_of_one_student_has_only_their_likeness(home):
    listed = minne("review", home / "class", "padded")
    assert "padded and the kit's solution" in listed and "overlap" not in listed
