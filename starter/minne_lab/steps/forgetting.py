"""Lesson 5, forget: its tasks, hints and shared checks."""

from minne_lab.checking.memory_spy import MemorySpy, mentioned, readable_forms, values_for
from minne_lab.checking.own_tests import expect_catches, expect_passes
from minne_lab.checking.transcript import show
from minne_lab.checking.trial import Trial
from minne_lab.checking.variants import MEMORIES
from minne_lab.made_up import owned
from minne_lab.steps import consolidation, episodes
from minne_lab.steps.consolidation import later_replaces_earlier
from minne_lab.tasks import Step, Task

STEP = Step(
    5, "05_forget", "Forget", builds_on=4, minutes=25,
    summary="forgetting a session",
)  # fmt: skip

FORGET = Task(
    "5.1", "forget", 7, names="Memory.forget",
    hints=(
        "A session's words live in two attributes. Entries of both say where they came from.",
        "Build each anew from what stays, as in delete. Leave next_id alone.",
        "If an older value does not come back, does lesson 4's consolidate read every episode?",
    ),
)  # fmt: skip


@FORGET.check(
    "the session's episodes go, and the others stay", 1.5, [episodes.episode_is_kept], central=True
)
def episodes_are_gone(trial: Trial) -> None:
    """Removing in a loop skips items. A session may have any number, 0 too."""
    for doomed in (2, 0, 20250301):
        memory, sessions = MemorySpy(trial), (1, 3, doomed, doomed, doomed, 3, doomed, 12)
        memory.remember_each(zip(sessions, trial.words("a b c d e f g h"), strict=True))
        memory.forget(doomed)
        trial.expect(sorted(memory.kept("session")), [1, 3, 3, 12], of="the sessions in {}")


@FORGET.check(
    "the session's facts go at once, and the others stay",
    1.5,
    needs=[
        consolidation.statement_gives_fact,
        consolidation.other_facts_stay,
        consolidation.source_of_a_fact,
    ],
    central=True,
)
def facts_are_gone(trial: Trial) -> None:
    """Each fact names the session that it came from."""
    kept, *doomed = readable_forms(trial)
    value = values_for(trial, kept)[0]
    for session in (0, 20250301):
        memory = MemorySpy(trial)
        memory.tell(*trial.words("Hej! Tack!"), kept.say(value))
        memory.tell(*(form.say(values_for(trial, form)[0]) for form in doomed), session=session)
        memory.forget(session)
        for form in doomed:
            memory.expect_no_fact(form.key)
        memory.expect_fact(kept.key, value)


@FORGET.check(
    "recall never returns a forgotten episode",
    needs=[episodes_are_gone, episodes.match_is_found, episodes.recall_is_up_to_date],
    central=True,
)
def recall_after_forget(trial: Trial) -> None:
    """Does recall read an index or a cache that forget leaves alone?"""
    code, secret, kept, later = trial.text("code,door code,dress code,hello").split(",")
    memory = episodes.amid_others(trial, secret, kept)
    for is_there in (True, False):
        found = memory.found(code)
        wanted = f"{show(secret)} {'among them' if is_there else 'gone'}"
        trial.require((secret in found) == is_there, found, wanted, of="the texts from {}")
        memory.forget(2) if is_there else episodes.expect_first(memory, code, kept)
    memory.remember(4, later)  # as many episodes as before: a count hides the change
    episodes.expect_first(memory, later, later)


@FORGET.check(
    "answer never gives what was forgotten",
    needs=[facts_are_gone, episodes_are_gone, recall_after_forget, consolidation.questions],
    central=True,
)
def answer_after_forget(trial: Trial) -> None:
    """Does answer read an index or a cache that forget leaves alone?"""
    kept, doomed, *_ = readable_forms(trial)
    value, secret = values_for(trial, kept)[0], values_for(trial, doomed)[0]
    train, stopped = trial.words("tåget stannade")
    memory = MemorySpy(trial, kept.say(value), doomed.say(secret))
    memory.tell(f"{train} {stopped}.", session=2)
    memory.expect_answer(doomed.question, secret)
    memory.answer(f"Vad är {train}?")
    memory.forget(2)
    for question, gone in [(doomed.question, secret), (f"Vad är {train}?", stopped)]:
        reply = memory.answer(question)
        trial.require(not mentioned(reply, gone), reply, '"vet inte"')
    memory.expect_answer(kept.question, value)


@FORGET.check(
    "after consolidate, it is as if the session had never been",
    needs=[
        facts_are_gone,
        episodes_are_gone,
        later_replaces_earlier,
        consolidation.consolidating_again,
    ],
)
def older_value_is_back(trial: Trial) -> None:
    """Does your consolidate read all the episodes that are left, or only new ones?"""
    changed, repeated, *_ = readable_forms(trial)
    (old, secret, new), twice = values_for(trial, changed), values_for(trial, repeated)[0]
    memory = MemorySpy(trial)
    memory.tell(changed.say(old), repeated.say(twice), session=1)
    memory.tell(changed.say(secret), repeated.say(twice), session=2)
    memory.forget(2)
    memory.consolidate()
    memory.expect_fact(changed.key, old, secret)
    memory.expect_fact(repeated.key, twice)
    memory.tell(*trial.words("Hej! Tack!"), session=3)
    memory.forget(1)
    memory.tell(changed.say(new), trial.text("Tack!"), session=4)  # as many episodes as before
    memory.expect_fact(changed.key, new)
    memory.expect_no_fact(repeated.key)


