"""A learner's checks, their progress, their export and their mark agree."""

import json
import re
import subprocess
import sys
from dataclasses import replace

import pytest

import minne
from benchmarks.kernel import SET_UP
from minne_grader.disk import write_files
from minne_grader.engine.grading import grade
from minne_lab import build_on, check, export, hand_in, progress
from minne_lab.notebooks import reference
from tests.support import NAMES, RULES, Notebooks, starter

USE = "from memory import *; m = Memory(); m.remember(1, 'Hej'); print(len(m.recall('hej')))"
MORE_SET_UP = [
    ("async def one(): return 1\nNAME = await one()", "NAME + 1"),
    ("import sqlite3\nNAME = sqlite3.connect('a.db')\nNAME.execute('CREATE TABLE t (a)')",
     "NAME.execute('SELECT * FROM t')"),
    ("%%writefile /content/NAME.py\nONE = 1", "from NAME import ONE"),
    ("NAME = 1", "display(NAME)"),
]  # fmt: skip


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "course").mkdir()
    monkeypatch.chdir(tmp_path / "course")
    return tmp_path / "course"


@pytest.fixture
def told(folder, capsys):
    def printed(function, work):
        write_files(folder, work.files())
        capsys.readouterr()
        function()
        return capsys.readouterr().out

    return printed


def points_in(said):
    return float(re.search(r"([\d.]+) of \d+ points so far", said)[1])


def mark_of_the_export(folder, *steps):
    files = {"memory.py": (folder / "memory.py").read_bytes()}
    return grade(files, replace(RULES, steps=steps)).score


def blank(work, *steps):
    return Notebooks(work.files() | {NAMES[step]: starter()[NAMES[step]] for step in steps})


def in_a_kernel(work, step, *more):
    """A function that runs the lesson's set-up, its answers and its checks, and then `more`."""
    wanted = re.compile(r"setup|given|answer-|stretch-|task-")
    code = (cell for cell in work.cells(step) if cell["cell_type"] == "code")
    cells = [cell["source"] for cell in code if wanted.match(cell["id"])]
    return lambda: exec("\n".join([*cells, *more]), {})


def on_the_reference(work, call="build_on(3, reference=True)"):
    work.cell(4, "setup")["source"] = f"from minne_lab import build_on\nBase = {call}"
    return work


@pytest.mark.parametrize(("set_up", "use"), [*SET_UP, *MORE_SET_UP])
def test_set_up_in_a_cell_of_its_own_serves_all(set_up, use, folder, told):
    set_up, use = (text.replace("NAME", "mine") for text in (set_up, use))
    work = blank(Notebooks(), 1, 2, 4, 5, 6).start_with(3, "remember", use)
    work.insert(3, set_up, "tools").insert(3, "print('a trial', Memory())", "answer-memory")
    assert points_in(told(progress, work)) == 20 == work.grade(replace(RULES, steps=(3,))).score
    assert "does worse" not in told(export, work)
    assert mark_of_the_export(folder, 3) == 20
    assert "a trial" not in (module := (folder / "memory.py").read_text())
    write_files(project := folder.parent / "project", {"memory.py": module.encode()})
    twice = f"{USE}; import importlib, memory; importlib.reload(memory)"
    assert subprocess.check_output([sys.executable, "-c", twice], cwd=project).endswith(b"1\n")


@pytest.mark.parametrize(("set_up", "use"), [SET_UP[0], SET_UP[7]])
def test_build_on_makes_what_the_answers_need_on_a_new_machine(set_up, use, folder, told):
    work = Notebooks().start_with(3, "remember", use).insert(3, set_up, "tools")
    work.insert(3, "open('trial.txt', 'w').close()", "tools")
    assert "Made NAME" in told(lambda: build_on(3)().remember(1, "Hej"), work)
    assert not (folder / "trial.txt").exists()


