"""Lesson 2's hidden checks."""

from minne import RecordStore, answer, answer_for
from minne_grader.checks.generating import TIMES, VERSIONS, generated, names, rounds, value
from minne_lab.checking.trial import Trial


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
    rng = student.rng
    for steps in rounds(student, 3, 10):
        own, right, words = student.new("RecordStore"), RecordStore(), names(student)
        for version in VERSIONS[: len(steps)]:
            user, key = rng.choice(words[:2]), rng.choice(words[:4])
            record = user, key, value(student, words), version, rng.choice(TIMES)
            own.add(*record)
            right.add(*record)
            asked = rng.choice([user, user, words[0]]), key, rng.choice(TIMES)
            student.expect(student.call("answer_for", own, *asked), answer_for(right, *asked))
