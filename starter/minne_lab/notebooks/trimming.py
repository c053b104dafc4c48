"""Leave the trial cells out of an export. A run of the module decides what may go."""

import builtins
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import ModuleType

from minne_lab.checking.guarded import time_limit
from minne_lab.checking.runner import failure_of
from minne_lab.notebooks.answers import GRADED, Answer, spellings_of_build_on
from minne_lab.notebooks.cells import Placed
from minne_lab.notebooks.lessons import is_own
from minne_lab.notebooks.loader import Snippet, program_of, run, snippet_of
from minne_lab.notebooks.mentions import with_what_they_mention
from minne_lab.notebooks.module_text import as_module, without_stars
from minne_lab.notebooks.reader import Loaded, Names, Reader, with_own_tmp
from minne_lab.notebooks.rewriting import for_a_module, passed_over_if_it_fails
from minne_lab.notebooks.scratch import scratch
from minne_lab.notebooks.statements import BUILTINS
from minne_lab.notebooks.work import Work, read_work
from minne_lab.steps import CHECKS, STEPS, TASKS, base_of, built_on

IMPORT_SECONDS = 20.0  # it holds every lesson's statements


@dataclass(frozen=True)
class Module:
    text: str
    held: frozenset[str]  # the checks that it passes
    error: BaseException | None = None  # on import


@dataclass
class _Pool:
    """The statements that could go into the module."""

    steps: dict[int, list[Placed]] = field(default_factory=dict)
    failing: set[Placed] = field(default_factory=set)  # even the first time that they run
    set_variables: set[Placed] = field(default_factory=set)  # this kernel would hide their loss
    given: set[Placed] = field(default_factory=set)  # the lessons' own
    late: set[Placed] = field(default_factory=set)  # below the moment that is exported


def trimmed(work: Work, goal: set[str], reader: Reader) -> Module:
    """A module without what the checks in `goal` can do without. The reader has run the work."""
    module = _trimmed_as_it_stands(work, goal, reader)
    # Where a lesson's tasks pass at different moments, only the whole lesson holds them all.
    whole = work
    for step in {TASKS[check.task].step for check in CHECKS if check.name in goal - module.held}:
        whole = max(whole.at_each_moment(step), key=lambda one: len(one.answers[step].in_order))
    if any(whole.answers[step].moment != one.moment for step, one in work.answers.items()):
        other = _trimmed_as_it_stands(whole, goal, reader)
        return other if other.held == goal else module
    return module


