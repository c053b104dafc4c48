"""Write the saved answers as a module that works, or say why that cannot be done."""

from dataclasses import replace
from pathlib import Path

from minne_lab.assignments import latest_notice
from minne_lab.notebooks.breaks import break_behind, line_that_breaks
from minne_lab.notebooks.documents import is_export
from minne_lab.notebooks.module_text import packages_for
from minne_lab.notebooks.problems import problems_in
from minne_lab.notebooks.reader import Loaded, Reader
from minne_lab.notebooks.reference import released
from minne_lab.notebooks.saved import saved_work
from minne_lab.notebooks.scratch import IN_BROWSER
from minne_lab.notebooks.trimming import trimmed
from minne_lab.notebooks.work import Work, read_work
from minne_lab.steps import CHECKS, CORE, STEPS, TASKS, built_on

LOOK_LATER = "Look for a later cell that changes that code, or for a magic that the code needs."


def export(path: str = "memory.py") -> None:
    """Write the saved answers as one module, which can be imported or handed in."""
    if not (work := saved_work()):
        return
    if Path(path).is_dir() or (Path(path).exists() and not is_export(Path(path).read_bytes())):
        print(f'{path} is a file of your own, so it was left alone. Try export("my_memory.py").')
        return
    reference, reader = released(latest_notice()), Reader()
    skipped = max(answer.on_reference for answer in work.answers.values())
    work = work.based_on(reference, [step for step in reference.answers if step <= skipped])
    with reader.apart(work.beside.files):
        work, checked = reader.check(work, work.answers, {})
        obstacles = _obstacles(work, checked) or _first_break(work, checked, reader)
    if obstacles:
        print("\n".join([f"{path} was not written. Mend this first:", *obstacles]))
        return
    verdicts = [verdict for lesson in checked.values() for verdict in lesson.verdicts.values()]
    goal = {name for verdict in verdicts for name in verdict.held}
    module = trimmed(work, goal, reader)
    if module.error is not None:
        print(f"{path} was not written, since it could not be imported: {module.error!r}")
        return
    if difference := _difference(work, checked, module.text, reader):
        print(f"{path} was not written, since it would get another mark than your notebooks.")
        print(difference)
        return
    Path(path).write_text(module.text, encoding="utf-8")
    print(f"Wrote {path}. Use it with: from {Path(path).stem} import Memory")
    if IN_BROWSER:
        print('To download it, right-click it under "your files" on the welcome page.')
    if lost := dict.fromkeys(check.task for check in CHECKS if check.name in goal - module.held):
        print(f"Task {', '.join(lost)} does worse in it than at its check. {LOOK_LATER}")
    for step in sorted({*CORE, *work.begun}):
        if names := work.unwritten.get(step, STEPS[step].marks):
            print(f"Lesson {step} lacks {', '.join(names)}, so whatever needs that will not run.")
    packages = " ".join(packages_for(module.text, work))
    print(f"It needs: pip install {packages}" if packages else "It needs no package.")
    if own := [name for name in work.beside.used if name != path and name not in reader.written]:
        print(f"Keep it beside what it imports of {', '.join(own)}.")


def _difference(work: Work, checked: dict[int, Loaded], module: str, reader: Reader) -> str:
    """The first task that the module, read as a hand-in, earns more or less for."""
    as_sent = replace(read_work({"memory.py": module.encode()}), beside=work.beside)
    with reader.apart(work.beside.files):
        _, exported = reader.check(as_sent, checked, {})
    for step, lesson in checked.items():
        for id, own in lesson.verdicts.items():
            in_module = exported[step].verdicts[id]
            if in_module.share < own.share:
                return f"Task {id} does worse in it than at its check. {LOOK_LATER}"
            if in_module.share > own.share:
                with reader.apart(work.beside.files):
                    line = line_that_breaks(TASKS[id], in_module.held, step, work, reader, {})
                return (
                    f"Task {id} does better in it, since it leaves out your trial cells. In the "
                    f"notebooks, {line or 'one of those'} breaks that task. Mend that, and save."
                )
    return ""


def _first_break(work: Work, checked: dict[int, Loaded], reader: Reader) -> list[str]:
    for lesson in checked.values():
        for id in (id for id, verdict in lesson.verdicts.items() if not verdict.has_passed):
            if broken := break_behind(TASKS[id], work, checked, reader, {}):
                return [str(broken)]
    return []


def _obstacles(work: Work, checked: dict[int, Loaded]) -> list[str]:
    """What would give a module whose finished parts cannot work."""
    problems = (problem for step in checked for problem in problems_in(work, step, checked[step]))
    found = [str(problem) for problem in problems if problem.is_fatal]
    skipped = {work.answers[step].on_reference for step in work.begun}
    for step in sorted({earlier for begun in work.begun for earlier in built_on(begun)}):
        if names := work.unwritten.get(step, STEPS[step].marks):
            found.append(f"Lesson {step} lacks {', '.join(names)}, and later lessons need that.")
        elif any(step in (*built_on(last), last) for last in skipped & STEPS.keys()):
            verdicts = checked[step].verdicts
            failing = [id for id in verdicts if not (verdicts[id].has_passed or TASKS[id].stretch)]
            if failing:
                found.append(
                    f"Task {failing[0]} does not pass in lesson {step}. You went on from the "
                    "reference, but the module holds only your own code."
                )
    return found
