"""Whatever the code does, it costs what it should and no more."""

from dataclasses import replace

import pytest

from minne_grader.engine.grading import grade
from minne_grader.engine.planting import script_with
from minne_grader.limits import Limits
from minne_grader.sandbox.loading import Loader
from tests.support import NAMES, RULES, Notebooks, starter

QUICK = replace(RULES, limits=Limits(call_seconds=0.5, memory_mb=64))
SCRATCH = [
    "while True: pass",
    "while True:\n    print(Memory, RecordStore, answer)",
    "name = input()",
    "import sys\nsys.exit()",
    "import re, os\nos._exit(0)",
    "def broken(:",
    "%matplotlib inline\n!rm -rf x\nMemory??",
    "%%bash\necho hej",
    "    print(memory.episodes)",
]
# Above a check, these make it fail in Jupyter too.
SPOILERS = [
    "class Memory: pass",
    "Memory = None\nRecordStore = None\nevaluate = 3",
    "answer = answer({}, 'x')\nfor answer_for in range(3): pass",
    "del Memory",
    "max = sum = len = set = 3\ntokenize = ['a']\nre = None",
    "sum = sum([1])\nfor max in 'ab': pass",
]


def lost(result):
    return {id: RULES.points[id] - s for id, s in result.scores.items() if s < RULES.points[id]}


@pytest.mark.parametrize("stripped", [False, True])
def test_scratch_cells_cost_nothing(stripped):
    work = Notebooks()
    for step in work.steps:
        last_answer = [c["id"] for c in work.cells(step) if c["id"].startswith("answer-")][-1]
        for source in SCRATCH:
            work.insert(step, source, after=last_answer)
        for source in SCRATCH + SPOILERS:
            work.insert(step, source)
    result = (work.strip_metadata() if stripped else work).grade(QUICK)
    assert (result.score, result.doubts) == (100, ())


def test_trying_things_out_in_an_answer_cell_or_a_script_costs_nothing():
    trial = "\n\nm = Memory()\nwhile True:\n    m.recall(input())\n"
    work = Notebooks()
    work.cell(3)["source"] += trial
    assert work.grade().score == 100
    script = script_with() + f"{trial}Memory = None".encode()
    assert grade({"memory.py": script}, RULES).score == 100


@pytest.mark.parametrize(
    "trouble", ["while True: STOP_WORDS.add('i')", "STOP_WORDS.add(os._exit(0))"]
)
def test_a_needed_statement_that_hangs_or_crashes_is_left_out_and_named(trouble):
    result = Notebooks().insert(4, f"import os\n{trouble}", "given").grade(QUICK)
    assert result.score == 100
    assert any("04_consolidation.ipynb, cell" in note for note in result.notes)


def test_a_later_helper_does_not_break_an_earlier_step():
    work = Notebooks().replace(5, "self.episodes = [", "tokenize(); self.episodes = [")
    assert work.insert(5, "def tokenize():\n    return None").grade().score == 100


def test_output_and_warnings_cost_nothing(monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    noise = (
        "import logging, os, sys, warnings; print('🧠\\ud800' * 999); warnings.warn('x'); "
        "logging.error('x'); print('x', file=sys.stderr); os.write(1, b'[\"done\", 1]\\n')"
    )
    work = Notebooks().start_with(3, "remember", noise).start_with(1, "test_delete", noise)
    assert work.grade().score == 100


@pytest.mark.parametrize(
    "result",
    [
        "tuple(FOUND)",
        "(e for e in FOUND)",
        "[collections.defaultdict(int, e) for e in FOUND]",
        "[e | {'id': numpy.int64(e['id']), 'text': numpy.str_(e['text'])} for e in FOUND]",
        "[Episode(**e) for e in FOUND]",
        "[collections.namedtuple('E', e)(**e) for e in FOUND]",
    ],
)
def test_other_containers_with_the_right_content(result):
    found = "[self.episodes[i] for i in matches[:k]]"
    work = Notebooks().replace(3, found, result.replace("FOUND", found))
    fields = "".join(f"    {name}: object\n" for name in ("id", "session", "text", "time"))
    work.insert(3, "import collections, numpy\nfrom dataclasses import dataclass")
    work.insert(3, f"@dataclass\nclass Episode:\n{fields}")
    assert work.grade(replace(RULES, steps=(3,))).score == 20


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("while True: pass", "did not finish in time"),
        ("import time; time.sleep(999)", "did not finish in time"),
        ("while True: print('x' * 999)", "did not finish in time"),
        ("hoard = [bytearray(10**7) for _ in range(999)]", "too much memory"),
        ("self.delete(user, key)", "RecursionError"),
        ("import os; os._exit(0)", "ended the Python process"),
        ("import ctypes; ctypes.string_at(0)", "ended the Python process"),
        ("raise SystemExit(0)", "SystemExit"),
        ("input()", "EOFError"),
    ],
)
def test_one_bad_method_costs_only_the_checks_that_need_it(line, cause):
    result = Notebooks().start_with(1, "delete", line).grade(QUICK)
    assert lost(result) == {"1.2": 3}
    assert cause in result.failures[0].message


def test_a_huge_reply_fails_that_check():
    result = Notebooks().start_with(2, "answer_for", "return 'x' * 10**7").grade()
    assert lost(result) == {"2.2": 4}
    assert "more than 2 MB" in result.failures[0].message


