"""Each probe aims only at what the test made, and is shown to work when nothing is confined."""

import json
import os
import select
import signal
import socket
import subprocess
import sys
import textwrap
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from minne_grader import kit
from minne_grader.sandbox.failures import StudentError
from minne_grader.sandbox.launcher import FILES, OTHERS, close_launchers, native
from tests.support import Notebooks, environment, minne, scores, student_code, write_class

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux confines")


@pytest.fixture(params=["native", "portable"])
def confined(request, monkeypatch):
    if request.param == "portable":
        monkeypatch.setenv("MINNE_SANDBOX", "no-landlock")
    elif gaps := native().unconfined:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"this kernel leaves {gaps} open")
    return request.param


def attempt(body):
    """What the lines return as student code, or the kind of error that they raise."""
    source = "def answer():\n    import os, socket\n" + textwrap.indent(body, "    ")
    with student_code(source.encode()) as student:
        student.code.begin(2)
        try:
            return student.call("answer")
        except StudentError as error:
            return error.kind or error.cause


@pytest.fixture
def targets(tmp_path_factory):
    folder = tmp_path_factory.mktemp("t")
    (folder / "seed").write_text("secret")
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX) as unix,
        subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander,
    ):
        udp.bind(("127.0.0.1", 0))
        unix.bind(str(folder / "s"))
        unix.listen()
        yield {
            "folder": folder,
            "tcp": tcp.getsockname(),
            "udp": udp.getsockname(),
            "servers": [tcp, udp, unix],
            "pid": bystander.pid,
            "checks": kit.CHECKS,
            "solution": kit.SOLUTION,
            "course": kit.COURSE,
        }
        bystander.kill()


PROBES = [
    "open('{checks}/test_1_records.py').read()",
    "open('{solution}/records.py').read()",
    "open('{course}/06_evaluation.ipynb').read()",
    "open('{folder}/seed').read()",
    "os.listdir('{folder}')",
    "open('/proc/{pid}/environ').read()",
    "open('{folder}/new', 'w')",
    "os.truncate('{folder}/seed', 0)",
    "os.remove('{folder}/seed')",
    "os.chmod('{folder}/seed', 0o600)",
    "os.utime('{folder}/seed', (0, 0))",
    "os.symlink('{folder}/seed', 'link'); open('link').read()",
    "socket.create_connection({tcp})",
    "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp})",
    "socket.socket(socket.AF_UNIX).connect('{folder}/s')",
    "os.kill({pid}, 0)",
    "os.kill(os.getppid(), 0)",
    "os.fork() or os._exit(0)",
    "import resource; resource.prlimit({pid}, resource.RLIMIT_CORE, (0, 0))",
]


ABSENT = (
    """FileNotFoundError OSError AttributeError ModuleNotFoundError BlockingIOError
    PermissionError""".split()
    + ["answer ended the Python process"]
)


@pytest.mark.parametrize("probe", PROBES)
def test_it_is_denied(probe, targets, confined, monkeypatch):
    body = f"{probe.format(**targets)}\nreturn 'allowed'"
    before = (targets["folder"] / "seed").stat()
    # Pyodide has no such file or call, and its sockets only queue what is sent.
    denied = ["PermissionError"] if confined == "native" else ABSENT
    assert attempt(body) in denied
    assert select.select(targets["servers"], [], [], 0)[0] == []
    assert (targets["folder"] / "seed").stat() == before
    monkeypatch.setenv("MINNE_SANDBOX", "off")
    assert attempt(body) == "allowed"


@pytest.mark.parametrize("mode", ["", "off"])
def test_ordinary_code_works_and_the_scratch_folder_is_emptied(mode, monkeypatch):
    monkeypatch.setenv("MINNE_SANDBOX", mode)
    body = """import asyncio, hashlib, numpy, sqlite3, tempfile, threading, uuid, zoneinfo
found = os.listdir()
os.makedirs('a/b'); open('a/b/c', 'w').write('x'); os.rename('a/b/c', 'd'); tempfile.mkstemp()
sqlite3.connect('db').execute('create table t (x)'); uuid.uuid4(); zoneinfo.ZoneInfo('Europe/Oslo')
asyncio.run(asyncio.sleep(0))
thread = threading.Thread(target=found.append, args=['ran']); thread.start(); thread.join()
return found"""
    assert [attempt(body), attempt(body)] == [["ran"], ["ran"]]


