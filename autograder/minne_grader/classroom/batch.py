"""Grade hand-ins side by side, and store each result as it comes."""

from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from dataclasses import replace
from pathlib import Path

from minne_grader.classroom import results
from minne_grader.classroom.executors import LOST_CLUSTER, open_executor
from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.job import Graded, grade_job, kit_version
from minne_grader.classroom.mending import has_copy, lay_copy, take_in
from minne_grader.classroom.records import Finding, Record, now
from minne_grader.disk import remove_folder, replace_folder
from minne_grader.engine.model import Files, Rules, fault
from minne_grader.errors import Refused, UserError
from minne_grader.lms.matching import label
from minne_lab.steps import STEPS


def needs_grading(folder: ClassFolder, record: Record, rules: Rules) -> bool:
    """Its result is out of date, or one of its copies is missing."""
    if results.outdated(record, rules, folder.settings.zone):
        return True
    if not record.graded or record.counting.result.scores is None:
        return False
    notebooks = (folder.copies_of(record)[1] / f"{step.notebook}.ipynb" for step in STEPS.values())
    return not (has_copy(folder, record, record.graded) and all(map(Path.exists, notebooks)))


def grade_records(
    folder: ClassFolder,
    todo: list[Record],
    rules: Rules,
    workers: int,
    scheduler: str | None,
    on_done: Callable[[], object],
) -> None:
    todo = todo[::-1]
    tried: set[str] = set()
    while todo:  # again only if a worker died, which takes its whole pool down
        with open_executor(min(workers, len(todo)), scheduler) as (executor, slots):
            lost = _drain(folder, todo, rules, executor, 2 * slots, on_done)
        for record in lost:
            if record.key in tried:
                _store(folder, record, rules, Graded(fault("a worker died twice on this hand-in")))
                on_done()
            else:
                tried.add(record.key)
                todo.append(record)


def _drain(
    folder: ClassFolder,
    todo: list[Record],
    rules: Rules,
    executor: Executor,
    window: int,
    on_done: Callable[[], object],
) -> list[Record]:
    """Only a few hand-ins are in memory at once. Returns those that a dead worker took along."""
    running: dict[Future[Graded], Record] = {}
    lost: list[Record] = []
    while running or (todo and not lost):
        while todo and not lost and len(running) < window:
            record = todo.pop()
            try:
                own = replace(rules, attempts_add_up=record.attempts_add_up)
                job = executor.submit(grade_job, _attempts(folder, record), own, kit_version())
                running[job] = record
            except Refused as loss:
                _store(folder, record, rules, Graded(fault(loss)))
                on_done()
            except BrokenExecutor:
                lost.append(record)
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            if future.cancelled():  # only a cluster does that
                raise UserError(LOST_CLUSTER)
            record, error = running.pop(future), future.exception()
            if isinstance(error, BrokenExecutor):
                lost.append(record)
                continue
            _store(folder, record, rules, Graded(fault(repr(error))) if error else future.result())
            on_done()
    return lost


def _attempts(folder: ClassFolder, record: Record) -> list[Files | Refused]:
    """Raises if the class has lost one that matters, which is no fault of the student's."""
    folder.rescue(record)
    candidates = record.candidates(folder.settings.zone)
    attempts = [folder.files_of(record, attempt) for attempt in candidates]
    for attempt, files in zip(candidates, attempts, strict=True):
        matters = attempt in (candidates[0], record.graded) and not attempt.refused
        if matters and isinstance(files, Refused):
            raise files
    return attempts


def _store(folder: ClassFolder, record: Record, rules: Rules, graded: Graded) -> None:
    """The record goes last: until it is written, the next run grades this hand-in again."""
    result, zone = graded.result, folder.settings.zone
    if result.is_fault and not record.counting.result.is_fault:
        folder.news.append(f"{label(record.student)} keeps the stored result: {result.doubts[0]}.")
        return
    basis, attempt = results.basis_of(record, rules, zone), record.candidates(zone)[result.attempt]
    take_in(folder, record)
    if basis != results.basis_of(record, rules, zone):  # it was mended meanwhile, and comes again
        return
    number = record.attempts.index(attempt) + 1
    results.take(record, Finding(result, basis, number, now(), graded.examples, graded.versions))
    submitted, autograded = folder.copies_of(record)
    if result.scores is not None and record.graded:
        lay_copy(folder, record, record.graded, graded.together)
        replace_folder(autograded, graded.autograded | folder.stamp(record.graded))
    elif record.counting.result.scores is None and folder.seal_of(record.key):
        remove_folder(autograded)
        remove_folder(submitted)
    folder.save(record)