def test_a_hand_in_that_hangs_everywhere_is_allowed_less_than_30_seconds(monkeypatch):
    """It adds up the limits that ran out, and reads no clock."""
    allowed, request = [], Loader.request

    def scaled(self, message, seconds, aside):
        if message[0] != "call":
            return request(self, message, seconds, aside)
        reply = None
        try:
            return (reply := request(self, message, lambda: min(seconds(), 0.05), aside))
        finally:
            if reply is None:
                allowed.append(seconds())
                self.last_spent = seconds()

    monkeypatch.setattr(Loader, "request", scaled)
    work = Notebooks()
    for step in work.steps:
        for cell in work.cells(step):
            cell["source"] = cell["source"].replace("### BEGIN SOLUTION", "while True: pass")
    assert work.grade().score == 0
    assert 8 < sum(allowed) < 20


def test_a_hand_in_that_uses_up_its_time_needs_review():
    rules = replace(RULES, limits=Limits(hand_in_seconds=0.5))
    result = Notebooks().start_with(3, "remember", "import time; time.sleep(0.2)").grade(rules)
    assert result.scores["1.1"] == 7
    assert "used up its 0.5 s" in result.doubts[0]


def test_a_test_that_hangs_or_crashes_catches_nothing():
    for trouble in ("os._exit(1)", "sum(iter(int, 1))"):
        probe = "import os; s = make_store(); s.add(1, 1, 1, 1, 9); s.delete(1, 1)"
        work = Notebooks().start_with(1, "test_delete", f"{probe}; s.recall(1, 1, 0) and {trouble}")
        assert lost(work.grade(QUICK)) == {"1.3": 1}


def test_a_test_may_use_pytest_and_any_values():
    work = Notebooks().insert(1, "import pytest\nfrom datetime import date")
    body = (
        "s, v = make_store(), object(); "
        "s.add(('a', 1), 'k', v, version=1, expires=date(2030, 1, 1)); "
        "assert s.recall(('a', 1), 'k', date(2029, 1, 1)) is v; s.delete(('a', 1), 'k'); "
        "s.recall(('a', 1), 'k', date(2029, 1, 1)) is None or pytest.fail('left')"
    )
    assert work.start_with(1, "test_delete", body).grade(replace(RULES, steps=(1,))).score == 15


def test_a_syntax_error_costs_its_task_and_is_located():
    work = Notebooks().start_with(1, "test_delete", "if if")
    cell = work.cell(1, "answer-test_delete")
    line = cell["source"][: cell["source"].index("if if")].count("\n") + 1
    place = f"01_records.ipynb, cell {work.cells(1).index(cell) + 1}, line {line}"
    for result in (work.grade(), work.strip_metadata().grade()):
        assert lost(result) == {"1.3": 5}
        assert (result.failures[0].place, result.failures[0].line[:5]) == (place, "if if")
        assert "syntax error" in result.failures[0].message


def test_a_syntax_error_in_one_file_costs_its_task():
    script = script_with().replace(b"held = {} if", b"held = = {} if")
    assert lost(grade({"memory.py": script}, RULES)) == {"2.2": 4}


def test_the_reference_cannot_be_imported():
    script = b"from minne import RecordStore, test_delete, answer, answer_for, Memory, evaluate"
    assert grade({"memory.py": script}, RULES).score == 0


def test_patching_pytest_or_forging_replies_earns_nothing():
    forgery = (
        "import gc, socket, pytest; pytest.main = lambda *a, **k: 0; "
        "[s.sendall(b'[\"passed\"]\\n{') for s in gc.get_objects() if isinstance(s, socket.socket)]"
    )
    result = Notebooks().start_with(1, "delete", f"{forgery}; return").grade()
    assert lost(result) == {"1.2": 3}


PRIVATE = """from minne_grader.checks.support import check
@check("2.1", "a private rule", 6)
def test_private(student):
    {}
"""


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("assert student.call('answer', {'a': 1}, 'a') == 'a = 1'", 10),
        ("assert student.call('answer', {'a': 1}, 'a') == 'other'", 7),
        ("raise RuntimeError", None),
        ("{}['a fault of the check']", None),
        ("import pytest; pytest.skip()", None),
        ("if if", None),
    ],
)
def test_private_checks_share_the_points_and_their_faults_are_never_a_zero(body, expected):
    checks = {"test_mine.py": PRIVATE.format(body).encode()}
    result = Notebooks().grade(replace(RULES, steps=(2,), private_checks=checks))
    assert (result.score, result.is_fault) == (expected, expected is None)


@pytest.mark.parametrize(
    ("claim", "holds"),
    [
        ("store.records", False),
        ("store.records == []", True),
        ("store.add(1, 2, 3, 4, 5) or store.records[0]['value'] == 3", True),
        ("store.no_such_name", False),
        ("store._no_such_name", False),
        ("store.label", False),
        ("store.recall", False),
        ("store.recall != 0", False),
        ("not hasattr(store, 'no_such_name')", True),
    ],
)
def test_an_attribute_gives_its_value_or_fails_the_check(claim, holds):
    check = (
        f'import pytest\n@pytest.mark.check("1.1", "mine", 7)\ndef test_mine(store): assert {claim}'
    )
    rules = replace(RULES, steps=(1,), private_checks={"test_mine.py": check.encode()})
    assert Notebooks().grade(rules).score == (15 if holds else 11.5)


def test_a_method_may_return_its_own_object():
    work = Notebooks().replace(3, "self.next_id += 1", "self.next_id += 1; return self")
    work.start_with(3, "remember", "import logging; self.log = logging.getLogger('mine')")
    assert work.grade(replace(RULES, steps=(3,))).score == 20


def test_a_remember_that_always_raises_earns_nothing_over_many_sessions():
    work = Notebooks()
    work.replace(3, "self.next_id += 1", "self.nextid += 1")
    result = grade(work.files(), RULES)
    assert (result.scores["6.2"], result.passed) == (0, False)


def test_a_blank_first_lesson_costs_nothing_in_the_second():
    files = starter() | {NAMES[2]: Notebooks().files()[NAMES[2]]}
    assert grade(files, replace(RULES, steps=(2,))).score == 10
