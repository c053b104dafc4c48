"""Lesson 1, records and recall: its tasks, hints and shared checks."""

from typing import Any

from minne_lab.checking.own_tests import expect_catches, expect_passes
from minne_lab.checking.transcript import show
from minne_lab.checking.trial import Remote, Trial
from minne_lab.checking.variants import STORES
from minne_lab.tasks import Step, Task

STEP = Step(
    1, "01_records", "Records and recall", minutes=25,
    summary="a store with users, versions and expiry",
)  # fmt: skip


def store_with(trial: Trial, *records: tuple[str, str, Any, int, float]) -> Remote:
    trial.clear()
    trial.code.start_over()
    store = trial.new("RecordStore")
    trial.call_each(store, "add", records)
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


@RECALL.check("a stored value comes back", central=True)
def value_comes_back(trial: Trial) -> None:
    """recall returns the value alone: not printed, and not the whole record."""
    alex, language, french = trial.words("alex language French")
    store = store_with(trial, (alex, language, french, 1, 10))
    trial.expect(store.recall(alex, language, 5), french)


@RECALL.check("two stores share nothing", 0.5, needs=[value_comes_back])
def stores_share_nothing(trial: Trial) -> None:
    """Are the records kept on self, and made anew in __init__?"""
    kim, pet, cat = trial.words("kim pet cat")
    first = trial.new("RecordStore", label="first")
    first.add(kim, pet, cat, 1, 10)
    got = trial.new("RecordStore", label="second").recall(kim, pet, 5)
    trial.require(got != cat, got, "None")
    trial.expect(first.recall(kim, pet, 5), cat)


@RECALL.check("0, an empty text and False come back as they are", 0.5, needs=[value_comes_back])
def falsy_values_come_back(trial: Trial) -> None:
    """0, "" and False are values like any other, and no value is tidied."""
    alex, *keys = trial.words("alex pets nickname newsletter height motto")
    for key, value in zip(keys, (0, "", False, 1.75, trial.text(" Carpe diem ")), strict=True):
        got = store_with(trial, (alex, key, value, 1, 10)).recall(alex, key, 5)
        trial.require(repr(got) == repr(value), got, show(value))


@RECALL.check("users and keys are kept apart", needs=[value_comes_back])
def users_and_keys_apart(trial: Trial) -> None:
    """A record counts only when both its user and its key are the very ones asked for."""
    alex, blair, casey, language, city = trial.words("alex blair casey language city")
    french, spanish, lund = trial.words("French Spanish Lund")
    store = store_with(trial, (alex, language, french, 2, 20), (blair, language, spanish, 3, 30))
    store.add(blair, city, lund, 4, 30)
    trial.expect(store.recall(alex, language, 12), french)
    trial.expect(store.recall(blair, language, 12), spanish)
    for user, key in [(casey, language), (alex, city), (alex[:2], language), (alex, language[:4])]:
        trial.expect(store.recall(user, key, 12), None)
    trial.expect(store.recall(alex[:2], alex[2:] + language, 12), None)
    trial.expect(store.recall(alex.title(), language, 12), None)
    trial.expect(store.recall(alex, language.title(), 12), None)


@RECALL.check(
    "the highest version wins, in any order of adding", 1.5, needs=[value_comes_back], central=True
)
def highest_version_wins(trial: Trial) -> None:
    """Only the version decides: not the order of adding, nor the expiry. 0 is a version too."""
    alex, *keys = trial.words("alex language course exam hobby")
    values, versions = trial.words("English French German"), (0, trial.rng.randint(2, 9), 10)
    for turn, order in enumerate([(2, 0, 1), (1, 2, 0), (0, 1, 2), (0,)]):
        records = [(alex, keys[turn], values[i], versions[i], 20 + (i + turn) % 3) for i in order]
        trial.expect(store_with(trial, *records).recall(alex, keys[turn], 5), values[max(order)])


@RECALL.check("a record is gone from the moment it expires", needs=[value_comes_back])
def expiry(trial: Trial) -> None:
    """Is a record still live when now equals expires? A time may be 0, or a fraction."""
    alex, french, *keys = trial.words("alex French language course exam hobby goal topic job")
    end = trial.rng.randint(20, 90)
    times = [(end, end - 1), (end, end + 1), (end, end), (end + 0.5, end), (0.5, 0), (0, 0)]
    for key, (expires, now) in zip(keys, [*times, (end + 0.25, end + 0.5)], strict=True):
        store = store_with(trial, (alex, key, french, 1, expires))
        trial.expect(store.recall(alex, key, now), french if now < expires else None)


