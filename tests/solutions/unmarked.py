"""The unmarked rules only: one statement for each episode, a Swedish-only tokeniser
and a token cache that forget does not clear."""

import re
from datetime import datetime, timezone

STOP_WORDS = "vad var vilken vilket är jag min mitt mina i och en ett".split()


class RecordStore:
    def __init__(self):
        self.records = []

    def add(self, user, key, value, version, expires):
        record = {"user": user, "key": key, "value": value, "version": version, "expires": expires}
        self.records.append(record)

    def recall(self, user, key, now):
        best = None
        for record in self.records:
            if record["user"] != user or record["key"] != key or record["expires"] <= now:
                continue
            if best is None or record["version"] > best["version"]:
                best = record
        if best is None:
            return None
        return best["value"]

    def delete(self, user, key):
        for record in list(self.records):
            if record["user"] == user and record["key"] == key:
                self.records.remove(record)


def test_delete(make_store):
    store = make_store()
    store.add("alex", "language", "English", 1, 10)
    store.add("alex", "language", "French", 2, 20)
    store.add("alex", "colour", "red", 1, 20)
    store.add("blair", "language", "Spanish", 3, 30)
    store.delete("alex", "language")
    assert store.recall("alex", "language", 5) is None
    assert store.recall("alex", "colour", 5) == "red"
    assert store.recall("blair", "language", 5) == "Spanish"
    store.delete("alex", "nothing")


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
    return re.findall(r"[a-zåäö0-9]+", text.lower())


def make_key(text):
    return re.sub(r"^(min|mitt|mina) ", "", text.lower())


def find_fact(text):
    text = " ".join(text.split()).rstrip(" .,!?;:")
    if text.lower().startswith("jag gillar "):
        return "gillar", text[len("jag gillar ") :]
    if text.lower().startswith("jag bor i "):
        return "bor", text[len("jag bor i ") :]
    match = re.match(r"(.+?) är (.+)", text, re.IGNORECASE)
    if match:
        return make_key(match.group(1)), match.group(2)
    return None, None


def find_key(question):
    question = " ".join(question.lower().split()).rstrip(" .!?")
    fixed = {"vad heter jag": "namn", "vad gillar jag": "gillar", "var bor jag": "bor"}
    for start in ["vad är ", "vilken är ", "vilket är "]:
        if question.startswith(start):
            return make_key(question[len(start) :])
    return fixed.get(question)


class Memory:
    def __init__(self):
        self.episodes = []
        self.facts = {}
        self.next_id = 1
        self.tokens = {}

    def remember(self, session, text, time=None):
        if time is None:
            time = datetime.now(timezone.utc).isoformat()
        self.episodes.append({"id": self.next_id, "session": session, "text": text, "time": time})
        self.tokens[self.next_id] = set(tokenize(text))
        self.next_id += 1

    def recall(self, query, k=3):
        results = []
        for episode in self.episodes:
            score = len(self.tokens[episode["id"]] & set(tokenize(query)))
            if score > 0:
                results.append((score, episode["id"], episode))
        results.sort(reverse=True)
        return [result[2] for result in results[:k]]

    def consolidate(self):
        for episode in self.episodes:
            key, value = find_fact(episode["text"])
            if key is not None:
                self.facts[key] = {
                    "value": value,
                    "session": episode["session"],
                    "episode": episode["id"],
                    "time": episode["time"],
                }

    def answer(self, question):
        key = find_key(question)
        if key in self.facts:
            return self.facts[key]["value"]
        words = [word for word in tokenize(question) if word not in STOP_WORDS]
        found = self.recall(" ".join(words), 1)
        if found:
            return found[0]["text"]
        return "vet inte"

    def forget(self, session):
        self.episodes = [episode for episode in self.episodes if episode["session"] != session]
        for key in list(self.facts):
            if self.facts[key]["session"] == session:
                del self.facts[key]


def test_forget(make_memory):
    memory = make_memory()
    memory.remember(1, "Mitt namn är Olle.")
    memory.remember(2, "Min favoritfärg är blå.")
    memory.consolidate()
    memory.forget(1)
    assert len(memory.episodes) == 1
    assert memory.episodes[0]["session"] == 2
    assert "namn" not in memory.facts
    assert "favoritfärg" in memory.facts
    memory.forget(5)


def contains(reply, phrase):
    return re.search(r"\b" + re.escape(phrase.lower()) + r"\b", reply.lower()) is not None


def run(make_memory, script, keep):
    right = questions = abstained = unanswerable = 0
    memory = make_memory()
    for step in script:
        if not keep:
            memory = make_memory()
        for ask in step["asks"]:
            reply = memory.answer(ask["question"])
            if ask["expected"] is None:
                unanswerable += 1
                if reply == "vet inte":
                    abstained += 1
            else:
                questions += 1
                wrong = [word for word in ask["wrong"] if contains(reply, word)]
                if contains(reply, ask["expected"]) and not wrong:
                    right += 1
        for text in step["says"]:
            memory.remember(step["session"], text)
        for session in step["forgets"]:
            memory.forget(session)
        memory.consolidate()
    return right / max(questions, 1), abstained / max(unanswerable, 1)


def evaluate(make_memory, script):
    with_memory, abstention = run(make_memory, script, True)
    without_memory, _ = run(make_memory, script, False)
    return {
        "accuracy_with_memory": with_memory,
        "accuracy_without_memory": without_memory,
        "abstention": abstention,
    }
