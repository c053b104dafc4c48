"""Write the saved answers as a module that works, or say why that cannot be done."""

from dataclasses import replace
from pathlib import Path

from minne_lab.assignments import latest_notice
from minne_lab.notebooks.documents import is_export
from minne_lab.notebooks.module_text import packages_for
from minne_lab.notebooks.obstacles import LOOK_LATER, difference_in, obstacles_in
from minne_lab.notebooks.reader import Loaded, Reader
from minne_lab.notebooks.reference import released, ways_on
from minne_lab.notebooks.saved import saved_work
from minne_lab.notebooks.scratch import IN_BROWSER
from minne_lab.notebooks.trimming import trimmed
from minne_lab.notebooks.work import Work, read_work
from minne_lab.steps import CHECKS, CORE, STEPS, built_on


def export(path: str = "memory.py") -> None:
    """Write the saved answers as one module, which can be imported or handed in."""
    if not (work := saved_work()):
        return
    if Path(path).is_dir() or (Path(path).exists() and not is_export(Path(path).read_bytes())):
        print(f'{path} is a file of your own, so it was left alone. Try export("my_memory.py").')
        return
    work, reference, reader = _without_untouched(work), released(latest_notice()), Reader()
    with reader.apart(work.beside.files):
        work, checked = reader.check(work, work.answers, {})
        if borrowed := _to_borrow(work, checked, reference):
            work = work.based_on(reference, borrowed)
            work, checked = reader.check(work, work.answers, {})
        obstacles = obstacles_in(work, checked, reader)
    ways = _ways_on(work, checked, reference)
    if obstacles:
        _refuse(path, ". Mend this first:", *obstacles, *ways)
        return
    goal = {name for lesson in checked.values() for name in lesson.held}
    module = trimmed(work, goal, reader)
    if module.error is not None:
        _refuse(path, f", since it could not be imported: {module.error!r}")
        return
    if difference := difference_in(module.text, work, checked, reader):
        _refuse(path, ", since it would get another mark than your notebooks.", difference)
        return
    Path(path).write_text(module.text, encoding="utf-8")
    print(f"Wrote {path}. Use it with: from {Path(path).stem} import Memory")
    if IN_BROWSER:
        print('To download it, right-click it under "your files" on the welcome page.')
    if lost := dict.fromkeys(check.task for check in CHECKS if check.name in goal - module.held):
        print(f"Task {', '.join(lost)} does worse in it than at its check. {LOOK_LATER}")
    _say_what_it_holds(work, checked)
    for advice in ways:
        print(advice)
    packages = " ".join(packages_for(module.text, work))
    print(f"It needs: pip install {packages}" if packages else "It needs no package.")
    named = read_work(work.beside.files | {"memory.py": module.text.encode()}).beside.used
    if own := [name for name in named if name not in {path, "memory.py", *reader.written}]:
        print(f"Keep these files beside it: {', '.join(own)}.")


def _refuse(path: str, why: str, *lines: str) -> None:
    print("\n".join([f"{path} was not written{why}", *lines]))
    if Path(path).exists():
        print(f"The {path} that is in this folder is from an earlier export.")


def _without_untouched(work: Work) -> Work:
    """An optional lesson is left out until it is begun."""
    wanted = {*CORE, *(step for begun in work.begun for step in [*built_on(begun), begun])}
    return replace(work, answers={n: one for n, one in work.answers.items() if n in wanted})


def _to_borrow(work: Work, checked: dict[int, Loaded], reference: Work) -> list[int]:
    """The released lessons that a set-up cell asks for, where the learner's own do not serve."""
    skipped = max((answer.on_reference for answer in work.answers.values()), default=0)
    borrowed = []
    for step in (step for step in reference.answers if step <= skipped):
        resting_on_it = [later for later in work.begun if step in built_on(later)]
        if step not in checked or any(checked[n].failing for n in [step, *resting_on_it]):
            borrowed.append(step)
    return borrowed


def _ways_on(work: Work, checked: dict[int, Loaded], reference: Work) -> list[str]:
    """The grader puts a released lesson in place of one that fails. The module must be told to."""
    ways: dict[int, str] = {}
    for step in sorted(work.begun):
        own = [earlier for earlier in built_on(step) if earlier not in work.borrowed]
        ways |= ways_on(own, reference, f"lesson {step}")
    failing = (n for n in ways if n not in checked or checked[n].failing)
    return list(dict.fromkeys(ways[step] for step in failing))


def _say_what_it_holds(work: Work, checked: dict[int, Loaded]) -> None:
    for step in sorted({*CORE, *work.begun}):
        if step in work.borrowed:
            print(f"Lesson {step} in it is the one that was released, and earns no points.")
        elif names := work.unwritten.get(step, STEPS[step].marks):
            print(f"Lesson {step} lacks {', '.join(names)}, so whatever needs that will not run.")
        elif failing := checked[step].failing:
            print(f"As in your notebooks, it does not pass task {', '.join(failing)}.")
