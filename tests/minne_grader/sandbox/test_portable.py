"""Pyodide under Deno. Each probe aims only at what the test made, and works without the flags."""

import http.server
import json
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import replace
from types import SimpleNamespace

import psutil
import pytest

from minne_grader import kit
from minne_grader.disk import write_files
from minne_grader.engine.grading import grade
from minne_grader.engine.planting import notebooks_with
from minne_grader.limits import Limits
from minne_grader.sandbox import process, spawning
from minne_grader.sandbox.failures import StudentError
from minne_grader.sandbox.launcher import portable
from minne_grader.sandbox.portable import fetching
from tests.support import RULES, Notebooks, minne, run, scores, student_code, write_class


def only(*steps):
    return replace(RULES, steps=steps)


@pytest.fixture
def no_landlock(monkeypatch):
    monkeypatch.setenv("MINNE_SANDBOX", "no-landlock")


@pytest.fixture
def server():
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            made.asked += 1
            self.send_response(200)
            self.send_header("Content-Type", "text/javascript")
            self.end_headers()

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as made:
        made.asked = 0
        threading.Thread(target=made.serve_forever, args=[0.01], daemon=True).start()
        yield made
        made.shutdown()


PROBES = [
    "Deno.readTextFileSync(FOLDER + '/seed')",
    "[...Deno.readDirSync(FOLDER)]",
    "Deno.writeTextFileSync(FOLDER + '/seed', 'x')",
    "Deno.symlinkSync(FOLDER + '/seed', 'link'); Deno.readTextFileSync('link')",
    "Deno.linkSync(FOLDER + '/seed', 'hard'); Deno.readTextFileSync('hard')",
    "await import('file://' + FOLDER + '/private.json', {with: {type: 'json'}})",
    "new (await import('node:sqlite')).DatabaseSync(FOLDER + '/a.db').exec('create table t (x)')",
    "await fetch(ADDRESS)",
    "await import(ADDRESS + '/a.js')",
    "Deno.env.get('TZ')",
    "new Deno.Command(PYTHON, {args: ['-c', '']}).outputSync()",
    "Deno.kill(BYSTANDER, 'SIGCONT')",
    "localStorage.setItem('a', 'b')",
    "await (await caches.open('a')).put(ADDRESS, new Response('b'))",
]  # fmt: skip


@pytest.mark.parametrize("probe", PROBES)
def test_javascript_is_denied_too(probe, server, tmp_path):
    """A script stands in for the guest, since what waits for a reply needs the event loop."""
    write_files(folder := tmp_path / "instructor", {"seed": b"secret", "private.json": b"1"})
    command, variables = portable().program(Limits())
    at = next(at for at, part in enumerate(command) if part.endswith("inside.mjs"))
    scratch = portable().scratch.path
    script = scratch / "probe.mjs"
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander:
        names = {"FOLDER": str(folder), "PYTHON": sys.executable, "BYSTANDER": bystander.pid}
        names["ADDRESS"] = f"http://127.0.0.1:{server.server_port}"
        known = f"const {{{', '.join(names)}}} = {json.dumps(names)};"
        script.write_text(f"{known} console.log('began'); {probe}; console.log('allowed')")

        def said(*command, **changed):
            options = {"cwd": scratch, "env": variables | changed, "capture_output": True}
            return subprocess.run([*command, script], **options).stdout.split()

        try:
            assert said(*command[:at]) == [b"began"]
            assert (server.asked, (folder / "seed").read_text()) == (0, "secret")
            opened = said(fetching.deno(), "run", "-A", DENO_DIR=str(tmp_path / "deno"))
            assert opened == [b"began", b"allowed"]
        finally:
            bystander.kill()
            portable().empty_scratch()


def test_a_hand_in_can_neither_read_nor_overwrite_a_file_or_the_runtime(no_landlock, tmp_path):
    (seed := tmp_path / "seed").write_text("secret")
    source = f"""
def answer(code):
    import js, pyodide_js
    def mounted():
        pyodide_js.mountNodeFS("/taken", {str(tmp_path)!r})
        return open("/taken/seed").read()
    return eval(code)"""
    tries = [f"js.Deno.readTextFileSync('{seed}')", f"js.Deno.writeTextFileSync('{seed}', '')"]
    tries += ["mounted()", "open('/python/inside.py', 'a')", "open('/guest/left.py', 'w')"]
    with student_code(source.encode()) as student:
        for code in tries:
            student.code.begin(2)
            assert student.call("answer", "js.Deno.version.deno") == "2.9.9"
            with pytest.raises(StudentError):
                student.call("answer", code)
    assert seed.read_text() == "secret"


def test_it_gives_the_same_marks(monkeypatch):
    files = notebooks_with(
        "live-at-expiry", "time-is-not-iso", "older-fact-wins", "judge-minds-case"
    )
    here = grade(files, RULES)
    monkeypatch.setenv("MINNE_SANDBOX", "no-seccomp")
    there = grade(files, RULES)
    assert there.is_portable and there.unconfined == () == there.doubts
    assert (there.scores, there.causes, there.rates) == (here.scores, here.causes, here.rates)


