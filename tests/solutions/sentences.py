"""Answers in whole sentences. Episodes and facts are dataclasses that read like dicts,
and parsing is a pipeline of generators over tokens, with no regular expressions."""

import unicodedata
from collections.abc import Mapping
from dataclasses import make_dataclass
from datetime import datetime, timezone
from itertools import groupby, takewhile
from statistics import fmean

STOP_WORDS = tuple("vad var vilken vilket är jag min mitt mina i och en ett".split())
PRONOUNS = tuple("jag du han hon den det vi ni de dem mig dig honom henne oss er detta".split())
VERBS = ("är", "heter", "gillar", "bor")
REPLIES = {"namn": "Du heter", "gillar": "Du gillar", "bor": "Du bor i"}


class Fields(Mapping):
    def __getitem__(self, name):
        return vars(self)[name]

    def __iter__(self):
        return iter(vars(self))

    def __len__(self):
        return len(vars(self))


def row(name, fields):
    cls = make_dataclass(name, fields.split(), bases=(Fields,), frozen=True, eq=False)
    cls.__module__ = __name__
    return cls


Record = row("Record", "user key value version expires")
Episode = row("Episode", "id session text time")
Fact = row("Fact", "value session episode time")


class RecordStore:
    records = ()

    def add(self, user, key, value, version, expires):
        self.records += (Record(user, key, value, version, expires),)

    def recall(self, user, key, now):
        for record in sorted(self.records, key=lambda r: r.version, reverse=True):
            if record.user == user and record.key == key and now < record.expires:
                return record.value
        return None

    def delete(self, user, key):
        self.records = tuple(r for r in self.records if r.user != user or r.key != key)


def test_delete(make_store):
    store, slots = make_store(), (("ida", "mail"), ("ida", "phone"), ("ulf", "mail"))
    for version, slot in enumerate(slots * 2, 1):
        store.add(*slot, value=version, version=version, expires=9)
    for key in ("mail", "fax"):
        store.delete(user="ida", key=key)
    assert tuple(store.recall(*slot, now=8) for slot in slots) == (None, 5, 6)


def answer(store, question):
    held = (f"{key} = {value}" for key, value in store.items() if key == question)
    return next(held, f"I do not have {question} saved.")


def answer_for(store, user, key, now):
    if (value := store.recall(user, key, now)) is None:
        return answer({}, key)
    return answer({key: value}, key)


def words(text):
    runs = groupby(unicodedata.normalize("NFC", text).lower(), str.isalnum)
    return tuple("".join(run) for is_word, run in runs if is_word)


def sentences(text):
    for line in unicodedata.normalize("NFC", text).splitlines():
        tokens, start = line.split(), 0
        for end, token in enumerate(tokens, 1):
            if token[-1] in ".!?" or end == len(tokens):
                if "?" not in token and tokens[start].lower() not in (*STOP_WORDS[:4], "vem"):
                    yield " ".join(tokens[start:end]).rstrip(".,!;:…").replace(", ", " , ").split()
                start = end


def clauses(tokens):
    lowered, start = [token.lower() for token in tokens], 0
    for at, word in enumerate(lowered):
        ahead = takewhile(lambda w: w not in ("och", ",", "men"), lowered[at + 1 :])
        if word == "men" or (word in ("och", ",") and any(w in VERBS for w in ahead)):
            yield tokens[start:at]
            start = at + 1
    yield tokens[start:]


def key_of(tokens):
    return " ".join(tokens[1:] if tokens[0] in ("min", "mitt", "mina") else tokens)


def claims(text):
    for tokens in (clause for sentence in sentences(text) for clause in clauses(sentence)):
        negated = any(token.lower() in ("inte", "aldrig") for token in tokens)
        if negated:
            tokens = [t for t in tokens if t.lower() not in ("inte", "aldrig", "längre", "mer")]
        match lowered := [token.lower() for token in tokens]:
            case ["jag", "heter", *rest]:
                key = "namn"
            case ["jag", "gillar", *rest]:
                key = "gillar"
            case ["jag", "bor", "i", *rest] | ["nu", "bor", "jag", "i", *rest]:
                key = "bor"
            case _ if "är" in lowered[1:]:
                at = lowered.index("är", 1)
                key, rest = key_of(lowered[:at]), lowered[at + 1 :]
            case _:
                continue
        value = " ".join(tokens[len(tokens) - len(rest) :]).replace(" ,", ",").rstrip(",")
        sides = words(key), words(value)
        if all(s and not (s[0] in PRONOUNS and s[1:] in ((), ("här",), ("där",))) for s in sides):
            yield key, value, negated


