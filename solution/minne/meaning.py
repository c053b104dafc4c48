"""Lesson 10: search by meaning."""

import math
from collections.abc import Callable
from typing import Any

from minne.forgetting import Memory


def cosine(one: list[float], other: list[float]) -> float:
    """1 for two vectors that point the same way, 0 at a right angle, and -1 for opposites."""
    ### BEGIN SOLUTION
    lengths = math.hypot(*one) * math.hypot(*other)
    if lengths == 0:
        return 0.0
    return sum(a * b for a, b in zip(one, other, strict=True)) / lengths
    ### END SOLUTION


def choose_threshold(right: list[float], wrong: list[float]) -> float:
    """The midpoint that best parts the scores of right hits from those of wrong ones."""
    ### BEGIN SOLUTION
    scores = sorted(set(right + wrong))
    midpoints = [(low + high) / 2 for low, high in zip(scores, scores[1:], strict=False)]

    def mistakes(threshold: float) -> int:
        lost = [score for score in right if score < threshold]
        let_in = [score for score in wrong if score >= threshold]
        return len(lost) + len(let_in)

    return min(midpoints, key=mistakes)
    ### END SOLUTION


def fused(one: list[Any], other: list[Any]) -> list[Any]:
    """The items of two rankings as one ranking, best first."""
    ### BEGIN SOLUTION
    sums: dict[Any, float] = {}
    for ranking in (one, other):
        for rank, item in enumerate(ranking, 1):
            sums[item] = sums.get(item, 0) + 1 / (60 + rank)
    # The sort is stable, so equal sums keep the order in which they were met.
    return sorted(sums, key=lambda item: sums[item], reverse=True)
    ### END SOLUTION


def guess(vector: list[float], candidates: list[str], embed: Callable[[list[str]], Any]) -> str:
    """The candidate text whose own vector is nearest to this one."""
    ### BEGIN SOLUTION
    scores = [cosine(vector, own) for own in embed(candidates)]
    return candidates[scores.index(max(scores))]
    ### END SOLUTION


class MeaningMemory(Memory):
    def __init__(self, embed: Callable[[list[str]], Any]) -> None:
        super().__init__()
        self.embed = embed
        self.vectors: dict[int, list[float]] = {}  # episode id -> vector

    def nearest(self, query: str, k: int = 3) -> list[dict[str, Any]]:
        """Task 10.1: copies of the k nearest episodes, each with its "score", best first."""
        ### BEGIN SOLUTION
        new = [episode for episode in self.episodes if episode["id"] not in self.vectors]
        vectors = self.embed([episode["text"] for episode in new])
        for episode, vector in zip(new, vectors, strict=True):
            self.vectors[episode["id"]] = vector
        asked = self.embed([query])[0]
        hits = [{**one, "score": cosine(asked, self.vectors[one["id"]])} for one in self.episodes]
        hits.sort(key=lambda hit: (hit["score"], hit["id"]), reverse=True)
        return hits[:k]
        ### END SOLUTION

    def switch_to(self, embed: Callable[[list[str]], Any]) -> None:
        """Task 10.1: use another embedder from now on."""
        ### BEGIN SOLUTION
        self.embed = embed
        self.vectors = {}
        ### END SOLUTION

    def relevant(self, query: str, threshold: float, k: int = 3) -> list[dict[str, Any]]:
        """Task 10.2: those of the k nearest whose score is at least the threshold."""
        ### BEGIN SOLUTION
        return [hit for hit in self.nearest(query, k) if hit["score"] >= threshold]
        ### END SOLUTION

    def hybrid(self, query: str, k: int = 3) -> list[dict[str, Any]]:
        """Task 10.3: at most k episodes, by words and by meaning together."""
        ### BEGIN SOLUTION
        by_words = [episode["id"] for episode in self.recall(query, 10)]
        by_meaning = [episode["id"] for episode in self.nearest(query, 10)]
        episode_of = {episode["id"]: episode for episode in self.episodes}
        return [episode_of[id] for id in fused(by_words, by_meaning)[:k]]
        ### END SOLUTION

    def reranked(
        self, query: str, scorer: Callable[[str, list[str]], list[float]], k: int = 3
    ) -> list[dict[str, Any]]:
        """Task 10.3: the k episodes that the scorer likes best, of hybrid's first ten."""
        ### BEGIN SOLUTION
        short_list = self.hybrid(query, 10)
        scores = scorer(query, [episode["text"] for episode in short_list])
        pairs = sorted(zip(scores, short_list, strict=True), key=lambda pair: -pair[0])
        return [episode for _, episode in pairs[:k]]
        ### END SOLUTION

    def forget(self, session: int) -> None:
        """Task 10.4: forget the session, and its episodes' vectors."""
        ### BEGIN SOLUTION
        for episode in self.episodes:
            if episode["session"] == session:
                self.vectors.pop(episode["id"], None)  # it has none until the first search
        super().forget(session)
        ### END SOLUTION