def test_the_export_keeps_set_up_whose_file_is_in_the_folder_already(folder, told):
    work = Notebooks().start_with(3, "remember", "open('stop.txt').close()")
    (folder / "stop.txt").write_text("och")
    told(export, work.insert(3, "open('stop.txt', 'w').close()", "tools"))
    assert mark_of_the_export(folder, 3) == 20


def test_the_export_keeps_a_module_that_this_kernel_has_imported(folder, told, monkeypatch):
    (folder / "made_here.py").write_text("ONE = 1")
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setitem(sys.modules, "made_here", __import__("made_here"))
    work = Notebooks().start_with(3, "remember", "from made_here import ONE")
    told(export, work.insert(3, "%%writefile made_here.py\nONE = 1", "tools"))
    assert mark_of_the_export(folder, 3) == 20


def test_a_broken_cell_in_a_notebooks_script_costs_no_other_cell():
    work = Notebooks().start_with(3, "remember", "ONE")
    cells = [cell["source"] for cell in work.cells(3) if cell["cell_type"] == "code"]
    cells[1:1] = ["def broken(:", "exec('ONE = 1')"]
    script = "\n\n# In[ ]:\n\n".join(cells).encode()
    assert grade({"a.py": script}, replace(RULES, steps=(3,))).score == 20


def test_the_export_keeps_what_the_code_mentions_and_no_check_tries(folder, told):
    work = Notebooks().start_with(3, "recall", "query = SYNONYMS.get(query, query)")
    told(export, work.insert(3, "SYNONYMS = {}\nSYNONYMS['hej då'] = 'farväl'", "tools"))
    assert "farväl" in (folder / "memory.py").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("step", "draft", "after"),
    [
        (2, "def answer(store, question):\n    return 'a draft'", "task-2-1"),
        (3, "def tokenize(text):\n    return ['a draft']", "task-3-3"),
        (
            4,
            "class Memory(Base):\n    def consolidate(self):\n        return 'a draft'",
            "task-4-3",
        ),
        (4, "class RecordStore:\n    def recall(self):\n        return 'a draft'", "tools"),
        (5, "Memory = RecordStore = 'a draft'", "title"),
    ],
)
def test_a_draft_costs_nothing_anywhere(step, draft, after, folder, told):
    work = Notebooks().insert(step, draft, after)
    assert points_in(told(progress, work)) == work.grade().score == 100
    told(export, work)
    assert "a draft" not in (folder / "memory.py").read_text(encoding="utf-8")
    assert mark_of_the_export(folder, *RULES.steps) == 100


@pytest.mark.parametrize("use", ["pass", "max + sum"])
def test_a_name_of_pythons_that_one_lesson_takes_is_left_to_the_others(use, folder, told):
    work = Notebooks().insert(5, "max = sum = 3", "tools").start_with(5, "forget", use)
    assert "does worse" not in told(export, work)
    assert mark_of_the_export(folder, *RULES.steps) == 100
    assert ("= 3\n" in (folder / "memory.py").read_text(encoding="utf-8")) == (use != "pass")


def test_a_star_import_in_one_lesson_is_left_to_that_lesson(folder, told):
    work = Notebooks().insert(5, "from numpy import *", "tools")
    work.start_with(5, "forget", "assert sum(zeros((2, 2)), axis=0).shape == (2,)")
    assert "does worse" not in told(export, work)
    assert mark_of_the_export(folder, *RULES.steps) == 100


def test_a_failed_try_at_a_stretch_task_does_not_spoil_the_later_lessons(folder, told):
    attempt = "class Memory(Base):\n    def consolidate(self):\n        return 1 / 0"
    work = Notebooks().insert(4, attempt, "stretch-4-3")
    assert "The later Memory in 04_consolidation.ipynb" in told(lambda: build_on(5), work)
    assert points_in(told(progress, work)) == work.grade().score == 100


def test_a_correction_in_the_last_cell_reaches_the_later_lessons(folder, told):
    work = Notebooks()
    work.insert(3, work.cell(3, "answer-tokenize")["source"])
    work.cell(3, "answer-tokenize")["source"] = "def tokenize(text): return []"
    assert points_in(told(progress, work)) == work.grade().score == 100
    (memory := build_on(5)()).remember(1, "Tåget stannade.")
    assert len(memory.recall("tåget")) == 1


