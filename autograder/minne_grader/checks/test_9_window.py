"""Lesson 9's hidden checks."""

from typing import Any

from minne.claims import MONTHS
from minne.window import WindowMemory
from minne_grader.checks.generating import SESSIONS, generated, rounds, sentence
from minne_lab.checking.trial import Trial
from minne_lab.steps import window as lesson

SOURCES = ("user", "user", "user", "web", "tool", "User")


def hear_both(own: lesson.WindowSpy, right: WindowMemory, text: str, day: str = lesson.DAY) -> None:
    rng = own.trial.rng
    said = rng.choice(SESSIONS), text, day, rng.choice(SOURCES)
    own.hear(*said)
    right.hear(*said)


def texts(notes: list[dict[str, Any]]) -> list[str]:
    return [note["text"] for note in notes]


@generated("9.1", "any text from any source is trusted or quoted", after="3.1")
def test_many_sources(student: Trial) -> None:
    """A text may be empty, or hold quotes and line breaks."""
    own, right, words = lesson.WindowSpy(student), WindowMemory(), student.word.many(4)
    for count in range(24):
        hear_both(own, right, sentence(student.rng, words[: count % 5]))
    student.expect(own.column(own.trusted(), "text"), texts(right.trusted()), "the texts from {}")
    for theirs, ours in zip(own.episodes, right.episodes, strict=True):
        student.expect(own.note_of(theirs), right.note_of(ours) | {"ids": [theirs["id"]]})


@generated("9.2", "the window is right through a long run of calls", after="3.1 5.1 9.1")
def test_many_windows(student: Trial) -> None:
    """After forget, a summary's other episodes are in no summary, and can be summed up again."""
    rng, words = student.rng, student.word.many(6)
    for steps in rounds(student, 4, 10, 40):
        own, right = lesson.WindowSpy(student), WindowMemory()
        for _ in steps:
            hear_both(own, right, sentence(rng, rng.sample(words, rng.randint(1, 4))))
            if (draw := rng.random()) < 0.3:
                own.compact(keep := rng.choice([0, 1, 2, 5]), lesson.JOINED)
                right.compact(keep, lesson.joined)
            elif draw < 0.45:
                own.forget(session := rng.choice(SESSIONS))
                right.forget(session)
            own.expect_window(budget := rng.choice([0, 3, 9, 20, 999]), texts(right.window(budget)))


@generated("9.3", "the facts are right for any run of changes and corrections", after="3.1 9.1")
def test_many_claims(student: Trial) -> None:
    """A value may come back, be corrected twice, or be held under two keys."""
    rng, words = student.rng, [word.title() for word in student.word.many(4)]
    for steps in rounds(student, 3, 6, 12, 30):
        own, right = lesson.WindowSpy(student), WindowMemory()
        for step in steps:
            (new, old), when = rng.sample(words, 2), rng.choice(MONTHS[:6])
            forms = f"I moved to {new} in {when}", f"I live in {new}", f"I joined {new} in {when}"
            text = rng.choice([*forms, f"I meant {new}, not {old}", f"Bo moved to {new}"])
            hear_both(own, right, f"{text}.", f"2027-07-{step // 2 + 1:02}")
            asked = rng.choice(["city", "city", "job"]), f"2027-0{rng.randint(1, 8)}-01"
            student.expect(own.fact_at(*asked), right.fact_at(*asked))


@generated("9.4", "half of the questions count in another conversation too", after="9.1 9.3")
def test_another_conversation(student: Trial) -> None:
    """Its wording, its months and its values are other ones."""
    lesson.expect_the_goal(student, student.word())
