"""Give a class a ready plan, and take note of a plan that has changed."""

from pathlib import Path

from minne_grader.classroom import handout, plan, settings_editing
from minne_grader.classroom.actions.looking import take_in
from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.ledger.events import Planned
from minne_grader.classroom.settings import DUE_LINES, EXTENSION_LINES, parse_settings
from minne_grader.classroom.views.publishing import Board, publish
from minne_grader.errors import UserError
from minne_lab.steps import CORE, STEPS, built_on

PLANS = {path.stem: path for path in (Path(__file__).parents[1] / "plans").glob("*.toml")}


def set_up(
    folder: ClassFolder,
    ready_plan: str | None,
    steps: tuple[int, ...] | None,
    released: tuple[int, ...] | None,
) -> Board:
    """`minne init`: take the choices, and renew each starter that is out of date."""
    if ready_plan:
        _add_plan(folder, ready_plan)
    with folder.ledger.transaction():
        if steps:
            refuse_if_planned(folder, "--steps")
            choose_steps(folder, steps)
        if released is not None:
            _release(folder, released)
    take_in(folder)
    for name in folder.selected:
        with folder.at(name):
            handout.renew(folder)
    note_plan(folder)
    return publish(folder)


def choose_steps(folder: ClassFolder, given: tuple[int, ...] | None) -> None:
    """For a class without a plan. One that had the whole course gets a lesson that it gained."""
    options = folder.options
    known = {int(id.split(".")[0]) for id in options.tasks} - (STEPS.keys() - CORE)
    steps = given or (CORE if known == set(options.steps) else options.steps)
    for number in sorted(set(options.released) & set(steps)):
        folder.news.append(
            f"Lesson {number} is graded now, so it is no longer released. "
            "A starter that you have handed out holds its reference."
        )
    folder.remember(
        steps=tuple(number for number in steps if number in STEPS),
        released=tuple(number for number in options.released if number not in steps),
    )


def _add_plan(folder: ClassFolder, name: str) -> None:
    """If the class cannot take it, minne.toml stays as it is."""
    tables = PLANS[name].read_text(encoding="utf-8")
    if folder.settings.assignments == parse_settings(tables).assignments:
        return
    if folder.settings.assignments:
        raise UserError(
            "The class has a plan already. Edit its [[assignment]] tables in minne.toml."
        )
    text = settings_editing.text_of(folder.root)
    if len(parse_settings(tables).assignments) > 1:  # each has its own
        text = text.replace(DUE_LINES, "").replace(EXTENSION_LINES, "")
    text = f"{text.rstrip()}\n\n{tables}"
    folder.use(parse_settings(text))
    settings_editing.save(folder.root, text)


def note_plan(folder: ClassFolder) -> None:
    """From now on, a change is told against this plan."""
    earlier, now = folder.facts.all(Planned), plan.lessons_of(folder.plan)
    if not earlier or earlier[-1].lessons != now:
        folder.ledger.add(Planned(lessons=now))


def _release(folder: ClassFolder, steps: tuple[int, ...]) -> None:
    """For a class without a plan: only what a graded lesson builds on, and is not graded."""
    refuse_if_planned(folder, "--release")
    graded = folder.assignment.steps
    allowed = {number for step in graded for number in built_on(step)} - set(graded)
    if wrong := sorted(set(steps) - allowed):
        raise UserError(
            f"Lesson {wrong[0]} cannot be released: the class must grade a lesson that builds on "
            "it, and not the lesson itself. Name both, as in --steps 4-5 --release 3."
        )
    folder.remember(released=steps)


def refuse_if_planned(folder: ClassFolder, option: str) -> None:
    if folder.settings.assignments:
        raise UserError(f"This class has a plan. In place of {option}, edit it in minne.toml.")
