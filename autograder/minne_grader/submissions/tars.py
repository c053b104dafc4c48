"""List the files of a tar archive."""

import bz2
import gzip
import io
import lzma
import posixpath
import tarfile
from collections.abc import Callable
from functools import partial
from typing import Any

from minne_grader.errors import Refused
from minne_grader.limits import MAX_UNPACKED, MB
from minne_grader.submissions.entries import Entry, archive_entries
from minne_lab.notebooks.files import TAR_ENDINGS

OPENERS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZ": bz2.open,
    b"\xfd7": lzma.open,
}


def is_tar(name: str, head: bytes) -> bool:
    # A browser renames the second download to "work.tar (1).gz", and an LMS to "work.tar-1.gz".
    is_packed = ".tar" in name.lower() and head[:2] in OPENERS
    return is_packed or name.lower().endswith(TAR_ENDINGS) or head[257:262] == b"ustar"


def tar_entries(name: str, data: bytes) -> dict[str, Entry]:
    """It is unpacked here, since tarfile would do that without a limit. Damage raises."""
    if opener := OPENERS.get(data[:2]):
        data = opener(io.BytesIO(data)).read(MAX_UNPACKED + 1)
    if len(data) > MAX_UNPACKED:
        raise Refused(f"{name} is larger than {MAX_UNPACKED // MB} MB when unpacked")
    tar = tarfile.open(fileobj=io.BytesIO(data), mode="r:")  # noqa: SIM115 (it is in memory)
    members = (member for member in tar if member.isfile() or member.issym() or member.islnk())
    return archive_entries([(member.name, _entry(tar, member)) for member in members])


def _entry(tar: tarfile.TarFile, member: tarfile.TarInfo) -> Entry:
    if member.isfile():
        return Entry(member.size, partial(_read, tar, member))
    folder = posixpath.dirname(member.name) if member.issym() else ""
    return Entry(link=posixpath.normpath(posixpath.join(folder, member.linkname)))


def _read(tar: tarfile.TarFile, member: tarfile.TarInfo) -> bytes:
    return content.read() if (content := tar.extractfile(member)) else b""
