"""Lesson 7's hidden checks."""

from minne import Memory
from minne_grader.checks.conversations import Conversation
from minne_grader.checks.generating import generated, rounds, sentence
from minne_grader.checks.test_3_episodes import expect_same_episodes, hear_many
from minne_lab.checking.memory_spy import DiskSpy
from minne_lab.checking.transcript import show
from minne_lab.checking.trial import Trial


@generated("7.1", "any number of episodes outlive several crashes", after="3.1")
def test_many_episodes_on_disk(student: Trial) -> None:
    """A text may be empty, long, or said before, and a session's number may be 0."""
    own, right = DiskSpy(student), Memory()
    for count in (3, 110):
        hear_many(own, right, range(count))
        own.restart()
        expect_same_episodes(own, right)


@generated("7.2", "search finds every match, and nothing else", after="3.2 7.1")
def test_many_searches(student: Trial) -> None:
    """Each word of the query can find an episode, whatever stands around it."""
    rng = student.rng
    for steps in rounds(student, 3, 30):
        words, right = student.word.many(len(steps) + 2), Memory()
        own = DiskSpy(student)
        for session in steps:  # one each, so that no episode has a neighbour
            text = sentence(rng, rng.sample(words, 3))
            own.remember(session, text)
            right.remember(session, text)
        for _ in range(6):
            query = sentence(rng, rng.sample(words, rng.randint(1, 4)))
            wanted = sorted(one["session"] for one in right.recall(query, 99))
            student.expect(
                sorted(own.found(query, "session", k=99)), wanted, "the sessions from {}"
            )


@generated("7.3", "forget is right across several crashes", after="3.1 4.1 5.1 7.1")
def test_many_sessions_forgotten_on_disk(student: Trial) -> None:
    """A forgotten session's number may be used again, and is then like any other."""
    talk = Conversation(student, DiskSpy)
    for count in (4, 12):
        for _ in range(count):
            talk.hear_anything()
        for _ in range(count // 6 + 1):
            talk.both(
                "forget", student.rng.choice(talk.right.episodes or [{"session": 0}])["session"]
            )
        talk.own.restart()
        expect_same_episodes(talk.own, talk.right)
        talk.both("consolidate")
        talk.expect_facts()


@generated("7.4", "each match brings its neighbours, from its own session", after="7.1 7.2")
def test_many_neighbours(student: Trial) -> None:
    """The first and the last episode of a session have one neighbour each."""
    memory, said = DiskSpy(student), student.word.many(12)
    sessions = {text: student.rng.choice([0, 1, 300]) for text in said}
    for text, session in sessions.items():
        memory.remember(session, text)
    for text, session in sessions.items():
        own = [other for other in said if sessions[other] == session]
        near = own[max(own.index(text) - 1, 0) : own.index(text) + 2]
        found = memory.found(text, k=99)
        wanted = f"{show(near)}, and nothing of another session"
        student.require(set(near) <= set(found) <= set(own), found, wanted, "the texts from {}")
