"""Ends the student's process if the grader is gone. It reads that process's id, or 0 for none."""

import contextlib
import os
import signal
import sys

pid = 0
for line in sys.stdin:
    pid = int(line)
with contextlib.suppress(OSError):
    if pid and sys.platform == "win32":
        os.kill(pid, signal.SIGTERM)
    elif pid:
        os.killpg(pid, signal.SIGKILL)
