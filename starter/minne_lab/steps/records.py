"""Step 1, records and recall: its tasks, hints and visible checks."""

from typing import Any

from minne_lab.checking.trial import Spy, Trial, show, visible
from minne_lab.checking.variants import STORES
from minne_lab.checking.variants import OtherStore as OtherStore
from minne_lab.tasks import Step, Task

STEP = Step(
    1, "01_records", "Records and recall", minutes=25,
    summary="a store with users, versions and expiry",
)  # fmt: skip

ENGLISH = ("alex", "language", "English", 1, 10)
FRENCH = ("alex", "language", "French", 2, 20)
GERMAN = ("alex", "language", "German", 3, 15)
SPANISH = ("blair", "language", "Spanish", 3, 30)
LUND = ("alex", "city", "Lund", 4, 30)


def store_with(trial: Trial, *records: tuple[str, str, Any, int, int]) -> Spy:
    store = Spy(trial, "RecordStore")
    for user, key, value, version, expires in records:
        store.add(user, key, value, version, expires)
    return store


RECALL = Task(
    "1.1", "add and recall", 7, names="RecordStore.add RecordStore.recall",
    hints=(
        "add only has to keep its five arguments together. All the thinking is in recall.",
        "Do recall in two stages: collect the records that could be the answer, then choose one.",
        "Three conditions decide the first stage. For the second, see the key argument of max, "
        "and deal with an empty collection before you call it.",
    ),
)  # fmt: skip


@visible("1.1")
def a_value_comes_back(trial: Trial) -> None:
    """recall returns the value alone: not printed, and not the whole record."""
    trial.expect(store_with(trial, ENGLISH).recall("alex", "language", 5), "English")


@visible("1.1")
def an_empty_looking_value_comes_back(trial: Trial) -> None:
    """0, "" and False are values like any other."""
    for value in (0, "", False):
        trial.lines.clear()
        got = store_with(trial, ("alex", "pets", value, 1, 10)).recall("alex", "pets", 5)
        trial.require(repr(got) == repr(value), got, show(value))


@visible("1.1")
def two_stores_share_nothing(trial: Trial) -> None:
    """Are the records kept on self, and made anew in __init__? With none, recall gives None."""
    first = Spy(trial, "RecordStore", "first")
    first.add("kim", "pet", "cat", 1, 10)
    trial.expect(Spy(trial, "RecordStore", "second").recall("kim", "pet", 5), None)
    trial.expect(first.recall("kim", "pet", 5), "cat")


@visible("1.1")
def users_and_keys_are_kept_apart(trial: Trial) -> None:
    """A record counts only when both its user and its key are the ones asked for."""
    store = store_with(trial, FRENCH, SPANISH, LUND)
    trial.expect(store.recall("alex", "language", 12), "French")
    trial.expect(store.recall("blair", "language", 12), "Spanish")
    trial.expect(store.recall("blair", "city", 12), None)
    trial.expect(store.recall("casey", "language", 12), None)


@visible("1.1")
def the_highest_version_wins_in_any_order(trial: Trial) -> None:
    """Only the version decides: not the order of adding, nor the expiry."""
    tenth = ("alex", "language", "German", 10, 15)
    for records in [(ENGLISH, tenth, FRENCH), (ENGLISH, FRENCH, tenth), (tenth, FRENCH, ENGLISH)]:
        trial.lines.clear()
        trial.expect(store_with(trial, *records).recall("alex", "language", 5), "German")


@visible("1.1")
def a_record_is_gone_at_its_expiry(trial: Trial) -> None:
    """Is a record still live when now equals expires?"""
    store = store_with(trial, FRENCH)
    for now, expected in [(19, "French"), (20, None), (21, None)]:
        trial.expect(store.recall("alex", "language", now), expected)


@visible("1.1")
def an_older_version_can_outlive_a_newer_one(trial: Trial) -> None:
    """Which do you look at first, the expiry or the version? And does add keep both records?"""
    trial.expect(store_with(trial, FRENCH, GERMAN).recall("alex", "language", 17), "French")


@visible("1.1")
def recall_removes_nothing(trial: Trial) -> None:
    """Asking about a later time must leave the records as they are."""
    store = store_with(trial, FRENCH)
    store.recall("alex", "language", 99)
    trial.expect(store.recall("alex", "language", 5), "French")


DELETE = Task(
    "1.2", "delete", 3, names="RecordStore.delete",
    hints=(
        "Think of the records that stay, rather than those that go.",
        "Build a new list of them. A record stays if it differs in its user, its key, or both.",
    ),
)  # fmt: skip


@visible("1.2", needs="1.1")
def delete_removes_every_version(trial: Trial) -> None:
    """Removing from a list while looping over it skips items."""
    store = store_with(trial, ENGLISH, FRENCH, GERMAN)
    store.delete("alex", "language")
    trial.expect(store.recall("alex", "language", 5), None)
    store.add(*ENGLISH)
    trial.expect(store.recall("alex", "language", 5), "English")


@visible("1.2", needs="1.1")
def other_keys_and_users_stay(trial: Trial) -> None:
    """A record goes only when both its user and its key match. No match is no error."""
    store_with(trial).delete("kim", "city")
    trial.lines.clear()
    store = store_with(trial, FRENCH, SPANISH, LUND)
    for user, key in [("alex", "language"), ("alex", "language"), ("alex", "age"), ("kim", "city")]:
        store.delete(user, key)
    trial.expect(store.recall("alex", "city", 5), "Lund")
    trial.expect(store.recall("blair", "language", 5), "Spanish")


TEST = Task(
    "1.3", "your test of delete", 5, names="test_delete",
    hints=(
        "A test has three parts: fill a store from make_store(), call delete, assert with recall.",
        "Go through the five bugs. For each, which record must be in the store for it to show?",
        "Recall at a time when no record has expired, or expiry does delete's work for it. The "
        "last bug needs no assert: the call itself raises.",
    ),
)  # fmt: skip


@visible("1.3", needs="1.1")
def your_test_passes_on_a_right_store(trial: Trial) -> None:
    """Call make_store(), use only add, recall and delete, and assert only what the rules say."""
    trial.try_variants(STORES, "RecordStore", with_broken=False)


@visible("1.3", needs="1.1")
def your_test_catches_each_broken_store(trial: Trial) -> None:
    """Which records, and which calls, would make this bug show?"""
    trial.try_variants(STORES, "RecordStore", with_broken=True)
