# GIVEN

import re
from collections.abc import Callable
from datetime import datetime, timezone
from typing import Any


# ---------- Lesson 1 ----------

class RecordStore:
    def __init__(self) -> None:
        self.records: list[dict[str, Any]] = []

    def add(self, user: str, key: str, value: Any, version: int, expires: float) -> None:
        """Keep one more record."""
        rec = {}
        rec["user"] = user
        rec["key"] = key
        rec["value"] = value
        rec["version"] = version
        rec["expires"] = expires
        self.records.append(rec)

    def recall(self, user: str, key: str, now: float) -> Any:
        """The value that holds for this user and key at the time `now`, or None."""
        best = -1  # index of best record, -1 = none yet
        for i in range(len(self.records)):
            rec = self.records[i]
            if rec["user"] == user and rec["key"] == key and rec["expires"] > now:
                if best == -1 or rec["version"] > self.records[best]["version"]:
                    best = i
        if best == -1:
            return None
        return self.records[best]["value"]

    def delete(self, user: str, key: str) -> None:
        """Remove every version of this user's key."""
        i = 0
        while i < len(self.records):
            if self.records[i]["user"] == user and self.records[i]["key"] == key:
                del self.records[i]  # the rest shifts down, so no i++
            else:
                i += 1


def test_delete(make_store: Callable[[], RecordStore]) -> None:
    """Raise if the store that `make_store()` returns has a broken `delete`."""
    store = make_store()
    store.add("alex", "language", "English", 1, 100)
    store.add("alex", "language", "French", 2, 100)
    store.add("alex", "city", "Lund", 1, 100)
    store.add("blair", "language", "Spanish", 1, 100)

    store.delete("alex", "language")
    assert store.recall("alex", "language", 0) == None
    assert store.recall("alex", "city", 0) == "Lund"
    assert store.recall("blair", "language", 0) == "Spanish"

    # must not crash
    store.delete("alex", "xxx")
    store.delete("nobody", "language")


# ---------- Lesson 2 ----------

def answer(store: dict[str, Any], question: str) -> str:
    """Say what the dict holds under the key `question`, or that it holds nothing."""
    found = False
    keys = list(store.keys())
    for i in range(len(keys)):
        if keys[i] == question:
            found = True
            break
    if found:
        return question + " = " + str(store[question])
    else:
        return "I do not have " + question + " saved."


def answer_for(store: RecordStore, user: str, key: str, now: float) -> str:
    """The same two sentences, for one user of a RecordStore."""
    val = store.recall(user, key, now)
    if val == None:
        return "I do not have " + key + " saved."
    else:
        return key + " = " + str(val)


# ---------- Lesson 3 ----------

def tokenize(text: str) -> list[str]:
    """The words of a text, in lower case and without punctuation."""
    s = text.lower()
    words = []
    start = 0
    in_word = False
    for i in range(len(s)):
        if s[i].isalnum():
            if not in_word:
                start = i
                in_word = True
        elif in_word:
            words.append(s[start:i])
            in_word = False
    if in_word:
        words.append(s[start:])
    return words


class Memory:
    def __init__(self) -> None:
        self.episodes: list[dict[str, Any]] = []  # {"id", "session", "text", "time"}
        self.facts: dict[str, dict[str, Any]] = {}  # key -> {"value", "session", "episode", "time"}
        self.next_id = 1

    def remember(self, session: int, text: str, time: str | None = None) -> None:
        """Keep what was said as a new episode."""
        if time == None:
            time = datetime.now(timezone.utc).isoformat(timespec="seconds")
        ep = {}
        ep["id"] = self.next_id
        ep["session"] = session
        ep["text"] = text
        ep["time"] = time
        self.episodes.append(ep)
        self.next_id += 1

    def recall(self, query: str, k: int = 3) -> list[dict[str, Any]]:
        """At most k episodes that share a word with the query, best first."""
        q = tokenize(query)
        n = len(self.episodes)
        score = [0] * n
        for i in range(n):
            words = tokenize(self.episodes[i]["text"])
            for j in range(len(q)):
                dup = False
                for m in range(j):
                    if q[m] == q[j]:
                        dup = True
                if not dup and q[j] in words:
                    score[i] += 1

        # pick the max, k times
        out = []
        done = False
        while len(out) < k and not done:
            best = -1
            for i in range(n):
                if score[i] > 0:
                    if best == -1 or score[i] > score[best]:
                        best = i
                    elif score[i] == score[best] and self.episodes[i]["id"] > self.episodes[best]["id"]:
                        best = i
            if best == -1:
                done = True
            else:
                out.append(self.episodes[best])
                score[best] = 0  # mark as used
        return out


