"""What the commands do with a class: `look` never runs a check, and `grade_class` does."""

import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from minne_grader.classroom import course
from minne_grader.classroom.batch import grade_records, needs_grading
from minne_grader.classroom.enrolling import enrol, keep_roster
from minne_grader.classroom.executors import cores
from minne_grader.classroom.folder import ClassFolder, private_checks
from minne_grader.classroom.importing import add_download, add_times
from minne_grader.classroom.mending import take_in, take_in_all
from minne_grader.classroom.publishing import publish
from minne_grader.classroom.records import Basis, Record
from minne_grader.classroom.results import basis_of
from minne_grader.classroom.totals import GradingRun, Standing
from minne_grader.engine.model import Files, Rules
from minne_grader.errors import UserError
from minne_grader.lms.gradebook_formats import Sheet
from minne_grader.lms.model import Person
from minne_grader.sandbox.launcher import launcher
from minne_grader.submissions.source import Source
from minne_lab.steps import CORE, STEPS, TASKS, built_on


@dataclass(frozen=True)
class Options:
    """The class remembers the first seven. None or False leaves one as it is."""

    steps: tuple[int, ...] | None = None
    checks: str | None = None  # a folder, or "none"
    workers: int | None = None
    require_sandbox: bool = False
    unconfined: bool = False
    roster: list[Person] | None = None
    patterns: tuple[str, ...] = ()  # of --students
    scheduler: str | None = None  # it gets the seed, and its address may be another's next time
    again: bool = False  # also what is unchanged
    worksheet: Sheet | None = None  # Moodle's, for its hand-in times


def look(folder: ClassFolder, worksheet: Sheet | None = None) -> list[Standing]:
    """Take in what people have saved, and bring the views up to date with it."""
    _take_in(folder, None, worksheet)
    return publish(folder)


def grade_class(folder: ClassFolder, source: Source | None, options: Options) -> GradingRun:
    state = folder.state
    if any(r.found for r in folder.records.values()) and state.course != course.course_version():
        folder.news += course.changes(state.tasks)
    remember(folder, options)
    if checks := folder.rules().private_checks:
        refuse_faulty(checks)
    _take_in(folder, source, options.worksheet, is_enrolling=True)
    folder.save_state()
    tried: dict[str, Basis] = {}
    # Again only if a person saves something meanwhile that changes a result.
    while todo := _untried(folder, rules := folder.rules(), tried, options.again):
        _grade_with_progress(folder, todo, rules, options.scheduler)
        folder.read_settings()
        take_in_all(folder)
    state.course, state.tasks = course.course_version(), list(TASKS)
    folder.save_state()
    return GradingRun(publish(folder), len(tried))


def grade_student(folder: ClassFolder, record: Record) -> list[Standing]:
    """Only this one, and only if need be."""
    take_in(folder, record)
    if needs_grading(folder, record, rules := folder.rules()):
        launcher(rules.may_be_unconfined)
        grade_records(folder, [record], rules, 1, None, lambda: None)
    return publish(folder)


def remember(folder: ClassFolder, options: Options) -> None:
    state = folder.state
    if options.roster is not None:
        keep_roster(folder, options.roster)
    state.patterns = list(options.patterns) or state.patterns
    if options.checks and options.checks != "none":
        private_checks(Path(options.checks))
    if options.checks:
        state.checks = "" if options.checks == "none" else str(Path(options.checks).resolve())
    if options.require_sandbox or options.unconfined:
        state.require_sandbox, state.unconfined = options.require_sandbox, options.unconfined
    state.workers = options.workers or state.workers
    # A class that had the whole course gets a step that the course has gained.
    known = {int(id.split(".")[0]) for id in state.tasks} - (STEPS.keys() - CORE)
    steps = options.steps or (CORE if known == set(state.steps) else state.steps)
    state.steps = [number for number in steps if number in STEPS]
    for number in sorted(set(state.released) & set(state.steps)):
        state.released.remove(number)
        folder.news.append(
            f"Lesson {number} is graded now, so it is no longer released. "
            "A starter that you have handed out holds its reference."
        )


def release(folder: ClassFolder, steps: tuple[int, ...]) -> None:
    """Only what a graded step builds on, and is not graded itself."""
    allowed = {number for step in folder.steps for number in built_on(step)} - set(folder.steps)
    if wrong := sorted(set(steps) - allowed):
        raise UserError(
            f"Lesson {wrong[0]} cannot be released: the class must grade a lesson that builds on "
            "it, and not the lesson itself. Name both, as in --steps 4-5 --release 3."
        )
    folder.state.released = list(steps)


def _take_in(
    folder: ClassFolder, source: Source | None, worksheet: Sheet | None, is_enrolling: bool = False
) -> None:
    take_in_all(folder)
    if source:
        add_download(folder, source)
    if is_enrolling:
        enrol(folder)
    if worksheet:
        add_times(folder, worksheet)
    records = folder.records.values()
    if lost := sorted(folder.lost - {record.key for record in records}):
        raise UserError(
            f"The records of {', '.join(lost)} are gone from {folder.own / 'students'}. Put them "
            "back from a backup, grade their download again, or remove them with `minne erase`."
        )
    kept = ((r, r.graded) for r in records if r.graded and not r.graded.refused)
    if gone := [r for r, attempt in kept if not folder.original_path(r, attempt).exists()]:
        for record in gone:
            folder.rescue(record)
        folder.news.append(
            f"Hand-ins that are gone from originals/: {len(gone)}. Their copies in submitted/ "
            "stand in until you grade the download again."
        )


def _untried(
    folder: ClassFolder, rules: Rules, tried: dict[str, Basis], again: bool
) -> list[Record]:
    todo = []
    for id, record in sorted(folder.records.items()):
        basis = basis_of(record, rules, folder.settings.zone)
        if (
            record.attempts
            and tried.get(id) != basis
            and (again or needs_grading(folder, record, rules))
        ):
            tried[id] = basis
            todo.append(record)
    return todo


def _grade_with_progress(
    folder: ClassFolder, todo: list[Record], rules: Rules, scheduler: str | None
) -> None:
    from tqdm import tqdm

    if not scheduler:
        launcher(rules.may_be_unconfined)  # it may refuse, or fetch, which is better done once
    workers = folder.state.workers or cores()
    interval = 0.1 if sys.stderr.isatty() else 10  # without a terminal, a line now and then
    with (
        tqdm(desc="Grading", total=len(todo), unit=" hand-ins", mininterval=interval) as bar,
        ThreadPoolExecutor() as meanwhile,
    ):
        if min(workers, len(todo)) > 1:  # then this process only waits
            meanwhile.submit(_prepare_publishing, folder)
        grade_records(folder, todo, rules, workers, scheduler, bar.update)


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