def test_an_answer_that_is_replaced_before_its_check_fails_everywhere(folder, told):
    work = Notebooks().insert(2, "def answer(store, question):\n    return 1", "answer-answer")
    assert points_in(told(progress, work)) == work.grade().score == 90
    assert "The line `def answer(store, question):`" in told(export, work)
    assert not (folder / "memory.py").exists()


def test_a_task_that_fails_has_points_for_the_rules_that_hold(told):
    said = told(progress, Notebooks().replace(1, "> now", ">= now"))
    assert 93 < points_in(said) < 100 and "Its mark may differ" in said


@pytest.mark.parametrize("call", ["build_on(3, reference=True)", "build_on(3, True)"])
def test_the_reference_route_is_told_the_graders_mark_and_is_flagged(call, told):
    work = on_the_reference(blank(Notebooks(), 3), call)
    said, result = told(hand_in, work), work.grade()
    assert points_in(said) == result.score == 39
    assert "lessons 4, 5 and 6 earns 14 points now, and 55 once lesson 3 works" in said
    assert "Next: task 3.1" in said and "Hand that in" not in said and "save this" not in said
    assert "lesson 3, which is not released" in result.doubts[-1]
    assert "41 more points" in result.doubts[-1]


def test_once_the_lesson_is_mended_the_reference_costs_nothing(told):
    work = on_the_reference(Notebooks())
    assert "reference for" not in told(progress, work)
    assert (work.grade().score, work.grade().doubts) == (100, ())


@pytest.mark.parametrize("is_blank", [True, False])
def test_no_export_is_made_over_a_lesson_that_was_skipped(is_blank, folder, told):
    work = blank(Notebooks(), 3) if is_blank else Notebooks().start_with(3, "remember", "typo")
    said = told(export, on_the_reference(work))
    assert "lesson 3" in said.lower() and not (folder / "memory.py").exists()


@pytest.fixture
def lesson_3_is_released(folder, monkeypatch):
    write_files(released := folder.parent / "released", {NAMES[3]: Notebooks().files()[NAMES[3]]})
    monkeypatch.setattr(reference, "RELEASED", released)


@pytest.mark.usefixtures("lesson_3_is_released")
@pytest.mark.parametrize(("step", "place"), [(4, "this lesson"), (5, "lesson 4")])
def test_a_check_that_a_released_lesson_would_free_says_how(step, place, told):
    work = Notebooks().start_with(3, "remember", "typo")
    said = told(in_a_kernel(work, step), work)
    assert f"set up {place} with `build_on(3, reference=True)`" in said.partition("leans on")[2]


@pytest.mark.usefixtures("lesson_3_is_released")
@pytest.mark.parametrize("is_blank", [True, False])
def test_so_does_the_export(is_blank, told):
    work = blank(Notebooks(), 3) if is_blank else Notebooks().start_with(3, "remember", "typo")
    assert "set up lesson 4 with `build_on(3, reference=True)`" in told(export, work)
    assert "set up lesson" not in told(export, on_the_reference(work))


@pytest.mark.usefixtures("lesson_3_is_released")
def test_a_released_lesson_counts_and_the_learner_hears_what_it_is_worth(folder, told):
    work = on_the_reference(blank(Notebooks(), 1, 2, 3))
    said = told(hand_in, work)
    assert "55 of 55 points" in said and "as that stands it earns 14" in said
    result = work.grade(replace(RULES, steps=(4, 5, 6), released=(3,)))
    assert (result.score, result.doubts) == (55, ())
    assert work.grade().score == 14 and "not released" in work.grade().doubts[-1]
    assert "Lesson 3 in it is the one that was released" in told(export, work)
    module = {"memory.py": (folder / "memory.py").read_bytes()}
    result = grade(module, replace(RULES, steps=(4, 5, 6), released=(3,)))
    assert (result.score, result.doubts) == (55, ())
    assert grade(module, RULES).score == 14 and grade(module, RULES).doubts
    assert subprocess.check_output([sys.executable, "-c", USE], cwd=folder) == b"1\n"
    assert "released" not in told(export, on_the_reference(Notebooks()))
    assert mark_of_the_export(folder, *RULES.steps) == 100


