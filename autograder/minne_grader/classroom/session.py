"""One run of `minne grade` on a class: take in, grade what has changed, publish."""

import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from minne_grader.classroom import course
from minne_grader.classroom.batch import grade_records, out_of_date
from minne_grader.classroom.executors import cores
from minne_grader.classroom.folder import ClassFolder, private_checks
from minne_grader.classroom.importing import add_collected, add_download, add_times
from minne_grader.classroom.publishing import publish
from minne_grader.engine.model import Files
from minne_grader.errors import UserError
from minne_grader.intake.records import Record
from minne_grader.intake.source import Source
from minne_grader.lms.sheets import Sheet
from minne_grader.reports.standing import Outcome as Outcome
from minne_lab.steps import CORE, STEPS, TASKS


@dataclass(frozen=True)
class Options:
    steps: tuple[int, ...] | None = None  # None: as in the latest run
    checks: str | None = None  # a folder, "none", or None: as in the latest run
    workers: int | None = None
    scheduler: str | None = None
    require_sandbox: bool = False
    again: bool = False  # also what is unchanged
    worksheet: Sheet | None = None  # Moodle's, for its hand-in times


def grade_class(folder: ClassFolder, source: Source | None, options: Options) -> Outcome:
    if options.checks == "none":
        folder.state.checks = ""
    elif options.checks:
        private_checks(Path(options.checks))
        folder.state.checks = str(Path(options.checks).resolve())
    state, records = folder.state, folder.records()
    if records and state.course != course.course_version():
        folder.news += course.changes(state.tasks)
    # A class that had the whole course gets a step that the course has gained.
    known = {int(id.split(".")[0]) for id in state.tasks} - (STEPS.keys() - CORE)
    steps = options.steps or (CORE if known == set(state.steps) else state.steps)
    state.steps = [number for number in steps if number in STEPS]
    rules = folder.rules(options.require_sandbox)
    if rules.private_checks:
        refuse_faulty(rules.private_checks)
    add_collected(folder, records)
    if source:
        add_download(folder, records, source)
    if options.worksheet:
        add_times(folder, records, options.worksheet)
    folder.save_state()
    _see_to_losses(folder, records)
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
                meanwhile.submit(_prepare_publishing, folder)
            grade_records(folder, todo, rules, workers, options.scheduler, bar.update)
    state.course, state.tasks = course.course_version(), list(TASKS)
    return Outcome(publish(folder, records, rules), len(todo))


def _see_to_losses(folder: ClassFolder, records: dict[str, Record]) -> None:
    if lost := sorted(folder.lost - {record.key for record in records.values()}):
        raise UserError(
            f"The records of {', '.join(lost)} are gone from {folder.own / 'students'}. Put them "
            "back from a backup, grade their download again, or remove them with `minne erase`."
        )
    kept = ((r, r.graded) for r in records.values() if r.graded and not r.graded.refused)
    if gone := [r for r, attempt in kept if not folder.original_path(r, attempt).exists()]:
        for record in gone:
            folder.rescue(record)
        folder.news.append(
            f"Hand-ins that are gone from originals/: {len(gone)}. Their copies in submitted/ "
            "stand in until you grade the download again."
        )


def refuse_faulty(private: Files) -> None:
    from minne_grader.engine.collecting import collect  # pytest is slow to import

    if faults := collect(private).faults:
        raise UserError(f"Nobody was graded. {' '.join(faults)}")


def _prepare_publishing(folder: ClassFolder) -> None:
    """It takes seconds. If it fails, publishing tries again and reports why."""
    from minne_grader.classroom.gradebook_cells import create_if_missing
    from minne_grader.reports.pages import compile_templates

    create_if_missing(folder)
    compile_templates()
