"""Lesson 2's hidden checks."""

from collections.abc import Sequence
from typing import Any

from minne import RecordStore, answer, answer_for
from minne_grader.checks.generating import TIMES, VERSIONS, generated, names, rounds, value
from minne_lab.checking.trial import Trial
from minne_lab.steps.guard import on_either_store


@generated("2.1", "answer is right for any key and any value")
def test_many_questions(student: Trial) -> None:
    """A key counts only as it is spelt, and a value is given as it is."""
    rng, words = student.rng, names(student)
    for _ in range(30):
        student.clear()
        keys = rng.sample(words, rng.randint(0, 3))
        held = {key: rng.choice([None, [1], value(student, words), words[0]]) for key in keys}
        question = rng.choice([*keys, rng.choice(words)])
        student.expect(student.call("answer", held, question), answer(held, question))


@generated("2.2", "answer_for is right through a long run of calls", after="1.1 2.1")
def test_many_questions_for_users(student: Trial) -> None:
    """Pass the user, the key and the time to recall as they are."""
    for steps in rounds(student, 1, 3, 10, 10):
        _ask_many(student, VERSIONS[: len(steps)])


def _ask_many(student: Trial, versions: Sequence[int]) -> None:
    rng, right, words = student.rng, RecordStore(), names(student)
    added, questions = list[tuple[Any, ...]](), []
    for version in versions:
        user, key = rng.choice(words[:2]), rng.choice(words[:4])
        added.append((user, key, value(student, words), version, rng.choice(TIMES)))
        right.add(*added[-1])
        questions.append((rng.choice([user, user, words[0]]), key, rng.choice(TIMES)))

    def ask(store: Any) -> None:
        for asked in questions:
            student.expect(student.call("answer_for", store, *asked), answer_for(right, *asked))

    on_either_store(student, added, {asked: right.recall(*asked) for asked in questions}, ask)