def test_a_lesson_may_build_on_another_than_the_usual_one():
    work = Notebooks()
    work.cell(6, "setup")["source"] = "from minne_lab import build_on\nMemory = build_on(7)"
    assert work.grade(replace(RULES, steps=(6,))).score == 15


@pytest.mark.parametrize("hosted", ["/content", "/kaggle/working", "/content/drive/MyDrive"])
@pytest.mark.parametrize("option", ["", "-a "])
def test_a_file_that_is_written_in_a_hosted_folder(hosted, option):
    work = Notebooks()
    store = work.cell(1, "answer-recordstore")
    store["source"] = f"%%writefile {option}{hosted}/store.py\n{store['source']}\n"
    work.insert(1, "from store import RecordStore", "answer-recordstore")
    result = grade({"a.ipynb": json.dumps(work.steps[1]).encode()}, replace(RULES, steps=(1,)))
    assert (result.score, result.doubts) == (15, ())


@pytest.mark.parametrize(
    ("magic", "then"),
    [("%%capture", ""), ("%%time", ""), ("%%writefile store.py", "from store import RecordStore")],
)
def test_a_cell_that_colab_has_commented_out(magic, then):
    store, test = (
        Notebooks().cell(1, f"answer-{name}")["source"] for name in ("recordstore", "test_delete")
    )
    commented = "\n".join(f"# {line}" for line in f"{magic}\n{store}".split("\n"))
    notice = "# Commented out IPython magic to ensure Python compatibility."
    script = f"{notice}\n{commented}\n\n{then}\n\n{test}\n"
    result = grade({"lab.py": script.encode()}, replace(RULES, steps=(1,)))
    assert (result.score, result.doubts) == (15, ())


@pytest.mark.parametrize("writer", [SET_UP[7][0], "%%writefile -a NAME.txt\noch"])
@pytest.mark.parametrize("draft", ["", "def answer(store, question):\n    return 'a draft'"])
def test_the_export_keeps_a_cell_below_the_check_that_writes_its_file(writer, draft, folder, told):
    work = Notebooks().start_with(2, "answer_for", "open('NAME.txt').close()")
    work.insert(2, writer).insert(2, draft, "task-2-1")
    (folder / "NAME.txt").write_text("och")  # as the notebook's first run left it
    assert "does worse" not in told(export, work)
    assert mark_of_the_export(folder, 2) == 10


@pytest.mark.parametrize(
    ("step", "trial", "after"),
    [
        (5, "STOP_WORDS.clear()", "task-5-1"),
        (5, "STOP_WORDS.clear()", "setup"),
        (6, "Memory = None", "setup"),
    ],
)
def test_a_trial_that_breaks_earlier_work_is_named_and_all_agree(step, trial, after, folder, told):
    work = Notebooks().insert(step, trial, after)
    said, result = told(progress, work), work.grade()
    assert f"Next: mend {NAMES[step]}." in said and f"`{trial}` ({NAMES[step]}, cell" in said
    assert not re.search(r"6\.2 .* passed", said) and result.scores["6.2"] < 6
    assert f"`{trial}`" in told(export, work) and not (folder / "memory.py").exists()


def test_a_class_that_breaks_what_it_inherits_is_the_one_to_mend(told):
    work = Notebooks().replace(4, "class Memory(Base):", "class Memory:")
    said = told(progress, work)
    assert f"Next: mend {NAMES[4]}. Your code in lesson 4 breaks task 3.1" in said
    assert "(Base)" in said and "by task 3.1" not in said
    assert work.grade().doubts == work.grade(replace(RULES, steps=(4, 5))).doubts == ()


