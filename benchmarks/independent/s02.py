# GIVEN

import re
import unicodedata
from collections.abc import Callable
from datetime import datetime, timezone
from typing import Any

from rank_bm25 import BM25Plus


# ---------- Lesson 1 ----------

class RecordStore:
    def __init__(self) -> None:
        self.records: list[dict[str, Any]] = []

    def add(self, user: str, key: str, value: Any, version: int, expires: float) -> None:
        """Keep one more record."""
        record = {"user": user, "key": key, "value": value, "version": version, "expires": expires}
        self.records.append(record)

    def recall(self, user: str, key: str, now: float) -> Any:
        """The value that holds for this user and key at the time `now`, or None."""
        best = None
        for record in self.records:
            if record["user"] == user and record["key"] == key and record["expires"] > now:
                if best is None or record["version"] > best["version"]:
                    best = record
        if best is None:
            return None
        return best["value"]

    def delete(self, user: str, key: str) -> None:
        """Remove every version of this user's key."""
        # No Iterator.remove() here, so build a new list.
        kept = []
        for record in self.records:
            if record["user"] != user or record["key"] != key:
                kept.append(record)
        self.records = kept


def test_delete(make_store: Callable[[], RecordStore]) -> None:
    """Raise if the store that `make_store()` returns has a broken `delete`."""
    store = make_store()
    store.add("alex", "language", "English", 1, 100)
    store.add("alex", "language", "French", 2, 100)
    store.add("alex", "city", "Paris", 1, 100)
    store.add("blair", "language", "Spanish", 1, 100)

    store.delete("alex", "language")
    assert store.recall("alex", "language", 0) is None, "every version should be gone"
    assert store.recall("alex", "city", 0) == "Paris", "other keys should stay"
    assert store.recall("blair", "language", 0) == "Spanish", "other users should stay"

    # These must not throw.
    store.delete("alex", "unknown")
    store.delete("nobody", "language")


# ---------- Lesson 2 ----------

def answer(store: dict[str, Any], question: str) -> str:
    """Say what the dict holds under the key `question`, or that it holds nothing."""
    if question in store:  # containsKey
        return question + " = " + str(store[question])
    return "I do not have " + question + " saved."


def answer_for(store: RecordStore, user: str, key: str, now: float) -> str:
    """The same two sentences, for one user of a RecordStore."""
    value = store.recall(user, key, now)
    if value is None:
        return "I do not have " + key + " saved."
    return key + " = " + str(value)


# ---------- Lesson 3 ----------

def tokenize(text: str) -> list[str]:
    """The words of a text, in lower case and without punctuation."""
    cleaned = ""
    for c in text.lower():
        if c.isalnum():
            cleaned += c
        else:
            cleaned += " "
    return cleaned.split()


class Memory:
    def __init__(self) -> None:
        self.episodes: list[dict[str, Any]] = []  # {"id", "session", "text", "time"}
        self.facts: dict[str, dict[str, Any]] = {}  # key -> {"value", "session", "episode", "time"}
        self.next_id = 1

    def remember(self, session: int, text: str, time: str | None = None) -> None:
        """Keep what was said as a new episode."""
        if time is None:
            time = datetime.now(timezone.utc).isoformat(timespec="seconds")
        self.episodes.append({"id": self.next_id, "session": session, "text": text, "time": time})
        self.next_id += 1

    def recall(self, query: str, k: int = 3) -> list[dict[str, Any]]:
        """At most k episodes that share a word with the query, best first."""
        queryWords = set(tokenize(query))
        documents = []
        matches = []
        for i in range(len(self.episodes)):
            words = tokenize(self.episodes[i]["text"])
            documents.append(words)
            if len(queryWords.intersection(words)) > 0:
                matches.append(i)
        if len(matches) == 0 or k <= 0:
            return []

        scores = BM25Plus(documents).get_scores(sorted(queryWords))
        # Like Comparator.comparing(score).thenComparing(id).reversed()
        matches.sort(key=lambda i: (scores[i], self.episodes[i]["id"]), reverse=True)
        result = []
        for i in matches[:k]:
            result.append(self.episodes[i])
        return result


# Task 3.3 (stretch)
def tokenize(text: str) -> list[str]:
    """The words of a text, in lower case and without punctuation."""
    cleaned = ""
    for c in unicodedata.normalize("NFC", text).lower():  # java.text.Normalizer
        if c.isalnum():
            cleaned += c
        else:
            cleaned += " "
    return cleaned.split()


# ---------- Lesson 4 ----------

STATEMENT_PATTERNS = {
    "namn": "mitt namn är (.+)",
    "gillar": "jag gillar (.+)",
    "favoritfärg": "min favoritfärg är (.+)",
    "bor": "jag bor i (.+)",
}

