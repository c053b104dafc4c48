"""Why an export must not be written: it would not work, or would get another mark."""

from minne_lab.notebooks.breaks import BreakFinder
from minne_lab.notebooks.problems import problems_in
from minne_lab.notebooks.reader import Loaded, Reader
from minne_lab.notebooks.trimming import as_a_hand_in
from minne_lab.notebooks.work import Work
from minne_lab.steps import STEPS, TASKS, built_on

LOOK_LATER = (
    "Restart the kernel, run that lesson from the top, and mend any check that fails. "
    "Then look for a later cell that changes the code, or for a magic that the code needs."
)


def obstacles_in(work: Work, checked: dict[int, Loaded], reader: Reader) -> list[str]:
    """What would give a module whose finished parts cannot work."""
    problems = (problem for step in checked for problem in problems_in(work, step, checked[step]))
    found = [str(problem) for problem in problems if problem.is_fatal]
    skipped = {work.answers[step].on_reference for step in work.begun}
    for step in sorted({earlier for begun in work.begun for earlier in built_on(begun)}):
        if names := work.unwritten.get(step, STEPS[step].marks):
            found.append(f"Lesson {step} lacks {', '.join(names)}, and later lessons need that.")
            continue
        is_skipped = any(step in (*built_on(last), last) for last in skipped & STEPS.keys())
        if is_skipped and (failing := checked[step].failing):
            found.append(
                f"Task {failing[0]} does not pass in lesson {step}. A set-up cell asks for the "
                "reference, but that is not released, so the module would hold your own. "
                "Mend that task, or take `reference=True` out."
            )
    return found or _first_break(work, checked, reader)


def _first_break(work: Work, checked: dict[int, Loaded], reader: Reader) -> list[str]:
    finder = BreakFinder(work, checked, reader, {})
    for id in (id for lesson in checked.values() for id in lesson.failing):
        if broken := finder.behind(TASKS[id]):
            return [str(broken)]
    return []


def difference_in(module: str, work: Work, checked: dict[int, Loaded], reader: Reader) -> str:
    """The first task for which the module, read as a hand-in, earns more or less."""
    exported = as_a_hand_in(module, work, work.beside.files, reader)
    for step, lesson in checked.items():
        for id, own in lesson.verdicts.items():
            in_module = exported[step].verdicts[id]
            if in_module.share < own.share:
                return f"Task {id} does worse in it. {LOOK_LATER}"
            if in_module.share > own.share:
                finder = BreakFinder(work, checked, reader, {})
                with reader.apart(work.beside.files):
                    broken = finder.line_that_breaks(TASKS[id], in_module.held, step)
                cause = broken or f"One of them breaks that task in lesson {step}."
                return f"Task {id} does better in it, since it leaves out trial cells. {cause}"
    return ""
