"""Consolidation reads each episode once and keeps a history for each key,
so forget restores older values at once."""

import heapq
import re
import unicodedata
from collections import defaultdict, namedtuple
from datetime import datetime, timezone

STOP_WORDS = set("vad var vem vilken vilket är jag min mitt mina i och en ett på".split())
PRONOUNS = set("jag du han hon den det vi ni de dem mig dig honom henne oss er detta".split())
OPENINGS = {"jag heter": "namn", "jag gillar": "gillar", "jag bor i": "bor", "nu bor jag i": "bor"}
ASKS = {"vad heter jag": "namn", "vad gillar jag": "gillar", "var bor jag": "bor"}
Event = namedtuple("Event", "value negated episode")


class RecordStore:
    def __init__(self):
        self.log = []  # a delete is logged too, as a record of None

    def add(self, user, key, value, version, expires):
        self.log.append(((user, key), (version, expires, value)))

    def recall(self, user, key, now):
        best = None
        for slot, record in self.log:
            if slot != (user, key):
                continue
            if record is None or (record[1] > now and (best is None or record[0] > best[0])):
                best = record
        return best[2] if best else None

    def delete(self, user, key):
        self.log.append(((user, key), None))


def test_delete(make_store):
    store = make_store()
    store.delete("kim", "drink")
    store.add("kim", "drink", "tea", 1, 90)
    store.add("kim", "drink", "milk", 2, 40)
    store.add("kim", "food", "soup", 1, 90)
    store.add("sam", "drink", "juice", 1, 90)
    assert store.recall("kim", "drink", 10) == "milk"
    for _ in range(2):
        store.delete("kim", "drink")
        assert all(store.recall("kim", "drink", now) is None for now in (10, 60))
        assert (store.recall("kim", "food", 10), store.recall("sam", "drink", 10)) == (
            "soup",
            "juice",
        )


def answer(store, question):
    absent = object()
    value = store.get(question, absent)
    return f"I do not have {question} saved." if value is absent else f"{question} = {value}"


def answer_for(store, user, key, now):
    value = store.recall(user, key, now)
    return answer({key: value} if value is not None else {}, key)


def plain(text):
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text).lower()))


def topic(text):
    return re.sub(r"^(min|mitt|mina)\s+", "", text.lower().strip(" ?!."))


def clauses(text):
    """Put a line break wherever a clause ends, after dropping the questions."""
    text = re.sub(r"(?<=[.!?]) ", "\n", re.sub(r"[ \t]+", " ", unicodedata.normalize("NFC", text)))
    text = re.sub(r"(?im)^(.*\?.*| ?(vad|var|vem|hur|vilken|vilket) .*)$", "", text)
    text = re.sub(r"(?i) men ", "\n", text)
    text = re.sub(r"(?i)( och|,) (?=((?!och )[\w-]+ ){0,4}(är|heter|gillar|bor) )", "\n", text)
    return [line.strip(" .,!;:…") for line in text.splitlines()]


def read(clause):
    parts = clause.split()
    negated = any(part.lower() in ("inte", "aldrig") for part in parts)
    if negated:
        parts = [p for p in parts if p.lower() not in ("inte", "aldrig", "längre", "mer")]
    for cut in range(1, len(parts)):
        head, value = " ".join(parts[:cut]).lower(), " ".join(parts[cut:])
        key = topic(head[:-3]) if head.endswith(" är") else OPENINGS.get(head)
        if key:
            bare = {plain(side).removesuffix(" här").removesuffix(" där") for side in (key, value)}
            return None if bare & PRONOUNS else (key, value, negated)
    return None


