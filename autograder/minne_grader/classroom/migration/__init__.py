"""Bring a class folder of format 1 or 2 to the ledger. No other code knows of those formats."""

import json
from contextlib import suppress
from pathlib import Path

from minne_grader.classroom.layout import SPARE
from minne_grader.classroom.ledger.store import FORMAT
from minne_grader.errors import UserError
from minne_grader.submissions.entries import CLASS_MARK

HOMES = CLASS_MARK, SPARE


def stated_formats(root: Path) -> list[int]:
    found = []
    for path in (root / home / "class.json" for home in HOMES):
        with suppress(FileNotFoundError, ValueError, LookupError, TypeError):
            found.append(int(json.loads(path.read_bytes())["format"]))
            if found[-1] > FORMAT:
                raise UserError(f"A newer Minne wrote {path}. Upgrade Minne to open it.")
    return found


def is_due(root: Path) -> bool:
    """Also where one was cut off before it had cleared up."""
    is_older = any(format < FORMAT for format in stated_formats(root))
    return is_older or any((root / home / "students").exists() for home in HOMES)


def migrate(root: Path) -> list[str]:
    """Returns what to tell the instructor."""
    from minne_grader.classroom.migration.steps import run

    return run(root, is_converted=FORMAT in stated_formats(root))
