"""A term's assignments, and the rules that keep a released answer from earning points."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from minne_grader import kit
from minne_grader.classroom.ledger.events import Lessons, Options
from minne_grader.classroom.settings import TERM, Assignment, Settings
from minne_grader.errors import UserError
from minne_grader.lessons import as_text
from minne_lab.steps import STEPS


def plan_of(settings: Settings, options: Options, used: Sequence[str]) -> list[Assignment]:
    """In the order of minne.toml. `used` names the assignments that have work or marks.

    A class without an [[assignment]] has one, `minne`. It stays when the class gains others.
    """
    steps = tuple(step for step in options.steps if step in STEPS)
    first = Assignment(kit.ASSIGNMENT, steps, options.released, settings.due, settings.extensions)
    plan = []
    for one in settings.assignments:
        if one.name == first.name:
            one = replace(
                one, due=one.due or first.due, extensions=first.extensions | one.extensions
            )
        plan.append(one)
    names = [one.name for one in plan]
    if first.name not in names and (first.name in used or not plan):
        plan.insert(0, first)
    elif first.name not in names and first.due:
        raise UserError("Each [[assignment]] has its own due date. Move `due` into one of them.")
    for name in (name for name in used if name not in (*names, first.name, TERM)):
        raise UserError(
            f'The class has work in "{name}", which is no longer an [[assignment]]. Put it back '
            "under that name."
        )
    _refuse_shared_lessons(plan)
    _refuse_early_releases(plan)
    are_several = len(plan) > 1
    plan[-1] = replace(plan[-1], has_oral=True)
    return [
        replace(one, is_one_of_several=are_several, released_in=_released_in(one, plan))
        for one in plan
    ]


def term_of(plan: Sequence[Assignment]) -> Assignment:
    steps = tuple(sorted(step for one in plan for step in one.steps))
    return Assignment(TERM, steps, is_one_of_several=True)


def _released_in(assignment: Assignment, plan: Sequence[Assignment]) -> dict[int, tuple[str, ...]]:
    found = {step: [one.name for one in plan if step in one.released] for step in assignment.steps}
    return {step: tuple(names) for step, names in found.items() if names}


def _refuse_shared_lessons(plan: Sequence[Assignment]) -> None:
    owners: dict[int, Assignment] = {}
    for assignment in plan:
        for step in assignment.steps:
            other = owners.setdefault(step, assignment)
            if other is assignment:
                continue
            advice = "Take it out of one."
            if not other.is_planned:
                advice = (
                    f'"{other.name}" is what the class has had so far. To give it other lessons, '
                    f'add an [[assignment]] with name = "{other.name}".'
                )
            raise UserError(
                f"Lesson {step} is in both {other.name} and {assignment.name}, and a lesson earns "
                f"its points in one assignment. {advice}"
            )


def _refuse_early_releases(plan: Sequence[Assignment]) -> None:
    for place, assignment in enumerate(plan):
        for graded_at, owner in enumerate(plan):
            for step in set(assignment.released) & set(owner.steps):
                is_over = graded_at < place
                if owner.due and assignment.due:
                    is_over = owner.due < assignment.due
                if not is_over:
                    raise UserError(
                        f"{assignment.name} cannot release lesson {step}: students could hand in "
                        f"that answer to {owner.name}, and get its points. A lesson is released "
                        "only to an assignment that is due after its own."
                    )


def lessons_of(plan: Sequence[Assignment]) -> dict[str, Lessons]:
    return {one.name: Lessons(one.steps, one.released) for one in plan}


def refuse_grading_released(
    earlier: Sequence[Mapping[str, Lessons]], now: Mapping[str, Lessons], used: Sequence[str]
) -> None:
    """An assignment that has hand-ins has had its starter handed out, with all that it released."""
    for then in earlier:
        for name in (name for name in then if name in used):
            for step in then[name].released:
                owner = _owner(now, step)
                if owner not in (None, _owner(then, step)):
                    raise UserError(
                        f"{owner} cannot grade lesson {step}: the starter of {name} has given "
                        "students its answer."
                    )


def moves(before: Mapping[str, Lessons], now: Mapping[str, Lessons]) -> Iterator[str]:
    """What a change of the plan does to each lesson."""
    for step in STEPS:
        old, new = _owner(before, step), _owner(now, step)
        if old and old != new:
            yield (
                f"lesson {step} moves from {old} to {new}" if new else f"{old} drops lesson {step}"
            )
        elif new and not old and new in before:
            yield f"{new} gains lesson {step}"
    for name in (name for name in now if name in before):
        if before[name].released != now[name].released:
            yield f"{name} releases {as_text(now[name].released) or 'nothing'}"


def _owner(plan: Mapping[str, Lessons], step: int) -> str | None:
    return next((name for name, lessons in plan.items() if step in lessons.steps), None)
