"""SQLite as some builds have it, so that a check gives one verdict on all of them."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from sqlite3 import connect as usual_connect
from typing import Any


def connect(*args: Any, **named: Any) -> sqlite3.Connection:
    """A connection that leaves deleted bytes in the file, until it is told otherwise."""
    db: sqlite3.Connection = usual_connect(*args, **named)
    db.execute("PRAGMA secure_delete = OFF")
    return db


@contextmanager
def connections() -> Iterator[None]:
    before = sqlite3.connect
    vars(sqlite3).update(connect=connect)
    try:
        yield
    finally:
        vars(sqlite3).update(connect=before)
