"""The course from its link to a mark, in three sittings: under a sub-path, with no other host."""

import json
import os
import re
import shutil
import zipfile
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec

import pytest

from benchmarks.website import hosting, wait_for_python
from minne_grader import kit
from minne_grader.disk import zipped
from minne_grader.engine.planting import notebooks_with
from tests.axe import serious_faults
from tests.support import NAMES, Notebooks, minne

PATIENCE_MS = 90_000
STORE = "answer-recordstore"
ENDLESS = """from minne_lab import try_out
def loop(x):
    while True: pass
def recurse(*x): return recurse(*x)
try_out(loop, 1); try_out(recurse, 1)"""
BLOB = re.compile("^blob:")
TEXT = "Minnet glömde att jag flyttat, and kept answering Malmö."


def needed(name, found):
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return found


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    needed("minne[site]", find_spec("jupyterlite_pyodide_kernel"))
    minne("site", site := (root := tmp_path_factory.mktemp("host")) / "courses" / "minne")
    # So no answer and no hidden check: the rest of the site is Jupyter's and Python's own.
    assert kit.files_under(site / "jupyter" / "files") == kit.files_under(kit.STARTER)
    with hosting(root) as host:
        yield host


@pytest.fixture(params=["chromium", "firefox-esr"])
def sitting(request, host, tmp_path):
    """Opens the browser on the welcome page, each time with the same profile."""
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE_MS)
    options = {"executable_path": needed(request.param, shutil.which(request.param))}
    options["downloads_path"] = tmp_path / "downloads"
    (tmp_path / "downloads").mkdir()
    if is_firefox := request.param != "chromium":
        options |= {"channel": "moz-firefox", "proxy": {"server": host.address}}
    else:
        only_here = f"<-loopback>,127.0.0.1:{host.server_port}"
        options |= {"proxy": {"server": host.address, "bypass": only_here}}

    @contextmanager
    def sit():
        engine = playwright.firefox if is_firefox else playwright.chromium
        with engine.launch_persistent_context(tmp_path / "profile", **options) as profile:
            profile.set_default_timeout(PATIENCE_MS)
            asked = []
            profile.on("request", lambda request: asked.append(request.url))
            (welcome := profile.new_page()).goto(f"{host.address}/courses/minne/")
            yield welcome
            assert [
                url for url in asked if not url.startswith((host.address, "blob:", "data:"))
            ] == []

    with sync_playwright() as playwright:
        yield sit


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
            change = "text => jupyterapp.shell.currentWidget.content.activeCell.model.sharedModel"
            self.page.evaluate(f"{change}.setSource(text)", source)
        self.page.keyboard.press("ControlOrMeta+Enter")
        self.page.wait_for_function(
            "jupyterapp.shell.currentWidget.content.activeCell.model.executionState === 'idle'"
        )
        return cell.locator(".jp-OutputArea").first

    def run_all(self):
        self.page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")

    def wait_until_saved(self):
        self.page.wait_for_function("!jupyterapp.shell.currentWidget.context.model.dirty")

    def tracebacks(self):
        cells = self.page.evaluate("jupyterapp.shell.currentWidget.model.toJSON().cells")
        return [out for cell in cells for out in cell.get("outputs", []) if "traceback" in out]


def follow(page, name):
    with page.context.expect_page() as opened:
        page.get_by_role("link", name=name).click()
    return opened.value


def stored(page, path):
    """With a type, so that nothing is saved on the way."""
    get = "path => jupyterapp.serviceManager.contents.get(path, {content: true, type: 'notebook'})"
    return json.dumps(page.evaluate(get, path)["content"], ensure_ascii=False)


def first_sitting(welcome, expect):
    right, wrong = Notebooks(), Notebooks(notebooks_with("live-at-expiry"))
    expect(welcome.locator("body")).to_contain_text("kept in this browser only")
    assert serious_faults(welcome) == []
    first = Lesson(follow(welcome, "Start lesson 1"))
    second = follow(welcome, "Start lesson 1")
    expect(second.get_by_role("alert")).to_contain_text("open in another tab")
    first.page.bring_to_front()
    first.run("tools")
    stopped = re.compile("ran for too long.*RecursionError", re.DOTALL)
    expect(first.run("hint-1-1", ENDLESS)).to_contain_text(stopped)
    first.run("hint-1-1", "# mine")
    first.run(STORE, wrong.cell(1, STORE)["source"])
    expect(first.run("task-1-1").get_by_role("alert")).to_contain_text("failed")
    assert serious_faults(first.page, ".jp-OutputArea") == []
    first.run(STORE, right.cell(1, STORE)["source"])
    expect(first.run("task-1-1")).to_contain_text("passed")
    first.wait_until_saved()  # by itself
    second.bring_to_front()
    second.keyboard.type("a sentence in the stale tab ", delay=150)
    first.page.close()
    expect(Lesson(second).cell("hint-1-1")).to_contain_text("# mine")


