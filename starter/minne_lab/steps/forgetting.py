"""Step 5, forget: its tasks, hints and visible checks."""

from minne_lab.checking.memory_spy import MemorySpy, consolidated
from minne_lab.checking.trial import Trial, visible
from minne_lab.checking.variants import MEMORIES
from minne_lab.checking.variants import OtherMemory as OtherMemory
from minne_lab.reach import reachable_text
from minne_lab.tasks import Step, Task

STEP = Step(
    5, "05_forget", "Forget", builds_on=4, minutes=25,
    summary="forgetting a session",
)  # fmt: skip

LUND, UMEA, TEA = "Jag bor i Lund.", "Jag bor i Umeå.", "Jag gillar te."


FORGET = Task(
    "5.1", "forget", 7, names="Memory.forget",
    hints=(
        "A session's words live in two attributes. Entries of both say where they came from.",
        "Build each anew from what stays, as in delete. Leave next_id alone.",
        "If an older value does not come back, does lesson 4's consolidate read every episode?",
    ),
)  # fmt: skip


@visible("5.1", needs="4.1")
def the_session_goes_at_once_and_others_stay(trial: Trial) -> None:
    """Remove this session's episodes and facts, and no others. Removing in a loop skips items."""
    memory = MemorySpy(trial, LUND, TEA)
    memory.remember(2, "Min kod är 4711.")
    memory.remember(12, "Hej!")
    memory.remember(2, "Hej!")
    memory.consolidate()
    memory.forget(2)
    memory.expect_kept("text", [LUND, "Hej!"])
    memory.expect_no_fact("gillar")
    memory.expect_no_fact("kod")
    memory.expect_fact("bor", "Lund")


@visible("5.1", needs="3.2 4.2")
def recall_and_answer_forget_too(trial: Trial) -> None:
    """Does recall or answer read an index or a cache that forget leaves alone?"""
    memory = consolidated(trial, "Min kod är 4711.", LUND)
    memory.remember(1, "Tåget stannade.")
    memory.recall("kod")
    memory.recall("kod Lund")
    memory.answer("Vad är tåget?")
    memory.expect_answer("Vad är min kod?", "4711")
    memory.forget(1)
    memory.expect_answer("Var bor jag?", "Lund")
    memory.expect_recall("kod", [])
    memory.expect_recall("Lund", [LUND])
    trial.expect(memory.answer("Vad är min kod?"), "vet inte")
    trial.expect(memory.answer("Vad är tåget?"), "vet inte")
    memory.remember(3, TEA)
    memory.expect_recall("te", [TEA])
    memory.consolidate()
    trial.expect(memory.answer("Vad är min kod?"), "vet inte")


@visible("5.1", needs="4.1")
def an_unknown_session_is_no_error(trial: Trial) -> None:
    """With nothing to remove, forget does nothing."""
    MemorySpy(trial).forget(1)
    memory = consolidated(trial, LUND, TEA)
    for session in (99, 2, 2):
        memory.forget(session)
    memory.expect_kept("text", [LUND])
    memory.expect_fact("bor", "Lund")


@visible("5.1", needs="4.1")
def consolidate_brings_back_what_other_sessions_said(trial: Trial) -> None:
    """Does your consolidate read all the episodes that are left, or only new ones?"""
    for second, forgotten, left in [(UMEA, 2, 1), (LUND, 2, 1), (LUND, 1, 2)]:
        memory = consolidated(trial, LUND, second)
        memory.forget(forgotten)
        memory.consolidate()
        memory.expect_fact("bor", "Lund")
        memory.expect_fact("bor", left, field="session")


@visible("5.1", needs="3.1 4.1")
def the_memory_goes_on_learning_with_new_ids(trial: Trial) -> None:
    """An id comes from next_id, which never goes back, and is no position in the list."""
    memory = consolidated(trial, "Hej!", LUND, UMEA)
    *_, middle, last = memory.kept("id")
    memory.forget(1)
    memory.forget(3)
    memory.expect_kept("id", [middle])
    memory.remember(4, TEA)
    new = memory.kept("id")[-1]
    trial.require(new > last, new, f"more than {last}", of='episodes[-1]["id"]')
    memory.consolidate()
    memory.expect_fact("gillar", "te")


TEST = Task(
    "5.2", "your test of forget", 5, names="test_forget",
    hints=(
        "You need two sessions that each give a fact, and a consolidate before you forget one.",
        "Straight after forget, look at both episodes and facts: what must be gone, and what must"
        " be left? Keys and session numbers are safer to compare than values.",
    ),
)  # fmt: skip


@visible("5.2", needs="3.1 3.2 4.1 4.2 5.1")
def your_test_passes_on_every_right_memory(trial: Trial) -> None:
    """Assert only what the rules promise, through the methods, episodes and facts."""
    trial.try_variants(MEMORIES, "Memory", with_broken=False)


@visible("5.2", needs="3.1 3.2 4.1 4.2 5.1")
def your_test_catches_each_broken_memory(trial: Trial) -> None:
    """What would show this bug? Look straight after forget: consolidate can hide one."""
    trial.try_variants(MEMORIES, "Memory", with_broken=True)


NO_TRACE = Task(
    "5.3", "leave no trace", 3, stretch=True, names="Memory.forget",
    hints=(
        "Print vars(memory) after a forget. Is there more than episodes, facts and next_id?",
        "Rebuild or empty each index and cache in forget. functools.lru_cache counts too.",
    ),
)  # fmt: skip


@visible("5.3", needs="5.1")
def no_word_of_the_session_can_be_reached(trial: Trial) -> None:
    """Which attribute, index or cache still has it?"""
    memory = consolidated(trial, LUND, "Jag gillar kanelbullar.")
    memory.answer("Vad gillar jag?")
    memory.remember(2, "Mitt lösenord är zebrafisk.")
    memory.remember(3, "Jag gillar te.")
    memory.remember(3, "Tåget stannade.")
    memory.consolidate()
    memory.recall("jag mitt")
    memory.forget(2)
    words, texts = ("kanelbullar", "lösenord", "zebrafisk"), reachable_text(memory.target)
    traces = [text for text in texts for word in words if word in text.lower()]
    trial.expect(sorted(set(traces)), [], of="a search of the object for session 2's words")
    is_kept = any("stannade" in text.lower() for text in texts)
    trial.expect(is_kept, True, of='a search for "stannade", which session 3 said,')
