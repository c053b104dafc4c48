# GIVEN

# Lesson 1
from typing import Any


class RecordStore:
    def __init__(self) -> None:
        self.records: list[dict[str, Any]] = []

    def add(self, user: str, key: str, value: Any, version: int, expires: float) -> None:
        """Keep one more record."""
        record = {"user": user, "key": key, "value": value, "version": version, "expires": expires}
        self.records.append(record)

    def recall(self, user: str, key: str, now: float) -> Any:
        """The value that holds for this user and key at the time `now`, or None."""
        live = []
        for record in self.records:
            if record["user"] == user and record["key"] == key:
                if record["expires"] > now:
                    live.append(record)
        if len(live) == 0:
            return None
        best = live[0]
        for record in live:
            if record["version"] > best["version"]:
                best = record
        return best["value"]

    def delete(self, user: str, key: str) -> None:
        """Remove every version of this user's key."""
        keep = []
        for record in self.records:
            if record["user"] == user and record["key"] == key:
                continue
            keep.append(record)
        self.records = keep


from collections.abc import Callable


def test_delete(make_store: Callable[[], RecordStore]) -> None:
    """Raise if the store that `make_store()` returns has a broken `delete`."""
    store = make_store()
    store.add("alex", "language", "English", 1, 10)
    store.add("alex", "language", "French", 2, 20)
    store.add("alex", "city", "Paris", 1, 20)
    store.add("blair", "language", "Spanish", 3, 30)
    store.delete("alex", "language")
    assert store.recall("alex", "language", 12) == None
    assert store.recall("alex", "city", 12) == "Paris"
    assert store.recall("blair", "language", 12) == "Spanish"
    # this should not crash
    store.delete("alex", "age")


# Lesson 2
def answer(store: dict[str, Any], question: str) -> str:
    """Say what the dict holds under the key `question`, or that it holds nothing."""
    if question in store:
        return question + " = " + str(store[question])
    else:
        return "I do not have " + question + " saved."


def answer_for(store: RecordStore, user: str, key: str, now: float) -> str:
    """The same two sentences, for one user of a RecordStore."""
    value = store.recall(user, key, now)
    if value == None:
        return "I do not have " + key + " saved."
    else:
        return key + " = " + str(value)


# Lesson 3
import re
import string
import unicodedata


def tokenize(text: str) -> list[str]:
    """The words of a text, in lower case and without punctuation."""
    text = text.lower()
    for mark in string.punctuation:
        text = text.replace(mark, " ")
    return text.split()


from datetime import datetime, timezone
from rank_bm25 import BM25Plus


class Memory:
    def __init__(self) -> None:
        self.episodes: list[dict[str, Any]] = []  # {"id", "session", "text", "time"}
        self.facts: dict[str, dict[str, Any]] = {}  # key -> {"value", "session", "episode", "time"}
        self.next_id = 1

    def remember(self, session: int, text: str, time: str | None = None) -> None:
        """Keep what was said as a new episode."""
        if time == None:
            time = datetime.now(timezone.utc).isoformat()
        episode = {"id": self.next_id, "session": session, "text": text, "time": time}
        self.episodes.append(episode)
        self.next_id = self.next_id + 1

    def recall(self, query: str, k: int = 3) -> list[dict[str, Any]]:
        """At most k episodes that share a word with the query, best first."""
        scores = []
        for episode in self.episodes:
            shared = []
            for word in tokenize(query):
                if word in tokenize(episode["text"]) and word not in shared:
                    shared.append(word)
            if len(shared) > 0:
                scores.append([len(shared), episode["id"], episode])
        scores.sort(reverse=True)
        result = []
        for row in scores:
            result.append(row[2])
        return result[:k]


# 3.3 stretch, skipped


# Lesson 4
def fact_in(statement: str) -> tuple[str, str] | None:
    """The (key, value) that one statement gives, or None."""
    s = statement.lower().strip()
    s = s.rstrip(".!")
    if s.startswith("mitt namn är "):
        return ("namn", s.replace("mitt namn är ", ""))
    elif s.startswith("jag gillar "):
        return ("gillar", s.replace("jag gillar ", ""))
    elif s.startswith("min favoritfärg är "):
        return ("favoritfärg", s.replace("min favoritfärg är ", ""))
    elif s.startswith("jag bor i "):
        return ("bor", s.replace("jag bor i ", ""))
    elif " är " in s:
        parts = s.split(" är ", 1)
        words = parts[0].split()
        if words[0] in ["min", "mitt", "mina"]:
            words = words[1:]
        return (" ".join(words), parts[1])
    else:
        return None


