"""A student takes one folder through a term, and is told what the grader will say."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from minne_grader.disk import write_files
from minne_grader.engine.grading import grade
from minne_lab import build_on, export, hand_in, progress
from tests.support import NAMES, RULES, THREE_WEEKS, Notebooks, minne, starter

PLAN = f"""timezone = "Europe/Stockholm"
[points]
"4.1" = 20
{THREE_WEEKS}"""
WEEK2 = replace(RULES, steps=(4, 5), released=(3,), points=RULES.points | {"4.1": 20})
WEEK3 = replace(RULES, steps=(6,), released=(3, 4, 5))


@pytest.fixture(scope="module")
def handouts(tmp_path_factory):
    root = tmp_path_factory.mktemp("class")
    minne("init", root, "--plan", "three-weeks")
    (root / "minne.toml").write_text(PLAN)
    minne("init", root)
    return root / "assignments"


@pytest.fixture
def told(handouts, tmp_path, monkeypatch, capsys):
    """Saves the work, adds these weeks' files, and returns what a function prints."""
    monkeypatch.chdir(tmp_path)

    def printed(function, files, *weeks):
        write_files(tmp_path, files)
        for week in weeks:
            shutil.copy(handouts / week / f"{week}.minne", tmp_path)
        capsys.readouterr()
        function()
        return capsys.readouterr().out

    return printed


def done(*steps):
    right = Notebooks().files()
    return starter() | {NAMES[step]: right[NAMES[step]] for step in steps}


def test_a_perfect_first_week_is_done_in_the_starter_that_the_class_hands_out(handouts, tmp_path):
    with zipfile.ZipFile(handouts / "week1/starter.zip") as archive:
        archive.extractall(tmp_path)
    write_files(folder := tmp_path / "minne", done(1, 2, 3))

    def command(*arguments):
        program = [sys.executable, "-m", "minne_lab", *arguments]
        ended = subprocess.run(program, cwd=folder, capture_output=True, encoding="utf-8")
        return ended.returncode, ended.stdout

    code, said = command()
    assert code == 0 and "45 of 45 points in week1, which is done." in said
    assert "lessons 1, 2 and 3. Due: Thursday 04 March 2027, 23:59 CET." in said
    assert "Lesson 4" not in said and "pass you" not in said and "passed the project" not in said
    shutil.copy(handouts / "week2/week2.minne", folder)
    code, said = command()
    assert code == 1 and "Next: task 4.1" in said and "Lesson 1" not in said
    assert f"0 of {WEEK2.max_score:g} points in week2 so far" in said
    assert command("week1")[0] == 0


def test_a_missed_week_costs_the_next_nothing_and_the_file_is_not_handed_in(told):
    said = told(hand_in, done(4, 5), "week2")
    with zipfile.ZipFile("minne-hand-in.zip") as archive:
        packed = {name: archive.read(name) for name in archive.namelist()}
    assert all(name.endswith(".ipynb") for name in packed)
    assert grade(packed, WEEK2).score == WEEK2.max_score != 40
    assert f"{WEEK2.max_score:g} of {WEEK2.max_score:g} points in week2, which is done" in said
    assert said.endswith("Hand that in for week2.\n")
    assert "0 of 45 points in week1" in told(lambda: progress("Week1"), {})
    assert "Not done in it: 1.1" in told(lambda: hand_in("week1"), {})


def test_the_released_lessons_come_with_the_file(told, monkeypatch):
    monkeypatch.setitem(sys.modules, "minne.episodes", None)  # a student has no kit
    monkeypatch.setitem(sys.modules, "minne.forgetting", None)
    assert "put it beside" in told(lambda: build_on(3, reference=True), starter())
    assert "released it" in told(lambda: build_on(3, reference=True), {}, "week2")
    assert "no reference for lesson 5" in told(lambda: build_on(5, reference=True), {})
    work = Notebooks(done(4, 5))
    work.cell(4, "setup")["source"] = "Base = build_on(3, reference=True)"
    assert "Wrote memory.py" in told(export, work.files(), "week3")
    (memory := build_on(5, reference=True)()).remember(1, "Jag bor i Lund.")
    memory.consolidate()
    assert memory.answer("Var bor jag?") == "Lund"


