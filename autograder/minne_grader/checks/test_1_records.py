"""Lesson 1's hidden checks."""

from typing import Any

from minne import RecordStore
from minne_grader.checks.generating import TIMES, VERSIONS, generated, names, rounds, value
from minne_lab.checking.own_tests import expect_catches
from minne_lab.checking.transcript import show
from minne_lab.checking.trial import Trial
from minne_lab.checking.variants import STORES, OtherStore, with_bug


def compare(trial: Trial, share_deleted: float) -> None:
    rng = trial.rng
    for steps in rounds(trial):
        own, right, words = trial.new("RecordStore"), RecordStore(), names(trial)
        slots = [(rng.choice(words), rng.choice(words)) for _ in range(len(steps) // 6 + 1)]
        unused = {slot: rng.sample(VERSIONS, len(VERSIONS)) for slot in slots}
        for _ in steps:
            slot = rng.choice(slots)
            if rng.random() < share_deleted:
                own.delete(*slot)
                right.delete(*slot)
            elif unused[slot]:  # the lesson does not say which of two equal versions wins
                record = *slot, value(trial, words), unused[slot].pop(), rng.choice(TIMES)
                own.add(*record)
                right.add(*record)
            asked = *rng.choice([slot, rng.choice(slots)]), rng.choice(TIMES)
            got, wanted = own.recall(*asked), right.recall(*asked)
            trial.require(repr(got) == repr(wanted), got, show(wanted))


@generated("1.1", "recall is right through a long run of calls")
def test_many_records(student: Trial) -> None:
    """Names may differ in one letter, a version may be 0 or huge, and a time may be a fraction."""
    compare(student, share_deleted=0)


@generated("1.2", "delete is right through a long run of calls", after="1.1")
def test_many_deletions(student: Trial) -> None:
    """A record goes when both its user and its key are the very same, and only then."""
    compare(student, share_deleted=0.3)


class Inverted(OtherStore):
    def delete(self, user: str, key: str) -> None:
        kept: Any = self._added.get((user, key), [])
        self._added = {(user, key): kept}


@generated("1.3", "your test catches a delete that has several of the bugs at once")
def test_catches_another_broken_store(student: Trial) -> None:
    """Assert what must be gone and what must be left, and not what one broken store would give."""
    bug = "keeps that key and removes all else"
    expect_catches(student, with_bug(STORES, f"a store whose delete {bug}", Inverted), "hidden")
