"""The course that a class has: its handout, and what has changed since it was last graded."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import count
from pathlib import Path

from minne_grader import kit
from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.ledger.events import StarterMade
from minne_grader.classroom.settings import Assignment
from minne_grader.disk import digest, replace_folder, write_file, zipped
from minne_grader.filling import USUAL_POINTS, Points, filled_files
from minne_lab.steps import CORE_TASKS, STEPS, TASKS


def handout_paths(root: Path, assignment: Assignment) -> tuple[Path, Path, Path]:
    """nbgrader's release and source, and the zip to hand out."""
    return (
        root / "release" / assignment.name,
        root / "source" / assignment.name,
        root / "starter.zip",
    )


@cache
def course_version() -> str:
    return digest({}, [digest(kit.files_under(f)) for f in (kit.STARTER, kit.CHECKS, kit.SOLUTION)])


def handout_version(points: Points, released: Sequence[int]) -> str:
    worths = [float(most) for most in points.values()]
    return digest(kit.files_under(kit.STARTER), worths, *released)


def changes(tasks_before: Sequence[str]) -> Iterator[str]:
    yield "The course has changed since this class was last graded, so everyone is graded again."
    if new := [id for id in CORE_TASKS if id not in tasks_before]:
        yield f'New tasks: {", ".join(new)}. To drop one, set "{new[0]}" = 0 under [points].'
    if gone := [id for id in tasks_before if id not in TASKS]:
        yield f"Tasks that are gone, and whose manual marks no longer count: {', '.join(gone)}."


def is_outdated(folder: ClassFolder) -> bool:
    assignment = folder.assignment
    made = [e.version for e in folder.facts.all(StarterMade) if e.assignment == assignment.name]
    return made[-1:] != [handout_version(folder.settings.points, assignment.released)]


def furnish(folder: ClassFolder) -> None:
    assignment, points = folder.assignment, folder.settings.points
    if not any(path.exists() for path in handout_paths(folder.root, assignment)):
        folder.add(StarterMade(version=handout_version(points, assignment.released)))
    _add_missing(folder.root, assignment, points)


def renew(folder: ClassFolder) -> None:
    if is_outdated(folder):
        folder.news.append(
            f"The earlier starter is kept in {_shelve(folder.root, folder.assignment)}."
        )
        furnish(folder)


def _add_missing(root: Path, assignment: Assignment, points: Points) -> None:
    release, source, archive = handout_paths(root, assignment)
    if release.exists() and source.exists() and archive.exists():
        return
    starter = kit.files_under(kit.STARTER)
    if points != USUAL_POINTS:
        from minne_grader.starter import starter_files  # nbgrader is slow to import

        starter |= starter_files(points)
    for name, data in filled_files(points, steps=assignment.released).items():
        starter[f"minne_lab/released/{name}"] = data
    filled = filled_files(points, steps=STEPS)
    for folder, files in {release: starter, source: starter | filled}.items():
        if not folder.exists():
            replace_folder(folder, files)
    if not archive.exists():
        write_file(archive, zipped({f"minne/{name}": data for name, data in starter.items()}))


def _shelve(root: Path, assignment: Assignment) -> Path:
    """It may have been edited or handed out, so it is kept."""
    shelf = next(path for n in count(1) if not (path := root / "earlier" / str(n)).exists())
    for path in handout_paths(root, assignment):
        kept = shelf / path.relative_to(root)
        kept.parent.mkdir(parents=True, exist_ok=True)
        path.rename(kept)
    return shelf
