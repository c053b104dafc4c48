"""Step 2, the missing-key guard: its tasks, hints and visible checks."""

from collections import defaultdict
from typing import Any

from minne_lab.checking.plain_data import plain
from minne_lab.checking.trial import Spy, Trial, show, visible
from minne_lab.tasks import Step, Task

STEP = Step(
    2, "02_guard", "The missing-key guard", builds_on=1, minutes=15,
    summary="a guard against made-up answers",
)  # fmt: skip


def expect_answer(trial: Trial, store: dict[str, Any], question: str, expected: str) -> None:
    trial.lines.clear()
    trial.expect(trial.call("answer", trial.names["answer"], store, question), expected)


def expect_answer_for(store: Spy, user: str, key: str, now: int, expected: str) -> None:
    trial = store.trial
    trial.lines.append(f"answer_for(store, {show(user)}, {show(key)}, {now})")
    trial.expect(plain(trial.names["answer_for"](store.target, user, key, now)), expected)


ANSWER = Task(
    "2.1", "answer", 6, names="answer",
    hints=(
        "There are two questions here: is the key there, and what is its value? Ask them in turn.",
        "get cannot tell a stored None from a missing key, and [ ] changes a defaultdict. Which "
        "operator looks only at the keys?",
    ),
)  # fmt: skip


@visible("2.1")
def the_sentence_is_returned(trial: Trial) -> None:
    """Use return. A function that only prints its sentence gives None."""
    for question in ("name", "age"):
        reply = trial.call("answer", trial.names["answer"], {"name": "Jakub"}, question)
        trial.require(reply is not None, reply, "a sentence")


@visible("2.1")
def the_two_sentences_are_exact(trial: Trial) -> None:
    """Compare the spaces and the full stop, too."""
    profile = {"name": "Jakub", "city": "Lisbon"}
    expect_answer(trial, profile, "name", "name = Jakub")
    expect_answer(trial, profile, "city", "city = Lisbon")
    expect_answer(trial, profile, "age", "I do not have age saved.")
    expect_answer(trial, {}, "name", "I do not have name saved.")
    expect_answer(trial, {"pet": "cat"}, "cat", "I do not have cat saved.")
    expect_answer(trial, {"city": "New York"}, "city", "city = New York")


@visible("2.1")
def an_empty_looking_value_is_held(trial: Trial) -> None:
    """Are you asking whether the key is there, or whether its value is true?"""
    for value in (0, "", False, None):
        expect_answer(trial, {"pets": value}, "pets", f"pets = {value}")


@visible("2.1")
def asking_changes_nothing(trial: Trial) -> None:
    """A defaultdict makes up a value for any key that you read with [ ]."""
    profile = defaultdict(str, name="Jakub")
    expect_answer(trial, profile, "age", "I do not have age saved.")
    expect_answer(trial, profile, "name", "name = Jakub")
    trial.expect(dict(profile), {"name": "Jakub"}, of="dict(store)")


ANSWER_FOR = Task(
    "2.2", "answer_for", 4, names="answer_for",
    hints=(
        "Ask the store's recall, and look at what it gives when nothing is held.",
        "`if value:` treats 0 like None. Test for None itself.",
    ),
)  # fmt: skip


@visible("2.2", needs="1.1 2.1")
def the_sentence_is_returned_here_too(trial: Trial) -> None:
    """Use return. A function that only prints its sentence gives None."""
    store = Spy(trial, "RecordStore", "store")
    trial.lines.append('answer_for(store, "alex", "age", 5)')
    reply = trial.names["answer_for"](store.target, "alex", "age", 5)
    trial.require(reply is not None, reply, "a sentence")


@visible("2.2", needs="1.1 2.1")
def only_a_live_record_of_this_user_is_held(trial: Trial) -> None:
    """Your store's recall already knows about users and expiry."""
    store = Spy(trial, "RecordStore", "store")
    store.add("alex", "city", "Malmö", 1, 10)
    store.add("alex", "city", "Lund", 2, 10)
    expect_answer_for(store, "alex", "city", 9, "city = Lund")
    expect_answer_for(store, "alex", "age", 5, "I do not have age saved.")
    expect_answer_for(store, "alex", "city", 10, "I do not have city saved.")
    expect_answer_for(store, "blair", "city", 5, "I do not have city saved.")


@visible("2.2", needs="1.1 2.1")
def an_empty_looking_record_is_held(trial: Trial) -> None:
    """Only one result of recall means that nothing is held."""
    store = Spy(trial, "RecordStore", "store")
    for key, value in {"pets": 0, "nickname": "", "newsletter": False}.items():
        store.add("alex", key, value, 1, 10)
        expect_answer_for(store, "alex", key, 5, f"{key} = {value}")
