"""Lesson 2's hidden checks."""

from collections.abc import Iterable, Iterator
from typing import Any

from minne import RecordStore, answer, answer_for
from minne_grader.checks.generating import generated
from minne_grader.checks.runs import (
    ITSELF,
    Call,
    Demand,
    Referee,
    Seen,
    compare,
    drawn,
    exactly,
    function,
    with_less,
)
from minne_grader.checks.test_1_records import StoreReferee, store_calls
from minne_grader.checks.values import Values
from minne_lab.checking.code import CodeError
from minne_lab.checking.trial import Trial
from minne_lab.steps.guard import KnownStore, raise_unless_it_holds


class GuardReferee(Referee):
    @classmethod
    def simpler(cls, one: Call) -> Iterable[Call]:
        return with_less(one, 0)

    def answer(self, held: dict[str, Any], question: str) -> Demand:
        return exactly(answer(held, question))


def questions(values: Values) -> Iterator[Call]:
    """A value may be another entry's key, and the same question may get another answer."""
    for _ in range(24):
        kept = [values.stored(), values.stored(), values.name(), None, [], [1, "a"], {"a": 1}]
        held = {key: values.pick(kept) for key in values.some(values.names, 0, 3)}
        yield function("answer", held, values.again("question", values.name()))


@generated("2.1", "answer is right for any key and any value")
def test_many_questions(student: Trial) -> None:
    """A key counts only as it is spelt, and a value is given as it is."""
    compare(student, GuardReferee, questions, runs=8)


class UserGuardReferee(StoreReferee):
    """A fault of the store belongs to lesson 1, so it judges only after a right `recall`."""

    changes = 0

    def add(self, *record: Any) -> None:
        super().add(*record)
        self.changes += 1

    def recall(self, user: str, key: str, now: float) -> Demand:
        asked, wanted = (self.changes, user, key, now), self.right.recall(user, key, now)

        def note(got: Any, seen: Seen) -> None:
            seen[asked] = repr(got) == repr(wanted)

        return note

    def answer_for(self, _: Any, user: str, key: str, now: float) -> Demand:
        asked = self.changes, user, key, now
        is_right = exactly(answer_for(self.right, user, key, now))

        def demand(got: Any, seen: Seen) -> None:
            if seen.get(asked):
                is_right(got, seen)

        return demand


def questions_for_users(values: Values) -> Iterator[Call]:
    for one in store_calls(values, 30, add=3, recall=3):
        yield one
        if one.name == "recall":
            yield function("answer_for", ITSELF, *one.args or ())


@generated("2.2", "answer_for is right through a long run of calls", after="1.1 2.1")
def test_many_questions_for_users(student: Trial) -> None:
    """Pass the user, the key and the time to recall as they are."""
    try:
        compare(student, UserGuardReferee, questions_for_users, runs=8)
    except CodeError as on_own_store:  # the store may be what raised, which costs in lesson 1
        raise_unless_it_holds(student, on_own_store, lambda: _ask_a_right_store(student))


def _ask_a_right_store(student: Trial) -> None:
    right = RecordStore()
    for one in drawn(student.seed, questions_for_users, 0):
        args = one.args or ()
        if one.name == "add":
            right.add(*args)
        elif one.name == "recall":
            got = student.call("answer_for", KnownStore({args: right.recall(*args)}), *args)
            student.expect(got, answer_for(right, *args))
