"""Lesson 5's hidden checks."""

from collections.abc import Iterator
from typing import Any

from minne.episodes import tokenize
from minne_grader.checks.conversations import Conversation
from minne_grader.checks.generating import generated
from minne_grader.checks.referees import MemoryReferee
from minne_grader.checks.runs import Call, Demand, action, call, compare, exactly, read
from minne_grader.checks.values import SESSIONS, Values
from minne_lab.checking.memory_spy import mentioned
from minne_lab.checking.own_tests import expect_catches
from minne_lab.checking.transcript import show
from minne_lab.checking.trial import Remote, Trial
from minne_lab.checking.variants import MEMORIES, OtherMemory, with_bug
from minne_lab.made_up import owned

REQUIRED = "3.1 3.2 4.1 4.2"


def with_forgetting(values: Values) -> Iterator[Call]:
    talk = Conversation(values)
    changes = {"remember": 7, "consolidate": 2, "forget": 2, "swap": 0.7}
    yield from talk.calls(40, "facts", **changes, answer=2, recall=1, facts=3, episodes=1.5)
    yield from [read("episodes"), call("consolidate"), read("facts")]


def one_by_one(values: Values) -> Iterator[Call]:
    """Every session speaks of one key, and they are forgotten in any order."""
    talk = Conversation(values)
    form, sessions = talk.form(), values.rng.sample(SESSIONS, len(SESSIONS))
    for session in sessions:
        yield talk.hear(form.say(values.pick(talk.said)), session)
    yield from [call("consolidate"), read("episodes")]
    for session in values.in_turn([sessions[::-1], sessions, sorted(sessions)]):
        yield from [call("forget", session), read("facts"), call("answer", form.question)]
        yield from [call("consolidate"), read("facts")] if values.chance(0.6) else []
    yield from [talk.hear(), read("episodes")]


@generated("5.1", "forget is right through a long conversation", after=REQUIRED)
def test_many_sessions_forgotten(student: Trial) -> None:
    """Any call may come between any two others, and a forgotten session may be heard again."""
    compare(student, MemoryReferee, one_by_one, runs=3)
    compare(student, MemoryReferee, with_forgetting, runs=7)


class Inverted(OtherMemory):
    def forget(self, session: int) -> None:
        for other in {episode["session"] for episode in self.episodes} - {session}:
            super().forget(other)


@generated("5.2", "your test catches a forget that has several of the bugs at once")
def test_catches_another_broken_memory(student: Trial) -> None:
    """Assert what must be gone and what must be left, and not what one broken memory would give."""
    bug = "keeps that session and removes all others"
    expect_catches(student, with_bug(MEMORIES, f"a memory whose forget {bug}", Inverted), "hidden")


def reach(trial: Trial, memory: Remote) -> str:
    return memory.reachable_text()


class TraceReferee(MemoryReferee):
    """A word that a question has used is no longer one that only its session used."""

    def __init__(self) -> None:
        super().__init__()
        self.heard: set[str] = set()
        self.asked = ""

    def remember(self, session: int, text: str, time: str | None = None) -> None:
        super().remember(session, text, time)
        # Only the made-up words: the table's own stand in the student's code.
        self.heard.update(word for word in tokenize(text) if len(word) == 7 and word.isascii())

    def answer(self, question: str) -> Any:
        self.asked += f" {question}"

    def recall(self, query: str, k: int = 3) -> Any:
        self.asked += f" {query}"

    def gone(self) -> list[str]:
        left = " ".join([self.asked, *(one["text"] for one in self.right.episodes)]).lower()
        return sorted(word for word in self.heard if word not in left)

    def reach(self) -> Demand:
        return none_left(self.gone(), '" ".join({}).lower()', "word")


def none_left(gone: list[str], place: str, word: str) -> Demand:
    """`place` and `word` are how an example writes the text, and a word to look for in it."""
    source = f"[word for word in {show(gone)} if {word} in {place}]"
    return exactly([], lambda got: mentioned(got, *gone), source)


def secrets(values: Values) -> Iterator[Call]:
    talk = Conversation(values)
    form, topic = talk.fixed[0], talk.topics[0]
    for _ in range(2):
        for method in values.methods(14, remember=4, consolidate=1, answer=1, recall=1):
            key, secret = values.new_word.many(2)
            if method == "remember":
                texts = [form.say(secret), owned(key).say(secret), f"{topic} {secret}"]
                yield talk.hear(values.pick(texts))
            elif method == "consolidate":
                yield call(method)
            else:
                yield call(method, values.pick([form.question, topic]))
        yield from [call("forget", values.pick(list(talk.heard) or [0])), action(reach)]


@generated("5.3", "no word is left of any of several sessions", after=f"{REQUIRED} 5.1")
def test_many_traces(student: Trial) -> None:
    """Does anything keep what an earlier forget removed, or what was never consolidated?"""
    compare(student, TraceReferee, secrets, runs=4)
