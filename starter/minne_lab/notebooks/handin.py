"""See how far the saved notebooks have come, and hand them in."""

import os
import zipfile
from pathlib import Path

from minne_lab.display import cards, overview
from minne_lab.notebooks.documents import TooLarge
from minne_lab.notebooks.exporting import HEADER, packages_for
from minne_lab.notebooks.files import HAND_IN_ZIP
from minne_lab.notebooks.problems import problems_in
from minne_lab.notebooks.progress import Progress, progress_of
from minne_lab.notebooks.reader import Loaded, Reader
from minne_lab.notebooks.reference import released
from minne_lab.notebooks.saved import saved_files
from minne_lab.notebooks.scratch import IN_BROWSER
from minne_lab.notebooks.trimming import trimmed
from minne_lab.notebooks.work import Work, read_work
from minne_lab.notebooks.written import in_its_place
from minne_lab.steps import CHECKS, CORE, STEPS, TASKS, built_on

KEEP_A_COPY = "Your work lives in this browser only, so keep the zip as your copy."


def progress() -> None:
    """Run every check on the notebooks as they are saved in this folder."""
    if work := saved_work():
        standing = progress_of(work)
        cards.present(overview.as_text(standing), overview.as_card(standing))


def hand_in() -> None:
    """Check the saved notebooks as the grader will read them, and pack them into one zip."""
    if "NBGRADER_EXECUTION" in os.environ:
        print("hand_in() writes nothing while nbgrader runs the notebook.")
        return
    if not (work := saved_work()):
        return
    standing = progress_of(work)
    lines = [f"Wrote {HAND_IN_ZIP} with {_write_zip(work)} files."]
    lines += ["It holds what was saved: after another change, save and run this again."]
    if IN_BROWSER:
        lines.append(KEEP_A_COPY)
    lessons = {None, *(lesson.step.number for lesson in standing.counted), *work.answers}
    lines += [f"The grader will note: {one}" for one in work.remarks if one.step in lessons]
    verdict = _verdict(standing)
    # Jupyter resolves the link to the file. A data: link would be saved, and go out of date.
    link = f'<a href="{HAND_IN_ZIP}" download="{HAND_IN_ZIP}">Download {HAND_IN_ZIP}</a>'
    box = cards.card(
        cards.AMBER if standing.unsaved or standing.lacking else cards.GREEN,
        cards.headline(cards.bold(verdict)),
        cards.row(f'<b style="font-size:18px">{link}</b>'),
        cards.prose(*lines, "You can also right-click the zip in the file list, and download it."),
    )
    text = "\n".join([overview.as_text(standing), "", *lines, verdict])
    cards.present(text, overview.as_card(standing, is_folded=True) + cards.row(box))


def export(path: str = "memory.py") -> None:
    """Write the saved answers as one module, which can be imported or handed in."""
    if not (work := saved_work()):
        return
    if Path(path).is_dir() or (Path(path).exists() and not _is_export(Path(path).read_bytes())):
        print(f'{path} is a file of your own, so it was left alone. Try export("my_memory.py").')
        return
    reference, reader = released(), Reader()
    skipped = max(answer.on_reference for answer in work.answers.values())
    work = work.based_on(reference, [step for step in reference.answers if step <= skipped])
    with reader.apart(work.beside.files):
        work, checked = reader.check(work, work.answers, {})
    if obstacles := _obstacles(work, checked):
        print("\n".join([f"{path} was not written. Mend this first:", *obstacles]))
        return
    verdicts = [verdict for lesson in checked.values() for verdict in lesson.verdicts.values()]
    goal = {name for verdict in verdicts for name in verdict.held}
    module = trimmed(work, goal, reader)
    if module.error is not None:
        print(f"{path} was not written, since it could not be imported: {module.error!r}")
        return
    Path(path).write_text(module.text, encoding="utf-8")
    print(f"Wrote {path}. Use it with: from {Path(path).stem} import Memory")
    if lost := dict.fromkeys(check.task for check in CHECKS if check.name in goal - module.held):
        print(
            f"Task {', '.join(lost)} does worse in it than at its check. Look for a later cell "
            "that changes that code, or for a magic that the code needs."
        )
    for step in sorted({*CORE, *work.begun}):
        if names := work.unwritten.get(step, STEPS[step].marks):
            print(f"Lesson {step} lacks {', '.join(names)}, so whatever needs that will not run.")
    packages = " ".join(packages_for(module.text, work))
    print(f"It needs: pip install {packages}" if packages else "It needs no package.")
    if own := [name for name in work.beside.used if name != path and name not in reader.written]:
        print(f"Keep it beside what it imports of {', '.join(own)}.")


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


def _is_export(data: bytes) -> bool:
    return data.startswith(HEADER.partition(",")[0].encode())


def to_hand_in(work: Work, files: dict[str, bytes]) -> dict[str, bytes]:
    used = {answer.code.document.name for answer in work.answers.values()}
    used |= {passage.file for passage in in_its_place(work)}
    used |= {name for name in work.beside.used if name in files and not _is_export(files[name])}
    return {name: files[name] for name in sorted(used)}


def _write_zip(work: Work) -> int:
    files = to_hand_in(work, saved_files(Path()))
    with zipfile.ZipFile(HAND_IN_ZIP, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return len(files)


def _verdict(standing: Progress) -> str:
    if ids := ", ".join(standing.unsaved):
        return f"Do not hand it in yet: it lacks your work on {ids}. Save, and run this again."
    lacking = ["the written answer" if m.task.by_hand else m.task.id for m in standing.lacking]
    if lacking:
        return f"Not done in it: {', '.join(lacking)}. Is any of that due? If not, hand it in."
    return "Hand that in."
