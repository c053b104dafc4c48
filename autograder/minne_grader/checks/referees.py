"""What lessons 3 to 5 demand of a Memory, after any calls in any order."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import Any

from minne import Memory
from minne.consolidation import claims_in, key_asked_by
from minne.episodes import tokenize
from minne.swedish import NEGATIONS, STOP_WORDS
from minne_grader.checks.ranking import Episode, Ranking
from minne_grader.checks.runs import Call, Demand, Referee, Seen, with_less
from minne_lab.checking.memory_spy import column, fact_values
from minne_lab.checking.transcript import Mismatch, show, shown_briefly
from minne_lab.made_up import PROFILE

FIXED_KEYS = [form.key for form in PROFILE]
# "Hundens namn är Pia" must leave the user's name alone. It may give a fact of its own, or none.
SOMEONE_ELSES = re.compile(r"s (namn|favoritfärg)$")
READS_AS_A_CLAIM = re.compile(r"(?i)\b(är|bor|gillar|heter)\b")
Beats = Callable[[Episode, Episode], bool]


class EpisodeReferee(Referee):
    makes = "Memory"

    def __init__(self) -> None:
        self.right = Memory()

    @classmethod
    def simpler(cls, one: Call) -> Iterable[Call]:
        place = {"remember": 1, "recall": 0, "search": 0}.get(one.name)
        return () if place is None else with_less(one, place)

    def remember(self, session: int, text: str, time: str | None = None) -> None:
        self.right.remember(session, text, time)

    def episodes(self) -> Demand:
        wanted = list(self.right.episodes)
        columns = {field: [one[field] for one in wanted] for field in ("session", "text", "time")}

        def demand(got: Any, seen: Seen) -> None:
            if isinstance(got, list) and len(got) != len(wanted):
                raise Mismatch(len(got), str(len(wanted)), "len({})")
            for field, expected in columns.items():
                if (kept := column(got, field)) != expected:
                    raise Mismatch(kept, shown_briefly(expected), f"the {field}s in {{}}")
            _note_ids(wanted, column(got, "id"), seen)

        return demand

    @staticmethod
    def beats(ranking: Ranking, one: Episode, other: Episode) -> bool:
        return ranking.is_better(one, other) or ranking.wins_a_tie(one, other)

    def recall(self, query: str, k: int = 3) -> Demand:
        ranking = Ranking(self.right.episodes, query)
        count = min(k, len(ranking.matches))
        wrong_order = order_judge(ranking.matches, partial(self.beats, ranking))

        def demand(got: Any, seen: Seen) -> None:
            found = which_of(ranking.matches, got)
            if found is None or len(found) != count:
                texts = shown_briefly([one["text"] for one in ranking.matches])
                wanted = texts if count == len(ranking.matches) else f"{count} of {texts}"
                raise Mismatch(column(got, "text"), wanted, "the texts from {}")
            if wanted := wrong_order(tuple(one["id"] for one in found)):
                raise Mismatch([_told(one) for one in found], wanted, "the order from {}")

        return demand


def _note_ids(wanted: list[Episode], ids: list[Any], seen: Seen) -> None:
    """The ids are the student's own. Each stays as it was, and is above all that came before."""
    known = seen.setdefault("ids", {})
    for episode, id in zip(wanted, ids, strict=True):
        if episode["id"] not in known and isinstance(id, int) and id > seen.get("top", id - 1):
            known[episode["id"]] = seen["top"] = id
        if id is None or known.get(episode["id"]) != id:
            raise Mismatch(ids, "rising ids, none changed and none used before", "the ids in {}")


def which_of(episodes: Sequence[Episode], got: Any) -> list[Episode] | None:
    """The reference's episode for each in the result. None if one is not there, or comes twice."""
    left: dict[tuple[Any, ...], list[Episode]] = {}
    for one in episodes:
        left.setdefault((one["text"], one["session"], one["time"]), []).append(one)
    given = zip(column(got, "text"), column(got, "session"), column(got, "time"), strict=True)
    try:
        return [left[key].pop() for key in given]
    except (LookupError, TypeError):
        return None


def order_judge(matches: Sequence[Episode], beats: Beats) -> Callable[[tuple[int, ...]], str]:
    """For the ids of a result: "", or else which episode should come before which."""
    by_id = {one["id"]: one for one in matches}

    @cache
    def wrong_order(ids: tuple[int, ...]) -> str:
        later = dict(by_id)
        for first in (later.pop(id) for id in ids):
            for other in later.values():
                if beats(other, first):
                    return f"{show(_told(other))} before {show(_told(first))}"
        return ""

    return wrong_order


def _told(episode: Episode) -> str:
    return f"{episode['text']} ({episode['time']})"


