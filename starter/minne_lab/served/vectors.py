"""The notes' vectors. They live in the memory's file, and go when their note does."""

import sqlite3
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from minne_lab.embedding import MODEL, Embedder, load
from minne_lab.models import ModelError
from minne_lab.served.lines import SHOWN, Note

# The trigger is in the file, so it works for any program and any release that deletes a note.
TABLES = """
CREATE TABLE IF NOT EXISTS vectors (episode INTEGER, start INTEGER, model TEXT, vector BLOB);
CREATE INDEX IF NOT EXISTS vectors_by_episode ON vectors (episode, model);
CREATE TRIGGER IF NOT EXISTS vector_deleted AFTER DELETE ON episodes BEGIN
    DELETE FROM vectors WHERE episode = old.id;
END;
"""
NUMBERS = "<f2"  # 16 bits each, which is as good for a ranking and half the size
FORMAT = 1  # of a row. It stands before the model's name, so another format is made anew.
OVERLAP = 100  # characters that two pieces of a long note share
# Together these stay under the minute after which many clients give up.
LOADING_SECONDS, EMBEDDING_SECONDS = 20, 25
BATCH = 50

Row = tuple[int, str, bytes, int]  # start, model, vector and episode


@dataclass(frozen=True)
class Nearness:
    cosine: float
    start: int  # of the note's nearest piece


class Model:
    """Loads an embedder aside, when it is first wanted, so that a download holds up no search."""

    def __init__(self, name: str = MODEL, loader: Callable[[str], Embedder] = load) -> None:
        self.name, self.loader = name, loader
        self.embed: Embedder | None = None
        self.problem = "The model is still loading."
        self.was_wanted = False

    def ready(self) -> Embedder | None:
        if not self.was_wanted:
            self.was_wanted = True
            loading = threading.Thread(target=self._load, daemon=True)
            loading.start()
            loading.join(LOADING_SECONDS)
        return self.embed

    def _load(self) -> None:
        try:
            self.embed = self.loader(self.name)
        except ModelError as error:
            self.problem = str(error)


class Vectors:
    """Those of one model. It needs NumPy, which comes with the model's library."""

    def __init__(self, db: sqlite3.Connection, name: str, embed: Embedder, notes: list[Note]):
        import numpy as np

        self.db, self.model, self.embed = db, f"{FORMAT} {name}", embed
        self.notes_without = self._embed_new(notes)
        select = "SELECT episode, start, vector FROM vectors WHERE model = ?"
        self.rows = db.execute(select, (self.model,)).fetchall()
        numbers = np.frombuffer(b"".join(vector for _, _, vector in self.rows), NUMBERS)
        self.matrix = numbers.astype("f4").reshape(len(self.rows) or 1, -1)

    def nearness_to(self, query: str) -> dict[int, Nearness]:
        """By a note's id."""
        import numpy as np

        if not self.rows:
            return {}
        (asked,) = self.embed([query])  # the model's vectors have the length 1
        best: dict[int, Nearness] = {}
        cosines = (self.matrix @ np.array(asked, "f4")).tolist()
        for (id, start, _), cosine in zip(self.rows, cosines, strict=True):
            if id not in best or cosine > best[id].cosine:
                best[id] = Nearness(cosine, start)
        return best

    def _embed_new(self, notes: list[Note]) -> int:
        """The newest first, for as long as there is time. Returns how many are left."""
        select = "SELECT episode FROM vectors WHERE model = ?"
        done = {id for (id,) in self.db.execute(select, (self.model,))}
        waiting = [note for note in notes if note["id"] not in done]
        deadline = time.monotonic() + EMBEDDING_SECONDS
        while waiting and time.monotonic() < deadline:
            rows: list[Row] = []
            while waiting and len(rows) < BATCH:
                rows += self._rows_of(waiting.pop())
            self._store(rows)
        return len(waiting)

    def _rows_of(self, note: Note) -> list[Row]:
        """The model reads only the start of a text, so a long note gets a vector for each piece."""
        import numpy as np

        starts = range(0, max(len(note["text"]) - OVERLAP, 1), SHOWN - OVERLAP)
        vectors = self.embed([note["text"][start : start + SHOWN] for start in starts])
        return [
            (start, self.model, np.array(vector, NUMBERS).tobytes(), note["id"])
            for start, vector in zip(starts, vectors, strict=True)
        ]

    def _store(self, rows: list[Row]) -> None:
        # Another program may have forgotten a note meanwhile, and that one gets no row.
        insert = "INSERT INTO vectors SELECT id, ?, ?, ? FROM episodes WHERE id = ?"
        with self.db:
            self.db.executemany(insert, rows)