def _trimmed_as_it_stands(work: Work, goal: set[str], reader: Reader) -> Module:
    pool = _pool_of(work, reader)
    # A file that a cell writes must not hide that the cell is needed.
    files = {name: data for name, data in work.beside.files.items() if name not in reader.written}
    everything = [placed for own in pool.steps.values() for placed in own]
    staying = _never_left_out(work, pool)

    def without(gone: set[Placed], must_hold: frozenset[str]) -> Module:
        steps = {n: [p.statement for p in own if p not in gone] for n, own in pool.steps.items()}
        module = _tried(as_module(work, steps), files, goal, must_hold)
        if isinstance(module.error, NameError):  # an annotation may name something undefined
            module = _tried(as_module(work, steps, lazy_annotations=True), files, goal, must_hold)
        if module.error is not None or not module.held >= must_hold:
            return module
        # The grader runs each lesson by itself, without what another has set up in the module.
        lessons = as_a_hand_in(module.text, work, files, reader).values()
        held = {name for lesson in lessons for name in lesson.held}
        return replace(module, held=module.held & held)

    doubtful = [placed for placed in everything if placed not in staying]
    lean = without(set(doubtful), frozenset(goal))
    if lean.held == goal and lean.error is None:
        return lean
    gone = set[Placed]()
    best = without(gone, frozenset())
    # What does harm goes first. Until then, a check that fails anyway cannot show what it needs.
    helpers = {p for p in staying if p.statement.is_definition and not p.statement.binds & GRADED}
    for placed in (p for p in reversed(everything) if p not in pool.given and p not in helpers):
        if best.held == goal:
            break
        if (module := without(gone | {placed}, best.held)).held > best.held:
            best, gone = module, gone | {placed}
    # Last to first, so that a trial goes before the names that it uses.
    parts = [[p for p in doubtful if (p in pool.given) == is_given] for is_given in (True, False)]
    while parts:
        if not (part := parts.pop()):
            continue
        module = without(gone | set(part), best.held)
        if module.held >= best.held and (module.error is None or best.error is not None):
            best, gone = module, gone | set(part)
        elif len(part) > 1:
            parts += [part[: len(part) // 2], part[len(part) // 2 :]]
    return best


def as_a_hand_in(
    module: str, work: Work, files: dict[str, bytes], reader: Reader
) -> dict[int, Loaded]:
    """The module's lessons, read and checked as the grader would."""
    as_sent = read_work({"memory.py": module.encode()}).based_on(work, work.borrowed)
    with reader.apart(files):
        return reader.check(as_sent, work.answers, {})[1]


def _pool_of(work: Work, reader: Reader) -> _Pool:
    with reader.apart(work.beside.files):
        for step in work.answers:  # a second time, as a module is imported more than once
            reader.load(work, step, {})
        for step, answer in work.answers.items():
            for version in work.at_each_moment(step):  # to learn which cells write files
                if version.answers[step].moment != answer.moment:
                    reader.load(version, step, {})
    pool, program = _Pool(), program_of(work)
    for step, answer in work.answers.items():
        own = pool.steps[step] = []
        base = "Base" if program[step].builds_on else base_of(step)
        spellings = spellings_of_build_on(answer.lesson)
        late = _late_writers(answer, reader)
        for placed in [*answer.in_order, *late]:
            snippet = snippet_of(answer, placed)
            errors = reader.errors[snippet]
            if snippet in reader.stopped or not isinstance(errors[0], Exception | None):
                continue
            rewritten = for_a_module(placed.statement, base, spellings)
            for statement in (one for s in rewritten for one in without_stars(s, work, step)):
                has_failed = errors[0] is not None or "get_ipython" in statement.reads
                if has_failed and "*" in statement.binds:
                    continue
                if has_failed or any(errors):
                    statement = passed_over_if_it_fails(statement)
                own.append(new := Placed(statement, placed.cell))
                if has_failed:
                    pool.failing.add(new)
                elif snippet in reader.sets_variables or "sys.path." in statement.source:
                    pool.set_variables.add(new)
                if not is_own(placed.statement):
                    pool.given.add(new)
                if placed in late:
                    pool.late.add(new)
    return pool


def _late_writers(answer: Answer, reader: Reader) -> list[Placed]:
    """The later statements that write a file. On a second run, the checks above find it."""
    ran = set(answer.in_order)
    later = [p for p in answer.lesson if p not in ran and reader.errors[snippet_of(answer, p)]]
    writers = [placed for placed in later if snippet_of(answer, placed) in reader.writers]
    without_star_imports = [placed for placed in later if "*" not in placed.statement.binds]
    return with_what_they_mention(without_star_imports, writers)


def _never_left_out(work: Work, pool: _Pool) -> set[Placed]:
    """The answer cells' definitions and all that they mention, since checks do not try it all."""
    staying = set[Placed]()
    for step in sorted(pool.steps, reverse=True):
        names, answer = STEPS[step].names, work.answers[step]
        later = (p for n, own in pool.steps.items() if step in built_on(n) for p in own)
        wanted = {name for placed in later if placed in staying for name in placed.statement.uses}
        defined = {
            n for p in pool.steps[step] if p.statement.is_definition for n in p.statement.binds
        }
        wanted -= BUILTINS - defined  # a later lesson that calls `sum` has no use for `sum = 3`
        homes = {placed.cell.number for placed in answer.definitions}
        sound = [
            placed
            for placed in pool.steps[step]
            if placed not in pool.failing and placed not in pool.late
            # `answer = Memory = None` must not replace another lesson's answer.
            if placed.statement.is_definition or not placed.statement.binds & GRADED - {*names}
        ]
        first = [
            placed
            for placed in sound
            if placed in pool.set_variables
            or (placed.statement.is_definition and placed.cell.is_answer)
            or (placed.statement.is_definition and placed.cell.number in homes)
        ]
        wanted = wanted - GRADED | {*names, *STEPS[step].helpers}
        staying.update(with_what_they_mention(sound, first, wanted))
    return staying


def _tried(text: str, files: dict[str, bytes], goal: set[str], must_hold: frozenset[str]) -> Module:
    """Import it, and run the goal's checks. One that fails and `must_hold` ends the trial."""
    held = set[str]()
    with scratch(files) as place:
        names, error = _imported(text, place.folder)
        for check in (check for check in CHECKS if check.name in goal and error is None):
            if failure_of(check, names) is None:
                held.add(check.name)
            elif check.name in must_hold:
                break
    return Module(text, frozenset(held), error)


def _imported(text: str, folder: Path) -> tuple[Names, BaseException | None]:
    """As in a project of the learner's, which has no IPython."""
    for name in ("display", "get_ipython"):
        del vars(builtins)[name]
    module = sys.modules["minne_export"] = ModuleType("minne_export")
    module.__file__ = str(folder / "memory.py")
    with time_limit() as limit:
        limit.restart(IMPORT_SECONDS, IMPORT_SECONDS)
        error = run(with_own_tmp(Snippet("memory.py", 1, text, ()), folder), vars(module))
        limit.restart()
    return vars(module), error
