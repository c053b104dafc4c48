"""Build on the student's own saved notebooks."""

import importlib
import sys
from datetime import datetime
from pathlib import Path
from typing import Any, NoReturn

from minne_lab.notebooks.documents import MAX_TEXT, TooLarge, is_script
from minne_lab.notebooks.files import BINARY_DATA, is_clutter, is_data
from minne_lab.notebooks.loader import (
    Snippet,
    chain,
    inheritable,
    new_namespace,
    program_of,
    run,
)
from minne_lab.notebooks.work import Work, read_work
from minne_lab.steps import STEPS, built_on

RELEASED = Path(__file__).parents[1] / "released"  # finished lessons, from the instructor
IN_BROWSER = sys.platform == "emscripten"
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
        if not is_clutter(name)
        and (
            ".ipynb" in name.lower()
            or is_script(name)
            or (is_data(name) or name.endswith(BINARY_DATA))
            and path.stat().st_size <= MAX_TEXT
        )
    }


def build_on(step: int, reference: bool = False) -> Any:
    """The class from an earlier step, as last saved. Its helpers come into the notebook too.

    `reference=True` takes the reference solution's instead, if it is released or the kit is here.
    """
    if step not in STEPS or not (name := STEPS[step].offers):
        raise ValueError(f"there is no lesson {step} with a class to build on")
    namespace = _reference(step) if reference else _saved(step)
    notebook = sys._getframe(1).f_globals
    brought = notebook.setdefault("__built_on__", {})
    for helper, value in inheritable(namespace).items():
        is_own = helper in notebook and notebook[helper] is not brought.get(helper)
        if not is_own and helper != name:
            notebook[helper] = brought[helper] = value
    return namespace.get(name, Missing)


def load_step(
    work: Work, step: int, allow_reference: bool = True
) -> tuple[dict[str, Any], list[str]]:
    """A step's names as its notebook has them, and what went wrong on the way."""
    program = program_of(work)
    namespace: dict[str, Any] = {}
    problems: list[str] = []
    for number in chain(program, step):
        answer, earlier = work.answers.get(number), program[number].builds_on
        if allow_reference and answer and answer.on_reference and earlier:
            namespace, problems = _reference(earlier), []
        notebook = sys.modules["__main__"]  # the step takes its place while it loads
        try:
            namespace = new_namespace(number, namespace)
            for snippet in program[number].snippets:
                if (error := run(snippet, namespace)) is not None:
                    problems.append(_describe(snippet, error))
        finally:
            sys.modules["__main__"] = notebook
    return namespace, problems


def _saved(step: int) -> dict[str, Any]:
    try:
        work = read_work(saved_files(Path()))
    except TooLarge as problem:
        print(f"Cannot read your notebooks: {problem}.")
        return {}
    absent = False
    for number in chain(program_of(work), step):
        if answer := work.answers.get(number):
            path = Path(answer.code.document.name)
            when = datetime.fromtimestamp(path.stat().st_mtime)
            print(f"Lesson {number}: read {path}, saved {when:%d %b at %H:%M:%S}.")
            methods = (m for p in answer.definitions for m in p.statement.methods().items())
            if unwritten := [name for name, is_written in methods if not is_written]:
                print(f"  Not written there yet: {', '.join(unwritten)}. Did you save it?")
            for choice in answer.choices:
                print(f"  {choice}.")
        else:
            absent = True
            print(
                f"Lesson {number}: no readable {STEPS[number].notebook}.ipynb is in this folder. "
                f"Copy it here and run this cell again.\n  {HOW_TO_COPY}"
            )
    for remark in work.remarks:
        if remark.needs_review and (remark.step or step) <= step and remark.step in work.answers:
            print(f"Look at {remark}.")
    namespace, problems = load_step(work, step)
    if step in released().answers:
        print(f"Lesson {step} is released: build_on({step}, reference=True) goes on from that.")
    if not absent:
        print("\n".join(problems) or "After a change there, save it and run this notebook again.")
    return namespace if step in work.answers else {}


def released() -> Work:
    return read_work({path.name: path.read_bytes() for path in RELEASED.glob("*.ipynb")})


def on_released(work: Work, step: int) -> Work:
    """With the released lessons before this one, if the learner has gone on from those."""
    if not any(answer.on_reference for number, answer in work.answers.items() if number <= step):
        return work
    return work.based_on(reference := released(), [n for n in reference.answers if n < step])


def _reference(step: int) -> dict[str, Any]:
    if step in (reference := released()).answers:
        print(f"Going on from lesson {step} as your instructor released it, in minne_lab/released.")
        work = read_work(saved_files(Path())).based_on(reference, reference.answers)
        return load_step(work, step, allow_reference=False)[0]
    namespace: dict[str, Any] = {}
    try:
        for number in [*built_on(step), step]:
            namespace |= vars(importlib.import_module(f"minne.{STEPS[number].module}"))
    except ImportError:
        print("The reference comes with the Minne kit, which is not installed here.")
        return {}
    print(f"Going on from the reference for lesson {step}. Marks come from your own version.")
    return namespace


def _describe(snippet: Snippet, error: BaseException) -> str:
    is_syntax = isinstance(error, SyntaxError)
    line, text = (error.lineno, error.msg) if is_syntax else (snippet.line, error)  # type: ignore[attr-defined]
    return f"{snippet.place}, line {line} did not run: {type(error).__name__}: {text}"
