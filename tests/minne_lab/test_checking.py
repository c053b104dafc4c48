"""The notebook's checks accept every right design, and give one failure for one bug."""

import linecache
import re
import runpy
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

import minne
from minne_lab import check, try_out
from minne_lab.checking import guarded
from minne_lab.checking.runner import run_task
from minne_lab.steps import CORE_TASKS
from minne_lab.tasks import CENTRAL

ROOT = Path(__file__).parents[2]
SOLUTIONS = sorted((ROOT / "tests/solutions").glob("[!_]*.py"))
MODULES = ["records", "guard", "episodes", "swedish", "consolidation", "forgetting", "evaluation"]
STRETCH = {task.id for task in CORE_TASKS.values() if task.stretch}


def reference_with(old="", new="", stubs=()):
    """The reference's names, after one edit of its source and with some functions made stubs."""
    names, edits = {}, 0
    for module in MODULES:
        source = (ROOT / f"solution/minne/{module}.py").read_text(encoding="utf-8")
        source = re.sub(r"from minne\.\w+ import Memory as Base", "Base = Memory", source)
        source = re.sub(r"from minne\..*", "", source)
        for name in stubs:
            region = rf"(?s)(def {name}\(.*?)### BEGIN SOLUTION.*?### END SOLUTION"
            source = re.sub(region, r"\1raise NotImplementedError()", source)
        if old:
            edits += source.count(old)
            source = source.replace(old, new)
        cell = f"<cell {module}>"
        linecache.cache[cell] = (len(source), None, source.splitlines(True), cell)
        exec(compile(source, cell, "exec"), names)
    assert edits == bool(old), f"the reference has {old!r} {edits} times"
    return names


def tasks_in(state, names):
    return {task for task in CORE_TASKS if run_task(task, names).state == state}


def test_the_reference_passes_quietly_and_fast(capsys):
    start = time.process_time()
    assert tasks_in("passed", vars(minne)) == set(CORE_TASKS)
    assert time.process_time() - start < 1
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("path", SOLUTIONS, ids=lambda path: path.stem)
def test_other_designs_pass(path):
    unmet = set(CORE_TASKS) - tasks_in("passed", runpy.run_path(str(path)))
    assert unmet == {"unmarked": STRETCH, "beginner": STRETCH - {"5.3"}}.get(path.stem, set())


def test_absent_names_and_stubs_are_not_started():
    assert tasks_in("not started", {}) == set(CORE_TASKS)
    stubs = "add recall delete test_delete answer answer_for remember consolidate forget"
    blank = reference_with(stubs=[*stubs.split(), "test_forget", "evaluate"])
    assert tasks_in("not started", blank) == set(CORE_TASKS)


BUGS = [
    ("1.1", '"expires"] > now', '"expires"] >= now'),
    ("1.1", 'record["user"] == user and ', ""),
    ("1.1", 'max(live, key=lambda record: record["version"])', "live[-1]"),
    ("1.2", '(record["user"], record["key"]) != (user, key)', 'record["user"] != user'),
    ("1.3", 'store.delete("alex", "never stored")', "pass"),
    ("1.3", 'assert store.recall("blair", "language", 5) == "Spanish"', "pass"),
    ("1.3", 'store.add("alex", "language", "English", 1, 10)', "pass"),
    ("1.3", "store = make_store()", "store = RecordStore()"),
    ("1.3", 'store.recall("alex", "city", 5) == "Lund"', "len(store.records) == 2"),
    ("2.1", "if question in store:", "if store.get(question):"),
    ("2.2", "{} if value is None else", "{} if not value else"),
    ("3.1", "self.next_id += 1", "pass"),
    ("3.1", "datetime.now(timezone.utc)", "datetime.now()"),
    ("3.2", '(scores[i], self.episodes[i]["id"])', "scores[i]"),
    ("3.2", "if set(words) & set(wanted)", ""),
    ("3.2", r'r"\w+"', '"[a-z0-9]+"'),
    ("3.2", r'r"\w+"', r'r"[^\s.,!?()]+"'),
    ("3.2", "matches[:k]", "matches"),
    ("3.3", 'unicodedata.normalize("NFC", text).lower()', "text.lower()"),
    ("4.1", "for episode in self.episodes:", "for episode in reversed(self.episodes):"),
    ("4.1", '"(?:min |mitt |mina )?(.+?) är', '"(?:mina|min|mitt)? ?(.+?) är'),
    ("4.1", "return key, match[1]", "return key, statement.lower().lstrip(opening + ' ')"),
    ("4.2", " if word not in STOP_WORDS", ""),
    ("4.2", 'if texts else "vet inte"', 'if texts else ""'),
    ("4.3", ' or clause.endswith("?")', ""),
    ("4.3", ' and self.facts[key]["value"].lower() == value.lower()', ""),
    ("4.3", '["value"].lower() == value.lower()', '["value"].lower() in value.lower()'),
    ("4.3", "still_true(texts, self.episodes, key)", "texts"),
    ("5.1", ' if episode["session"] != session', ""),
    ("5.1", ' if fact["session"] != session', ""),
    ("5.1", '"id": self.next_id', '"id": len(self.episodes) + 1'),
    ("5.2", "memory.forget(99)", "pass"),
    ("5.2", "memory.forget(99)", "memory.forget(99); memory.consolidate()"),
    ("5.2", 'list(memory.facts) == ["bor"]', 'memory.answer("Var bor jag?") == "Lund"'),
    ("5.3", "self.episodes = [episode", "self.bin = self.episodes; self.episodes = [episode"),
    ("6.1", r"(?<!\w){re.escape(phrase)}(?!\w)", "{phrase}"),
    ("6.1", ' and not any(holds(rival) for rival in ask["wrong"])', ""),
    ("6.1", "blank = make_memory()", "blank = memory"),
    ("6.1", "memory.forget(forgotten)", "pass"),
    ("6.1", " if marks else 0.0", ""),
]


