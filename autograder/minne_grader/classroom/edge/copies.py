"""The copy of a hand-in in submitted/, which an instructor may mend."""

import json
import posixpath
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from minne_grader.disk import digest, replace_folder, write_json
from minne_grader.engine.model import Files
from minne_grader.submissions.unpacking import unpack
from minne_lab.notebooks.documents import (
    NOTEBOOK_FORMAT,
    Cell,
    TooLarge,
    Unreadable,
    decode,
    is_script,
    read_documents,
)
from minne_lab.notebooks.files import HAND_IN_ZIP
from minne_lab.notebooks.lessons import NO_SUCH_FILE
from minne_lab.steps import STEPS

SEAL = ".minne-copy"
STAMP = "timestamp.txt"
SECRET = "submission_secret.txt"  # nbgrader's exchange returns feedback by it
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


@dataclass(frozen=True)
class Seal:
    """Tells our copy from a new hand-in. It lies in the copy, so the two change together."""

    sign: str  # made from the class's seed, so students cannot forge it
    attempt: str  # its digest
    original: str  # the zip in originals/ that was copied: the attempt's, or several read together
    files: dict[str, str]  # a digest of each, as Minne last saw it

    def write(self, copy: Path) -> None:
        write_json(copy / SEAL, {"format": 2} | asdict(self))


def read_seal(copy: Path, sign: str) -> Seal | None:
    with suppress(OSError, ValueError, TypeError, KeyError, AttributeError):
        stored = json.loads((copy / SEAL).read_bytes())
        if stored.pop("format") and stored["sign"] == sign:
            return Seal(**stored)
    return None


def digests(files: Files) -> dict[str, str]:
    return {name: digest({name: data}) for name, data in files.items()}


def write_copy(
    copy: Path, handed_in: Files, extra: Files, steps: Iterable[int], seal: Seal
) -> None:
    """`nbgrader autograde` needs a notebook under each lesson's name, so there always is one."""
    files, _ = unpack(handed_in)
    shown = {new: _openable(old, files[old]) for new, old in _names(files).items()} | extra
    taken = {name.casefold().partition("/")[0] for name in shown}
    for name in (f"{STEPS[step].notebook}.ipynb" for step in steps):
        shown |= {} if name in taken else {name: _notebook([Cell(0, "markdown", NO_SUCH_FILE)])}
    sealed = {"format": 2} | asdict(seal) | {"files": digests(shown)}
    replace_folder(copy, shown | {SEAL: json.dumps(sealed).encode()})


def mended(handed_in: Files, touched: Files) -> Files | None:
    """The hand-in with the files of its copy whose source has changed, if any has.

    Raises Unreadable, with the file's name, if a notebook of the copy is damaged.
    """
    files, _ = unpack(handed_in)
    names, changes = _names(files), {}
    for name, data in touched.items():
        try:
            new = _source(name, data)
        except (Unreadable, TooLarge):
            raise Unreadable(name) from None
        old: object = None if name in names else []
        with suppress(Unreadable, KeyError):
            old = _source(name, files[names[name]])
        if new != old and name != STAMP and (name in names or not _is_made_by_a_run(name, data)):
            changes[names.get(name, _folder_of(files) + name)] = data
    return files | changes if changes else None


def _source(name: str, data: bytes) -> list[tuple[str, list[str]]]:
    """Without what opening, running and saving change: outputs, metadata and empty cells."""
    documents = read_documents(name, data)
    cells = [c for d in documents for c in d.cells] if documents else [Cell(0, "", decode(data)[0])]
    return [
        (cell.kind, [line.rstrip() for line in cell.source.rstrip().splitlines()])
        for cell in cells
        if cell.source.strip() not in ("", NO_SUCH_FILE)
    ]


def _is_made_by_a_run(name: str, data: bytes) -> bool:
    is_export = is_script(name) and any(document.step for document in read_documents(name, data))
    return is_export or name.endswith((HAND_IN_ZIP, ".db", ".db-journal", ".db-wal", ".db-shm"))


def _folder_of(files: Files) -> str:
    """The folders and zips that all of the work lies in."""
    shared = posixpath.commonprefix([n for n in files if ".ipynb" in n.lower() or is_script(n)])
    return shared[: shared.rfind("/") + 1]


def _names(files: Files) -> dict[str, str]:
    """For each name in the copy, the student's own. Any system can hold them side by side."""
    names: dict[str, str] = {}
    is_file: dict[str, bool] = {}
    folder = _folder_of(files)
    for name in sorted(files, key=lambda name: (not name.startswith(folder), name)):
        parts = [_safe(part) for part in name.removeprefix(folder).split("/")][-4:]
        paths = ["/".join(parts[:end]).casefold() for end in range(1, len(parts) + 1)]
        while paths[-1] in is_file or any(map(is_file.get, paths)):
            parts = [f"{len(is_file)}-{parts[-1]}"]
            paths = [parts[0].casefold()]
        is_file |= dict.fromkeys(paths, False) | {paths[-1]: True}
        names["/".join(parts)] = name
    return names


def _safe(part: str) -> str:
    part = re.sub(r'[\0-\x1f<>:"\\|?*]|^\.|[. ]$', "_", part[-60:]) or "_"
    return "_" * bool(re.fullmatch(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?", part)) + part


def _openable(name: str, data: bytes) -> bytes:
    """A notebook that Minne can read and Jupyter cannot is written anew, with the same cells."""
    if not name.lower().endswith(".ipynb"):
        return data
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        notebook = json.loads(data.decode())
        parts = [notebook, *notebook["cells"]]
        is_whole = all("outputs" in cell for cell in parts[1:] if cell["cell_type"] == "code")
        if is_whole and notebook["nbformat"] == 4 and all("metadata" in part for part in parts):
            return data
    with suppress(Unreadable, TooLarge):
        (document,) = read_documents(name, data)
        return _notebook(document.cells, document.step)
    return data


def _notebook(cells: Iterable[Cell], step: int | None = None) -> bytes:
    listed: list[dict[str, object]] = []
    for cell in cells:
        kind = cell.kind.replace("heading", "markdown")
        made: dict[str, object] = {
            "cell_type": kind,
            "metadata": {"id": cell.id},
            "source": cell.source,
        }
        listed.append(made | ({"execution_count": None, "outputs": []} if kind == "code" else {}))
    metadata = {"kernelspec": KERNEL, "minne": {"format": NOTEBOOK_FORMAT, "step": step}}
    notebook = {"cells": listed, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(notebook, indent=1, ensure_ascii=False).encode()
