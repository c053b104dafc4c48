"""Repack a tar archive as a zip, so that one reader and one set of limits serve both."""

import bz2
import gzip
import io
import lzma
import posixpath
import stat
import tarfile
import zipfile
import zlib

from minne_grader.errors import Refused
from minne_grader.limits import MAX_UNPACKED, MB
from minne_grader.lms.entries import TAR_ENDINGS

OPENERS = {b"\x1f\x8b": gzip.open, b"BZ": bz2.open, b"\xfd7": lzma.open}


def is_tar(name: str, head: bytes) -> bool:
    # A browser renames the second download to "work.tar (1).gz", and an LMS to "work.tar-1.gz".
    is_packed = ".tar" in name.lower() and head[:2] in OPENERS
    return is_packed or name.lower().endswith(TAR_ENDINGS) or head[257:262] == b"ustar"


def as_zip(name: str, data: bytes) -> bytes:
    """Raises BadZipFile if the archive is damaged."""
    too_large = Refused(f"{name} is larger than {MAX_UNPACKED // MB} MB when unpacked")
    packed = io.BytesIO()
    try:
        if opener := OPENERS.get(data[:2]):
            data = opener(io.BytesIO(data)).read(MAX_UNPACKED + 1)  # type: ignore[operator]
        if len(data) > MAX_UNPACKED:
            raise too_large
        with (
            tarfile.open(fileobj=io.BytesIO(data), mode="r:") as tar,
            zipfile.ZipFile(packed, "w") as out,
        ):
            for member in tar:
                if packed.tell() + member.size > MAX_UNPACKED:  # a sparse file takes no room in it
                    raise too_large
                # Names that are not UTF-8 come with surrogates, which a zip cannot hold.
                info = zipfile.ZipInfo(member.name.encode(errors="replace").decode())
                if member.issym() or member.islnk():
                    info.external_attr = stat.S_IFLNK << 16
                    folder = posixpath.dirname(member.name) if member.islnk() else ""
                    out.writestr(
                        info,
                        posixpath.relpath(member.linkname, folder) if folder else member.linkname,
                    )
                elif member.isfile() and (content := tar.extractfile(member)):
                    out.writestr(info, content.read())
    except (tarfile.TarError, OSError, EOFError, ValueError, zlib.error, lzma.LZMAError) as error:
        raise zipfile.BadZipFile from error
    return packed.getvalue()
