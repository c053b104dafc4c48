"""Tell which LMS a download came from, and whose each file is."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence

from minne_grader.errors import UserError
from minne_grader.lms.entries import WORK, OwnedFile, Read, hand_ins
from minne_grader.lms.layouts import GRADESCOPE_METADATA, LAYOUTS, Matches
from minne_grader.lms.model import Download
from minne_grader.lms.submitted import recognise_submitted


def recognise(names: Sequence[str], read: Read) -> Download | None:
    """The hand-ins among `names`, or None if they are no download that we know."""
    names = sorted(name for name in names if not name.endswith("/"))
    found = list(_lms_downloads(names, read))
    if submitted := recognise_submitted(names, read):
        found.append(submitted)
    if not found:
        return None
    # The outermost wins: whatever lies deeper is some student's own file.
    root, download = min(found, key=lambda pair: pair[0].count("/"))
    for other, _ in found:
        if download.kind != "nbgrader" and not other.startswith(root):
            raise UserError(f"{root} and {other} are two downloads; grade one at a time.")
    return download


def _lms_downloads(names: Sequence[str], read: Read) -> Iterator[tuple[str, Download]]:
    for kind, (pattern, layout) in LAYOUTS.items():
        by_root: dict[str, Matches] = defaultdict(dict)
        for name in names:
            for start in [0, *(at + 1 for at, char in enumerate(name) if char == "/")]:
                if match := pattern.fullmatch(name[start:]):
                    by_root[name[:start]][name] = match
        for root, matches in by_root.items():
            entries = list(layout(matches, root, read))
            metadata = root + GRADESCOPE_METADATA if kind == "Gradescope" else None
            strays = [name for name in names if name not in matches and name != metadata]
            if _is_download(entries, strays, root):
                why = f"not named as {kind} names a student's file"
                outside = f"outside the download in {root}"
                unassigned = tuple((n, why if n.startswith(root) else outside) for n in strays)
                yield root, Download(kind, hand_ins(entries), unassigned)


def _is_download(entries: list[OwnedFile], strays: list[str], root: str) -> bool:
    """Whether the students found outnumber the signs that this is plain input."""
    students = len({entry.student for entry in entries if entry.telling})
    signs: dict[str, int] = {}
    for name in strays:
        inside = name.startswith(root)
        start = os.path.commonprefix([name, root]).rfind("/") + 1
        if (end := name.find("/", start)) >= 0:
            # A folder beside the root suggests that the root is one student's folder too.
            signs[name[:end]] = 1 if inside else 2
        elif name.lower().endswith(WORK):
            signs["loose work"] = 1
        if sum(signs.values()) >= students:
            return False
    return students > 0
