# GIVEN

from collections.abc import Callable
from datetime import datetime, timezone
from typing import Any


# Lesson 1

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
        for r in self.records:
            if r["user"] == user and r["key"] == key and r["expires"] > now:
                if best is None or r["version"] > best["version"]:
                    best = r
        if best is None:
            return None
        return best["value"]

    def delete(self, user: str, key: str) -> None:
        """Remove every version of this user's key."""
        keep = []
        for r in self.records:
            if r["user"] != user or r["key"] != key:
                keep.append(r)
        self.records = keep


def test_delete(make_store: Callable[[], RecordStore]) -> None:
    """Raise if the store that `make_store()` returns has a broken `delete`."""
    store = make_store()
    store.add("alex", "language", "English", 1, 100)
    store.add("alex", "language", "French", 2, 100)
    store.add("alex", "city", "Paris", 1, 100)
    store.add("blair", "language", "Spanish", 1, 100)
    store.delete("alex", "language")
    assert store.recall("alex", "language", 5) is None
    assert store.recall("alex", "city", 5) == "Paris"
    assert store.recall("blair", "language", 5) == "Spanish"
    # this should not crash
    store.delete("alex", "pizza")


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
    if value is None:
        return "I do not have " + key + " saved."
    else:
        return key + " = " + str(value)


# Lesson 3

def tokenize(text: str) -> list[str]:
    """The words of a text, in lower case and without punctuation."""
    clean = ""
    for ch in text.lower():
        if ch.isalnum():
            clean = clean + ch
        else:
            clean = clean + " "
    return clean.split()


class Memory:
    def __init__(self) -> None:
        self.episodes: list[dict[str, Any]] = []  # {"id", "session", "text", "time"}
        self.facts: dict[str, dict[str, Any]] = {}  # key -> {"value", "session", "episode", "time"}
        self.next_id = 1

    def remember(self, session: int, text: str, time: str | None = None) -> None:
        """Keep what was said as a new episode."""
        if time is None:
            time = datetime.now(timezone.utc).isoformat()
        self.episodes.append({"id": self.next_id, "session": session, "text": text, "time": time})
        self.next_id += 1

    def recall(self, query: str, k: int = 3) -> list[dict[str, Any]]:
        """At most k episodes that share a word with the query, best first."""
        query_words = []
        for word in tokenize(query):
            if word not in query_words:
                query_words.append(word)

        matches = []
        for ep in self.episodes:
            words = tokenize(ep["text"])
            score = 0
            for word in query_words:
                if word in words:
                    score += 1
            if score > 0:
                matches.append([score, ep["id"], ep])

        # sorts on score first and then on id
        matches.sort(reverse=True)
        result = []
        for m in matches[:k]:
            result.append(m[2])
        return result


# Lesson 4

def fact_in(statement: str) -> tuple[str, str] | None:
    """The (key, value) that one statement gives, or None."""
    s = statement.lower().strip().rstrip(".!").strip()
    if s.startswith("mitt namn är "):
        return ("namn", s[len("mitt namn är "):])
    if s.startswith("jag gillar "):
        return ("gillar", s[len("jag gillar "):])
    if s.startswith("min favoritfärg är "):
        return ("favoritfärg", s[len("min favoritfärg är "):])
    if s.startswith("jag bor i "):
        return ("bor", s[len("jag bor i "):])
    if " är " in s:
        parts = s.split(" är ", 1)
        words = parts[0].split()
        if len(words) > 1 and words[0] in ["min", "mitt", "mina"]:
            words = words[1:]
        return (" ".join(words), parts[1])
    return None


def key_asked_by(question: str) -> str | None:
    """The key that a question asks for, or None."""
    q = question.lower().replace("?", "").strip()
    if q == "vad heter jag":
        return "namn"
    if q == "vad gillar jag":
        return "gillar"
    if q == "vilken är min favoritfärg":
        return "favoritfärg"
    if q == "var bor jag":
        return "bor"
    words = q.split()
    if len(words) > 2 and words[0] in ["vad", "vilken", "vilket"] and words[1] == "är":
        words = words[2:]
        if len(words) > 1 and words[0] in ["min", "mitt", "mina"]:
            words = words[1:]
        return " ".join(words)
    return None


