"""grades.csv and results.json."""

from __future__ import annotations

import csv
import io
import re
from typing import TYPE_CHECKING, Any

from minne_grader.engine.model import Rules
from minne_grader.reports.model import Row
from minne_grader.reports.wording import printable
from minne_lab.steps import WRITTEN

if TYPE_CHECKING:
    from minne_grader.reports.likeness import Likeness

RESULTS_FORMAT = 1
RATES = ("accuracy_with_memory", "accuracy_without_memory", "abstention")
COLUMNS = "id name status score max_score passed accuracy_with_memory"
COLUMNS += " written days_late late_penalty total max_total"
# A spreadsheet runs such a cell as a formula, and may split a line at another separator than ours.
FORMULA = re.compile(r"((?:^|[,;])[\s\"]*)(?=[=+@-])")
BY_HAND = ("override_points", "adjustment", "passed_by_hand")


def results_json(
    rows: list[Row], rules: Rules, unassigned: dict[str, Any], alike: list[Likeness]
) -> dict[str, Any]:
    return {
        "format": RESULTS_FORMAT,
        "steps": list(rules.steps),
        "sandbox": {"confined": not unconfined(rows), "not_confined": unconfined(rows)},
        "students": [_student(row) for row in rows],
        "unassigned": [
            {"download": download, "file": name, "reason": reason}
            for download, files in unassigned.items()
            for name, reason in files
        ],
        "equal_answers": [
            {
                "ids": [same.id] + [same.other] * (not same.is_kits),
                "steps": _parts(same, rules),
                "reference": same.is_kits,
                "share": same.share,
            }
            for same in alike
        ],
    }


def _parts(same: Likeness, rules: Rules) -> list[str]:
    if same.part == "all":
        return list(map(str, rules.steps))
    return ["written" if same.part == WRITTEN.id else same.part]


def unconfined(rows: list[Row]) -> list[str]:
    return sorted({gap for row in rows for gap in row.result.unconfined})


def _student(row: Row) -> dict[str, Any]:
    result = row.result
    steps = {step: row.step_score(step) for step in row.rules.steps}
    return {
        "id": row.id,
        "name": row.name,
        "status": row.status,
        "score": result.score,
        "max_score": row.max_score,
        "passed": row.passed,
        **{rate: (result.rates or {}).get(rate) for rate in RATES},
        "steps": {
            str(n): {"score": score, "max_score": most} for n, (score, most) in steps.items()
        },
        "tasks": result.scores,
        "notes": list(dict.fromkeys(row.doubts + row.flags + row.notes)),
        "review": row.doubts,
        "likely_mistakes": list(result.causes),
        "handed_in": row.handed_in,
        "written": row.written,
        "oral": row.oral,
        "days_late": row.days_late,
        "late_penalty": row.late_penalty,
        "total": row.total,
        "max_total": row.max_total,
        "feedback": row.feedback,
        "overrides": row.overrides,
        "override_points": row.override_points(),
        "adjustment": row.adjustment,
        "passed_by_hand": row.given_verdict,
        "comments": row.comments,
        "waits_for": row.waits_for,
        "work_of": row.work_of,
        "attempts": row.attempts,
        "attempt": row.attempt,
        "assignments": {name: part.total for name, part in row.parts.items()},
    }


def grades_csv(results: dict[str, Any]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    steps = [f"step{step}" for step in results["steps"]]
    assignments = results["students"][0]["assignments"] if results["students"] else ()
    writer.writerow([*COLUMNS.split(), *steps, "notes", *BY_HAND, "comments", "oral", *assignments])
    for student in results["students"]:
        cells = [student[column] for column in COLUMNS.split()]
        cells += [student["steps"].get(str(step), {}).get("score") for step in results["steps"]]
        cells += ["; ".join(student["notes"]), *(student[column] for column in BY_HAND)]
        added = [student["oral"], *student["assignments"].values()]
        comments = text_cell("\n".join(student["comments"]))
        writer.writerow([*map(_cell, cells), comments, *map(_cell, added)])
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel misreads å, ä and ö


def text_cell(text: str) -> str:
    """Several lines in one cell."""
    return "\n".join(map(_cell, text.strip().splitlines()))


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return f"{value:g}"
    if not isinstance(value, str):
        return value
    return FORMULA.sub(r"\1'", printable(value))
