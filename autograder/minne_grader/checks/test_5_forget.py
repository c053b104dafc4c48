"""Lesson 5's hidden checks."""

from minne_grader.checks.conversations import Conversation
from minne_grader.checks.generating import SESSIONS, generated, rounds
from minne_grader.checks.test_3_episodes import expect_same_episodes
from minne_lab.checking.memory_spy import mentioned
from minne_lab.checking.own_tests import expect_catches
from minne_lab.checking.trial import Trial
from minne_lab.checking.variants import MEMORIES, OtherMemory, with_bug

REQUIRED = "3.1 3.2 4.1 4.2"


@generated("5.1", "forget is right through a long conversation", after=REQUIRED)
def test_many_sessions_forgotten(student: Trial) -> None:
    """A forgotten session's number may be used again, and is then like any other."""
    for steps in rounds(student, 1, 3):
        talk = Conversation(student)
        for _ in steps:
            for _ in range(4):
                talk.hear_anything()
            if student.rng.random() < 0.7:  # it may also come before any fact is made
                talk.both("consolidate")
            talk.both("forget", student.rng.choice(talk.right.episodes)["session"])
            expect_same_episodes(talk.own, talk.right)
            while student.rng.random() < 0.5:
                talk.hear_anything()
            talk.both("consolidate")
            talk.expect_facts()
        talk.expect_answers()


class Inverted(OtherMemory):
    def forget(self, session: int) -> None:
        for other in {episode["session"] for episode in self.episodes} - {session}:
            super().forget(other)


@generated("5.2", "your test catches a forget that has several of the bugs at once")
def test_catches_another_broken_memory(student: Trial) -> None:
    """Assert what must be gone and what must be left, and not what one broken memory would give."""
    bug = "keeps that session and removes all others"
    expect_catches(student, with_bug(MEMORIES, f"a memory whose forget {bug}", Inverted), "hidden")


@generated("5.3", "no word is left of any of several sessions", after=f"{REQUIRED} 5.1")
def test_many_traces(student: Trial) -> None:
    """Does anything keep what an earlier forget removed, or what was never consolidated?"""
    talk, word = Conversation(student), student.word
    secrets = {session: word.many(3) for session in student.rng.sample(SESSIONS, 3)}
    for session, (value, key, chat) in secrets.items():
        talk.own.tell(talk.forms[0].say(value), f"Min {key} är {value}.", session=session)
        talk.own.remember(session, f"{talk.chatter[0]} {chat}")
        talk.own.answer(talk.forms[0].question)
        talk.own.answer(talk.chatter[0])
    for session in list(secrets)[::-2]:
        talk.own.forget(session)
        left = mentioned(talk.own.reachable_text(), *secrets[session])
        student.expect(left, [], of="the session's words in {}")
