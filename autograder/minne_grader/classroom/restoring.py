"""Back up the ledger and the settings, and put them back when they are gone or damaged."""

import json
from contextlib import closing, suppress
from pathlib import Path

from minne_grader.classroom.edge import gradebook_rows
from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.layout import BACKUP, DAMAGED, LEDGER, SPARE
from minne_grader.classroom.ledger.events import Graded, Uploaded
from minne_grader.classroom.ledger.store import Damaged, Ledger, remove_database
from minne_grader.disk import write_file
from minne_grader.errors import UserError


def back_up(root: Path, ledger: Ledger) -> None:
    """Also where this command added nothing, if the one before it was killed."""
    backup = root / BACKUP
    is_behind = not backup.exists() or backup.stat().st_mtime_ns < ledger.path.stat().st_mtime_ns
    if ledger.version or is_behind:
        ledger.copy_to(backup)


def restore_settings(root: Path) -> list[str]:
    settings, spare = root / "minne.toml", root / SPARE / "minne.toml"
    if settings.exists() or not spare.exists():
        return []
    write_file(settings, spare.read_bytes())
    return ["minne.toml was gone, and is back as it was at the last run."]


def restore_ledger(root: Path) -> Ledger:
    try:
        backup = Ledger(root / BACKUP)
    except Damaged:
        raise UserError(
            f"{root / LEDGER} is gone or damaged, and so is {root / BACKUP}. Put either back from "
            "a backup of yours. Until then, grades.csv has the marks and originals/ the work."
        ) from None
    with closing(backup):
        # The gradebook may hold marks that the backup lacks. They now count as new.
        gradebook_rows.forget_written(root / "gradebook.db")
        if (root / LEDGER).exists():
            (root / LEDGER).replace(root / DAMAGED)
        remove_database(root / LEDGER)
        backup.copy_to(root / LEDGER)
    return Ledger(root / LEDGER)


def what_it_lacks(folder: ClassFolder) -> list[str]:
    """By comparing it with the files that the lost ledger left."""
    when = folder.ledger.events[-1].at[:16].replace("T", " ")
    lines = [
        f"{LEDGER} was gone or damaged, and is back from its backup, which ends at {when} UTC."
    ]
    originals = folder.originals
    events = (event for event in folder.ledger.events if isinstance(event, Uploaded | Graded))
    known = {originals.name_of(event).removesuffix(".zip") for event in events}
    for path in sorted(folder.root.glob("originals/*/*.zip")):
        name = f"originals/{path.parent.name}/{path.name.partition('.')[0]}"
        if name not in known:
            lines.append(f"It lacks the work in {name}.zip. Grade its download again.")
    now = {one.student.id: one for one in folder.standings()}
    with suppress(OSError, ValueError, LookupError, TypeError):
        for row in json.loads((folder.root / "results.json").read_bytes())["students"]:
            standing = now.get(row["id"])
            if standing is None:
                lines.append(f"It lacks {row['id']}, who had the total {row['total']}.")
            elif (row["total"], row["passed"]) != (standing.total, standing.passed):
                lines.append(f"It lacks what gave {row['id']} the total {row['total']}.")
            elif set(row["comments"]) - {*standing.comments, *standing.work.comments.values()}:
                lines.append(f"It lacks a comment on {row['id']}: {' '.join(row['comments'])}")
    if len(lines) == 1:
        lines.append("It lacks no hand-in, mark or comment that the class's other files show.")
    return lines
