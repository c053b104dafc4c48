"""Lesson 10, written by a model that saw only the starter. Memory is that of lesson 5."""

import math


def cosine(one: list[float], other: list[float]) -> float:
    """1 for two vectors that point the same way, 0 at a right angle, and -1 for opposites."""
    lengths = math.hypot(*one) * math.hypot(*other)
    return sum(a * b for a, b in zip(one, other)) / lengths if lengths else 0.0


from collections.abc import Callable
from typing import Any


class MeaningMemory(Memory):
    def __init__(self, embed: Callable[[list[str]], Any]) -> None:
        super().__init__()
        self.embed = embed
        self.vectors: dict[int, list[float]] = {}  # episode id -> vector

    def nearest(self, query: str, k: int = 3) -> list[dict[str, Any]]:
        """Task 10.1: copies of the k nearest episodes, each with its "score", best first."""
        if not self.episodes:
            return []
        new = [e for e in self.episodes if e["id"] not in self.vectors]
        if new:
            for e, v in zip(new, self.embed([e["text"] for e in new])):
                self.vectors[e["id"]] = v
        asked = self.embed([query])[0]
        hits = [{**e, "score": cosine(asked, self.vectors[e["id"]])} for e in self.episodes]
        return sorted(hits, key=lambda e: (e["score"], e["id"]), reverse=True)[:k]

    def switch_to(self, embed: Callable[[list[str]], Any]) -> None:
        """Task 10.1: use another embedder from now on."""
        self.embed = embed
        self.vectors = {}

    def relevant(self, query: str, threshold: float, k: int = 3) -> list[dict[str, Any]]:
        """Task 10.2: those of the k nearest whose score is at least the threshold."""
        return [e for e in self.nearest(query, k) if e["score"] >= threshold]

    def hybrid(self, query: str, k: int = 3) -> list[dict[str, Any]]:
        """Task 10.3: at most k episodes, by words and by meaning together."""
        by_id = {e["id"]: e for e in self.episodes}
        ids = fused([e["id"] for e in self.recall(query, 10)], [e["id"] for e in self.nearest(query, 10)])
        return [by_id[i] for i in ids[:k]]

    def reranked(
        self, query: str, scorer: Callable[[str, list[str]], list[float]], k: int = 3
    ) -> list[dict[str, Any]]:
        """Task 10.3: the k episodes that the scorer likes best, of hybrid's first ten."""
        short = self.hybrid(query, 10)
        scores = scorer(query, [e["text"] for e in short])
        return [e for e, _ in sorted(zip(short, scores), key=lambda p: -p[1])][:k]

    def forget(self, session: int) -> None:
        """Task 10.4: forget the session, and its episodes' vectors."""
        for e in self.episodes:
            if e["session"] == session:
                self.vectors.pop(e["id"], None)
        super().forget(session)


def choose_threshold(right: list[float], wrong: list[float]) -> float:
    """The midpoint that best parts the scores of right hits from those of wrong ones."""
    scores = sorted(set(right + wrong))
    candidates = [(a + b) / 2 for a, b in zip(scores, scores[1:])]
    return min(candidates, key=lambda t: sum(s < t for s in right) + sum(s > t for s in wrong))


from typing import Any


def fused(one: list[Any], other: list[Any]) -> list[Any]:
    """The items of two rankings as one ranking, best first."""
    sums = {}
    for ranking in (one, other):
        for rank, item in enumerate(ranking, 1):
            sums[item] = sums.get(item, 0) + 1 / (60 + rank)
    return sorted(sums, key=lambda item: -sums[item])


from collections.abc import Callable
from typing import Any


def guess(vector: list[float], candidates: list[str], embed: Callable[[list[str]], Any]) -> str:
    """The candidate text whose own vector is nearest to this one."""
    return max(zip(candidates, embed(candidates)), key=lambda p: cosine(vector, p[1]))[0]
