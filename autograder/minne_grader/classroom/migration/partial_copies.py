"""In format 1, a copy in submitted/ held only the cells that were graded."""

import json
from contextlib import suppress
from pathlib import Path

from minne_grader import kit
from minne_grader.classroom.edge.copies import SEAL, STAMP, digests, read_seal
from minne_grader.classroom.migration.reading import OldClass, Stored, counting, last_decision, now
from minne_grader.classroom.originals import RESCUED, unzipped
from minne_grader.disk import digest, write_file, zipped
from minne_grader.engine.model import Files
from minne_grader.errors import UserError
from minne_lab.notebooks.documents import Unreadable, read_documents
from minne_lab.notebooks.written import unwrapped
from minne_lab.steps import WRITTEN


def take_mends(old: OldClass) -> tuple[list[str], list[str]]:
    """Add each mend that waits in such a copy. Returns whose copies are partial, and the news."""
    partial, news = [], []
    for record in old.records:
        key, finding = record["key"], counting(record)
        copy = old.root / "submitted" / key / kit.ASSIGNMENT
        if finding is None or (sealed := _as_sealed(old, record, copy)) is None:
            continue
        partial.append(key)
        files, base = kit.files_under(copy), record["attempts"][finding["attempt"] - 1]
        original = old.root / "originals" / key / f"{base['digest']}.zip"
        if unzipped(original) is None:
            write_file(original.with_suffix(RESCUED), zipped(files))
        now_there = digests(files)
        touched = {
            name: data for name, data in files.items() if sealed.get(name) != now_there[name]
        }
        autograded = old.root / "autograded" / key / kit.ASSIGNMENT
        if _is_mended(copy, touched, autograded, finding["result"]["written"]):
            write_file(original.with_stem(digest(files)), zipped(files))
            _add_mend(record, finding["attempt"], digest(files))
            news.append(
                f"{record['student']['id']}: your change in submitted/ is kept, and counts."
            )
    return partial, news


def _as_sealed(old: OldClass, record: Stored, copy: Path) -> dict[str, str] | None:
    """The digests of its files as Minne wrote them, where known. None if it is no partial copy."""
    seed = old.state["seed"]
    if seal := read_seal(copy, digest({}, seed, "copy", record["key"])):
        return None if seal.original else seal.files
    if not ((copy / SEAL).is_file() and (text := (copy / SEAL).read_bytes()).isalnum()):
        return None
    known: dict[str, str] = dict(record.get("copy", {}))
    if not known and text.decode() == digest(files := kit.files_under(copy), seed):
        known = digests(files)
    is_a_students = known.pop(SEAL, None) not in (None, digest({SEAL: text}))
    return None if is_a_students else known


def _add_mend(record: Stored, number: int, files_digest: str) -> None:
    base = record["attempts"][number - 1]
    mend = {"digest": files_digest, "origin": "mend", "mends": base["mends"] or number}
    record["attempts"].append(base | mend | {"is_partial": True, "added": now()})
    count = len(record["attempts"])
    chosen = {"attempt": count, "accepted": (), "looked_at": count}
    record["decisions"].append(last_decision(record) | chosen)


def _is_mended(copy: Path, touched: Files, autograded: Path, written: str) -> bool:
    """A partial copy was made with the same code as its notebook in autograded/."""
    for name, data in touched.items():
        twin = autograded / name
        if name == STAMP:
            continue
        if not (name.endswith(".ipynb") and twin.is_file()):
            return True
        try:
            cells = [cell for cell in read_documents(name, data)[0].cells if cell.source.strip()]
        except Unreadable:
            raise UserError(f"{copy / name} is no longer a notebook. Mend or delete it.") from None
        code = [cell.source for cell in cells if not cell.id.startswith("task-")]
        answers = {unwrapped(cell.source) for cell in cells if cell.id == WRITTEN.cell_id}
        if code != code_in(twin) or answers - {"", written}:
            return True
    return False


def code_in(autograded: Path) -> list[str]:
    """The graded code, which those formats kept only in this notebook."""
    with suppress(ValueError, KeyError, TypeError):
        cells = json.loads(autograded.read_bytes())["cells"]
        return ["".join(cell["source"]) for cell in cells if cell["id"].startswith("answer-")]
    return []
