"""Own BM25 over an inverted index that forget cleans, and records in nested dicts.
answer_for relies on an extra method of this store."""

import math
import re
import unicodedata
from collections import Counter
from datetime import datetime, timezone

STOP_WORDS = frozenset("vad var vilken vilket vilka är jag min mitt mina i och en ett".split())
PERSONS = "jag du han hon den det vi ni de dem mig dig honom henne oss er detta".split()
PRONOUNS = {person + tail for person in PERSONS for tail in ("", " här", " där")}
FIXED = {"heter": "namn", "gillar": "gillar", "bor": "bor"}
VERB = re.compile(r"\b(är|heter|gillar|bor)\b", re.I)
OWNER = re.compile(r"^(?:min|mitt|mina) ")


class RecordStore:
    def __init__(self):
        self.users = {}  # user -> key -> version -> (value, expires)

    def add(self, user, key, value, version, expires):
        self.users.setdefault(user, {}).setdefault(key, {})[version] = (value, expires)

    def live_values(self, user, key, now):
        versions = sorted(self.users.get(user, {}).get(key, {}).items())
        return [value for _, (value, expires) in versions if expires > now]

    def recall(self, user, key, now):
        return (self.live_values(user, key, now) or [None])[-1]

    def delete(self, user, key):
        self.users.get(user, {}).pop(key, None)


def test_delete(make_store):
    pairs = [(user, key) for user in ("ada", "bo") for key in ("pet", "town")]
    for target in [*pairs, ("ada", "shoe"), ("nobody", "pet")]:
        store = make_store()
        for user, key in pairs:
            for version in (2, 3, 1):
                store.add(user, key, f"{user}-{key}-{version}", version, 100)
        store.delete(*target)
        for user, key in pairs:
            wanted = None if (user, key) == target else f"{user}-{key}-3"
            assert store.recall(user, key, 1) == wanted, (target, user, key)


def answer(store, question):
    held = dict(store)
    return f"{question} = {held[question]}" if question in held else missing(question)


def missing(key):
    return f"I do not have {key} saved."


def answer_for(store, user, key, now):
    values = store.live_values(user, key, now)
    return f"{key} = {values[-1]}" if values else missing(key)


def terms(text):
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text).casefold())


def clauses(text):
    """Cut at every joint, then glue back the pieces that have no verb of their own."""
    for sentence in re.findall(r"\S.*?(?:[.!?](?=\s)|$)", unicodedata.normalize("NFC", text), re.M):
        if "?" in sentence or re.match(r"(?i)(vad|var|vem|vilk(en|et|a))\b", sentence):
            continue
        current, *rest = re.split(r"(?i)(,? men |,? och |, )", " ".join(sentence.split()))
        for joint, piece in zip(rest[::2], rest[1::2], strict=True):
            if "men" in joint.lower() or VERB.search(piece):
                yield current
                current = piece
            else:
                current += joint + piece
        yield current


def parse(clause):
    """Read a clause as subject, verb and rest; return (key, value, negated) or None."""
    clause, negated = re.subn(r"(?i) (inte|aldrig)\b", "", clause.rstrip(" .,!;:…"))
    if negated:
        clause = re.sub(r"(?i) (längre|mer)\b", "", clause)
    parts = VERB.split(re.sub(r"(?i)^nu bor jag", "jag bor", clause), maxsplit=1)
    if len(parts) < 3:
        return None
    subject, verb, value = parts[0].strip().lower(), parts[1].lower(), parts[2].strip()
    key = OWNER.sub("", subject) if verb == "är" else FIXED[verb] if subject == "jag" else ""
    if verb == "bor":
        value = value[2:] if value.lower().startswith("i ") else ""
    if key and value and PRONOUNS.isdisjoint({key, value.lower()}):
        return key, value, negated
    return None


