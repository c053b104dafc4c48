"""Writes that leave either the old content or the new, whenever they are cut off."""

import hashlib
import io
import json
import os
import shutil
import stat
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

IN_USE: set[Path] = set()  # folders that were moved if they are gone, and must not be made again


class Locked(PermissionError):
    """A file or folder cannot be replaced or removed. Windows refuses that while it is open."""


@contextmanager
def _changing(path: Path) -> Iterator[None]:
    try:
        yield
    except PermissionError as error:
        raise Locked(error.errno, error.strerror, str(path)) from error


def make_folder(path: Path) -> None:
    if not path.is_dir():
        if path in IN_USE:
            raise FileNotFoundError(path)
        make_folder(path.parent)
        path.mkdir(exist_ok=True)


def _draft_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.part")


def write_file(path: Path, data: bytes) -> None:
    make_folder(path.parent)
    draft = _draft_of(path)
    try:
        draft.write_bytes(data)
        with _changing(path):
            draft.replace(path)
    except OSError as error:
        error.filename = str(path)  # the draft is gone by the time anyone reads this
        raise
    finally:
        draft.unlink(missing_ok=True)


def write_json(path: Path, value: Any) -> None:
    write_file(path, json.dumps(value, indent=1, ensure_ascii=False).encode("utf-8", "replace"))


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, data in files.items():
        make_folder((folder / name).parent)
        (folder / name).write_bytes(data)


def replace_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Cut off, it leaves the old folder, the new one or none, and never a part of one."""
    draft, old = (folder.with_name(f".{folder.name}.{end}") for end in ("part", "old"))
    remove_folder(draft)
    remove_folder(old)
    make_folder(draft)
    write_files(draft, files)
    if folder.exists():
        with _changing(folder):
            folder.rename(old)
    draft.rename(folder)
    remove_folder(old)


def remove_file(path: Path) -> None:
    """With any draft that a write left when it was cut off."""
    _draft_of(path).unlink(missing_ok=True)
    with _changing(path):
        path.unlink(missing_ok=True)


def remove_folder(folder: Path) -> None:
    if not folder.exists():
        return
    if os.name == "nt":  # nbgrader makes its files read-only
        for path in folder.rglob("*"):
            path.chmod(stat.S_IWRITE)
    with _changing(folder):
        shutil.rmtree(folder)


def zipped(files: Mapping[str, bytes], level: int = 1) -> bytes:
    """A file that starts with #! is executable in the zip."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            info = zipfile.ZipInfo(name)
            info.external_attr = (stat.S_IFREG | (0o755 if data[:2] == b"#!" else 0o644)) << 16
            archive.writestr(info, data, zipfile.ZIP_DEFLATED, compresslevel=level)
    return buffer.getvalue()


def digest(files: Mapping[str, bytes], *extra: object) -> str:
    total = hashlib.sha256(repr(extra).encode())
    for name, data in sorted(files.items()):
        total.update(f"{name!r}{len(data)}".encode())
        total.update(data)
    return total.hexdigest()[:20]
