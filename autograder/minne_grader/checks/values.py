"""The one source of values for generated runs. They are few, so that they repeat and collide."""

import random
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from minne_lab.made_up import Words

T = TypeVar("T")

SESSIONS = (0, 1, 2, 12, 21, 300, 20250301)
TIMES = (0, 0.25, 0.5, 1, 9.75, 10, 10.5, 11, 100, 1_700_000_000, 1_700_000_000.5, 10**18)
VERSIONS = (0, 1, 2, 3, 9, 10, 11, 20, 99, 100, 1000, 2**40, 2**60, 2**60 + 1)

# Right code may end a word at one of these, or drop it and let the word go on: "e-post", "don't".
JOINERS = "-‐‑'’"


def _is_mark(char: str) -> bool:
    """Punctuation since Unicode 3.2, so that every Python and every SQLite knows it.

    Connectors such as "_" are left out: Unicode's own rule for `\\w` takes them for letters.
    """
    kinds = unicodedata.ucd_3_2_0.category(char), unicodedata.category(char)
    return kinds[0].startswith("P") and kinds[0] == kinds[1] != "Pc"


MARKS = [char for char in map(chr, range(0x3040)) if _is_mark(char) and char not in JOINERS]
ASCII_MARKS = "".join(mark for mark in MARKS if mark.isascii())
TYPED_MARKS = "–—…“”„‘«»‹›¿¡•。、"  # what keyboards and word processors put into real text
MARKS_BY_CLASS: dict[str, list[str]] = defaultdict(list)
for _mark in MARKS:
    MARKS_BY_CLASS[unicodedata.category(_mark)].append(_mark)