# ---------- Lesson 4 ----------

def make_key(words, start, end):
    # key from words[start..end-1], without min/mitt/mina in front
    first = words[start].lower()
    if end - start > 1 and (first == "min" or first == "mitt" or first == "mina"):
        start += 1
    key = ""
    for i in range(start, end):
        if i > start:
            key += " "
        key += words[i].lower()
    return key


def fact_in(statement: str) -> tuple[str, str] | None:
    """The (key, value) that one statement gives, or None."""
    s = statement.strip()
    if len(s) == 0 or s[len(s) - 1] == "?":
        return None
    s = s.rstrip(".!")
    w = s.split()
    low = s.lower().split()
    n = len(w)
    if n < 3:
        return None

    if low[0] == "jag" and low[1] == "gillar":
        return ("gillar", " ".join(w[2:]))
    if n > 3 and low[0] == "jag" and low[1] == "bor" and low[2] == "i":
        return ("bor", " ".join(w[3:]))

    # X är Y, also covers namn and favoritfärg
    pos = -1
    for i in range(1, n - 1):
        if low[i] == "är":
            pos = i
            break
    if pos == -1:
        return None
    return (make_key(w, 0, pos), " ".join(w[pos + 1:]))


def key_asked_by(question: str) -> str | None:
    """The key that a question asks for, or None."""
    w = question.lower().strip().rstrip("?").split()
    n = len(w)
    if n < 3:
        return None
    if n == 3 and w[2] == "jag":
        if w[0] == "vad" and w[1] == "heter":
            return "namn"
        if w[0] == "vad" and w[1] == "gillar":
            return "gillar"
        if w[0] == "var" and w[1] == "bor":
            return "bor"
    if (w[0] == "vad" or w[0] == "vilken" or w[0] == "vilket") and w[1] == "är":
        return make_key(w, 2, n)
    return None


Base = Memory


class Memory(Base):
    def consolidate(self) -> None:
        """Bring `self.facts` up to date with `self.episodes`."""
        for i in range(len(self.episodes)):
            ep = self.episodes[i]
            res = fact_in(ep["text"])
            if res == None:
                continue
            key = res[0]
            update = False
            if key not in self.facts:
                update = True
            elif ep["id"] > self.facts[key]["episode"]:
                update = True
            if update:
                f = {}
                f["value"] = res[1]
                f["session"] = ep["session"]
                f["episode"] = ep["id"]
                f["time"] = ep["time"]
                self.facts[key] = f

    def answer(self, question: str) -> str:
        """The fact, or else the text of the best episode, or else "vet inte" (don't know)."""
        key = key_asked_by(question)
        if key != None:
            if key in self.facts:
                return str(self.facts[key]["value"])
            if key == "namn" or key == "gillar" or key == "favoritfärg" or key == "bor":
                return "vet inte"

        words = tokenize(question)
        query = ""
        for i in range(len(words)):
            if words[i] not in STOP_WORDS:
                query += words[i] + " "
        hits = self.recall(query, 1)
        if len(hits) > 0:
            return hits[0]["text"]
        return "vet inte"


# ---------- Lesson 5 ----------

