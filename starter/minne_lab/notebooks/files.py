"""Which of the files in a student's folder can be their work."""

import re
from pathlib import PurePosixPath

HAND_IN_ZIP = "minne-hand-in.zip"
BACKUPS = "minne-backups"
NOTICE_ENDING = ".minne"
# A browser or a mail program may add to a file's name.
NOTICE = re.compile(rf"(?i).+\{NOTICE_ENDING}( ?\(\d+\))?(\.txt|\.json)?")
DATA = (".txt", ".json", ".jsonl", ".csv", ".tsv", ".yaml", ".yml", ".toml", ".ini", ".dat")
TAR_ENDINGS = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tbz2", ".tar.xz", ".txz")
BINARY_DATA = (".pkl", ".pickle", ".joblib", ".npy", ".npz")
PROSE = (".txt", ".text", ".md", ".markdown", ".rst", ".tex", ".org", ".rmd", ".qmd", "")
# What the student's tools and the LMS add.
NO_WORK = """requirements.txt environment.yml pyproject.toml license makefile desktop.ini py.typed
    timestamp.txt submission_secret.txt receipt.txt metadata.yml""".split()
CLUTTER = {"__MACOSX", "__pycache__", "node_modules", "site-packages", "venv", "minne_lab", BACKUPS}
# The folder that a notebook works in on Colab and on Kaggle, in quotes or after a magic's option.
HOSTED_FOLDER = re.compile(
    r"""(?:(?<=["'])|(?<=-\w )|(?<=--append ))"""
    r"""(?:/content(?:/g?drive/My ?Drive(?:/Colab Notebooks)?)?|/kaggle/working)(?=[/"'])"""
)


def from_own_folder(source: str) -> str:
    """Code in which "/content/store.py" has become "./store.py"."""
    return HOSTED_FOLDER.sub(".", source)


def with_tmp_at(folder: str, source: str) -> str:
    """The code's own folder is its temporary one, even where it spells that "/tmp"."""
    if "/tmp" not in source:
        return source
    quotable = folder.replace("'", "\\'")
    return re.sub(r"""(?<=["'])/tmp(?=(/[^/"']*)?["'])""", lambda _: quotable, source)


def is_notice(name: str) -> bool:
    """The instructor's file for a later assignment. It is no part of the student's work."""
    return NOTICE.fullmatch(name) is not None


def is_data(name: str) -> bool:
    return name.lower().endswith(DATA) and ".ipynb" not in name.lower()


def is_prose(name: str) -> bool:
    path = PurePosixPath(name.lower())
    return path.suffix in PROSE and path.name not in NO_WORK and ".ipynb" not in path.name


def is_clutter(name: str) -> bool:
    """Hidden files, environments, checkpoints and the course's own helpers."""
    return any(
        part in CLUTTER or (part.startswith(".") and part != "..") or part.lower() == "thumbs.db"
        for part in PurePosixPath(name).parts
    )
