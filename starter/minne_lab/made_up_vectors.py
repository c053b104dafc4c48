"""Embedders and scorers for lesson 10's checks, so that no mark depends on a real model."""

import random
from collections.abc import Collection, Mapping
from typing import Any


class Embedder:
    """Gives the vector that it has for each text. It refuses to embed a text of `once` again."""

    def __init__(self, vectors: Mapping[str, list[float]], once: Collection[str] = ()) -> None:
        self.vectors, self.once = vectors, once
        self.done: set[str] = set()

    def __call__(self, texts: list[str], /) -> list[list[float]]:
        texts = _listed(texts, "an embedder")
        for text in texts:
            if text not in self.vectors:
                raise ValueError(f"this embedder has no vector for {text!r}")
            if text in self.once and text in self.done:
                raise ValueError(f"the episode {text!r} was embedded before")
            self.done.add(text)
        return [list(self.vectors[text]) for text in texts]


class Scorer:
    """Gives the score that it has for each text, for one query and in one call."""

    def __init__(self, query: str, scores: Mapping[str, float]) -> None:
        self.query, self.scores, self.was_called = query, scores, False

    def __call__(self, query: str, texts: list[str], /) -> list[float]:
        texts = _listed(texts, "a scorer")
        if query != self.query:
            raise ValueError(f"the scorer was given {query!r} as the query")
        if self.was_called:
            raise ValueError("the scorer was called a second time")
        self.was_called = True
        if others := [text for text in texts if text not in self.scores]:
            raise ValueError(f"the scorer was given {others[0]!r}, which is not in the short list")
        return [self.scores[text] for text in texts]


class SeededEmbedder:
    """Gives any text a random vector, which is the same each time. An empty text gets zeros."""

    def __init__(self, seed: int, size: int) -> None:
        self.seed, self.size = seed, size

    def __call__(self, texts: list[str], /) -> list[list[float]]:
        return [self._vector(text) for text in _listed(texts, "an embedder")]

    def _vector(self, text: str) -> list[float]:
        rng = random.Random(f"{self.seed} {text}")
        scale = rng.choice([0.001, 1, 500]) if text else 0
        return [scale * rng.uniform(-1, 1) for _ in range(self.size)]


class SeededScorer:
    """Gives any text one of a few scores, so that some are equal."""

    def __init__(self, seed: int) -> None:
        self.seed = seed

    def __call__(self, query: str, texts: list[str], /) -> list[float]:
        draws = (random.Random(f"{self.seed} {query} {t}") for t in _listed(texts, "a scorer"))
        return [rng.choice([-11.5, -2.0, 0.0, 0.25, 0.5, 7.0]) for rng in draws]


def _listed(texts: Any, taker: str) -> list[str]:
    if isinstance(texts, str):
        raise TypeError(f"{taker} takes a list of texts, and was given one text")
    listed = list(texts)
    if others := [one for one in listed if not isinstance(one, str)]:
        raise TypeError(f"{taker} takes a list of texts, and this one holds {others[0]!r}")
    return listed
