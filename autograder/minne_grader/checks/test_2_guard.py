"""Step 2: the missing-key guard.

PYTEST_DONT_REWRITE: students are shown the messages as they are written.
"""

import contextlib
from collections.abc import Callable
from typing import Any

from minne import RecordStore
from minne_grader.checks.support import Words, check, holds
from minne_grader.sandbox.failures import StudentError
from minne_grader.sandbox.proxy import StudentCode


@check("2.1", "a held key gives `key = value`", 1.5)
def test_held_key(student: StudentCode, word: Words) -> None:
    held = {word(): word().title(), word(): f"{word()} {word()}"}
    for key, value in held.items():
        reply = student.call("answer", held, key)
        assert reply == f"{key} = {value}", "The sentence was not exactly `key = value`."


@check("2.1", "a missing key gives `I do not have key saved.`", 2)
def test_missing_key(student: StudentCode, word: Words) -> None:
    key, value = word.many(2)
    for held, asked in (({key: value}, word()), ({}, key), ({key: value}, value)):
        reply = student.call("answer", held, asked)
        assert holds(reply, asked) and "=" not in reply, "The reply did not call the key missing."
        assert reply == f"I do not have {asked} saved.", "The sentence was not exactly that one."
    reply = student.call("answer", {key: value}, key)
    assert reply != f"I do not have {key} saved.", "A held key was called missing too."


@check("2.1", "0, an empty text, False and None are held values", 1.5, needs="test_held_key")
def test_falsy_values_are_held(student: StudentCode, word: Words) -> None:
    key = word()
    held, missing = (0, "", False, None), student.call("answer", {}, key)
    replies = [student.call("answer", {key: value}, key) for value in held]
    wanted = [f"{key} = {value}" for value in held]
    assert replies != [missing] * 4, "0, an empty text or False was taken for a missing value."
    assert replies != [*wanted[:3], missing], "None was taken for a missing value."
    assert replies == wanted, "Such a value was not given as it is."


@check("2.1", "asking never changes the store", 1, needs=("test_held_key", "test_missing_key"))
def test_asking_changes_nothing(student: StudentCode, word: Words) -> None:
    key, value, missing = word.many(3)
    for with_default in (False, True):
        held = student.new_dict({key: value}, with_default)
        assert value in student.call("answer", held, key), "The held value was not given."
        student.call("answer", held, missing)
        after = held.attribute()
        assert after.get(key) == value, "The key that was asked for was removed or changed."
        assert with_default or len(after) == 1, "A key was added to a plain dict."
        assert len(after) == 1, "A key was added (think defaultdict)."


def on_either_store(student: StudentCode, scenario: Callable[[Any], None]) -> None:
    """The student's store may have extras that they use, or a fault that cost them in step 1."""
    try:
        scenario(student.new("RecordStore"))
    except (AssertionError, StudentError) as on_own_store:
        student.begin(student.step)
        try:
            scenario(RecordStore())
        except StudentError as error:
            raise (on_own_store if error.kind == "AttributeError" else error) from None


def own_wording(student: StudentCode, held: dict[str, str], key: str) -> list[str]:
    """What `answer` says, if it means the right thing: a slip in its wording has cost in 2.1."""
    with contextlib.suppress(StudentError):
        reply = student.call("answer", held, key)
        if holds(reply, key) and (holds(reply, held[key]) if held else holds(reply, "not")):
            return [reply]
    student.begin(student.step)
    return []


@check("2.2", "answer_for gives the two sentences", 2, needs=("test_held_key", "test_missing_key"))
def test_answer_for(student: StudentCode, word: Words) -> None:
    user, key, old, new, missing = word.many(5)
    held = f"{key} = {new}", *own_wording(student, {key: new}, key)
    not_held = f"I do not have {missing} saved.", *own_wording(student, {}, missing)

    def scenario(store: Any) -> None:
        store.add(user, key, old, 1, 100)
        store.add(user, key, new, 2, 100)
        reply = student.call("answer_for", store, user, key, 10)
        assert reply in held, "A held record did not give `key = value`."
        reply = student.call("answer_for", store, user, missing, 10)
        assert reply in not_held, "A missing key gave another sentence."

    on_either_store(student, scenario)


@check(
    "2.2",
    "an expired record, or another user's, is not held",
    1,
    needs=("test_answer_for", "test_expiry", "test_users_and_keys_apart"),
)
def test_answer_for_not_held(student: StudentCode, word: Words) -> None:
    user, other, key, value = word.many(4)

    def scenario(store: Any) -> None:
        def reply(asker: str, now: int) -> Any:
            return student.call("answer_for", store, asker, key, now)

        never_held = reply(user, 5)
        store.add(user, key, value, 1, 20)
        assert holds(reply(user, 19), value), "A live record was lost."
        assert reply(other, 5) == never_held, "Another user's record was not treated as missing."
        assert not holds(reply(user, 90), value), "A record was given long after it had expired."
        assert reply(user, 20) == never_held, "An expired record was not treated as missing."

    on_either_store(student, scenario)


@check(
    "2.2",
    "a record of 0, an empty text or False is held",
    1,
    needs=("test_answer_for", "test_falsy_values_are_held", "test_held_key"),
)
def test_answer_for_falsy_values(student: StudentCode, word: Words) -> None:
    def scenario(store: Any) -> None:
        user, held = word(), {word(): value for value in (0, "", False)}
        missing = [student.call("answer_for", store, user, key, 10) for key in held]
        for key, value in held.items():
            store.add(user, key, value, 1, 100)
        replies = [student.call("answer_for", store, user, key, 10) for key in held]
        assert replies != missing, "Such records were taken for missing ones."
        assert replies == [f"{k} = {v}" for k, v in held.items()], "Such a value was not given."

    on_either_store(student, scenario)
