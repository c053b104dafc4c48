"""Read nbgrader's gradebook without importing nbgrader, which takes seconds.

Minne's last writing is kept in a table of the same file, so the two always change together.
"""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from minne_grader.errors import UserError

CLASS = ""  # stands beside the students for the assignment's own row
WRITTEN_TABLE = """CREATE TABLE IF NOT EXISTS minne_written (
    assignment TEXT, student TEXT, content TEXT, PRIMARY KEY (assignment, student))"""
OF_ASSIGNMENT = """assignment a JOIN submitted_assignment s ON s.assignment_id = a.id AND a.name = ?
    LEFT JOIN submitted_notebook n ON n.assignment_id = s.id"""


@dataclass(frozen=True)
class Entry:
    """One student's rows."""

    # What a person can set: "extension", "due", and a cell's name with "mark" or "comment".
    by_hand: dict[str, Any] = field(default_factory=dict)
    sums: str = ""  # of all the rest


@dataclass(frozen=True)
class Written:
    entry: Entry
    stamp: str = ""  # of the standing that it was written from
    shown: dict[str, str] = field(default_factory=dict)  # digests of what a marker was shown


@contextmanager
def connected(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path)) as database, database:
            yield database
    except sqlite3.Error as error:
        raise unusable(path, error) from None


def read(path: Path, assignment: str) -> tuple[dict[str, Entry], dict[str, Written]]:
    """What is there, and what Minne wrote last. Both are by the student's slug."""
    if not path.exists():
        return {}, {}
    with connected(path) as database:
        database.execute("BEGIN")
        return entries(database, assignment), _written(database, assignment)


def stamp_of(path: Path) -> str:
    """It is another after any change: SQLite counts those in the file's header."""
    if not path.exists():
        return ""
    with path.open("rb") as file:
        return f"{file.read(100).hex()} {path.stat().st_mtime_ns}"


def read_written(path: Path, assignment: str) -> dict[str, Written]:
    if not path.exists():
        return {}
    with connected(path) as database:
        return _written(database, assignment)


def entries(
    database: sqlite3.Connection, assignment: str, only: Sequence[str] | None = None
) -> dict[str, Entry]:
    whose = "1" if only is None else f"student_id IN ({', '.join('?' * len(only))})"

    def query(columns: str, rest: str) -> sqlite3.Cursor:
        text = f"SELECT student_id, {columns} FROM {OF_ASSIGNMENT} {rest.format(whose)}"
        return database.execute(text, (assignment, *(only or ())))

    by_hand: dict[str, dict[str, Any]] = defaultdict(dict)
    for student, cell, *mark in query(
        "c.name, manual_score, extra_credit, needs_manual_grade",
        """JOIN grade g ON g.notebook_id = n.id JOIN base_cell c ON c.id = g.cell_id
        WHERE {} AND (manual_score IS NOT NULL OR extra_credit)""",
    ):
        by_hand[student][f"{cell} mark"] = mark
    for student, cell, text in query(
        "c.name, manual_comment",
        """JOIN comment t ON t.notebook_id = n.id JOIN base_cell c ON c.id = t.cell_id
        WHERE {} AND manual_comment != ''""",
    ):
        by_hand[student][f"{cell} comment"] = text
    found = {}
    for student, extension, *sums in query(
        """extension, timestamp, count(g.id), round(total(auto_score), 4),
        round(total(late_submission_penalty), 4)""",
        "LEFT JOIN grade g ON g.notebook_id = n.id WHERE {} GROUP BY student_id",
    ):
        if extension:  # SQLAlchemy keeps a span as a time after 1970
            by_hand[student]["extension"] = _in_utc(extension).timestamp()
        found[student] = Entry(by_hand[student], str(sums))
    for (due,) in database.execute("SELECT duedate FROM assignment WHERE name = ?", (assignment,)):
        found[CLASS] = Entry({"due": _in_utc(due).isoformat()} if due else {})
    return found


def _in_utc(stored: str) -> datetime:
    return datetime.fromisoformat(stored).replace(tzinfo=timezone.utc)


def _written(database: sqlite3.Connection, assignment: str) -> dict[str, Written]:
    if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'minne_written'").fetchone():
        return {}
    found = {}
    query = "SELECT student, content FROM minne_written WHERE assignment = ?"
    for student, content in database.execute(query, (assignment,)):
        by_hand, sums, stamp, shown = json.loads(content)
        found[student] = Written(Entry(by_hand, sums), stamp, shown)
    return found


def note_written(
    database: sqlite3.Connection, assignment: str, written: Mapping[str, Written]
) -> None:
    database.execute(WRITTEN_TABLE)
    for student, one in written.items():
        content = json.dumps([one.entry.by_hand, one.entry.sums, one.stamp, one.shown])
        database.execute(
            "REPLACE INTO minne_written VALUES (?, ?, ?)", (assignment, student, content)
        )


def forget_written(path: Path) -> None:
    """A gradebook that cannot be used is reported when it is read."""
    if path.exists():
        with suppress(UserError), connected(path) as database:
            database.execute("DROP TABLE IF EXISTS minne_written")


def unusable(gradebook: Path, error: object) -> UserError:
    return UserError(
        f"Cannot use {gradebook}: {error}. Mend that and run again. If it is damaged, move it "
        "away: Minne makes a new one, with the marks that it saw at its last run."
    )


def task_of(cell: str) -> str:
    return cell.removeprefix("task-").replace("-", ".")
