"""Lesson 1's hidden checks."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from minne import RecordStore
from minne_grader.checks.generating import generated
from minne_grader.checks.runs import Call, Demand, Referee, Seen, call, compare
from minne_grader.checks.values import TIMES, VERSIONS, Values
from minne_lab.checking.own_tests import expect_catches
from minne_lab.checking.transcript import Mismatch, shown_briefly
from minne_lab.checking.trial import Trial
from minne_lab.checking.variants import STORES, OtherStore, with_bug


class StoreReferee(Referee):
    makes = "RecordStore"

    def __init__(self) -> None:
        self.right = RecordStore()

    def add(self, *record: Any) -> None:
        self.right.add(*record)

    def delete(self, user: str, key: str) -> None:
        self.right.delete(user, key)

    def recall(self, user: str, key: str, now: float) -> Demand:
        wanted = self.right.recall(user, key, now)

        def demand(got: Any, seen: Seen) -> None:
            if got != wanted or type(got) is not type(wanted):  # False is not 0
                raise Mismatch(got, shown_briefly(wanted))

        return demand


def store_calls(values: Values, count: int, **weights: float) -> Iterator[Call]:
    """Every pair of the run's names is a slot, and half of the calls go to the last one used."""
    slots = [(user, key) for user in values.names for key in values.names]
    # The lesson does not say which of two equal versions wins.
    unused = {slot: values.rng.sample(VERSIONS, len(VERSIONS)) for slot in slots}
    for method in values.methods(count, "recall", **weights):
        slot = values.again("slot", values.pick(slots))
        if method == "add" and unused[slot]:
            yield call("add", *slot, values.stored(), unused[slot].pop(), values.pick(TIMES))
        elif method == "delete":
            yield call("delete", *slot)
        else:
            yield call("recall", *slot, values.again("now", values.pick(TIMES)))
    yield from (call("recall", *slot, 0) for slot in values.rng.sample(slots, 4))


def many_versions(values: Values) -> Iterator[Call]:
    """The oldest of many records outlives the others, while a second store holds the same slot."""
    slot, count = (values.word(), values.word()), 130
    yield replace(call("add", *slot, values.word(), count, count), on="other")
    for version in range(count):
        yield call("add", *slot, version, version, count - version)
    for now in (count - 1, 0, count // 2):
        yield call("recall", *slot, now)
        yield replace(call("recall", *slot, now), on="other")


def joined_slots(values: Values) -> Iterator[Call]:
    slots = values.joined_pairs()
    yield from (call("add", *slot, number, number, 10) for number, slot in enumerate(slots))
    yield from (call("recall", *slot, 5) for slot in slots)


def adds_and_recalls(values: Values) -> Iterator[Call]:
    return store_calls(values, 60, add=1, recall=1)


def with_deletions(values: Values) -> Iterator[Call]:
    return store_calls(values, 60, add=3, recall=3, delete=1)


def deletions_amid_all(values: Values) -> Iterator[Call]:
    """Every slot is filled, and then one at a time is deleted, and the rest are asked for."""
    slots = [(user, key) for user in values.names for key in values.names]
    slots = list(dict.fromkeys([*slots, *(values.joined_pairs() if values.number == 0 else [])]))
    for number, slot in enumerate(slots):
        yield call("add", *slot, number, 1, 10)
    for slot in slots if values.chance(0.5) else slots[::-1]:
        yield call("recall", *slot, 5)
        yield call("delete", *slot)


@generated("1.1", "recall is right through a long run of calls")
def test_many_records(student: Trial) -> None:
    """Names may differ in one letter, a version may be 0 or huge, and a time may be a fraction."""
    compare(student, StoreReferee, adds_and_recalls, runs=8)
    compare(student, StoreReferee, joined_slots)
    compare(student, StoreReferee, many_versions)


@generated("1.2", "delete is right through a long run of calls", after="1.1")
def test_many_deletions(student: Trial) -> None:
    """A record goes when both its user and its key are the very same, and only then."""
    compare(student, StoreReferee, with_deletions, runs=8)
    compare(student, StoreReferee, deletions_amid_all, runs=8)


class Inverted(OtherStore):
    def delete(self, user: str, key: str) -> None:
        kept = self._added.get((user, key), [])
        self._added = {(user, key): kept}


@generated("1.3", "your test catches a delete that has several of the bugs at once")
def test_catches_another_broken_store(student: Trial) -> None:
    """Assert what must be gone and what must be left, and not what one broken store would give."""
    bug = "keeps that key and removes all else"
    expect_catches(student, with_bug(STORES, f"a store whose delete {bug}", Inverted), "hidden")
