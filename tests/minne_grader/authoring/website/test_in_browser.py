"""The course from its link to a mark: in Chromium, under a sub-path, with no other host."""

import os
import re
from importlib.util import find_spec

import pytest

from benchmarks.website import PATIENCE_MS, hosting, wait_for_python
from minne_grader import kit
from minne_grader.disk import write_files
from minne_grader.engine.planting import notebooks_with
from tests.support import NAMES, Notebooks, minne

ENDLESS = """from minne_lab import try_out
def loop(x):
    while True: pass
def recurse(*x): return recurse(*x)
try_out(loop, 1); try_out(recurse, 1)"""


@pytest.fixture
def site(tmp_path):
    needs = {"minne[site]": find_spec("jupyterlite_pyodide_kernel")}
    if missing := [name for name, found in needs.items() if not found]:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{missing[0]} is not installed")
    minne("site", folder := tmp_path / "host" / "courses" / "minne")
    return folder


class Lesson:
    """A browser tab, used with the mouse and the keyboard."""

    def __init__(self, page):
        self.page = page
        wait_for_python(page)

    def cell(self, id):
        self.page.evaluate(
            """async id => {
                const notebook = jupyterapp.shell.currentWidget.content;
                notebook.activeCellIndex = notebook.widgets.findIndex(cell => cell.model.id === id);
                notebook.deselectAll();
                await notebook.scrollToItem(notebook.activeCellIndex);
            }""",
            id,
        )
        return self.page.locator(".jp-Cell.jp-mod-active")

    def run(self, id, source=None):
        (cell := self.cell(id)).locator(".cm-content").click()
        if source:
            self.page.keyboard.press("ControlOrMeta+a")
            self.page.keyboard.insert_text(source)
        self.page.keyboard.press("ControlOrMeta+Enter")
        self.page.wait_for_function(
            "jupyterapp.shell.currentWidget.content.activeCell.model.executionState === 'idle'"
        )
        return cell.locator(".jp-OutputArea").first

    def wait_until_saved(self):
        self.page.wait_for_function("!jupyterapp.shell.currentWidget.context.model.dirty")


def follow(page, name):
    with page.context.expect_page() as opened:
        page.get_by_role("link", name=name).click()
    return opened.value


def upload(welcome, paths):
    with follow(welcome, "your files") as files:
        files.get_by_text(NAMES[1]).wait_for()
        with files.expect_file_chooser() as chooser:
            files.get_by_role("button", name="Upload").click()
        chooser.value.set_files(paths)
        for _ in paths:
            dialog = files.locator(".jp-Dialog")
            asked = dialog.locator(".jp-Dialog-body").inner_text()
            dialog.get_by_role("button", name="Overwrite").click()
            files.get_by_text(asked).wait_for(state="detached")
        sizes = {path.name: path.stat().st_size for path in paths}
        files.wait_for_function(
            """sizes => {
                jupyterapp.serviceManager.contents.get("").then(found => window.found = found);
                return window.found?.content.every(f => (sizes[f.name] ?? f.size) === f.size);
            }""",
            arg=sizes,
            polling=200,
        )


def test_a_learner_takes_the_course_and_the_grader_agrees(page, site, tmp_path):
    from playwright.sync_api import expect

    expect.set_options(timeout=PATIENCE_MS)
    # So no answer and no hidden check: the rest of the site is Jupyter's and Python's own.
    assert kit.files_under(site / "jupyter" / "files") == kit.files_under(kit.STARTER)
    right, wrong = Notebooks(), Notebooks(notebooks_with("live-at-expiry"))
    store = "answer-recordstore"
    with hosting(tmp_path / "host") as host:
        welcome, asked = host.new_profile(page.context.browser).new_page(), []
        welcome.context.on("request", lambda request: asked.append(request.url))
        welcome.goto(f"{host.address}/courses/minne/")
        expect(welcome.locator("body")).to_contain_text("kept in this browser only")

        first = Lesson(follow(welcome, "Start lesson 1"))
        first.run("tools")
        stopped = re.compile("ran for too long.*RecursionError", re.DOTALL)
        expect(first.run("hint-1-1", ENDLESS)).to_contain_text(stopped)
        first.run(store, wrong.cell(1, store)["source"])
        expect(first.run("task-1-1")).to_contain_text("failed")
        first.run(store, right.cell(1, store)["source"])
        expect(first.run("task-1-1")).to_contain_text("passed")
        first.run("hint-1-1", "# mine")
        first.wait_until_saved()  # by itself
        first.page.reload()
        first.page.wait_for_selector(".jp-CodeCell")
        expect(first.cell("hint-1-1")).to_contain_text("# mine")
        first.cell("next")
        with first.page:
            later = follow(first.page, "2. The missing-key guard")

        # Python is slow to start, so the rest happens in lesson 2, on work from another browser.
        brought = {NAMES[step]: right.files()[NAMES[step]] for step in (3, 4, 5, 6)}
        write_files(tmp_path / "brought", brought)
        upload(welcome, [tmp_path / "brought" / name for name in brought])
        second = Lesson(later)
        second.run("tools")
        expect(second.run("setup")).to_contain_text("read 01_records.ipynb")
        for answer in ("answer-answer", "answer-answer_for"):
            second.run(answer, right.cell(2, answer)["source"])
        expect(second.run("task-2-2")).to_contain_text("passed")

        chat = second.run("hint-2-2", "from minne_lab import chat, hand_in; chat(build_on(5))")
        chat.get_by_placeholder("Say something").fill("Min hund är Sixten.")
        chat.get_by_role("button", name="Send").click()
        chat.get_by_role("button", name="End session").click()
        expect(chat.locator(".minne-chat-facts")).to_contain_text("hund = Sixten")

        second.wait_until_saved()
        handed_in = second.run("hand-in", "hand_in()")
        with later.expect_download() as download:
            handed_in.locator("a[download]").click()
        download.value.save_as(archive := tmp_path / download.value.suggested_filename)
        expect(handed_in).to_contain_text("95 of 100 points")  # task 1.3 was left undone
        assert archive.name == "minne-hand-in.zip"
        assert "The grader will note" not in handed_in.inner_text()
        assert "Score: 95 / 100" in minne("grade", archive)

        # Chromium's own calls, as for autofill, are refused too. These are the site's.
        assert any(url.endswith(".whl") for url in asked)  # so the kernel's are among them
        assert [url for url in asked if not url.startswith((host.address, "blob:"))] == []
        with hosting(tmp_path / "host") as other:
            assert welcome.goto(address := f"{other.address}/courses/minne/").status == 403
            assert address in asked and address in host.refused and other.sent == []
