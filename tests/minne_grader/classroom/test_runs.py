"""A class over several runs, some of which are cut off."""

import errno
import json
import os
import signal
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from click.testing import CliRunner

from minne_grader.classroom.actions.executors import cores
from minne_grader.classroom.opening import open_class
from minne_grader.cli import main
from minne_grader.disk import write_files, zipped
from minne_grader.engine.planting import notebooks_with
from tests.support import (
    NAMES,
    Notebooks,
    gradebook,
    mark_written,
    minne,
    results,
    results_stored,
    scores,
    write_class,
)

pytestmark = pytest.mark.slow

RIGHT, WRONG = Notebooks().files(), notebooks_with("live-at-expiry")


def grade(*arguments, code=0):
    """In this process, which has nbgrader loaded already."""
    done = CliRunner().invoke(main, ["grade", *map(str, arguments), "--workers", "1"])
    assert done.exit_code == code, (done.output, done.exception)
    return done.output


@pytest.fixture
def marked(tmp_path):
    """A class of one, with a manual mark. Its path has characters that globs and URLs mind."""
    folder = tmp_path / "[höst] c++ 50%?" / "lab (1)"
    grade(write_class(folder.parent / "in", {"ida": RIGHT}), "--out", folder)
    mark_written(folder, "ida", 7, "Well seen.")
    return folder


def assert_mark_is_intact(folder):
    assert results(folder)["ida"]["total"] == 107
    assert "Well seen." in (folder / "feedback" / "ida.html").read_text()


