"""The right and broken objects that a learner's test meets, in the notebook and in the grader.

Each wraps a right class: the learner's own here, and the reference there. It asks that class only
what every right one answers alike, so a test gets the same verdict in both places.
"""

import inspect
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations
from typing import Any

from minne_lab.checking.plain_data import plain
from minne_lab.made_up import PROFILE


@dataclass(frozen=True)
class Assumptions:
    """Where the lessons let right classes differ and do not warn of it, a test may take a side."""

    taken: tuple[str, ...] = ()
    met: set[str] = field(default_factory=set)  # those that have mattered to the test so far

    def hold(self, name: str) -> bool:
        self.met.add(name)
        return name in self.taken


class OtherStore:
    """A store behind its three methods, right or with one bug planted in delete."""

    def __init__(self, make_store: Any, bug: str = "", assumed: Assumptions | None = None) -> None:
        self._make, self._bug, self._assumed = make_store, bug, assumed or Assumptions()
        self._added: dict[tuple[str, str], list[tuple[int, Any, float]]] = {}

    def add(self, user: str, key: str, value: Any, version: int, expires: float) -> None:
        added = self._added.setdefault((user, key), [])
        loses = any(version == other for other, _, _ in added) and self._assumed.hold("first wins")
        added.insert(0 if loses else len(added), (version, value, expires))
        added.sort(key=lambda record: record[0])

    def recall(self, user: str, key: str, now: float) -> Any:
        own, added = self._make(), self._added.get((user, key), [])
        # A time that is no number must raise here, since not every store would compare it.
        sorted([now, *(expires for _, _, expires in added)])
        for place, (_, _, expires) in enumerate(added, 1):
            own.add("user", "key", place, place, expires)
        place = own.recall("user", "key", now)
        return added[place - 1][1] if place else None

    def delete(self, user: str, key: str) -> None:
        if self._bug == "raises on an unknown key" and not self._added.get((user, key)):
            raise KeyError(key)
        added = self._added.get((user, key), [])
        self._added[user, key] = {
            "does nothing": added,
            "removes only the oldest version": added[1:],
            "removes only the newest version": added[:-1],
        }.get(self._bug, [])
        for other_user, other_key in self._added:
            if self._bug == "also removes the user's other keys":
                self._added.get((user, other_key), []).clear()
            if self._bug == "also removes that key for other users":
                self._added.get((other_user, key), []).clear()


LAZY = "brings older values back only at consolidate"
EAGER = "brings older values back at once, uses capitals and answers in sentences"
FACT = ("value", "session", "episode", "time")
STOP_WORDS = "vad var vilken vilket är jag min mitt mina i och en ett".split()


class OtherMemory:
    """A memory behind its public names, with one habit or bug added.

    Facts come from a second memory, which hears each statement with its subject and its value
    swapped for made-up words. On such words, no stretch rule has anything to work on.
    """

    def __init__(self, make_memory: Any, twist: str, assumed: Assumptions | None = None) -> None:
        self._make, self._twist, self._assumed = make_memory, twist, assumed or Assumptions()
        self._own, self._reader = make_memory(), make_memory()
        self._ids: dict[Any, int] = {}  # the wrapped memory's ids may skip, and ours do not
        self._words: dict[str, str] = {}
        self._meanings: dict[str, Any] = {}  # made-up word -> a subject, or a fact
        self._held: dict[str, str] = {}  # key -> the made-up word of its fact

    @property
    def episodes(self) -> Any:
        return [
            {"id": self._ids[one["id"]]} | {name: one[name] for name in ("session", "text", "time")}
            for one in plain(self._own.episodes)
        ]

    @property
    def facts(self) -> Any:
        return {key: dict(self._meanings[word]) for key, word in self._held.items()}

    @property
    def next_id(self) -> int:
        return len(self._ids) + 1

    def remember(self, session: int, text: str, time: str | None = None) -> None:
        self._own.remember(session, text + "", time)  # the + refuses what is no text
        self._ids[plain(self._own.episodes[-1])["id"]] = self.next_id

    def recall(self, query: str, k: int = 3) -> Any:
        # One word at a time, since overlap and BM25 rank in different ways.
        found = (plain(self._own.recall(w, self.next_id)) for w in set(query.lower().split()))
        hits = Counter(self._ids[one["id"]] for matches in found for one in matches)
        by_id = {one["id"]: one for one in self.episodes}
        return [by_id[id] for id, _ in Counter(dict(sorted(hits.items())[::-1])).most_common(k)]

    def consolidate(self) -> None:
        self._reader = self._make()
        for episode in self.episodes:
            for statement in self._statements(episode["text"]):
                parts = re.split("(?i)(^jag gillar |^jag bor i | är )", statement, maxsplit=1)
                if len(parts) == 3:
                    value = parts[2].upper() if self._twist == EAGER else parts[2]
                    source = (episode[name] for name in ("session", "id", "time"))
                    word = self._word_for(dict(zip(FACT, (value, *source), strict=True)))
                    masked = f"{self._masked(parts[0])}{parts[1].lower()}{word}."
                    self._reader.remember(episode["session"], masked.capitalize())
        self._held = self._read()

    def answer(self, question: str) -> Any:
        opening, verb, topic = " ".join(question.lower().split()).strip("?.! ").partition(" är ")
        is_fixed = f"{opening}{verb}{topic}?".capitalize() in [form.question for form in PROFILE]
        if is_fixed or (topic and opening in ("vad", "vilken", "vilket")):
            reply = str(self._reader.answer(f"{opening}{verb}{self._masked(topic)}?".capitalize()))
            # An answer may also address the user by name.
            for key in sorted(self._held, key=lambda key: key == "namn"):
                if self._held[key] in reply.lower():
                    value = self.facts[key]["value"]
                    return f"Svaret är {value}." if self._twist == EAGER else value
        words = set(re.split(r"\W", question.lower())).difference(STOP_WORDS)
        found = self.recall(" ".join(words))
        if not found or (is_fixed and self._assumed.hold("vet inte at once")):
            return "vet inte"
        return found[0]["text"]

    def forget(self, session: int) -> None:
        heard = [episode["session"] for episode in self.episodes]
        if self._twist == "raises on an unknown session" and session not in heard:
            raise KeyError(session)
        for one in heard if self._twist == "removes other sessions too" else [session]:
            if self._twist not in ("does nothing", "leaves the episodes"):
                self._own.forget(one)
            if self._twist not in ("does nothing", "leaves the facts"):
                self._reader.forget(one)
        before, left = self._held.values(), self._read().items()
        self._held = {key: word for key, word in left if word in before or self._twist == EAGER}

    def _statements(self, text: str) -> list[str]:
        """The text as one statement, or as the commonest stretch rules would read it."""
        whole = " ".join(text.split())
        parts = re.split("(?i)(?<=[.!?]) |,? (?:men|och) (?=jag )", whole)
        doubtful = r"(?i)\?|\b(?:inte|aldrig)\b|^(?:jag|du|han|hon|de[nt]?|vi|ni)(?: [hd]är)? är "
        parts = [part for part in parts if not re.search(doubtful, part)]
        for stretch, taught in [("jag heter", "mitt namn är"), ("nu bor jag", "jag bor")]:
            parts = [re.sub(f"(?i)^{stretch} ", f"{taught} ", part) for part in parts]
        is_stretched = parts != [whole] and self._assumed.hold("stretch rules")
        return [part.rstrip(".!? ") for part in (parts if is_stretched else [whole])]

    def _masked(self, subject: str) -> str:
        unknown = r"(?<!\S)(?!mi(?:n|tt|na) |namn$|favoritfärg$)\S.*"
        return re.sub(unknown, lambda match: self._word_for(match[0]), subject.lower())

    def _word_for(self, meaning: Any) -> str:
        letters = str(len(self._meanings)).translate(str.maketrans("0123456789", "bdfgklmpst"))
        word = self._words.setdefault(repr(meaning), f"ku{letters}up")
        self._meanings[word] = meaning
        return word

    def _read(self) -> dict[str, str]:
        self._reader.consolidate()
        facts = plain(self._reader.facts).items()
        words = {key: str(fact["value"]).lower().strip(".! ") for key, fact in facts}
        return {self._meanings.get(k, k): w for k, w in words.items() if w in self._meanings}


