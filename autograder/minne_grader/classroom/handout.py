"""What a class hands out: a starter for each assignment, and nbgrader's source and release."""

import json
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

from minne_grader import kit
from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.layout import ASSIGNMENTS
from minne_grader.classroom.ledger.events import StarterMade
from minne_grader.classroom.settings import Assignment
from minne_grader.classroom.standing.lateness import class_due
from minne_grader.disk import digest, replace_folder, write_file, zipped
from minne_grader.engine.model import Files
from minne_grader.filling import USUAL_POINTS, filled_files
from minne_grader.lessons import as_text
from minne_lab import assignments
from minne_lab.steps import CORE_TASKS, STEPS, TASKS


@cache
def course_version() -> str:
    return digest({}, [digest(kit.files_under(f)) for f in (kit.STARTER, kit.CHECKS, kit.SOLUTION)])


def changes(tasks_before: Sequence[str]) -> Iterator[str]:
    yield "The course has changed since this class was last graded."
    if new := [id for id in CORE_TASKS if id not in tasks_before]:
        yield f'New tasks: {", ".join(new)}. To drop one, set "{new[0]}" = 0 under [points].'
    if gone := [id for id in tasks_before if id not in TASKS]:
        yield f"Tasks that are gone, and whose manual marks no longer count: {', '.join(gone)}."


def starter_name(assignment: Assignment) -> str:
    is_first = assignment.name == kit.ASSIGNMENT
    return "starter.zip" if is_first else f"{ASSIGNMENTS}/{assignment.name}/starter.zip"


def notice_name(assignment: Assignment) -> str:
    """The one file that a student adds to the folder that they have."""
    return f"{ASSIGNMENTS}/{assignment.name}/{assignment.name}{assignments.ENDING}"


def is_outdated(folder: ClassFolder) -> bool:
    name = folder.assignment.name
    made = [event.version for event in folder.facts.all(StarterMade) if event.assignment == name]
    return made[-1:] != [_version(folder)]


def furnish(folder: ClassFolder) -> None:
    """Write the parts that are missing. What is there may have been edited, and stays."""
    paths = _paths(folder)
    if all(path.exists() for path in paths):
        return
    if not any(path.exists() for path in paths):
        folder.add(StarterMade(version=_version(folder)))
    release, source, archive, *notice = paths
    starter = _starter(folder)
    filled = filled_files(folder.settings.points, steps=STEPS)
    for path, files in {release: starter, source: starter | filled}.items():
        if not path.exists():
            replace_folder(path, files)
    if not archive.exists():
        write_file(archive, zipped({f"minne/{name}": data for name, data in starter.items()}))
    if notice and not notice[0].exists():
        write_file(notice[0], _notice(folder))


def renew(folder: ClassFolder) -> None:
    """The earlier one may have been edited or handed out, so it is kept."""
    there = [path for path in _paths(folder) if path.exists()]
    if there and is_outdated(folder):
        shelves = (folder.root / "earlier" / str(number) for number in count(1))
        shelf = next(path for path in shelves if not path.exists())
        for path in there:
            kept = shelf / path.relative_to(folder.root)
            kept.parent.mkdir(parents=True, exist_ok=True)
            path.rename(kept)
        whose = f" of {folder.assignment.name}" if folder.has_several else ""
        folder.news.append(f"The earlier starter{whose} is kept in {shelf}.")
    furnish(folder)


def _paths(folder: ClassFolder) -> list[Path]:
    assignment = folder.assignment
    names = [f"release/{assignment.name}", f"source/{assignment.name}", starter_name(assignment)]
    if assignment.is_planned and assignment is not folder.plan[0]:
        names.append(notice_name(assignment))
    return [folder.root / name for name in names]


def _version(folder: ClassFolder) -> str:
    assignment = folder.assignment
    worths = [float(most) for most in folder.settings.points.values()]
    due = [_so_far(folder)] if assignment.is_planned else []
    return digest(kit.files_under(kit.STARTER), worths, *assignment.released, *due)


def _so_far(folder: ClassFolder) -> list[dict[str, Any]]:
    """This assignment and the earlier ones, as students are told of them."""
    told = []
    for one in folder.plan[: folder.plan.index(folder.assignment) + 1]:
        due = class_due(folder.facts, one)
        when = f"{due.astimezone(folder.settings.zone):%A %d %B %Y, %H:%M %Z}" if due else ""
        told.append({"name": one.name, "lessons": one.steps, "release": one.released, "due": when})
    return told


def _notice(folder: ClassFolder) -> bytes:
    told, points = _so_far(folder), folder.settings.points
    released = filled_files(points, steps={step for one in told for step in one["release"]})
    notice = {
        "format": assignments.FORMAT,
        "assignments": told,
        "points": points,
        "released": {name: data.decode() for name, data in released.items()},
    }
    return json.dumps(notice, ensure_ascii=False).encode()


def _starter(folder: ClassFolder) -> Files:
    assignment, points = folder.assignment, folder.settings.points
    starter = kit.files_under(kit.STARTER)
    if points != USUAL_POINTS:
        from minne_grader.starter import starter_files  # nbgrader is slow to import

        starter |= starter_files(points)
    for name, data in filled_files(points, steps=assignment.released).items():
        starter[f"minne_lab/released/{name}"] = data
    if assignment.is_planned:
        starter[f"minne_lab/{assignments.IN_STARTER}"] = _notice(folder)
        starter["README.md"] = _with_what_is_due(starter["README.md"].decode(), folder).encode()
    return starter


def _with_what_is_due(readme: str, folder: ClassFolder) -> str:
    now = _so_far(folder)[-1]
    lines = ["## What is due", "", f"**{now['name']}** is lessons {as_text(now['lessons'])}."]
    if now["due"]:
        lines.append(f"It is due on {now['due']}.")
    lines.append("Their stretch tasks count toward its points.")
    if folder.has_several:
        lines.append(
            "Keep this folder all term. For each later assignment your instructor gives you a file "
            f"that ends in `{assignments.ENDING}`: put it beside the notebooks. This page then "
            "stays as it is, and `progress()` says what is due."
        )
    return readme.replace("## Start\n", "\n".join([*lines, "", "## Start\n"]), 1)
