"""Time one decision beside a bare `minne review` of an earlier release, on copies of one class.

EARLIER is that release's `minne` command, and FOLDER a class that it has graded.
"""

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click

ROUNDS = 7


def seconds(*command: object) -> float:
    started = time.perf_counter()
    subprocess.run(list(map(str, command)), check=True, capture_output=True)
    return time.perf_counter() - started


@click.command(help=__doc__)
@click.argument("earlier")
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
def main(earlier: str, folder: Path) -> None:
    students = json.loads((folder / "results.json").read_bytes())["students"]
    today = sys.executable, "-m", "minne_grader"
    with tempfile.TemporaryDirectory() as temporary:
        old, new = (shutil.copytree(folder, Path(temporary, name)) for name in ("old", "new"))
        print(f"{len(students)} students; migration: {seconds(*today, 'review', new):.1f} s")
        seconds(earlier, "review", old)
        reviews, decisions = [], []
        for total in range(ROUNDS):
            reviews.append(seconds(earlier, "review", old))
            decisions.append(seconds(*today, "review", new, students[0]["id"], "--total", total))
    review, decision = statistics.median(reviews), statistics.median(decisions)
    print(f"its minne review: {review:.2f} s; one decision today: {decision:.2f} s")
    print(f"  {decision / review:.2f} times")


if __name__ == "__main__":
    main()