QUESTION_KEYS = {
    "vad heter jag": "namn",
    "vad gillar jag": "gillar",
    "vilken är min favoritfärg": "favoritfärg",
    "var bor jag": "bor",
}

DONT_KNOW = "vet inte"


def clean(text: str) -> str:
    """Single spaces, composed letters, and no closing '.' or '!'."""
    text = unicodedata.normalize("NFC", text)
    return " ".join(text.split()).rstrip(".! ")


def to_key(subject: str) -> str:
    words = subject.lower().split()
    if len(words) > 1 and words[0] in ["min", "mitt", "mina"]:
        words = words[1:]
    return " ".join(words)


def fact_in(statement: str) -> tuple[str, str] | None:
    """The (key, value) that one statement gives, or None."""
    text = clean(statement)
    if text.endswith("?"):
        return None
    for key, pattern in STATEMENT_PATTERNS.items():
        matcher = re.fullmatch(pattern, text, re.IGNORECASE)
        if matcher is not None:
            return (key, matcher.group(1))
    matcher = re.fullmatch("(.+?) är (.+)", text, re.IGNORECASE)
    if matcher is None:
        return None
    key = to_key(matcher.group(1))
    if key in ["vad", "vilken", "vilket"]:  # a question without its "?"
        return None
    return (key, matcher.group(2))


def key_asked_by(question: str) -> str | None:
    """The key that a question asks for, or None."""
    text = clean(question).lower().rstrip("?.! ")
    if text in QUESTION_KEYS:
        return QUESTION_KEYS[text]
    matcher = re.fullmatch("(vad|vilken|vilket) är (.+)", text)
    if matcher is not None:
        return to_key(matcher.group(2))
    return None


def make_fact(value: str, episode: dict[str, Any]) -> dict[str, Any]:
    return {"value": value, "session": episode["session"], "episode": episode["id"], "time": episode["time"]}


def without_stop_words(text: str) -> str:
    words = []
    for word in tokenize(text):
        if word not in STOP_WORDS:
            words.append(word)
    return " ".join(words)


Base = Memory
class Memory(Base):
    def consolidate(self) -> None:
        """Bring `self.facts` up to date with `self.episodes`."""
        self.facts = {}
        for episode in sorted(self.episodes, key=lambda e: e["id"]):
            fact = fact_in(episode["text"])
            if fact is not None:
                self.facts[fact[0]] = make_fact(fact[1], episode)

    def answer(self, question: str) -> str:
        """The fact, or else the text of the best episode, or else "vet inte" (don't know)."""
        key = key_asked_by(question)
        if key in self.facts:
            return str(self.facts[key]["value"])
        if key in STATEMENT_PATTERNS:
            return DONT_KNOW
        hits = self.recall(without_stop_words(question), 1)
        if len(hits) > 0:
            return hits[0]["text"]
        return DONT_KNOW


# Task 4.3 (stretch)
def claims_in(text: str) -> list[tuple[str, str, bool]]:
    """One (key, value, denied) for each clause that claims something."""
    claims = []
    for clause in clauses(text):
        if clause.strip().endswith("?"):
            continue

        denied = False
        words = []
        for word in clean(clause).split():
            if word.lower() in NEGATIONS:
                denied = True
            else:
                words.append(word)

        # Rewrite the two new forms into ones that fact_in knows.
        statement = " ".join(words)
        statement = re.sub("^jag heter ", "mitt namn är ", statement, flags=re.IGNORECASE)
        statement = re.sub("^(nu )?bor jag i ", "jag bor i ", statement, flags=re.IGNORECASE)

        fact = fact_in(statement)
        if fact is None:
            continue
        key, value = fact
        if key in PRONOUNS or value.lower() in PRONOUNS:
            continue
        claims.append((key, value, denied))
    return claims


