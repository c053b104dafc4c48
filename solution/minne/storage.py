"""Lesson 7: a memory that lasts."""

import sqlite3
import unicodedata
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from minne.episodes import tokenize
from minne.forgetting import Memory
from minne.schema import ENGLISH_STOP_WORDS, SCHEMA
from minne.sturdy import SharedFile, in_turn, open_file
from minne.wide_search import WideSearch, indexed_part, read_through, repeats_last


def match_query(text: str) -> str:
    """An FTS5 query for any of the text's words, or "" if it has none."""
    ### BEGIN SOLUTION
    words = tokenize(text)
    words = [word for word in words if word not in ENGLISH_STOP_WORDS] or words
    # The index holds an é as it was typed: as one character, or as an e and an accent.
    words += [unicodedata.normalize("NFD", word) for word in words]
    # In quotes, nothing that the user typed can be taken for FTS5's own syntax.
    return " OR ".join(f'"{word}"' for word in dict.fromkeys(words))
    ### END SOLUTION


def with_neighbours(
    db: sqlite3.Connection,
    query: str,
    hits: list[dict[str, Any]],
    topic: float = 0.5,
    speaker: float = 1.5,
) -> list[dict[str, Any]]:
    """For the stretch task only: the hits and the episodes around them, best first."""
    ### BEGIN SOLUTION
    found: dict[int, dict[str, Any]] = {}
    best_in: dict[int, float] = {}
    for hit in hits:
        # A session tends to keep to a topic, so its best hit speaks for all of it.
        start = topic * best_in.setdefault(hit["session"], hit["score"])
        found.setdefault(hit["id"], {**hit, "score": start})["score"] += hit["score"]
        for side in ("id < :id ORDER BY id DESC", "id > :id ORDER BY id"):
            near = f"SELECT * FROM episodes WHERE session = :session AND {side} LIMIT 2"
            for steps, row in enumerate(db.execute(near, hit), 1):
                episode = found.setdefault(row["id"], {**row, "score": start})
                episode["score"] += hit["score"] / 2**steps
    # In a transcript, a question about Bo is most often answered by a line that starts "Bo:".
    names = tuple(f"{word}:" for word in tokenize(query))
    for episode in found.values():
        if episode["text"].lower().startswith(names):
            episode["score"] *= speaker
    return sorted(found.values(), key=lambda one: (one["score"], one["id"]), reverse=True)
    ### END SOLUTION


class DiskMemory(SharedFile, WideSearch, Memory):
    def __init__(self, path: str | Path) -> None:
        super().__init__()
        self.db = open_file(path, SCHEMA)
        self.read_the_file()  # this calls load_episodes

    def load_episodes(self) -> None:
        """Take in the episodes that the file holds."""
        ### BEGIN SOLUTION
        for row in self.db.execute("SELECT * FROM episodes ORDER BY id"):
            self.next_id = row["id"]
            super().remember(row["session"], row["text"], row["time"])
        ### END SOLUTION

    @in_turn
    def remember(self, session: int, text: str, time: str | None = None) -> None:
        """Keep a new episode, in the file too."""
        ### BEGIN SOLUTION
        when = datetime.now(timezone.utc).isoformat() if time is None else time
        insert = "INSERT INTO episodes (session, text, time) VALUES (?, ?, ?)"
        # The file goes first, so an episode that could not be saved is not half remembered.
        with self.db:
            self.next_id = self.db.execute(insert, (session, text, when)).lastrowid or 0
        super().remember(session, text, when)
        ### END SOLUTION

    @in_turn
    def search(self, query: str, k: int = 10) -> list[dict[str, Any]]:
        """At most k episodes, best first."""
        ### BEGIN SOLUTION
        found = read_through(self.episodes, query)  # for scripts that the index cannot split
        if wanted := match_query(indexed_part(query)):
            rows = self.db.execute(
                "SELECT episodes.*, -rank AS score FROM words JOIN episodes ON id = words.rowid"
                " WHERE words MATCH ? ORDER BY rank, id DESC",
                (wanted,),
            )
            # More than k, since neighbours can lift a weak hit.
            hits = repeats_last(rows.fetchall())[: max(k, 100)]
            found += with_neighbours(self.db, query, [dict(row) for row in hits])
        fields = ("id", "session", "text", "time")
        return [{field: one[field] for field in fields} for one in repeats_last(found)[:k]]
        ### END SOLUTION

    @in_turn
    def forget(self, session: int) -> None:
        """Remove the session, from the file's bytes too."""
        ### BEGIN SOLUTION
        with self.db:
            self.db.execute("DELETE FROM episodes WHERE session = ?", (session,))
            # The index has only noted the deletion. This writes it anew, without the words.
            self.db.execute("INSERT INTO words (words) VALUES ('optimize')")
        super().forget(session)
        self.db.execute("VACUUM")  # the old bytes are still in the file's free space
        ### END SOLUTION

    def close(self) -> None:
        self.db.close()
