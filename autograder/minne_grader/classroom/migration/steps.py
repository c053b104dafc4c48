"""The order of a migration. Until class.json names the new format, the old files are whole."""

from pathlib import Path

from minne_grader import kit
from minne_grader.classroom.edge import gradebook_rows
from minne_grader.classroom.layout import BACKUP, FORMAT_FILE, LEDGER, SPARE
from minne_grader.classroom.ledger.store import FORMAT, Ledger, remove_database
from minne_grader.classroom.migration import HOMES, booked, partial_copies
from minne_grader.classroom.migration.converting import convert
from minne_grader.classroom.migration.reading import read_class
from minne_grader.disk import remove_file, remove_folder, write_json
from minne_grader.submissions.entries import CLASS_MARK

TO_REMOVE = f"{CLASS_MARK}/partial-copies.txt"


def run(root: Path, is_converted: bool) -> list[str]:
    news = [] if is_converted else _write_ledger(root)
    if (root / TO_REMOVE).exists():
        for slug in (root / TO_REMOVE).read_text(encoding="utf-8").splitlines():
            remove_folder(root / "submitted" / slug / kit.ASSIGNMENT)
    for name in (TO_REMOVE, f"{CLASS_MARK}/marks.json"):
        remove_file(root / name)
    for home in HOMES:
        remove_folder(root / home / "students")
    remove_file(root / SPARE / "class.json")
    return news


def _write_ledger(root: Path) -> list[str]:
    old = read_class(root)
    partial, news = partial_copies.take_mends(old)
    entries, _ = gradebook_rows.read(root / "gradebook.db", kit.ASSIGNMENT)
    booked.take_dates(old, entries)
    events, code = convert(old)
    if entries:
        with gradebook_rows.connected(root / "gradebook.db") as database:
            gradebook_rows.note_written(database, kit.ASSIGNMENT, booked.last_writing(old, entries))
    (root / TO_REMOVE).write_text("".join(f"{slug}\n" for slug in partial), encoding="utf-8")
    for name in (LEDGER, BACKUP):
        remove_database(root / name)
        Ledger.create(root / name, events, code)
    write_json(root / FORMAT_FILE, {"format": FORMAT})
    return [
        f"This release keeps a class in format {FORMAT}, which earlier ones cannot open.",
        *news,
    ]
