"""Lesson 3's hidden checks. Order counts only where overlap and every kind of BM25 agree."""

import unicodedata
from itertools import combinations
from typing import Any

from minne import Memory
from minne.episodes import tokenize
from minne_grader.checks.generating import SESSIONS, generated, moment, rounds, sentence
from minne_lab.checking.memory_spy import MemorySpy
from minne_lab.checking.transcript import show
from minne_lab.checking.trial import Trial


def hear_many(own: MemorySpy, right: Memory, steps: range) -> None:
    rng, words = own.trial.rng, own.trial.word.many(5)
    for _ in steps:
        text = sentence(
            rng, rng.choices([*words, "å", "e\u0301"], k=rng.choice([0, 1, 2, 2, 5, 5, 40]))
        )
        said = rng.choice(SESSIONS), text, moment(rng)
        own.remember(*said)
        right.remember(*said)


def expect_same_episodes(own: MemorySpy, right: Memory) -> None:
    for field in ("session", "time", "text"):
        own.expect_kept(field, [episode[field] for episode in right.episodes])
    ids = own.kept("id")
    own.trial.require(ids == sorted(set(ids)), ids, "rising numbers", of="the ids in {}")


@generated("3.1", "any number of episodes are kept as they were given")
def test_many_episodes(student: Trial) -> None:
    """A text may be empty, long, or said before. Nothing of it is tidied."""
    for steps in rounds(student):
        hear_many(own := MemorySpy(student), right := Memory(), steps)
        expect_same_episodes(own, right)


def expect_recall(own: MemorySpy, right: Memory, query: str, k: int) -> None:
    """Each episode has its place as its session."""
    trial, every = own.trial, right.recall(query, len(right.episodes))
    found, matches = own.found(query, "session", k=k), {one["session"]: one for one in every}
    is_whole = len(set(found)) == len(found) == min(k, len(matches)) and set(found) <= set(matches)
    wanted = f"{min(k, len(matches))} of {show(sorted(matches))}"
    trial.require(is_whole, found, wanted, of="the sessions from {}")
    left_out = [place for place in matches if place not in found]
    pairs = [*combinations(found, 2), *((first, later) for first in found for later in left_out)]
    for first, later in pairs:
        if _surely_beats(matches[later], matches[first], query, right):
            trial.require(False, found, f"{later} before {first}", of="the sessions from {}")


def _surely_beats(one: dict[str, Any], other: dict[str, Any], query: str, right: Memory) -> bool:
    if one["text"] == other["text"]:
        return bool(one["id"] > other["id"])
    asked = set(tokenize(query))
    if not asked & set(tokenize(one["text"])) > asked & set(tokenize(other["text"])):
        return False
    # The texts are equally long. A word that half of them have is worth nothing to Okapi.
    counts = (len(right.recall(word, len(right.episodes))) for word in asked)
    return all(count < len(right.episodes) / 2 for count in counts)


@generated("3.2", "recall is right through a long run of calls", after="3.1")
def test_many_queries(student: Trial) -> None:
    """Every episode that shares a word is a match, however old. The best k of them come back."""
    rng = student.rng
    for steps in rounds(student, 2, 8, 105):
        own, right = MemorySpy(student), Memory()
        words = [
            word + rng.choice(["", "", "ö"]) for word in student.word.many(len(steps) // 2 + 4)
        ]
        said = [sentence(rng, rng.sample(words, 3)) for _ in steps]
        for place in steps:
            text = rng.choice([said[place], said[place], rng.choice(said)])
            own.remember(place, text)
            right.remember(place, text)
            if place == steps[-1] or rng.random() < 1 / len(steps):
                old = tokenize(right.episodes[rng.choice([0, place])]["text"])
                query = sentence(rng, sorted({*rng.sample(old, 2), rng.choice(words)}))
                for k in (rng.choice([1, 2, 5]), 200):
                    expect_recall(own, right, query, k)


@generated("3.3", "either spelling of any accent finds the other", after="3.1 3.2")
def test_many_accents(student: Trial) -> None:
    """å, ä and ö can come decomposed too, and so can capitals."""
    stem = student.word()
    words = [f"{stem}{letter}{end}" for letter in "éåäö" for end in ("", "s")]
    for form, other in (("NFD", "NFC"), ("NFC", "NFD"), ("NFD", "NFD")):
        said = [unicodedata.normalize(form, sentence(student.rng, [w])) for w in words]  # type: ignore[arg-type]
        memory = MemorySpy(student, *said)
        for word, text in zip(words, said, strict=True):
            memory.expect_found(unicodedata.normalize(other, word), [text])  # type: ignore[arg-type]
