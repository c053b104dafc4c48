"""Grade hand-ins side by side, and store each result as it comes."""

import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Executor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from dataclasses import replace

from minne_grader.classroom.actions.executors import LOST_CLUSTER, cores, open_executor
from minne_grader.classroom.actions.job import Outcome, grade_job
from minne_grader.classroom.edge.submitted import rescue
from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.ledger.events import Faulted, Graded
from minne_grader.classroom.standing.model import Work
from minne_grader.classroom.versions import exact_version
from minne_grader.disk import digest
from minne_grader.engine.model import Files, fault
from minne_grader.errors import Refused, UserError
from minne_grader.lms.matching import label
from minne_grader.sandbox.launcher import launcher


def grade_works(folder: ClassFolder, todo: Sequence[Work], scheduler: str | None = None) -> None:
    from tqdm import tqdm

    batch = _Batch(folder)
    if not scheduler:
        launcher(batch.rules.may_be_unconfined)  # it may refuse, or fetch, which is done once
    workers = min(folder.options.workers or cores(), len(todo))
    # Without a terminal, a line now and then.
    interval = 0.1 if sys.stderr.isatty() else float(os.environ.get("TQDM_MININTERVAL", 10))
    bar = tqdm(
        desc="Grading",
        total=len(todo),
        unit=" hand-ins",
        mininterval=interval,
        disable=len(todo) < 2,
    )
    with bar, ThreadPoolExecutor() as meanwhile:
        if workers > 1:  # then this process only waits
            meanwhile.submit(_prepare_publishing)
        batch.run(list(reversed(todo)), workers, scheduler, bar.update)


def _prepare_publishing() -> None:
    """These imports take seconds. If one fails, publishing tries again and reports why."""
    from minne_grader.classroom.edge import gradebook  # noqa: F401
    from minne_grader.reports.pages import compile_templates

    compile_templates()


class _Batch:
    def __init__(self, folder: ClassFolder) -> None:
        self.folder, self.originals, self.rules = folder, folder.originals, folder.rules_to_run()
        self.basis = folder.basis(self.rules)

    def run(
        self, todo: list[Work], workers: int, scheduler: str | None, on_done: Callable[[], object]
    ) -> None:
        tried: set[tuple[int, ...]] = set()
        while todo:  # again only if a worker died, which takes its whole pool down
            with open_executor(min(workers, len(todo)), scheduler) as (executor, slots):
                lost = self._drain(todo, executor, 2 * slots, on_done)
            for work in lost:
                if work.members in tried:
                    self._store(work, Outcome(fault("a worker died twice on this hand-in")))
                    on_done()
                else:
                    tried.add(work.members)
                    todo.append(work)

    def _drain(
        self, todo: list[Work], executor: Executor, window: int, on_done: Callable[[], object]
    ) -> list[Work]:
        """Only a few hand-ins are in memory at once. Returns those that a dead worker took."""
        running: dict[Future[Outcome], Work] = {}
        lost: list[Work] = []
        while running or (todo and not lost):
            while todo and not lost and len(running) < window:
                work = todo.pop()
                try:
                    rules = replace(self.rules, attempts_add_up=work.adds_up)
                    job = executor.submit(grade_job, self._attempts(work), rules, exact_version())
                    running[job] = work
                except Refused as loss:
                    self._store(work, Outcome(fault(loss)))
                    on_done()
                except BrokenExecutor:
                    lost.append(work)
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                if future.cancelled():  # only a cluster does that
                    raise UserError(LOST_CLUSTER)
                work, error = running.pop(future), future.exception()
                if isinstance(error, BrokenExecutor):
                    lost.append(work)
                    continue
                self._store(work, Outcome(fault(repr(error))) if error else future.result())
                on_done()
        return lost

    def _attempts(self, work: Work) -> list[Files | Refused]:
        """Raises if the class has lost one that matters, which is no fault of the student's."""
        rescue(self.folder, self.originals, work)
        attempts = [self.originals.of(attempt) for attempt in work.candidates]
        for attempt, files in zip(work.candidates, attempts, strict=True):
            matters = attempt in (work.candidates[0], work.attempt) and not attempt.first.refused
            if matters and isinstance(files, Refused):
                raise files
        return attempts

    def _store(self, work: Work, outcome: Outcome) -> None:
        result = outcome.result
        if result.is_fault and work.graded:
            who = label(self.originals.people[work.lead or work.members[0]].student)
            self.folder.news.append(f"{who} keeps the stored result: {result.doubts[0]}.")
        elif result.is_fault:
            self.folder.add(Faulted(people=work.members, cause=result.doubts[0]))
        else:
            attempt = work.candidates[result.attempt]
            graded = Graded(
                people=attempt.people,
                candidates=tuple(candidate.key for candidate in work.candidates),
                attempt=attempt.key,
                basis=self.basis,
                result=result,
                examples=outcome.examples,
                versions=tuple(outcome.versions),
                like_reference=outcome.like_reference,
                together=digest(outcome.together) if outcome.together else "",
            )
            if outcome.together:
                self.originals.keep(graded, outcome.together)
            self.folder.add(graded, outcome.code)
