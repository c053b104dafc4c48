"""Right and broken objects, on which a student's own tests are graded."""

import random
from collections.abc import Callable, Mapping
from typing import Any

from minne import Memory, RecordStore
from minne_grader.sandbox.failures import StudentError
from minne_grader.sandbox.proxy import StudentCode

Verdicts = dict[str, StudentError | None]


class NestedStore:
    """Right, and built in another way than the reference."""

    def __init__(self) -> None:
        self.versions: dict[tuple[str, str], dict[int, tuple[Any, float]]] = {}

    def add(self, user: str, key: str, value: Any, version: int, expires: float) -> None:
        self.versions.setdefault((user, key), {})[version] = value, expires

    def recall(self, user: str, key: str, now: float) -> Any:
        held = self.versions.get((user, key), {})
        return next((held[v][0] for v in sorted(held, reverse=True) if held[v][1] > now), None)

    def delete(self, user: str, key: str) -> None:
        self.versions.pop((user, key), None)


class DeletesNothing(NestedStore):
    def delete(self, user: str, key: str) -> None:
        pass


class DeletesOneVersion(NestedStore):
    def delete(self, user: str, key: str) -> None:
        if held := self.versions.get((user, key)):
            del held[min(held)]


class DeletesOtherKeys(NestedStore):
    def delete(self, user: str, key: str) -> None:
        self.versions = {pair: held for pair, held in self.versions.items() if pair[0] != user}


class DeletesOtherUsers(NestedStore):
    def delete(self, user: str, key: str) -> None:
        super().delete(user, key)
        self.versions = {pair: held for pair, held in self.versions.items() if pair[0] == user}


class RaisesOnUnknownKey(NestedStore):
    def delete(self, user: str, key: str) -> None:
        del self.versions[user, key]


class EagerMemory(Memory):
    """Right, and an older value is back at once."""

    def forget(self, session: int) -> None:
        held = set(self.facts)
        super().forget(session)
        kept = self.facts
        self.consolidate()
        self.facts = {key: fact for key, fact in self.facts.items() if key in held} | kept


class ForgetsNothing(Memory):
    def forget(self, session: int) -> None:
        pass


class LeavesFacts(Memory):
    def __init__(self) -> None:
        super().__init__()
        self.left: dict[str, dict[str, Any]] = {}

    def forget(self, session: int) -> None:
        facts = self.facts
        self.left |= {key: fact for key, fact in facts.items() if fact["session"] == session}
        super().forget(session)
        self.facts = facts

    def consolidate(self) -> None:
        super().consolidate()
        self.facts |= self.left  # so that a test which looks only after this catches it too


class LeavesEpisodes(Memory):
    def forget(self, session: int) -> None:
        episodes = self.episodes
        super().forget(session)
        self.episodes = episodes


class ForgetsOthers(Memory):
    def forget(self, session: int) -> None:
        self.episodes, self.facts = [], {}


class RaisesOnUnknownSession(Memory):
    def forget(self, session: int) -> None:
        if all(episode["session"] != session for episode in self.episodes):
            raise KeyError(session)
        super().forget(session)


RIGHT_STORES = {"list": RecordStore, "nested": NestedStore}
BROKEN_STORES = {
    "does nothing": DeletesNothing,
    "removes one version only": DeletesOneVersion,
    "also removes the user's other keys": DeletesOtherKeys,
    "also removes other users' records": DeletesOtherUsers,
    "raises on an unknown key": RaisesOnUnknownKey,
}
RIGHT_MEMORIES = {"lazy": Memory, "eager": EagerMemory}
BROKEN_MEMORIES = {
    "does nothing": ForgetsNothing,
    "leaves the facts": LeavesFacts,
    "leaves the episodes": LeavesEpisodes,
    "removes other sessions too": ForgetsOthers,
    "raises on an unknown session": RaisesOnUnknownSession,
}


def run_on_each(
    student: StudentCode, test: str, variants: Mapping[str, Callable[[], Any]], seed: str
) -> Verdicts:
    """A new process for each and a seeded order: only behaviour tells the variants apart."""
    verdicts: Verdicts = {}
    for name in random.Random(f"{seed} {test}").sample(list(variants), len(variants)):
        student.begin(student.step, new_process=True)
        try:
            student.call(test, variants[name])
            verdicts[name] = None
        except StudentError as error:
            verdicts[name] = error
    return verdicts


def assert_passes(verdicts: Verdicts, right: Mapping[str, Any]) -> None:
    for name in right:
        if error := verdicts[name]:
            raise error


def assert_catches(verdict: StudentError | None) -> None:
    assert verdict is not None, "Your test raised nothing on it."
    if verdict.kind in ("", "MemoryError", "SystemExit"):  # a time-out or a crash
        raise verdict
