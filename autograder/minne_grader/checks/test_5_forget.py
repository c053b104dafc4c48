"""Step 5: forget.

PYTEST_DONT_REWRITE: students are shown the messages as they are written.
"""

from typing import Any

import pytest

from minne import Memory
from minne_grader.checks import variants
from minne_grader.checks.support import Form, Words, check, holds, owned, tell, texts, values
from minne_grader.sandbox.proxy import Remote, StudentCode
from minne_lab.checking.variants import MEMORIES

EPISODES, FACTS = "test_episodes_are_gone", "test_facts_are_gone"
RECALLED, REPLACED = "test_recall_after_forget", "test_later_replaces_earlier"


@check("5.1", "the session's episodes go, and the others stay", 1.5, needs="test_episode_is_kept")
def test_episodes_are_gone(memory: Remote, word: Words) -> None:
    for session in (1, 3, 2, 2, 2, 3, 2, 12):
        memory.remember(session, word())
    memory.forget(2)
    left = sorted(episode["session"] for episode in memory.episodes)
    assert [one for one in left if one != 2] == [1, 3, 3, 12], "Another session's episode went."
    assert left.count(2) < 4, "The session's episodes were still there."
    assert 2 not in left, "Only some of the session's episodes went."


@check(
    "5.1",
    "the session's facts go at once, and the others stay",
    1.5,
    needs=(
        "test_episode_is_kept",
        "test_statement_gives_fact",
        "test_other_facts_stay",
        "test_source_of_a_fact",
    ),
)
def test_facts_are_gone(memory: Remote, word: Words, forms: list[Form]) -> None:
    kept, doomed = forms[0], forms[1:]
    tell(memory, word(), word(), kept.say(value := word()), session=1)
    tell(memory, *(form.say(word()) for form in doomed), session=4)
    before = values(memory)
    memory.forget(4)
    held = values(memory)
    assert held != before or not held, "The session's facts were all still there."
    assert held or not before, "Every fact went, from other sessions too."
    assert not any(form.key in held for form in doomed), "A forgotten fact was still in facts."
    assert holds(held.get(kept.key), value), "Another session's fact went too."


@check(
    "5.1",
    "recall never returns a forgotten episode",
    1,
    needs=(EPISODES, "test_match_is_found", "test_recall_is_up_to_date"),
)
def test_recall_after_forget(memory: Remote, word: Words) -> None:
    topic = word()
    secret, kept = f"{topic} {word()}", f"{topic} {word()}"
    memory.remember(2, secret)
    for text in (*word.many(4), kept):
        memory.remember(1, text)
    assert secret in texts(memory.recall(topic)), "The episode was not found before forget."
    memory.forget(2)
    assert secret not in texts(memory.recall(topic)), "recall returned a forgotten episode."
    assert kept in texts(memory.recall(topic))[:1], "recall lost another session's episode."
    memory.remember(3, later := word())  # as many episodes as before: a count hides the change
    assert later in texts(memory.recall(later)), "An episode added after forget was not found."


@check(
    "5.1",
    "answer never gives what was forgotten",
    1,
    needs=(FACTS, EPISODES, RECALLED, "test_questions"),
)
def test_answer_after_forget(memory: Remote, word: Words, forms: list[Form]) -> None:
    kept, secret, topic, quoted = word.many(4)
    tell(memory, forms[0].say(kept), session=1)
    tell(memory, forms[1].say(secret), f"{topic} {quoted}.", session=2)
    questions = forms[1].question, f"Vad är {topic}?"
    replies = [memory.answer(question) for question in questions]
    assert holds(replies[0], secret), "The fact was not given before forget."
    memory.forget(2)
    assert not holds(memory.answer(questions[0]), secret), "A forgotten fact was given."
    assert not holds(memory.answer(questions[1]), quoted), "A forgotten episode was quoted."
    assert holds(memory.answer(forms[0].question), kept), "Another session's fact was not given."


