"""Lesson 10, written by a model that saw only the starter. Memory is that of lesson 5."""

import numpy as np
import math


def cosine(one: list[float], other: list[float]) -> float:
    """1 for two vectors that point the same way, 0 at a right angle, and -1 for opposites."""
    a, b = np.asarray(one, dtype=float), np.asarray(other, dtype=float)
    size = np.linalg.norm(a) * np.linalg.norm(b)
    return float(a @ b / size) if size else 0.0


import heapq
from operator import itemgetter
from collections.abc import Callable
from typing import Any


def ids(episodes):
    return [e["id"] for e in episodes]


class MeaningMemory(Memory):
    def __init__(self, embed: Callable[[list[str]], Any]) -> None:
        super().__init__()
        self.embed = embed
        self.vectors: dict[int, list[float]] = {}  # episode id -> vector

    def _embedded(self, texts):
        return np.asarray(self.embed(texts), dtype=float)

    def _catch_up(self):
        new = [e for e in self.episodes if e["id"] not in self.vectors]
        if new:
            self.vectors.update(zip(ids(new), self._embedded([e["text"] for e in new])))

    def nearest(self, query: str, k: int = 3) -> list[dict[str, Any]]:
        """Task 10.1: copies of the k nearest episodes, each with its "score", best first."""
        if not self.episodes:
            return []
        self._catch_up()
        (wanted,) = self._embedded([query])
        hits = [{**e, "score": cosine(wanted, self.vectors[e["id"]])} for e in self.episodes]
        return heapq.nlargest(k, hits, key=itemgetter("score", "id"))

    def switch_to(self, embed: Callable[[list[str]], Any]) -> None:
        """Task 10.1: use another embedder from now on."""
        self.embed, self.vectors = embed, {}

    def relevant(self, query: str, threshold: float, k: int = 3) -> list[dict[str, Any]]:
        """Task 10.2: those of the k nearest whose score is at least the threshold."""
        return [hit for hit in self.nearest(query, k) if hit["score"] >= threshold]

    def hybrid(self, query: str, k: int = 3) -> list[dict[str, Any]]:
        """Task 10.3: at most k episodes, by words and by meaning together."""
        by_id = {e["id"]: e for e in self.episodes}
        order = fused(ids(self.recall(query, 10)), ids(self.nearest(query, 10)))
        return [dict(by_id[i]) for i in order[:k]]

    def reranked(
        self, query: str, scorer: Callable[[str, list[str]], list[float]], k: int = 3
    ) -> list[dict[str, Any]]:
        """Task 10.3: the k episodes that the scorer likes best, of hybrid's first ten."""
        short = self.hybrid(query, 10)
        if not short:
            return []
        marks = np.asarray(scorer(query, [e["text"] for e in short]), dtype=float)
        return [short[i] for i in np.argsort(-marks, kind="stable")[:k]]

    def forget(self, session: int) -> None:
        """Task 10.4: forget the session, and its episodes' vectors."""
        super().forget(session)
        for gone in self.vectors.keys() - set(ids(self.episodes)):
            del self.vectors[gone]


from dataclasses import dataclass


@dataclass(frozen=True)
class Cut:
    at: float
    mistakes: int

    @classmethod
    def all_between(cls, right, wrong):
        right, wrong = np.array(right), np.array(wrong)
        levels = np.union1d(right, wrong)
        for at in (levels[:-1] + levels[1:]) / 2:
            yield cls(float(at), int((right < at).sum() + (wrong > at).sum()))


def choose_threshold(right: list[float], wrong: list[float]) -> float:
    """The midpoint that best parts the scores of right hits from those of wrong ones."""
    cut = min(Cut.all_between(right, wrong), key=lambda c: c.mistakes)
    return cut.at


from collections import Counter
from typing import Any


def fused(one: list[Any], other: list[Any]) -> list[Any]:
    """The items of two rankings as one ranking, best first."""
    votes = Counter()
    for ranking in (one, other):
        for rank, item in enumerate(ranking, 1):
            votes[item] += 1 / (60 + rank)
    return [item for item, _ in votes.most_common()]


from collections.abc import Callable
from typing import Any


def guess(vector: list[float], candidates: list[str], embed: Callable[[list[str]], Any]) -> str:
    """The candidate text whose own vector is nearest to this one."""
    return candidates[np.argmax([cosine(vector, v) for v in embed(candidates)])]