@dataclass(frozen=True)
class Variants:
    """What one test must pass on, and what it must raise on."""

    test: str
    wraps: str  # the name of the class
    wrapper: Callable[[Any, str, Assumptions], Any]
    right: dict[str, str]  # twist -> how a failure names it
    broken: dict[str, str]
    hidden: Any = None  # the wrapper for the twist "hidden"

    def example(self, twist: str) -> list[str]:
        """Lines that run the test on one variant, in the student's notebook."""
        known = self.hidden.__base__ if self.hidden else self.wrapper
        lines = [f"from {__name__} import {known.__name__}"]
        if twist == "hidden":
            known, twist = self.hidden, ""
            lines += inspect.getsource(known).splitlines()
        return [*lines, f'{self.test}(lambda: {known.__name__}({self.wraps}, "{twist}"))']

    def rounds(self, wrapped: Any) -> Iterator[dict[str, Callable[[], Any]]]:
        """Every variant by its twist, then again for each mix of the assumptions that mattered.

        A test gets the verdicts of its best round. Most tests meet no assumption, and need one.
        """
        met: set[str] = set()
        tried: list[tuple[str, ...]] = []
        while True:
            mixes = (mix for size in range(len(met) + 1) for mix in combinations(sorted(met), size))
            if (mix := next((mix for mix in mixes if mix not in tried), None)) is None:
                return
            tried.append(mix)
            yield {
                twist: partial(self.wrapper, wrapped, twist, Assumptions(mix, met))
                for twist in self.right | self.broken
            }


DELETE_BUGS = (
    "does nothing",
    "removes only the oldest version",
    "removes only the newest version",
    "also removes the user's other keys",
    "also removes that key for other users",
    "raises on an unknown key",
)
FORGET_BUGS = (
    "does nothing",
    "leaves the facts",
    "leaves the episodes",
    "removes other sessions too",
    "raises on an unknown session",
)
STORES = Variants(
    "test_delete",
    "RecordStore",
    OtherStore,
    {"": "a right store"},
    {bug: f"a store whose delete {bug}" for bug in DELETE_BUGS},
)
MEMORIES = Variants(
    "test_forget",
    "Memory",
    OtherMemory,
    {habit: f"a right memory that {habit}" for habit in (LAZY, EAGER)},
    {bug: f"a memory whose forget {bug}" for bug in FORGET_BUGS},
)


def with_bug(variants: Variants, what: str, wrapper: Any) -> Variants:
    """The same right variants, and one broken one that only the grader knows, called "hidden"."""

    def either(wrapped: Any, twist: str, assumed: Assumptions) -> Any:
        return (wrapper if twist == "hidden" else variants.wrapper)(wrapped, twist, assumed)

    return replace(variants, wrapper=either, broken={"hidden": what}, hidden=wrapper)
