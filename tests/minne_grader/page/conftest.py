import contextlib
import secrets
import shutil
import socket
import subprocess
import sys
import time
import urllib.request

import pytest

from minne_grader.classroom.opening import open_class
from minne_grader.disk import zipped
from tests.support import NAMES, Notebooks, environment, minne, write_class

BASE = "/user/sample/"  # as on JupyterHub
HOSTILE = "<img src=x onerror=alert(1)><script>alert(2)</script>[a](javascript:alert(3))"


class Server:
    def __init__(self, home):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.home, self.token = home, f"t{secrets.token_hex(8)}"
        self.address = f"http://127.0.0.1:{self.port}{BASE}"
        own = {name: str(home / ".jupyter" / name) for name in ("CONFIG_DIR", "RUNTIME_DIR")}
        variables = {f"JUPYTER_{name}": value for name, value in own.items()}
        options = f"open --no-browser --port {self.port} --base-url {BASE}"
        with (home / ".log").open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "minne_grader", *options.split()],
                cwd=home,
                env=environment(JUPYTER_TOKEN=self.token, **variables),
                stdout=log,
                stderr=log,
            )

    @property
    def log(self):
        return (self.home / ".log").read_text()

    def wait(self):
        for _ in range(600):
            with contextlib.suppress(OSError), urllib.request.urlopen(f"{self.address}login"):
                return
            assert self.process.poll() is None, self.log
            time.sleep(0.1)
        pytest.fail(self.log)


class Teacher:
    """One tab, used by its labels and buttons alone."""

    def __init__(self, page, server):
        self.page, self.server = page, server
        self.complaints = []
        page.on("dialog", lambda dialog: self.complaints.append(dialog.message))
        page.on("pageerror", lambda error: self.complaints.append(str(error)))

    def visit(self, screen):
        self.page.goto(f"{self.server.address}minne/{screen}")

    def follow(self, name):
        self.page.get_by_role("link", name=name).first.click()
        self.page.wait_for_load_state()

    def press(self, name, within=None):
        with self.page.expect_navigation():
            (within or self.page).get_by_role("button", name=name, exact=True).first.click()

    def keys(self, *keys):
        """The last one leads to another page."""
        for key in keys[:-1]:
            self.page.keyboard.press(key)
        with self.page.expect_navigation():
            self.page.keyboard.press(keys[-1])

    def fill(self, label, text):
        self.page.get_by_label(label).first.fill(text)

    def give(self, label, name, data):
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": data}
        self.page.get_by_label(label).set_input_files(file)

    def save(self, name):
        with self.page.expect_download() as download:
            self.page.get_by_role("link", name=name).first.click()
        return download.value.path().read_bytes()

    def sees(self, text):
        from playwright.sync_api import expect

        expect(self.page.locator("body")).to_contain_text(text)

    def card(self, text):
        return self.page.locator(".card", has_text=text)

    def grade(self, students):
        files = {f"{id}/{name}": data for id, own in students.items() for name, data in own.items()}
        self.give("Drop the download", "download.zip", zipped(files))
        self.press("Grade the download")
        self.sees("Grading is done")

    def open(self, root):
        self.visit("start")
        self.fill("Its folder", str(root))
        self.press("Open")

    def other_tab(self):
        context = self.page.context.browser.new_context(
            storage_state=self.page.context.storage_state()
        )
        return Teacher(context.new_page(), self.server)


def number_of(root, id):
    """The student's number in the page's addresses."""
    with open_class(root) as folder:
        return next(n for n, person in folder.facts.people.items() if person.student.id == id)


def answered(text, work=None):
    work = work or Notebooks()
    work.cell(6, "task-6-3")["source"] = text
    return work.files()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    started = Server(tmp_path_factory.mktemp("home"))
    try:
        started.wait()
        yield started
    finally:
        started.process.terminate()
        started.process.wait(60)


@pytest.fixture
def teacher(page, server):
    logged = len(server.log)
    page.route(lambda url: not url.startswith(server.address), lambda route: route.abort())
    page.goto(f"{server.address}minne/start?token={server.token}")
    teacher = Teacher(page, server)
    yield teacher
    assert not teacher.complaints
    assert "Traceback" not in server.log[logged:]


@pytest.fixture(scope="session")
def graded(tmp_path_factory):
    """Two answers to mark, and a hand-in to review."""
    home = tmp_path_factory.mktemp("graded")
    students = {
        "ada": answered("My memory forgets a name when it is said twice in one talk."),
        "bo": answered(f"It fails on long talks. {HOSTILE}"),
        "cy": {NAMES[1]: Notebooks().insert(1, f"# {HOSTILE}").files()[NAMES[1]]},
    }
    (home / "roster.csv").write_text(f"id,name\nada,Ada Sample\nbo,Bo Sample\ncy,{HOSTILE}\n")
    write_class(home / "download", students)
    minne("grade", "download", "--out", "class", "--roster", "roster.csv", cwd=home)
    return home / "class"


@pytest.fixture
def root(graded, teacher, server):
    """A copy of that class, which the page has open."""
    copy = shutil.copytree(graded, server.home / secrets.token_hex(4))
    teacher.open(copy)
    return copy
