# GIVEN

import re
import unicodedata
from collections.abc import Callable
from datetime import datetime, timezone
from typing import Any


# 1.1 and 1.2

class RecordStore:
    def __init__(self) -> None:
        self.records: list[dict[str, Any]] = []

    def add(self, user: str, key: str, value: Any, version: int, expires: float) -> None:
        """Keep one more record."""
        self.records.append({"user": user, "key": key, "value": value, "version": version, "expires": expires})

    def recall(self, user: str, key: str, now: float) -> Any:
        """The value that holds for this user and key at the time `now`, or None."""
        best = None
        for r in self.records:
            if r["user"] == user and r["key"] == key and r["expires"] > now:
                if best == None or r["version"] > best["version"]:
                    best = r
        if best == None:
            return None
        return best["value"]

    def delete(self, user: str, key: str) -> None:
        """Remove every version of this user's key."""
        keep = []
        for r in self.records:
            if not (r["user"] == user and r["key"] == key):
                keep.append(r)
        self.records = keep


# 1.3

def test_delete(make_store: Callable[[], RecordStore]) -> None:
    """Raise if the store that `make_store()` returns has a broken `delete`."""
    store = make_store()
    store.add("alex", "language", "Faroese", 1, 100)
    store.add("alex", "language", "Basque", 2, 100)
    store.add("alex", "city", "Bilbao", 1, 100)
    store.add("blair", "language", "Welsh", 1, 100)
    store.delete("alex", "language")
    assert store.recall("alex", "language", 5) == None
    assert store.recall("alex", "city", 5) == "Bilbao"
    assert store.recall("blair", "language", 5) == "Welsh"
    store.delete("alex", "wug")


# 2.1

def answer(store: dict[str, Any], question: str) -> str:
    """Say what the dict holds under the key `question`, or that it holds nothing."""
    if question in store:
        return question + " = " + str(store[question])
    return "I do not have " + question + " saved."


# 2.2

def answer_for(store: RecordStore, user: str, key: str, now: float) -> str:
    """The same two sentences, for one user of a RecordStore."""
    value = store.recall(user, key, now)
    if value == None:
        return "I do not have " + key + " saved."
    return key + " = " + str(value)


# 3, the words

def tokenize(text: str) -> list[str]:
    """The words of a text, in lower case and without punctuation."""
    # \w without the underscore
    return re.findall(r"[^\W_]+", text.lower())


# 3.1 and 3.2

class Memory:
    def __init__(self) -> None:
        self.episodes: list[dict[str, Any]] = []  # {"id", "session", "text", "time"}
        self.facts: dict[str, dict[str, Any]] = {}  # key -> {"value", "session", "episode", "time"}
        self.next_id = 1

    def remember(self, session: int, text: str, time: str | None = None) -> None:
        """Keep what was said as a new episode."""
        if time == None:
            time = re.sub(r"\.\d+", "", datetime.now(timezone.utc).isoformat())
        self.episodes.append({"id": self.next_id, "session": session, "text": text, "time": time})
        self.next_id = self.next_id + 1

    def recall(self, query: str, k: int = 3) -> list[dict[str, Any]]:
        """At most k episodes that share a word with the query, best first."""
        hits = []
        for e in self.episodes:
            score = 0
            for word in set(tokenize(query)):  # types, not tokens
                if word in tokenize(e["text"]):
                    score = score + 1
            if score > 0:
                hits.append([score, e["id"], e])
        hits.sort()
        hits.reverse()
        best = []
        for hit in hits[:k]:
            best.append(hit[2])
        return best


# 3.3 (stretch)

def tokenize(text: str) -> list[str]:
    """The words of a text, in lower case and without punctuation."""
    text = unicodedata.normalize("NFC", text.lower())
    # some diacritics have no precomposed form, so allow combining ones too
    return re.findall(r"(?:[^\W_][\u0300-\u036f]*)+", text)


# 4, the helpers

def fact_in(statement: str) -> tuple[str, str] | None:
    """The (key, value) that one statement gives, or None."""
    s = re.sub(r"\s+", " ", statement)
    s = re.sub(r"^ |[ .!]+$", "", s)
    m = re.fullmatch(r"(?i)jag (gillar|bor(?= i ))(?:(?<=bor) i)? ([^?]+)", s)
    if m:
        return (m[1].lower(), m[2])
    # namn and favoritfärg are just cases of the copula pattern
    m = re.fullmatch(r"(?i)(?!(?:vad|vilken|vilket)\b)(?:(?:min|mitt|mina) )?(.+?) är ([^?]+)", s)
    if m:
        return (m[1].lower(), m[2])
    return None


def key_asked_by(question: str) -> str | None:
    """The key that a question asks for, or None."""
    q = re.sub(r"\s+", " ", question.lower())
    q = re.sub(r"^ |[ ?.!]+$", "", q)
    if re.fullmatch(r"vad heter jag", q):
        return "namn"
    if re.fullmatch(r"vad gillar jag", q):
        return "gillar"
    if re.fullmatch(r"var bor jag", q):
        return "bor"
    m = re.fullmatch(r"(?:vad|vilke[nt]) är (?:mi(?:na?|tt) )?(.+)", q)
    if m:
        return m[1]
    return None


# 4.1 and 4.2

Base = Memory


