"""What each of the server's tools does."""

import json
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from minne_lab.served import vectors
from minne_lab.served.finding import Finder
from minne_lab.served.lines import SHOWN, Note, as_lines, cut

LONGEST = 100_000  # characters in a note
PAGE = 30
ALIKE = 5  # notes that are shown after a deletion
SESSIONS = "CREATE TABLE IF NOT EXISTS sessions (id INTEGER PRIMARY KEY AUTOINCREMENT);"


class Notes:
    """Each call opens the file anew, and alone. So any number of servers can share it."""

    def __init__(self, disk_memory: Any, path: str, model: vectors.Model | None = None) -> None:
        self.disk_memory, self.path = disk_memory, Path(path).expanduser().resolve()
        self.model = model or vectors.Model()
        self.session: int | None = None
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self._opened() as (_, db):
            db.executescript(SESSIONS + vectors.TABLES)

    @contextmanager
    def _opened(self) -> Iterator[tuple[Any, sqlite3.Connection]]:
        with closing(sqlite3.connect(f"{self.path}.lock", timeout=60)) as lock:
            lock.execute("BEGIN EXCLUSIVE")
            with (
                closing(self.disk_memory(str(self.path))) as memory,
                closing(sqlite3.connect(self.path, timeout=30)) as db,
            ):
                yield memory, db

    def remember(self, text: str) -> list[str]:
        _refuse_if_unfit(text)
        with self._opened() as (memory, db):
            with db:
                _note_sessions(db)
                # A forgotten session is over, or forgetting it again would take new notes.
                if not db.execute("SELECT 1 FROM sessions WHERE id = ?", [self.session]).fetchone():
                    self.session = db.execute("INSERT INTO sessions DEFAULT VALUES").lastrowid
            memory.remember(self.session, text)
            note = dict(memory.episodes[-1])
        return [f"Saved in session {self.session}.", as_lines([cut(note)])]

    def correct(self, id: int, text: str) -> list[str]:
        """The note keeps its id, session and time, so it does not become the newest."""
        _refuse_if_unfit(text)
        with self._opened() as (memory, db):
            old = _with_id(memory, id)
            mended: list[Note] = [note | {"text": text} for note in _saying_the_same(memory, old)]
            insert = "INSERT INTO episodes (id, session, text, time) VALUES (?, ?, ?, ?)"
            with db:  # the file's triggers take the old words, facts and vectors
                for note in mended:
                    db.execute("DELETE FROM episodes WHERE id = ?", [note["id"]])
                    db.execute(insert, (note["id"], note["session"], text, note["time"]))
            _wipe_free_space(db)
        told = f"Note {id} is corrected. It said: {json.dumps(old['text'][:SHOWN])}"
        alike = self._alike([old], but_not=[note["id"] for note in mended])
        return [told, as_lines([cut(note) for note in mended[-PAGE:]]), *alike]

    def search(self, query: str) -> str:
        embed = self.model.ready()
        with self._opened() as (memory, db):
            if not (notes := memory.episodes):
                return as_lines([])
            known = vectors.Vectors(db, self.model.name, embed, notes) if embed else None
            shown, left_out = Finder(memory, known).search(query)
        about: Note = {"searched_by": "words and meaning", "notes_left_out": left_out}
        if known is None:
            about |= {"searched_by": "words", "why": self.model.problem}
        elif known.notes_without:
            about["notes_searched_by_words_alone"] = known.notes_without
            about["why"] = "They have no vector yet. Each search makes more."
        return as_lines(shown, about, mark_newest=True)

    def list_notes(self, before: int | None = None) -> str:
        with self._opened() as (memory, _):
            notes = [one for one in memory.episodes if before is None or one["id"] < before][::-1]
        more = None
        if len(notes) > PAGE:
            more = {"older_notes": len(notes) - PAGE, "list_notes_before": notes[PAGE - 1]["id"]}
        return as_lines([cut(note) for note in notes[:PAGE]], more, mark_newest=before is None)

    def read(self, id: int) -> str:
        with self._opened() as (memory, _):
            return as_lines([_with_id(memory, id)])

    def forget(self, session: int | None = None, id: int | None = None) -> list[str]:
        if (session is None) == (id is None):
            raise ValueError("Give the id of one note, or a session, and not both.")
        with self._opened() as (memory, db):
            if id is None:
                gone = [note for note in memory.episodes if note["session"] == session]
            else:
                named = [note for note in memory.episodes if note["id"] == id]
                gone = _saying_the_same(memory, named[0]) if named else []
            with db:
                _note_sessions(db)
                db.execute("DELETE FROM sessions WHERE id = ?", [session])
                db.executemany("DELETE FROM episodes WHERE id = ?", [[one["id"]] for one in gone])
            _wipe_free_space(db)
        return [f"Episodes deleted: {len(gone)}.", *self._alike(gone, but_not=[])]

    def _alike(self, gone: list[Note], but_not: list[int]) -> list[str]:
        """The same thing may have been said in other words too, and only the user can tell."""
        said = " ".join(note["text"] for note in gone)
        with self._opened() as (memory, _):
            finder = Finder(memory)
            ranking = finder.rank(" ".join(note["text"][:SHOWN] for note in gone[-PAGE:]))
            others = [id for id in ranking.best if id not in but_not][:PAGE]
            sharing = [note for note in finder.marked(ranking, others) if note["matches"]]
        # A code is one word among many, and a search may rank it low.
        numbers = _numbers_in(said)
        kept = (note for id, note in finder.notes.items() if id not in but_not)
        first = [cut(note) for note in kept if numbers & _numbers_in(note["text"])][::-1]
        by_id = {note["id"]: note for note in (*first, *sharing)}
        alike = list(by_id.values())[: min(max(len(first), ALIKE), PAGE)]
        if not alike:
            return []
        more = {"more_such_notes": "search for them"} if len(by_id) > len(alike) else None
        return [f"These notes are still kept, and share words with it:\n{as_lines(alike, more)}"]


def _numbers_in(text: str) -> set[str]:
    """Of three digits or more, also where they are written in groups, as in 482 913."""
    joined = re.sub(r"(?<=\d)[ -](?=\d)", "", text)
    return set(re.findall(r"\d{3,}", f"{text} {joined}"))


def _refuse_if_unfit(text: str) -> None:
    if not text.strip() or len(text) > LONGEST:
        raise ValueError(f"Nothing was saved: a note has 1 to {LONGEST:,} characters.")


def _with_id(memory: Any, id: int) -> Note:
    for note in memory.episodes:
        if note["id"] == id:
            return dict(note)
    raise ValueError(f"There is no note {id}. Search, or list the notes, for its id.")


def _saying_the_same(memory: Any, note: Note) -> list[Note]:
    """The note, and each one that differs from it only in case, spacing or a closing full stop."""

    def bare(text: str) -> list[str]:
        return text.casefold().rstrip(" \n.!").split()

    wanted = bare(note["text"])
    return [dict(other) for other in memory.episodes if bare(other["text"]) == wanted]


def _note_sessions(db: sqlite3.Connection) -> None:
    """Those that other programs have used, so that no number comes twice."""
    used = "SELECT DISTINCT session FROM episodes WHERE typeof(session) = 'integer'"
    db.execute(f"INSERT OR IGNORE INTO sessions {used}")


def _wipe_free_space(db: sqlite3.Connection) -> None:
    with db:
        db.execute("INSERT INTO words (words) VALUES ('optimize')")
    db.execute("VACUUM")
    db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
