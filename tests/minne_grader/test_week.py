"""docs/instructors.md, from end to end."""

import csv

from minne_grader.disk import write_files, zipped
from minne_grader.mistakes.planting import notebooks_with
from tests.support import gradebook, minne, results

SETTINGS = (
    'due = 2027-03-04 23:59:00\ntimezone = "Europe/Stockholm"\n[late]\npercent_per_day = 10\n'
)
GRADEBOOK = """"Last Name";"First Name";"Username";"Minne [Total Pts: 110 Score] |77"
"Sample";"Åsa";"00417";""
"Sample";"Bo";"bo";""
"Sample";"Cy";"cy";""
"Sample";"Di";"di";""
""".replace("\n", "\r\n")


def test_from_download_to_upload(tmp_path, page, jupyterlab):
    from playwright.sync_api import expect

    folder = tmp_path / "class"
    download = {
        "Minne_00417_attempt_2027-03-03-10-00-00_minne-hand-in.zip": zipped(
            notebooks_with("never-expires")
        ),
        "Minne_00417_attempt_2027-03-04-23-30-00_minne-hand-in.zip": zipped(notebooks_with()),
        "Minne_bo_attempt_2027-03-06-09-00-00_minne-hand-in.zip": zipped(
            notebooks_with("live-at-expiry")
        ),
        "Minne_cy_attempt_2027-03-04-09-00-00_work.pdf": b"",
    }
    write_files(
        tmp_path, {"download.zip": zipped(download), "grades.csv": GRADEBOOK.encode("cp1252")}
    )

    minne("init", "class", cwd=tmp_path)
    (folder / "minne.toml").write_text(SETTINGS)
    assert "Blackboard" in minne("grade", "download.zip", "--out", "class", cwd=tmp_path)
    assert [row["total"] for row in results(folder).values()] == [100, 79.2, None]

    address, token = jupyterlab(folder)
    with gradebook(folder) as book:
        submission = book.find_submission_notebook("06_evaluation", "minne", "bo").id
    page.route(lambda url: not url.startswith(address), lambda route: route.abort())
    page.goto(f"{address}/lab?token={token}")
    page.wait_for_selector(".jp-Launcher")
    page.goto(f"{address}/formgrader/manage_submissions/minne")
    with page.expect_response(lambda r: r.url.endswith("/bo/autograde")) as button:
        page.locator("tr", has_text="bo").locator(".autograde a").click()
    assert button.value.json()["success"], button.value.json()

    page.goto(f"{address}/formgrader/submissions/{submission}/")
    expect(page.locator("#task-6-1")).to_have_attribute("placeholder", "9")
    for field, text, api in (
        ("#task-6-3", "8", "grade"),
        ("#task-6-3-comment", "Good.", "comment"),
    ):
        with page.expect_response(f"**/api/{api}/*"):
            page.fill(field, text)
            page.locator(field).blur()

    (folder / "minne.toml").write_text(SETTINGS + "[extensions]\nbo = 2027-03-05 23:59:00")
    minne("grade", "class", cwd=tmp_path)
    assert [results(folder)["bo"][key] for key in ("written", "days_late")] == [8, 1]
    assert "Good." in (folder / "feedback" / "bo.html").read_text()

    said = minne("export", "class", "--into", "grades.csv", cwd=tmp_path)
    assert "Di" in said and "not graded" in said and "not marked yet" in said
    assert (tmp_path / "grades.csv").read_bytes() == GRADEBOOK.encode("cp1252")
    with (tmp_path / "grades-filled.csv").open(encoding="cp1252") as file:
        rows = [row[1:] for row in csv.reader(file, delimiter=";")][1:]
    assert rows == [
        ["Åsa", "00417", "100,00"],
        ["Bo", "bo", "96,30"],
        ["Cy", "cy", ""],
        ["Di", "di", ""],
    ]
