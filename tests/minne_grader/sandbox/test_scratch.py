"""What student code writes is limited, and a fault of the machine is never its failed check."""

import os
import shutil
import signal
import subprocess
import sys
from dataclasses import replace

import pytest

from minne_grader.engine.grading import grade
from minne_grader.engine.planting import notebooks_with
from minne_grader.errors import GraderFault
from minne_grader.limits import FILE_SIZE
from minne_grader.sandbox.failures import StudentError
from minne_grader.sandbox.launcher import launcher
from minne_grader.sandbox.scratch import Scratch
from tests.support import RULES, Notebooks, environment, results, student_code, write_class

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has both sandboxes")
LESSON_2 = replace(RULES, steps=(2,))
RUNS_LINES = b"""
import os, tempfile
def answer(lines):
    exec(lines, globals())
    return globals().get("result")
"""
MEGABYTE = "bytes(1 << 20)"


@pytest.fixture(params=["", "no-landlock"], ids=["native", "portable"])
def sandbox(request, monkeypatch):
    monkeypatch.setenv("MINNE_SANDBOX", request.param)
    return request.param


@pytest.fixture
def run(sandbox):
    with student_code(RUNS_LINES, call_seconds=50) as student:

        def run(lines):
            student.code.begin(2)
            return student.call("answer", lines)

        yield run


def test_a_file_stops_at_the_limit_however_it_grows(run):
    for lines in (
        "log = open('log', 'a')\nwhile True: log.write('x' * 99_999)",
        "open('stretched', 'wb').truncate(1 << 30)",
        "far = open('far', 'wb', 0); far.seek(1 << 30); far.write(b'x')",
    ):
        with pytest.raises(StudentError, match="OSError"):
            run(lines)
    sizes = run("result = {name: os.path.getsize(name) for name in os.listdir()}")
    assert sizes == {"log": FILE_SIZE, "stretched": 0, "far": 0}


@pytest.mark.parametrize(
    "line",
    [
        f"open(str(n), 'wb').write({MEGABYTE})",
        f"os.mkdir(str(n)); open(f'{{n}}/a', 'wb').write({MEGABYTE})",
        "open(str(n), 'w').close()",
    ],
    ids=["files", "folders", "empty files"],
)
def test_the_folder_has_a_limit_and_is_emptied_there(line, run):
    with pytest.raises(StudentError, match="put more than 64 MB into its folder"):
        run(f"for n in range({20_000 if 'close' in line else 300}): {line}")
    assert run("result = os.listdir()") == []


def test_many_short_calls_add_up(run):
    with pytest.raises(StudentError, match="put more than 64 MB"):
        for number in range(100):
            run(f"open('{number}', 'wb').write({MEGABYTE})")
    assert number >= 63


def test_deleted_files_count_while_they_are_open(run):
    line = "kept.append(tempfile.TemporaryFile()); kept[-1].write(bytes(8 << 20))"
    with pytest.raises(StudentError, match="put more than 64 MB|OSError"):
        run(f"kept = []\nfor n in range(20): {line}")


def test_a_trial_cell_that_fills_the_folder_costs_nothing(sandbox):
    cell = "for n in range(5): open(f'big{n}', 'wb').write(bytes(13 << 20))"
    result = Notebooks().insert(2, cell, "tools").grade(LESSON_2)
    assert result.score == 10
    assert "a statement put more than 64 MB" in " ".join(result.notes)


@pytest.mark.parametrize("name", ["'log'", "str(n)"], ids=["one log", "many logs"])
def test_an_endless_log_fails_its_task_and_is_flagged(name, sandbox):
    loop = f"[open({name}, 'ab').write({MEGABYTE}) for n in range(300)]"
    result = Notebooks().start_with(2, "answer_for", loop).grade(LESSON_2)
    assert result.scores["2.1"] > 0 == result.scores["2.2"]
    assert result.doubts and not result.is_fault


def test_a_deep_or_locked_folder_is_emptied(monkeypatch):
    scratch = Scratch()
    monkeypatch.chdir(scratch.path)
    for _ in range(1500):
        os.mkdir("deep")  # noqa: PTH102
        os.chdir("deep")
    os.mkdir("locked", 0)  # noqa: PTH102
    os.chdir(scratch.outer)
    assert scratch.is_overfull()
    scratch.empty()
    assert list(scratch.path.iterdir()) == []
    scratch.remove()


def on_a_disk_of(size, folder, *arguments, sandbox, taken=0):
    """Run minne with a temporary folder of that size, which only that command sees."""
    mounted = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = f'mount -t tmpfs -o size={size} none "$TMPDIR"'
    mounted += [f'{mount} && head -c {taken} /dev/zero >"$TMPDIR/other" && exec "$@"', "sh"]
    folder.mkdir(exist_ok=True)
    variables = environment(TMPDIR=str(folder), MINNE_SANDBOX=sandbox)
    if not shutil.which("unshare") or subprocess.run([*mounted, "true"], env=variables).returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no small disk can be mounted")
    command = [*mounted, sys.executable, "-m", "minne_grader", *map(str, arguments)]
    done = subprocess.run(command, env=variables, capture_output=True, text=True)
    return done.stdout + done.stderr


@pytest.mark.slow
def test_a_full_disk_is_our_fault(sandbox, tmp_path):
    launcher()  # the download needs more room than this disk has
    right = notebooks_with(steps=(1, 2, 3, 4, 5, 7))
    command = "grade", write_class(tmp_path, {"a": right}) / "a", "--steps", 7
    said = on_a_disk_of("16k", tmp_path / "disk", *command, sandbox=sandbox)
    assert "a fault in the grader" in said and "No space left" in said


@pytest.mark.slow
def test_the_next_run_tries_again(tmp_path):
    right = notebooks_with(steps=(1, 2, 3, 4, 5, 7))
    hand_ins, folder = write_class(tmp_path / "in", {"a": right}), tmp_path / "class"
    command = "grade", hand_ins / "a", "--steps", 7, "--out", folder, "--student", "a"
    on_a_disk_of("100m", tmp_path / "disk", *command, sandbox="", taken="102380K")
    assert results(folder)["a"]["score"] is None
    on_a_disk_of("100m", tmp_path / "disk", *command, sandbox="")
    assert results(folder)["a"]["score"] == 20


def test_code_that_fills_a_small_disk_fails_its_own_check(sandbox, tmp_path):
    launcher()
    loop = f"[open(str(n), 'wb').write({MEGABYTE}) for n in range(300)]"
    work = write_class(tmp_path, {"a": Notebooks().start_with(2, "answer_for", loop).files()})
    said = on_a_disk_of(
        "66m", tmp_path / "disk", "grade", work / "a", "--steps", 2, sandbox=sandbox
    )
    assert "put more than 64 MB" in said and "Score: " in said


def test_a_process_that_the_machine_kills_is_our_fault(sandbox):
    with student_code(RUNS_LINES) as student:
        student.code.begin(2)
        student.call("answer", "")
        student.code.loader.process.process.send_signal(signal.SIGKILL)
        with pytest.raises(GraderFault, match="SIGKILL"):
            student.call("answer", "")


@pytest.mark.parametrize("lines", ["os._exit(9)", "os.abort()", "os.closerange(3, 99)"])
def test_a_process_that_ends_itself_is_not(lines, run):
    with pytest.raises(StudentError, match="ended the Python process"):
        run(lines)


def test_a_temporary_folder_that_was_cleaned_is_made_again(sandbox):
    shutil.rmtree(launcher().scratch.outer)
    files = Notebooks().start_with(2, "answer", "open('log', 'w').close()").files()
    assert grade(files, LESSON_2).score == 10