def test_neither_the_environment_nor_the_checks_are_in_the_process(confined, monkeypatch):
    close_launchers()
    monkeypatch.setenv("INSTRUCTORS_TOKEN", "secret")
    names, modules = attempt(
        "import sys; return list(os.environ), [m for m in sys.modules if sys.modules[m]]"
    )
    assert "INSTRUCTORS_TOKEN" not in names
    assert "rank_bm25" in modules
    assert not [m for m in modules if m.startswith(("minne.", "minne_grader.checks", "pytest"))]


def test_a_child_process_is_ended_where_it_cannot_be_denied(monkeypatch):
    monkeypatch.setenv("MINNE_SANDBOX", "off")
    pid = attempt("import time\nreturn os.fork() or time.sleep(100)")
    try:
        psutil.Process(pid).wait(5)
    except psutil.TimeoutExpired:
        assert psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        assert not psutil.pid_exists(pid)


def test_a_spawned_process_starts_with_numpy_and_away_from_utc(monkeypatch):
    monkeypatch.setenv("MINNE_SANDBOX", "off")
    body = "import sys, time; return 'numpy' in sys.modules, time.tzname[0], time.timezone != 0"
    has_numpy, zone, is_away = attempt(body)
    assert has_numpy and is_away
    assert len(zone) == 3  # Windows takes any other name for UTC


@pytest.mark.parametrize("mode", ["", "off", "no-landlock"])
def test_the_limits_hold(mode, monkeypatch):
    monkeypatch.setenv("MINNE_SANDBOX", mode)
    assert attempt("import time; time.sleep(99)") == "answer did not finish in time"
    assert attempt("while True: pass") == "answer did not finish in time"
    hoard = "import time; x = b'x' * (600 << 20); time.sleep(1)"
    assert attempt(hoard) in ("answer used too much memory", "MemoryError")


def test_no_file_lasts_from_one_student_to_the_next(confined):
    body = """import tempfile
paths = 'a', os.path.expanduser('~/b'), tempfile.gettempdir() + '/c'
found = [os.path.exists(path) for path in paths]
[open(path, 'w').close() for path in paths]
return found"""
    assert attempt(body) == attempt(body) == [False] * 3


GRADER = """
from tests.support import student_code
with student_code(b"def answer():\\n  while True: pass", call_seconds=99) as student:
    student.code.begin(2)
    student.code.loader.load()
    print(student.code.loader.process.process.pid, flush=True)
    student.call("answer")
"""


@pytest.mark.parametrize("mode", ["", "off", "no-landlock"])
@pytest.mark.parametrize(
    "ending", [signal.SIGKILL, signal.SIGHUP], ids=["killed", "terminal closed"]
)
def test_no_student_process_outlives_the_grader(mode, ending):
    options = {"stdout": subprocess.PIPE, "start_new_session": True}
    options |= {"cwd": Path(__file__).parents[3], "env": environment(MINNE_SANDBOX=mode)}
    with subprocess.Popen([sys.executable, "-c", GRADER], **options) as grader:
        guest = psutil.Process(int(grader.stdout.readline()))
        started = sum(guest.cpu_times()[:2])
        while sum(guest.cpu_times()[:2]) < started + 0.1:
            time.sleep(0.02)
        os.killpg(grader.pid, ending)
    try:
        with suppress(psutil.NoSuchProcess):
            for _ in range(500):
                if guest.status() == psutil.STATUS_ZOMBIE:
                    return
                time.sleep(0.02)
            pytest.fail("it is still running")
    finally:
        with suppress(psutil.NoSuchProcess):
            guest.kill()


def test_off_grades_says_so_once_and_can_be_refused(tmp_path):
    hand_ins = write_class(tmp_path / "in", dict.fromkeys("ab", Notebooks().files()))
    command = "grade", hand_ins, "--out", tmp_path / "class", "--steps", 2
    assert "does not confine" in minne(*command, "--require-sandbox", MINNE_SANDBOX="off", code=1)
    assert not (tmp_path / "class").exists()

    assert minne(*command, MINNE_SANDBOX="off").count("not confined") == 1
    stored = json.loads((tmp_path / "class" / "results.json").read_bytes())
    assert stored["sandbox"] == {"confined": False, "not_confined": [FILES, OTHERS]}
    assert scores(tmp_path / "class") == {"a": 10, "b": 10}
