# GIVEN

import re
import unicodedata
from collections.abc import Callable
from datetime import datetime, timezone
from typing import Any

from rank_bm25 import BM25Plus


# ---- 1.1, 1.2
class RecordStore:
    def __init__(self) -> None:
        self.records: list[dict[str, Any]] = []

    def add(self, user: str, key: str, value: Any, version: int, expires: float) -> None:
        """Keep one more record."""
        self.records.append(dict(user=user, key=key, value=value, version=version, expires=expires))

    def recall(self, user: str, key: str, now: float) -> Any:
        """The value that holds for this user and key at the time `now`, or None."""
        live = [r for r in self.records if (r["user"], r["key"]) == (user, key) and r["expires"] > now]
        return max(live, key=lambda r: r["version"], default={}).get("value")

    def delete(self, user: str, key: str) -> None:
        """Remove every version of this user's key."""
        self.records = [r for r in self.records if (r["user"], r["key"]) != (user, key)]


# ---- 1.3
def test_delete(make_store: Callable[[], RecordStore]) -> None:
    """Raise if the store that `make_store()` returns has a broken `delete`."""
    store = make_store()
    rows = [("alex", "lang", "en", 1), ("alex", "lang", "fr", 2), ("alex", "city", "Lund", 3), ("blair", "lang", "es", 4)]
    [store.add(*row, 100) for row in rows]
    [store.delete(*pair) for pair in [("alex", "lang"), ("alex", "age"), ("nobody", "lang")]]
    assert [store.recall(u, k, 0) for u, k, *_ in rows] == [None, None, "Lund", "es"]


# ---- 2.1
def answer(store: dict[str, Any], question: str) -> str:
    """Say what the dict holds under the key `question`, or that it holds nothing."""
    return f"{question} = {store[question]}" if question in store else f"I do not have {question} saved."


# ---- 2.2
def answer_for(store: RecordStore, user: str, key: str, now: float) -> str:
    """The same two sentences, for one user of a RecordStore."""
    return answer({} if (v := store.recall(user, key, now)) is None else {key: v}, key)


# ---- 3.1, 3.2
def tokenize(text: str) -> list[str]:
    """The words of a text, in lower case and without punctuation."""
    return re.findall(r"[^\W_]+", text.lower())


class Memory:
    def __init__(self) -> None:
        self.episodes: list[dict[str, Any]] = []  # {"id", "session", "text", "time"}
        self.facts: dict[str, dict[str, Any]] = {}  # key -> {"value", "session", "episode", "time"}
        self.next_id = 1

    def remember(self, session: int, text: str, time: str | None = None) -> None:
        """Keep what was said as a new episode."""
        time = datetime.now(timezone.utc).isoformat(timespec="seconds") if time is None else time
        self.episodes.append(dict(id=self.next_id, session=session, text=text, time=time))
        self.next_id += 1

    def recall(self, query: str, k: int = 3) -> list[dict[str, Any]]:
        """At most k episodes that share a word with the query, best first."""
        q, docs = sorted(set(tokenize(query))), [tokenize(e["text"]) for e in self.episodes]
        if not (hits := [i for i, d in enumerate(docs) if set(q) & set(d)]):
            return []
        scores = BM25Plus(docs).get_scores(q)
        return [self.episodes[i] for i in sorted(hits, key=lambda i: (-scores[i], -self.episodes[i]["id"]))[:k]]


# ---- 3.3 (stretch)
def tokenize(text: str) -> list[str]:
    """The words of a text, in lower case and without punctuation."""
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text).lower())


# ---- 4.1, 4.2
SAYS = {"namn": "mitt namn är", "gillar": "jag gillar", "favoritfärg": "min favoritfärg är", "bor": "jag bor i"}
ASKS = {"vad heter jag": "namn", "vad gillar jag": "gillar", "vilken är min favoritfärg": "favoritfärg", "var bor jag": "bor"}
MY = r"(?:(?:min|mitt|mina) )?"
tidy = lambda s: " ".join(unicodedata.normalize("NFC", s).split()).rstrip(".!? ")
source = lambda value, e: dict(value=value, session=e["session"], episode=e["id"], time=e["time"])


def fact_in(statement: str) -> tuple[str, str] | None:
    """The (key, value) that one statement gives, or None."""
    s = "" if statement.strip().endswith("?") else tidy(statement)
    fixed = next(((k, m[1]) for k, p in SAYS.items() if (m := re.fullmatch(f"{p} (.+)", s, re.I))), None)
    return fixed or ((g[1].lower(), g[2]) if (g := re.fullmatch(f"{MY}(.+?) är (.+)", s, re.I)) else None)


def key_asked_by(question: str) -> str | None:
    """The key that a question asks for, or None."""
    q = tidy(question).lower()
    return ASKS.get(q) or (m[1] if (m := re.fullmatch(f"(?:vad|vilken|vilket) är {MY}(.+)", q)) else None)


Base = Memory


