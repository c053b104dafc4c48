"""See how far the saved notebooks have come, and hand them in."""

import contextlib
import io
import json
import zipfile
from collections import Counter
from pathlib import Path

from minne_lab.checking import run_task
from minne_lab.exporting import HEADER, as_module
from minne_lab.reading.documents import TooLarge
from minne_lab.reading.files import HAND_IN_ZIP
from minne_lab.reading.work import Work, read_work
from minne_lab.reading.written import written_answer
from minne_lab.saved import load_step, saved_files
from minne_lab.steps import STEPS, WRITTEN, Task, tasks_of

CLASS_POINTS = Path(__file__).with_name("points.json")  # in a class that has points of its own


def progress() -> None:
    """Run every visible check on the notebooks as they are saved in this folder."""
    if work := _saved_work():
        _show_progress(work)


def hand_in() -> None:
    """Check the saved notebooks as the grader will read them, and pack them into one zip."""
    if not (work := _saved_work()):
        return
    _show_progress(work)
    if work.remarks:
        print("\nThe grader will note:")
        print("\n".join(f"  {remark}" for remark in work.remarks))
    files = saved_files(Path())
    used = {answer.code.document.name for answer in work.answers.values()}
    used |= {name for name in work.modules if name in files and not _is_export(Path(name))}
    with zipfile.ZipFile(HAND_IN_ZIP, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in sorted(used):
            archive.writestr(name, files[name])
    print(f"\nWrote {HAND_IN_ZIP} with {len(used)} files. Hand that in.")
    print("It holds what was saved: after another change, save and run this again.")


def export(path: str = "memory.py") -> None:
    """Write the saved answers as one module, which can be imported or handed in."""
    if not (work := _saved_work()):
        return
    if Path(path).exists() and not _is_export(Path(path)):
        print(f'{path} is a file of your own, so it was left alone. Try export("my_memory.py").')
        return
    problems = [problem for step in STEPS for problem in _load_quietly(work, step)[1]]
    if problems:
        print("\n".join(["Mend this first:", *dict.fromkeys(problems)]))
        return
    Path(path).write_text(as_module(work), encoding="utf-8")
    print(f"Wrote {path}. Use it with: from {Path(path).stem} import Memory")
    if own := [name for name in work.modules if not _is_export(Path(name))]:
        print(f"Keep it beside what it imports of {', '.join(own)}.")


def _saved_work() -> Work | None:
    try:
        work = read_work(saved_files(Path()))
    except TooLarge as problem:
        print(f"Cannot read your notebooks: {problem}.")
        return None
    if not work.answers:
        print(f"No notebook of the course is saved in {Path.cwd()}.")
        return None
    return work


def _is_export(path: Path) -> bool:
    return path.is_file() and path.read_bytes().startswith(HEADER.partition(",")[0].encode())


def _load_quietly(work: Work, step: int) -> tuple[dict[str, object], list[str]]:
    with contextlib.redirect_stdout(io.StringIO()):
        return load_step(work, step)


def _counts(task: Task) -> bool:
    return not CLASS_POINTS.exists() or json.loads(CLASS_POINTS.read_bytes()).get(task.id) != 0


def _show_progress(work: Work) -> None:
    passed, graded = [], []
    for step in STEPS.values():
        missing = "" if step.number in work.answers else f"  ({step.notebook}.ipynb is not here)"
        print(f"Step {step.number}  {step.title}{missing}")
        namespace, problems = _load_quietly(work, step.number)
        for task in filter(_counts, tasks_of(step.number)):
            graded.append(task)
            state: str = run_task(task.id, namespace).state
            state = "not done yet" if task.stretch and state == "failed" else state
            passed += [task] if state == "passed" else []
            print(f"  {task.id}  {task.title + ' (stretch)' * task.stretch:<34}{state}")
        for problem in problems:
            print(f"  {problem}")
    if WRITTEN.step in work.answers and _counts(WRITTEN):
        state = "written" if written_answer(work) else "not started"
        print(f"  {WRITTEN.id}  {WRITTEN.title:<34}{state}")
    done, every = (Counter(task.stretch for task in tasks) for tasks in (passed, graded))
    print(
        f"\nAs last saved, {done[False]} of {every[False]} tasks pass, "
        f"and {done[True]} of {every[True]} stretch tasks."
    )
