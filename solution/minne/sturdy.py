"""Given: what keeps a memory's file sound among threads, other programs and any language."""

import json
import re
import sqlite3
import threading
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

Kind = TypeVar("Kind")
FILE_FORMAT = 2
# Thai, Lao, Myanmar, Khmer, Chinese, Japanese and Korean, where a space ends no word or stem
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7af"
# What the index or `tokenize` would cut wrongly: İ, and scripts beyond Latin, Greek and Cyrillic
UNINDEXED = re.compile("[\u0130\u0530-\u1dff\u3040-\ud7af]")


def open_file(path: str | Path, schema: str) -> sqlite3.Connection:
    """The file, with its folder and its tables. It is made if need be."""
    file, db = Path(path).expanduser(), None
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        db = sqlite3.connect(file, timeout=30, check_same_thread=False)
        db.row_factory = sqlite3.Row
        tables = {row["name"] for row in db.execute("SELECT name FROM sqlite_master")}
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if (tables and "episodes" not in tables) or version > FILE_FORMAT:
            raise sqlite3.DatabaseError("another program, or a newer Minne, wrote it")
        if version < FILE_FORMAT:
            db.executescript(f"BEGIN IMMEDIATE;{schema};PRAGMA user_version={FILE_FORMAT};COMMIT")
    except (sqlite3.Error, OSError) as error:
        if db:
            db.close()
        raise OSError(f"{file} cannot hold a memory: {error}. Name another file.") from None
    return db


def sturdy(kind: type[Kind]) -> type[Kind]:
    """Let one thread at a time use a DiskMemory, and let it see what others did to its file."""
    own: Any = kind
    own.search = _in_any_script(_without_repeats(own.search))
    own.recall = _without_repeats(own.recall)
    for name in ("__init__", "remember", "recall", "search", "consolidate", "answer", "forget"):
        setattr(own, name, _in_turn(getattr(own, name), kind))
    own.episodes, own.facts = _up_to_date("episodes", kind), _up_to_date("facts", kind)
    return kind


def _in_turn(method: Callable[..., Any], kind: Any) -> Callable[..., Any]:
    @wraps(method)
    def in_turn(memory: Any, *args: Any, **named: Any) -> Any:
        state = vars(memory)
        with _LOCK:
            if state.get("_is_busy"):
                return method(memory, *args, **named)
            state["_is_busy"] = True
            try:
                _catch_up(memory, kind)
                result = method(memory, *args, **named)
                if "_seen" not in state:  # it has just been opened
                    state["_seen"] = None
                    _catch_up(memory, kind, has_episodes=True)
                return result
            finally:
                state["_is_busy"] = False

    return in_turn


_LOCK = threading.RLock()


def _catch_up(memory: Any, kind: Any, has_episodes: bool = False) -> None:
    """SQLite counts the changes that other connections make."""
    state = vars(memory)
    with suppress(KeyError, sqlite3.ProgrammingError):  # not yet open, or closed
        seen, (version,) = state["_seen"], memory.db.execute("PRAGMA data_version").fetchone()
        if version == seen:
            return
        state["_seen"], facts = version, memory.facts
        if not has_episodes:
            super(kind, memory).__init__()
            memory.load_episodes()
        kept = memory.db.execute("SELECT key, fact FROM facts").fetchall()
        facts = {key: json.loads(fact) for key, fact in kept} or facts
        held = {episode["id"] for episode in memory.episodes}
        memory.facts = {key: fact for key, fact in facts.items() if fact["episode"] in held}


def _up_to_date(name: str, kind: Any) -> property:
    """Facts that are set from outside cost calls to a model, so the file keeps them."""

    def set_value(memory: Any, value: Any) -> None:
        vars(memory)[name] = value

    def set_and_keep(memory: Any, facts: dict[str, Any]) -> None:
        rows = [(key, json.dumps(fact), fact["episode"]) for key, fact in facts.items()]
        insert = "INSERT INTO facts SELECT ?, ?, id FROM episodes WHERE id = ?"
        with memory.db:
            memory.db.execute("DELETE FROM facts")
            memory.db.executemany(insert, rows)
        set_value(memory, facts)

    def setter(memory: Any, value: Any) -> None:
        with _LOCK:
            is_from_outside = name == "facts" and vars(memory).get("_is_busy") is False
            _in_turn(set_and_keep if is_from_outside else set_value, kind)(memory, value)

    return property(_in_turn(lambda memory: vars(memory)[name], kind), setter)


def _without_repeats(find: Callable[..., Any]) -> Callable[..., Any]:
    """A second copy of a text comes after every other match."""

    @wraps(find)
    def without_repeats(memory: Any, query: str, *args: Any, **named: Any) -> Any:
        found = find(memory, query, *args, **named)
        with suppress(TypeError, KeyError):  # a result of another form is the check's to explain
            if len({one["text"] for one in found}) < len(found):
                firsts: dict[str, Any] = {}
                wider, limit = found, len(found)
                while len(firsts) < len(found) and len(wider) == limit:
                    for one in (wider := find(memory, query, limit := 8 * limit)):
                        firsts.setdefault(one["text"], one)
                repeats = [one for one in found if one["id"] != firsts[one["text"]]["id"]]
                return [*firsts.values(), *repeats][: len(found)]
        return found

    return without_repeats


def _in_any_script(search: Callable[..., Any]) -> Callable[..., Any]:
    """Texts that the index cannot split are read one by one."""

    @wraps(search)
    def in_any_script(memory: Any, query: str, *args: Any, **named: Any) -> Any:
        accented = (one for one in memory.episodes if not str(one["text"]).isascii())  # quick
        odd = [one for one in accented if UNINDEXED.search(str(one["text"]))]
        if not (odd or UNINDEXED.search(query)):
            return search(memory, query, *args, **named)
        asked = _terms(query, with_letters=False)
        shared = [(len(asked & _terms(one["text"], with_letters=True)), one) for one in odd[::-1]]
        read = [one for count, one in sorted(shared, key=lambda pair: -pair[0]) if count]
        plain = " ".join(term for term in sorted(asked) if not UNINDEXED.search(term))
        found = {one["id"]: one for one in [*read, *search(memory, plain, *args, **named)]}
        return [*found.values()][: args[0] if args else named.get("k", 10)]

    return in_any_script


def _terms(text: str, with_letters: bool) -> set[str]:
    """Whole words, with their marks. Where nothing parts the words, each two letters in a row."""
    text = unicodedata.normalize("NFC", text.replace("İ", "i")).lower()
    text = "".join(sign if unicodedata.category(sign)[0] in "LMN" else " " for sign in text)
    terms = set(re.sub(f"[{UNSPACED}]+", " ", text).split())
    for run in re.findall(f"[{UNSPACED}]+", text):
        terms |= {run[at : at + 2] for at in range(max(len(run) - 1, 1))}
        terms |= set(run) if with_letters else set()
    return terms
