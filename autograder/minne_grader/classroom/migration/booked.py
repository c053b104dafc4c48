"""What an earlier release last wrote to the gradebook. Whatever differs from it is a new mark."""

from collections.abc import Mapping
from typing import Any

from minne_grader.classroom.edge.gradebook_rows import CLASS, Entry, Written, task_of
from minne_grader.classroom.migration.reading import OldClass, Stored


def take_dates(old: OldClass, entries: Mapping[str, Entry]) -> None:
    """Note the dates that only the gradebook has. It has those from minne.toml too."""
    for record in (record for record in old.records if record["key"] in entries):
        extension = entries[record["key"]].by_hand.get("extension")
        if record["student"]["id"] not in old.state["applied"]:
            record["marked"]["extension"] = extension
    if old.state["due"] is None and not old.settings.due and CLASS in entries:
        old.state["due_in_gradebook"] = entries[CLASS].by_hand.get("due", "").partition("+")[0]


def by_hand(record: Stored) -> dict[str, Any]:
    """Its marks and comments, as `gradebook_rows` reads them."""
    marked, found = record["marked"], {}
    for cell in sorted({name.split()[0] for name in marked} - {"extension"}):
        points, extra = marked.get(f"{cell} manual_score"), marked.get(f"{cell} extra_credit")
        if points is not None or extra:
            found[f"{cell} mark"] = [points, extra, task_of(cell) in record["stale"]]
        if comment := marked.get(f"{cell} manual_comment"):
            found[f"{cell} comment"] = comment
    return found


def last_writing(old: OldClass, entries: Mapping[str, Entry]) -> dict[str, Written]:
    written = {}
    for record in (record for record in old.records if record["key"] in entries):
        own, now = by_hand(record), entries[record["key"]].by_hand
        if "extension" in now:
            own["extension"] = now["extension"]
        written[record["key"]] = Written(Entry(own))
    due = old.state["due_in_gradebook"]
    if old.state["due"] is None:  # the first release let minne.toml go before formgrader
        return written | {CLASS: Written(Entry(entries[CLASS].by_hand))}
    return written | {CLASS: Written(Entry({"due": f"{due}+00:00"} if due else {}))}
