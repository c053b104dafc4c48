"""nbgrader's submitted/<student>/<assignment>/ folders."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from minne_grader.lms.entries import WORK, OwnedFile, Read, aware_time, hand_ins, read_text
from minne_grader.lms.model import Download, Student

ASSIGNMENT = "minne"
STAMP = "timestamp.txt"
Tree = dict[str, dict[str, list[str]]]  # student -> assignment ("" for none) -> files


def recognise_submitted(names: Sequence[str], read: Read) -> tuple[str, Download] | None:
    """The folder that holds the students, and what it holds."""
    for root in _roots(names):
        tree: Tree = defaultdict(lambda: defaultdict(list))
        for name in names:
            if name.startswith(root) and len(parts := name[len(root) :].split("/", 2)) > 1:
                tree[parts[0]][parts[1] if len(parts) == 3 else ""].append(parts[-1])
        loose = (name for name in names if "/" not in name.removeprefix(root))
        has_loose_work = any(name.lower().endswith(WORK) for name in loose)
        if _is_submitted(tree, root, has_loose_work) and (
            entries := list(_entries(tree, root, read))
        ):
            taken = {entry.path for entry in entries}
            why = f"not in {root}<student>/{ASSIGNMENT}/"
            rest = tuple((name, why) for name in names if name not in taken)
            return root, Download("nbgrader", hand_ins(entries), rest)
    return None


def _roots(names: Sequence[str]) -> list[str]:
    """The wrapper folders that all sub-folders share, and any submitted/ in one of them."""
    shared = os.path.commonprefix([name for name in names if "/" in name])
    wrappers = ["", *(shared[: at + 1] for at, char in enumerate(shared) if char == "/")]
    return [wrapper + "submitted/" for wrapper in wrappers] + wrappers


def _is_submitted(tree: Tree, root: str, has_loose_work: bool) -> bool:
    stamped = sum(any(STAMP in own[title] for title in own if title) for own in tree.values())
    # Sakai stamps too, but there no two folders have a title in common.
    titles = Counter(title for own in tree.values() for title in own if title)
    is_shared = ASSIGNMENT in titles or max(titles.values(), default=0) > 1
    if 2 * stamped > len(tree) and (is_shared or f"/{root}".endswith("/submitted/")):
        return True
    if any(file.lower().endswith(WORK) for own in tree.values() for file in own.get("", ())):
        return False  # plain folders, where one may happen to hold a folder named minne
    if f"/{root}".endswith("/submitted/"):
        return True
    return (
        not has_loose_work
        and (not root or len(tree) > 1)
        and all(
            any(file.endswith(".ipynb") for file in own.get(ASSIGNMENT, ()))
            for own in tree.values()
        )
    )


def _entries(tree: Tree, root: str, read: Read) -> Iterator[OwnedFile]:
    only_ours = any(ASSIGNMENT in own for own in tree.values())
    for id_, own in tree.items():
        titles = [title for title in own if title == ASSIGNMENT or (title and not only_ours)]
        for title in titles:
            folder, prefix, time, doubt = f"{root}{id_}/{title}/", "", None, ""
            if len(titles) > 1:
                prefix = f"{title}/"
                doubt = f"no assignment is named {ASSIGNMENT}, so all were read together"
            elif STAMP in own[title]:
                time = aware_time(read_text(read, folder + STAMP))
                doubt = "" if time else f"the time in {STAMP} could not be read"
            student = Student(id_, source="nbgrader")
            for file in own[title]:
                yield OwnedFile(folder + file, prefix + file, student, time=time, doubt=doubt)