class Memory(Base):
    def consolidate(self) -> None:
        """Bring `self.facts` up to date with `self.episodes`."""
        self.facts = {f[0]: source(f[1], e) for e in sorted(self.episodes, key=lambda e: e["id"]) if (f := fact_in(e["text"]))}

    def answer(self, question: str) -> str:
        """The fact, or else the text of the best episode, or else "vet inte" (don't know)."""
        if (key := key_asked_by(question)) in self.facts:
            return str(self.facts[key]["value"])
        hits = [] if key in SAYS else self.recall(" ".join(w for w in tokenize(question) if w not in STOP_WORDS), 1)
        return hits[0]["text"] if hits else "vet inte"


# ---- 4.3 (stretch)
REWRITES = {r"(?:nu )?(?:jag heter|heter jag) ": "mitt namn är ", r"(?:nu )?bor jag i ": "jag bor i "}


def claim_in(clause: str) -> tuple[str, str, bool] | None:
    s = " ".join(w for w in clause.split() if w.lower().strip(".,!") not in NEGATIONS)
    s = next((new + s[m.end():] for old, new in REWRITES.items() if (m := re.match(old, s, re.I))), s)
    ok = (f := fact_in(s)) and not any(x.lower() in PRONOUNS for x in f) and not key_asked_by(s)
    return (*f, any(w in NEGATIONS for w in tokenize(clause))) if ok else None


def claims_in(text: str) -> list[tuple[str, str, bool]]:
    """One (key, value, denied) for each clause that claims something."""
    return [c for clause in clauses(unicodedata.normalize("NFC", text)) if (c := claim_in(clause))]


Base = Memory


class Memory(Base):
    def consolidate(self) -> None:
        """Bring `self.facts` up to date with `self.episodes`."""
        self.facts = {}
        for e, key, value, denied in [(e, *c) for e in sorted(self.episodes, key=lambda e: e["id"]) for c in claims_in(e["text"])]:
            if not denied:
                self.facts[key] = source(value, e)
            elif key in self.facts and tokenize(self.facts[key]["value"]) == tokenize(value):
                del self.facts[key]

    def answer(self, question: str) -> str:
        """The fact, or else the text of the best episode, or else "vet inte" (don't know)."""
        if (key := key_asked_by(question)) in self.facts:
            return str(self.facts[key]["value"])
        if key in SAYS:
            return "vet inte"
        denials = {k: e["id"] for e in self.episodes for k, _, denied in claims_in(e["text"]) if denied and k not in self.facts}
        stale = lambda e: any(not denied and e["id"] <= denials.get(k, 0) for k, _, denied in claims_in(e["text"]))
        hits = self.recall(" ".join(w for w in tokenize(question) if w not in STOP_WORDS), len(self.episodes))
        return next((e["text"] for e in hits if not stale(e)), "vet inte")


# ---- 5.1 (and 5.3: the BM25 index is never kept, so there is nothing else to wipe)
Base = Memory


class Memory(Base):
    def forget(self, session: int) -> None:
        """Remove all that came from this session."""
        self.episodes = [e for e in self.episodes if e["session"] != session]
        self.facts = {k: f for k, f in self.facts.items() if f["session"] != session}


# ---- 5.2
def test_forget(make_memory: Callable[[], Memory]) -> None:
    """Raise if the memory that `make_memory()` returns has a broken `forget`."""
    m = make_memory()
    [m.remember(s, t) for s, t in [(1, "Mitt namn är Astrid."), (1, "Jag bor i Lund."), (2, "Jag bor i Kiruna."), (3, "Jag gillar te.")]]
    m.consolidate()
    kept = {e["id"] for e in m.episodes if e["session"] != 2}
    [m.forget(s) for s in (2, 99)]
    assert {e["id"] for e in m.episodes} == kept
    assert all(f["session"] != 2 for f in m.facts.values()) and {"namn", "gillar"} <= set(m.facts)
    assert not m.recall("Kiruna") and "kiruna" not in m.answer("Var bor jag?").lower()
    m.consolidate()
    assert all(v in tokenize(m.answer(q)) for q, v in {"Var bor jag?": "lund", "Vad heter jag?": "astrid", "Vad gillar jag?": "te"}.items())


# ---- 6.1
def is_right(reply: str, ask: dict[str, Any]) -> bool:
    """Whether a reply is right for one ask: {"question", "expected", "wrong"}."""
    has = lambda v: f" {' '.join(tokenize(v))} " in f" {' '.join(tokenize(reply))} "
    return reply == "vet inte" if ask["expected"] is None else has(ask["expected"]) and not any(map(has, ask["wrong"]))


def evaluate(make_memory: Callable[[], Memory], script: list[dict[str, Any]]) -> dict[str, float]:
    """Play the script. Rate "accuracy_with_memory", "accuracy_without_memory", "abstention"."""
    def play(m, s):
        marks = [(a["expected"] is not None, is_right(m.answer(a["question"]), a)) for a in s["asks"]]
        [m.remember(s["session"], text) for text in s["says"]]
        [m.forget(n) for n in s["forgets"]]
        m.consolidate()
        return marks

    memory = make_memory()
    long, fresh = [x for s in script for x in play(memory, s)], [x for s in script for x in play(make_memory(), s)]
    rate = lambda marks, answerable: sum(xs) / len(xs) if (xs := [ok for a, ok in marks if a == answerable]) else 0.0
    return dict(accuracy_with_memory=rate(long, True), accuracy_without_memory=rate(fresh, True), abstention=rate(long, False))
