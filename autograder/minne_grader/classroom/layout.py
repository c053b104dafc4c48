"""The names in a class folder."""

from pathlib import Path

from minne_grader.submissions.entries import CLASS_MARK

SPARE = ".minne-spare"  # the backup of the ledger and of minne.toml
LEDGER, BACKUP = f"{CLASS_MARK}/ledger.db", f"{SPARE}/ledger.db"
DAMAGED = f"{LEDGER}.damaged"
CACHE = f"{CLASS_MARK}/cache.db"
FORMAT_FILE = f"{CLASS_MARK}/class.json"  # every release looks here for the folder's format

ASSIGNMENTS = "assignments"  # where there are several: each one's starter, tables and pages
STAGES = ("originals", "submitted", "autograded", "feedback")  # each has a part for each student
TABLES = ("results.json", "grades.csv", "report.html")
SETTINGS = ("minne.toml", "nbgrader_config.py")
HANDOUTS = ("starter.zip", "source", "release", "earlier")
OURS = (*STAGES, *TABLES, *SETTINGS, *HANDOUTS, ASSIGNMENTS, CLASS_MARK, SPARE, "gradebook.db")


def is_class_folder(path: Path) -> bool:
    marks = FORMAT_FILE, LEDGER, BACKUP, f"{SPARE}/class.json"
    return any((path / name).is_file() for name in marks)