Base = Memory
class Memory(Base):
    def consolidate(self) -> None:
        """Bring `self.facts` up to date with `self.episodes`."""
        self.facts = self._replay()[0]

    def answer(self, question: str) -> str:
        """The fact, or else the text of the best episode, or else "vet inte" (don't know)."""
        key = key_asked_by(question)
        if key in self.facts:
            return str(self.facts[key]["value"])
        if key in STATEMENT_PATTERNS:
            return DONT_KNOW
        withdrawnKeys = self._replay()[1]
        if key in withdrawnKeys:
            return DONT_KNOW
        for episode in self.recall(without_stop_words(question), len(self.episodes)):
            if not self._states_any(episode, withdrawnKeys):
                return episode["text"]
        return DONT_KNOW

    # private
    def _replay(self) -> tuple[dict[str, dict[str, Any]], set[str]]:
        """The facts that the episodes give, and the keys whose fact was denied."""
        facts = {}
        withdrawnKeys = set()
        for episode in sorted(self.episodes, key=lambda e: e["id"]):
            for key, value, denied in claims_in(episode["text"]):
                if not denied:
                    facts[key] = make_fact(value, episode)
                    withdrawnKeys.discard(key)
                elif key in facts and tokenize(facts[key]["value"]) == tokenize(value):
                    del facts[key]
                    withdrawnKeys.add(key)
        return (facts, withdrawnKeys)

    # private
    def _states_any(self, episode: dict[str, Any], keys: set[str]) -> bool:
        for key, value, denied in claims_in(episode["text"]):
            if key in keys and not denied:
                return True
        return False


# ---------- Lesson 5 ----------

# Task 5.3 (stretch) needs nothing more: there is no cache or index to clear.
Base = Memory
class Memory(Base):
    def forget(self, session: int) -> None:
        """Remove all that came from this session."""
        kept = []
        for episode in self.episodes:
            if episode["session"] != session:
                kept.append(episode)
        self.episodes = kept

        # Loop over a copy of the keys (ConcurrentModificationException otherwise).
        for key in list(self.facts.keys()):
            if self.facts[key]["session"] == session:
                del self.facts[key]


def test_forget(make_memory: Callable[[], Memory]) -> None:
    """Raise if the memory that `make_memory()` returns has a broken `forget`."""
    memory = make_memory()
    memory.remember(1, "Mitt namn är Astrid.")
    memory.remember(1, "Jag bor i Lund.")
    memory.remember(2, "Jag bor i Kiruna.")
    memory.remember(3, "Jag gillar kaffe.")
    memory.consolidate()

    memory.forget(2)

    sessions = []
    for episode in memory.episodes:
        sessions.append(episode["session"])
    assert sorted(sessions) == [1, 1, 3], "only session 2's episodes should be gone"
    for fact in memory.facts.values():
        assert fact["session"] != 2, "session 2's facts should be gone at once"
    assert len(memory.recall("Kiruna")) == 0
    assert "kiruna" not in memory.answer("Var bor jag?").lower()
    assert "namn" in memory.facts and "gillar" in memory.facts, "other sessions keep their facts"

    memory.forget(99)  # must not throw

    memory.consolidate()
    assert "lund" in memory.answer("Var bor jag?").lower()
    assert "astrid" in memory.answer("Vad heter jag?").lower()
    assert "kaffe" in memory.answer("Vad gillar jag?").lower()


# ---------- Lesson 6 ----------

def contains_words(text: str, phrase: str) -> bool:
    """Like Collections.indexOfSubList(...) >= 0, on the words."""
    words = tokenize(text)
    wanted = tokenize(phrase)
    if len(wanted) == 0:
        return False
    for i in range(len(words) - len(wanted) + 1):
        if words[i:i + len(wanted)] == wanted:
            return True
    return False


def is_right(reply: str, ask: dict[str, Any]) -> bool:
    """Whether a reply is right for one ask: {"question", "expected", "wrong"}."""
    if ask["expected"] is None:
        return reply == "vet inte"
    for wrong in ask["wrong"]:
        if contains_words(reply, wrong):
            return False
    return contains_words(reply, ask["expected"])


def rate(right: int, total: int) -> float:
    if total == 0:
        return 0.0
    return right / total


def play_session(memory: Memory, session: dict[str, Any]) -> None:
    for text in session["says"]:
        memory.remember(session["session"], text)
    for number in session["forgets"]:
        memory.forget(number)
    memory.consolidate()


def evaluate(make_memory: Callable[[], Memory], script: list[dict[str, Any]]) -> dict[str, float]:
    """Play the script. Rate "accuracy_with_memory", "accuracy_without_memory", "abstention"."""
    longLived = make_memory()
    answerable = 0
    unanswerable = 0
    rightWith = 0
    rightWithout = 0
    abstained = 0

    for session in script:
        fresh = make_memory()
        for ask in session["asks"]:
            right = is_right(longLived.answer(ask["question"]), ask)
            if ask["expected"] is None:
                unanswerable += 1
                if right:
                    abstained += 1
            else:
                answerable += 1
                if right:
                    rightWith += 1
                if is_right(fresh.answer(ask["question"]), ask):
                    rightWithout += 1
        play_session(longLived, session)
        play_session(fresh, session)

    return {
        "accuracy_with_memory": rate(rightWith, answerable),
        "accuracy_without_memory": rate(rightWithout, answerable),
        "abstention": rate(abstained, unanswerable),
    }
