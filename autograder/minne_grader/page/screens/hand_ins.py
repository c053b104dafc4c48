"""Hand-ins: take a download, grade beside the server, and show what changed."""

import json

from minne_grader.classroom.actions import numbering, reviewing
from minne_grader.classroom.actions.downloads import Download, opened_download
from minne_grader.classroom.actions.importing import worksheet_in
from minne_grader.classroom.actions.trying import tried
from minne_grader.classroom.standing.decisions import latest_download
from minne_grader.classroom.views.history import changes_since
from minne_grader.classroom.views.remarks import if_nobody_scores
from minne_grader.classroom.views.tables import unassigned_in
from minne_grader.errors import UserError
from minne_grader.page.visit import Answer, Asking, File, Redirect, View, Visit
from minne_grader.submissions.source import ONE_STUDENT


def show(visit: Visit) -> Answer:
    folder, job = visit.folder, visit.desk.job
    if folder.is_at_term:
        folder.select(folder.latest_in_use)
    if job and job.assignment not in (None, folder.assignment.name):
        job = None
    outdated = {
        code
        for board in visit.boards.values()
        for one in board.listed
        for code in one.work.outdated
    }
    values = {
        "job": job,
        "changes": changes_since(folder, job.since, with_first=False) if job else [],
        "latest_download": latest_download(folder.facts, folder.assignment.name),
        "warnings": list(if_nobody_scores(folder)),
        "is_outdated": bool(outdated),
        # New rules may change many marks, and new work only its own.
        "needs_preview": bool(outdated - {"new", "work"}) and not (job and job.is_dry_run),
        "unassigned": [pair for files in unassigned_in(folder).values() for pair in files],
    }
    return View("hand-ins.html", values)


def upload(visit: Visit) -> Answer:
    folder, path = visit.folder, visit.required_upload("download")
    folder.require_one("that is for")
    arguments = [str(path), "--out", str(folder.root), "--assignment", folder.assignment.name]
    if worksheet := visit.upload("worksheet"):
        numbering.rows_of(folder, worksheet_in(worksheet))
        arguments += ["--times", str(worksheet)]
    patterns = tuple(filter(None, visit.text("patterns").split("\n")))
    try:
        with opened_download(Download(path, None, patterns), folder) as source:
            is_one_students = source.download.kind == ONE_STUDENT
    except UserError as error:
        if choices := getattr(error, "choices", None):
            raise Asking(View("reading.html", {"choices": choices})) from None
        raise
    if is_one_students:
        raise UserError(
            f"{path.name} is one student's work, and does not say whose. Open that student under "
            "Students, and give it there."
        )
    return grade(visit, [*arguments, *(f"--students={pattern}" for pattern in patterns)])


def undo_download(visit: Visit) -> Answer:
    folder = visit.folder
    visit.require_current(str(latest_download(folder.facts, folder.assignment.name)))
    _, changes = tried(folder, lambda: reviewing.undo_download(folder))
    folder.news.clear()
    visit.confirm("Take back the latest download?", "Take it back", changes)
    reviewing.undo_download(folder)
    visit.desk.job = None
    return visit.go("hand-ins")


def grade_changed(visit: Visit) -> Answer:
    return grade(visit, [str(visit.folder.root)])


def dry_run(visit: Visit) -> Answer:
    return grade(visit, [str(visit.folder.root), "--dry-run"])


def grade(visit: Visit, arguments: list[str]) -> Redirect:
    """The run starts when this request has let go of the class."""
    if visit.text("unconfined"):
        arguments = [*arguments, "--unconfined"]
    visit.to_run = ["grade", *arguments]
    return visit.go("hand-ins")


def progress(visit: Visit) -> Answer:
    job = visit.desk.job
    done, total = job.progress if job else (0, 0)
    state = {"running": visit.desk.is_grading, "done": done, "total": total}
    return File(json.dumps(state).encode(), "application/json")


def stop(visit: Visit) -> Answer:
    if visit.desk.job:
        visit.desk.job.stop()
    return Redirect(visit.url("hand-ins", a=visit.text("a") or None))


ACTIONS = {"upload": upload, "grade": grade_changed, "dry-run": dry_run, "undo": undo_download}
