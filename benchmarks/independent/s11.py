# GIVEN

import re
from collections.abc import Callable
from datetime import datetime, timezone
from typing import Any


# Lektion 1

class RecordStore:
    def __init__(self) -> None:
        self.records: list[dict[str, Any]] = []

    def add(self, user: str, key: str, value: Any, version: int, expires: float) -> None:
        """Keep one more record."""
        post = {"vem": user, "nyckel": key, "värde": value, "version": version, "slut": expires}
        self.records.append(post)

    def recall(self, user: str, key: str, now: float) -> Any:
        """The value that holds for this user and key at the time `now`, or None."""
        # argmax av versionen över de giltiga posterna
        giltiga = [p for p in self.records if (p["vem"], p["nyckel"]) == (user, key) and now < p["slut"]]
        if len(giltiga) == 0:
            return None
        return max(giltiga, key=lambda p: p["version"])["värde"]

    def delete(self, user: str, key: str) -> None:
        """Remove every version of this user's key."""
        self.records = [p for p in self.records if (p["vem"], p["nyckel"]) != (user, key)]


def test_delete(make_store: Callable[[], RecordStore]) -> None:
    """Raise if the store that `make_store()` returns has a broken `delete`."""
    lager = make_store()
    for n in range(1, 4):
        lager.add("sonja", "tal", n**2, n, 100)
    lager.add("sonja", "stad", "Stockholm", 1, 100)
    lager.add("gösta", "tal", 17, 1, 100)

    lager.delete("sonja", "tal")
    assert lager.recall("sonja", "tal", 0) is None
    assert lager.recall("sonja", "stad", 0) == "Stockholm"
    assert lager.recall("gösta", "tal", 0) == 17

    lager.delete("sonja", "skostorlek")
    lager.delete("ingen", "tal")


# Lektion 2

def answer(store: dict[str, Any], question: str) -> str:
    """Say what the dict holds under the key `question`, or that it holds nothing."""
    if question in store:
        return f"{question} = {store[question]}"
    return f"I do not have {question} saved."


def answer_for(store: RecordStore, user: str, key: str, now: float) -> str:
    """The same two sentences, for one user of a RecordStore."""
    värde = store.recall(user, key, now)
    # återför på föregående uppgift
    känt = {} if värde is None else {key: värde}
    return answer(känt, key)


# Lektion 3

def tokenize(text: str) -> list[str]:
    """The words of a text, in lower case and without punctuation."""
    rensad = "".join(tecken if tecken.isalnum() else " " for tecken in text.lower())
    return rensad.split()


class Memory:
    def __init__(self) -> None:
        self.episodes: list[dict[str, Any]] = []  # {"id", "session", "text", "time"}
        self.facts: dict[str, dict[str, Any]] = {}  # key -> {"value", "session", "episode", "time"}
        self.next_id = 1

    def remember(self, session: int, text: str, time: str | None = None) -> None:
        """Keep what was said as a new episode."""
        tid = time
        if tid is None:
            tid = datetime.now(timezone.utc).isoformat(timespec="seconds")
        self.episodes.append({"id": self.next_id, "session": session, "text": text, "time": tid})
        self.next_id += 1

    def recall(self, query: str, k: int = 3) -> list[dict[str, Any]]:
        """At most k episodes that share a word with the query, best first."""
        frågeord = set(tokenize(query))

        def poäng(episod):
            snitt = frågeord & set(tokenize(episod["text"]))
            return len(snitt)

        träffar = [e for e in self.episodes if poäng(e) > 0]
        # lexikografisk ordning på (poäng, id)
        träffar.sort(key=lambda e: (poäng(e), e["id"]), reverse=True)
        return träffar[:k]


# Lektion 4

PÅSTÅENDEN = {
    "namn": "mitt namn är (.+)",
    "gillar": "jag gillar (.+)",
    "favoritfärg": "min favoritfärg är (.+)",
    "bor": "jag bor i (.+)",
}


def fact_in(statement: str) -> tuple[str, str] | None:
    """The (key, value) that one statement gives, or None."""
    sats = " ".join(statement.split()).rstrip(".! ")
    if sats.endswith("?"):
        return None
    for nyckel, mönster in PÅSTÅENDEN.items():
        träff = re.fullmatch(mönster, sats, re.IGNORECASE)
        if träff:
            return nyckel, träff[1]
    # allmänna fallet: X är Y
    träff = re.fullmatch("(min |mitt |mina )?(.+?) är (.+)", sats, re.IGNORECASE)
    if träff:
        return träff[2].lower(), träff[3]
    return None


FRÅGOR = {
    "vad heter jag": "namn",
    "vad gillar jag": "gillar",
    "vilken är min favoritfärg": "favoritfärg",
    "var bor jag": "bor",
}