def test_a_check_that_passed_and_is_broken_since_is_not_asked_for_again(told):
    said = told(in_a_kernel(work := Notebooks(), 4, "clauses = []", "check('4.3')"), work)
    said = said.rpartition("Task 4.3")[2]
    assert "code that has run since breaks it" in said and "to pass first" not in said


@pytest.mark.parametrize(
    "slip", ["class Memory:", "class Memory(Base):\n    def __init__(self): self.mine = 1"]
)
def test_so_says_the_check_in_that_notebook(slip, told):
    work = Notebooks().replace(5, "class Memory(Base):", slip)
    said = told(in_a_kernel(work, 5), work)
    assert "this notebook breaks it" in said and "Mend it in" not in said


@pytest.mark.parametrize("has_own_fault", [False, True])
def test_a_helper_that_is_spoilt_on_the_way_is_named_if_it_is_the_cause(has_own_fault, told):
    work = Notebooks().insert(5, "def tokenize(text): return text.split()", "setup")
    work.start_with(6, "is_right", "typo" if has_own_fault else "assert tokenize('A') == ['a']")
    next_step = told(progress, work).partition("Next: ")[2]
    assert next_step.startswith("task 6.1" if has_own_fault else f"mend {NAMES[5]}")


def test_a_fault_in_the_earlier_lesson_itself_is_mended_there(told):
    said = told(progress, Notebooks().start_with(3, "remember", "typo"))
    assert "Next: task 3.1 (remember), in 03_episodes.ipynb. As saved, it stops with" in said


def test_no_export_is_made_that_would_hide_a_lost_task(folder, told):
    said = told(export, Notebooks().insert(2, "globals()['answer'] = None", "answer-answer"))
    assert "does better" in said and "`globals()" in said and not (folder / "memory.py").exists()


def test_a_helper_that_a_later_lesson_changes_on_purpose_is_exported(folder, told):
    own = "plain = tokenize\ndef tokenize(text): return [w for w in plain(text) if w != 'hello']"
    told(export, Notebooks().insert(4, own, "setup"))
    assert mark_of_the_export(folder, *RULES.steps) == 100


def test_no_export_is_made_that_would_lose_a_task(folder, told):
    work = Notebooks().start_with(2, "answer", "assert FIRST").insert(2, "FIRST = True", "tools")
    work.start_with(2, "answer_for", "assert not FIRST; answer = lambda d, k: SECOND(d, k)")
    own = "def SECOND(d, k): return f'{k} = {d[k]}' if d else f'I do not have {k} saved.'"
    said = told(export, work.insert(2, f"FIRST = False\n{own}", "task-2-1"))
    assert "Task 2.2 does worse" in said and not (folder / "memory.py").exists()


def test_a_last_correction_that_only_hidden_checks_see_reaches_the_later_lessons():
    work = Notebooks()
    work.insert(3, work.cell(3)["source"])
    work.start_with(3, "remember", "assert len(self.episodes) < 25")
    assert work.grade().score == 100


@pytest.mark.parametrize("has_evaluate", [True, False])
def test_on_released_lessons_the_check_of_the_memory_waits_for_work_of_ones_own(
    has_evaluate, folder, told, monkeypatch
):
    write_files(released := folder.parent / "released", {NAMES[3]: Notebooks().files()[NAMES[3]]})
    monkeypatch.setattr(reference, "RELEASED", released)
    names = {"Memory": minne.Memory, "check": check}
    names |= {"evaluate": minne.evaluate} if has_evaluate else {}
    said = told(lambda: exec("check('6.2')", names), Notebooks())
    assert ("passed" in said, "once task 6.1 earns" in said) == (has_evaluate, not has_evaluate)


def test_code_that_the_written_answer_quotes_is_not_run(folder, told):
    work = Notebooks()
    work.cell(6, "task-6-3")["source"] = "It fails with\n\ndef tokenize(text):\n    return []"
    told(export, work)
    assert (work.grade().score, work.grade().doubts) == (100, ())
    assert mark_of_the_export(folder, *RULES.steps) == 100


