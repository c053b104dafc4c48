"""The part of a search's order on which word overlap and every kind of BM25 agree."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from minne.episodes import tokenize

Episode = dict[str, Any]


class Ranking:
    def __init__(self, episodes: Sequence[Episode], query: str) -> None:
        asked = set(tokenize(query))
        words = {episode["id"]: tokenize(episode["text"]) for episode in episodes}
        self._lengths = {id: len(own) for id, own in words.items()}
        self._shared = {id: Counter(w for w in own if w in asked) for id, own in words.items()}
        self.matches = [episode for episode in episodes if self._shared[episode["id"]]]
        # A word that half of the episodes have is worth nothing to Okapi, or less than that.
        holders = Counter(word for shared in self._shared.values() for word in shared)
        self._common = {word for word, count in holders.items() if count >= len(episodes) / 2}

    def is_better(self, one: Episode, other: Episode) -> bool:
        """It has all that the other shares with the query and one more word, and is no longer."""
        ours, theirs = self._shared[one["id"]], self._shared[other["id"]]
        if len(ours) <= len(theirs) or self._lengths[one["id"]] > self._lengths[other["id"]]:
            return False
        return self._common.isdisjoint(ours) and ours >= theirs

    def wins_a_tie(self, one: Episode, other: Episode) -> bool:
        """It is newer, and no scorer can tell the two apart."""
        if one["id"] < other["id"] or self._lengths[one["id"]] != self._lengths[other["id"]]:
            return False
        ours = self._shared[one["id"]]
        # With three words or more, the order of adding up could change a float's last digit.
        is_exact = one["text"] == other["text"] or len(ours) < 3
        return is_exact and ours.items() == self._shared[other["id"]].items()
