"""What progress(), hand_in() and `python -m minne_lab` tell a learner."""

import time
import zipfile

import pytest

import minne
from minne_grader import kit
from minne_grader.authoring.learning import solution_of
from minne_grader.disk import write_files
from minne_grader.engine.planting import notebooks_with
from minne_lab import check, hand_in, progress
from minne_lab.notebooks import handin, scope
from minne_lab.steps import CORE, TASKS
from minne_lab.tasks import PASS_RULE, TELLS_FORGOTTEN
from tests.support import NAMES, Notebooks, run, starter

PASSED = "You have passed the project."


@pytest.fixture
def told(tmp_path, monkeypatch, capsys):
    """Saves the core lessons of some work, and returns what a function prints about them."""
    monkeypatch.chdir(tmp_path)

    def printed(function, files):
        write_files(tmp_path, {NAMES[step]: files[NAMES[step]] for step in CORE})
        capsys.readouterr()
        function()
        return capsys.readouterr().out

    return printed


def done_up_to(last):
    return starter() | {NAMES[n]: Notebooks().files()[NAMES[n]] for n in range(1, last + 1)}


def test_progress_gives_the_points_and_the_next_task(told):
    said = told(progress, done_up_to(2))
    assert "25 of 100 points" in said and "Next: task 3.1 (remember), in 03_episodes.ipynb" in said
    assert PASSED not in said and "minne solution" not in said
    assert said.count("not done yet") == 3


def test_a_folder_without_part_two_is_complete(told):
    said = told(hand_in, done_up_to(6))
    assert "100 of 100 points" in said and PASSED in said and "minne solution" in said
    assert said.endswith("Hand that in.\n") and "Part two" not in said and "will note" not in said


def test_the_solution_of_lesson_6_has_the_model_answer_and_the_starter_has_not():
    assert '# I said "Jag gillar te"' in solution_of(6) and "model answer" not in solution_of(5)
    assert b"I said" not in starter()[NAMES[6]]


@pytest.mark.parametrize("mistake", ["older-fact-wins", "no-vet-inte", "live-at-expiry"])
def test_progress_and_the_grader_agree_on_who_has_passed(told, mistake):
    files = notebooks_with(mistake)
    assert (PASSED in told(progress, files)) == Notebooks(files).grade().passed


def test_the_pass_rule_has_the_same_words_everywhere(told):
    skipped = done_up_to(6) | {NAMES[2]: starter()[NAMES[2]]}
    assert f"To pass you need {PASS_RULE}. Now the code for lesson 2 earns nothing." in told(
        progress, skipped
    )
    assert "Now the abstention is 0.00." in told(progress, notebooks_with("no-vet-inte"))
    for name in (f"starter/{NAMES[6]}", "starter/README.md", "docs/instructors.md", "CHANGELOG.md"):
        assert PASS_RULE in " ".join((kit.ROOT / name).read_text(encoding="utf-8").split())


def test_going_on_from_the_reference_is_no_pass(told):
    work = Notebooks(done_up_to(6) | {NAMES[3]: starter()[NAMES[3]]})
    work.cell(4, "setup")["source"] = "Base = build_on(3, reference=True)"
    assert PASSED not in told(progress, work.files())


def test_a_class_has_its_own_points(told, tmp_path, monkeypatch):
    (points := tmp_path / ".points").write_text('{"format": 1, "1.1": 17, "1.3": 0}')
    monkeypatch.setattr(scope, "CLASS_POINTS", points)
    said = told(progress, done_up_to(1))
    assert "20 of 105 points" in said and "1.3" not in said


def test_one_syntax_error_is_shown_once_and_blocks_only_what_is_written(told):
    work = Notebooks(done_up_to(4)).start_with(3, "recall", "if if")
    said = told(progress, work.files())
    states = {line.split()[0]: line[41:] for line in said.splitlines() if line[:2] == "  "}
    assert {states[id] for id in ["3.1", "3.2", "4.1", "4.2", "6.2"]} == {"blocked"}
    assert states["5.1"] == states["6.1"] == "not started"
    assert said.count("SyntaxError") == 1
    assert "Next: task 3.1 (remember), in 03_episodes.ipynb. Mend the error in cell" in said


def checked_in_a_kernel(work, task):
    """As if lesson 6's cells had been run, and then that check."""
    ran = [cell["source"] for cell in work.cells(6) if cell["cell_type"] == "code"]
    names = {"check": check, "evaluate": minne.evaluate, "Memory": minne.Memory, "In": ran}
    exec(f'check("{task}")', names)


