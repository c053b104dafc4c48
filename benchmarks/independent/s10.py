# GIVEN

import re
import unicodedata
from collections.abc import Callable
from datetime import datetime, timezone
from functools import partial, reduce
from itertools import chain
from operator import itemgetter
from typing import Any


# ---- Lesson 1 ----

def belongs_to(user, key):
    return lambda record: (record["user"], record["key"]) == (user, key)


def live_at(now):
    return lambda record: record["expires"] > now


class RecordStore:
    def __init__(self) -> None:
        self.records: list[dict[str, Any]] = []

    def add(self, user: str, key: str, value: Any, version: int, expires: float) -> None:
        """Keep one more record."""
        record = dict(user=user, key=key, value=value, version=version, expires=expires)
        self.records = [*self.records, record]

    def recall(self, user: str, key: str, now: float) -> Any:
        """The value that holds for this user and key at the time `now`, or None."""
        live = filter(live_at(now), filter(belongs_to(user, key), self.records))
        return max(live, key=itemgetter("version"), default={"value": None})["value"]

    def delete(self, user: str, key: str) -> None:
        """Remove every version of this user's key."""
        doomed = belongs_to(user, key)
        self.records = list(filter(lambda r: not doomed(r), self.records))


def test_delete(make_store: Callable[[], RecordStore]) -> None:
    """Raise if the store that `make_store()` returns has a broken `delete`."""
    store = make_store()
    for row in [
        ("alex", "language", "English", 1, 100),
        ("alex", "language", "French", 2, 100),
        ("alex", "city", "Glasgow", 3, 100),
        ("blair", "language", "Spanish", 4, 100),
    ]:
        store.add(*row)

    def observe():
        probes = [("alex", "language"), ("alex", "city"), ("blair", "language")]
        return list(map(lambda probe: store.recall(*probe, 0), probes))

    store.delete("alex", "language")
    assert observe() == [None, "Glasgow", "Spanish"]

    # Deleting something unknown is the identity.
    store.delete("alex", "age")
    store.delete("nobody", "language")
    assert observe() == [None, "Glasgow", "Spanish"]


# ---- Lesson 2 ----

def held(key, value):
    return f"{key} = {value}"


def missing(key):
    return f"I do not have {key} saved."


def answer(store: dict[str, Any], question: str) -> str:
    """Say what the dict holds under the key `question`, or that it holds nothing."""
    return held(question, store[question]) if question in store else missing(question)


def answer_for(store: RecordStore, user: str, key: str, now: float) -> str:
    """The same two sentences, for one user of a RecordStore."""
    value = store.recall(user, key, now)
    return missing(key) if value is None else held(key, value)


# ---- Lesson 3 ----

def tokenize(text: str) -> list[str]:
    """The words of a text, in lower case and without punctuation."""
    return "".join(map(lambda c: c if c.isalnum() else " ", text.lower())).split()


def overlap(query, episode):
    return len(set(tokenize(query)) & set(tokenize(episode["text"])))


def utc_now():
    return datetime.now(timezone.utc).isoformat(timespec="seconds")


class Memory:
    def __init__(self) -> None:
        self.episodes: list[dict[str, Any]] = []  # {"id", "session", "text", "time"}
        self.facts: dict[str, dict[str, Any]] = {}  # key -> {"value", "session", "episode", "time"}
        self.next_id = 1

    def remember(self, session: int, text: str, time: str | None = None) -> None:
        """Keep what was said as a new episode."""
        stamp = utc_now() if time is None else time
        episode = {"id": self.next_id, "session": session, "text": text, "time": stamp}
        self.episodes = [*self.episodes, episode]
        self.next_id += 1

    def recall(self, query: str, k: int = 3) -> list[dict[str, Any]]:
        """At most k episodes that share a word with the query, best first."""
        score = partial(overlap, query)
        matches = filter(score, self.episodes)
        return sorted(matches, key=lambda e: (score(e), e["id"]), reverse=True)[:max(k, 0)]


# 3.3 (stretch)

def compose(*functions):
    return lambda x: reduce(lambda acc, f: f(acc), reversed(functions), x)


def nfc(text):
    return unicodedata.normalize("NFC", text)


def blank_punctuation(text):
    return "".join(map(lambda c: c if c.isalnum() else " ", text))


def tokenize(text: str) -> list[str]:
    """The words of a text, in lower case and without punctuation."""
    return compose(str.split, blank_punctuation, nfc, str.lower)(text)


