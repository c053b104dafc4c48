"""Step 1: records and recall.

PYTEST_DONT_REWRITE: students are shown the messages as they are written.
"""

import random
from typing import Any

import pytest

from minne import RecordStore
from minne_grader.checks import variants
from minne_grader.checks.support import Words, check
from minne_grader.sandbox.proxy import Remote, StudentCode
from minne_lab.checking.variants import STORES


@check("1.1", "a stored value comes back", 1)
def test_value_comes_back(store: Remote, word: Words) -> None:
    user, key, value = word.many(3)
    store.add(user, key, value := value.title(), 1, 100)
    assert store.recall(user, key, 1) == value, "recall did not give the value that was added."


@check(
    "1.1", "0, an empty text and False come back as they are", 0.5, needs="test_value_comes_back"
)
def test_falsy_values_come_back(store: Remote, word: Words) -> None:
    got = []
    for value in (0, "", False):
        store.add(user := word(), key := word(), value, 1, 100)
        got.append(store.recall(user, key, 1))
    assert got != [None] * 3, "Such values were lost."
    assert repr(got) == repr([0, "", False]), "Such a value was lost or changed."


@check(
    "1.1", "the highest version wins, in any order of adding", 1.5, needs="test_value_comes_back"
)
def test_highest_version_wins(store: Remote, word: Words, rng: random.Random) -> None:
    versions = [rng.randint(1, 4), rng.randint(5, 9), rng.randint(10, 19)]
    won = []
    for turn, order in enumerate(((0, 1, 2), (2, 1, 0), (1, 2, 0))):
        user, key, *held = word.many(5)
        for i in order:
            store.add(user, key, held[i], versions[i], 100 + (i + turn) % 3)
        got = store.recall(user, key, 1)
        won += [i for i in order if held[i] == got]
    assert won != [0, 0, 0], "The lowest version came back."
    assert won != [2, 0, 0], "The order of adding decided, not the version."
    assert won == [2, 2, 2], "The highest version did not come back."


@check("1.1", "a record is gone from the moment it expires", 1, needs="test_value_comes_back")
def test_expiry(store: Remote, word: Words, rng: random.Random) -> None:
    user, key, value = word.many(3)
    expires = rng.randint(30, 90)
    store.add(user, key, value, 1, expires)
    assert store.recall(user, key, expires - 1) == value, "A record went before it expired."
    assert store.recall(user, key, expires + 1) is None, "An expired record came back."
    store.add(user := word(), key := word(), value, 1, expires)
    assert store.recall(user, key, expires) is None, "A record came back when now == expires."


@check("1.1", "an older version that outlives a newer one returns", 1, needs="test_expiry")
def test_older_version_returns(store: Remote, word: Words) -> None:
    old, new = word.many(2)
    records, got = [(old, 1, 50), (new, 2, 20)], []
    for order in (records, records[::-1]):
        user, key = word.many(2)
        for record in order:
            store.add(user, key, *record)
        got.append(store.recall(user, key, 30))
    assert got != [None, None], "An expired version hid the live older one."
    assert got == [old, old], "The live older version did not come back."


@check("1.1", "recall removes nothing", 0.5, needs="test_value_comes_back")
def test_recall_removes_nothing(store: Remote, word: Words) -> None:
    user, key, value = word.many(3)
    store.add(user, key, value, 1, 20)
    store.recall(user, key, 30)
    assert store.recall(user, key, 10) == value, "A recall at a later time removed the record."


@check("1.1", "users and keys are kept apart", 1, needs="test_value_comes_back")
def test_users_and_keys_apart(store: Remote, word: Words) -> None:
    user, other_user, key, other_key, first, second, third = word.many(7)
    store.add(user, key, first, 2, 100)
    store.add(other_user, key, second, 3, 100)
    store.add(other_user, other_key, third, 4, 100)
    asked = (user, key), (other_user, key), (word(), key), (user, other_key)
    got = [store.recall(*pair, 1) for pair in asked]
    assert got != [second, second, second, third], "Another user's value came back."
    assert got != [first, third, None, first], "Another key's value came back."
    assert got[:2] == [first, second], "A user's own value for the key did not come back."
    assert got[2:] == [None, None], "An unknown user, or another user's key, did not give None."


@check("1.1", "two stores share nothing", 0.5, needs="test_value_comes_back")
def test_stores_share_nothing(student: StudentCode, store: Remote, word: Words) -> None:
    user, key, value = word.many(3)
    store.add(user, key, value, 1, 100)
    assert student.new("RecordStore").recall(user, key, 1) != value, "A new store had the record."
    assert store.recall(user, key, 1) == value, "The first store lost its record."


@check("1.2", "delete removes every version", 1.5, needs="test_value_comes_back")
def test_delete_removes_every_version(store: Remote, word: Words) -> None:
    user, key, value = word.many(3)
    store.add(user, key, value, 1, 100)
    store.delete(user, key)
    assert store.recall(user, key, 1) is None, "The only record was not deleted."
    user, key = word.many(2)
    for version in (2, 3, 4, 5):
        store.add(user, key, word(), version, 100)
    store.delete(user, key)
    assert store.recall(user, key, 1) is None, "A version was left."
    store.add(user, key, value, 1, 100)
    assert store.recall(user, key, 1) == value, "A record added after delete did not come back."


@check(
    "1.2",
    "delete leaves other keys and users",
    1,
    needs=("test_delete_removes_every_version", "test_users_and_keys_apart"),
)
def test_delete_leaves_others(store: Remote, word: Words) -> None:
    def survives(user: str, key: str, other_user: str, other_key: str) -> bool:
        doomed, value = word.many(2)
        store.add(other_user, other_key, value, 1, 100)
        store.add(user, key, doomed, 2, 100)
        store.delete(user, key)
        assert store.recall(user, key, 1) != doomed, "The record was not deleted."
        return bool(store.recall(other_user, other_key, 1) == value)

    user, key = word.many(2)
    left = survives(user, word(), user, word()), survives(word(), key, word(), key)
    assert any(left), "Other keys and other users' records went too."
    assert left[0], "Another key of the same user went too."
    assert left[1], "Another user's record went too."


@check(
    "1.2", "deleting what is unknown is no error", 0.5, needs="test_delete_removes_every_version"
)
def test_delete_unknown(store: Remote, word: Words) -> None:
    user, key, value = word.many(3)
    store.delete(word(), word())
    store.add(user, key, value, 1, 100)
    assert store.recall(user, key, 1) == value, "The store did not work afterwards."
    store.delete(user, word())
    store.delete(user, key)
    store.delete(user, key)
    assert store.recall(user, key, 1) is None, "The known record was not deleted."


@pytest.fixture
def verdicts(student: StudentCode, seed: str, shared: dict[str, Any]) -> Any:
    if "test_delete" not in shared:
        shared["test_delete"] = variants.judge(student, STORES, RecordStore, seed)
    return shared["test_delete"]


@check("1.3", "your test passes on right stores", 0)
def test_accepts_right_stores(verdicts: variants.Verdicts) -> None:
    variants.assert_passes(verdicts, STORES.right)


@check("1.3", "your test catches a delete that {fault}", 1, needs="test_accepts_right_stores")
@pytest.mark.parametrize("fault", variants.BROKEN_STORES)
def test_catches_broken_store(verdicts: variants.Verdicts, fault: str) -> None:
    variants.assert_passes(verdicts, STORES.right)
    variants.assert_catches(verdicts[variants.BROKEN_STORES[fault].twist])
    if fault == "removes one version only":
        variants.assert_catches(verdicts["removes only the newest version"])