def test_unsaved_work_is_not_to_be_handed_in(told):
    def check_and_hand_in():
        checked_in_a_kernel(Notebooks(), "6.1")
        hand_in()

    last = told(check_and_hand_in, done_up_to(5)).splitlines()[-1]
    assert last.startswith("Do not hand it in yet") and "6.1" in last
    assert told(hand_in, done_up_to(6)).endswith("Hand that in.\n")


@pytest.mark.parametrize("typo", ["if if", "self.episods"])
def test_a_late_typo_in_an_earlier_lesson_is_what_is_next(told, typo):
    def check_and_look():
        checked_in_a_kernel(Notebooks(), "6.2")
        progress()

    said = told(check_and_look, Notebooks().start_with(3, "remember", typo).files())
    assert "Next: task 3.1" in said and "save this" not in said
    assert "Task 5.2 is a test, and cannot be tried here" in said


def test_a_typo_that_is_saved_and_was_never_run_is_what_is_next(told):
    checked_in_a_kernel(Notebooks(), "6.1")
    time.sleep(0.05)  # a file's clock is coarse
    said = told(progress, Notebooks().start_with(6, "evaluate", "typo").files())
    assert "Next: task 6.1" in said and "save this" not in said


def test_a_cell_that_the_kernel_refused_is_no_unsaved_work(told):
    def check_and_look():
        checked_in_a_kernel(Notebooks().insert(6, ">>> def evaluate(): pass"), "6.1")
        progress()

    assert "save this" not in told(check_and_look, done_up_to(6))


def test_the_pass_rule_waits_for_the_lesson_that_measures_it(told):
    said = told(progress, done_up_to(1))
    assert "earns nothing" not in said and "Next: task 2.1" in said
    skipped = done_up_to(6) | {NAMES[n]: starter()[NAMES[n]] for n in (1, 2)}
    assert "Now the code for lessons 1 and 2 earns nothing." in told(progress, skipped)


def test_a_missing_written_answer_is_named(told):
    work = Notebooks()
    work.cell(6, "task-6-3")["source"] = "YOUR ANSWER HERE"
    assert told(hand_in, work.files()).splitlines()[-1].startswith("Not done in it: the written")


def test_the_link_leads_to_a_zip_with_unfinished_lessons_too(told, shown, monkeypatch):
    monkeypatch.setattr(handin, "IN_BROWSER", True)
    told(hand_in, done_up_to(1))
    assert '<a href="minne-hand-in.zip" download' in shown[0]["text/html"]
    assert "in this browser only" in shown[0]["text/html"]
    with zipfile.ZipFile("minne-hand-in.zip") as archive:
        assert archive.namelist() == [NAMES[step] for step in CORE]


def test_under_nbgrader_no_zip_is_written(told, tmp_path, monkeypatch):
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    assert "writes nothing" in told(hand_in, done_up_to(1))
    assert not list(tmp_path.glob("*.zip"))


def test_the_command_fails_until_the_required_tasks_pass(tmp_path):
    assert "No notebook" in run("minne_lab", cwd=tmp_path, code=1)
    write_files(tmp_path, done_up_to(5))
    assert "Next: task 6.1" in run("minne_lab", cwd=tmp_path, code=1)
    no_stretch = Notebooks(done_up_to(6)).replace(3, 'unicodedata.normalize("NFC", text)', "text")
    write_files(tmp_path, no_stretch.files())
    assert "13 of 13 tasks pass, and 2 of 3 stretch" in run("minne_lab", cwd=tmp_path)


def test_a_memory_that_tells_a_forgotten_secret_does_not_pass_and_forget_earns_half(told):
    files = notebooks_with("forget-leaves-facts")
    result, said = Notebooks(files).grade(), told(progress, files)
    assert result.rates["accuracy_with_memory"] >= 0.8
    assert (result.shortfalls, result.scores["5.1"]) == ((TELLS_FORGOTTEN,), 3.5)
    assert f"Now {TELLS_FORGOTTEN}." in said and PASSED not in said


@pytest.mark.parametrize("mistake", ["older-fact-wins", "worst-match-first"])
def test_progress_and_the_grader_agree_on_half_points(told, mistake):
    files = notebooks_with(mistake)
    result = Notebooks(files).grade()
    halved = {check.task for check in result.failures if check.central and not check.blocked_by}
    assert halved and all(result.scores[id] <= TASKS[id].points / 2 for id in halved)
    assert f"{result.score:g} of 100 points" in told(progress, files)


def test_the_points_for_an_earlier_lessons_memory_do_not_carry_lesson_6(told):
    result = Notebooks(files := done_up_to(5)).grade()
    assert result.scores["6.2"] == 6
    assert result.shortfalls == ("the code for lesson 6 earns nothing",)
    assert PASSED not in told(progress, files)
