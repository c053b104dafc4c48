import csv
import re
from itertools import product

import pytest

from minne_grader.engine.catalogue import MISTAKES
from minne_grader.engine.planting import notebooks_with
from tests.axe import serious_faults
from tests.support import (
    NAMES,
    Notebooks,
    mark_written,
    minne,
    results,
    starter,
    write_class,
)

HTML = "<img src=x onerror=document.title='run'>"
HOSTILE = f"=1+1, {HTML}\x1b[31m"


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = tmp_path_factory.mktemp("pages")
    hostile = Notebooks().start_with(1, "delete", f'raise KeyError("{HTML}")')
    hostile.cell(6, "task-6-3")["source"] = (
        f"</pre>{HTML}\n\n[a](javascript:alert(1)) ![](//a.b) **bold**"
    )
    files = hostile.files()
    files[f"{HOSTILE}.ipynb"] = b"cut off"
    students = {HOSTILE: files, "stale": notebooks_with("older-fact-wins"), "Stale": starter()}
    if (root / "a").mkdir() or (root / "A").exists():  # a file system that ignores case
        del students["Stale"]
    said = minne("grade", write_class(root / "in", students), "--out", root / "class")
    mark_written(
        root / "class", "stale" if len(students) == 2 else key(root / "class", "stale"), 4, HTML
    )
    minne("grade", root / "class")
    return root / "class", said


def key(folder, id):
    return results(folder)[id]["feedback"].removeprefix("feedback/").removesuffix(".html")


def test_student_text_stays_text_in_the_terminal_the_table_and_nbgrader(graded):
    folder, said = graded
    assert "\x1b" not in said and "\\x1b[31m" in said
    with (folder / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert {len(row) for row in rows} == {len(header)}
    assert rows[0][0] == "'" + HOSTILE.replace("\x1b", "\\x1b")
    assert not any(cell.startswith("=") for row in rows for cell in row)
    keys = [key(folder, id) for id in results(folder)]
    assert all(re.fullmatch(r"\w[\w.-]*", each) for each in keys)
    assert len({each.casefold() for each in keys}) == len(keys)

    from nbconvert.filters import markdown2html

    notebook = Notebooks(
        {n: (folder / "autograded" / keys[0] / "minne" / n).read_bytes() for n in NAMES.values()}
    )
    shown = markdown2html(notebook.cells(6)[0]["source"])
    assert set(re.findall(r"<(\w+)", shown)) <= set(
        "div p b strong table thead tbody tr th td".split()
    )
    assert shown.index("<strong>bold") < shown.index("is cut off") < shown.index("concrete")


def test_the_pages_in_a_browser(graded, page):
    folder, _ = graded
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((folder / "report.html").as_uri())
    assert page.locator("h2").first.inner_text() == "Needs your review"
    report = page.inner_text("body")
    assert "a later statement replaces an earlier one" in report and "the kit's solution" in report
    assert MISTAKES["older-fact-wins"].cause in report
    assert page.locator("img, script").count() == 0

    page.get_by_role("link", name="=1+1").first.click()
    own = page.locator(":target")
    assert f'raise KeyError("{HTML}")' in own.inner_text()
    assert "01_records.ipynb, cell" in own.inner_text()
    own.get_by_role("link", name="Back to the report").click()

    def listed():
        rows = page.locator(".one:visible a").all()
        return [row.inner_text()[:5] for row in sorted(rows, key=lambda r: r.bounding_box()["y"])]

    page.get_by_label("highest total").check()
    order = listed()
    page.get_by_label("lowest total").check()
    assert listed() == order[::-1]
    page.get_by_label("to review").check()
    assert listed() == ["=1+1,"]

    page.goto((folder / results(folder)[HOSTILE]["feedback"]).as_uri())
    assert page.locator("img, script, a").count() == 0
    assert "is cut off" not in page.inner_text("body")  # that flag is for the instructor
    page.goto((folder / results(folder)["stale"]["feedback"]).as_uri())
    feedback = page.inner_text("body")
    for text in ("In which order does your loop", "Blocked by", "Not passed", "4 / 10", HTML):
        assert text in feedback
    assert MISTAKES["older-fact-wins"].cause in feedback
    assert all(url.startswith("file:") and ".html" in url for url in requests)


def test_the_pages_have_no_serious_fault_for_a_screen_reader(graded, page):
    folder, _ = graded
    for scheme, name in product(
        ("light", "dark"), ("report.html", results(folder)["stale"]["feedback"])
    ):
        page.emulate_media(color_scheme=scheme)
        page.goto((folder / name).as_uri())
        assert serious_faults(page) == []
