"""`minne grade`: take a download and the options, and grade what has no current result."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from minne_grader.classroom import consent, handout
from minne_grader.classroom.actions.batch import grade_works
from minne_grader.classroom.actions.enrolling import Register
from minne_grader.classroom.actions.importing import add_download, add_worksheet
from minne_grader.classroom.actions.looking import take_in
from minne_grader.classroom.actions.planning import choose_steps, note_plan, refuse_if_planned
from minne_grader.classroom.actions.teaming import answer_teams
from minne_grader.classroom.folder import ClassFolder, private_checks
from minne_grader.classroom.ledger.events import Graded
from minne_grader.classroom.standing.model import Work
from minne_grader.classroom.views.publishing import Board, publish
from minne_grader.engine.model import Files
from minne_grader.errors import UserError
from minne_grader.lms.gradebook_formats import Sheet
from minne_grader.lms.model import Person
from minne_grader.submissions.source import Source
from minne_lab.steps import TASKS

Tried = dict[str, dict[tuple[int, ...], object]]  # by assignment and team: what was graded


@dataclass(frozen=True)
class Request:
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
    teams: bool | None = None
    team_names: Sequence[str] = ()


def grade_class(
    folder: ClassFolder, source: Source | None, request: Request
) -> tuple[Board, dict[str, int]]:
    """Returns the class as it then stands, and how many were graded in each assignment."""
    if source or (request.worksheet and request.roster is None):
        folder.require_one("that is for")
    if request.steps and request.steps != folder.assignment.steps:
        refuse_if_planned(folder, "--steps")
    if folder.facts.all(Graded) and folder.options.course != handout.course_version():
        folder.news += handout.changes(folder.options.tasks)
    with folder.ledger.transaction():
        _remember(folder, request)
        if checks := folder.rules_to_run().private_checks:
            refuse_faulty(checks)
    take_in(folder)
    with folder.ledger.transaction():
        _take_given(folder, source, request)
    tried: Tried = defaultdict(dict)
    # Again only if a person saves something meanwhile that changes a result.
    while _grade_untried(folder, tried, request):
        folder.read_settings()
        take_in(folder)
    note_plan(folder)
    folder.remember(course=handout.course_version(), tasks=tuple(TASKS))
    return publish(folder), {name: len(own) for name, own in tried.items()}


def _take_given(folder: ClassFolder, source: Source | None, request: Request) -> None:
    register = Register(folder)
    if request.roster is not None:
        register.take_roster(request.roster, source.download.kind if source else "")
    if source:
        add_download(folder, register, source, request.worksheet)
    if request.teams is not None:
        answer_teams(folder, request.teams, request.team_names)
    if request.worksheet and not folder.is_at_term:
        add_worksheet(folder, request.worksheet)


def _grade_untried(folder: ClassFolder, tried: Tried, request: Request) -> bool:
    """Returns whether there were any. New teams may have changed the other assignments too."""
    selected, has_graded = folder.selected, False
    for name in [one.name for one in folder.plan] if request.teams is not None else selected:
        with folder.at(name):
            if todo := _untried(folder, tried[name], request.again and name in selected):
                grade_works(folder, todo, request.scheduler)
                has_graded = True
    return has_graded


def _untried(folder: ClassFolder, tried: dict[tuple[int, ...], object], again: bool) -> list[Work]:
    basis, todo = folder.basis(folder.rules()), []
    for work in (standing.work for standing in folder.standings() if standing.work.candidates):
        job = basis, [attempt.key for attempt in work.candidates]
        if (again or work.outdated) and tried.get(work.members) != job:
            tried[work.members] = job
            todo.append(work)
    return todo


def _remember(folder: ClassFolder, request: Request) -> None:
    options = folder.options
    checks = options.checks
    if request.checks == "none":
        checks = ""
    elif request.checks:
        private_checks(Path(request.checks))
        checks = str(Path(request.checks).resolve())
        consent.give(folder.original, folder.seed, checks)
    if request.unconfined:
        consent.give(folder.original, folder.seed, consent.UNCONFINED)
    is_sandbox_given = request.require_sandbox or request.unconfined
    if not folder.settings.assignments:
        choose_steps(folder, request.steps)
    folder.remember(
        checks=checks,
        workers=request.workers or options.workers,
        require_sandbox=request.require_sandbox if is_sandbox_given else options.require_sandbox,
        unconfined=request.unconfined if is_sandbox_given else options.unconfined,
        patterns=request.patterns or options.patterns,
    )


def refuse_faulty(private: Files) -> None:
    from minne_grader.engine.collecting import collect  # pytest is slow to import

    if faults := collect(private).faults:
        raise UserError(f"Nobody was graded. {' '.join(faults)}")
