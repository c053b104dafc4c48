"""Create, open and lock a class folder, and read and write its own state."""

import difflib
import json
import re
import secrets
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import asdict, dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from minne_grader import kit
from minne_grader.classroom import course, gradebook_stamps, migration
from minne_grader.classroom.copies import STAMP, Seal, read_seal
from minne_grader.classroom.records import Record, Stored
from minne_grader.classroom.settings import TEMPLATE, LatePolicy, read_settings
from minne_grader.classroom.totals import Marks
from minne_grader.disk import IN_USE, digest, remove_file, write_file, write_json, zipped
from minne_grader.engine.model import Files, Rules
from minne_grader.errors import Refused, UserError
from minne_grader.lms.layouts import without_group
from minne_grader.lms.model import Person, Student
from minne_grader.reports.likeness import Likeness
from minne_grader.submissions.entries import CLASS_MARK
from minne_lab.steps import CORE, STEPS, TASKS

FORMAT = 2
SPARE = ".minne-spare"  # a second copy of all that cannot be worked out again
STAGES = ("originals", "submitted", "autograded", "feedback")  # each has a part for each student
TABLES = ("results.json", "grades.csv", "report.html")
SETTINGS = ("minne.toml", "nbgrader_config.py")
HANDOUTS = ("starter.zip", "source", "release", "earlier")
OURS = (*STAGES, *TABLES, *SETTINGS, *HANDOUTS, CLASS_MARK, SPARE, "gradebook.db")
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
    steps: list[int] = field(default_factory=lambda: list(CORE))
    checks: str = ""  # the folder of private checks
    workers: int = 0  # 0: one for each core
    require_sandbox: bool = False
    unconfined: bool = False
    exports: dict[str, dict[str, Any]] = field(default_factory=dict)  # options, by column
    unassigned: dict[str, list[list[str]]] = field(default_factory=dict)  # by download
    applied: list[str] = field(default_factory=list)  # whose due dates minne.toml has set
    course: str = ""  # a digest of the course that last graded the class
    tasks: list[str] = field(default_factory=FIRST_TASKS.split)  # that course's
    handout: str = ""  # a digest of what starter.zip was made from
    erased: list[str] = field(default_factory=list)  # tokens, which name nobody
    due: str | None = None  # minne.toml's, when it was last written to the gradebook
    due_in_gradebook: str = ""  # in UTC; formgrader can change it
    roster: list[Person] = field(default_factory=list)
    patterns: list[str] = field(default_factory=list)  # of --students
    released: list[int] = field(default_factory=list)  # steps whose reference is handed out


def is_class_folder(path: Path) -> bool:
    return any((path / home / "class.json").is_file() for home in (CLASS_MARK, SPARE))