Base = Memory


class Memory(Base):
    def forget(self, session: int) -> None:
        """Remove all that came from this session."""
        i = 0
        while i < len(self.episodes):
            if self.episodes[i]["session"] == session:
                del self.episodes[i]
            else:
                i += 1
        keys = list(self.facts.keys())
        for i in range(len(keys)):
            if self.facts[keys[i]]["session"] == session:
                del self.facts[keys[i]]


def test_forget(make_memory: Callable[[], Memory]) -> None:
    """Raise if the memory that `make_memory()` returns has a broken `forget`."""
    m = make_memory()
    m.remember(1, "Mitt namn är Astrid.")
    m.remember(1, "Jag bor i Lund.")
    m.remember(2, "Jag bor i Kiruna.")
    m.remember(3, "Jag gillar kaffe.")
    m.consolidate()
    m.forget(2)

    count = [0, 0, 0, 0]  # episodes per session
    for i in range(len(m.episodes)):
        count[m.episodes[i]["session"]] += 1
    assert count[1] == 2
    assert count[2] == 0
    assert count[3] == 1

    found = False
    keys = list(m.facts.keys())
    for i in range(len(keys)):
        if m.facts[keys[i]]["session"] == 2:
            found = True
    assert found == False

    assert len(m.recall("Kiruna")) == 0
    assert "kiruna" not in m.answer("Var bor jag?").lower()
    assert "namn" in m.facts
    assert "gillar" in m.facts

    m.forget(99)  # must not crash
    m.consolidate()
    assert "lund" in m.answer("Var bor jag?").lower()
    assert "astrid" in m.answer("Vad heter jag?").lower()


# ---------- Lesson 6 ----------

def has_words(text, value):
    # like strstr, but on words
    a = tokenize(text)
    b = tokenize(value)
    found = False
    for i in range(len(a) - len(b) + 1):
        same = True
        for j in range(len(b)):
            if a[i + j] != b[j]:
                same = False
                break
        if same:
            found = True
            break
    return found


def is_right(reply: str, ask: dict[str, Any]) -> bool:
    """Whether a reply is right for one ask: {"question", "expected", "wrong"}."""
    if ask["expected"] == None:
        return reply == "vet inte"
    ok = has_words(reply, ask["expected"])
    for i in range(len(ask["wrong"])):
        if has_words(reply, ask["wrong"][i]):
            ok = False
    return ok


def evaluate(make_memory: Callable[[], Memory], script: list[dict[str, Any]]) -> dict[str, float]:
    """Play the script. Rate "accuracy_with_memory", "accuracy_without_memory", "abstention"."""
    n_ans = 0
    n_none = 0
    ok_with = 0
    ok_without = 0
    ok_none = 0
    mem = make_memory()

    for i in range(len(script)):
        s = script[i]
        tmp = make_memory()

        for j in range(len(s["asks"])):
            ask = s["asks"][j]
            ok = is_right(mem.answer(ask["question"]), ask)
            if ask["expected"] == None:
                n_none += 1
                if ok:
                    ok_none += 1
            else:
                n_ans += 1
                if ok:
                    ok_with += 1
                if is_right(tmp.answer(ask["question"]), ask):
                    ok_without += 1

        for j in range(len(s["says"])):
            mem.remember(s["session"], s["says"][j])
            tmp.remember(s["session"], s["says"][j])
        for j in range(len(s["forgets"])):
            mem.forget(s["forgets"][j])
            tmp.forget(s["forgets"][j])
        mem.consolidate()
        tmp.consolidate()

    res = {"accuracy_with_memory": 0.0, "accuracy_without_memory": 0.0, "abstention": 0.0}
    if n_ans > 0:
        res["accuracy_with_memory"] = ok_with / n_ans
        res["accuracy_without_memory"] = ok_without / n_ans
    if n_none > 0:
        res["abstention"] = ok_none / n_none
    return res
