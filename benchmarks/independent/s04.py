# GIVEN

# Lesson 1
from typing import Any


class RecordStore:
    def __init__(self) -> None:
        self.records: list[dict[str, Any]] = []

    def add(self, user, key, value, version, expires):
        self.records.append({"user": user, "key": key, "value": value, "version": version, "expires": expires})

    def recall(self, user, key, now):
        best = None
        for r in self.records:
            if r["user"] == user and r["key"] == key and r["expires"] > now:
                if best is None or r["version"] > best["version"]:
                    best = r
        if best is None:
            return None
        return best["value"]

    def delete(self, user, key):
        self.records = [r for r in self.records if not (r["user"] == user and r["key"] == key)]


def test_delete(make_store):
    store = make_store()
    store.add("alex", "language", "English", 1, 10)
    store.add("alex", "language", "French", 2, 20)
    store.add("alex", "city", "Lund", 1, 20)
    store.add("blair", "language", "Spanish", 3, 30)
    store.delete("alex", "language")
    assert store.recall("alex", "language", 5) is None
    assert store.recall("alex", "city", 5) == "Lund"
    assert store.recall("blair", "language", 5) == "Spanish"
    store.delete("alex", "age")


# Lesson 2
def answer(store, question):
    if question in store:
        return f"{question} = {store[question]}"
    return f"I do not have {question} saved."


def answer_for(store, user, key, now):
    value = store.recall(user, key, now)
    if value is None:
        return f"I do not have {key} saved."
    return f"{key} = {value}"


# Lesson 3
import re
import string
from datetime import datetime, timezone


def tokenize(text):
    text = text.lower()
    for c in string.punctuation:
        text = text.replace(c, " ")
    return text.split()


class Memory:
    def __init__(self) -> None:
        self.episodes: list[dict[str, Any]] = []
        self.facts: dict[str, dict[str, Any]] = {}
        self.next_id = 1

    def remember(self, session, text, time=None):
        if time is None:
            time = datetime.now(timezone.utc).isoformat()
        self.episodes.append({"id": self.next_id, "session": session, "text": text, "time": time})
        self.next_id += 1

    def recall(self, query, k=3):
        words = set(tokenize(query))
        scored = []
        for e in self.episodes:
            score = len(words & set(tokenize(e["text"])))
            if score > 0:
                scored.append((score, e["id"], e))
        scored.sort(reverse=True)
        return [x[2] for x in scored[:k]]


# Lesson 4
def fact_in(statement):
    s = statement.lower().strip().rstrip(".!")
    m = re.fullmatch("mitt namn är (.+)", s)
    if m:
        return ("namn", m[1])
    m = re.fullmatch("jag gillar (.+)", s)
    if m:
        return ("gillar", m[1])
    m = re.fullmatch("jag bor i (.+)", s)
    if m:
        return ("bor", m[1])
    m = re.fullmatch("(.+) är (.+)", s)
    if m:
        words = m[1].split()
        if words[0] in ["min", "mitt", "mina"]:
            words = words[1:]
        return (" ".join(words), m[2])
    return None


def key_asked_by(question):
    q = question.lower().replace("?", "").strip()
    if q == "vad heter jag":
        return "namn"
    if q == "vad gillar jag":
        return "gillar"
    if q == "var bor jag":
        return "bor"
    m = re.fullmatch("(vad|vilken|vilket) är (.+)", q)
    if m:
        words = m[2].split()
        if words[0] in ["min", "mitt", "mina"]:
            words = words[1:]
        return " ".join(words)
    return None


Base = Memory


class Memory(Base):
    def consolidate(self):
        for e in self.episodes:
            fact = fact_in(e["text"])
            if fact:
                key, value = fact
                self.facts[key] = {"value": value, "session": e["session"], "episode": e["id"], "time": e["time"]}

    def answer(self, question):
        key = key_asked_by(question)
        if key in self.facts:
            return self.facts[key]["value"]
        if key in ["namn", "gillar", "favoritfärg", "bor"]:
            return "vet inte"
        words = [w for w in tokenize(question) if w not in STOP_WORDS]
        hits = self.recall(" ".join(words))
        if hits:
            return hits[0]["text"]
        return "vet inte"


# Lesson 5
Base = Memory


class Memory(Base):
    def forget(self, session):
        self.episodes = [e for e in self.episodes if e["session"] != session]
        self.facts = {k: f for k, f in self.facts.items() if f["session"] != session}


def test_forget(make_memory):
    m = make_memory()
    m.remember(1, "Mitt namn är Astrid.")
    m.remember(2, "Jag bor i Kiruna.")
    m.consolidate()
    m.forget(2)
    assert "bor" not in m.facts
    for e in m.episodes:
        assert e["session"] != 2
    assert "astrid" in m.answer("Vad heter jag?").lower()
    m.forget(99)


# Lesson 6
def is_right(reply, ask):
    if ask["expected"] is None:
        return reply == "vet inte"
    text = " " + " ".join(tokenize(reply)) + " "
    for w in ask["wrong"]:
        if " " + w.lower() + " " in text:
            return False
    return " " + ask["expected"].lower() + " " in text


def evaluate(make_memory, script):
    mem = make_memory()
    right_with = 0
    right_without = 0
    total = 0
    right_none = 0
    total_none = 0
    for s in script:
        fresh = make_memory()
        for ask in s["asks"]:
            ok = is_right(mem.answer(ask["question"]), ask)
            if ask["expected"] is None:
                total_none += 1
                if ok:
                    right_none += 1
            else:
                total += 1
                if ok:
                    right_with += 1
                if is_right(fresh.answer(ask["question"]), ask):
                    right_without += 1
        for text in s["says"]:
            mem.remember(s["session"], text)
        for f in s["forgets"]:
            mem.forget(f)
        mem.consolidate()
    return {
        "accuracy_with_memory": right_with / total if total else 0.0,
        "accuracy_without_memory": right_without / total if total else 0.0,
        "abstention": right_none / total_none if total_none else 0.0,
    }
