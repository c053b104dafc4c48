"""The course that a class has: its handout, and what has changed since it was last graded."""

from collections.abc import Iterator
from functools import cache
from itertools import count
from pathlib import Path

from minne_grader import kit
from minne_grader.disk import digest, replace_folder, write_file, zipped
from minne_grader.filling import USUAL_POINTS, Points, filled_files
from minne_lab.steps import CORE_TASKS, STEPS, TASKS

HANDOUT = (f"release/{kit.ASSIGNMENT}", f"source/{kit.ASSIGNMENT}", "starter.zip")


@cache
def course_version() -> str:
    return digest({}, [digest(kit.files_under(f)) for f in (kit.STARTER, kit.CHECKS, kit.SOLUTION)])


def handout_version(points: Points, released: list[int]) -> str:
    worths = [float(most) for most in points.values()]
    return digest(kit.files_under(kit.STARTER), worths, *released)


def changes(tasks_before: list[str]) -> Iterator[str]:
    yield "The course has changed since this class was last graded, so everyone is graded again."
    if new := [id for id in CORE_TASKS if id not in tasks_before]:
        yield f'New tasks: {", ".join(new)}. To drop one, set "{new[0]}" = 0 under [points].'
    if gone := [id for id in tasks_before if id not in TASKS]:
        yield f"Tasks that are gone, and whose manual marks no longer count: {', '.join(gone)}."


def add_handout(root: Path, points: Points, released: list[int]) -> None:
    """Write the parts that are missing."""
    release, source, archive = (root / name for name in HANDOUT)
    if release.exists() and source.exists() and archive.exists():
        return
    starter = kit.files_under(kit.STARTER)
    if points != USUAL_POINTS:
        from minne_grader.starter import starter_files  # nbgrader is slow to import

        starter |= starter_files(points)
    for name, data in filled_files(points, steps=released).items():
        starter[f"minne_lab/released/{name}"] = data
    filled = filled_files(points, steps=STEPS)
    for folder, files in {release: starter, source: starter | filled}.items():
        if not folder.exists():
            replace_folder(folder, files)
    if not archive.exists():
        write_file(archive, zipped({f"minne/{name}": data for name, data in starter.items()}))


def shelve_handout(root: Path) -> Path:
    """It may have been edited or handed out, so it is kept."""
    shelf = next(path for n in count(1) if not (path := root / "earlier" / str(n)).exists())
    for name in HANDOUT:
        (shelf / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).rename(shelf / name)
    return shelf
