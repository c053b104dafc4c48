"""Put Minne's page where nbgrader's exchange looks for feedback."""

from pathlib import Path

from minne_grader import kit
from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.job import SECRET
from minne_grader.classroom.records import Record
from minne_grader.disk import replace_folder
from minne_grader.errors import Refused


def lay_out_feedback(folder: ClassFolder, record: Record, page: bytes) -> None:
    """A student fetches one page for each notebook of a submission, under that notebook's name."""
    collected = [attempt for attempt in record.attempts if attempt.origin == "download"]
    if record.student.source != "nbgrader" or not collected:
        return
    files = folder.files_of(record, collected[-1])
    if isinstance(files, Refused) or not {SECRET, "timestamp.txt"} <= files.keys():
        return
    names = [Path(name).stem for name in files if name.endswith(".ipynb") and "/" not in name]
    pages = {f"{name}.html": page for name in names}
    target = folder.root / "feedback" / record.key / kit.ASSIGNMENT
    replace_folder(target, pages | {name: files[name] for name in (SECRET, "timestamp.txt")})
    for name in pages:
        (target / name).chmod(0o644)  # the released copy keeps this, and the student must read it