class Memory(Base):
    def consolidate(self) -> None:
        """Bring `self.facts` up to date with `self.episodes`."""
        self.facts = {}
        for e in self.episodes:
            fact = fact_in(e["text"])
            if fact:
                self.facts[fact[0]] = {"value": fact[1], "session": e["session"], "episode": e["id"], "time": e["time"]}

    def answer(self, question: str) -> str:
        """The fact, or else the text of the best episode, or else "vet inte" (don't know)."""
        key = key_asked_by(question)
        if key in self.facts:
            return self.facts[key]["value"]
        if key and re.fullmatch(r"namn|gillar|favoritfärg|bor", key):
            return "vet inte"
        stop = r"\b(?:" + "|".join(STOP_WORDS) + r")\b"
        hits = self.recall(re.sub(stop, " ", question.lower()))
        if hits:
            return hits[0]["text"]
        return "vet inte"


# 4.3 (stretch)

def claims_in(text):
    negation = r"(?i)\s*\b(?:" + "|".join(NEGATIONS) + r")\b"
    pronoun = r"(?i)(?:" + "|".join(PRONOUNS) + r")(?: här| där)?"
    claims = []
    for clause in clauses(unicodedata.normalize("NFC", text)):
        if re.search(r"\?\s*$", clause):
            continue
        denied = False
        if re.search(negation, clause):
            denied = True
        s = re.sub(negation, "", clause).strip()
        # undo V2 inversion: nu bor jag -> jag bor
        s = re.sub(r"(?i)^(?:nu )?(bor|heter|gillar) jag\b", r"jag \1", s)
        s = re.sub(r"(?i)^jag heter\b", "mitt namn är", s)
        fact = fact_in(s)
        if fact and not re.fullmatch(pronoun, fact[0]) and not re.fullmatch(pronoun, fact[1]):
            claims.append((fact[0], fact[1], denied))
    return claims


Base = Memory


class Memory(Base):
    def consolidate(self) -> None:
        """Bring `self.facts` up to date with `self.episodes`."""
        self.facts = {}
        for e in self.episodes:
            for key, value, denied in claims_in(e["text"]):
                if not denied:
                    self.facts[key] = {"value": value, "session": e["session"], "episode": e["id"], "time": e["time"]}
                elif key in self.facts and tokenize(value) == tokenize(self.facts[key]["value"]):
                    del self.facts[key]

    def answer(self, question: str) -> str:
        """The fact, or else the text of the best episode, or else "vet inte" (don't know)."""
        key = key_asked_by(question)
        if key in self.facts:
            return self.facts[key]["value"]
        if key and re.fullmatch(r"namn|gillar|favoritfärg|bor", key):
            return "vet inte"
        # if it was denied, don't go and quote the old sentence
        for e in self.episodes:
            for claim in claims_in(e["text"]):
                if claim[0] == key and claim[2]:
                    return "vet inte"
        stop = r"\b(?:" + "|".join(STOP_WORDS) + r")\b"
        hits = self.recall(re.sub(stop, " ", question.lower()))
        if hits:
            return hits[0]["text"]
        return "vet inte"


# 5.1 (and 5.3: I keep no other copies)

Base = Memory


class Memory(Base):
    def forget(self, session: int) -> None:
        """Remove all that came from this session."""
        keep = []
        for e in self.episodes:
            if e["session"] != session:
                keep.append(e)
        self.episodes = keep
        facts = {}
        for key in self.facts:
            if self.facts[key]["session"] != session:
                facts[key] = self.facts[key]
        self.facts = facts


# 5.2

def test_forget(make_memory: Callable[[], Memory]) -> None:
    """Raise if the memory that `make_memory()` returns has a broken `forget`."""
    m = make_memory()
    m.remember(1, "Mitt namn är Astrid.")
    m.remember(1, "Jag bor i Lund.")
    m.remember(2, "Jag bor i Kiruna.")
    m.remember(3, "Jag gillar kaffe.")
    m.consolidate()
    m.forget(2)
    assert not re.search(r"(?i)kiruna", str(m.episodes))
    assert not re.search(r"(?i)kiruna", str(m.facts))
    assert not re.search(r"(?i)kiruna", m.answer("Var bor jag?"))
    assert re.search(r"(?is)astrid.*lund.*kaffe", str(m.episodes))
    assert re.search(r"(?i)astrid", str(m.facts))
    assert re.search(r"(?i)kaffe", str(m.facts))
    m.forget(99)
    m.consolidate()
    assert re.search(r"(?i)\blund\b", m.answer("Var bor jag?"))


# 6.1

def is_right(reply: str, ask: dict[str, Any]) -> bool:
    """Whether a reply is right for one ask: {"question", "expected", "wrong"}."""
    if ask["expected"] == None:
        return reply == "vet inte"
    words = " ".join(tokenize(reply))
    for wrong in ask["wrong"]:
        if re.search(r"\b" + " ".join(tokenize(wrong)) + r"\b", words):
            return False
    if re.search(r"\b" + " ".join(tokenize(ask["expected"])) + r"\b", words):
        return True
    return False


def rate(results):
    if len(results) == 0:
        return 0.0
    return results.count(True) / len(results)


def evaluate(make_memory: Callable[[], Memory], script: list[dict[str, Any]]) -> dict[str, float]:
    """Play the script. Rate "accuracy_with_memory", "accuracy_without_memory", "abstention"."""
    old = make_memory()
    with_memory = []
    without_memory = []
    no_answer = []
    for s in script:
        new = make_memory()
        for ask in s["asks"]:
            if ask["expected"] == None:
                no_answer.append(is_right(old.answer(ask["question"]), ask))
            else:
                with_memory.append(is_right(old.answer(ask["question"]), ask))
                without_memory.append(is_right(new.answer(ask["question"]), ask))
        for m in [old, new]:
            for text in s["says"]:
                m.remember(s["session"], text)
            for number in s["forgets"]:
                m.forget(number)
            m.consolidate()
    return {
        "accuracy_with_memory": rate(with_memory),
        "accuracy_without_memory": rate(without_memory),
        "abstention": rate(no_answer),
    }
