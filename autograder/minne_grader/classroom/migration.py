"""Read what a class folder of format 1 holds."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from datetime import tzinfo
from pathlib import Path
from typing import Any

from minne_grader import kit
from minne_grader.classroom.autograded import code_in
from minne_grader.classroom.copies import SEAL, STAMP, Seal, digests
from minne_grader.classroom.history import parts_of
from minne_grader.classroom.records import Event, Record, now
from minne_grader.classroom.results import basis_of
from minne_grader.classroom.totals import Marks, standing
from minne_grader.disk import digest
from minne_grader.engine.attempts import READ_TOGETHER
from minne_grader.engine.model import Files, Rules
from minne_grader.lms.layouts import GROUP_DOUBT
from minne_grader.reports.wording import in_words
from minne_lab.notebooks.documents import Unreadable, read_documents
from minne_lab.notebooks.written import unwrapped
from minne_lab.steps import ALL_TASKS, WRITTEN
from minne_lab.tasks import shortfalls

UNKNOWN = "as Minne 1 left it, which may have exported it"


def published_marks(path: Path) -> dict[str, Marks]:
    with suppress(OSError, ValueError, TypeError, AttributeError):
        return {id: Marks(*row) for id, row in json.loads(path.read_bytes()).items()}
    return {}


def upgraded(stored: dict[str, Any], rules: Rules, zone: tzinfo, marks: dict[str, Marks]) -> Record:
    """The result keeps its verdict, which the accuracy alone decided, until it is graded again."""
    for decision in stored.get("decisions", []):
        decision["comments"] = list(filter(None, [decision["comment"]]))
        decision["accepted"] = list(map(_reworded, decision.get("accepted", [])))
    result, graded = stored.get("result"), stored.get("graded")
    number = stored["attempts"].index(graded) + 1 if graded else 0
    stored["doubts"] = list(map(_reworded, stored.get("doubts", [])))
    for attempt in stored["attempts"]:
        attempt["is_partial"] = attempt.get("origin") == "mend"
    record = Record.from_json(stored)
    if not (result and graded):
        return record
    for key in ("doubts", "notes"):
        result[key] = list(map(_reworded, result[key]))
    if result["rates"]:
        result["shortfalls"] = shortfalls(result["rates"]["accuracy_with_memory"], 1, ())
    basis = replace(basis_of(record, rules, zone), kit="1")
    if result["scores"]:
        known = {*result["scores"], WRITTEN.id}
        basis = replace(basis, points={id: n for id, n in basis.points.items() if id in known})
    stored["found"] = {"result": result, "basis": basis, "attempt": number, "when": now()}
    stored["found"] |= {key: stored[key] for key in ("examples", "versions") if key in stored}
    record, own = Record.from_json(stored), marks.get(stored["student"]["id"], Marks())
    if "marked" not in stored:  # the first release had no other copy of them
        record.marked = {f"{ALL_TASKS[t].cell_id} manual_score": m for t, m in own.manual.items()}
        if own.comments:
            record.marked[f"{WRITTEN.cell_id} manual_comment"] = "\n".join(own.comments)
    parts = record.parts = parts_of(standing(record, own, rules))
    mark = in_words(parts.total, parts.max_total, parts.passed)
    record.history, record.told = [Event(now(), "", mark, UNKNOWN, is_export=True)], 1
    return record


def _reworded(flag: str) -> str:
    """A flag that a person accepted is known by its words."""
    flag = flag.replace("no attempt has every step, so several were read together", READ_TOGETHER)
    if flag.startswith("this looks like a group's hand-in"):
        return GROUP_DOUBT
    return re.sub(r"^step(?= \d)|(?<=this )step|(?<=lacks a )step|(?<=no )step", "lesson", flag)


def reseal(copy: Path, stored: dict[str, Any], seed: str, sign: str) -> None:
    """Give a partial copy a seal of today's form, with no original: `is_mended` judges it."""
    path, known = copy / SEAL, stored.get("copy", {})
    if not (stored.get("graded") and path.is_file() and (old := path.read_bytes()).isalnum()):
        return
    if not known and old.decode() == digest(files := kit.files_under(copy), seed):
        known = digests(files)
    if known.pop(SEAL, None) in (None, digest({SEAL: old})):  # else a student handed it in
        Seal(sign, stored["graded"]["digest"], "", known).write(copy)


def is_mended(touched: Files, autograded: Path, written: str) -> bool:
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
            raise Unreadable(name) from None
        code = [cell.source for cell in cells if not cell.id.startswith("task-")]
        answers = {unwrapped(cell.source) for cell in cells if cell.id == WRITTEN.cell_id}
        if code != code_in(twin.read_bytes()) or answers - {"", written}:
            return True
    return False
