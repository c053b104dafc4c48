# GIVEN

# ---- Lesson 1 ----
from typing import Any


class RecordStore:
    def __init__(self) -> None:
        self.records: list[dict[str, Any]] = []

    def add(self, user: str, key: str, value: Any, version: int, expires: float) -> None:
        """Keep one more record."""
        self.records.append({
            "user": user,
            "key": key,
            "value": value,
            "version": version,
            "expires": expires,
        })

    def recall(self, user: str, key: str, now: float) -> Any:
        """The value that holds for this user and key at the time `now`, or None."""
        live = list(filter(lambda r: r["user"] == user and r["key"] == key and r["expires"] > now, self.records))
        if len(live) == 0:
            return None
        live.sort(key=lambda r: r["version"])
        return live[-1]["value"]

    def delete(self, user: str, key: str) -> None:
        """Remove every version of this user's key."""
        self.records = list(filter(lambda r: not (r["user"] == user and r["key"] == key), self.records))


from collections.abc import Callable


def test_delete(make_store: Callable[[], RecordStore]) -> None:
    """Raise if the store that `make_store()` returns has a broken `delete`."""
    # arrange
    store = make_store()
    store.add("alex", "theme", "light", 1, 100)
    store.add("alex", "theme", "dark", 2, 100)
    store.add("alex", "locale", "en-US", 1, 100)
    store.add("blair", "theme", "solarized", 1, 100)

    # act
    store.delete("alex", "theme")

    # assert
    assert store.recall("alex", "theme", 0) == None, "should remove all versions"
    assert store.recall("alex", "locale", 0) == "en-US", "should keep other keys"
    assert store.recall("blair", "theme", 0) == "solarized", "should keep other users"

    # should not throw
    store.delete("alex", "doesNotExist")


# ---- Lesson 2 ----
def answer(store: dict[str, Any], question: str) -> str:
    """Say what the dict holds under the key `question`, or that it holds nothing."""
    # like hasOwnProperty
    if question not in store:
        return f"I do not have {question} saved."
    return f"{question} = {store[question]}"


def answer_for(store: RecordStore, user: str, key: str, now: float) -> str:
    """The same two sentences, for one user of a RecordStore."""
    value = store.recall(user, key, now)
    if value is None:  # === null, not just falsy
        return f"I do not have {key} saved."
    return f"{key} = {value}"


# ---- Lesson 3 ----
import re
import unicodedata


def tokenize(text: str) -> list[str]:
    """The words of a text, in lower case and without punctuation."""
    return re.findall(r"[a-z0-9åäö]+", text.lower())


from datetime import datetime, timezone
from rank_bm25 import BM25Plus


class Memory:
    def __init__(self) -> None:
        self.episodes: list[dict[str, Any]] = []  # {"id", "session", "text", "time"}
        self.facts: dict[str, dict[str, Any]] = {}  # key -> {"value", "session", "episode", "time"}
        self.next_id = 1

    def remember(self, session: int, text: str, time: str | None = None) -> None:
        """Keep what was said as a new episode."""
        self.episodes.append({
            "id": self.next_id,
            "session": session,
            "text": text,
            "time": time or datetime.now(timezone.utc).isoformat(),
        })
        self.next_id += 1

    def recall(self, query: str, k: int = 3) -> list[dict[str, Any]]:
        """At most k episodes that share a word with the query, best first."""
        queryWords = set(tokenize(query))
        results = []
        for episode in self.episodes:
            words = tokenize(episode["text"])
            score = len([w for w in queryWords if w in words])
            if score > 0:
                results.append({"score": score, "episode": episode})
        results.sort(key=lambda r: (r["score"], r["episode"]["id"]), reverse=True)
        return list(map(lambda r: r["episode"], results[0:k]))


# ---- Lesson 4 ----
# first match wins, like routes
STATEMENT_ROUTES = [
    {"pattern": r"^mitt namn är (.+)$", "key": "namn"},
    {"pattern": r"^jag gillar (.+)$", "key": "gillar"},
    {"pattern": r"^min favoritfärg är (.+)$", "key": "favoritfärg"},
    {"pattern": r"^jag bor i (.+)$", "key": "bor"},
]


def fact_in(statement: str) -> tuple[str, str] | None:
    """The (key, value) that one statement gives, or None."""
    cleaned = re.sub(r"[.!]+$", "", statement.strip()).strip()
    if cleaned.endswith("?"):
        return None

    for route in STATEMENT_ROUTES:
        match = re.match(route["pattern"], cleaned, re.IGNORECASE)
        if match:
            return (route["key"], match[1])

    # catch-all
    match = re.match(r"^(?:(?:min|mitt|mina) )?(.+?) är (.+)$", cleaned, re.IGNORECASE)
    if match:
        return (match[1].lower(), match[2])
    return None