class ClassFolder:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.own, self.spare = self.root / CLASS_MARK, self.root / SPARE
        self.news: list[str] = []  # what this run should tell the instructor
        self.lost: set[str] = set()  # the keys of students whose records are gone
        self.alike: list[Likeness] = []  # as of the last publishing
        settings, spare = root / "minne.toml", self.spare / "minne.toml"
        if not settings.exists() and spare.exists():
            write_file(settings, spare.read_bytes())
            self.news.append("minne.toml was gone, and is back as it was at the last run.")
        self.state: State = self._load("class.json", TypeAdapter(State).validate_python)
        self.gradebook = self.root / "gradebook.db"
        self.read_settings()

    def read_settings(self) -> None:
        self.settings = settings = read_settings(path := self.root / "minne.toml")
        if settings.late == LatePolicy() or settings.due:
            return
        in_formgrader = gradebook_stamps.read(self.gradebook).get("", self.state.due_in_gradebook)
        if self.state.due or not in_formgrader:  # a date that minne.toml gave goes with its line
            raise UserError(
                f"{path}: [late] needs a due date. Add due = 2027-03-04 23:59:00 above the first "
                "[section], or put a # before the lines of [late]."
            )

    def _load(self, name: str, build: Any) -> Any:
        for home in (self.own, self.spare):
            if (found := _read(home / name, build)) is not None:
                if home == self.spare:
                    write_file(self.own / name, (home / name).read_bytes())
                    self.news.append(f".minne/{name} was gone or damaged, and is put back.")
                return found
        raise UserError(f"{self.own / name} is damaged. Put it back from a backup.")

    def _store(self, name: str, content: dict[str, Any]) -> None:
        write_json(self.own / name, {"format": FORMAT} | content)
        write_file(self.spare / name, (self.own / name).read_bytes())

    @property
    def steps(self) -> tuple[int, ...]:
        return tuple(step for step in self.state.steps if step in STEPS)

    def rules(self) -> Rules:
        checks = private_checks(Path(self.state.checks)) if self.state.checks else {}
        state, settings = self.state, self.settings
        points, limits = settings.points, settings.limits
        sandbox = state.require_sandbox, state.unconfined
        return Rules(
            state.seed, self.steps, points, limits, checks, *sandbox, tuple(state.released)
        )

    @property
    def has_old_handout(self) -> bool:
        return self.state.handout != course.handout_version(
            self.settings.points, self.state.released
        )

    def renew_handout(self) -> None:
        if self.has_old_handout:
            self.news.append(f"The earlier starter is kept in {course.shelve_handout(self.root)}.")
            _furnish(self)

    def remarks(self) -> Iterator[str]:
        yield from dict.fromkeys(self.news)
        due, other = self.settings.due, self.state.due_in_gradebook
        if due and other and due != datetime.fromisoformat(f"{other}+00:00"):
            yield (
                f"The due date that counts is formgrader's, {other[:16].replace('T', ' ')} UTC. "
                "A change to the one in minne.toml replaces it."
            )
        if self.has_old_handout:
            yield "starter.zip is older than the course or its points. `minne init` renews it."
        if self.state.checks:
            yield f"With the private checks in {self.state.checks} (--checks none drops them)."
        if tuple(self.state.steps) != CORE:
            yield f"Lessons graded: {', '.join(map(str, self.state.steps))}."
        if self.state.released:
            yield f"Released with the starter: lesson {', '.join(map(str, self.state.released))}."
        ids = {id for record in self.records.values() for id in self.ids_of(record)}
        for id in sorted(self.settings.extensions.keys() - ids):
            yield f'minne.toml has an extension for "{id}", and no hand-in has that id.'

    def save_state(self) -> None:
        self._store("class.json", asdict(self.state))

    @cached_property
    def records(self) -> dict[str, Record]:
        """By id."""
        names = {p.name for home in (self.own, self.spare) for p in home.glob("students/*.json")}
        found = [self._load(f"students/{name}", self._record) for name in names]
        pages = {page.stem for page in self.root.glob("feedback/*.html")}
        worked = {
            p.name for stage in ("originals", "autograded") for p in self.root.glob(f"{stage}/*")
        }
        self.lost = pages & worked - {record.key for record in found}
        return {record.student.id: record for record in sorted(found, key=lambda r: r.student.id)}

    def _record(self, stored: dict[str, Any]) -> Record:
        if stored["format"] == FORMAT:
            return Record.from_json(stored)
        key, seed, settings = stored["key"], self.state.seed, self.settings
        migration.reseal(self._copy(key), stored, seed, self.sign(key))
        record = migration.upgraded(stored, self.rules(), settings.zone, self._marks_of_format_1)
        self.save_state()
        self.save(record)
        return record

    @cached_property
    def _marks_of_format_1(self) -> dict[str, Marks]:
        return migration.published_marks(self.own / "marks.json")

    def ids_of(self, record: Record) -> set[str]:
        """Their own, and those from the roster that are nobody else's own."""
        others = (id for _, id in record.student.ids if id not in self.records)
        return {record.student.id, *others}

    def find(self, id: str) -> Record:
        """By id, or else by key, or by a roster's id or a name that only one student has."""
        records = self.records
        named = [r for r in records.values() if id in self.ids_of(r)]
        named = named or [r for r in records.values() if r.student.name.casefold() == id.casefold()]
        keyed = [record for record in records.values() if record.key == id]
        if found := [records[id]] if id in records else keyed or named * (len(named) == 1):
            return found[0]
        if id in self.lost:
            return Record(Student(id), id)
        close = "".join(f" Did you mean {c}?" for c in difflib.get_close_matches(id, records, 1))
        raise UserError(f'Nobody in the class has the id "{id}"; grades.csv lists them.{close}')

    def token(self, student: Student) -> str:
        """Tells an erased student who comes again. Moodle gives one number to many people."""
        if student.source == "Moodle":
            return digest({}, self.state.seed, student.id.split()[0], without_group(student.name))
        return digest({}, self.state.seed, student.id)

    def tokens(self, student: Student) -> set[str]:
        others = (Student(id) for kind, id in student.ids if kind != "Moodle")
        return set(map(self.token, [student, *others]))

    def remove(self, record: Record) -> None:
        """Its page and its record. Any work must be gone already."""
        paths = [self.root / "feedback" / f"{record.key}.html"]
        paths += [home / "students" / f"{record.key}.json" for home in (self.spare, self.own)]
        for path in paths:
            remove_file(path)
        self.records.pop(record.student.id, None)
        self.lost.discard(record.key)

    def save(self, record: Record) -> None:
        self._store(f"students/{record.key}.json", record.to_json())

    def copies_of(self, record: Record) -> tuple[Path, Path]:
        return self._copy(record.key), self.root / "autograded" / record.key / kit.ASSIGNMENT

    def _copy(self, key: str) -> Path:
        return self.root.joinpath("submitted", key, kit.ASSIGNMENT)

    def sign(self, key: str) -> str:
        return digest({}, self.state.seed, "copy", key)

    def seal_of(self, key: str) -> Seal | None:
        return read_seal(self._copy(key), self.sign(key))

    def stamp(self, attempt: Stored) -> Files:
        time = attempt.moment(self.settings.zone)
        return {STAMP: f"{time:%Y-%m-%d %H:%M:%S.%f} UTC".encode()} if time else {}

    def keep_original(self, record: Record, attempt: Stored, files: Files) -> None:
        if _unzipped(path := self.original_path(record, attempt)) is None:
            write_file(path, zipped(files))

    def rescue(self, record: Record) -> None:
        """Where the graded original is gone, its copy in submitted/ is the last one: keep that."""
        if not record.graded or record.graded.refused:
            return
        path, (copy, _) = self.original_path(record, record.graded), self.copies_of(record)
        seal = self.seal_of(record.key)
        if not seal or seal.attempt != record.graded.digest or _unzipped(path) is not None:
            return
        if (files := kit.files_under(copy)).keys() >= seal.files.keys():
            write_file(path.with_suffix(".copy.zip"), zipped(files))

    def files_of(self, record: Record, attempt: Stored) -> Files | Refused:
        if attempt.refused:
            return Refused(attempt.refused)
        path = self.original_path(record, attempt)
        for files in map(_unzipped, (path, path.with_suffix(".copy.zip"))):
            if files is not None:
                return files
        return Refused(
            f"originals/{record.key}/{path.name} is gone or damaged: grade the download again"
        )

    def original_path(self, record: Record, attempt: Stored) -> Path:
        return self.root / "originals" / record.key / f"{attempt.digest}.zip"