@FORGET.check("an id is never used again", 0.5, needs=[episodes_are_gone, episodes.ids_rise])
def ids_are_not_reused(trial: Trial) -> None:
    """An id comes from next_id, which never goes back, and is no position in the list."""
    expect_new_ids(MemorySpy(trial, *trial.words("one two three")))


def expect_new_ids(memory: MemorySpy, across_restart: bool = False) -> None:
    *_, middle, last = memory.kept("id")
    memory.forget(1)
    memory.forget(3)
    if across_restart:
        memory.restart()
    memory.expect_kept("id", [middle])
    memory.remember(4, memory.trial.text("four"))
    new = memory.kept("id")[-1]
    memory.trial.require(new > last, new, f"more than {last}", of='{}[-1]["id"]')
    memory.forget(2)
    memory.forget(4)
    memory.remember(5, memory.trial.text("five"))
    newest = memory.kept("id")[-1]
    memory.trial.require(newest > new, newest, f"more than {new}", of='{}[-1]["id"]')


@FORGET.check("forgetting an unknown session is no error", 0.5, needs=[episodes_are_gone])
def unknown_session(trial: Trial) -> None:
    """With nothing to remove, forget does nothing."""
    memory = MemorySpy(trial)
    memory.forget(7)
    memory.remember(1, trial.text("Hej!"))
    memory.forget(7)
    memory.expect_kept("session", [1])
    memory.forget(1)
    memory.forget(1)
    trial.expect(memory.episodes, [])


TEST = Task(
    "5.2", "your test of forget", 5, names="test_forget", wraps="3.1 3.2 4.1 4.2 5.1",
    hints=(
        "You need two sessions that each give a fact, and a consolidate before you forget one.",
        "Straight after forget, look at both episodes and facts: what must be gone, and what must"
        " be left? Keys and session numbers are safer to compare than values.",
    ),
)  # fmt: skip


@TEST.check("your test passes on right memories", 0)
def accepts_right_memories(trial: Trial) -> None:
    """Assert only what the rules promise, through the methods, episodes and facts."""
    expect_passes(trial, MEMORIES)


@TEST.check(
    "your test catches a forget that {}",
    needs=[accepts_right_memories],
    each={bug: bug for bug in MEMORIES.broken},
)
def catches_broken_memory(trial: Trial, bug: str) -> None:
    """What would show this bug? Look straight after forget: consolidate can hide one."""
    expect_catches(trial, MEMORIES, bug)


NO_TRACE = Task(
    "5.3", "leave no trace", 3, stretch=True, names="Memory.forget",
    hints=(
        "Print vars(memory) after a forget. Is there more than episodes, facts and next_id?",
        "Rebuild or empty each index and cache in forget. functools.lru_cache counts too.",
    ),
)  # fmt: skip


def expect_traces(memory: MemorySpy, kept: str, *gone: str) -> None:
    found = mentioned(memory.reachable_text(), kept, *gone)
    source = f'[word for word in {show([kept, *gone])} if word.lower() in " ".join({{}}).lower()]'
    memory.trial.expect(found, [kept], of=source)


@NO_TRACE.check(
    "no word of a forgotten episode is left in a cache or an index",
    2,
    needs=[episodes_are_gone, recall_after_forget, episodes.memories_share_nothing],
    central=True,
)
def no_trace_of_episodes(trial: Trial) -> None:
    """Which attribute, index or cache still has it?"""
    train, stopped, secret = trial.words("tåget stannade zebrafisk")
    memory = MemorySpy(trial, f"{train} {stopped}.", f"{train} {secret}.")
    memory.recall(train)  # fills any cache, without using the secret word
    memory.forget(2)
    expect_traces(memory, stopped, secret)


@NO_TRACE.check(
    "no forgotten value is left, even a replaced one",
    needs=[facts_are_gone, episodes_are_gone, later_replaces_earlier, no_trace_of_episodes],
)
def no_trace_of_facts(trial: Trial) -> None:
    """Do you keep earlier values, or earlier answers, anywhere?"""
    first, second, *_ = readable_forms(trial)
    replaced, held, kept, key, fish = trial.words("Haparanda kanelbullar Kiruna lösenord zebrafisk")
    memory, code = MemorySpy(trial), trial.text("portkod")
    memory.tell(first.say(replaced), second.say(held), owned(key).say(fish), session=2)
    memory.tell(owned(code).say(fish), owned(code).say(f"inte {fish}"), session=2)
    memory.answer(first.question)
    memory.answer(second.question)
    memory.tell(first.say(kept), session=3)
    memory.forget(2)
    expect_traces(memory, kept, held, replaced, key, code)