def key_asked_by(question: str) -> str | None:
    """The key that a question asks for, or None."""
    fråga = " ".join(question.lower().split()).rstrip("? ")
    if fråga in FRÅGOR:
        return FRÅGOR[fråga]
    träff = re.fullmatch("(vad|vilken|vilket) är (min |mitt |mina )?(.+)", fråga)
    if träff:
        return träff[3]
    return None


Base = Memory


class Memory(Base):
    def consolidate(self) -> None:
        """Bring `self.facts` up to date with `self.episodes`."""
        # fakta är en funktion av episoderna, så detta är idempotent
        fakta = {}
        for episod in sorted(self.episodes, key=lambda e: e["id"]):
            par = fact_in(episod["text"])
            if par is not None:
                nyckel, värde = par
                fakta[nyckel] = {
                    "value": värde,
                    "session": episod["session"],
                    "episode": episod["id"],
                    "time": episod["time"],
                }
        self.facts = fakta

    def answer(self, question: str) -> str:
        """The fact, or else the text of the best episode, or else "vet inte" (don't know)."""
        nyckel = key_asked_by(question)
        if nyckel in self.facts:
            return str(self.facts[nyckel]["value"])
        if nyckel in FRÅGOR.values():
            return "vet inte"
        sökord = set(tokenize(question)) - STOP_WORDS
        träffar = self.recall(" ".join(sökord), 1)
        if träffar:
            return träffar[0]["text"]
        return "vet inte"


# Lektion 5

Base = Memory


class Memory(Base):
    def forget(self, session: int) -> None:
        """Remove all that came from this session."""
        self.episodes = [e for e in self.episodes if e["session"] != session]
        self.facts = {nyckel: faktum for nyckel, faktum in self.facts.items() if faktum["session"] != session}


def test_forget(make_memory: Callable[[], Memory]) -> None:
    """Raise if the memory that `make_memory()` returns has a broken `forget`."""
    minne = make_memory()
    minne.remember(1, "Mitt namn är Sonja.")
    minne.remember(1, "Jag bor i Lund.")
    minne.remember(2, "Jag bor i Kiruna.")
    minne.remember(3, "Jag gillar algebra.")
    minne.consolidate()
    kvar = {e["id"] for e in minne.episodes if e["session"] != 2}

    minne.forget(2)
    assert {e["id"] for e in minne.episodes} == kvar
    assert all(faktum["session"] != 2 for faktum in minne.facts.values())
    assert {"namn", "gillar"} <= set(minne.facts)
    assert len(minne.recall("Kiruna")) == 0
    assert "kiruna" not in minne.answer("Var bor jag?").lower()

    minne.forget(99)
    assert {e["id"] for e in minne.episodes} == kvar

    minne.consolidate()
    assert "lund" in minne.answer("Var bor jag?").lower()
    assert "sonja" in minne.answer("Vad heter jag?").lower()
    assert "algebra" in minne.answer("Vad gillar jag?").lower()


# Lektion 6

def är_delföljd(liten, stor):
    # sammanhängande delföljd
    m, n = len(liten), len(stor)
    return any(stor[i:i + m] == liten for i in range(n - m + 1))


def is_right(reply: str, ask: dict[str, Any]) -> bool:
    """Whether a reply is right for one ask: {"question", "expected", "wrong"}."""
    if ask["expected"] is None:
        return reply == "vet inte"
    svarsord = tokenize(reply)
    har_rätt = är_delföljd(tokenize(ask["expected"]), svarsord)
    har_fel = any(är_delföljd(tokenize(fel), svarsord) for fel in ask["wrong"])
    return har_rätt and not har_fel


def medelvärde(utfall):
    if len(utfall) == 0:
        return 0.0
    return sum(utfall) / len(utfall)


def evaluate(make_memory: Callable[[], Memory], script: list[dict[str, Any]]) -> dict[str, float]:
    """Play the script. Rate "accuracy_with_memory", "accuracy_without_memory", "abstention"."""
    långminne = make_memory()
    med, utan, avstår = [], [], []
    for samtal in script:
        kortminne = make_memory()
        for fråga in samtal["asks"]:
            rätt = is_right(långminne.answer(fråga["question"]), fråga)
            if fråga["expected"] is None:
                avstår.append(rätt)
            else:
                med.append(rätt)
                utan.append(is_right(kortminne.answer(fråga["question"]), fråga))
        for minne in (långminne, kortminne):
            for mening in samtal["says"]:
                minne.remember(samtal["session"], mening)
            for nummer in samtal["forgets"]:
                minne.forget(nummer)
            minne.consolidate()
    return {
        "accuracy_with_memory": medelvärde(med),
        "accuracy_without_memory": medelvärde(utan),
        "abstention": medelvärde(avstår),
    }
