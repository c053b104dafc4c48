"""What `run_autograder` runs: grade submission/, and write results/results.json."""

import json
import sys
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from minne_grader import kit
from minne_grader.disk import write_json
from minne_grader.engine.grading import grade_attempts
from minne_grader.engine.model import Result, Rules
from minne_grader.limits import Limits
from minne_grader.reports.wording import failure_lines, printable, sandbox_lines, summary_lines
from minne_grader.sandbox.launcher import native
from minne_grader.submissions.entries import folder_entries
from minne_grader.submissions.unpacking import try_gather
from minne_lab.steps import TASKS


def main(root: Path) -> None:
    started = time.monotonic()
    stored = json.loads((root / "source" / "rules.json").read_bytes())
    checks = kit.files_under(root / "source" / "private_checks")
    limits = Limits(**stored["limits"])
    rules = Rules(stored["seed"], tuple(stored["steps"]), stored["points"], limits, checks)
    # The container holds nothing of the instructor's.
    rules = replace(rules, may_be_unconfined=True, released=tuple(stored["released"]))
    if not native().hides_the_kit:
        sys.exit("Student code could read the checks: let the user nobody read Python's files.")
    entries = folder_entries(root / "submission")
    result, _ = grade_attempts([try_gather({name: name for name in entries}, entries)], rules)
    if result.is_fault:
        sys.exit(result.doubts[0])  # without results.json, Gradescope reports a failure and no 0
    print(*sandbox_lines(result.unconfined))  # only the instructor sees this
    results = as_results(replace(result, unconfined=()), rules) | {
        "execution_time": round(time.monotonic() - started)
    }
    write_json(root / "results" / "results.json", results)


def as_results(result: Result, rules: Rules) -> dict[str, Any]:
    # Gradescope renders HTML unless it is told not to.
    results: dict[str, Any] = {"output_format": "text", "test_output_format": "text"}
    results |= {"test_name_format": "text", "stdout_visibility": "hidden"}
    if result.scores is None:
        # The format demands a score. The student sees the reason at once, and can hand in again.
        reason = printable(f"Not graded: {result.doubts[0]}. Please hand in again.")
        return results | {"score": 0, "output": reason, "extra_data": {"status": "not_graded"}}
    tests = []
    for id, score in ((id, s) for id, s in result.scores.items() if rules.worth(id)):
        failures = [check for check in result.failures if check.task == id]
        test = {"number": id, "name": TASKS[id].title, "score": score, "max_score": rules.worth(id)}
        output = "\n".join(failure_lines(failures))
        tests.append(test | {"status": "failed" if failures else "passed", "output": output})
    status = "needs_review" if result.doubts else "graded"
    output = "\n".join(map(printable, summary_lines(result, rules)))
    return results | {"tests": tests, "output": output, "extra_data": {"status": status}}


if __name__ == "__main__":
    main(Path(sys.argv[1]))