QUESTION_MAP = {
    "vad heter jag": "namn",
    "vad gillar jag": "gillar",
    "vilken är min favoritfärg": "favoritfärg",
    "var bor jag": "bor",
}


def key_asked_by(question: str) -> str | None:
    """The key that a question asks for, or None."""
    cleaned = question.lower().replace("?", "").strip()
    if cleaned in QUESTION_MAP:
        return QUESTION_MAP[cleaned]
    match = re.match(r"^(?:vad|vilken|vilket) är (?:(?:min|mitt|mina) )?(.+)$", cleaned)
    return match[1] if match else None


Base = Memory


class Memory(Base):
    def consolidate(self) -> None:
        """Bring `self.facts` up to date with `self.episodes`."""
        # derived state, so just rebuild it like a reducer
        nextFacts = {}
        for episode in self.episodes:
            fact = fact_in(episode["text"])
            if not fact:
                continue
            key, value = fact
            nextFacts[key] = {
                "value": value,
                "session": episode["session"],
                "episode": episode["id"],
                "time": episode["time"],
            }
        self.facts = nextFacts

    def answer(self, question: str) -> str:
        """The fact, or else the text of the best episode, or else "vet inte" (don't know)."""
        key = key_asked_by(question)
        if key in self.facts:
            return self.facts[key]["value"]
        if key in QUESTION_MAP.values():
            return "vet inte"

        keywords = filter(lambda w: w not in STOP_WORDS, tokenize(question))
        hits = self.recall(" ".join(keywords), 1)
        if len(hits) > 0:
            return hits[0]["text"]
        return "vet inte"


# ---- Lesson 5 ----
Base = Memory


class Memory(Base):
    def forget(self, session: int) -> None:
        """Remove all that came from this session."""
        self.episodes = list(filter(lambda e: e["session"] != session, self.episodes))
        self.consolidate()  # re-render the facts


def test_forget(make_memory: Callable[[], Memory]) -> None:
    """Raise if the memory that `make_memory()` returns has a broken `forget`."""
    # arrange
    memory = make_memory()
    memory.remember(1, "Mitt namn är Astrid.")
    memory.remember(1, "Jag bor i Lund.")
    memory.remember(2, "Jag bor i Kiruna.")
    memory.consolidate()

    # act
    memory.forget(2)

    # assert
    assert all(e["session"] != 2 for e in memory.episodes), "should remove the episodes"
    assert all(f["session"] != 2 for f in memory.facts.values()), "should remove the facts"
    assert "kiruna" not in memory.answer("Var bor jag?").lower()
    assert len(memory.episodes) == 2, "should keep other sessions"
    assert "astrid" in memory.answer("Vad heter jag?").lower()

    memory.consolidate()
    assert "lund" in memory.answer("Var bor jag?").lower(), "should bring back the old value"

    # should not throw
    memory.forget(404)


# ---- Lesson 6 ----
def is_right(reply: str, ask: dict[str, Any]) -> bool:
    """Whether a reply is right for one ask: {"question", "expected", "wrong"}."""
    if ask["expected"] is None:
        return reply == "vet inte"

    def includes(value):
        # pad with spaces so only whole words match
        needle = " " + " ".join(tokenize(value)) + " "
        haystack = " " + " ".join(tokenize(reply)) + " "
        return needle in haystack

    return includes(ask["expected"]) and not any(map(includes, ask["wrong"]))


def evaluate(make_memory: Callable[[], Memory], script: list[dict[str, Any]]) -> dict[str, float]:
    """Play the script. Rate "accuracy_with_memory", "accuracy_without_memory", "abstention"."""
    memory = make_memory()
    withMemory = []
    withoutMemory = []
    abstained = []

    for step in script:
        fresh = make_memory()

        for ask in step["asks"]:
            ok = is_right(memory.answer(ask["question"]), ask)
            if ask["expected"] is None:
                abstained.append(ok)
            else:
                withMemory.append(ok)
                withoutMemory.append(is_right(fresh.answer(ask["question"]), ask))

        for m in [memory, fresh]:
            for text in step["says"]:
                m.remember(step["session"], text)
            for sessionId in step["forgets"]:
                m.forget(sessionId)
            m.consolidate()

    def rate(results):
        return sum(results) / len(results) if len(results) > 0 else 0.0

    return {
        "accuracy_with_memory": rate(withMemory),
        "accuracy_without_memory": rate(withoutMemory),
        "abstention": rate(abstained),
    }
