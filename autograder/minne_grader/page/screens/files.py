"""Files to look at or to save: starters, reports, feedback, orals and exports."""

from pathlib import Path

from minne_grader import kit
from minne_grader.classroom import handout
from minne_grader.classroom.actions.examining import prepare
from minne_grader.classroom.views.publishing import publish
from minne_grader.errors import UserError
from minne_grader.page.visit import Answer, File, Visit
from minne_grader.reports.pages import viva_pages

STATIC = Path(__file__).parents[1] / "static"
TO_SAVE = "application/octet-stream"


def of_class(visit: Visit) -> Answer:
    folder, what = visit.folder, visit.text("what")
    publish(folder)  # someone may have deleted it
    if what == "feedback":
        return File((folder.root / visit.board.described[visit.person()].feedback).read_bytes())
    if what == "report":
        return File((folder.root / folder.home / "report.html").read_bytes())
    names = {"table": f"{folder.home}grades.csv"}
    if not folder.is_at_term:
        names["starter"] = handout.starter_name(folder.assignment)
        names["notice"] = handout.notice_name(folder.assignment)
    if what not in names:
        raise UserError("The class has no such file.")
    path = folder.root / names[what]
    return File(path.read_bytes(), TO_SAVE, path.name)


def oral(visit: Visit) -> Answer:
    folder = visit.folder
    if folder.is_at_term:
        folder.select(folder.latest_in_use)
    board, asked = visit.board, visit.fields.get("person", [])
    chosen = [row for person, row in board.described.items() if str(person) in asked]
    if not chosen:
        raise UserError("Tick the students whose orals you want.")
    made, left_out = prepare(folder, board, chosen)
    if not made:
        raise UserError(*left_out)
    return File(viva_pages(made, is_key=bool(visit.text("key")), folder=str(folder.root)))


def kept(visit: Visit) -> Answer:
    path = visit.desk.file(visit.text("file"))
    return File(path.read_bytes(), TO_SAVE, path.name)


def style(visit: Visit) -> Answer:
    shared = (kit.PACKAGE / "reports" / "templates" / "base.css").read_bytes()
    return File(shared + (STATIC / "page.css").read_bytes(), "text/css; charset=utf-8")


def script(visit: Visit) -> Answer:
    return File((STATIC / "page.js").read_bytes(), "text/javascript; charset=utf-8")
