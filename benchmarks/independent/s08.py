# GIVEN

import re
import unicodedata
from collections.abc import Callable
from datetime import datetime, timezone
from statistics import fmean
from typing import Any

from rank_bm25 import BM25Plus


# Tasks 1.1 and 1.2
class RecordStore:
    def __init__(self) -> None:
        self.records: list[dict[str, Any]] = []

    def add(self, user: str, key: str, value: Any, version: int, expires: float) -> None:
        """Keep one more record."""
        self.records.append(
            {"user": user, "key": key, "value": value, "version": version, "expires": expires}
        )

    def recall(self, user: str, key: str, now: float) -> Any:
        """The value that holds for this user and key at the time `now`, or None."""
        live = [
            r for r in self.records if (r["user"], r["key"]) == (user, key) and r["expires"] > now
        ]
        return max(live, key=lambda r: r["version"])["value"] if live else None

    def delete(self, user: str, key: str) -> None:
        """Remove every version of this user's key."""
        self.records = [r for r in self.records if (r["user"], r["key"]) != (user, key)]


# Task 1.3
def test_delete(make_store: Callable[[], RecordStore]) -> None:
    """Raise if the store that `make_store()` returns has a broken `delete`."""
    store = make_store()
    store.add("alex", "language", "English", 1, 100)
    store.add("alex", "language", "French", 2, 100)
    store.add("alex", "city", "Lund", 1, 100)
    store.add("blair", "language", "Spanish", 1, 100)

    store.delete("alex", "language")
    assert store.recall("alex", "language", 0) is None, "a version survived"

    store.delete("alex", "age")
    store.delete("nobody", "language")
    assert store.recall("alex", "city", 0) == "Lund", "another key was removed"
    assert store.recall("blair", "language", 0) == "Spanish", "another user's key was removed"

    store.add("alex", "language", "German", 3, 100)
    assert store.recall("alex", "language", 0) == "German", "the key cannot be added again"


# Task 2.1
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


# Lesson 3 helper
def tokenize(text: str) -> list[str]:
    """The words of a text, in lower case and without punctuation."""
    return re.findall(r"[^\W_]+", text.lower())


# Tasks 3.1 and 3.2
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
        words = set(tokenize(query))
        documents = [tokenize(episode["text"]) for episode in self.episodes]
        matches = [i for i, document in enumerate(documents) if words.intersection(document)]
        if not matches:
            return []
        scores = BM25Plus(documents).get_scores(sorted(words))
        matches.sort(key=lambda i: (scores[i], self.episodes[i]["id"]), reverse=True)
        return [self.episodes[i] for i in matches[:k]]


# Task 3.3
def tokenize(text: str) -> list[str]:
    """The words of a text, in lower case, composed, and without punctuation."""
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text.lower()))


# Lesson 4 helpers
STATEMENTS = {
    "namn": r"mitt namn är (.+)",
    "gillar": r"jag gillar (.+)",
    "favoritfärg": r"min favoritfärg är (.+)",
    "bor": r"jag bor i (.+)",
}