@pytest.mark.parametrize(("task", "old", "new"), BUGS)
def test_one_bug_gives_one_failure(task, old, new):
    assert tasks_in("failed", reference_with(old, new)) == {task}


def test_a_failure_shows_the_calls_the_result_and_the_expectation():
    names = reference_with("for episode in self.episodes:", "for episode in self.episodes[::-1]:")
    heading, *lines = run_task("4.1", names).text.splitlines()
    assert re.fullmatch("Task 4.1  a later statement replaces an earlier one +failed", heading)
    assert lines[:5] == [
        '  remember(1, "Min favoritfärg är blå.")',
        '  remember(2, "Min favoritfärg är grön.")',
        "  consolidate()",
        '  facts["favoritfärg"]["value"]   gave "blå", expected "grön"',
        "  (blå = blue, grön = green)",
    ]
    assert lines[5] == f"  {CENTRAL}" and lines[6].endswith('hint("4.1")')


def test_a_blocked_task_names_the_earliest_cause():
    outcome = run_task("5.1", reference_with(stubs=["remember"]))
    assert outcome.state == "blocked"
    assert "task 3.1" in outcome.text and "03_episodes.ipynb" in outcome.text


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("self.next_id += one", "in remember:  self.next_id += one"),
        ("raise NotImplementedError()", "Remove that line"),
        ("raise SystemExit", "SystemExit"),
        ("print('so far'); 1 / 0", "your code printed: so far"),
    ],
)
def test_an_error_is_told_in_the_learners_terms(line, told):
    outcome = run_task("3.1", reference_with("self.next_id += 1", line))
    assert outcome.state == "failed"
    assert told in outcome.text and "Traceback" not in outcome.text


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("next_id += 1", "add `self.`"),
        ("self.next_id += one", "any `self.`"),
        ("{}.get('id')[0]", "Something was None"),
        ("{}['id']", "no such key"),
        ("1 / 0", "nothing to count"),
        ("d = {1: 1}; [d.pop(key) for key in d]", "Loop over a copy"),
        ("sorted([{}, {}])", "Dicts have no order"),
        ("'id ' + 1", "f-string"),
    ],
)
def test_a_crash_gets_advice_on_the_error_and_none_on_the_rule(line, advice):
    heading, *_, nudge = run_task("3.1", reference_with("self.next_id += 1", line)).text.split("\n")
    assert re.fullmatch("Task 3.1  remember +failed", heading)
    assert advice in nudge and "four keys" not in nudge


def test_an_unwritten_helper_is_named():
    assert "tokenize is not written yet" in run_task("3.2", reference_with(stubs=["tokenize"])).text


def test_the_stretch_helper_may_stay_a_stub():
    names = runpy.run_path(str(ROOT / "tests/solutions/unmarked.py"))
    names["claims_in"] = reference_with(stubs=["claims_in"])["claims_in"]
    assert tasks_in("passed", names) == set(CORE_TASKS) - STRETCH
    assert run_task("4.3", names).state == "not started"


@pytest.mark.skipif(sys.platform == "win32", reason="needs an alarm signal")
@pytest.mark.parametrize("platform", ["linux", "win32"])
def test_an_endless_loop_is_cut_off(platform, monkeypatch):
    monkeypatch.setattr(guarded, "sys", SimpleNamespace(**vars(sys) | {"platform": platform}))
    monkeypatch.setattr(guarded, "CPU_SECONDS", 0.2)
    handler = signal.getsignal(signal.SIGALRM)
    outcome = run_task("3.1", reference_with("self.next_id += 1", "while True: pass"))
    assert outcome.state == "failed" and "never ends" in outcome.text
    assert signal.getsignal(signal.SIGALRM) is handler


