"""Before there is a class: make one, open one, or try the sample."""

from pathlib import Path

from minne_grader.classroom.actions.planning import PLANS, set_up
from minne_grader.classroom.layout import is_class_folder
from minne_grader.classroom.opening import open_class
from minne_grader.errors import Busy, UserError
from minne_grader.page.steps import Overview
from minne_grader.page.visit import Answer, Redirect, View, Visit

SAMPLE = "minne-demo"


def home(visit: Visit) -> Answer:
    if not visit.folder.facts.assignments_in_use:
        return visit.go("class")
    step = Overview(visit.folder, visit.boards).next
    return visit.go(step.screen, a=step.assignment)


def show(visit: Visit) -> Answer:
    desk = visit.desk
    folders = [desk.home, *sorted(desk.home.glob("[!.]*"))]
    classes = [folder for folder in folders if _is_class(folder)]
    is_to_be_made = desk.root and not is_class_folder(desk.root)
    suggested = desk.root if is_to_be_made else desk.home / "my-class"
    if is_class_folder(desk.home) and not is_to_be_made:
        suggested = desk.home.parent / "my-class"
    return View("start.html", {"classes": classes, "suggested": suggested})


def _is_class(folder: Path) -> bool:
    try:
        return is_class_folder(folder)
    except OSError:  # one that may not be read
        return False


def create(visit: Visit) -> Answer:
    root, plan = _folder(visit), visit.text("plan")
    if plan not in PLANS:
        raise UserError("Choose a plan.")
    if is_class_folder(root):
        raise UserError(f"{root} is a class already. Open it, or name another folder.")
    with open_class(root, create=True) as folder:
        set_up(folder, plan, None, None)
    _switch(visit, root)
    return visit.go("class", "The class is made. Give it your dates and your roster.")


def open_existing(visit: Visit) -> Answer:
    if not is_class_folder(root := _folder(visit)):
        raise UserError(f"{root} is no class folder.")
    _switch(visit, root)
    return Redirect(visit.url(""))


def sample(visit: Visit) -> Answer:
    desk = visit.desk
    _refuse_if_grading(visit)
    root = (desk.home.parent if is_class_folder(desk.home) else desk.home) / SAMPLE
    _switch(visit, root)
    if not is_class_folder(root):
        desk.start_job(["demo", "--out", str(root)], since=0)
    return Redirect(visit.url("hand-ins"))


def _folder(visit: Visit) -> Path:
    _refuse_if_grading(visit)
    if not visit.text("folder") or "\0" in visit.text("folder"):
        raise UserError("Name a folder for the class.")
    return (visit.desk.home / Path(visit.text("folder")).expanduser()).resolve()


def _refuse_if_grading(visit: Visit) -> None:
    if visit.desk.is_grading:
        raise Busy


def _switch(visit: Visit, root: Path) -> None:
    visit.desk.root, visit.desk.job = root, None


ACTIONS = {"create": create, "open": open_existing, "sample": sample}
