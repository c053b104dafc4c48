"""The folder that student code works in: how much it holds, and whether the disk has room."""

import contextlib
import os
import shutil
import stat
import tempfile
import time
import uuid
from pathlib import Path

from minne_grader.errors import GraderFault
from minne_grader.limits import FILE_SIZE, MB, SCRATCH_SIZE

BLOCK = 4096  # what even an empty file or folder takes of a disk
REST = 10  # times as long as measuring took, so that many files do not slow every call
LEAST_REST = 0.005  # seconds, in which no code can write much


class Scratch:
    def __init__(self) -> None:
        # Student code reaches only the inner folder, so the outer one can hold files of ours.
        self.temporary = tempfile.TemporaryDirectory(prefix="minne-", ignore_cleanup_errors=True)
        self.outer = Path(self.temporary.name).resolve()
        self.path = self.outer / "own"
        self.path.mkdir(stat.S_IRWXU)
        self.outer.chmod(0o711)  # the user nobody may have to pass through
        self.open_files: Path | None = None  # where Linux lists those of the student's process
        self.next_look = 0.0

    def is_overfull(self, at_once: bool = False) -> bool:
        """Unless `at_once`, it is taken not to be where it was measured a moment ago."""
        started = time.perf_counter()
        if started < self.next_look and not at_once:
            return False
        if self._size() > SCRATCH_SIZE:
            return True
        now = time.perf_counter()
        self.next_look = now + max(REST * (now - started), LEAST_REST)
        return False

    def require_room(self) -> None:
        """Raises unless the disk could have taken all that student code may write."""
        needed = SCRATCH_SIZE - self._size()
        if needed < 0:
            return  # the code itself took the room
        try:
            has_room = shutil.disk_usage(self.path).free >= needed
            # Only a write shows a quota, or a disk that has become read-only.
            with tempfile.TemporaryFile(dir=self.outer) as trial:
                trial.write(bytes(MB))
        except OSError as error:
            raise GraderFault(f"{self.outer.parent} cannot be written: {error.strerror}") from None
        if not has_room:
            raise GraderFault(f"{self.outer.parent} has less than {SCRATCH_SIZE // MB} MB free")

    def files(self, prefix: str) -> dict[str, bytes]:
        """The plain files whose names start so, up to FILE_SIZE in all."""
        found, room = {}, FILE_SIZE
        for path in sorted(self.path.glob(f"{prefix}*")):
            with contextlib.suppress(OSError):
                if stat.S_ISREG(path.lstat().st_mode):
                    with path.open("rb") as file:
                        found[path.name] = file.read(room)
                    room -= len(found[path.name])
        return found

    def empty(self) -> None:
        """Inner folders move to the top first, since a deep one has a path too long to name."""
        self.next_look = 0.0
        self.path.chmod(stat.S_IRWXU)
        left = list(self.path.iterdir())
        while left:
            path = left.pop()
            if not _unlocked_is_folder(path):
                path.unlink()
                continue
            for inner in list(path.iterdir()):
                if _unlocked_is_folder(inner):
                    left.append(inner.rename(self.path / uuid.uuid4().hex))
                else:
                    inner.unlink()
            path.rmdir()

    def remove(self) -> None:
        with contextlib.suppress(OSError, RecursionError):
            self.temporary.cleanup()

    def _size(self) -> int:
        """In whole blocks, and the same on every file system. It stops once past the limit."""
        total, folders = self._size_of_deleted(), [str(self.path)]
        while folders and total <= SCRATCH_SIZE:
            try:
                with os.scandir(folders.pop()) as entries:
                    for entry in entries:
                        if entry.is_dir(follow_symlinks=False):
                            folders.append(entry.path)
                            total += BLOCK
                        else:
                            total += _size_of_file(entry.path)
            except (FileNotFoundError, NotADirectoryError):
                continue  # the code has just removed it
            except OSError:
                return SCRATCH_SIZE + 1  # locked or too deep, so it could hide any amount
        return total

    def _size_of_deleted(self) -> int:
        """A deleted file is in no folder, and takes room for as long as it is open."""
        if self.open_files is None:
            return 0
        sizes = {}
        with contextlib.suppress(OSError), os.scandir(self.open_files) as entries:
            for entry in entries:
                with contextlib.suppress(OSError):  # it has just been closed
                    file = entry.stat()
                    if file.st_nlink == 0:
                        sizes[file.st_ino] = file.st_size
        return sum(sizes.values())


def _size_of_file(path: str) -> int:
    try:
        size = os.lstat(path).st_size  # on Windows, a folder's listing lags behind an open file
    except OSError:  # the code has just removed it
        size = 0
    return (size // BLOCK + 1) * BLOCK


def _unlocked_is_folder(path: Path) -> bool:
    """Give the owner back any rights that the code took, and say whether this is a folder."""
    mode = path.lstat().st_mode
    if not stat.S_ISLNK(mode):
        path.chmod(stat.S_IRWXU)
    return stat.S_ISDIR(mode)