class Memory:
    def __init__(self):
        self.episodes = []
        self.facts = {}
        self.next_id = 1
        self.history = defaultdict(list)  # key -> events, oldest first
        self.retracted = {}  # key -> ids of the episodes that a denial overrules
        self.read_to = 0

    def remember(self, session, text, time=None):
        episode = {"id": self.next_id, "session": session, "text": text, "time": time}
        if time is None:
            episode["time"] = datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")
        self.next_id += 1
        self.episodes.append(episode)
        return episode

    def search(self, wanted, k, skip=()):
        def rank(episode):
            return len(wanted.intersection(plain(episode["text"]).split())), episode["id"]

        hits = [e for e in self.episodes if rank(e)[0] and e["id"] not in skip]
        return heapq.nlargest(k, hits, key=rank)

    def recall(self, query, k=3):
        return self.search(set(plain(query).split()), k)

    def replay(self, key):
        self.facts.pop(key, None)
        self.retracted.pop(key, None)
        told = set()
        for value, negated, e in self.history[key]:
            if not negated:
                told.add(e["id"])
                self.facts[key] = {
                    "value": value,
                    "session": e["session"],
                    "episode": e["id"],
                    "time": e["time"],
                }
            elif key in self.facts and plain(self.facts[key]["value"]) == plain(value):
                del self.facts[key]
                self.retracted[key] = set(told)
        if not self.history[key]:
            del self.history[key]

    def consolidate(self):
        for episode in [e for e in self.episodes if e["id"] > self.read_to]:
            for key, value, negated in filter(None, map(read, clauses(episode["text"]))):
                self.history[key].append(Event(value, negated, episode))
                self.replay(key)
            self.read_to = episode["id"]

    def answer(self, question):
        key = ASKS.get(plain(question))
        if plain(question).startswith(("vad är ", "vilken är ", "vilket är ")):
            key = topic(" ".join(unicodedata.normalize("NFC", question).split()[2:]))
        if key in self.facts:
            return f"{key}: {self.facts[key]['value']}"
        skip = set().union(*self.retracted.values())
        best = self.search(set(plain(question).split()) - STOP_WORDS, 1, skip)
        return best[0]["text"] if best and key not in self.retracted else "vet inte"

    def forget(self, session):
        self.episodes = [e for e in self.episodes if e["session"] != session]
        for key, events in list(self.history.items()):
            events[:] = [event for event in events if event.episode["session"] != session]
            self.replay(key)


def test_forget(make_memory):
    memory = make_memory()
    memory.remember(1, "Jag bor i Visby.")
    memory.remember(2, "Jag bor i Kiruna.")
    memory.remember(3, "Jag gillar skidor.")
    memory.consolidate()
    memory.forget(404)
    memory.forget(2)
    for _ in range(2):
        assert "kiruna" not in memory.answer("Var bor jag?").lower()
        assert all(fact["session"] != 2 for fact in memory.facts.values())
        assert "gillar" in memory.facts
        assert not memory.recall("Kiruna")
        memory.consolidate()
    assert "visby" in memory.answer("Var bor jag?").lower()


class Run:
    """Plays a script one session at a time and keeps the tally."""

    def __init__(self):
        self.accuracy = [0, 0]
        self.abstention = [0, 0]

    def session(self, memory, step):
        for ask in step["asks"]:
            reply = memory.answer(ask["question"])
            if ask["expected"] is None:
                tally, right = self.abstention, reply.strip().lower() == "vet inte"
            else:
                phrases = [ask["expected"], *ask["wrong"]]
                held, *rivals = [re.search(rf"\b{plain(p)}\b", plain(reply)) for p in phrases]
                tally, right = self.accuracy, bool(held) and not any(rivals)
            tally[0] += right
            tally[1] += 1
        for text in step["says"]:
            memory.remember(step["session"], text)
        for session in step["forgets"]:
            memory.forget(session)
        memory.consolidate()


def evaluate(make_memory, script):
    memory, kept, fresh = make_memory(), Run(), Run()
    for step in script:
        kept.session(memory, step)
        fresh.session(make_memory(), step)
    tallies = {
        "accuracy_with_memory": kept.accuracy,
        "accuracy_without_memory": fresh.accuracy,
        "abstention": kept.abstention,
    }
    return {name: right / total if total else 0.0 for name, (right, total) in tallies.items()}
