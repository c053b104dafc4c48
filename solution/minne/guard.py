"""Lesson 2: the missing-key guard."""

from typing import Any

from minne.records import RecordStore


def answer(store: dict[str, Any], question: str) -> str:
    """Say what the dict holds under the key `question`, or that it holds nothing."""
    ### BEGIN SOLUTION
    # `in` is not fooled by 0, "", False or None, and adds no key to a defaultdict.
    if question in store:
        return f"{question} = {store[question]}"
    return f"I do not have {question} saved."
    ### END SOLUTION


def answer_for(store: RecordStore, user: str, key: str, now: float) -> str:
    """The same two sentences, for one user of a RecordStore."""
    ### BEGIN SOLUTION
    value = store.recall(user, key, now)
    held = {} if value is None else {key: value}
    return answer(held, key)
    ### END SOLUTION
