"""Lesson 1: records and recall."""

from collections.abc import Callable
from typing import Any


class RecordStore:
    def __init__(self) -> None:
        self.records: list[dict[str, Any]] = []

    def add(self, user: str, key: str, value: Any, version: int, expires: float) -> None:
        """Keep one more record."""
        ### BEGIN SOLUTION
        self.records.append(
            {"user": user, "key": key, "value": value, "version": version, "expires": expires}
        )
        ### END SOLUTION

    def recall(self, user: str, key: str, now: float) -> Any:
        """The value that holds for this user and key at the time `now`, or None."""
        ### BEGIN SOLUTION
        live = [
            record
            for record in self.records
            if record["user"] == user and record["key"] == key and record["expires"] > now
        ]
        if not live:
            return None
        return max(live, key=lambda record: record["version"])["value"]
        ### END SOLUTION

    def delete(self, user: str, key: str) -> None:
        """Remove every version of this user's key."""
        ### BEGIN SOLUTION
        self.records = [
            record for record in self.records if (record["user"], record["key"]) != (user, key)
        ]
        ### END SOLUTION


def test_delete(make_store: Callable[[], RecordStore]) -> None:
    """Raise if the store that `make_store()` returns has a broken `delete`."""
    ### BEGIN SOLUTION
    store = make_store()
    store.add("alex", "language", "English", 1, 10)
    store.add("alex", "language", "French", 2, 20)
    store.add("alex", "city", "Lund", 1, 20)
    store.add("blair", "language", "Spanish", 3, 30)

    store.delete("alex", "language")
    store.delete("alex", "never stored")

    # At time 5 nothing has expired, so only delete can have removed a record.
    assert store.recall("alex", "language", 5) is None
    assert store.recall("alex", "city", 5) == "Lund"
    assert store.recall("blair", "language", 5) == "Spanish"
    ### END SOLUTION