class MemoryReferee(EpisodeReferee):
    """A right memory may consolidate sooner than it is told to, so some keys are left open."""

    def __init__(self) -> None:
        super().__init__()
        self.claims: dict[int, list[tuple[str, str, bool]]] = {}  # by episode, forgotten ones too
        self.open_keys: set[str] = set()  # whose fact the next consolidate may change

    @classmethod
    def simpler(cls, one: Call) -> Iterable[Call]:
        return ()  # a statement that lacks a word is none that the lesson speaks of

    def remember(self, session: int, text: str, time: str | None = None) -> None:
        super().remember(session, text, time)
        claims = self.claims[self.right.episodes[-1]["id"]] = claims_in(text)
        self.open_keys.update(key for key, _, _ in claims)

    def consolidate(self) -> None:
        self.right.consolidate()
        self.open_keys.clear()

    def forget(self, session: int) -> None:
        facts = self.right.facts.items()
        self.open_keys.update(key for key, fact in facts if fact["session"] == session)
        self.right.forget(session)

    def _stated(self, key: str) -> set[str]:
        """The key's values in the episodes that are left."""
        claims = (claim for one in self.right.episodes for claim in self.claims[one["id"]])
        return {value.lower() for own, value, denied in claims if own == key and not denied}

    def facts(self) -> Demand:
        heard = (key for claims in self.claims.values() for key, _, _ in claims)
        keys = [k for k in dict.fromkeys([*FIXED_KEYS, *heard]) if not SOMEONE_ELSES.search(k)]
        allowed = {key: self._stated(key) for key in keys if key in self.open_keys}
        settled = {key: self.right.facts.get(key) for key in keys if key not in allowed}

        def demand(got: Any, seen: Seen) -> None:
            held = fact_values(got)
            for key, values in allowed.items():
                if key in held and held[key] not in values:
                    raise Mismatch(got[key], _one_of([None, *sorted(values)]), _fact(key))
            for key, fact in settled.items():
                if held.get(key) != (fact and fact["value"].lower()):
                    wanted = f"the value {show(fact['value'])}" if fact else "None"
                    raise Mismatch(got.get(key), wanted, _fact(key))
                if fact:
                    _expect_source(got[key], fact, key, seen)

        return demand

    def answer(self, question: str) -> Demand:
        key = key_asked_by(question)
        heard = {value.lower() for claims in self.claims.values() for _, value, _ in claims}
        if key in self.open_keys:
            left = " ".join(one["text"].lower() for one in self.right.episodes)
            return _reply(None, [value for value in heard if value not in left])
        if key is not None and (fact := self.right.facts.get(key)):
            # An answer may repeat the question, and address the user by name.
            harmless = " ".join([fact["value"], question, *self._stated("namn")]).lower()
            if key == "namn":
                harmless = f"{fact['value']} {question}".lower()
            return _reply(fact["value"], [value for value in heard if value not in harmless])
        if key is not None and self._stated(key):
            return self._after_a_denial(key)
        return self._quotation(question, may_abstain=key in FIXED_KEYS)

    def _after_a_denial(self, key: str) -> Demand:
        old = self._stated(key)
        for one in self.right.episodes:
            if any(own == key and not denied for own, _, denied in self.claims[one["id"]]):
                old.add(one["text"].lower())

        def demand(got: Any, seen: Seen) -> None:
            is_old = not isinstance(got, str) or got.lower() in old
            if is_old and NEGATIONS.isdisjoint(tokenize(str(got))):
                raise Mismatch(got, '"vet inte" or the denial')

        return demand

    def _quotation(self, question: str, may_abstain: bool) -> Demand:
        topic = " ".join(word for word in tokenize(question) if word not in STOP_WORDS)
        ranking = Ranking(self.right.episodes, topic)
        # The stretch task may hold a statement back, so only other talk has to be quoted.
        talk = [one for one in ranking.matches if not READS_AS_A_CLAIM.search(one["text"])]
        # Stop words may or may not count toward a text's length and score.
        ranked = [one for one in talk if STOP_WORDS.isdisjoint(tokenize(one["text"]))]
        beaten = [one for one in ranked if any(ranking.is_better(x, one) for x in ranked)]
        texts = [one["text"] for one in ranking.matches if one not in beaten]
        abstention = ["vet inte"] if may_abstain or not talk else []
        quotes = [text.strip(" .!?").lower() for text in texts]

        def demand(got: Any, seen: Seen) -> None:
            is_quote = isinstance(got, str) and any(quote in got.lower() for quote in quotes)
            if not is_quote and got not in abstention:
                raise Mismatch(got, _one_of([*abstention, *dict.fromkeys(texts)]))

        return demand


def _reply(value: str | None, rivals: list[str]) -> Demand:
    """A text that holds the value, if there is one, and none of the rivals."""

    def demand(got: Any, seen: Seen) -> None:
        if not isinstance(got, str) or (value and value.lower() not in got.lower()):
            raise Mismatch(got, show(value) if value else "a text")
        text = got.lower()
        for rival in sorted(rival for rival in rivals if rival in text):
            if re.search(rf"(?<!\w){re.escape(rival)}(?!\w)", text):
                raise Mismatch(got, f"{show(value) if value else 'a text'} without {show(rival)}")

    return demand


def _expect_source(got: dict[str, Any], fact: dict[str, Any], key: str, seen: Seen) -> None:
    wanted = {"session": fact["session"], "time": fact["time"]}
    if fact["episode"] in seen.get("ids", ()):
        wanted["episode"] = seen["ids"][fact["episode"]]
    for field, expected in wanted.items():
        if got.get(field) != expected:
            raise Mismatch(got.get(field), show(expected), f"{{}}[{show(key)}].get({show(field)})")


def _fact(key: str) -> str:
    return f"{{}}.get({show(key)})"


def _one_of(choices: list[Any]) -> str:
    return show(choices[0]) if len(choices) == 1 else f"one of {shown_briefly(choices)}"