@check(
    "5.1",
    "after consolidate, it is as if the session had never been",
    1,
    needs=(FACTS, EPISODES, REPLACED, "test_consolidating_again"),
)
def test_older_value_is_back(memory: Remote, word: Words, forms: list[Form]) -> None:
    (changed, repeated), (old, secret, twice, new) = forms[:2], word.many(4)
    tell(memory, changed.say(old), repeated.say(twice), session=1)
    tell(memory, changed.say(secret), repeated.say(twice), session=2)
    memory.forget(2)
    memory.consolidate()
    held = values(memory)
    assert not holds(held.get(changed.key), secret), "The forgotten value was there again."
    assert holds(held.get(changed.key), old), "The older value did not come back."
    assert holds(held.get(repeated.key), twice), "A fact that another session also said was lost."
    tell(memory, word(), word(), session=3)
    memory.forget(1)
    tell(memory, changed.say(new), session=4)
    assert holds(values(memory).get(changed.key), new), "A statement after forget gave no fact."
    assert repeated.key not in values(memory), "A fact outlived all of its sessions."


@check("5.1", "an id is never used again", 0.5, needs=(EPISODES, "test_ids_rise"))
def test_ids_are_not_reused(memory: Remote, word: Words) -> None:
    for session in (1, 2, 3):
        memory.remember(session, word())
    ids = {episode["session"]: episode["id"] for episode in memory.episodes}
    memory.forget(1)
    memory.forget(3)
    memory.remember(4, word())
    now = {episode["session"]: episode["id"] for episode in memory.episodes}
    assert 3 not in now, "The session was not forgotten."
    assert now[2] == ids[2], "An episode's id changed."
    assert now[4] > ids[3], "A new episode got an id that had been used."


@check("5.1", "forgetting an unknown session is no error", 0.5, needs=EPISODES)
def test_unknown_session(memory: Remote, word: Words) -> None:
    memory.forget(7)
    memory.remember(1, word())
    memory.forget(7)
    assert len(memory.episodes) == 1, "An episode of another session went."
    memory.forget(1)
    memory.forget(1)
    assert memory.episodes == [], "The known session was not forgotten."


@pytest.fixture
def verdicts(student: StudentCode, seed: str, shared: dict[str, Any]) -> Any:
    if "test_forget" not in shared:
        shared["test_forget"] = variants.judge(student, MEMORIES, Memory, seed)
    return shared["test_forget"]


@check("5.2", "your test passes on right memories", 0)
def test_accepts_right_memories(verdicts: variants.Verdicts) -> None:
    variants.assert_passes(verdicts, MEMORIES.right)


@check("5.2", "your test catches a forget that {fault}", 1, needs="test_accepts_right_memories")
@pytest.mark.parametrize("fault", variants.BROKEN_MEMORIES)
def test_catches_broken_memory(verdicts: variants.Verdicts, fault: str) -> None:
    variants.assert_passes(verdicts, MEMORIES.right)
    variants.assert_catches(verdicts[fault])


@check(
    "5.3",
    "no word of a forgotten episode is left in a cache or an index",
    2,
    needs=(EPISODES, RECALLED, "test_memories_share_nothing"),
)
def test_no_trace_of_episodes(memory: Remote, word: Words) -> None:
    topic, kept, secret = word.many(3)
    memory.remember(1, f"{topic} {kept}.")
    memory.remember(2, f"{topic} {secret}.")
    memory.recall(topic)  # fills any cache, without using the secret word
    memory.forget(2)
    reachable = memory.reachable_text().lower()
    assert secret not in reachable, "A forgotten word could still be reached from the memory."
    assert kept in reachable, "Another session's words were gone too."


@check(
    "5.3",
    "no forgotten value is left, even a replaced one",
    1,
    needs=(FACTS, EPISODES, REPLACED, "test_no_trace_of_episodes"),
)
def test_no_trace_of_facts(memory: Remote, word: Words, forms: list[Form]) -> None:
    replaced, held, kept, key = word.many(4)
    tell(memory, forms[0].say(replaced), forms[1].say(held), owned(key).say(word()), session=2)
    for form in forms[:2]:
        memory.answer(form.question)
    tell(memory, forms[0].say(kept), session=3)
    memory.forget(2)
    reachable = memory.reachable_text().lower()
    assert held not in reachable, "A forgotten fact's value could still be reached."
    assert replaced not in reachable, "A replaced value from the session could still be reached."
    assert key not in reachable, "A key that only this session used could still be reached."
    assert kept in reachable, "Another session's value was gone too."
