"""The ledger's SQLite file, and its backup.

It has no write-ahead log, since classes lie on network and synced drives.
"""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, replace
from datetime import datetime, timezone
from functools import cache
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter

from minne_grader.classroom.ledger.events import KINDS, Event
from minne_grader.errors import UserError

FORMAT = 3
# `code` is the code that a result was graded on. It is large, and read only when it is shown.
SCHEMA = "CREATE TABLE events (id INTEGER PRIMARY KEY, kind TEXT NOT NULL, body TEXT, code TEXT)"

E = TypeVar("E", bound=Event)
Code = dict[str, list[str]]  # the cells, by notebook


class Damaged(Exception):
    """The file is gone, or is no whole ledger."""


class Ledger:
    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise Damaged
        self.path = path
        self.database = sqlite3.connect(path, isolation_level=None)
        try:
            self.events = self._read()
        except BaseException:
            self.close()
            raise
        self.version = 0  # grows with every change, so that what is derived can be kept

    @staticmethod
    def create(path: Path, events: Sequence[Event], code: dict[int, Code]) -> None:
        """The file is whole or absent. The events have their ids, by which `code` is given."""
        draft = path.with_name(f"{path.name}.part")
        remove_database(draft)
        with closing(sqlite3.connect(draft)) as database, database:
            database.execute(SCHEMA)
            database.execute(f"PRAGMA user_version = {FORMAT}")
            rows = (_row(event, code.get(event.id)) for event in events)
            database.executemany("INSERT INTO events VALUES (?, ?, ?, ?)", rows)
        draft.replace(path)

    def _read(self) -> list[Event]:
        try:
            (stored,) = self.database.execute("PRAGMA user_version").fetchone()
            if stored > FORMAT:
                raise UserError(f"A newer Minne wrote {self.path}. Upgrade Minne to open it.")
            if stored < FORMAT or self.database.execute("PRAGMA quick_check").fetchone() != ("ok",):
                raise Damaged
            rows = self.database.execute("SELECT kind, CAST(body AS BLOB) FROM events ORDER BY id")
            return [_event(kind, body) for kind, body in rows]
        except sqlite3.OperationalError:  # locked or unreadable, which a backup would not mend
            raise
        except (sqlite3.DatabaseError, ValueError, KeyError):
            raise Damaged from None

    @property
    def next_id(self) -> int:
        return self.events[-1].id + 1

    def add(self, event: E, code: Code | None = None) -> E:
        """Returns the event as it will be read back."""
        at = datetime.now(timezone.utc).isoformat()
        row = _row(replace(event, id=self.next_id, at=at), code)
        self.database.execute("INSERT INTO events VALUES (?, ?, ?, ?)", row)
        stored = _event(row[1], row[2])
        self.events.append(stored)
        self.version += 1
        assert isinstance(stored, type(event))
        return stored

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of it is kept, or none. One inside another is a part of that one."""
        if self.database.in_transaction:
            yield
            return
        before = list(self.events)
        self.database.execute("BEGIN IMMEDIATE")
        try:
            yield
            self.database.commit()
        except BaseException:
            self.database.rollback()
            self.events = before
            self.version += 1
            raise

    def code_of(self, id: int) -> Code:
        row = self.database.execute("SELECT code FROM events WHERE id = ?", (id,)).fetchone()
        code: Code = json.loads(row[0]) if row and row[0] else {}
        return code

    def rewrite(self, kept: Sequence[Event]) -> None:
        """For erasing, inside a transaction: keep these events, as they now are, and no others."""
        by_id = {event.id: event for event in kept}
        self.database.execute("PRAGMA secure_delete = ON")
        for old in self.events:
            if old.id not in by_id:
                self.database.execute("DELETE FROM events WHERE id = ?", (old.id,))
            elif by_id[old.id] != old:
                body = _row(by_id[old.id], None)[2]
                self.database.execute("UPDATE events SET body = ? WHERE id = ?", (body, old.id))
        self.events = list(kept)
        self.version += 1

    def compact(self) -> None:
        """SQLite may keep old copies of a row in the unused parts of its pages until then."""
        self.database.execute("VACUUM")

    def copy_to(self, path: Path) -> None:
        draft = path.with_name(f"{path.name}.part")
        remove_database(draft)
        with closing(sqlite3.connect(draft)) as copy:
            self.database.backup(copy)
        draft.replace(path)

    def close(self) -> None:
        self.database.close()


def remove_database(path: Path) -> None:
    """With its journal, which SQLite would play into the next file of that name."""
    path.with_name(f"{path.name}-journal").unlink(missing_ok=True)
    path.unlink(missing_ok=True)


def _row(event: Event, code: Code | None) -> tuple[int, str, str, str | None]:
    return event.id, type(event).__name__, _json(asdict(event)), _json(code) if code else None


def _json(value: object) -> str:
    # A student's text may hold half a character, which UTF-8 cannot.
    return json.dumps(value, ensure_ascii=False).encode("utf-8", "replace").decode()


def _event(kind: str, body: str | bytes) -> Event:
    return _reader(kind).validate_json(body)


@cache
def _reader(kind: str) -> TypeAdapter[Event]:
    return TypeAdapter(KINDS[kind])