@pytest.mark.parametrize("how", ["Ctrl-C", "kill -9", "a worker dies"])
def test_an_interrupted_run_is_finished_by_the_next(how, marked, tmp_path):
    expected = {f"s{n}": 100 - n % 2 for n in range(8)}
    hand_ins = write_class(
        tmp_path / "more", {s: RIGHT if n == 100 else WRONG for s, n in expected.items()}
    )
    arguments = "grade", hand_ins, "--out", marked, "--workers", "2"
    with subprocess.Popen(
        [sys.executable, "-m", "minne_grader", *arguments],
        start_new_session=True,
        stderr=subprocess.PIPE,
        # A background job ignores Ctrl-C, and so would the command that it starts.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as running:
        while results_stored(marked) < 3:
            assert running.poll() is None
            time.sleep(0.02)
        family = psutil.Process(running.pid).children(recursive=True)
        if how == "Ctrl-C":
            os.killpg(running.pid, signal.SIGINT)
        elif how == "kill -9":
            running.kill()
        else:
            workers = psutil.Process(running.pid).children()
            next(w for w in workers if "spawn_main" in " ".join(w.cmdline())).kill()
        errors = running.communicate()[1].decode()
    assert running.returncode == {"Ctrl-C": 130, "kill -9": -9, "a worker dies": 0}[how]
    assert how == "kill -9" or "Traceback" not in errors
    _, alive = psutil.wait_procs(family, timeout=3)
    assert [p for p in alive if p.is_running() and p.status() != psutil.STATUS_ZOMBIE] == []
    assert scores(marked)["ida"] == 100

    assert " 0 were unchanged" not in grade(hand_ins, "--out", marked)
    assert scores(marked) == expected | {"ida": 100}
    assert_mark_is_intact(marked)


def test_a_full_disk_at_any_write_loses_nothing(marked, tmp_path, monkeypatch):
    hand_ins = write_class(tmp_path / "more", {"jon": WRONG})
    write, room, failures = Path.write_bytes, 0, 0

    def write_while_there_is_room(path, data):
        nonlocal room
        if (room := room - 1) < 0:
            write(path, data[: len(data) // 2])
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, data)

    monkeypatch.setattr(Path, "write_bytes", write_while_there_is_room)
    for writes in range(99):
        room = writes
        done = CliRunner().invoke(main, ["grade", str(hand_ins), "--out", str(marked)])
        assert scores(marked)["ida"] == 100
        if done.exit_code == 0:
            break
        assert "No space left" in done.output
        failures += 1
    monkeypatch.undo()
    assert 5 < failures < 99
    grade(hand_ins, "--out", marked)
    assert scores(marked) == {"ida": 100, "jon": 99}
    assert_mark_is_intact(marked)


def test_a_full_disk_under_the_ledger_loses_nothing(marked, tmp_path, monkeypatch):
    hand_ins, connect = write_class(tmp_path / "more", {"jon": WRONG}), sqlite3.connect

    def without_room(path, **options):
        database = connect(path, **options)
        if Path(path).name == "ledger.db":
            database.execute("PRAGMA max_page_count = 1")  # or as many as it has
        return database

    with monkeypatch.context() as patched:
        patched.setattr(sqlite3, "connect", without_room)
        assert "disk is full" in grade(hand_ins, "--out", marked, code=1)
    grade(hand_ins, "--out", marked)
    assert scores(marked) == {"ida": 100, "jon": 99}
    assert_mark_is_intact(marked)


def test_a_second_run_on_the_same_folder_stops(marked):
    with open_class(marked):
        assert "Another run is using" in minne("grade", marked, code=1)


def test_only_what_changed_is_graded_again(marked, tmp_path):
    hand_ins = write_class(tmp_path / "more", {"bo": RIGHT, "cia": {"a.pdf": b""}})
    assert "1 were unchanged" in grade(hand_ins, "--out", marked)
    before = (marked / "results.json").read_bytes()
    assert "3 were unchanged" in grade(hand_ins, "--out", marked)
    assert (marked / "results.json").read_bytes() == before
    for files, words in ((WRONG, "2 were unchanged"), (RIGHT, "--attempt 1 goes back to it")):
        assert words in grade(write_class(hand_ins, {"bo": files}), "--out", marked)
        assert scores(marked) == {"ida": 100, "bo": 99, "cia": None}
    assert len(list(marked.glob("originals/bo/*.zip"))) == 2

    (marked / "minne.toml").write_text("[points]\nstep1 = 30")
    assert "0 were unchanged" in grade(marked)
    assert results(marked)["ida"]["total"] == 122
    assert results(marked)["ida"]["status"] == "graded"


def test_private_checks_are_kept_and_a_changed_one_regrades(marked, tmp_path):
    check = 'import pytest\n@pytest.mark.check("2.1", "mine", 6)\ndef test_mine():\n    {}\n'
    for body, score in (("assert False", 97), ("raise RuntimeError", 97), ("assert True", 100)):
        write_files(tmp_path / "checks", {"test_mine.py": check.format(body).encode()})
        grade(marked, *["--checks", tmp_path / "checks"] * ("False" in body))
        assert scores(marked) == {"ida": score}
    assert_mark_is_intact(marked)
    (tmp_path / "checks" / "test_mine.py").unlink()
    assert "has no test_*.py" in grade(marked, code=1)
    assert "private checks" not in grade(marked, "--checks", "none")


def test_steps_grade_part_of_the_course(marked, tmp_path):
    early = write_class(
        tmp_path / "week", {"early": {NAMES[n]: WRONG[NAMES[n]] for n in (1, 2, 3)}}
    )
    grade(early, "--out", marked, "--steps", "1-3")
    row = results(marked)["early"]
    assert (row["status"], row["score"], row["max_score"], row["passed"]) == (
        "graded",
        44,
        45,
        None,
    )
    assert (results(marked)["ida"]["total"], row["max_total"]) == (45, 45)
    assert "2 were unchanged" in grade(marked)
    grade(marked, "--steps", "1-6")
    assert_mark_is_intact(marked)


def test_a_changed_written_answer_keeps_its_mark_and_needs_review(marked, tmp_path):
    work = Notebooks()
    work.cell(6, "task-6-3")["source"] = "Something else."
    grade(write_class(tmp_path / "later", {"ida": work.files()}), "--out", marked)
    assert results(marked)["ida"]["status"] == "needs_review"
    assert_mark_is_intact(marked)
    mark_written(marked, "ida", 3)
    grade(marked)
    assert [results(marked)["ida"][key] for key in ("status", "total")] == ["graded", 103]


def test_a_later_download_adds_and_an_old_one_given_again_undoes_nothing(tmp_path):
    def download(name, **students):
        files = {
            f"{who}_{name[1]}00_{n}": d for who, own in students.items() for n, d in own.items()
        }
        (tmp_path / name).write_bytes(zipped(files | {"readme.txt": b""}))
        return tmp_path / name

    first = download("d1.zip", samplea_41=WRONG, sampleb_42=WRONG)
    second = download("d2.zip", samplea_LATE_41=RIGHT, samplec_43=RIGHT)
    folder = tmp_path / "class"
    policy = 'timezone = "UTC"\ndue = 2001-01-01\n[late]\npercent_per_day = 10'
    write_files(folder, {"minne.toml": policy.encode()})
    said = grade(first, "--out", folder)
    assert "Canvas download" in said and "no hand-in time" in said and "readme.txt" in said
    grade(second, "--out", folder)
    grade(first, "--out", folder)
    assert {id: row["total"] for id, row in results(folder).items()} == {
        "41": 100,
        "42": 99,
        "43": 100,
    }
    assert "calls it late" in " ".join(results(folder)["41"]["notes"])
    grade(first.rename(tmp_path / "renamed.zip"), "--out", folder)
    assert (results(folder)["41"]["total"], results(folder)["41"]["status"]) == (100, "graded")


def test_a_moodle_number_with_another_name_is_another_student(tmp_path):
    for name, files in (("Alva Sample", RIGHT), ("Bo Sample", WRONG)):
        download = write_class(tmp_path / name, {f"{name}_52_assignsubmission_file": files})
        grade(download, "--out", tmp_path / "class")
    assert scores(tmp_path / "class") == {"52": 100, "52 Bo Sample": 99}


def test_work_without_a_time_that_replaces_work_with_one_needs_review(tmp_path):
    download = {f"Minne_a_attempt_2027-03-09-10-00-00_{name}": data for name, data in WRONG.items()}
    grade(write_class(tmp_path, {"in": download}) / "in", "--out", tmp_path / "class")
    mailed = write_class(tmp_path, {"mailed": RIGHT}) / "mailed"
    grade(mailed, "--student", "a", "--out", tmp_path / "class")
    assert "no late penalty" in results(tmp_path / "class")["a"]["review"][0]


def test_an_override_comes_up_for_review_when_the_automatic_score_changes(marked, tmp_path):
    with gradebook(marked) as book:
        book.find_grade("task-1-1", "01_records", "minne", "ida").manual_score = 5
        book.db.commit()
    grade(marked)
    assert [results(marked)["ida"][key] for key in ("status", "total")] == ["graded", 105]
    grade(write_class(tmp_path / "later", {"ida": WRONG}), "--out", marked)
    assert "task 1.1 has changed" in results(marked)["ida"]["review"][0]


def test_an_edit_to_the_repaired_copy_is_graded_and_outlives_the_same_download(tmp_path):
    hand_ins, folder = write_class(tmp_path / "in", {"a": WRONG}), tmp_path / "class"
    grade(hand_ins, "--out", folder)
    copy = folder / "submitted" / "a" / "minne" / NAMES[1]
    copy.write_text(copy.read_text().replace(">= now", "> now"))
    grade(hand_ins, "--out", folder)
    assert scores(folder) == {"a": 100}


def test_twice_as_many_workers_as_cores_give_equal_scores(tmp_path):
    # A store's first delete takes a large share of its limit, which a wall clock would soon pass.
    burn = "from time import process_time as p; t = p(); "
    burn += "hasattr(self, 'burnt') or any(p() > t + .25 for _ in iter(int, 1)); self.burnt = 1"
    slow = Notebooks().start_with(1, "delete", burn).files()
    workers = min(2 * cores(), 16)
    hand_ins = write_class(tmp_path / "in", {f"s{n}": slow for n in range(workers)})
    write_files(tmp_path / "class", {"minne.toml": b"[limits]\ncall_seconds = 0.4"})
    minne("grade", hand_ins, "--out", tmp_path / "class", "--workers", workers)
    assert list(scores(tmp_path / "class").values()) == [100] * workers


def test_a_newer_class_folder_is_not_touched(marked):
    state = marked / ".minne" / "class.json"
    state.write_text(json.dumps({"format": 4}))
    assert "A newer Minne wrote" in grade(marked, code=1)
    assert state.read_text() == '{"format": 4}'


def test_a_mistyped_prerequisite_is_refused_before_anyone_is_graded(marked, tmp_path):
    check = 'import pytest\n@pytest.mark.check("2.1", "a", needs="test_helt_key")\ndef test_a(): 0'
    write_files(tmp_path / "checks", {"test_mine.py": check.encode()})
    said = grade(marked, "--checks", tmp_path / "checks", code=1)
    assert "test_mine.py: test_a needs test_helt_key" in said and "mean test_held_key?" in said
    assert "1 were unchanged" in grade(marked)


def test_a_manual_mark_on_a_dropped_task_comes_up_for_review(marked):
    (marked / "minne.toml").write_text("[points]\nwritten = 0")
    grade(marked)
    assert "task 6.3 has changed" in results(marked)["ida"]["review"][0]
