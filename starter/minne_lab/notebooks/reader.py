"""Run saved lessons in the learner's kernel as the grader runs them, and check them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from minne_lab.checking.guarded import WALL_SECONDS, Limit, TimeUp, time_limit
from minne_lab.checking.runner import Verdict, verdict_on
from minne_lab.notebooks.files import with_tmp_at
from minne_lab.notebooks.loader import Program, Snippet, chain, new_namespace, program_of, run
from minne_lab.notebooks.scratch import Scratch, scratch
from minne_lab.notebooks.work import Work
from minne_lab.steps import TASKS, Task, tasks_of

STATEMENT_SECONDS = 2.0  # of CPU, as in the grader
HASTE = 4  # after two statements have overrun, the limits are divided by this
Names = dict[str, Any]


@dataclass
class Loaded:
    """One lesson, as it has been run."""

    lessons: dict[int, Names]  # its names, and those of the lessons that it builds on
    errors: dict[Snippet, BaseException]
    verdicts: dict[str, Verdict] = field(default_factory=dict)  # by task

    @property
    def points(self) -> float:
        return sum(TASKS[id].points * verdict.share for id, verdict in self.verdicts.items())

    @property
    def failing(self) -> list[str]:
        """Its required tasks that do not pass."""
        verdicts = self.verdicts.items()
        return [id for id, verdict in verdicts if not (verdict.has_passed or TASKS[id].stretch)]

    @property
    def held(self) -> set[str]:
        """The names of its checks that pass."""
        return {name for verdict in self.verdicts.values() for name in verdict.held}


class Reader:
    """It keeps what it has learnt of each statement, so an endless one is waited for once."""

    def __init__(self) -> None:
        self.stopped: dict[Snippet, BaseException] = {}
        self.errors: dict[Snippet, list[BaseException | None]] = defaultdict(list)  # in each run
        self.sets_variables: set[Snippet] = set()
        self.writers: set[Snippet] = set()
        self.written: set[str] = set()  # the files that statements wrote
        self.place: Scratch

    @contextmanager
    def apart(self, files: Mapping[str, bytes], is_lasting: bool = False) -> Iterator[None]:
        """The other methods are called inside this."""
        with scratch(files, is_lasting) as self.place:
            yield

    def check(
        self, work: Work, steps: Iterable[int], given: Mapping[int, Names]
    ) -> tuple[Work, dict[int, Loaded]]:
        """Each task at its best moment, and the work with each lesson at the best of its own.

        `given` holds lessons that are not to be run, since the reference stands in for them.
        """
        checked = {}
        for step in sorted(steps):
            tried: list[tuple[Work, Loaded]] = []
            for version in work.at_each_moment(step):
                loaded = self.load(version, step, given)
                loaded.verdicts = {
                    t.id: verdict_on(t, loaded.lessons[step]) for t in tasks_of(step)
                }
                tried.append((version, loaded))
                if all(verdict.has_passed for verdict in loaded.verdicts.values()):
                    break
            work, best = max(tried, key=lambda pair: pair[1].points)
            moments = [loaded for _, loaded in tried]
            verdicts = {task.id: _best_verdict(task, best, moments) for task in tasks_of(step)}
            checked[step] = replace(best, verdicts=verdicts)
        return work, checked

    def load(self, work: Work, step: int, given: Mapping[int, Names]) -> Loaded:
        """A statement that overruns may have left a mess, so the next try goes without it."""
        while True:
            stopped = len(self.stopped)
            loaded = self._try_to_load(work, step, given)
            if len(self.stopped) == stopped:
                return loaded

    def _try_to_load(self, work: Work, step: int, given: Mapping[int, Names]) -> Loaded:
        program, loaded, names = program_of(work), Loaded({}, {}), Names()
        with time_limit() as limit:
            for number in steps_to_run(program, step, given):
                names = given.get(program[number].builds_on or 0, names)
                names = loaded.lessons[number] = new_namespace(number, names)
                for snippet in program[number].snippets:
                    error = self.stopped.get(snippet) or self._run(snippet, names, limit)
                    if error is not None:
                        loaded.errors[snippet] = error
        return loaded

    def _run(self, snippet: Snippet, names: Names, limit: Limit) -> BaseException | None:
        place = self.place
        variables_set, written = place.variables_set, len(place.written)
        haste = HASTE if len(self.stopped) >= 2 else 1
        limit.restart(STATEMENT_SECONDS / haste, WALL_SECONDS / haste)
        error = run(with_own_tmp(snippet, place.folder), names)
        limit.restart()  # at once, or the next line of ours could be the one that is stopped
        self.errors[snippet].append(error)
        if isinstance(error, TimeUp | MemoryError):
            self.stopped[snippet] = error
        if place.variables_set > variables_set:
            self.sets_variables.add(snippet)
        for path in place.written[written:]:
            if path.is_relative_to(place.folder):
                self.writers.add(snippet)
                self.written.add(path.relative_to(place.folder).as_posix())
        return error


def _best_verdict(task: Task, best: Loaded, moments: list[Loaded]) -> Verdict:
    verdicts = [moment.verdicts[task.id] for moment in [best, *moments]]
    if task.wraps and not any(verdict.has_passed for verdict in verdicts):
        # The grader tries a test on right code. The nearest here is the lesson at its best.
        for names in (one.lessons[task.step] for one in moments if one.points < best.points):
            test = {name: names.get(name) for name in task.names.split()}
            verdicts.append(verdict_on(task, best.lessons[task.step] | test))
    return max(verdicts, key=Verdict.rank)


def steps_to_run(program: Program, step: int, given: Mapping[int, Names]) -> list[int]:
    steps = chain(program, step)
    last_given = max((number for number in steps[:-1] if number in given), default=0)
    return [number for number in steps if number > last_given]


def with_own_tmp(snippet: Snippet, folder: Path) -> Snippet:
    source = with_tmp_at(folder.as_posix(), snippet.source)
    return snippet if source == snippet.source else replace(snippet, source=source)
