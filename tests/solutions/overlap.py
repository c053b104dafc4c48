"""Word overlap, lower-cased values and one flat Memory class that rebuilds its facts."""

import re
import unicodedata
from datetime import datetime, timezone

STOP_WORDS = set("vad var vilken vilket är jag min mitt mina i och en ett".split())
PRONOUN = r"(jag|du|han|hon|den|det|vi|ni|de|dem|mig|dig|honom|henne|oss|er|detta)( här| där)?"
NEW_CLAUSE = r"\bmen\b|(?:\boch\b|,) (?=(?:(?!och )[^ ,]+ ){0,3}(?:är|heter|gillar|bor)\b)"
STATEMENTS = {"namn": "jag heter ", "gillar": "jag gillar ", "bor": "(?:jag bor|nu bor jag) i "}
QUESTIONS = {"vad heter jag": "namn", "vad gillar jag": "gillar", "var bor jag": "bor"}


class RecordStore:
    def __init__(self):
        self.rows = []

    def add(self, user, key, value, version, expires):
        self.rows.append((user, key, value, version, expires))

    def recall(self, user, key, now):
        live = [row for row in self.rows if row[:2] == (user, key) and row[4] > now]
        return max(live, key=lambda row: row[3])[2] if live else None

    def delete(self, user, key):
        self.rows = [row for row in self.rows if row[:2] != (user, key)]


def test_delete(make_store):
    store = make_store()
    store.add("alex", "language", "English", 1, 10)
    store.add("alex", "language", "French", 2, 20)
    store.add("alex", "city", "Lund", 1, 20)
    store.add("blair", "language", "Spanish", 3, 30)
    store.delete("alex", "language")
    store.delete("alex", "age")
    assert store.recall("alex", "language", 0) is None
    assert store.recall("alex", "city", 0) == "Lund"
    assert store.recall("blair", "language", 0) == "Spanish"


def answer(store, question):
    if question in store:
        return f"{question} = {store[question]}"
    return f"I do not have {question} saved."


def answer_for(store, user, key, now):
    value = store.recall(user, key, now)
    return answer({} if value is None else {key: value}, key)


def lower(text):
    return unicodedata.normalize("NFC", text).lower()


def words(text):
    return re.findall(r"[^\W_]+", lower(text))


def statements(text):
    """Yield (key, value, negated) for every clause that states or denies something."""
    for sentence in re.split(r"(?<=[.!?])\s+|\n", lower(text)):
        sentence = " ".join(sentence.split())
        if "?" in sentence or re.match(r"(vad|var|vem|hur|vilken|vilket|vilka)\b", sentence):
            continue
        for clause in re.split(NEW_CLAUSE, sentence):
            clause = clause.strip(" .,!;:…")
            negated = bool(re.search(r"\b(inte|aldrig)\b", clause))
            if negated:
                clause = re.sub(r" (inte|aldrig|längre|mer|alls)\b", "", clause)
            for fixed, start in STATEMENTS.items():
                if match := re.fullmatch(start + "(.+)", clause):
                    key, value = fixed, match[1]
                    break
            else:
                key, _, value = re.sub(r"^(min|mitt|mina) ", "", clause).partition(" är ")
            if value and not re.fullmatch(PRONOUN, key) and not re.fullmatch(PRONOUN, value):
                yield key, value, negated


class Memory:
    def __init__(self):
        self.episodes = []
        self.facts = {}
        self.next_id = 1
        self.denied = {}  # key -> the session that denied its value
        self.retracted = set()  # ids of episodes that must not be quoted

    def remember(self, session, text, time=None):
        if time is None:
            time = datetime.now(timezone.utc).isoformat()
        self.episodes.append({"id": self.next_id, "session": session, "text": text, "time": time})
        self.next_id += 1

    def recall(self, query, k=3):
        wanted = set(words(query))
        scored = [(len(wanted & set(words(e["text"]))), e["id"], e) for e in self.episodes]
        return [e for score, _, e in sorted(scored, reverse=True) if score][:k]

    def consolidate(self):
        self.facts, self.denied, self.retracted = {}, {}, set()
        sources = {}
        for e in self.episodes:
            for key, value, negated in statements(e["text"]):
                if not negated:
                    origin = {"session": e["session"], "episode": e["id"], "time": e["time"]}
                    self.facts[key] = {"value": value, **origin}
                    self.denied.pop(key, None)
                    sources.setdefault(key, set()).add(e["id"])
                elif key in self.facts and self.facts[key]["value"] == value:
                    del self.facts[key]
                    self.denied[key] = e["session"]
                    self.retracted |= sources[key]

    def answer(self, question):
        asked = " ".join(lower(question).split()).strip(" ?!.")
        match = re.fullmatch(r"(?:vad|vilken|vilket) är (?:min |mitt |mina )?(.+)", asked)
        key = match[1] if match else QUESTIONS.get(" ".join(words(asked)))
        if key in self.facts:
            return self.facts[key]["value"]
        if key not in self.denied:
            content = " ".join(word for word in words(question) if word not in STOP_WORDS)
            for episode in self.recall(content, len(self.episodes)):
                if episode["id"] not in self.retracted:
                    return episode["text"]
        return "vet inte"

    def forget(self, session):
        self.episodes = [e for e in self.episodes if e["session"] != session]
        self.facts = {key: f for key, f in self.facts.items() if f["session"] != session}
        self.denied = {key: s for key, s in self.denied.items() if s != session}


def test_forget(make_memory):
    memory = make_memory()
    memory.remember(1, "Jag bor i Lund.")
    memory.remember(2, "Jag gillar te.")
    memory.remember(3, "Mitt namn är Eva.")
    memory.consolidate()
    memory.forget(2)
    memory.forget(99)
    assert {e["session"] for e in memory.episodes} == {1, 3}
    assert set(memory.facts) == {"bor", "namn"}


def is_right(reply, ask):
    def holds(phrase):
        return f" {' '.join(words(phrase))} " in f" {' '.join(words(reply))} "

    return holds(ask["expected"]) and not any(map(holds, ask["wrong"]))


def evaluate(make_memory, script):
    marks = {"accuracy_with_memory": [], "accuracy_without_memory": [], "abstention": []}
    kept = make_memory()
    for step in script:
        fresh = make_memory()
        for ask in step["asks"]:
            reply = kept.answer(ask["question"])
            if ask["expected"] is None:
                marks["abstention"].append(reply == "vet inte")
            else:
                blind = fresh.answer(ask["question"])
                marks["accuracy_with_memory"].append(is_right(reply, ask))
                marks["accuracy_without_memory"].append(is_right(blind, ask))
        for memory in (kept, fresh):
            for text in step["says"]:
                memory.remember(step["session"], text)
            for session in step["forgets"]:
                memory.forget(session)
            memory.consolidate()
    return {name: sum(hits) / len(hits) if hits else 0.0 for name, hits in marks.items()}
