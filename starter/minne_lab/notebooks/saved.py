"""Build on the student's own saved notebooks."""

import re
import shutil
import sys
from datetime import datetime
from pathlib import Path
from typing import Any, NoReturn

from minne_lab.assignments import latest_notice
from minne_lab.checking.runner import WAYS_ON
from minne_lab.notebooks.documents import MAX_TEXT, TooLarge, is_script
from minne_lab.notebooks.files import BINARY_DATA, is_clutter, is_data, is_notice
from minne_lab.notebooks.lessons import is_own
from minne_lab.notebooks.loader import bring, chain, program_of
from minne_lab.notebooks.problems import problems_in
from minne_lab.notebooks.reader import Loaded, Names, Reader, steps_to_run
from minne_lab.notebooks.reference import on_reference, released, ways_on
from minne_lab.notebooks.scratch import IN_BROWSER
from minne_lab.notebooks.stand_ins import wake
from minne_lab.notebooks.work import Work, read_work
from minne_lab.steps import STEPS

HOW_TO_COPY = (
    "Your work stays in the browser where you did it. Download the notebook there, "
    "and drag it into the file list here."
    if IN_BROWSER
    else "In Colab: open that notebook, choose File > Download > .ipynb, "
    "and upload it to the Files panel of this one."
)


class Missing:
    """Stands in for a class that could not be loaded, so that the notebook still runs."""

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        raise NotImplementedError(f"{name} comes from an earlier lesson: see the set-up cell")


def saved_files(folder: Path) -> dict[str, bytes]:
    """The notebooks in the folder, and the Python and data files in it and one level down."""
    paths = [*folder.glob("*"), *(p for p in folder.glob("*/*") if ".ipynb" not in p.name)]
    named = {path.relative_to(folder).as_posix(): path for path in paths if path.is_file()}
    return {
        name: path.read_bytes()
        for name, path in named.items()
        if not (is_clutter(name) or is_notice(name))
        and (
            ".ipynb" in name.lower()
            or is_script(name)
            or (is_data(name) or name.endswith(BINARY_DATA))
            and path.stat().st_size <= MAX_TEXT
        )
    }


def saved_work() -> Work | None:
    try:
        work = read_work(saved_files(Path()))
    except TooLarge as problem:
        print(f"Cannot read your notebooks: {problem}.")
        return None
    if not work.answers:
        print(f"No notebook of the course is saved in {Path.cwd()}.")
        return None
    return work


def build_on(step: int, reference: bool = False) -> Any:
    """The class from an earlier step, as last saved. Its helpers come into the notebook too.

    `reference=True` takes the reference solution's instead, if it is released or the kit is here.
    """
    if step not in STEPS or not (name := STEPS[step].offers):
        raise ValueError(f"there is no lesson {step} with a class to build on")
    try:
        work = read_work(saved_files(Path()))
    except TooLarge as problem:
        print(f"Cannot read your notebooks: {problem}.")
        return Missing
    handed_out = released(latest_notice())
    namespace = _reference(work, step, handed_out) if reference else _saved(work, step, handed_out)
    bring(namespace, notebook := sys._getframe(1).f_globals, name)
    notebook[WAYS_ON] = namespace.get(WAYS_ON, {})
    return namespace.get(name, Missing)


def _reference(work: Work, step: int, handed_out: Work) -> Names:
    if (found := on_reference(work, step, handed_out)) is None:
        print(
            f"There is no reference for lesson {step} here: it is not released, and the Minne kit "
            "is not installed. If your instructor has given you a .minne file, put it beside the "
            f"notebooks.\nUntil then this goes on from your own lesson {step}, as the grader does."
        )
        return _saved(work, step, handed_out)
    work, given = found
    if not given:
        print(f"Going on from lesson {step} as your instructor released it.")
        return _run(work, step, given)[1].lessons[step]
    print(
        f"Going on from the reference for lesson {step}. The checks here will use it, but marks "
        f"come from your own lesson {step}.\nprogress() says what your work earns."
    )
    return given[step]


