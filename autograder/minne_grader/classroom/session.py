"""One run of `minne grade` on a class: take in, grade what has changed, publish."""

import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from minne_grader.classroom.batch import grade_records, out_of_date
from minne_grader.classroom.executors import cores
from minne_grader.classroom.folder import ClassFolder, private_checks
from minne_grader.classroom.importing import add_collected, add_download
from minne_grader.classroom.publishing import publish
from minne_grader.intake.source import Source
from minne_grader.reports.standing import Standing


@dataclass(frozen=True)
class Options:
    steps: tuple[int, ...] | None = None  # None: as in the latest run
    checks: str | None = None  # a folder, "none", or None: as in the latest run
    workers: int | None = None
    scheduler: str | None = None
    require_sandbox: bool = False
    again: bool = False  # also what is unchanged


@dataclass(frozen=True)
class Outcome:
    rows: list[Standing]
    graded_now: int


def grade_class(folder: ClassFolder, source: Source | None, options: Options) -> Outcome:
    if options.checks == "none":
        folder.state.checks = ""
    elif options.checks:
        private_checks(Path(options.checks))
        folder.state.checks = str(Path(options.checks).resolve())
    folder.state.steps = list(options.steps or folder.state.steps)
    rules = folder.rules(options.require_sandbox)
    records = folder.records()
    add_collected(folder, records)
    if source:
        add_download(folder, records, source)
    folder.save_state()
    records = dict(sorted(records.items()))
    if todo := list(records.values()) if options.again else out_of_date(folder, records, rules):
        from tqdm import tqdm

        workers = options.workers or cores()
        # Without a terminal, a log gets a line now and then.
        interval = 0.1 if sys.stderr.isatty() else 10
        with (
            tqdm(desc="Grading", total=len(todo), unit=" hand-ins", mininterval=interval) as bar,
            ThreadPoolExecutor() as meanwhile,
        ):
            if min(workers, len(todo)) > 1:  # then this process only waits
                meanwhile.submit(_prepare_gradebook, folder)
            grade_records(folder, todo, rules, workers, options.scheduler, bar.update)
    return Outcome(publish(folder, records, rules), len(todo))


def _prepare_gradebook(folder: ClassFolder) -> None:
    """It takes seconds. If it fails, publishing tries again and reports why."""
    from minne_grader.classroom.gradebook import create_if_missing

    create_if_missing(folder)
