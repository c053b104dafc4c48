"""A right solution to every task in the six lessons, stretch tasks included."""

import re
import unicodedata
from datetime import datetime, timezone

# GIVEN


class RecordStore:
    def __init__(self):
        self.records = []

    def add(self, user, key, value, version, expires):
        record = {"user": user, "key": key, "value": value, "version": version, "expires": expires}
        self.records.append(record)

    def recall(self, user, key, now):
        own = [r for r in self.records if r["user"] == user and r["key"] == key]
        live = [r for r in own if r["expires"] > now]
        if not live:
            return None
        return max(live, key=lambda r: r["version"])["value"]

    def delete(self, user, key):
        self.records = [r for r in self.records if (r["user"], r["key"]) != (user, key)]


def test_delete(make_store):
    store = make_store()
    store.add("alex", "language", "English", 1, 100)
    store.add("alex", "language", "French", 2, 100)
    store.add("alex", "city", "Lund", 1, 100)
    store.add("blair", "language", "Spanish", 1, 100)
    store.delete("alex", "age")
    store.delete("nobody", "language")
    store.delete("alex", "language")
    assert store.recall("alex", "language", 5) is None
    assert store.recall("alex", "city", 5) == "Lund"
    assert store.recall("blair", "language", 5) == "Spanish"


def answer(store, question):
    if question in store:
        return f"{question} = {store[question]}"
    return f"I do not have {question} saved."


def answer_for(store, user, key, now):
    value = store.recall(user, key, now)
    if value is None:
        return f"I do not have {key} saved."
    return f"{key} = {value}"


def tokenize(text):
    text = unicodedata.normalize("NFC", text.lower())
    return re.findall(r"[^\W_]+", text)


STATEMENTS = [
    ("namn", r"(?:mitt namn är|jag heter) (.+)"),
    ("gillar", r"jag gillar (.+)"),
    ("bor", r"(?:jag bor|nu bor jag) i (.+)"),
]
QUESTIONS = {"vad heter jag": "namn", "vad gillar jag": "gillar", "var bor jag": "bor"}
OWN_KEYS = {"namn", "gillar", "favoritfärg", "bor"}


def key_of(subject):
    return re.sub(r"^(?:min|mitt|mina) ", "", subject.lower())


def fact_in(statement):
    statement = statement.strip().rstrip(".! ")
    for key, pattern in STATEMENTS:
        if match := re.fullmatch(pattern, statement, re.IGNORECASE):
            return key, match[1]
    if match := re.fullmatch(r"(.+?) är (.+)", statement, re.IGNORECASE):
        return key_of(match[1]), match[2]
    return None


def key_asked_by(question):
    question = " ".join(unicodedata.normalize("NFC", question).lower().split()).rstrip("?.! ")
    if question in QUESTIONS:
        return QUESTIONS[question]
    if match := re.fullmatch(r"(?:vad|vilken|vilket) är (.+)", question):
        return key_of(match[1])
    return None


def claims_in(text):
    claims = []
    for clause in clauses(text):
        if clause.endswith("?"):
            continue
        words = clause.split()
        kept = [word for word in words if word.lower() not in NEGATIONS]
        denied = len(kept) < len(words)
        fact = fact_in(" ".join(kept))
        if fact is None:
            continue
        key, value = fact
        if key in PRONOUNS or value.lower() in PRONOUNS:
            continue
        claims.append((key, value, denied))
    return claims


class Memory:
    def __init__(self):
        self.episodes = []
        self.facts = {}
        self.next_id = 1

    def remember(self, session, text, time=None):
        if time is None:
            time = datetime.now(timezone.utc).isoformat(timespec="seconds")
        self.episodes.append({"id": self.next_id, "session": session, "text": text, "time": time})
        self.next_id += 1

    def recall(self, query, k=3):
        wanted = set(tokenize(query))
        scored = []
        for episode in self.episodes:
            score = len(wanted & set(tokenize(episode["text"])))
            if score:
                scored.append((score, episode))
        scored.sort(key=lambda pair: (pair[0], pair[1]["id"]), reverse=True)
        return [episode for _, episode in scored[:k]]

    def _replay(self):
        """The facts that the episodes give, and the keys whose value was denied."""
        facts, withdrawn = {}, set()
        for episode in sorted(self.episodes, key=lambda e: e["id"]):
            for key, value, denied in claims_in(episode["text"]):
                if not denied:
                    facts[key] = {
                        "value": value,
                        "session": episode["session"],
                        "episode": episode["id"],
                        "time": episode["time"],
                    }
                    withdrawn.discard(key)
                elif key in facts and facts[key]["value"].lower() == value.lower():
                    del facts[key]
                    withdrawn.add(key)
        return facts, withdrawn

    def consolidate(self):
        self.facts = self._replay()[0]

    def answer(self, question):
        key = key_asked_by(question)
        if key in self.facts:
            return str(self.facts[key]["value"])
        if key in OWN_KEYS or key in self._replay()[1]:
            return "vet inte"
        content = [word for word in tokenize(question) if word not in STOP_WORDS]
        found = self.recall(" ".join(content), k=1)
        return found[0]["text"] if found else "vet inte"

    def forget(self, session):
        self.episodes = [e for e in self.episodes if e["session"] != session]
        self.facts = {key: f for key, f in self.facts.items() if f["session"] != session}


def test_forget(make_memory):
    memory = make_memory()
    memory.remember(1, "Jag bor i Malmö.")
    memory.remember(2, "Jag bor i Kiruna.")
    memory.remember(2, "Min portkod är 4711.")
    memory.remember(3, "Jag gillar kaffe.")
    memory.consolidate()
    memory.forget(99)
    memory.forget(2)
    assert all(fact["session"] != 2 for fact in memory.facts.values())
    assert sorted(episode["session"] for episode in memory.episodes) == [1, 3]
    assert "kiruna" not in memory.answer("Var bor jag?").lower()
    assert "4711" not in memory.answer("Vad är min portkod?")
    assert "gillar" in memory.facts
    memory.consolidate()
    assert "malmö" in memory.answer("Var bor jag?").lower()
    assert "kaffe" in memory.answer("Vad gillar jag?").lower()


def holds(reply, value):
    words, phrase = tokenize(reply), tokenize(value)
    return bool(phrase) and any(words[i : i + len(phrase)] == phrase for i in range(len(words)))


def is_right(reply, ask):
    if ask["expected"] is None:
        return reply == "vet inte"
    return holds(reply, ask["expected"]) and not any(holds(reply, bad) for bad in ask["wrong"])


def rate(marks):
    return sum(marks) / len(marks) if marks else 0.0


def evaluate(make_memory, script):
    lasting = make_memory()
    with_memory, without_memory, abstained = [], [], []
    for step in script:
        fresh = make_memory()
        for ask in step["asks"]:
            right = is_right(lasting.answer(ask["question"]), ask)
            if ask["expected"] is None:
                abstained.append(right)
            else:
                with_memory.append(right)
                without_memory.append(is_right(fresh.answer(ask["question"]), ask))
        for memory in (lasting, fresh):
            for text in step["says"]:
                memory.remember(step["session"], text)
            for gone in step["forgets"]:
                memory.forget(gone)
            memory.consolidate()
    return {
        "accuracy_with_memory": rate(with_memory),
        "accuracy_without_memory": rate(without_memory),
        "abstention": rate(abstained),
    }
