"""List the files of a folder or a zip, without reading them yet."""

import os
import posixpath
import re
import stat
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from minne_grader.limits import MAX_FILE, MAX_FOLDER_DEPTH
from minne_lab.notebooks.files import is_clutter
from minne_lab.notebooks.text import decoded

EMPTY = "(empty)"  # stands for a folder with nothing in it, which may be a student's
ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}
CLASS_MARK = ".minne"
UTF8_NAMES = 0x800


@dataclass(frozen=True)
class Entry:
    size: int = 0
    read: Callable[[], bytes] = bytes
    problem: str = ""  # completes a sentence that starts with its name
    link: str | None = None  # where it points, as a name in the same listing


def folder_entries(root: Path) -> dict[str, Entry]:
    return _named(_walk(root, root.resolve(), 0))


def file_entry(path: Path) -> dict[str, Entry]:
    return _named([(path.name, Entry(path.stat().st_size, path.read_bytes))])


def zip_entries(archive: zipfile.ZipFile) -> dict[str, Entry]:
    named = ((_zip_name(info), info) for info in archive.infolist())
    return archive_entries([(name, _zip_entry(archive, name, info)) for name, info in named])


def archive_entries(members: list[tuple[str, Entry]]) -> dict[str, Entry]:
    named = [(_shown(name.replace("\\", "/").removeprefix("./")), e) for name, e in members]
    environments = tuple(
        name.removesuffix("pyvenv.cfg") for name, _ in named if name.endswith("/pyvenv.cfg")
    )
    kept = [(n, e) for n, e in named if n and not is_clutter(n) and not n.startswith(environments)]
    parents = {posixpath.dirname(name.rstrip("/")) for name, _ in kept}
    return _named(
        (name + EMPTY, Entry()) if name.endswith("/") else (name, _if_inside(name, entry))
        for name, entry in kept
        if not (name.endswith("/") and name.rstrip("/") in parents)
    )


def _shown(name: str) -> str:
    """iCloud leaves a hidden stand-in for a file that it has not fetched."""
    return re.sub(r"(^|/)\.([^./][^/]*\.icloud)$", r"\1\2", name)


def _if_inside(name: str, entry: Entry) -> Entry:
    is_outside = name.startswith("/") or name[1:3] == ":/" or ".." in name.split("/")
    return Entry(problem="points outside the hand-in") if is_outside else entry


def _named(found: "Iterator[tuple[str, Entry]] | list[tuple[str, Entry]]") -> dict[str, Entry]:
    """macOS stores å as two characters, and a zip may hold one name twice."""
    entries: dict[str, Entry] = {}
    for raw, entry in found:
        name = unicodedata.normalize("NFC", raw.encode("utf-8", "replace").decode())
        if name in entries:
            stem, ending = posixpath.splitext(name)
            name = f"{stem} ({len(entries)}){ending}"
        entries[name] = entry
    return entries


def _walk(folder: Path, root: Path, depth: int) -> Iterator[tuple[str, Entry]]:
    try:
        children = sorted(os.scandir(folder), key=lambda child: child.name)
    except OSError as error:
        if depth == 0:
            raise
        yield EMPTY, Entry(problem=f"could not be read: {error.strerror}")
        return
    if depth and {child.name for child in children} & {*ENVIRONMENT_MARKS, CLASS_MARK}:
        return
    children = [child for child in children if not is_clutter(_shown(child.name))]
    if depth > MAX_FOLDER_DEPTH + 5:  # room for the folders around a hand-in
        yield "...", Entry(problem=f"is more than {MAX_FOLDER_DEPTH} folders deep")
        return
    if depth and not children:
        yield EMPTY, Entry()
    for child in children:
        path = Path(child.path)
        if child.is_symlink():
            target = os.path.relpath(os.path.realpath(path), root).replace(os.sep, "/")
            name = f"{child.name}/{EMPTY}" if path.is_dir() else child.name
            yield name, Entry(link=unicodedata.normalize("NFC", target))
        elif child.is_dir():
            for name, entry in _walk(path, root, depth + 1):
                yield f"{child.name}/{name}", entry
        elif child.is_file():  # not a pipe or a device, which could block for ever
            yield _shown(child.name), Entry(child.stat().st_size, path.read_bytes)


def _zip_name(info: zipfile.ZipInfo) -> str:
    name = info.filename
    if not info.flag_bits & UTF8_NAMES and not name.isascii():  # from macOS, or from Windows
        name = decoded(name.encode("cp437", "replace"), "cp850").text
    return name


def _zip_entry(archive: zipfile.ZipFile, name: str, info: zipfile.ZipInfo) -> Entry:
    if info.flag_bits & 1:
        return Entry(problem="is protected by a password")
    # Python unpacks the other methods in one piece, however large the result.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return Entry(problem="is packed in an unusual way: ask for an ordinary zip")
    read = partial(_read_member, archive, info)
    if stat.S_ISLNK(info.external_attr >> 16):
        try:
            target = read(4096).decode(errors="replace")
        except OSError as error:
            return Entry(problem=str(error))
        return Entry(link=posixpath.normpath(posixpath.join(posixpath.dirname(name), target)))
    return Entry(info.file_size, read)


def _read_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo, most: int = MAX_FILE) -> bytes:
    try:
        with archive.open(info) as member:
            return member.read(min(most, info.file_size + 1))
    except Exception as error:  # zipfile raises many kinds on damaged input
        raise OSError("is damaged in its zip") from error
