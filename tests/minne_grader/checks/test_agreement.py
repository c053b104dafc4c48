"""The notebook and the grader give one verdict. test_catalogue.py has the known mistakes."""

from functools import cache
from textwrap import indent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.verdicts import PASS_MARK, Verdict, names_of, verdicts
from minne import Memory
from minne_grader.engine.grading import grade
from minne_grader.engine.model import Rules
from minne_grader.engine.planting import edited, script_with
from minne_lab.checking.runner import run_task
from minne_lab.checking.variants import MEMORIES, Assumptions
from minne_lab.steps import TASKS
from tests.support import SOLUTIONS

PASSED, FAILED = Verdict("passed", True), Verdict("failed", False)
SOURCES = {path.stem: path.read_text(encoding="utf-8") for path in sorted(SOLUTIONS.glob("*.py"))}
SOURCES["reference"] = script_with().decode()
NO_LIKES, NO_HOME = ('"vad gillar jag"', '"?"'), ('"var bor jag"', '"??"')


@pytest.mark.parametrize(
    ("solution", "edits", "reaches_the_mark"),
    [
        ("beginner", [NO_LIKES], True),
        ("beginner", [NO_LIKES, NO_HOME], False),
        ("beginner", [(', "vilket är "]', "]")], True),
        ("beginner", [('"vilken är ", ', "")], True),
        ("beginner", [('"vad är ", ', "")], False),
        ("reference", [("vad|vilken|vilket", "vad|vilken")], True),
        ("reference", [("vad|vilken|vilket", "vilken|vilket")], False),
        ("okapi", [("vilke[nt]", "vilken")], True),
    ],
)
def test_a_quoted_episode_never_passes_for_a_fact(solution, edits, reaches_the_mark):
    (source,) = edited([SOURCES[solution]], edits)
    found = verdicts(source, ["4.2", "6.2"])
    assert found["4.2"] == FAILED
    assert found[PASS_MARK] == (PASSED if reaches_the_mark else FAILED)
    assert not found["6.2"].disagrees


def forget_test(first, before="pass", after="pass"):
    return f"""memory = make()
memory.remember(1, "{first}")
memory.remember(2, "Jag gillar te.")
memory.consolidate()
{before}
memory.forget(2)
memory.forget(9)
assert len(memory.episodes) == 1 and "gillar" not in memory.facts
{after}"""


def delete_test(second=2, before="pass", now=5, end="assert ok"):
    return f"""import sys
store = make()
store.add("a", "pet", "cat", 1, 10)
store.add("a", "pet", "dog", {second}, 20)
store.add("a", "town", "Lund", 1, 20)
store.add("b", "pet", "fish", 1, 20)
{before}
store.delete("a", "pet")
store.delete("a", "car")
left = [store.recall(*slot, {now}) for slot in [("a", "pet"), ("a", "town"), ("b", "pet")]]
ok = left == [None, "Lund", "fish"]
{end}"""