@contextmanager
def open_class(root: Path, create: bool = False) -> Iterator[ClassFolder]:
    if not is_class_folder(root):
        if not create:
            raise UserError(f"{root} is no class folder. `minne init` or `minne grade` makes one.")
        _refuse_foreign(root)
    with _locked(root):
        if not is_class_folder(root):
            write_json(
                root / CLASS_MARK / "class.json",
                {"format": FORMAT} | asdict(State(tasks=list(TASKS))),
            )
        folder = ClassFolder(root)
        IN_USE.add(folder.root)
        try:
            _furnish(folder)
            yield folder
        except Exception:
            if folder.root.is_dir():
                raise
            raise UserError(
                f"{root} was moved or renamed during the run. Nothing is lost: "
                "run the command again, with the folder's new name."
            ) from None
        finally:
            IN_USE.discard(folder.root)


@contextmanager
def scratch_copy(root: Path) -> Iterator[Path]:
    """For a dry run: all that grading reads of a class, in a folder that is then thrown away."""
    with tempfile.TemporaryDirectory(prefix="minne-dry-run-") as temporary:
        copy = Path(temporary, "class")
        copy.mkdir()
        if not is_class_folder(root):
            _refuse_foreign(root)
        with _locked(root) if is_class_folder(root) else nullcontext():
            for path in filter(Path.exists, (root / name for name in OURS)):
                if path.is_dir():
                    lock = shutil.ignore_patterns("lock") if path.name == CLASS_MARK else None
                    shutil.copytree(path, copy / path.name, symlinks=True, ignore=lock)
                else:
                    shutil.copy2(path, copy)
        yield copy


def _locked(root: Path) -> AbstractContextManager[object]:
    """The system drops the lock when the process ends, however it ends."""
    for home in (CLASS_MARK, SPARE):
        (root / home).mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        return FileLock(root / CLASS_MARK / "lock").acquire(timeout=0)
    except Timeout:
        raise UserError(f"Another run is using {root}. Wait for it to finish.") from None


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
    write_file(folder.spare / "minne.toml", (root / "minne.toml").read_bytes())
    if not any((root / name).exists() for name in course.HANDOUT):
        folder.state.handout = course.handout_version(points, folder.state.released)
        folder.save_state()
    course.add_handout(root, points, folder.state.released)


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


def _unzipped(path: Path) -> Files | None:
    try:
        with zipfile.ZipFile(path) as archive:
            return {name: archive.read(name) for name in archive.namelist()}
    except Exception:  # zipfile raises many kinds on damaged input
        return None


def _read(path: Path, build: Any) -> Any:
    """None if it is gone or damaged."""
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise UserError(f"A newer Minne wrote {path}. Upgrade Minne to open it.")
        return build(stored)
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
        return None
