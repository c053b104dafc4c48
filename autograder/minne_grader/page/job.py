"""A run of `minne grade` beside the server. It stores each result, so it can be stopped."""

import os
import re
import subprocess
import sys
from pathlib import Path

from minne_grader.sandbox.spawning import APART

PROGRESS = re.compile(r"Grading:.*?(\d+)/(\d+) \[[^\]]*\]")


class Job:
    def __init__(self, arguments: list[str], log: Path, since: int) -> None:
        """`since` is the class's last event before it."""
        self.log, self.since, self.was_stopped = log, since, False
        self.is_dry_run = "--dry-run" in arguments
        following = dict(zip(arguments, arguments[1:], strict=False))
        self.assignment = following.get("--assignment")
        variables = {"TQDM_MININTERVAL": "0.3", "PYTHONUNBUFFERED": "1", "PYTHONUTF8": "1"}
        with log.open("wb") as output:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "minne_grader", *arguments],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd=log.parent,  # Python would import from a folder that holds students' files
                env=os.environ | variables,
                **APART,
            )

    @property
    def is_running(self) -> bool:
        return self.process.poll() is None

    @property
    def has_failed(self) -> bool:
        return bool(self.process.poll()) and not self.was_stopped

    @property
    def progress(self) -> tuple[int, int]:
        """How many are graded, and of how many. Both are 0 while the download is read."""
        found = PROGRESS.findall(self._text())
        return (int(found[-1][0]), int(found[-1][1])) if found else (0, 0)

    @property
    def lines(self) -> list[str]:
        lines = PROGRESS.sub("", self._text()).replace("\r", "").split("\n")
        return [line for line in lines if line.strip()]

    @property
    def error(self) -> str:
        return "\n".join(self.lines).rpartition("Error: ")[2]

    def stop(self) -> None:
        if self.is_running:
            self.was_stopped = True
            self.process.terminate()
            self.process.wait()

    def _text(self) -> str:
        return self.log.read_text(encoding="utf-8", errors="replace")