def test_the_next_step_is_never_a_lesson_that_is_released(told):
    work = Notebooks(done(4)).start_with(4, "consolidate", "typo")
    assert "Next: task 4.1" in told(progress, work.files(), "week2")


def test_a_stretch_task_is_said_to_count(told):
    work = Notebooks().replace(3, 'unicodedata.normalize("NFC", text)', "text")
    said = told(lambda: progress("week1"), work.files(), "week2")
    assert "Stretch task 3.3 counts too" in said and "which is done" not in said


@pytest.mark.parametrize(("steps", "points"), [((6,), 15), ((3, 4, 5), 0), ((3, 4, 5, 6), 15)])
def test_the_last_week_has_the_graders_points_and_no_verdict_on_the_term(told, steps, points):
    said = told(progress, done(*steps), "week3", "week2")
    assert grade(done(*steps), WEEK3).score == points
    assert f"\n{points} of 15 points in week3" in said and "passed the project" not in said
    assert ("earned points in lessons 1, 2, 3, 4 and 5" in said) == bool(points)
    assert "marks task 6.3, for up to 10 more" in said


@pytest.mark.parametrize("steps", [(3, 4, 5, 6), (4, 5, 6)])
def test_work_ahead_of_the_term_is_shown_apart(told, steps):
    said = told(progress, done(*steps), "week2")
    assert "Not part of week2: 15 of 15 points. If your instructor" in said


@pytest.mark.parametrize("name", ["week2 (1).minne", "week2.minne.txt", "week2.minne.json"])
def test_the_file_is_known_under_a_browsers_name_and_is_no_work(told, handouts, name):
    files = done(3, 4) | {name: (handouts / "week2/week2.minne").read_bytes()}
    assert "in week2 so far" in told(progress, files)
    result = grade(files, WEEK2)
    assert (result.doubts, result.written) == ((), "") and name not in str(result.notes)


def test_a_corrected_file_replaces_the_earlier_one(told, handouts):
    notice = json.loads((handouts / "week2/week2.minne").read_bytes())
    notice["assignments"][-1]["due"] = "Friday"
    told(progress, starter(), "week2")
    os.utime("week2.minne", (0, 0))
    assert "Due: Friday." in told(progress, {"week2 (1).minne": json.dumps(notice).encode()})


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"format": 2}, "for a newer starter"),
        ({"assignments": [{"name": "x", "lessons": [99], "release": [], "due": ""}]}, "newer"),
        ({"points": {"1.1": "many"}}, "is damaged"),
        ({"released": None}, "is damaged"),
    ],
)
def test_a_file_that_cannot_be_used_is_named_once(told, handouts, change, words):
    notice = json.loads((handouts / "week3/week3.minne").read_bytes()) | change
    said = told(progress, starter() | {"week3.minne": json.dumps(notice).encode()}, "week2")
    assert said.count(words) == 1 and "in week2 so far" in said


def test_an_unknown_assignment_packs_nothing(told):
    assert "This folder knows week1, week2." in told(lambda: hand_in("week3"), starter(), "week2")
    assert not Path("minne-hand-in.zip").exists()


def test_without_a_reference_the_checks_use_the_learners_own_lesson(told, monkeypatch):
    monkeypatch.setitem(sys.modules, "minne.episodes", None)
    found = []
    said = told(lambda: found.append(build_on(3, reference=True)), Notebooks().files())
    assert "goes on from your own lesson 3" in said
    (memory := found[0]()).remember(1, "Jag bor i Lund.")
    assert len(memory.episodes) == 1
