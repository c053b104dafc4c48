"""Read the JSON files of formats 1 and 2. Records of format 1 get the shape of format 2."""

import json
import posixpath
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from minne_grader.classroom.migration import HOMES
from minne_grader.classroom.settings import Settings, read_settings
from minne_grader.disk import digest
from minne_grader.engine.attempts import READ_TOGETHER
from minne_grader.errors import UserError
from minne_grader.lms.layouts import CANVAS
from minne_grader.submissions.entries import CLASS_MARK
from minne_lab.steps import ALL_TASKS, STEPS, WRITTEN
from minne_lab.tasks import earns_nothing, shortfalls

Stored = dict[str, Any]

FIRST_TASKS = "1.1 1.2 1.3 2.1 2.2 3.1 3.2 3.3 4.1 4.2 4.3 5.1 5.2 5.3 6.1 6.2".split()
STATE: Stored = {
    **dict.fromkeys(("checks", "course", "handout", "due_in_gradebook"), ""),
    **dict.fromkeys(("applied", "erased", "roster", "patterns", "released"), ()),
    **{"tasks": FIRST_TASKS, "unassigned": {}, "due": None},
}
RECORD: Stored = {
    **dict.fromkeys(("found", "held", "parts", "place")),
    **dict.fromkeys(("doubts", "decisions", "filed_as", "history"), ()),
    **dict.fromkeys(("team", "due", "unread_due"), ""),
    **{"set_aside": {}, "stale": {}, "told": 0},
}
ATTEMPT: Stored = {"origin": "download", "mends": 0, "added": "", "order": 0, "is_partial": False}
DECISION: Stored = {
    **dict.fromkeys(("attempt", "total", "passed")),
    **{"out_of": 0, "comments": (), "accepted": (), "looked_at": 0, "took": "", "partner": ""},
}


@dataclass(frozen=True)
class OldClass:
    root: Path
    state: Stored
    records: list[Stored]
    settings: Settings


def read_class(root: Path) -> OldClass:
    state, settings = STATE | _read(root, "class.json", "seed"), read_settings(root / "minne.toml")
    names = {path.name for home in HOMES for path in root.glob(f"{home}/students/*.json")}
    old = OldClass(root, state, [], settings)
    published = _published_marks(root)
    for name in sorted(names):
        record = RECORD | _read(root, f"students/{name}", "attempts")
        files = [record["key"], *(attempt["digest"] for attempt in record["attempts"])]
        if any(re.search(r"^\.|[/\\:]", part) for part in files):
            raise UserError(
                f"{root / CLASS_MARK / 'students' / name} names a path outside the class."
            )
        record["attempts"] = [ATTEMPT | attempt for attempt in record["attempts"]]
        record["decisions"] = [DECISION | decision for decision in record["decisions"]]
        if record["format"] == 1:
            _from_format_1(old, record, published.get(record["student"]["id"]))
        _reword_shortfalls(record)
        _order_by_names(record)
        for attempt in record["attempts"]:
            attempt["digest"] = attempt["digest"] or digest({}, attempt["refused"])
        old.records.append(record)
    _refuse_lost_records(old)
    return old


def _read(root: Path, name: str, needed: str) -> Stored:
    for home in HOMES:
        with suppress(FileNotFoundError, ValueError, TypeError):
            stored: Stored = json.loads((root / home / name).read_bytes())
            if needed in stored:
                return stored
    raise UserError(f"{root / CLASS_MARK / name} is damaged. Put it back from a backup.")


def _refuse_lost_records(old: OldClass) -> None:
    pages = {page.stem for page in old.root.glob("feedback/*.html")}
    worked = {path.name for path in old.root.glob("originals/*")}
    if lost := sorted(pages & worked - {record["key"] for record in old.records}):
        raise UserError(
            f"The records of {', '.join(lost)} are gone from {old.root / CLASS_MARK / 'students'}. "
            "Put them back from a backup. Or delete their pages in feedback/, and then grade "
            "their download again."
        )


