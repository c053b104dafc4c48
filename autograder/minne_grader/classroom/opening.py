"""Make, lock, open and close a class folder."""

import secrets
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from pathlib import Path

from filelock import FileLock, Timeout

from minne_grader.classroom import migration, restoring
from minne_grader.classroom.cache import Cache
from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.garbage import collect_seldom
from minne_grader.classroom.layout import CACHE, FORMAT_FILE, LEDGER, OURS, SPARE, is_class_folder
from minne_grader.classroom.ledger.events import Founded, Options, OptionsSet
from minne_grader.classroom.ledger.store import FORMAT, Damaged, Ledger
from minne_grader.classroom.settings import TEMPLATE
from minne_grader.disk import IN_USE, write_file, write_json
from minne_grader.errors import Busy, UserError
from minne_grader.submissions.entries import CLASS_MARK
from minne_lab.steps import TASKS

NBGRADER_CONFIG = '''"""Written by Minne. The settings are in minne.toml."""

from minne_grader.classroom.nbgrader_hooks import configure

c = get_config()  # noqa: F821
configure(c, __file__)
'''


@contextmanager
def open_class(
    root: Path, create: bool = False, assignment: str | None = None
) -> Iterator[ClassFolder]:
    if not is_class_folder(root):
        if not create:
            raise UserError(f"{root} is no class folder. `minne init` or `minne grade` makes one.")
        _refuse_foreign(root)
    collect_seldom()
    home = root.resolve()
    with _locked(root):
        IN_USE.add(home)
        try:
            with _opened(root) as folder:
                folder.select(assignment)
                yield folder
        except Exception as error:
            if not home.is_dir():
                raise UserError(
                    f"{root} was moved or renamed during the run. Nothing is lost: "
                    "run the command again, with the folder's new name."
                ) from None
            if isinstance(error, sqlite3.Error):
                raise UserError(
                    f"Cannot use {root / CLASS_MARK}: {error}. Mend that and run again; "
                    "nothing is lost."
                ) from None
            raise
        finally:
            IN_USE.discard(home)


@contextmanager
def _opened(root: Path) -> Iterator[ClassFolder]:
    if not is_class_folder(root):
        founded = Founded(id=1, seed=secrets.token_hex(16))
        options = OptionsSet(id=2, options=Options(tasks=tuple(TASKS)))
        Ledger.create(root / LEDGER, [founded, options], {})
    news = restoring.restore_settings(root)
    if migration.is_due(root):
        news += migration.migrate(root)
    try:
        ledger, is_restored = Ledger(root / LEDGER), False
    except Damaged:
        ledger, is_restored = restoring.restore_ledger(root), True
    with closing(ledger), closing(Cache(root / CACHE)) as cache:
        folder = ClassFolder(root, ledger, cache)
        folder.news += news
        if is_restored:
            cache.clear()
            folder.news += restoring.what_it_lacks(folder)
        try:
            _furnish(folder)
            yield folder
        finally:
            restoring.back_up(root, ledger)
        cache.save()


def _furnish(folder: ClassFolder) -> None:
    """Add what is missing. What is there may have been edited, and stays."""
    root = folder.root
    if not (root / FORMAT_FILE).exists():
        write_json(root / FORMAT_FILE, {"format": FORMAT})
    for name, text in (("minne.toml", TEMPLATE), ("nbgrader_config.py", NBGRADER_CONFIG)):
        if not (root / name).exists():
            write_file(root / name, text.encode())
    write_file(root / SPARE / "minne.toml", (root / "minne.toml").read_bytes())


@contextmanager
def scratch_copy(root: Path) -> Iterator[Path]:
    """For a dry run: the class, in a folder that is then thrown away."""
    with tempfile.TemporaryDirectory(prefix="minne-dry-run-") as temporary:
        copy = Path(temporary, "class")
        copy.mkdir()
        if not is_class_folder(root):
            _refuse_foreign(root)
        with _locked(root) if is_class_folder(root) else nullcontext():
            for path in filter(Path.exists, (root / name for name in OURS)):
                if path.is_dir():
                    unread = shutil.ignore_patterns("lock") if path.name == CLASS_MARK else None
                    shutil.copytree(path, copy / path.name, symlinks=True, ignore=unread)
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
        raise Busy(f"Another run is using {root}. Wait for it to finish.") from None


def _refuse_foreign(root: Path) -> None:
    if root.is_file():
        raise UserError(f"{root} is a file. Name a folder for the class.")
    ours = "gradebook.db nbgrader_config.py grades.csv results.json report.html feedback autograded"
    if taken := [name for name in ours.split() if (root / name).exists()]:
        raise UserError(f"{root} already has a {taken[0]} that is not Minne's. Use a new folder.")