# ---- Lesson 4 ----

def squeeze(text):
    return " ".join(nfc(text).split())


def as_key(subject):
    return re.sub(r"^(?:min|mitt|mina) ", "", subject.lower())


def first_match(rules, text):
    """asum over (pattern, continuation) pairs, with None for Nothing."""
    tried = map(lambda rule: (re.fullmatch(rule[0], text, re.IGNORECASE), rule[1]), rules)
    return next((build(match) for match, build in tried if match), None)


# "mitt namn är" and "min favoritfärg är" are instances of the last rule.
STATEMENTS = (
    (r"jag gillar (.+)", lambda m: ("gillar", m[1])),
    (r"jag bor i (.+)", lambda m: ("bor", m[1])),
    (r"(?!(?:vad|vilken|vilket|var|vem) )(.+?) är (.+)", lambda m: (as_key(m[1]), m[2])),
)


def fact_in(statement: str) -> tuple[str, str] | None:
    """The (key, value) that one statement gives, or None."""
    text = squeeze(statement).rstrip(".! ")
    return None if text.endswith("?") else first_match(STATEMENTS, text)


QUESTIONS = (
    (r"vad heter jag", lambda _: "namn"),
    (r"vad gillar jag", lambda _: "gillar"),
    (r"var bor jag", lambda _: "bor"),
    (r"(?:vad|vilken|vilket) är (.+)", lambda m: as_key(m[1])),
)


def key_asked_by(question: str) -> str | None:
    """The key that a question asks for, or None."""
    return first_match(QUESTIONS, squeeze(question).rstrip("?.! "))


PERSONAL = frozenset({"namn", "gillar", "favoritfärg", "bor"})


def fact_of(value, episode):
    return {"value": value, "session": episode["session"],
            "episode": episode["id"], "time": episode["time"]}


def oldest_first(episodes):
    return sorted(episodes, key=itemgetter("id"))


def learn(facts, episode):
    found = fact_in(episode["text"])
    return facts if found is None else {**facts, found[0]: fact_of(found[1], episode)}


def content_words(text):
    return " ".join(filter(lambda word: word not in STOP_WORDS, tokenize(text)))


def quote_first(episodes):
    return next(map(itemgetter("text"), episodes), "vet inte")


Base = Memory


class Memory(Base):
    def consolidate(self) -> None:
        """Bring `self.facts` up to date with `self.episodes`."""
        self.facts = reduce(learn, oldest_first(self.episodes), {})

    def answer(self, question: str) -> str:
        """The fact, or else the text of the best episode, or else "vet inte" (don't know)."""
        key = key_asked_by(question)
        if key in self.facts:
            return str(self.facts[key]["value"])
        if key in PERSONAL:
            return "vet inte"
        return quote_first(self.recall(content_words(question), 1))


# 4.3 (stretch)

MORE_STATEMENTS = (
    (r"jag heter (.+)", lambda m: ("namn", m[1])),
    (r"(?:nu )?bor jag i (.+)", lambda m: ("bor", m[1])),
)


def is_negation(word):
    return word.lower() in NEGATIONS


def is_pronoun(phrase):
    return phrase.lower() in PRONOUNS


def claim_in(clause):
    words = squeeze(clause).rstrip(".! ").split()
    positive = " ".join(filter(lambda word: not is_negation(word), words))
    found = first_match(MORE_STATEMENTS, positive) or fact_in(positive)
    if found is None or any(map(is_pronoun, found)):
        return None
    return (*found, any(map(is_negation, words)))


def claims_in(text: str) -> list[tuple[str, str, bool]]:
    """One (key, value, denied) for each clause that claims something."""
    statements = filter(lambda clause: not clause.endswith("?"), clauses(text))
    return list(filter(None, map(claim_in, statements)))


def without(key, facts):
    return dict(filter(lambda item: item[0] != key, facts.items()))


def apply_claim(episode, facts, claim):
    key, value, denied = claim
    if not denied:
        return {**facts, key: fact_of(value, episode)}
    retracts = key in facts and tokenize(facts[key]["value"]) == tokenize(value)
    return without(key, facts) if retracts else facts


def absorb(facts, episode):
    return reduce(partial(apply_claim, episode), claims_in(episode["text"]), facts)


def facts_from(episodes):
    return reduce(absorb, oldest_first(episodes), {})