def counting(record: Stored) -> Stored | None:
    """The finding that counted: an exported one stood until the new one was taken."""
    is_held = record["held"] and offer_of(record) != last_decision(record)["took"]
    finding: Stored | None = record["held"] if is_held else record["found"]
    return None if finding is None or finding["result"]["is_fault"] else finding


def offer_of(record: Stored) -> str:
    """How a decision named the choice between the held result and the new one."""
    words = []
    for finding in (record["held"], record["found"]) if record["held"] else ():
        result = finding["result"]
        passed = not result["shortfalls"] if result["rates"] else None
        words.append(f"{round(sum((result['scores'] or {}).values()), 2):g} {passed}")
    return " or ".join(words)


def last_decision(record: Stored) -> Stored:
    return record["decisions"][-1] if record["decisions"] else DECISION


def now() -> str:
    return datetime.now(timezone.utc).isoformat()


def _published_marks(root: Path) -> Stored:
    with suppress(OSError, ValueError):
        return dict(json.loads((root / CLASS_MARK / "marks.json").read_bytes()))
    return {}


def _from_format_1(old: OldClass, record: Stored, published: Any) -> None:
    """The result keeps its verdict, which the accuracy alone decided, until it is graded again."""
    for decision in record["decisions"]:
        decision["comments"] = [decision["comment"]] if decision["comment"] else []
        decision["accepted"] = [_reworded(flag) for flag in decision["accepted"]]
    if "marked" not in record:  # the first release had no other copy of them
        manual, comments = published[:2] if isinstance(published, list) else ({}, [])
        record["marked"] = {f"{ALL_TASKS[t].cell_id} manual_score": m for t, m in manual.items()}
        if comments:
            record["marked"][f"{WRITTEN.cell_id} manual_comment"] = "\n".join(comments)
    result, graded = record.get("result"), record.get("graded")
    number = record["attempts"].index(ATTEMPT | graded) + 1 if graded else 0
    for attempt in record["attempts"]:
        attempt["is_partial"] = attempt["origin"] == "mend"
    if not (result and number):
        return
    for key in ("doubts", "notes"):
        result[key] = [_reworded(text) for text in result[key]]
    if result["rates"]:
        result["shortfalls"] = shortfalls(result["rates"]["accuracy_with_memory"], 1, ())
    tasks = [id for id, task in ALL_TASKS.items() if task.step in old.state["steps"]]
    if result["scores"]:
        tasks = [id for id in tasks if id in result["scores"] or id == WRITTEN.id]
    basis = {"kit": "1", "points": {id: old.settings.points[id] for id in tasks}}
    record["found"] = {"result": result, "basis": basis, "attempt": number, "when": now()}
    record["found"] |= {key: record[key] for key in ("examples", "versions") if key in record}


def _reword_shortfalls(record: Stored) -> None:
    """A mark by hand can lift this part of the pass rule, which is known by its words."""
    words = {f"lesson {step} is at 0 points": earns_nothing(step) for step in STEPS}
    for finding in filter(None, (record.get("found"), record.get("held"))):
        result = finding["result"]
        result["shortfalls"] = [words.get(one, one) for one in result.get("shortfalls", ())]


def _reworded(flag: str) -> str:
    """As format 2 has it, since an accepted flag was known by its words."""
    flag = flag.replace("no attempt has every step, so several were read together", READ_TOGETHER)
    return re.sub(r"^step(?= \d)|(?<=this )step|(?<=lacks a )step|(?<=no )step", "lesson", flag)


def _order_by_names(record: Stored) -> None:
    """An attempt of format 1 has no number from Canvas, but the class kept its files' names."""
    downloaded = [attempt for attempt in record["attempts"] if attempt["origin"] == "download"]
    if record["student"]["source"] == "Canvas" and downloaded and not downloaded[-1]["order"]:
        names = (posixpath.basename(name) for own in record["filed_as"] for name in own)
        numbers = (int(m["attachment"] or 0) for m in map(CANVAS.fullmatch, names) if m)
        downloaded[-1]["order"] = max(numbers, default=0)