def second_sitting(welcome, expect, tmp_path):
    first = Lesson(follow(welcome, "Start lesson 1"))
    for id in ("task-1-1", "picture"):
        expect(first.run(id)).to_contain_text("Run All Above")
    assert first.tracebacks() == []
    first.wait_until_saved()
    right = Notebooks()
    right.cell(6, "task-6-3")["source"] = "YOUR ANSWER HERE"
    brought = right.files() | {NAMES[1]: (kit.STARTER / NAMES[1]).read_bytes()}
    (tmp_path / "brought.zip").write_bytes(zipped(brought))
    files = follow(welcome, "your files")
    files.get_by_label("Bring back").set_input_files(tmp_path / "brought.zip")
    said = files.locator(".minne-panel").get_by_role("status")
    expect(said).to_contain_text(
        re.compile("01_records.ipynb is open in another.*06_ev\\S+ is back")
    )
    assert serious_faults(files, ".minne-panel") == []
    files.get_by_label("fresh or updated").select_option(NAMES[2])
    files.get_by_role("button", name="Replace mine").click()
    expect(said).to_contain_text("02_guard.ipynb is as new")
    (backup,) = files.get_by_label("Put back a backup").locator("option").all_inner_texts()
    assert backup.startswith(NAMES[2])  # and none of the blank lessons that the zip replaced
    files.get_by_role("button", name="Put it back").click()
    expect(said).to_contain_text("02_guard.ipynb is back")
    assert "held = {} if value is None" in stored(files, NAMES[2])
    files.get_by_role("button", name="Replace mine").click()
    expect(said).to_contain_text("02_guard.ipynb is as new")
    files.close()
    first.page.close()

    sixth = Lesson(follow(welcome, "6. Long-term"))
    sixth.run_all()
    chat = sixth.cell("own-language").locator(".jp-OutputArea").first
    (entry := chat.get_by_label("Message")).press_sequentially("I live in Yo")
    for key in ("Tab", "End", "r", "k", "Enter"):
        entry.press(key, delay=200)
    expect(chat.locator(".minne-chat-log")).to_contain_text("Jag bor i York")
    chat.get_by_role("button", name="End session").click()
    expect(chat.locator(".minne-chat-facts")).to_contain_text("bor = York")
    assert chat.locator(".minne-chat-log").inner_text().count("I live in") == 1
    assert serious_faults(sixth.page, ".minne-chat") == []
    sixth.cell("task-6-3").locator(".jp-MarkdownOutput").click()
    for keys in ("Enter", "ControlOrMeta+a"):
        sixth.page.keyboard.press(keys, delay=200)
    sixth.page.keyboard.type(TEXT)
    sixth.page.keyboard.press("Shift+Enter")
    (answer := sixth.cell("task-6-3").locator(".jp-MarkdownOutput")).click()
    answer.dispatch_event("dblclick")  # Playwright's Firefox makes two single clicks of one
    sixth.page.wait_for_function("document.activeElement.matches('.cm-content')")
    sixth.wait_until_saved()
    assert sixth.tracebacks() == []


def third_sitting(welcome, expect):
    sixth = Lesson(follow(welcome, "6. Long-term"))
    expect(sixth.cell("chat")).to_contain_text("To wake it")
    expect(sixth.run("answer-is_right")).to_be_empty()
    expect(sixth.run("progress")).to_contain_text(f"The marker will read: {TEXT}")
    handed_in = sixth.run("hand-in", "hand_in()")
    expect(handed_in).to_contain_text("85 of 100 points")  # task 1.3 and lesson 2 are undone
    assert sixth.tracebacks() == []
    return sixth.page, handed_in.locator("a[download]")


def test_a_learner_takes_the_course_and_the_grader_agrees(sitting, tmp_path):
    from playwright.sync_api import expect

    with sitting() as welcome:
        first_sitting(welcome, expect)
    with sitting() as welcome:
        second_sitting(welcome, expect, tmp_path)
    with sitting() as welcome:
        page, link = third_sitting(welcome, expect)
        expect(link).to_have_attribute("href", BLOB)
        link.click()
        for _ in range(200):  # Firefox tells Playwright of no download
            if zips := list(filter(zipfile.is_zipfile, (tmp_path / "downloads").iterdir())):
                break
            page.wait_for_timeout(200)
        archive = shutil.copy(zips[0], tmp_path / "minne-hand-in.zip")
    assert "Score: 85 / 100" in minne("grade", archive)


