"""Create, open and lock a class folder, and read and write its own state."""

import json
import re
import secrets
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from minne_grader import kit
from minne_grader.archives.entries import CLASS_MARK
from minne_grader.classroom import course
from minne_grader.classroom.settings import TEMPLATE, read_settings
from minne_grader.disk import digest, write_file, write_json, zipped
from minne_grader.engine.model import Files, Rules
from minne_grader.errors import Refused, UserError, refusing_in_words
from minne_grader.intake.records import Record, Stored
from minne_grader.lms.model import Student
from minne_lab.steps import STEPS, TASKS

FORMAT = 1
# A class of release 1 does not list its tasks.
FIRST_TASKS = "1.1 1.2 1.3 2.1 2.2 3.1 3.2 3.3 4.1 4.2 4.3 5.1 5.2 5.3 6.1 6.2"
NBGRADER_CONFIG = '''"""Written by Minne. The settings are in minne.toml."""

from minne_grader.classroom.nbgrader_hooks import configure

c = get_config()  # noqa: F821
configure(c, __file__)
'''


@dataclass
class State:
    seed: str = field(default_factory=lambda: secrets.token_hex(16))
    steps: list[int] = field(default_factory=lambda: list(STEPS))  # of the latest run
    checks: str = ""  # the folder of private checks
    unassigned: dict[str, list[list[str]]] = field(default_factory=dict)  # by download
    applied: list[str] = field(default_factory=list)  # whose due dates minne.toml has set
    published: str = ""  # a digest of what the reports were made from
    course: str = ""  # a digest of the course that last graded the class
    tasks: list[str] = field(default_factory=FIRST_TASKS.split)  # that course's
    handout: str = ""  # a digest of what starter.zip was made from


def is_class_folder(path: Path) -> bool:
    return (path / CLASS_MARK / "class.json").is_file()


class ClassFolder:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.own = self.root / CLASS_MARK
        self.settings = read_settings(root / "minne.toml")
        self.state: State = _read(self.own / "class.json", TypeAdapter(State).validate_python)
        self.gradebook = self.root / "gradebook.db"
        self.news: list[str] = []  # what this run should tell the instructor

    def rules(self, require_sandbox: bool = False) -> Rules:
        checks = private_checks(Path(self.state.checks)) if self.state.checks else {}
        state, settings = self.state, self.settings
        steps = tuple(step for step in state.steps if step in STEPS)
        return Rules(state.seed, steps, settings.points, settings.limits, checks, require_sandbox)

    @property
    def has_old_handout(self) -> bool:
        return self.state.handout != course.handout_version(self.settings.points)

    def renew_handout(self) -> None:
        if self.has_old_handout:
            self.news.append(f"The earlier starter is kept in {course.shelve_handout(self.root)}.")
            _furnish(self)

    def remarks(self, ids: set[str]) -> Iterator[str]:
        yield from self.news
        if self.has_old_handout:
            yield "starter.zip is older than the course or its points. `minne init` renews it."
        if self.state.checks:
            yield f"With the private checks in {self.state.checks} (--checks none drops them)."
        if len(self.state.steps) < len(STEPS):
            yield f"Steps graded: {', '.join(map(str, self.state.steps))}."
        for id in sorted(self.settings.extensions.keys() - ids):
            yield f'minne.toml has an extension for "{id}", and no hand-in has that id.'

    def save_state(self) -> None:
        write_json(self.own / "class.json", {"format": FORMAT} | asdict(self.state))

    def records(self) -> dict[str, Record]:
        found = [_read(path, Record.from_json) for path in self.own.glob("students/*.json")]
        return {record.student.id: record for record in sorted(found, key=lambda r: r.student.id)}

    def save(self, record: Record) -> None:
        path = self.own / "students" / f"{record.key}.json"
        write_json(path, {"format": FORMAT} | record.to_json())

    def copies_of(self, record: Record) -> tuple[Path, Path]:
        own = Path(record.key, kit.ASSIGNMENT)
        return self.root / "submitted" / own, self.root / "autograded" / own

    def keep_original(self, record: Record, attempt: Stored, files: Files) -> None:
        if not (path := self.original_path(record, attempt)).exists():
            write_file(path, zipped(files))

    def files_of(self, record: Record, attempt: Stored) -> Files | Refused:
        if attempt.refused:
            return Refused(attempt.refused)
        path = self.original_path(record, attempt)
        try:
            with zipfile.ZipFile(path) as archive:
                return {name: archive.read(name) for name in archive.namelist()}
        except (FileNotFoundError, zipfile.BadZipFile):
            return Refused(
                f"originals/{record.key}/{path.name} is gone or damaged: grade the download again"
            )

    original = refusing_in_words(files_of)

    def original_path(self, record: Record, attempt: Stored) -> Path:
        return self.root / "originals" / record.key / f"{attempt.digest}.zip"


@contextmanager
def open_class(root: Path, create: bool = False) -> Iterator[ClassFolder]:
    """The system drops the lock when the process ends, however it ends."""
    if not is_class_folder(root):
        if not create:
            raise UserError(f"{root} is no class folder. `minne init` or `minne grade` makes one.")
        _refuse_foreign(root)
        (root / CLASS_MARK).mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        lock = FileLock(root / CLASS_MARK / "lock").acquire(timeout=0)
    except Timeout:
        raise UserError(f"Another run is using {root}. Wait for it to finish.") from None
    with lock:
        if not is_class_folder(root):
            write_json(
                root / CLASS_MARK / "class.json",
                {"format": FORMAT} | asdict(State(tasks=list(TASKS))),
            )
        folder = ClassFolder(root)
        _furnish(folder)
        yield folder


def _refuse_foreign(root: Path) -> None:
    if root.is_file():
        raise UserError(f"{root} is a file. Name a folder for the class.")
    ours = "gradebook.db nbgrader_config.py grades.csv results.json report.html feedback autograded"
    if taken := [name for name in ours.split() if (root / name).exists()]:
        raise UserError(f"{root} already has a {taken[0]} that is not Minne's. Use a new folder.")


def _furnish(folder: ClassFolder) -> None:
    """Add what is missing. What is there may have been edited, and stays."""
    root, points = folder.root, folder.settings.points
    for name, text in (("minne.toml", TEMPLATE), ("nbgrader_config.py", NBGRADER_CONFIG)):
        if not (root / name).exists():
            write_file(root / name, text.encode())
    if not any((root / name).exists() for name in course.HANDOUT):
        folder.state.handout = course.handout_version(points)
        folder.save_state()
    course.add_handout(root, points)


def new_record(student: Student, records: dict[str, Record]) -> Record:
    key = re.sub(r"^[.@-]|[^\w.@-]|\.$", "_", student.id)[:48] or "_"
    is_device = re.fullmatch(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?", key)  # on Windows
    if is_device or any(key.casefold() == other.key.casefold() for other in records.values()):
        key = f"{digest({}, student.id)[:6]}-{key}"
    return Record(student, key)


def private_checks(folder: Path) -> Files:
    files = kit.files_under(folder, "*.py")
    if not any(Path(name).name.startswith("test_") for name in files):
        raise UserError(f"{folder} has no test_*.py. Give --checks another folder, or `none`.")
    return files


def _read(path: Path, build: Any) -> Any:
    try:
        stored = json.loads(path.read_bytes())
        if stored.pop("format") > FORMAT:
            raise UserError(f"A newer Minne wrote {path}. Upgrade Minne to open it.")
        return build(stored)
    except (ValueError, KeyError, TypeError, AttributeError):
        raise UserError(f"{path} is damaged. Put it back from a backup.") from None
