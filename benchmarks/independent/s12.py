# GIVEN

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from datetime import datetime, timezone
from typing import Any


# ---- Lesson 1: tasks 1.1 and 1.2
class RecordStore:
    def __init__(self) -> None:
        # user -> key -> rows, so that no lookup scans another user's data
        self.records: dict[str, dict[str, list[dict[str, Any]]]] = {}

    def add(self, user: str, key: str, value: Any, version: int, expires: float) -> None:
        """Keep one more record."""
        rows = self.records.setdefault(user, {}).setdefault(key, [])
        rows.append({"value": value, "version": version, "expires": expires})

    def recall(self, user: str, key: str, now: float) -> Any:
        """The value that holds for this user and key at the time `now`, or None."""
        rows = self.records.get(user, {}).get(key, [])
        live = {row["version"]: row["value"] for row in rows if row["expires"] > now}
        return live[max(live)] if live else None

    def delete(self, user: str, key: str) -> None:
        """Remove every version of this user's key."""
        keys = self.records.get(user, {})
        keys.pop(key, None)
        if not keys:
            self.records.pop(user, None)


# Task 1.3
def test_delete(make_store: Callable[[], RecordStore]) -> None:
    """Raise if the store that `make_store()` returns has a broken `delete`."""
    store = make_store()
    fixture = {
        "alex": {"language": ["English", "French", "German"], "city": ["Paris"]},
        "blair": {"language": ["Spanish"]},
    }
    for user, keys in fixture.items():
        for key, values in keys.items():
            for version, value in enumerate(values, start=1):
                store.add(user, key, value, version, 100)
    assert store.recall("alex", "language", 0) == "German"

    store.delete("alex", "language")
    store.delete("alex", "language")  # idempotent
    store.delete("alex", "unknown")
    store.delete("nobody", "language")

    expected = {
        ("alex", "language"): None,
        ("alex", "city"): "Paris",
        ("blair", "language"): "Spanish",
    }
    for (user, key), value in expected.items():
        assert store.recall(user, key, 0) == value, (user, key)

    store.add("alex", "language", "Dutch", 1, 100)
    assert store.recall("alex", "language", 0) == "Dutch"


# ---- Lesson 2: task 2.1
def answer(store: dict[str, Any], question: str) -> str:
    """Say what the dict holds under the key `question`, or that it holds nothing."""
    if question not in store:
        return f"I do not have {question} saved."
    return f"{question} = {store[question]}"


# Task 2.2
def answer_for(store: RecordStore, user: str, key: str, now: float) -> str:
    """The same two sentences, for one user of a RecordStore."""
    value = store.recall(user, key, now)
    return answer({} if value is None else {key: value}, key)


# ---- Lesson 3
def tokenize(text: str) -> list[str]:
    """The words of a text, in lower case and without punctuation."""
    return re.findall(r"[^\W_]+", text.lower())


# Tasks 3.1 and 3.2
class Memory:
    def __init__(self) -> None:
        self.episodes: list[dict[str, Any]] = []  # {"id", "session", "text", "time"}
        self.facts: dict[str, dict[str, Any]] = {}  # key -> {"value", "session", "episode", "time"}
        self.next_id = 1
        self.by_id: dict[int, dict[str, Any]] = {}  # primary key
        self.by_session: dict[int, list[int]] = {}  # session -> ids
        self.postings: dict[str, set[int]] = {}  # word -> ids

    def remember(self, session: int, text: str, time: str | None = None) -> None:
        """Keep what was said as a new episode."""
        if time is None:
            time = datetime.now(timezone.utc).isoformat(timespec="seconds")
        eid = self.next_id
        self.next_id += 1
        episode = {"id": eid, "session": session, "text": text, "time": time}
        self.episodes.append(episode)
        self.by_id[eid] = episode
        self.by_session.setdefault(session, []).append(eid)
        for word in tokenize(text):
            self.postings.setdefault(word, set()).add(eid)

    def recall(self, query: str, k: int = 3) -> list[dict[str, Any]]:
        """At most k episodes that share a word with the query, best first."""
        hits: Counter[int] = Counter()
        for word in set(tokenize(query)):
            hits.update(self.postings.get(word, ()))
        ranked = sorted(hits, key=lambda eid: (hits[eid], eid), reverse=True)
        return [self.by_id[eid] for eid in ranked[: max(k, 0)]]


# Task 3.3 (stretch)
def tokenize(text: str) -> list[str]:
    """The words of a text, in lower case and without punctuation."""
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text).lower())


