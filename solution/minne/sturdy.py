"""Given: what keeps a memory's file sound among threads and other programs."""

import json
import sqlite3
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Any

FILE_FORMAT = 2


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


def in_turn(method: Callable[..., Any]) -> Callable[..., Any]:
    """Run a method inside `with self.turn_at_file():`. What it returns is left as it is."""

    @wraps(method)
    def method_in_turn(self: Any, *args: Any, **named: Any) -> Any:
        with self.turn_at_file():
            return method(self, *args, **named)

    return method_in_turn


class SharedFile:
    """Threads take turns, and each turn begins by reading what others have done to the file."""

    db: sqlite3.Connection

    def __init__(self) -> None:
        self.file_lock = threading.RLock()
        self.is_in_turn = False
        self.version_read: int | None = None  # None until the file has been read
        self.facts_read: dict[str, Any] = {}
        with self.turn_at_file():
            super().__init__()

    @contextmanager
    def turn_at_file(self) -> Iterator[None]:
        with self.file_lock:
            was_in_turn = self.is_in_turn  # one method may call another
            self.is_in_turn = True
            try:
                if not was_in_turn and self._has_file_changed():
                    self.read_the_file()
                yield
            finally:
                self.is_in_turn = was_in_turn

    def _has_file_changed(self) -> bool:
        try:
            return self.version_read is not None and self.version_read != self._file_version()
        except sqlite3.ProgrammingError:  # it is closed
            return False

    def _file_version(self) -> int:
        """SQLite changes this number whenever another connection has written."""
        return int(self.db.execute("PRAGMA data_version").fetchone()[0])

    @in_turn
    def read_the_file(self) -> None:
        """Start again as an empty memory, and take in the file's episodes and facts."""
        version = self._file_version()
        old_facts = self.facts
        old_texts = {episode["id"]: episode["text"] for episode in self.episodes}
        super().__init__()
        self.load_episodes()
        unchanged = {one["id"] for one in self.episodes if old_texts.get(one["id"]) == one["text"]}
        # What consolidate made is not in the file. It stays for as long as its episode does.
        consolidated = {
            key: fact
            for key, fact in old_facts.items()
            if fact != self.facts_read.get(key) and fact["episode"] in unchanged
        }
        self.facts_read = self._facts_in_file()
        self.facts = consolidated | self.facts_read
        self.version_read = version

    @property
    def episodes(self) -> Any:
        with self.turn_at_file():
            return vars(self)["episodes"]

    @episodes.setter
    def episodes(self, episodes: Any) -> None:
        vars(self)["episodes"] = episodes

    @property
    def facts(self) -> Any:
        with self.turn_at_file():
            return vars(self)["facts"]

    @facts.setter
    def facts(self, facts: Any) -> None:
        """Facts that come from outside have cost calls to a model, so the file keeps them."""
        with self.file_lock:
            if self.is_in_turn:  # one of the memory's own methods, such as consolidate
                vars(self)["facts"] = facts
            else:
                self._keep_facts(facts)

    @in_turn
    def _keep_facts(self, new: dict[str, Any]) -> None:
        """A model may miss today what it found before, so only a later fact ends an earlier."""
        staying = {
            key: fact
            for key, fact in self._facts_in_file().items()
            if key not in new or new[key]["episode"] < fact["episode"]
        }
        self._write_facts(new | staying)
        if staying:
            advice = "To remove one, use memory.drop_fact(key)."
            warnings.warn(f"The file keeps its {', '.join(staying)}. {advice}", stacklevel=4)

    @in_turn
    def drop_fact(self, key: str) -> None:
        """Remove a fact that the file keeps. Its episode stays."""
        facts = self._facts_in_file()
        del facts[key]
        self._write_facts(facts)

    def _facts_in_file(self) -> dict[str, Any]:
        rows = self.db.execute("SELECT key, fact FROM facts")
        return {key: json.loads(fact) for key, fact in rows}

    def _write_facts(self, facts: dict[str, Any]) -> None:
        rows = [(key, json.dumps(fact), fact["episode"]) for key, fact in facts.items()]
        insert = "INSERT INTO facts SELECT ?, ?, id FROM episodes WHERE id = ?"
        with self.db:
            self.db.execute("DELETE FROM facts")
            self.db.executemany(insert, rows)
        self.facts_read = self._facts_in_file()
        self.facts = facts

    # The methods of lessons 3 to 5 take turns too.

    @in_turn
    def recall(self, *args: Any, **named: Any) -> Any:
        return super().recall(*args, **named)

    @in_turn
    def consolidate(self, *args: Any, **named: Any) -> Any:
        return super().consolidate(*args, **named)

    @in_turn
    def answer(self, *args: Any, **named: Any) -> Any:
        return super().answer(*args, **named)

    @in_turn
    def forget(self, *args: Any, **named: Any) -> Any:
        return super().forget(*args, **named)
