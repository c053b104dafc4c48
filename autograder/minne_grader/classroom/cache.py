"""What each view was last written from, so that only those that changed are written again.

Nothing is lost with this file.
"""

import os
import sqlite3
from pathlib import Path

from minne_grader.classroom.ledger.store import remove_database

Listing = list[tuple[str, int, int]]  # each file's name, size and time


class Cache:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._open()
        except sqlite3.DatabaseError:
            self.clear()

    def _open(self) -> None:
        self.database = sqlite3.connect(self.path)
        self.database.execute("CREATE TABLE IF NOT EXISTS stamps (name PRIMARY KEY, stamp)")
        self.database.execute("CREATE TABLE IF NOT EXISTS texts (name PRIMARY KEY, text)")
        self.stamps: dict[str, str] = dict(self.database.execute("SELECT * FROM stamps"))
        if self.database.execute("PRAGMA quick_check").fetchone() != ("ok",):
            raise sqlite3.DatabaseError

    def has(self, name: str, stamp: str) -> bool:
        return self.stamps.get(name) == stamp

    def text(self, name: str) -> str:
        row = self.database.execute("SELECT text FROM texts WHERE name = ?", (name,)).fetchone()
        return str(row[0])

    def keep(self, name: str, stamp: str, text: str | None = None) -> None:
        self.stamps[name] = stamp
        self.database.execute("REPLACE INTO stamps VALUES (?, ?)", (name, stamp))
        if text is not None:
            self.database.execute("REPLACE INTO texts VALUES (?, ?)", (name, text))

    def clear(self) -> None:
        self.database.close()
        remove_database(self.path)
        self._open()

    def save(self) -> None:
        self.database.commit()

    def close(self) -> None:
        self.database.close()


def listing(path: Path) -> Listing:
    """Of a file or a folder. It is another once anyone has written there."""
    try:
        with os.scandir(path) as found:
            entries = sorted(found, key=lambda entry: entry.name)
    except FileNotFoundError:
        return []
    except NotADirectoryError:
        stat = path.stat()
        return [(path.name, stat.st_size, stat.st_mtime_ns)]
    files: Listing = []
    for entry in entries:
        if entry.is_dir(follow_symlinks=False):
            inside = listing(Path(entry.path))
            files += [(f"{entry.name}/{name}", size, time) for name, size, time in inside]
        else:
            stat = entry.stat(follow_symlinks=False)
            files.append((entry.name, stat.st_size, stat.st_mtime_ns))
    return files