def still_stands(facts, episode):
    """False if the episode asserts a key that has since been retracted."""
    return all(denied or key in facts for key, _, denied in claims_in(episode["text"]))


Base = Memory


class Memory(Base):
    def consolidate(self) -> None:
        """Bring `self.facts` up to date with `self.episodes`."""
        self.facts = facts_from(self.episodes)

    def answer(self, question: str) -> str:
        """The fact, or else the text of the best episode, or else "vet inte" (don't know)."""
        key = key_asked_by(question)
        if key in self.facts:
            return str(self.facts[key]["value"])
        if key in PERSONAL:
            return "vet inte"
        ranked = self.recall(content_words(question), len(self.episodes))
        return quote_first(filter(partial(still_stands, facts_from(self.episodes)), ranked))


# ---- Lesson 5 ----

def outside(session):
    return lambda item: item["session"] != session


def filter_values(keep, mapping):
    return dict(filter(lambda item: keep(item[1]), mapping.items()))


Base = Memory


class Memory(Base):
    def forget(self, session: int) -> None:
        """Remove all that came from this session."""
        self.episodes = list(filter(outside(session), self.episodes))
        self.facts = filter_values(outside(session), self.facts)


def test_forget(make_memory: Callable[[], Memory]) -> None:
    """Raise if the memory that `make_memory()` returns has a broken `forget`."""
    memory = make_memory()
    for session, text in [
        (1, "Mitt namn är Astrid."),
        (1, "Jag bor i Lund."),
        (2, "Jag bor i Kiruna."),
        (2, "Min portkod är 4711."),
        (3, "Jag gillar te."),
    ]:
        memory.remember(session, text)
    memory.consolidate()

    def says(question, word):
        return word in re.findall(r"\w+", memory.answer(question).lower())

    def summary(episodes):
        return sorted(map(itemgetter("id", "session", "text"), episodes))

    survivors = summary(filter(outside(2), memory.episodes))

    def invariants():
        assert summary(memory.episodes) == survivors
        assert all(map(outside(2), memory.facts.values()))
        assert all(map(outside(2), memory.recall("Kiruna portkod 4711")))
        assert not says("Var bor jag?", "kiruna")
        assert not says("Vad är min portkod?", "4711")
        assert {"namn", "gillar"} <= set(memory.facts)
        assert says("Vad heter jag?", "astrid")
        assert says("Vad gillar jag?", "te")

    memory.forget(2)
    invariants()
    memory.forget(99)
    invariants()
    memory.consolidate()
    invariants()
    assert says("Var bor jag?", "lund")


# 5.3 (stretch): nothing to add, as the only state is episodes, facts and next_id.


# ---- Lesson 6 ----

def is_infix_of(needle, haystack):
    starts = range(len(haystack) - len(needle) + 1)
    return any(map(lambda i: haystack[i:i + len(needle)] == needle, starts))


def mentions(reply, value):
    return is_infix_of(tokenize(value), tokenize(reply))


def is_right(reply: str, ask: dict[str, Any]) -> bool:
    """Whether a reply is right for one ask: {"question", "expected", "wrong"}."""
    if ask["expected"] is None:
        return reply == "vet inte"
    holds = partial(mentions, reply)
    return holds(ask["expected"]) and not any(map(holds, ask["wrong"]))


def play(memory, session):
    """The IO part: one session, giving (answerable, right) for each ask."""
    def judge(ask):
        return ask["expected"] is not None, is_right(memory.answer(ask["question"]), ask)

    results = list(map(judge, session["asks"]))  # forced before the memory changes
    for text in session["says"]:
        memory.remember(session["session"], text)
    for number in session["forgets"]:
        memory.forget(number)
    memory.consolidate()
    return results


def concat_map(f, items):
    return list(chain.from_iterable(map(f, items)))


def rate(answerable, results):
    marks = list(map(itemgetter(1), filter(lambda r: r[0] == answerable, results)))
    return sum(marks) / len(marks) if marks else 0.0


def evaluate(make_memory: Callable[[], Memory], script: list[dict[str, Any]]) -> dict[str, float]:
    """Play the script. Rate "accuracy_with_memory", "accuracy_without_memory", "abstention"."""
    lasting = concat_map(partial(play, make_memory()), script)
    fresh = concat_map(lambda session: play(make_memory(), session), script)
    return {
        "accuracy_with_memory": rate(True, lasting),
        "accuracy_without_memory": rate(True, fresh),
        "abstention": rate(False, lasting),
    }
