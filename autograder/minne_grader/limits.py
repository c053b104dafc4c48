"""Every limit that the grader puts on a hand-in. `minne_lab.notebooks` has those on source text."""

from dataclasses import dataclass

MB = 1 << 20

# What is handed in.
MAX_FILE = 128 * MB
MAX_UNPACKED = 256 * MB
MAX_FILES = 2000
MAX_FOLDER_DEPTH = 20
MAX_ZIP_DEPTH = 3

# What its code does.
REPLY_SIZE = 2 * MB
FILE_SIZE = 16 * MB
SCRATCH_SIZE = 64 * MB


@dataclass(frozen=True)
class Limits:
    """The ones that an instructor can change."""

    call_seconds: float = 2
    hand_in_seconds: float = 60
    memory_mb: float = 512
