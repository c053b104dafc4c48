"""docs/instructors.md, from end to end."""

import csv
import shlex
import zipfile

import pytest

from minne_grader.disk import write_files, zipped
from minne_grader.engine.planting import notebooks_with
from tests.support import NAMES, gradebook, minne, results

pytestmark = pytest.mark.slow

SETTINGS = (
    'due = 2027-03-04 23:59:00\ntimezone = "Europe/Stockholm"\n[late]\npercent_per_day = 10\n'
)
GRADEBOOK = """Username;Last Name;First Name;Minne Points Grade;End-of-Line Indicator
#00417;Sample;Åsa;;#
#bo;Sample;Bo;;#
#cy;Sample;Cy;;#
#di;Sample;Di;;#
#eva;Sample;Eva;;#
""".replace("\n", "\r\n")


def handed_in(who, when, *mistakes):
    return {f"{who} Sample - {when}/minne-hand-in.zip": zipped(notebooks_with(*mistakes))}


def test_from_download_to_upload(tmp_path, page, jupyterlab):
    from playwright.sync_api import expect

    folder = tmp_path / "class"
    download = handed_in("11-90 - Åsa", "26 februari 2027 1000", "never-expires")
    download |= handed_in("11-90 - Åsa", "4 mars 2027 2330")
    download |= handed_in("12-90 - Bo", "6 mars 2027 0900", "live-at-expiry")
    download["13-90 - Cy Sample - 4 mars 2027 0900/work.pdf"] = b""
    download[f"14-90 - Di Sample - 3 mars 2027 0900/{NAMES[1]}"] = notebooks_with()[NAMES[1]]
    second = download | handed_in("14-90 - Di", "5 mars 2027 0900")
    write_files(tmp_path, {"download.zip": zipped(download), "second.zip": zipped(second)})
    write_files(tmp_path, {"grades.csv": GRADEBOOK.encode("cp1252")})
    write_files(folder, {"minne.toml": SETTINGS.encode()})

    assert "Brightspace" in minne("grade", "download.zip", "--out", "class", cwd=tmp_path)
    assert [row["total"] for row in results(folder).values()] == [100, 79.2, None, 15]

    address, token = jupyterlab(folder)
    page.route(lambda url: not url.startswith((address, "file:")), lambda route: route.abort())
    page.goto(f"{address}/lab/tree/report.html?token={token}")
    report = page.frame_locator(".jp-HTMLViewer iframe")
    report.locator(".one").get_by_role("link", name="Bo Sample").click()
    expect(report.locator(":target")).to_contain_text("a record is gone from the moment it expires")

    with gradebook(folder) as book:
        submission = book.find_submission_notebook("06_evaluation", "minne", "12").id
    page.goto(f"{address}/formgrader/manage_submissions/minne")
    with page.expect_response(lambda r: r.url.endswith("/12/autograde")) as button:
        page.locator("tr", has_text="Bo").locator(".autograde a").click()
    assert button.value.json()["success"], button.value.json()

    page.goto(f"{address}/formgrader/submissions/{submission}/")
    expect(page.locator("#task-6-1")).to_have_attribute("placeholder", "9")
    expect(page.locator(".cell").first).to_contain_text("a concrete conversation")
    for field, text, api in (
        ("#task-6-3", "8", "grade"),
        ("#task-6-3-comment", "Good.", "comment"),
    ):
        with page.expect_response(f"**/api/{api}/*"):
            page.fill(field, text)
            page.locator(field).blur()

    def decide(who, option):
        """By the command that the report gives."""
        page.goto((folder / "report.html").as_uri())
        command = page.locator(".flagged", has_text=who).locator(".command", has_text=option)
        return minne(*shlex.split(command.inner_text().replace("POINTS", "60"))[1:])

    decide("Cy", "--total")
    assert "Nothing needs your review" in decide("Di", "--accept")

    (folder / "minne.toml").write_text(SETTINGS + "[extensions]\n12 = 2027-03-05 23:59:00")
    assert "1 to review" in minne("grade", "second.zip", "--out", "class", cwd=tmp_path)
    assert [results(folder)["12"][key] for key in ("written", "days_late")] == [8, 1]
    decide("Di", "--accept")
    page.reload()
    expect(page.get_by_text("No hand-in does.")).to_be_visible()

    export = "export", "class", "--into", "grades.csv", "--feedback", "f.zip"
    said = minne(*export, cwd=tmp_path)
    assert "Eva" in said and "Åsa Sample (11) waits for a mark for the written answer" in said
    assert "Wrote 2 marks" in said and "feedback for 2 students" in said
    minne(*export, "--provisional", cwd=tmp_path)
    assert (tmp_path / "grades.csv").read_bytes() == GRADEBOOK.encode("cp1252")
    with (tmp_path / "grades-filled.csv").open(encoding="cp1252") as file:
        marks = [row[3] for row in csv.reader(file, delimiter=";")][1:]
    assert marks == ["100,00", "96,30", "60,00", "90,00", ""]
    with zipfile.ZipFile(tmp_path / "f.zip") as feedback:
        assert len(feedback.namelist()) == 4
        own = feedback.extract("12-90 - Bo Sample - 6 mars 2027 0900/minne-feedback.html", tmp_path)
    page.goto(f"file://{own}")
    expect(page.locator("body")).to_contain_text("96.3 / 110")
    expect(page.locator("blockquote").first).to_have_text("Good.")
