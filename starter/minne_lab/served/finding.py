"""Which notes a search gives: by the student's own search, by meaning, or all of them."""

from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from minne_lab.served.lines import Note, cut, size_of, start_around
from minne_lab.served.vectors import Nearness, Vectors

BUDGET = 12_000  # characters in one result, which is about 70 short notes
BEST, BY_WORDS, NEWEST = 15, 10, 5  # how many of each kind are given, when not all fit
FOLLOWED, FOLLOWERS = 3, 2  # the best matches, and the later notes on each
DEPTH = 100  # of the search by words
# These three suit all-MiniLM-L6-v2. docs/evidence.md says what they were chosen on.
NEAR = 0.3  # the cosine from which a note is marked as a match
WORDS_WEIGHT, HALF_AT_RANK = 8, 5


def fused(
    by_words: list[int],
    cosines: dict[int, float],
    weight: float = WORDS_WEIGHT,
    half_at: int = HALF_AT_RANK,
) -> list[int]:
    """Ids, best first. The words count for as much as the model agrees with their first ten.

    Plain rank fusion would let a shared "my" outvote the one note that means the same.
    """
    agreement = fmean([cosines.get(id, 0) for id in by_words[:10]] or [0])
    trust = weight * max(agreement, 0) ** 2
    scores = dict.fromkeys(by_words, 0.0) | cosines
    for rank, id in enumerate(by_words):
        scores[id] += trust * half_at / (half_at + rank)
    return sorted(scores, key=lambda id: scores[id], reverse=True)


@dataclass(frozen=True)
class Ranking:
    query: str
    best: list[int]  # ids, by words and meaning together
    by_words: list[int]
    nearness: dict[int, Nearness]


class Finder:
    def __init__(self, memory: Any, vectors: Vectors | None = None) -> None:
        self.memory, self.vectors = memory, vectors
        self.notes: dict[int, Note] = {note["id"]: note for note in memory.episodes}
        self.times_said = Counter(note["text"] for note in self.notes.values())
        self.last_id = {note["text"]: id for id, note in self.notes.items()}

    def search(self, query: str) -> tuple[list[Note], int]:
        """The notes to show, best first, and how many are left out."""
        ranking = self.rank(query)
        if sum(map(size_of, self.notes.values())) <= BUDGET:
            return self._all(ranking), 0
        shown = self._some(ranking)
        return shown, len(self.notes) - sum(note.get("times_said", 1) for note in shown)

    def rank(self, query: str) -> Ranking:
        """A text that was said several times is ranked once, as it was last said."""
        repeats = len(self.notes) - len(self.times_said)
        hits = _search_of(self.memory)(query, DEPTH + repeats)
        by_words = self._each_text_once([hit["id"] for hit in hits])
        if self.vectors is None:
            return Ranking(query, by_words, by_words, {})
        nearness = self.vectors.nearness_to(query)
        cosines = {id: nearness[id].cosine for id in self.last_id.values() if id in nearness}
        return Ranking(query, fused(by_words, cosines), by_words, nearness)

    def marked(self, ranking: Ranking, ids: list[int]) -> list[Note]:
        """The notes, each with whether it matches the query, and how."""
        sharing = self._sharing_a_word(ranking.query, ids)
        marked = []
        for id in ids:
            note, near, ways = self.notes[id], ranking.nearness.get(id), []
            start = near.start if near else 0
            if note["text"] in sharing:
                ways.append("words")
                start = start_around(ranking.query, note["text"])
            if near and near.cosine >= NEAR:
                ways.append("meaning")
                start = near.start
            marks = {"matches": True, "by": " and ".join(ways)} if ways else {"matches": False}
            marked.append(cut(note, start) | marks)
        return marked

    def _all(self, ranking: Ranking) -> list[Note]:
        """The matches, best first, and then the others, newest first."""
        notes = self.marked(ranking, list(self.notes)[::-1])
        place_of = {self.notes[id]["text"]: place for place, id in enumerate(ranking.best)}
        matches = [note for note in notes if note["matches"]]
        matches.sort(key=lambda note: place_of.get(self.notes[note["id"]]["text"], len(place_of)))
        return matches + [note for note in notes if not note["matches"]]

    def _some(self, ranking: Ranking) -> list[Note]:
        """The best, what was said later on their subjects, and the newest, within the budget."""
        best = ranking.best[:BEST]
        matches = [note for note in self.marked(ranking, best[:FOLLOWED]) if note["matches"]]
        later = [id for match in matches for id in self._later_on(match)]
        newest = sorted(self.last_id.values(), reverse=True)[:NEWEST]
        # The model may see no meaning in a name or a code, so the words' best are always given.
        ids = [*best[:10], *later, *ranking.by_words[:BY_WORDS], *best, *newest]
        shown, room = [], BUDGET
        for note in self.marked(ranking, list(dict.fromkeys(ids))):
            room -= size_of(note)
            if room < 0:
                break
            times = self.times_said[self.notes[note["id"]]["text"]]
            shown.append(note | {"times_said": times} if times > 1 else note)
        return shown

    def _later_on(self, match: Note) -> list[int]:
        """A change may share no word with the question, as "I left Leeds" does with "my home"."""
        ranking = self.rank(match["text"])
        later = [id for id in ranking.best if id > match["id"]][:BEST]
        return [note["id"] for note in self.marked(ranking, later) if note["matches"]][:FOLLOWERS]

    def _sharing_a_word(self, query: str, ids: list[int]) -> set[str]:
        """The texts that the student's search finds when none has a neighbour to be found by."""
        with closing(type(self.memory)(":memory:")) as apart:
            for session, id in enumerate(ids):
                apart.remember(session, self.notes[id]["text"])
            return {hit["text"] for hit in _search_of(apart)(query, len(ids))}

    def _each_text_once(self, ids: list[int]) -> list[int]:
        texts = (self.notes[id]["text"] for id in ids if id in self.notes)
        return list(dict.fromkeys(self.last_id[text] for text in texts))


def _search_of(memory: Any) -> Any:
    return getattr(memory, "search_widely", memory.search)
