"""Read one student's files within the limits, and open the archives among them."""

import io
import posixpath
import zipfile
from collections.abc import Mapping

from minne_grader.errors import Refused
from minne_grader.limits import (
    MAX_FILE,
    MAX_FILES,
    MAX_FOLDER_DEPTH,
    MAX_UNPACKED,
    MAX_ZIP_DEPTH,
    MB,
)
from minne_grader.submissions.entries import EMPTY, Entry, zip_entries
from minne_grader.submissions.tars import is_tar, tar_entries
from minne_lab.notebooks.work import Remark


def gather(
    names: Mapping[str, str], entries: Mapping[str, Entry], held: Mapping[str, bytes] = {}
) -> dict[str, bytes]:
    """Read the entries that `names` maps to. The limits count what is `held` already too."""
    own = {name: _followed(name, names, entries) for name in names}
    if len(own) + len(held) > MAX_FILES:
        raise Refused(f"it has more than {MAX_FILES:,} files")
    for name, entry in own.items():
        if entry.problem:
            raise Refused(f"{name} {entry.problem}")
        if entry.size > MAX_FILE:
            raise Refused(f"{name} is larger than {MAX_FILE // MB} MB")
        if name.count("/") > MAX_FOLDER_DEPTH:
            raise Refused(f"{name} is more than {MAX_FOLDER_DEPTH} folders deep")
    if sum(entry.size for entry in own.values()) + sum(map(len, held.values())) > MAX_UNPACKED:
        raise Refused(f"it is larger than {MAX_UNPACKED // MB} MB when unpacked")
    files = {}
    for name, entry in own.items():
        try:
            if posixpath.basename(name) != EMPTY:
                files[name] = entry.read()
        except OSError as error:
            raise Refused(f"{name} could not be read: {error.strerror or f'it {error}'}") from None
    return files


def try_gather(
    names: Mapping[str, str], entries: Mapping[str, Entry]
) -> dict[str, bytes] | Refused:
    try:
        return gather(names, entries)
    except Refused as refusal:
        return refusal


def _followed(name: str, names: Mapping[str, str], entries: Mapping[str, Entry]) -> Entry:
    entry = entries[names[name]]
    if entry.link is None:
        return entry
    if entry.link in names.values():
        return entries[entry.link]
    target = f"{entry.link}/".removeprefix("./")
    is_own = target.startswith(names[name].removesuffix(name))
    if is_own and any(other.startswith(target) for other in names.values()):
        return Entry()  # one of the student's own folders, which is read under its real name
    return Entry(problem="is a link that points outside the hand-in")


def unpack(handed_in: Mapping[str, bytes]) -> tuple[dict[str, bytes], list[Remark]]:
    files, remarks = dict(handed_in), []
    opened: dict[str, bytes] = {}
    for depth in range(MAX_ZIP_DEPTH + 1):
        zips = [
            name for name, data in files.items() if is_zip(name, data[:4]) or is_tar(name, data)
        ]
        if zips and depth == MAX_ZIP_DEPTH:
            raise Refused(f"it has zips inside zips more than {MAX_ZIP_DEPTH} deep")
        for name in zips:
            opened[name] = data = files.pop(name)
            is_zipped = is_zip(name, data[:4])
            try:
                archive = zipfile.ZipFile(io.BytesIO(data)) if is_zipped else None
                entries = zip_entries(archive) if archive else tar_entries(name, data)
            except Refused:
                raise
            except Exception:  # both libraries raise many kinds on damaged input
                kind = "zip" if is_zipped else "tar archive"
                remarks.append(Remark(None, f"{name} is a damaged {kind}", needs_review=True))
                continue
            inside = gather({inner: inner for inner in entries}, entries, files | opened)
            known = set(files.values())  # a student may zip their folder, with the zip in it
            files |= {
                f"{name}/{n}": d for n, d in inside.items() if not (d in known and ".ipynb" in n)
            }
    return files, remarks


def is_zip(name: str, head: bytes) -> bool:
    is_document = name.lower().endswith((".docx", ".xlsx", ".pptx", ".odt", ".whl", ".npz"))
    return not is_document and (head == b"PK\x03\x04" or name.lower().endswith(".zip"))