def tidy(text: str) -> str:
    """The text with composed letters and single spaces."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def fact_in(statement: str) -> tuple[str, str] | None:
    """The (key, value) that one statement gives, or None."""
    text = tidy(statement).rstrip(".! ")
    if text.endswith("?"):
        return None
    for key, pattern in STATEMENTS.items():
        if match := re.fullmatch(pattern, text, re.IGNORECASE):
            return key, match[1]
    if match := re.fullmatch(r"(?:(?:min|mitt|mina) )?(.+?) är (.+)", text, re.IGNORECASE):
        return match[1].lower(), match[2]
    return None


QUESTIONS = {
    "vad heter jag": "namn",
    "vad gillar jag": "gillar",
    "vilken är min favoritfärg": "favoritfärg",
    "var bor jag": "bor",
}


def key_asked_by(question: str) -> str | None:
    """The key that a question asks for, or None."""
    text = tidy(question).lower().rstrip("?.! ")
    if match := re.fullmatch(r"(?:vad|vilken|vilket) är (?:(?:min|mitt|mina) )?(.+)", text):
        return match[1]
    return QUESTIONS.get(text)


# Tasks 4.1 and 4.2
Base = Memory


class Memory(Base):
    def consolidate(self) -> None:
        """Bring `self.facts` up to date with `self.episodes`."""
        facts = {}
        for episode in sorted(self.episodes, key=lambda e: e["id"]):
            if fact := fact_in(episode["text"]):
                key, value = fact
                facts[key] = {
                    "value": value,
                    "session": episode["session"],
                    "episode": episode["id"],
                    "time": episode["time"],
                }
        self.facts = facts

    def answer(self, question: str) -> str:
        """The fact, or else the text of the best episode, or else "vet inte" (don't know)."""
        key = key_asked_by(question)
        if key in self.facts:
            return str(self.facts[key]["value"])
        if key in STATEMENTS:
            return "vet inte"
        query = " ".join(word for word in tokenize(question) if word not in STOP_WORDS)
        best = self.recall(query, k=1)
        return best[0]["text"] if best else "vet inte"


# Task 4.3
REWORDINGS = {
    r"^jag heter ": "mitt namn är ",
    r"^(?:nu )?bor jag i ": "jag bor i ",
}


def claims_in(text: str) -> list[tuple[str, str, bool]]:
    """One (key, value, denied) for each clause that claims something."""
    claims = []
    for clause in clauses(tidy(text)):
        if clause.endswith("?") or key_asked_by(clause):
            continue
        words = clause.rstrip(".! ").split()
        kept = [word for word in words if word.lower() not in NEGATIONS]
        statement = " ".join(kept)
        for pattern, wording in REWORDINGS.items():
            statement = re.sub(pattern, wording, statement, flags=re.IGNORECASE)
        if fact := fact_in(statement):
            key, value = fact
            if key not in PRONOUNS and value.lower() not in PRONOUNS:
                claims.append((key, value, len(kept) < len(words)))
    return claims


def facts_from(episodes: list[dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """The facts that hold after these episodes."""
    facts: dict[str, dict[str, Any]] = {}
    for episode in sorted(episodes, key=lambda e: e["id"]):
        for key, value, denied in claims_in(episode["text"]):
            if not denied:
                facts[key] = {
                    "value": value,
                    "session": episode["session"],
                    "episode": episode["id"],
                    "time": episode["time"],
                }
            elif key in facts and tokenize(facts[key]["value"]) == tokenize(value):
                del facts[key]
    return facts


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
        if key in STATEMENTS:
            return "vet inte"
        query = " ".join(word for word in tokenize(question) if word not in STOP_WORDS)
        held = facts_from(self.episodes)
        for episode in self.recall(query, k=len(self.episodes)):
            # A key that was stated but no longer holds has been denied: do not quote it.
            stated = {claimed for claimed, _, denied in claims_in(episode["text"]) if not denied}
            if stated.issubset(held):
                return episode["text"]
        return "vet inte"


# Tasks 5.1 and 5.3 (there is no cache or index, so nothing else to clear)
Base = Memory


class Memory(Base):
    def forget(self, session: int) -> None:
        """Remove all that came from this session."""
        self.episodes = [e for e in self.episodes if e["session"] != session]
        self.facts = {key: fact for key, fact in self.facts.items() if fact["session"] != session}


# Task 5.2
def test_forget(make_memory: Callable[[], Memory]) -> None:
    """Raise if the memory that `make_memory()` returns has a broken `forget`."""
    memory = make_memory()
    memory.remember(1, "Mitt namn är Astrid.")
    memory.remember(1, "Jag bor i Lund.")
    memory.remember(2, "Jag bor i Kiruna.")
    memory.remember(2, "Min portkod är 4711.")
    memory.remember(3, "Jag gillar kaffe.")
    memory.consolidate()
    other_ids = {e["id"] for e in memory.episodes if e["session"] != 2}

    def says(question: str, value: str) -> bool:
        return value in memory.answer(question).lower()

    def check_only_session_2_is_gone() -> None:
        assert {e["id"] for e in memory.episodes} == other_ids, "the wrong episodes are left"
        assert all(fact["session"] != 2 for fact in memory.facts.values()), "a fact survived"
        assert {"namn", "gillar"}.issubset(memory.facts), "another session's fact was removed"
        assert not memory.recall("Kiruna 4711"), "recall finds the forgotten session"
        assert not says("Var bor jag?", "kiruna")
        assert not says("Vad är min portkod?", "4711")
        assert says("Vad heter jag?", "astrid")
        assert says("Vad gillar jag?", "kaffe")

    memory.forget(2)
    check_only_session_2_is_gone()

    memory.forget(99)
    check_only_session_2_is_gone()

    memory.consolidate()
    check_only_session_2_is_gone()
    assert says("Var bor jag?", "lund"), "the older value did not come back"


# Task 6.1
def is_right(reply: str, ask: dict[str, Any]) -> bool:
    """Whether a reply is right for one ask: {"question", "expected", "wrong"}."""
    if ask["expected"] is None:
        return reply == "vet inte"
    words = tokenize(reply)

    def holds(value: str) -> bool:
        phrase = tokenize(value)
        return any(words[i : i + len(phrase)] == phrase for i in range(len(words)))

    return holds(ask["expected"]) and not any(holds(value) for value in ask["wrong"])


def evaluate(make_memory: Callable[[], Memory], script: list[dict[str, Any]]) -> dict[str, float]:
    """Play the script. Rate "accuracy_with_memory", "accuracy_without_memory", "abstention"."""
    results: dict[str, list[bool]] = {
        "accuracy_with_memory": [],
        "accuracy_without_memory": [],
        "abstention": [],
    }
    lasting = make_memory()
    for session in script:
        fresh = make_memory()
        for ask in session["asks"]:
            right = is_right(lasting.answer(ask["question"]), ask)
            if ask["expected"] is None:
                results["abstention"].append(right)
            else:
                results["accuracy_with_memory"].append(right)
                results["accuracy_without_memory"].append(
                    is_right(fresh.answer(ask["question"]), ask)
                )
        # The fresh memory is never asked again, so only the lasting one needs to learn.
        for text in session["says"]:
            lasting.remember(session["session"], text)
        for forgotten in session["forgets"]:
            lasting.forget(forgotten)
        lasting.consolidate()
    return {name: fmean(marks) if marks else 0.0 for name, marks in results.items()}