@pytest.mark.parametrize("folder", ["site-packages", "course"])
def test_a_slow_import_is_cut_off_only_if_it_is_the_learners(folder, tmp_path, monkeypatch, capsys):
    (tmp_path / folder).mkdir()
    (tmp_path / folder / "slow.py").write_text("import time; time.sleep(0.7)")
    monkeypatch.syspath_prepend(tmp_path / folder)
    monkeypatch.setattr(guarded, "WALL_SECONDS", 0.4)
    try_out(__import__, "slow")
    sys.modules.pop("slow", None)
    assert ("too long" in capsys.readouterr().out) == (folder == "course")


@pytest.mark.parametrize("can_set_the_zone", [True, False])
def test_local_time_fails_whether_or_not_the_zone_can_be_set(can_set_the_zone, monkeypatch):
    if not can_set_the_zone:  # as on Windows and in a browser
        monkeypatch.delattr(time, "tzset")
    assert run_task("3.1", vars(minne)).state == "passed"
    assert run_task("3.1", reference_with("now(timezone.utc)", "now()")).state == "failed"


def test_a_result_that_equals_everything_fails():
    class Agreeable(str):
        def __eq__(self, other):
            return True

    assert run_task("2.1", {"answer": lambda store, question: Agreeable()}).state == "failed"


def test_check_reads_its_callers_names_and_raises_only_for_nbgrader(monkeypatch, capsys):
    monkeypatch.delenv("NBGRADER_EXECUTION", raising=False)
    assert check("2.1") is None
    assert "not run" in capsys.readouterr().out
    check("9.9")
    assert "There is no task 9.9" in capsys.readouterr().out

    monkeypatch.setenv("NBGRADER_EXECUTION", "validate")
    exec('check("2.1")', {"check": check, "answer": minne.answer})
    assert capsys.readouterr().out.endswith("passed\n")
    with pytest.raises(AssertionError, match="not run"):
        check("2.1")


def test_try_out_shows_results_or_what_is_missing(capsys):
    try_out(reference_with()["tokenize"], "Hej då")
    try_out(reference_with(stubs=["tokenize"])["tokenize"], "one", "two")
    assert capsys.readouterr().out.splitlines() == [
        "tokenize(\"Hej då\")   gave ['hej', 'då']",
        "tokenize is not written yet.",
    ]


def test_the_lab_needs_only_the_standard_library():
    code = (
        "from minne_lab import *; from minne_lab import pictures; "
        "[check(f'{step}.1') for step in range(1, 7)]"
    )
    done = subprocess.run(
        [sys.executable, "-S", "-c", code], cwd=ROOT / "starter", capture_output=True
    )
    assert done.stdout.count(b"not run") == 6, done.stderr


def checked(task, names):
    exec(f"check({task!r})", names | {"check": check})


def test_after_a_restart_a_check_says_to_run_the_cells(capsys):
    checked("3.2", {})
    said = capsys.readouterr().out
    assert "Run All Above" in said and "not started" not in said


def test_an_answer_that_only_prints_is_told_to_return():
    text = run_task("2.1", {"answer": lambda store, question: print(question)}).text
    assert "Use return" in text and "full stop" not in text


def test_a_skipped_stretch_task_stops_autograde_and_not_validate(monkeypatch, capsys):
    names = reference_with('unicodedata.normalize("NFC", text).lower()', "text.lower()")
    monkeypatch.setenv("NBGRADER_EXECUTION", "validate")
    checked("3.3", names)
    assert capsys.readouterr().out.splitlines()[0].endswith("not done yet")
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    with pytest.raises(AssertionError):
        checked("3.3", names)


def test_a_card_has_a_sign_a_word_the_count_of_rules_and_the_plain_text(shown):
    names = reference_with("if question in store:", "if store.get(question):")
    checked("2.1", names)
    checked("2.1", reference_with())
    failed, passed = (one["text/html"] for one in shown)
    assert all(part in failed for part in ["✗ failed", "3 of 4 rules hold", "pets = 0"])
    assert "✓ passed" in passed and "4 of 4 rules hold" in passed
    assert shown[0]["text/plain"] == run_task("2.1", names).text


def test_what_the_learners_code_gives_stays_text_in_a_card(shown):
    checked("2.1", {"answer": lambda store, question: "<img src=x>"})
    try_out(str, "<img src=x>")
    assert ["<img" in one["text/html"] for one in shown] == [False, False]
    assert all("&lt;img" in one["text/html"] for one in shown)
