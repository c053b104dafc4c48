"""A beginner's answers, with no stretch task: loops, string methods and no regular expression.
Values are kept in lower case, and `answer` always falls back on quoting an episode."""

import datetime

STOP_WORDS = "vad var vilken vilket är jag min mitt mina i och en ett".split()


class RecordStore:
    def __init__(self):
        self.records = []

    def add(self, user, key, value, version, expires):
        self.records.append([user, key, value, version, expires])

    def recall(self, user, key, now):
        result = None
        highest = None
        for owner, name, value, version, expires in self.records:
            is_live = owner == user and name == key and expires > now
            if is_live and (highest is None or version >= highest):
                highest = version
                result = value
        return result

    def delete(self, user, key):
        keep = []
        for record in self.records:
            if record[0] != user or record[1] != key:
                keep.append(record)
        self.records = keep


def test_delete(make_store):
    store = make_store()
    store.add("anna", "pet", "cat", 1, 50)
    store.add("anna", "pet", "dog", 2, 50)
    store.add("anna", "town", "Lund", 1, 50)
    store.add("erik", "pet", "fish", 1, 50)
    assert store.recall("anna", "pet", 10) == "dog"
    store.delete("anna", "pet")
    assert store.recall("anna", "pet", 10) is None
    assert store.recall("anna", "town", 10) == "Lund"
    assert store.recall("erik", "pet", 10) == "fish"
    store.delete("anna", "car")


def answer(store, question):
    if question not in store:
        return "I do not have " + question + " saved."
    return question + " = " + str(store[question])


def answer_for(store, user, key, now):
    value = store.recall(user, key, now)
    if value is None:
        return "I do not have " + key + " saved."
    return key + " = " + str(value)


def tokenize(text):
    cleaned = ""
    for character in text.lower():
        if character.isalnum():
            cleaned += character
        else:
            cleaned += " "
    return cleaned.split()


def without_my(text):
    for word in ["min ", "mitt ", "mina "]:
        if text.startswith(word):
            return text[len(word) :]
    return text


def fact_in(statement):
    text = statement.lower().rstrip(".!")
    if text.startswith("jag gillar "):
        return "gillar", text.removeprefix("jag gillar ")
    if text.startswith("jag bor i "):
        return "bor", text.removeprefix("jag bor i ")
    if " är " in text:
        left, right = text.split(" är ", 1)
        return without_my(left), right
    return None


def key_asked_by(question):
    text = question.lower().rstrip("?")
    if text == "vad heter jag":
        return "namn"
    if text == "vad gillar jag":
        return "gillar"
    if text == "var bor jag":
        return "bor"
    for start in ["vad är ", "vilken är ", "vilket är "]:
        if text.startswith(start):
            return without_my(text.removeprefix(start))
    return None


class Memory:
    def __init__(self):
        self.episodes = []
        self.facts = {}
        self.next_id = 1

    def remember(self, session, text, time=None):
        if time is None:
            time = datetime.datetime.now(datetime.timezone.utc).isoformat()
        episode = {"id": self.next_id, "session": session, "text": text, "time": time}
        self.episodes.append(episode)
        self.next_id = self.next_id + 1

    def recall(self, query, k=3):
        scored = []
        for episode in self.episodes:
            shared = set(tokenize(query)) & set(tokenize(episode["text"]))
            if len(shared) > 0:
                scored.append((len(shared), episode["id"], episode))
        scored.sort()
        scored.reverse()
        best = []
        for item in scored[:k]:
            best.append(item[2])
        return best

    def consolidate(self):
        self.facts = {}
        for episode in self.episodes:
            fact = fact_in(episode["text"])
            if fact is not None:
                self.facts[fact[0]] = {
                    "value": fact[1],
                    "session": episode["session"],
                    "episode": episode["id"],
                    "time": episode["time"],
                }

    def answer(self, question):
        key = key_asked_by(question)
        if key in self.facts:
            return self.facts[key]["value"]
        query = ""
        for word in tokenize(question):
            if word not in STOP_WORDS:
                query = query + " " + word
        found = self.recall(query)
        if len(found) > 0:
            return found[0]["text"]
        return "vet inte"

    def forget(self, session):
        keep = []
        for episode in self.episodes:
            if episode["session"] != session:
                keep.append(episode)
        self.episodes = keep
        self.consolidate()


def test_forget(make_memory):
    memory = make_memory()
    memory.remember(1, "Jag bor i Malmö.")
    memory.remember(2, "Min portkod är 4711.")
    memory.consolidate()
    assert len(memory.facts) == 2
    memory.forget(2)
    assert len(memory.episodes) == 1
    assert len(memory.facts) == 1
    assert memory.answer("Vad är min portkod?") == "vet inte"
    assert "malmö" in memory.answer("Var bor jag?").lower()
    memory.forget(7)


def has_words(reply, value):
    return " " + " ".join(tokenize(value)) + " " in " " + " ".join(tokenize(reply)) + " "


def is_right(reply, ask):
    if ask["expected"] is None:
        return reply == "vet inte"
    for wrong in ask["wrong"]:
        if has_words(reply, wrong):
            return False
    return has_words(reply, ask["expected"])


def share(marks):
    if len(marks) == 0:
        return 0.0
    return marks.count(True) / len(marks)


def evaluate(make_memory, script):
    with_memory = []
    without_memory = []
    abstention = []
    memory = make_memory()
    for session in script:
        empty = make_memory()
        for ask in session["asks"]:
            right = is_right(memory.answer(ask["question"]), ask)
            if ask["expected"] is None:
                abstention.append(right)
            else:
                with_memory.append(right)
                without_memory.append(is_right(empty.answer(ask["question"]), ask))
        for text in session["says"]:
            memory.remember(session["session"], text)
        for number in session["forgets"]:
            memory.forget(number)
        memory.consolidate()
    return {
        "accuracy_with_memory": share(with_memory),
        "accuracy_without_memory": share(without_memory),
        "abstention": share(abstention),
    }