# ---- Lesson 4
ROUTES = {
    "namn": {"says": r"mitt namn är (.+)", "asks": "vad heter jag"},
    "gillar": {"says": r"jag gillar (.+)", "asks": "vad gillar jag"},
    "favoritfärg": {"says": r"min favoritfärg är (.+)", "asks": "vilken är min favoritfärg"},
    "bor": {"says": r"jag bor i (.+)", "asks": "var bor jag"},
}
KEY_BY_QUESTION = {route["asks"]: key for key, route in ROUTES.items()}


def clean(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split()).rstrip(".!?,;: ")


def to_key(subject: str) -> str:
    return re.sub(r"^(?:min|mitt|mina) ", "", subject.lower())


def fact_in(statement: str) -> tuple[str, str] | None:
    """The (key, value) that one statement gives, or None."""
    if statement.rstrip().endswith("?"):
        return None
    text = clean(statement)
    for key, route in ROUTES.items():
        if match := re.fullmatch(route["says"], text, re.IGNORECASE):
            return key, match[1]
    if match := re.fullmatch(r"(.+?) är (.+)", text, re.IGNORECASE):
        return to_key(match[1]), match[2]
    return None


def key_asked_by(question: str) -> str | None:
    """The key that a question asks for, or None."""
    text = clean(question).lower()
    if text in KEY_BY_QUESTION:
        return KEY_BY_QUESTION[text]
    match = re.fullmatch(r"(?:vad|vilken|vilket) är (.+)", text)
    return to_key(match[1]) if match else None


def fact_row(value: str, episode: dict[str, Any]) -> dict[str, Any]:
    return {
        "value": value,
        "session": episode["session"],
        "episode": episode["id"],
        "time": episode["time"],
    }


# Tasks 4.1 and 4.2
Base = Memory


class Memory(Base):
    def consolidate(self) -> None:
        """Bring `self.facts` up to date with `self.episodes`."""
        # facts is a materialized view of the episode log
        facts = {}
        for eid in sorted(self.by_id):
            episode = self.by_id[eid]
            if fact := fact_in(episode["text"]):
                key, value = fact
                facts[key] = fact_row(value, episode)
        self.facts = facts

    def answer(self, question: str) -> str:
        """The fact, or else the text of the best episode, or else "vet inte" (don't know)."""
        key = key_asked_by(question)
        if key in self.facts:
            return str(self.facts[key]["value"])
        if key in ROUTES:
            return "vet inte"
        terms = [word for word in tokenize(question) if word not in STOP_WORDS]
        hits = self.recall(" ".join(terms), 1)
        return hits[0]["text"] if hits else "vet inte"


# Task 4.3 (stretch)
REWRITES = {
    r"^(?:nu )?(bor|heter|gillar) jag ": r"jag \1 ",
    r"^jag heter ": "mitt namn är ",
}


def claims_in(text: str) -> list[tuple[str, str, bool]]:
    """One (key, value, denied) for each clause that claims something."""
    claims = []
    for clause in clauses(unicodedata.normalize("NFC", text)):
        if clause.rstrip().endswith("?") or key_asked_by(clause) is not None:
            continue
        words = clean(clause).split()
        kept = [word for word in words if word.lower().strip(",") not in NEGATIONS]
        statement = " ".join(kept)
        for pattern, canonical in REWRITES.items():
            statement = re.sub(pattern, canonical, statement, flags=re.IGNORECASE)
        fact = fact_in(statement)
        if fact is None:
            continue
        key, value = fact
        if key in PRONOUNS or value.lower() in PRONOUNS:
            continue
        claims.append((key, value, len(kept) < len(words)))
    return claims


Base = Memory


class Memory(Base):
    def __init__(self) -> None:
        super().__init__()
        self.tombstones: set[int] = set()  # ids of episodes that a denial retracted

    def consolidate(self) -> None:
        """Bring `self.facts` up to date with `self.episodes`."""
        facts: dict[str, dict[str, Any]] = {}
        sources: dict[str, set[int]] = {}  # key -> ids that ever stated it
        tombstones: set[int] = set()
        for eid in sorted(self.by_id):
            episode = self.by_id[eid]
            for key, value, denied in claims_in(episode["text"]):
                if not denied:
                    facts[key] = fact_row(value, episode)
                    sources.setdefault(key, set()).add(eid)
                elif key in facts and tokenize(facts[key]["value"]) == tokenize(value):
                    del facts[key]
                    tombstones |= sources.pop(key)
        self.facts, self.tombstones = facts, tombstones

    def answer(self, question: str) -> str:
        """The fact, or else the text of the best episode, or else "vet inte" (don't know)."""
        key = key_asked_by(question)
        if key in self.facts:
            return str(self.facts[key]["value"])
        if key in ROUTES:
            return "vet inte"
        terms = [word for word in tokenize(question) if word not in STOP_WORDS]
        for episode in self.recall(" ".join(terms), len(self.tombstones) + 1):
            if episode["id"] not in self.tombstones:
                return episode["text"]
        return "vet inte"