class Memory:
    def __init__(self):
        self.episodes = []
        self.facts = {}
        self.next_id = 1
        self.denials = ()  # (key, denying episode)

    def remember(self, session, text, time=None):
        when = datetime.now(timezone.utc).isoformat() if time is None else time
        self.episodes.append(Episode(self.next_id, session, text, when))
        self.next_id += 1

    def matches(self, wanted):
        scored = ((len(wanted & set(words(e.text))), e) for e in reversed(self.episodes))
        return (e for score, e in sorted(scored, key=lambda pair: -pair[0]) if score)

    def recall(self, query, k=3):
        return list(self.matches(set(words(query))))[:k]

    def consolidate(self):
        self.facts, self.denials = {}, ()
        for episode in self.episodes:
            for key, value, negated in claims(episode.text):
                if not negated:
                    self.facts[key] = Fact(value, episode.session, episode.id, episode.time)
                elif key in self.facts and words(self.facts[key].value) == words(value):
                    del self.facts[key]
                    self.denials += ((key, episode),)

    def answer(self, question):
        match unicodedata.normalize("NFC", question).lower().rstrip(" ?!.").split():
            case ["vad", "heter", "jag"]:
                key = "namn"
            case ["vad", "gillar" as key, "jag"] | ["var", "bor" as key, "jag"]:
                pass
            case ["vad" | "vilken" | "vilket", "är", *rest] if rest:
                key = key_of(rest)
            case _:
                key = None
        if key in self.facts:
            return f"{REPLIES.get(key, f'Du sa att {key} är')} {self.facts[key].value}."
        denials = dict(self.denials)
        if key in denials:
            return denials[key].text
        for episode in self.matches(set(words(question)).difference(STOP_WORDS)):
            if not any(
                k in denials and denials[k].id > episode.id for k, *_ in claims(episode.text)
            ):
                return episode.text
        return "vet inte"

    def forget(self, session):
        kept = [episode for episode in self.episodes if episode.session != session]
        if len(kept) < len(self.episodes):
            self.episodes = kept
            self.consolidate()


def test_forget(make_memory):
    def state(sessions, forget=()):
        memory = make_memory()
        for session in sessions:
            memory.remember(
                session, ("Solen är varm.", "Isen är hal.", "Sjön är djup.")[session - 1]
            )
        memory.consolidate()
        for session in forget:
            memory.forget(session)
        return sorted(e["text"] for e in memory.episodes), sorted(memory.facts)

    assert state((1, 2, 3), forget=(2, 8)) == state((1, 3))


def replies(memories, script):
    for step, memory in zip(script, memories, strict=True):
        yield from ((ask, memory.answer(ask["question"])) for ask in step["asks"])
        for text in step["says"]:
            memory.remember(step["session"], text)
        for session in step["forgets"]:
            memory.forget(session)
        memory.consolidate()


def holds(reply, phrase):
    said, part = words(reply), words(phrase)
    return any(said[at : at + len(part)] == part for at in range(len(said)))


def evaluate(make_memory, script):
    def accuracy(pairs):
        marks = [
            holds(reply, ask["expected"]) and not any(holds(reply, w) for w in ask["wrong"])
            for ask, reply in pairs
            if ask["expected"] is not None
        ]
        return fmean(marks or (0,))

    kept = tuple(replies((make_memory(),) * len(script), script))
    return {
        "accuracy_with_memory": accuracy(kept),
        "accuracy_without_memory": accuracy(replies((make_memory() for _ in script), script)),
        "abstention": fmean(
            [r == "vet inte" for ask, r in kept if ask["expected"] is None] or (0,)
        ),
    }