ONE_FACT, NO_FACT = "assert len(memory.facts) == 1", "assert not memory.facts"
LUND = "Jag bor i Lund."
TESTS = {
    "a pronoun as a key": ("5.2", 5, forget_test("Jag är Astrid.", after=ONE_FACT)),
    "a pronoun as no key": ("5.2", 5, forget_test("Det är kallt.", after=NO_FACT)),
    "a negation as a value": ("5.2", 5, forget_test("Min bil är inte röd.", after=ONE_FACT)),
    "a stretch form as a fact": ("5.2", 5, forget_test("Jag heter Bo.", after=ONE_FACT)),
    "a stretch form as none": ("5.2", 5, forget_test("Jag heter Bo.", after=NO_FACT)),
    "two sentences": ("5.2", 5, forget_test(f"Hej! {LUND}", after=ONE_FACT)),
    "a fixed question quotes": (
        "5.2", 5, forget_test("Pia bor här.", 'assert "Pia" in memory.answer("Var bor jag?")')
    ),
    "a fixed question abstains": (
        "5.2", 5, forget_test("Pia bor här.", 'assert memory.answer("Var bor jag?") == "vet inte"')
    ),
    "ids": ("5.2", 5, forget_test(LUND, after="assert memory.next_id == 3")),
    "a value's case": (
        "5.2", 0, forget_test(LUND, after='assert memory.facts["bor"]["value"] == "Lund"')
    ),
    "looks too late": (
        "5.2", 4, forget_test(LUND).replace("forget(9)", "forget(9); memory.consolidate()")
    ),
    "one version twice": ("1.3", 5, delete_test(1)),
    "the first of a tie": ("1.3", 5, delete_test(1, 'assert store.recall("a", "pet", 1) == "cat"')),
    "the last of a tie": ("1.3", 5, delete_test(1, 'assert store.recall("a", "pet", 1) == "dog"')),
    "the old version has expired": ("1.3", 4, delete_test(now=15)),
    "exits on a bug": ("1.3", 5, delete_test(end='ok or sys.exit("broken")')),
    "exits either way": ("1.3", 5, delete_test(end="sys.exit(0 if ok else 1)")),
    "exits with 0 on a bug": ("1.3", 1, delete_test(end="ok or sys.exit()")),
    "always exits with 1": ("1.3", 0, "make(); raise SystemExit(1)"),
    "always exits with 0": ("5.2", 0, "make(); raise SystemExit(0)"),
}  # fmt: skip


@pytest.mark.parametrize("case", TESTS)
def test_a_students_test_gets_one_verdict_whatever_their_own_class(case):
    task, points, body = TESTS[case]
    test = f"\ndef {TASKS[task].names}(make):\n{indent(body, '    ')}\n"
    only = dict.fromkeys(Rules("").points, 0) | {task: 5}
    result = grade({"memory.py": test.encode()}, Rules(case, (TASKS[task].step,), only))
    assert result.scores[task] == points
    for source in SOURCES.values():
        state = run_task(task, names_of(source + test)).state
        assert state == ("passed" if points == 5 else "failed")


@cache
def memories():
    return [names_of(source)["Memory"] for source in SOURCES.values()]


SAID = """Jag bor i Lund.|JAG BOR I NYA ZEELAND!|Jag bor inte i Lund längre.|Jag heter Bo|Hej!
Mitt namn är Bo.|Min gamla röda bil är såld.|Min bil är röd och jag gillar te.|Det är kallt.
Min syster bor i Lund.|Vad är min bil?|Min favoritfärg är blå eller grön.|Min bil är blå"""
SAID = SAID.replace("\n", "|").split("|")
ASKED = "Var bor jag?|vad heter jag|Vilken är min favoritfärg?|Vad är min bil?|Bor jag i Lund?|bil"
CALLS = st.one_of(
    st.tuples(st.just("remember"), st.integers(1, 3), st.sampled_from(SAID), st.just("t")),
    st.tuples(st.sampled_from(["answer", "recall"]), st.sampled_from(ASKED.split("|"))),
    st.tuples(st.just("forget"), st.integers(1, 3)),
    st.just(("consolidate",)),
)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    st.lists(CALLS, min_size=12, max_size=20),
    st.sampled_from([*MEMORIES.right, *MEMORIES.broken][:-1]),
    st.sampled_from([(), ("stretch rules", "vet inte at once")]),
)
def test_a_variant_behaves_alike_around_every_right_memory(calls, twist, taken):
    def story(wrapped):
        memory = MEMORIES.wrapper(wrapped, twist, Assumptions(taken))
        return [
            (getattr(memory, name)(*args), memory.episodes, memory.facts) for name, *args in calls
        ]

    first, *others = map(story, memories())
    assert all(other == first for other in others)


@pytest.mark.parametrize("twist", MEMORIES.right)
def test_a_right_variant_passes_the_checks_itself(twist):
    class Right(MEMORIES.wrapper):
        def __init__(self):
            super().__init__(Memory, twist)

    for id in ("3.1", "4.1", "4.2", "5.1", "6.2"):
        outcome = run_task(id, {"Memory": Right})
        assert outcome.state == "passed", outcome.text