class Memory:
    def __init__(self):
        self.episodes = []
        self.facts = {}
        self.next_id = 1
        self.postings = {}  # term -> episode id -> count
        self.lengths = {}  # episode id -> number of terms
        self.denials = {}  # key -> the episode that denied it
        self.stale = set()

    def remember(self, session, text, time=None):
        number, self.next_id = self.next_id, self.next_id + 1
        stamp = datetime.now(timezone.utc).isoformat(timespec="seconds") if time is None else time
        self.episodes.append({"id": number, "session": session, "text": text, "time": stamp})
        self.lengths[number] = len(terms(text))
        for term, count in Counter(terms(text)).items():
            self.postings.setdefault(term, {})[number] = count
        return number

    def ranked(self, query_terms):
        scores, size, total = Counter(), len(self.lengths), sum(self.lengths.values())
        for term in query_terms:
            posting = self.postings.get(term, {})
            idf = math.log(1 + (size - len(posting) + 0.5) / (len(posting) + 0.5))
            for number, count in posting.items():
                norm = 0.25 + 0.75 * self.lengths[number] * size / total
                scores[number] += idf * count * 2.5 / (count + 1.5 * norm)
        hits = [e for e in self.episodes if e["id"] in scores]
        return sorted(hits, key=lambda e: (-scores[e["id"]], -e["id"]))

    def recall(self, query, k=3):
        return [dict(episode) for episode in self.ranked(terms(query))[:k]]

    def consolidate(self):
        for table in (self.facts, self.denials, self.stale):
            table.clear()
        told = []
        for e in self.episodes:
            for key, value, negated in filter(None, map(parse, clauses(e["text"]))):
                if not negated:
                    told.append((key, e["id"]))
                    self.facts[key] = {
                        "value": value,
                        "session": e["session"],
                        "episode": e["id"],
                        "time": e["time"],
                    }
                elif key in self.facts and terms(self.facts[key]["value"]) == terms(value):
                    del self.facts[key]
                    self.denials[key] = e
                    self.stale.update(number for about, number in told if about == key)

    def answer(self, question):
        asked, key = terms(question), None
        if asked in (["vad", "heter", "jag"], ["vad", "gillar", "jag"], ["var", "bor", "jag"]):
            key = FIXED[asked[1]]
        elif asked[1:2] == ["är"] and asked[0] in ("vad", "vilken", "vilket"):
            topic = OWNER.sub("", " ".join(asked[2:])).split()
            key = next((k for k in [*self.facts, *self.denials] if terms(k) == topic), None)
        if key in self.facts:
            return self.facts[key]["value"]
        if key in self.denials:
            return self.denials[key]["text"]
        hits = self.ranked(term for term in asked if term not in STOP_WORDS)
        return next((e["text"] for e in hits if e["id"] not in self.stale), "vet inte")

    def forget(self, session):
        for episode in [e for e in self.episodes if e["session"] == session]:
            self.episodes.remove(episode)
            del self.lengths[episode["id"]]
            for term in set(terms(episode["text"])):
                del self.postings[term][episode["id"]]
                if not self.postings[term]:
                    del self.postings[term]
        for table in (self.facts, self.denials):
            for key in [k for k, entry in table.items() if entry["session"] == session]:
                del table[key]


def test_forget(make_memory):
    said = {1: ("bilen", "röd"), 2: ("huset", "gult"), 3: ("katten", "svart")}
    for target in (1, 2, 3, 4):
        memory = make_memory()
        for session, (key, value) in said.items():
            memory.remember(session, f"{key} är {value}")
        memory.consolidate()
        memory.forget(target)
        for session, (key, value) in said.items():
            assert (key in memory.facts) == (session != target), key
            assert bool(memory.recall(value)) == (session != target), value


def evaluate(make_memory, script):
    right, asked = Counter(), Counter()
    for mode in ("accuracy_with_memory", "accuracy_without_memory"):
        for position, step in enumerate(script):
            if position == 0 or mode == "accuracy_without_memory":
                memory = make_memory()
            for ask in step["asks"]:
                reply = memory.answer(ask["question"])
                if ask["expected"] is not None:
                    found = [
                        re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", reply, re.I)
                        for phrase in (ask["expected"], *ask["wrong"])
                    ]
                    asked[mode] += 1
                    right[mode] += bool(found[0]) and not any(found[1:])
                elif mode == "accuracy_with_memory":
                    asked["abstention"] += 1
                    right["abstention"] += reply == "vet inte"
            for text in step["says"]:
                memory.remember(step["session"], text)
            for session in step["forgets"]:
                memory.forget(session)
            memory.consolidate()
    names = ("accuracy_with_memory", "accuracy_without_memory", "abstention")
    return {name: right[name] / max(asked[name], 1) for name in names}