class Values:
    """The values of one run. Its pools are small, and each run has other ones."""

    def __init__(self, rng: random.Random, number: int = 0) -> None:
        self.rng, self.number, self.new_word = rng, number, Words(rng)
        self.words = self.new_word.many(rng.choice([3, 5, 9]))
        self.sessions = rng.sample(SESSIONS, rng.choice([2, 3, 5, 7]))
        self.names = self._names()
        self._last: dict[str, Any] = {}

    def _names(self) -> list[str]:
        """Users or keys that differ only a little, or that run together when they are joined."""
        one, other, *_ = self.words
        families = [
            [one, one.title(), one.upper()],
            [one, f"{one} ", f" {one}"],
            [one, one[:3], one[3:] + other, other],
            [one, f"{one}_{other}", f"{other}_{other}", other],
            [f"{one}ö", f"{one}o", f"{one}ä"],
            [one * 20, one * 20 + other],
            [one, "", "0"],
            [one, "{" + one + "}", f"{one}?", "%s.*"],
        ]
        return self.in_turn(families)

    def joined_pairs(self) -> list[tuple[str, str]]:
        """Pairs of names, of which two are the same once they are joined by some everyday sign."""
        one, other, third, *_ = self.words
        glues = ["", *":|/_-.,;#@= ", "::", "__"]
        return [p for g in glues for p in [(one + g + other, third), (one, other + g + third)]]

    def pick(self, choices: Sequence[T]) -> T:
        return self.rng.choice(choices)

    def in_turn(self, choices: Sequence[T]) -> T:
        """Another one in each run, so that a few runs are sure to meet them all."""
        return choices[self.number % len(choices)]

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def some(self, choices: Sequence[T], least: int, most: int) -> list[T]:
        return self.rng.choices(choices, k=self.rng.randint(least, most))

    def methods(self, count: int, watch: str = "", **weights: float) -> Iterator[str]:
        """Names in any order. Each run leans another way, so that rare orders come up too.

        In every third run, `watch` follows each of the others, before a later call can hide a
        fault. The other runs go without, since looking can mend a stale cache.
        """
        leaning = [weight * self.pick([0.4, 1, 1, 2]) for weight in weights.values()]
        for name in self.rng.choices(list(weights), leaning, k=count):
            yield name
            if watch and name != watch and self.number % 3 == 2:
                yield watch

    def again(self, kind: str, new: T) -> T:
        """Half of the time the last value of this kind, which is what shows a stale cache."""
        if kind not in self._last or self.chance(0.5):
            self._last[kind] = new
        last: T = self._last[kind]
        return last

    def word(self) -> str:
        return self.pick(self.words)

    def name(self) -> str:
        return self.pick(self.names)

    def near_words(self) -> list[str]:
        """Words that a careless search mixes up, or takes for no words at all."""
        one, other, *_ = self.words
        families = [
            [one, f"{one}s", f"{one}en", one[:4], one + other, other],
            [f"{one}{letter}" for letter in "åäöao"],
            ["i", "är", "och", "the", "a", "ö", "x", "4711", "47", "0"],
            [one * 6, f"{one * 6}s", one, other],
        ]
        return self.in_turn(families)

    def session(self) -> int:
        """In every other run a session tends to go on for a while, as real ones do."""
        new = self.pick(self.sessions)
        return self.again("session", new) if self.number % 2 else new

    def any_session(self) -> int:
        return self.pick(self.sessions)

    def gap(self) -> int:
        """How many idle calls to put between two that belong together."""
        return self.in_turn([12, 60, 25, 130])

    def moment(self) -> str:
        """A time in ISO 8601. They come in no order."""
        day = f"20{self.rng.randint(10, 40)}-0{self.rng.randint(1, 9)}-{self.rng.randint(10, 28)}"
        return day + self.pick(["T09:00:00+02:00", "T09:00:00Z", "T23:59:59.250000+00:00", ""])

    def stored(self) -> Any:
        """Anything that a store may be given to keep."""
        word = self.word()
        texts = ["", " ", "None", word, word.upper(), f" {word}\n", f"{word}.", word * 60, "{å}"]
        return self.pick([0, 1, False, True, 0.0, -2.125, 10**12, "007", *texts])

    def any_case(self, text: str) -> str:
        return self.pick([text, text, text.lower(), text.upper(), text.title()])

    def mark(self) -> str:
        """A punctuation mark that ends a word, of any Unicode class."""
        of_a_class = self.pick(list(MARKS_BY_CLASS.values()))
        return self.pick(self.pick([ASCII_MARKS, TYPED_MARKS, of_a_class]))

    def sentence(self, words: Sequence[str]) -> str:
        """The words in any case, with spaces and everyday punctuation between them."""
        marks = ("{}", "{}", "{},", "{}.", "{}!", "{}?", "({})", '"{}"', "{};", "{}\n", " {}")
        return " ".join(self.pick(marks).format(self.any_case(word)) for word in words)

    def wild_sentence(self, words: Sequence[str]) -> str:
        """The same with any mark or kind of space, and often with no space at all."""
        parts = [self.pick(["", "", self.mark(), self.pick(JOINERS)])]
        for word in words:
            mark, joiner = self.mark(), self.pick(JOINERS)
            gaps = [" ", mark, mark, f"{mark} ", f" {mark}", f"{joiner} ", f" {joiner}"]
            parts += [self.any_case(word), self.pick([*gaps, self.pick("\t\n\xa0")])]
        return "".join(parts if self.chance(0.5) else parts[:-1])

    def text(self) -> str:
        """Anything that a person may say: empty, very long, or said before."""
        kinds: list[Callable[[], str]] = [
            lambda: self.pick(["", " ", "\n", "...", "007", "None", "e\u0301", "\\n", "%s {0} ?"]),
            lambda: f"{self.word()} " * self.pick([30, 30, 30, 900]) + self.word(),
            lambda: self.wild_sentence(self.some(self.words, 1, 6)),
            lambda: self.sentence([*self.some(self.words, 1, 4), "å", "Ö"]),
            lambda: self.any_case(self.word()),
            self.word,
        ]
        return self.pick(kinds)()