@pytest.mark.slow
def test_lessons_7_and_8_and_magics_run(no_landlock):
    files = Notebooks().insert(3, "import os\n%env K=1", "tools")
    files = files.start_with(3, "remember", "os.environ['K']").files()
    assert grade(notebooks_with(steps=(7, 8)) | files, only(7, 8)).score == 40


def test_over_pipes_as_on_windows(no_landlock, monkeypatch):
    monkeypatch.setattr(spawning, "NEEDS_PIPES", True)
    result = Notebooks().start_with(1, "delete", "import os; os._exit(1)").grade(only(1))
    assert result.scores == {"1.1": 7, "1.2": 0, "1.3": 5}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("import threading; threading.Thread().start()", "has no threads"),
        ("import yaml", "package or file that the grader lacks"),
    ],
)
def test_what_it_lacks_is_flagged(line, cause, no_landlock):
    result = Notebooks().start_with(2, "answer_for", line).grade(only(2))
    assert result.scores["2.2"] == 0 and cause in result.doubts[0]


@pytest.mark.parametrize(
    ("cell", "line"),
    [
        ("", 'f"{question}{" = "}"'),
        ('SIGN = f"{" = "}"', "SIGN"),
        ("import itertools", "itertools.batched('ab', 2, strict=True)"),
    ],
)
def test_code_for_the_sites_python_gets_its_marks(cell, line):
    result = Notebooks().start_with(2, "answer", line).insert(2, cell, "tools").grade(only(2))
    assert (result.score, result.doubts) == (10, ())


def test_a_plain_syntax_error_is_not_flagged():
    result = Notebooks().start_with(2, "answer", "if if").grade(only(2))
    assert (result.score, result.doubts) == (0, ())


@pytest.fixture
def offline(tmp_path):
    """No Landlock, an empty cache, no index, and a registry of this test's that is closed."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield {
            "MINNE_SANDBOX": "no-landlock",
            "MINNE_CACHE": str(tmp_path / "cache"),
            "PIP_NO_INDEX": "1",
            "NPM_CONFIG_REGISTRY": f"http://127.0.0.1:{closed.getsockname()[1]}",
        }


@pytest.mark.slow
def test_with_no_confinement_nothing_runs_until_the_instructor_says_so(offline, tmp_path):
    work = Notebooks().insert(2, f"open({str(tmp_path / 'ran')!r}, 'w')", "tools").files()
    hand_ins, folder = write_class(tmp_path / "in", {"a": work, "b": work}), tmp_path / "class"
    for command in (["grade", hand_ins, "--out", folder], ["grade", hand_ins / "a"]):
        said = minne(*command, "--steps", 2, code=1, **offline)
        assert "cannot be confined here, so none was run.\nCould not fetch Deno" in said
        assert "--unconfined" in said
    assert "cannot be confined" in minne("explain", folder, "a", code=1, **offline)
    assert not (tmp_path / "ran").exists()

    said = minne("grade", folder, "--unconfined", **offline)
    assert "not confined" in said and "course has changed" not in said
    assert scores(folder) == {"a": 10, "b": 10}
    assert "passed every check" in minne("explain", folder, "a", **offline)
    minne("grade", folder, "--require-sandbox", code=1, **offline)


@pytest.fixture
def starters_copy(tmp_path):
    """A student's folder, whose code leaves a file outside its own if it can."""
    work = Notebooks().insert(2, f"open({str(tmp_path / 'ran')!r}, 'w')", "tools")
    write_files(folder := shutil.copytree(kit.STARTER, tmp_path / "own"), work.files())
    return folder


def test_a_copy_of_the_starter_is_confined(starters_copy, tmp_path):
    said = minne("grade", starters_copy, "--steps", 2, MINNE_SANDBOX="no-landlock")
    assert "Score: 10 / 10" in said and not (tmp_path / "ran").exists()


def test_offline_it_is_refused_until_someone_asks(offline, starters_copy, tmp_path):
    said = minne("grade", starters_copy, "--steps", 2, code=1, **offline)
    assert "none was run" in said and "--unconfined" in said
    assert not (tmp_path / "ran").exists()
    said = minne("grade", starters_copy, "--steps", 2, "--unconfined", **offline)
    assert "Score: 10 / 10" in said and (tmp_path / "ran").exists()


def test_a_learners_progress_needs_no_download(offline, tmp_path):
    write_files(own := shutil.copytree(kit.STARTER, tmp_path / "own"), notebooks_with())
    assert "100" in run("minne_lab", cwd=own, **offline)
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize(("idle", "is_charged"), [(0, False), (1, True)])
def test_without_linux_only_an_idle_core_shows_sleep(idle, is_charged, monkeypatch):
    """A process that stands still on a busy machine may be waiting for a core."""
    with subprocess.Popen([sys.executable, "-c", "print(); input()"], stdin=-1, stdout=-1) as still:
        still.stdout.readline()
        clock, ticks = process.Clock(psutil.Process(still.pid), 1 << 40, 1), iter(range(99))
        monkeypatch.setattr(process, "sys", SimpleNamespace(platform="darwin"))
        monkeypatch.setattr(psutil, "cpu_times", lambda: SimpleNamespace(idle=idle * next(ticks)))
        for _ in range(10):
            clock.checked -= process.POLL
            clock.tick(waited=True)
        with suppress(OSError):
            still.kill()
    assert (clock.asleep > 0) == is_charged