def _saved(work: Work, step: int, handed_out: Work) -> Names:
    own = chain(program_of(work), step)
    skipped = max((work.answers[n].on_reference for n in own if n in work.answers), default=0)
    found = on_reference(work, skipped, handed_out) if 0 < skipped < step else None
    based, given = found or (work, {})
    if based is not work or given:
        asking = next(
            n for n in own if n in work.answers and work.answers[n].on_reference == skipped
        )
        print(f"Lesson {skipped}: the reference stands in for it, as lesson {asking} asks.")
        own = [number for number in own if number > skipped]
    based, loaded = _run(based, step, given)
    for number in own:
        _say_what_was_read(based, number, loaded)
    for remark in work.remarks:
        if remark.needs_review and (remark.step or step) <= step and remark.step in work.answers:
            print(f"Look at {remark}.")
    ways = ways_on(own, handed_out, "this lesson")
    for advice in set(ways.values()):
        print(advice)
    if work.answers.keys() >= set(own):
        print("After a change there, save it and run this notebook again.")
    return {**(loaded.lessons[step] if step in work.answers else {}), WAYS_ON: ways}


def _run(work: Work, step: int, given: dict[int, Names]) -> tuple[Work, Loaded]:
    reader, files = Reader(), _files_for(work)
    steps = steps_to_run(program_of(work), step, given)
    if undecided := [number for number in steps if len(work.at_each_moment(number)) > 1]:
        with reader.apart(files):
            work, _ = reader.check(work, undecided, given)
    with reader.apart(files, is_lasting=True):
        loaded = reader.load(work, step, given)
    for namespace in loaded.lessons.values():
        wake(namespace)
    _fetch_what_set_up_made(reader, work, steps)
    return work, loaded


def _fetch_what_set_up_made(reader: Reader, work: Work, steps: list[int]) -> None:
    """On a new machine, the folder or file that an answer names has not been made here yet."""
    answers = (work.answers[step] for step in steps if step in work.answers)
    code = "\n".join(placed.statement.source for a in answers for placed in a.essentials)
    for name in sorted({path.partition("/")[0] for path in reader.written}):
        as_file, as_module = re.escape(name), re.escape(name.removesuffix(".py"))
        is_named = re.search(rf"""["'/]{as_file}["'/]|\b(from|import) {as_module}\b""", code)
        made = reader.place.folder / name
        if is_named and made.exists() and not Path(name).exists():
            copy = shutil.copytree if made.is_dir() else shutil.copyfile
            copy(made, name)
            print(f"Made {name} here, as an earlier lesson does for your answers.")


def _files_for(work: Work) -> dict[str, bytes]:
    """Also a file of another kind, if the code names it: it ran with that file in Jupyter."""
    code = "\n".join(p.statement.source for a in work.answers.values() for p in a.statements)
    quoted = set(re.findall(r"""["']([^"'\n]+)["']""", code))
    named = (path for path in Path().iterdir() if path.name in quoted and path.is_file())
    return {path.name: path.read_bytes() for path in named} | work.beside.files


def _say_what_was_read(work: Work, step: int, loaded: Loaded) -> None:
    if (answer := work.answers.get(step)) is None:
        print(
            f"Lesson {step}: no readable {STEPS[step].notebook}.ipynb is in this folder. "
            f"Copy it here and run this cell again.\n  {HOW_TO_COPY}"
        )
        return
    path = Path(answer.code.document.name)
    when = datetime.fromtimestamp(path.stat().st_mtime)
    print(f"Lesson {step}: read {path}, saved {when:%d %b at %H:%M:%S}.")
    if unwritten := [mark.rpartition(".")[2] for mark in work.unwritten[step]]:
        print(f"  Not written there yet: {', '.join(unwritten)}. Did you save it?")
    ran = set(answer.in_order)
    for placed in answer.essentials:
        if placed not in ran and placed.statement.is_definition and is_own(placed.statement):
            names, place = (
                ", ".join(placed.statement.binds),
                answer.code.document.place(placed.cell),
            )
            print(f"  The later {names} in {place} does no better in the checks, and is left out.")
    for problem in problems_in(work, step, loaded):
        print(f"  {problem}")
