"""What the page keeps between requests. None of it is needed after the server has stopped."""

import secrets
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PureWindowsPath

from minne_grader.errors import UserError
from minne_grader.limits import MB
from minne_grader.page.job import Job

MAX_UPLOAD = 500 * MB


def plain_name(name: str) -> str:
    """The last part of an upload's name, which leads out of no folder."""
    return PureWindowsPath(name.replace("\0", "")).name.strip(". ")[-120:] or "file"


class Desk:
    def __init__(self, home: Path, root: Path | None) -> None:
        self.home = home.resolve()  # the folder that JupyterLab shows
        self.root = root.resolve() if root else None  # the class's
        self.worker = ThreadPoolExecutor(1)
        self.job: Job | None = None
        self.sent: dict[str, str] = {}  # for each form that was sent, where it led
        self.notices: dict[str, list[str]] = {}
        self.files: dict[str, Path] = {}  # uploads, and what is ready to download
        self._shelf = tempfile.TemporaryDirectory(prefix="minne-page-", ignore_cleanup_errors=True)

    @property
    def is_grading(self) -> bool:
        return self.job is not None and self.job.is_running

    def new_file(self, name: str) -> tuple[str, Path]:
        """A token, and where to write the file."""
        token = secrets.token_hex(8)
        (folder := Path(self._shelf.name, token)).mkdir()
        self.files[token] = folder / plain_name(name)
        return token, self.files[token]

    def file(self, token: str) -> Path:
        if token not in self.files:
            raise UserError("The page no longer has that file. Choose it again.")
        return self.files[token]

    def without_shelf(self, text: str) -> str:
        """An upload is known to the instructor by its name alone."""
        for path in self.files.values():
            text = text.replace(str(path), path.name)
        return text

    def start_job(self, arguments: list[str], since: int) -> None:
        self.job = Job(arguments, self.new_file("output.txt")[1], since)

    def forget(self) -> None:
        """After an erasure, since any of it may name the person."""
        for path in self.files.values():
            shutil.rmtree(path.parent, ignore_errors=True)
        self.files.clear()
        self.notices.clear()
        self.job = None

    def close(self) -> None:
        if self.job:
            self.job.stop()
        self.worker.shutdown()
        self._shelf.cleanup()