def key_asked_by(question: str) -> str | None:
    """The key that a question asks for, or None."""
    q = question.lower().replace("?", "").strip()
    if q == "vad heter jag":
        return "namn"
    elif q == "vad gillar jag":
        return "gillar"
    elif q == "vilken är min favoritfärg":
        return "favoritfärg"
    elif q == "var bor jag":
        return "bor"
    elif q.startswith("vad är ") or q.startswith("vilken är ") or q.startswith("vilket är "):
        words = q.split()[2:]
        if words[0] in ["min", "mitt", "mina"]:
            words = words[1:]
        return " ".join(words)
    else:
        return None


Base = Memory


class Memory(Base):
    def consolidate(self) -> None:
        """Bring `self.facts` up to date with `self.episodes`."""
        # the episodes are in order so the newest one overwrites
        for episode in self.episodes:
            fact = fact_in(episode["text"])
            if fact != None:
                self.facts[fact[0]] = {
                    "value": fact[1],
                    "session": episode["session"],
                    "episode": episode["id"],
                    "time": episode["time"],
                }

    def answer(self, question: str) -> str:
        """The fact, or else the text of the best episode, or else "vet inte" (don't know)."""
        key = key_asked_by(question)
        if key in self.facts:
            return self.facts[key]["value"]
        if key in ["namn", "gillar", "favoritfärg", "bor"]:
            return "vet inte"
        words = []
        for word in tokenize(question):
            if word not in STOP_WORDS:
                words.append(word)
        found = self.recall(" ".join(words))
        if len(found) > 0:
            return found[0]["text"]
        return "vet inte"


# 4.3 stretch, skipped


# Lesson 5
Base = Memory


class Memory(Base):
    def forget(self, session: int) -> None:
        """Remove all that came from this session."""
        keep_episodes = []
        for episode in self.episodes:
            if episode["session"] != session:
                keep_episodes.append(episode)
        self.episodes = keep_episodes

        keep_facts = {}
        for key in self.facts:
            if self.facts[key]["session"] != session:
                keep_facts[key] = self.facts[key]
        self.facts = keep_facts


def test_forget(make_memory: Callable[[], Memory]) -> None:
    """Raise if the memory that `make_memory()` returns has a broken `forget`."""
    m = make_memory()
    m.remember(1, "Mitt namn är Astrid.")
    m.remember(2, "Jag bor i Kiruna.")
    m.consolidate()
    m.forget(2)
    # session 2 is gone
    assert "bor" not in m.facts
    assert len(m.recall("Kiruna")) == 0
    # session 1 is still there
    assert len(m.episodes) == 1
    assert "astrid" in m.answer("Vad heter jag?").lower()
    # this should not crash
    m.forget(99)


# 5.3 stretch, skipped


# Lesson 6
def is_right(reply: str, ask: dict[str, Any]) -> bool:
    """Whether a reply is right for one ask: {"question", "expected", "wrong"}."""
    if ask["expected"] == None:
        return reply == "vet inte"
    # spaces around so only whole words match
    text = " " + " ".join(tokenize(reply)) + " "
    for wrong in ask["wrong"]:
        if " " + " ".join(tokenize(wrong)) + " " in text:
            return False
    if " " + " ".join(tokenize(ask["expected"])) + " " in text:
        return True
    return False


def mean(scores):
    if len(scores) == 0:
        return 0.0
    return sum(scores) / len(scores)


def evaluate(make_memory: Callable[[], Memory], script: list[dict[str, Any]]) -> dict[str, float]:
    """Play the script. Rate "accuracy_with_memory", "accuracy_without_memory", "abstention"."""
    memory = make_memory()
    with_scores = []
    without_scores = []
    abstain_scores = []
    for s in script:
        control = make_memory()  # control condition, new every session
        for ask in s["asks"]:
            reply = memory.answer(ask["question"])
            if ask["expected"] == None:
                abstain_scores.append(is_right(reply, ask))
            else:
                with_scores.append(is_right(reply, ask))
                without_scores.append(is_right(control.answer(ask["question"]), ask))
        for text in s["says"]:
            memory.remember(s["session"], text)
        for number in s["forgets"]:
            memory.forget(number)
        memory.consolidate()
    return {
        "accuracy_with_memory": mean(with_scores),
        "accuracy_without_memory": mean(without_scores),
        "abstention": mean(abstain_scores),
    }