# ---- Lesson 5: tasks 5.1 and 5.3 (stretch)
Base = Memory


class Memory(Base):
    def forget(self, session: int) -> None:
        """Remove all that came from this session."""
        ids = self.by_session.pop(session, [])
        if not ids:
            return
        # cascade through every index; an empty posting list would still leak its word
        for eid in ids:
            episode = self.by_id.pop(eid)
            for word in set(tokenize(episode["text"])):
                self.postings[word].discard(eid)
                if not self.postings[word]:
                    del self.postings[word]
        self.episodes = list(self.by_id.values())
        self.consolidate()


# Task 5.2
def test_forget(make_memory: Callable[[], Memory]) -> None:
    """Raise if the memory that `make_memory()` returns has a broken `forget`."""
    memory = make_memory()
    fixture = {
        1: ["Mitt namn är Astrid.", "Jag bor i Lund."],
        2: ["Jag bor i Kiruna.", "Min portkod är 4711."],
        3: ["Jag gillar kaffe."],
    }
    for session, texts in fixture.items():
        for text in texts:
            memory.remember(session, text)
    memory.consolidate()
    survivors = {e["id"]: e["text"] for e in memory.episodes if e["session"] != 2}

    def check() -> None:
        assert {e["id"]: e["text"] for e in memory.episodes} == survivors
        assert all(fact["session"] != 2 for fact in memory.facts.values())
        assert not memory.recall("Kiruna portkod 4711")
        for question, gone in {"Var bor jag?": "kiruna", "Vad är min portkod?": "4711"}.items():
            assert gone not in memory.answer(question).lower(), question
        for key, value in {"namn": "astrid", "gillar": "kaffe"}.items():
            assert value in str(memory.facts[key]["value"]).lower(), key

    memory.forget(2)
    check()
    memory.forget(99)
    check()
    memory.consolidate()
    check()
    assert "lund" in memory.answer("Var bor jag?").lower()


# ---- Lesson 6: task 6.1
def is_right(reply: str, ask: dict[str, Any]) -> bool:
    """Whether a reply is right for one ask: {"question", "expected", "wrong"}."""
    if ask["expected"] is None:
        return reply == "vet inte"
    positions: dict[str, set[int]] = {}  # positional index, for phrase queries
    for at, word in enumerate(tokenize(reply)):
        positions.setdefault(word, set()).add(at)

    def holds(value: Any) -> bool:
        starts = [
            {at - offset for at in positions.get(word, ())}
            for offset, word in enumerate(tokenize(str(value)))
        ]
        return bool(starts and set.intersection(*starts))

    return holds(ask["expected"]) and not any(holds(value) for value in ask.get("wrong", []))


def evaluate(make_memory: Callable[[], Memory], script: list[dict[str, Any]]) -> dict[str, float]:
    """Play the script. Rate "accuracy_with_memory", "accuracy_without_memory", "abstention"."""
    stats = {
        metric: {"right": 0, "total": 0}
        for metric in ("accuracy_with_memory", "accuracy_without_memory", "abstention")
    }
    lasting = make_memory()
    for step in script:
        fresh = make_memory()
        for ask in step.get("asks", []):
            if ask["expected"] is None:
                targets = {"abstention": lasting}
            else:
                targets = {"accuracy_with_memory": lasting, "accuracy_without_memory": fresh}
            for metric, memory in targets.items():
                stats[metric]["right"] += is_right(memory.answer(ask["question"]), ask)
                stats[metric]["total"] += 1
        for memory in (lasting, fresh):
            for text in step.get("says", []):
                memory.remember(step["session"], text)
            for session in step.get("forgets", []):
                memory.forget(session)
            memory.consolidate()
    return {metric: s["right"] / s["total"] if s["total"] else 0.0 for metric, s in stats.items()}