Base = Memory


class Memory(Base):
    def consolidate(self) -> None:
        """Bring `self.facts` up to date with `self.episodes`."""
        self.facts = {}
        # the newest episode is last in the list so it overwrites the old ones
        for ep in self.episodes:
            fact = fact_in(ep["text"])
            if fact is not None:
                self.facts[fact[0]] = {
                    "value": fact[1],
                    "session": ep["session"],
                    "episode": ep["id"],
                    "time": ep["time"],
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


# Lesson 5

Base = Memory


class Memory(Base):
    def forget(self, session: int) -> None:
        """Remove all that came from this session."""
        episodes = []
        for ep in self.episodes:
            if ep["session"] != session:
                episodes.append(ep)
        self.episodes = episodes

        facts = {}
        for key in self.facts:
            if self.facts[key]["session"] != session:
                facts[key] = self.facts[key]
        self.facts = facts


def test_forget(make_memory: Callable[[], Memory]) -> None:
    """Raise if the memory that `make_memory()` returns has a broken `forget`."""
    m = make_memory()
    m.remember(1, "Mitt namn är Astrid.")
    m.remember(1, "Jag bor i Lund.")
    m.remember(2, "Jag bor i Kiruna.")
    m.remember(3, "Jag gillar kaffe.")
    m.consolidate()
    m.forget(2)

    # session 2 is gone
    for ep in m.episodes:
        assert ep["session"] != 2
    for key in m.facts:
        assert m.facts[key]["session"] != 2
    assert "kiruna" not in m.answer("Var bor jag?").lower()

    # the others are still there
    assert len(m.episodes) == 3
    assert "astrid" in m.answer("Vad heter jag?").lower()
    assert "kaffe" in m.answer("Vad gillar jag?").lower()

    m.consolidate()
    assert "lund" in m.answer("Var bor jag?").lower()

    # this should not crash
    m.forget(99)


# Lesson 6

def has_words(reply, value):
    # spaces around both so that only whole words match
    big = " " + " ".join(tokenize(reply)) + " "
    small = " " + " ".join(tokenize(value)) + " "
    return small in big


def is_right(reply: str, ask: dict[str, Any]) -> bool:
    """Whether a reply is right for one ask: {"question", "expected", "wrong"}."""
    if ask["expected"] is None:
        return reply == "vet inte"
    for wrong in ask["wrong"]:
        if has_words(reply, wrong):
            return False
    return has_words(reply, ask["expected"])


def evaluate(make_memory: Callable[[], Memory], script: list[dict[str, Any]]) -> dict[str, float]:
    """Play the script. Rate "accuracy_with_memory", "accuracy_without_memory", "abstention"."""
    memory = make_memory()
    right_with = 0
    right_without = 0
    right_no_answer = 0
    total = 0
    total_no_answer = 0

    for s in script:
        empty = make_memory()
        for ask in s["asks"]:
            reply = memory.answer(ask["question"])
            if ask["expected"] is None:
                total_no_answer += 1
                if is_right(reply, ask):
                    right_no_answer += 1
            else:
                total += 1
                if is_right(reply, ask):
                    right_with += 1
                if is_right(empty.answer(ask["question"]), ask):
                    right_without += 1
        for text in s["says"]:
            memory.remember(s["session"], text)
        for number in s["forgets"]:
            memory.forget(number)
        memory.consolidate()

    result = {"accuracy_with_memory": 0.0, "accuracy_without_memory": 0.0, "abstention": 0.0}
    if total > 0:
        result["accuracy_with_memory"] = right_with / total
        result["accuracy_without_memory"] = right_without / total
    if total_no_answer > 0:
        result["abstention"] = right_no_answer / total_no_answer
    return result