@RECALL.check("an older version that outlives a newer one returns", needs=[expiry])
def older_version_returns(trial: Trial) -> None:
    """Which do you look at first, the expiry or the version? And does add keep both records?"""
    alex, language, course, english, french = trial.words("alex language course English French")
    for key, order in [(language, 1), (course, -1)]:
        records = [(alex, key, english, 1, 50), (alex, key, french, 2, 20)][::order]
        trial.expect(store_with(trial, *records).recall(alex, key, 30), english)


@RECALL.check("recall removes nothing", 0.5, needs=[value_comes_back])
def recall_removes_nothing(trial: Trial) -> None:
    """Asking about a later time must leave the records as they are."""
    alex, language, french = trial.words("alex language French")
    store = store_with(trial, (alex, language, french, 2, 20))
    store.recall(alex, language, 99)
    trial.expect(store.recall(alex, language, 5), french)


DELETE = Task(
    "1.2", "delete", 3, names="RecordStore.delete",
    hints=(
        "Think of the records that stay, rather than those that go.",
        "Build a new list of them. A record stays if it differs in its user, its key, or both.",
    ),
)  # fmt: skip


@DELETE.check("delete removes every version", 1.5, needs=[value_comes_back], central=True)
def delete_removes_every_version(trial: Trial) -> None:
    """Removing from a list while looping over it skips items."""
    alex, language, *values = trial.words("alex language English French German Dutch")
    for count in (1, 4):
        store = store_with(trial, *((alex, language, values[n], n + 2, 20) for n in range(count)))
        store.delete(alex, language)
        trial.expect(store.recall(alex, language, 5), None)
    store.add(alex, language, values[0], 1, 10)
    trial.expect(store.recall(alex, language, 5), values[0])


@DELETE.check(
    "delete leaves other keys and users", needs=[delete_removes_every_version, users_and_keys_apart]
)
def delete_leaves_others(trial: Trial) -> None:
    """A record goes only when both its user and its key match."""
    alex, blair, language, city, french, kept = trial.words("alex blair language city French Lund")
    for user, key in [(alex, city), (blair, language), (alex, f"{language}s")]:
        store = store_with(trial, (user, key, kept, 1, 20), (alex, language, french, 2, 20))
        store.delete(alex, language)
        got = store.recall(alex, language, 5)
        trial.require(got != french, got, "None")
        trial.expect(store.recall(user, key, 5), kept)


@DELETE.check("deleting what is unknown is no error", 0.5, needs=[delete_removes_every_version])
def delete_unknown(trial: Trial) -> None:
    """With nothing to remove, delete does nothing."""
    alex, kim, language, age, french = trial.words("alex kim language age French")
    store = store_with(trial)
    store.delete(kim, age)
    store.add(alex, language, french, 1, 10)
    store.delete(alex, age)
    trial.expect(store.recall(alex, language, 5), french)
    store.delete(alex, language)
    store.delete(alex, language)
    trial.expect(store.recall(alex, language, 5), None)


TEST = Task(
    "1.3", "your test of delete", 5, names="test_delete", wraps="1.1",
    hints=(
        "A test has three parts: fill a store from make_store(), call delete, assert with recall.",
        "Go through the five bugs. For each, which record must be in the store for it to show?",
        "Recall at a time when no record has expired, or expiry does delete's work for it. The "
        "last bug needs no assert: the call itself raises.",
    ),
)  # fmt: skip

BUGS = {
    "does nothing": ["does nothing"],
    "removes one version only": [bug for bug in STORES.broken if "only the" in bug],
    "also removes the user's other keys": ["also removes the user's other keys"],
    "also removes other users' records": ["also removes that key for other users"],
    "raises on an unknown key": ["raises on an unknown key"],
}


@TEST.check("your test passes on right stores", 0)
def accepts_right_stores(trial: Trial) -> None:
    """Call make_store(), use only add, recall and delete, and assert only what the rules say."""
    expect_passes(trial, STORES)


@TEST.check(
    "your test catches a delete that {}",
    needs=[accepts_right_stores],
    each={bug: bug for bug in BUGS},
)
def catches_broken_store(trial: Trial, bug: str) -> None:
    """Which records, and which calls, would make this bug show?"""
    expect_catches(trial, STORES, *BUGS[bug])