def test_a_star_import_below_the_checks_stays_out_of_the_export(folder, told):
    work = Notebooks().start_with(3, "remember", "open('logs/a', 'a').close()")
    work.insert(3, "import os\nos.makedirs('logs')", "tools")
    told(export, work.insert(3, "from os import *", "task-3-2"))
    assert mark_of_the_export(folder, 3) == 20


def test_a_trial_that_harms_the_module_does_not_take_the_set_up_with_it(folder, told):
    work = Notebooks().start_with(2, "answer", "ONE").insert(2, "exec('ONE = 1')", "tools")
    assert "does worse" not in told(export, work.insert(4, "globals()['answer'] = None", "tools"))
    assert mark_of_the_export(folder, *RULES.steps) == 100


def test_optional_lessons_that_are_not_begun_stay_out_of_the_export(folder, told):
    write_files(folder, starter())
    told(export, Notebooks())
    module = (folder / "memory.py").read_text(encoding="utf-8")
    assert re.findall(r"Minne step (\d+)", module) == list("123456")


def test_the_last_task_is_not_called_blocked_before_its_lesson_is_begun(told):
    assert "blocked" not in told(progress, blank(Notebooks(), 4, 5, 6))


def test_a_helper_whose_cell_was_deleted_lives_on_only_in_the_kernel(folder, told):
    work = Notebooks().start_with(5, "forget", "others()")
    cells = ["from minne_lab import build_on, check", "Base = build_on(4)", "others = list"]
    cells += [work.cell(5)["source"], "check('5.1')"]
    assert "passed" in told(lambda: exec("\n".join(cells), {}), work)
    next_step = told(progress, work).partition("Next: ")[2]
    assert "restart the kernel" in next_step and "'others' is not defined" in next_step
    assert "As in your notebooks, it does not pass task 5.1, 5.2." in told(export, work)


def test_export_names_only_the_files_that_the_module_needs(folder, told):
    write_files(folder, {"stop.txt": b"och", "trial.txt": b"1"})
    work = Notebooks().start_with(3, "remember", "open('stop.txt').close()")
    work.insert(3, "open('trial.txt').close()", "tools")
    assert "beside it: stop.txt.\n" in told(export, work)
    assert "from an earlier export" in told(export, blank(work, 3))


def test_each_lesson_of_the_export_keeps_its_own_set_up(folder, told):
    work = Notebooks()
    for step, method in [(1, "add"), (3, "remember")]:
        work.start_with(step, method, f"open('logs{step}/a', 'a').close()")
        work.insert(step, f"import os\nos.makedirs('logs{step}')", "tools")
    told(export, work)
    assert mark_of_the_export(folder, 3) == 20


def test_a_test_counts_though_the_class_is_mended_only_after_it_is_gone(folder, told):
    work = Notebooks()
    work.insert(5, "test_forget = 'done'").insert(5, work.cell(5)["source"])
    work.start_with(5, "forget", "return")
    assert points_in(told(progress, work)) == work.grade().score == 100
    told(export, work)
    assert mark_of_the_export(folder, 5) == 15


def test_tasks_that_pass_at_different_moments_are_exported_together(folder, told):
    work = Notebooks().insert(1, "RecordStore = None", "answer-test_delete")
    work.start_with(1, "test_delete", "ONE").insert(1, "exec('ONE = 1')", "task-1-3")
    assert points_in(told(progress, work)) == work.grade().score == 100
    told(export, work)
    assert mark_of_the_export(folder, *RULES.steps) == 100


def test_a_later_lessons_trial_class_does_not_replace_an_answer_in_the_export(folder, told):
    work = Notebooks()
    work.cell(4)["source"] += "\nclass RecordStore:\n    pass"
    assert "does worse" not in told(export, work)
    use = "from memory import RecordStore; RecordStore().add"
    assert subprocess.run([sys.executable, "-c", use], cwd=folder).returncode == 0
