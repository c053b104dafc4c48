"""See how far the saved notebooks have come, and hand them in."""

import os
import zipfile
from pathlib import Path

from minne_lab.display import cards, overview
from minne_lab.notebooks.documents import is_export
from minne_lab.notebooks.files import HAND_IN_ZIP
from minne_lab.notebooks.progress import Progress, progress_of
from minne_lab.notebooks.saved import saved_files, saved_work
from minne_lab.notebooks.scope import scope_of
from minne_lab.notebooks.scratch import IN_BROWSER
from minne_lab.notebooks.work import ON_REFERENCE, Work, read_work
from minne_lab.notebooks.written import in_its_place
from minne_lab.steps import QUESTIONS, Task, built_on

KEEP_A_COPY = "Your work lives in this browser only, so keep the zip as your copy."


def progress(assignment: str | None = None) -> None:
    """Run every check on the notebooks as they are saved in this folder.

    In a class with several assignments it counts the current one, or the one that you name.
    """
    if (scope := scope_of(assignment)) and (work := saved_work()):
        standing = progress_of(work, scope)
        cards.present(overview.as_text(standing), overview.as_card(standing))


def hand_in(assignment: str | None = None) -> None:
    """Check the saved notebooks as the grader will read them, and pack them into one zip."""
    if "NBGRADER_EXECUTION" in os.environ:
        print("hand_in() writes nothing while nbgrader runs the notebook.")
        return
    if not (scope := scope_of(assignment)) or not (work := saved_work()):
        return
    standing = progress_of(work, scope)
    packed = _write_zip(work)
    lines = [f"Wrote {HAND_IN_ZIP} with {len(packed)} files."]
    lines += ["It holds what was saved: after another change, save and run this again."]
    if IN_BROWSER:
        lines.append(KEEP_A_COPY)
    lessons = {None, *scope.lessons, *work.answers}
    if scope.assignment:
        beneath = {n for step in scope.lessons for n in built_on(step)}
        lessons = {None, *scope.lessons, *(beneath - scope.released.answers.keys())}
    # The card above says what the reference earns.
    remarks = [one for one in work.remarks if one.step in lessons and one.text != ON_REFERENCE]
    as_sent = read_work(packed).remarks
    lines += [
        f"The grader will note: {one}" if one in as_sent else f"In this folder: {one}"
        for one in remarks
    ]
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


def to_hand_in(work: Work, files: dict[str, bytes]) -> dict[str, bytes]:
    used = {answer.code.document.name for answer in work.answers.values()}
    used |= {passage.file for task in QUESTIONS.values() for passage in in_its_place(work, task)}
    used |= {name for name in work.beside.used if name in files and not is_export(files[name])}
    return {name: files[name] for name in sorted(used)}


def _write_zip(work: Work) -> dict[str, bytes]:
    files = to_hand_in(work, saved_files(Path()))
    with zipfile.ZipFile(HAND_IN_ZIP, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return files


def _verdict(standing: Progress) -> str:
    if ids := ", ".join(standing.unsaved):
        return f"Do not hand it in yet: it lacks your work on {ids}. Save, and run this again."
    lacking = ", ".join(_name_of(mark.task) for mark in standing.lacking)
    if (assignment := standing.scope.assignment) is None:
        if lacking:
            return f"Not done in it: {lacking}. Is any of that due? If not, hand it in."
        return "Hand that in."
    if lacking:
        return (
            f"Not done in it: {lacking}. Finish that, or hand it in for {assignment.name} as it is."
        )
    return f"Hand that in for {assignment.name}."


def _name_of(task: Task) -> str:
    return "the written answer" if task.by_hand and len(QUESTIONS) == 1 else task.id