def test_a_slow_browser_saves_what_is_on_the_screen_and_python_reads_that(host, page):
    from playwright.sync_api import expect

    page = host.new_profile(page.context.browser).new_page()
    throttle = partial(page.context.new_cdp_session(page).send, "Emulation.setCPUThrottlingRate")
    page.goto(f"{host.address}/courses/minne/jupyter/notebooks/index.html?path={NAMES[6]}")
    page.locator(".jp-CodeCell .cm-content").first.click()
    throttle({"rate": 4})
    page.keyboard.press("ControlOrMeta+Home")
    for word in ("# one", " two", " three", " four"):  # while Python loads
        page.keyboard.type(word)
        page.keyboard.press("ControlOrMeta+s")
    page.keyboard.press("Enter")
    # Saves that overlap for certain, and a change in the middle of the last.
    page.evaluate(
        """async () => {
            const { context, content } = jupyterapp.shell.currentWidget;
            await Promise.all([context.save(), context.save(), context.save()]);
            const { contents } = jupyterapp.serviceManager;
            const save = contents.save;
            contents.save = (...given) => {
                contents.save = save;
                content.activeCell.model.sharedModel.updateSource(0, 0, "# five\\n");
                return contents.save(...given);
            };
            await context.save();
        }"""
    )
    throttle({"rate": 1})
    (sixth := Lesson(page)).wait_until_saved()
    assert "# five\\n# one two three four" in stored(page, NAMES[6])
    expect(page.locator(".jp-Dialog")).to_have_count(0)

    # No autosave comes between the change and the reading.
    page.evaluate("jupyterapp.commands.execute('docmanager:toggle-autosave')")
    change = "text => jupyterapp.shell.currentWidget.content.activeCell.model.sharedModel"
    trial = "import time\ntime.sleep(999)\nwhile True:\n    try: input()\n    except: pass"
    for id, source in (("failure", trial), ("task-6-3", TEXT)):
        sixth.cell(id)
        page.evaluate(f"{change}.setSource(text)", source)
    other = page.context.new_page()
    other.goto(page.url.replace(NAMES[6], NAMES[1]))
    Lesson(other).cell(STORE)
    other.evaluate(f"{change}.setSource(text)", Notebooks().cell(1, STORE)["source"])
    handed_in = sixth.run("hand-in", "from minne_lab import hand_in\nhand_in()")
    expect(handed_in).to_contain_text(f"The marker will read: {TEXT}")
    expect(handed_in).to_contain_text("10 of 100 points")  # from the other tab
    with page.expect_download() as download:
        expect(link := handed_in.locator("a[download]")).to_have_attribute("href", BLOB)
        link.click()
    with zipfile.ZipFile(download.value.path()) as archive:
        assert TEXT in archive.read(NAMES[6]).decode()


def test_a_later_assignment_is_uploaded_and_the_work_stays(host, page, tmp_path):
    from playwright.sync_api import expect

    expect.set_options(timeout=PATIENCE_MS)
    minne("init", tmp_path, "--plan", "three-weeks")
    (welcome := host.new_profile(page.context.browser).new_page()).goto(
        f"{host.address}/courses/minne/"
    )
    first = Lesson(follow(welcome, "Start lesson 1"))
    first.run(STORE, Notebooks().cell(1, STORE)["source"])
    files = follow(welcome, "your files")
    with files.expect_file_chooser() as chooser:
        files.get_by_text("Upload", exact=True).first.click()
    chooser.value.set_files(tmp_path / "assignments/week3/week3.minne")
    expect(files.locator(".jp-DirListing-content")).to_contain_text("week3.minne")
    first.page.bring_to_front()
    expect(first.run("progress")).to_contain_text("0 of 15 points in week3")
    expect(first.run("hand-in", 'hand_in("week1")')).to_contain_text("10 of 45 points in week1")
    trial = """from minne_lab import build_on
memory = build_on(5, reference=True)()
memory.remember(1, "Min favoritfärg är blå.")
memory.consolidate()
print(memory.answer("Vad är min favoritfärg?"))"""
    expect(first.run("hint-1-1", trial)).to_contain_text(re.compile("released it.*blå", re.DOTALL))


def test_a_browser_that_was_here_last_week_gets_this_weeks_lab(host, page):
    (lock,) = host.folder.rglob("pyodide-lock.json")
    for path in (lock, lock.with_name("lab.zip")):
        os.utime(path, (1e9, 1e9))  # so the browser takes its copy to be good for years
    page = host.new_profile(page.context.browser).new_page()
    for _ in range(2):
        host.sent.clear()
        page.goto(f"{host.address}/courses/minne/jupyter/notebooks/index.html?path={NAMES[1]}")
        page.locator(".jp-CodeCell").first.wait_for()
        assert {"pyodide-lock.json", "lab.zip"} <= {path.name for path in host.sent}
        for path in (lock, lock.with_name("lab.zip")):
            path.touch()


def test_the_page_says_why_python_cannot_run_and_follows_the_dark_theme(host, page):
    from playwright.sync_api import expect

    page = host.new_profile(page.context.browser).new_page()
    page.emulate_media(color_scheme="dark")
    page.add_init_script("delete Navigator.prototype.serviceWorker")
    page.goto(f"{host.address}/courses/minne/jupyter/notebooks/index.html?path={NAMES[1]}")
    expect(page.locator(".minne-notice")).to_contain_text("allows no service worker")
    expect(page.locator("body")).to_have_attribute("data-jp-theme-light", "false")
    with hosting(kit.COURSE) as other:  # so the host's refusals, above, are real
        assert page.goto(other.address).status == 403 and other.sent == []
