"""Lesson 2, the missing-key guard: its tasks, hints and shared checks."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from minne_lab.checking.code import CodeError
from minne_lab.checking.memory_spy import mentioned
from minne_lab.checking.transcript import Mismatch, show
from minne_lab.checking.trial import Trial
from minne_lab.steps import records
from minne_lab.tasks import Step, Task

STEP = Step(
    2, "02_guard", "The missing-key guard", builds_on=1, minutes=15,
    summary="a guard against made-up answers",
)  # fmt: skip


def expect_answer(trial: Trial, store: dict[str, Any], question: str, expected: str) -> None:
    trial.clear()
    trial.expect(trial.call("answer", store, question), expected)


ANSWER = Task(
    "2.1", "answer", 6, names="answer",
    hints=(
        "There are two questions here: is the key there, and what is its value? Ask them in turn.",
        "get cannot tell a stored None from a missing key, and [ ] changes a defaultdict. Which "
        "operator looks only at the keys?",
    ),
)  # fmt: skip


@ANSWER.check("a held key gives `key = value`", 1.5)
def held_key(trial: Trial) -> None:
    """Use return, and compare the spaces. The key and the value stay as they are."""
    name, jakub, city, pin = trial.words("name Jakub city PIN")
    held = {name: jakub, city: trial.text("New York"), pin: 4711, trial.text("to do "): 2.5}
    for key, value in held.items():
        expect_answer(trial, held, key, f"{key} = {value}")


@ANSWER.check("a missing key gives `I do not have key saved.`", 2, central=True)
def missing_key(trial: Trial) -> None:
    """Compare the spaces and the full stop. Only the very key counts, and never a value."""
    pet, cat, age = trial.words("pet cat age")
    for asked in (age, cat, pet[:2], pet.upper()):
        expect_answer(trial, {pet: cat}, asked, f"I do not have {asked} saved.")
    expect_answer(trial, {}, pet, missing := f"I do not have {pet} saved.")
    got = trial.call("answer", {pet: cat}, pet)
    trial.require(got != missing, got, show(f"{pet} = {cat}"))


@ANSWER.check("0, an empty text, False and None are held values", 1.5, needs=[held_key])
def falsy_values_are_held(trial: Trial) -> None:
    """Are you asking whether the key is there, or whether its value is true?"""
    pets = trial.text("pets")
    for value in (0, "", False, None):
        expect_answer(trial, {pets: value}, pets, f"{pets} = {value}")


@ANSWER.check("asking never changes the store", needs=[held_key, missing_key])
def asking_changes_nothing(trial: Trial) -> None:
    """A defaultdict makes up a value for any key that you read with [ ]."""
    name, jakub, age = trial.words("name Jakub age")
    for with_default in (False, True):
        trial.clear()
        held = trial.new_dict({name: jakub}, with_default)
        got = trial.call("answer", held, name)
        trial.require(bool(mentioned(got, jakub)), got, show(f"{name} = {jakub}"))
        trial.call("answer", held, age)
        trial.expect(held.attribute(), {name: jakub}, of="dict({})")
    with trial.summed_up():
        on_a_dict = trial.call("answer", {name: jakub}, age)
    trial.expect(trial.call("answer", held, age), on_a_dict)


ANSWER_FOR = Task(
    "2.2", "answer_for", 4, names="answer_for",
    hints=(
        "Ask the store's recall, and look at what it gives when nothing is held.",
        "`if value:` treats 0 like None. Test for None itself.",
    ),
)  # fmt: skip

Recalls = dict[tuple[str, str, float], Any]


class KnownStore:
    """It knows by heart what a right store would recall."""

    def __init__(self, recalls: Recalls) -> None:
        self._recalls = recalls

    def recall(self, user: str, key: str, now: float) -> Any:
        return self._recalls.get((user, key, now))


def on_either_store(
    trial: Trial, added: list[tuple[Any, ...]], recalls: Recalls, ask: Callable[[Any], None]
) -> None:
    """The student's store may have extras that they use, or a fault that cost them in lesson 1."""
    try:
        ask(records.store_with(trial, *added))
    except (Mismatch, CodeError) as on_own_store:
        raise_unless_it_holds(trial, on_own_store, lambda: ask(KnownStore(recalls)))


def raise_unless_it_holds(
    trial: Trial, on_own_store: Exception, on_a_right_store: Callable[[], None]
) -> None:
    """If it fails on a right store too, the failure that is shown is the one on their own."""
    told, held = list(trial.entries), trial.held
    try:
        on_a_right_store()
    except (Mismatch, CodeError):
        trial.entries, trial.held = told, held
        raise on_own_store from on_own_store.__cause__


def expect_sentence(trial: Trial, store: Any, asked: tuple[str, str, float], *value: Any) -> None:
    """`answer`'s own wording will do, if it means the same: a slip in that has cost in 2.1."""
    key = asked[1]
    right = [f"{key} = {value[0]}" if value else f"I do not have {key} saved."]
    with suppress(CodeError), trial.summed_up():
        own = trial.call("answer", {key: value[0]} if value else {}, key)
        signs = [key, str(value[0]) if value else "not"]
        right += [own] if mentioned(own, *signs) == signs and all(value) else []
    got = trial.call("answer_for", store, *asked)
    trial.require(got in right, got, show(right[0]))


@ANSWER_FOR.check(
    "answer_for gives the two sentences", 2, needs=[held_key, missing_key], central=True
)
def answer_for(trial: Trial) -> None:
    """Use return, and the same two sentences as answer."""
    alex, city, age, old, new = trial.words("Alex City age Malmö Lund")

    def ask(store: Any) -> None:
        expect_sentence(trial, store, (alex, city, 5), new)
        expect_sentence(trial, store, (alex, age, 5))

    added = [(alex, city, old, 1, 10), (alex, city, new, 2, 10)]
    on_either_store(trial, added, {(alex, city, 5): new}, ask)


@ANSWER_FOR.check(
    "an expired record, or another user's, is not held",
    needs=[answer_for, records.expiry, records.users_and_keys_apart],
    central=True,
)
def answer_for_not_held(trial: Trial) -> None:
    """Your store's recall already knows about users and expiry."""
    alex, blair, city, lund = trial.words("alex blair city Lund")

    def ask(store: Any) -> None:
        expect_sentence(trial, store, (alex, city, 10.25), lund)
        for user, now in [(blair, 5), (alex, 90), (alex, 10.5)]:
            expect_sentence(trial, store, (user, city, now))

    recalls: Recalls = {(alex, city, now): lund for now in (0, 5, 10, 10.25)}
    on_either_store(trial, [(alex, city, lund, 1, 10.5)], recalls, ask)


@ANSWER_FOR.check(
    "a record of 0, an empty text or False is held",
    needs=[answer_for, falsy_values_are_held, held_key, records.falsy_values_come_back],
)
def answer_for_falsy_values(trial: Trial) -> None:
    """Only one result of recall means that nothing is held."""
    alex, *keys = trial.words("alex pets nickname newsletter")
    held = dict(zip(keys, (0, "", False), strict=True))

    def ask(store: Any) -> None:
        for key, value in held.items():
            expect_sentence(trial, store, (alex, key, 5), value)

    added = [(alex, key, value, 1, 10) for key, value in held.items()]
    on_either_store(trial, added, {(alex, key, 5): value for key, value in held.items()}, ask)
