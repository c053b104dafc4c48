"""Whom the name of a file or a folder looks like. That is shown to a person, and gives no mark."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations

from minne_grader.lms.model import Person
from minne_grader.lms.names import own_part, spellings, words

LONGEST = 80  # characters of a name that are looked at
SHORTEST = 4  # a shorter id is inside other words, or one letter from them, by chance


class Lookalikes:
    def __init__(self, people: Sequence[Person]) -> None:
        self.whole: dict[str, set[int]] = defaultdict(set)  # ids and full names
        self.parts: dict[str, set[int]] = defaultdict(set)  # first names and surnames
        self.slips: dict[str, set[int]] = defaultdict(set)
        for at, person in enumerate(people):
            keys = {"".join(said) for id in person.written_ids for said in _forms(id)}
            for said in (said for name in person.names for said in _forms(name)):
                keys |= spellings(" ".join(said))
                for word in said:
                    self.parts[word].add(at)
            for key in keys:
                self.whole[key].add(at)
                for slip in _slips(key):
                    self.slips[slip].add(at)

    def of(self, name: str) -> list[int]:
        """Places among the people, the likeliest first: those who explain most of the name."""
        letters = Counter[int]()
        for said in _forms(own_part(name)[:LONGEST]):
            letters |= self._explained(said)
        most = max(letters.values(), default=0)
        likely = [at for at, count in letters.items() if count > most / 2]
        return sorted(likely, key=lambda at: (-letters[at], at))

    def _explained(self, said: list[str]) -> Counter[int]:
        """For each person, how many letters of these words are like their id or name."""
        letters = Counter[int]()
        for word in said:
            if len(word) > 1 and not word.isdigit():
                letters.update(dict.fromkeys(self.parts.get(word, ()), len(word)))
        for start, end in combinations(range(len(said) + 1), 2):
            run = "".join(said[start:end])
            letters |= Counter(dict.fromkeys(self.whole.get(run, ()), len(run) + 1))
            for slip in _slips(run):
                letters |= Counter(dict.fromkeys(self.slips.get(slip, ()), len(run) - 1))
        for word in said:  # nova in novadev
            for length in range(SHORTEST, len(word)):
                for piece in (word[:length], word[-length:]):
                    letters |= Counter(dict.fromkeys(self.whole.get(piece, ()), length))
        return letters


def _forms(text: str) -> list[list[str]]:
    """Its words without their accents, and without the letters that an encoding may garble."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return [said for said in (words(plain), words("".join(filter(str.isascii, text)))) if said]


def _slips(key: str) -> set[str]:
    """Two texts that differ by one slip of the hand have one of these in common."""
    if len(key) < SHORTEST:
        return set()
    return {key, *(key[:at] + key[at + 1 :] for at in range(len(key)))}
