"""Return: see each cell that will change and who waits, and then download the files."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from minne_grader.classroom.actions.exporting import export_feedback, export_marks, filled_name
from minne_grader.classroom.actions.looking import look
from minne_grader.classroom.actions.trying import tried
from minne_grader.classroom.views.publishing import describe
from minne_grader.disk import digest
from minne_grader.errors import UserError
from minne_grader.lms.gradebook_formats import Sheet, read_sheet
from minne_grader.page.visit import Answer, View, Visit
from minne_grader.reports.terminal import late_lines


@dataclass
class Outcome:
    notes: list[str] = field(default_factory=list)
    cells: list[tuple[str, str, str, str]] = field(default_factory=list)  # whose, column, old, new
    files: dict[str, str] = field(default_factory=dict)  # the names, by token


def show(visit: Visit, preview: dict[str, Any] | None = None) -> Answer:
    desk, kept = visit.desk, visit.text("kept_gradebook")
    ready = {
        token: desk.files[token].name
        for token in visit.text("files").split()
        if token in desk.files
    }
    values = {"preview": preview, "ready": ready, "columns": _columns(desk.files.get(kept))}
    return View("return.html", values | {"kept": desk.files.get(kept)})


def _columns(gradebook: Path | None) -> list[str]:
    try:
        sheet = read_sheet(gradebook.read_bytes())[1] if gradebook else None
    except UserError:
        return []
    return [sheet.header[column.index] for column in sheet.nameable] if sheet else []


def export(visit: Visit) -> Answer:
    folder, gradebook = visit.folder, visit.upload("gradebook")
    if not (gradebook or visit.text("feedback")):
        raise UserError("Choose your LMS's gradebook, or ask for the feedback alone.")
    sheet = read_sheet(gradebook.read_bytes())[1] if gradebook else None
    outcome, changes = tried(folder, lambda: _export(visit, gradebook, sheet, is_final=False))
    folder.news.clear()
    stamp = digest({}, outcome.notes, outcome.cells, changes)
    if visit.text("confirmed") != stamp:
        preview = {"outcome": outcome, "changes": changes, "stamp": stamp}
        visit.boards = describe(folder)
        return show(visit, preview | {"is_again": bool(visit.text("confirmed"))})
    outcome = _export(visit, gradebook, sheet, is_final=True)
    return visit.go("return", files=" ".join(outcome.files))


def _export(visit: Visit, gradebook: Path | None, sheet: Sheet | None, is_final: bool) -> Outcome:
    folder, provisional = visit.folder, bool(visit.text("provisional"))
    board = look(folder, sheet)
    outcome = Outcome([*folder.news, *late_lines(board.rows)])
    if gradebook and sheet:
        token, out = visit.desk.new_file(filled_name(gradebook, sheet).name)
        try:
            for line in export_marks(
                folder, board, gradebook.read_bytes(), out, provisional, **_choices(visit)
            ):
                outcome.notes.append(line.replace(str(out), out.name))
        except UserError as error:
            raise UserError(*outcome.notes, *error.args) from None
        outcome.files[token], outcome.cells = out.name, _changed_cells(sheet, out)
    if visit.text("feedback"):
        token, out = visit.desk.new_file(
            f"feedback-{folder.assignment.name}.zip" if folder.has_several else "feedback.zip"
        )
        try:
            for line in export_feedback(folder, board, sheet, out, provisional):
                outcome.notes.append(line.replace(str(out), out.name))
            outcome.files[token] = out.name
        except UserError as error:
            if not outcome.files:
                raise UserError(*outcome.notes, *error.args) from None
            outcome.notes.append(str(error))
    for token in () if is_final else outcome.files:  # nothing leaves the class before it is noted
        visit.desk.files.pop(token).unlink()
    return outcome


def _choices(visit: Visit) -> dict[str, Any]:
    """An empty field leaves the choice as it was at the last export to that column."""
    words = visit.text("fail_as"), visit.text("pass_as")
    if any(words) and not all(words):
        raise UserError("Fill in both “For passed” and “For not passed”.")
    out_of = visit.number("out_of")
    if out_of is not None and out_of <= 0:
        raise UserError("The column's maximum must be above 0.")
    return {
        "column": visit.text("column") or None,
        "scale": {"yes": True, "no": False}.get(visit.text("scale")),
        "out_of": out_of,
        "form": visit.text("form") if visit.text("form") in ("points", "passed") else None,
        "words": words if all(words) else None,
    }


def _changed_cells(before: Sheet, filled: Path) -> list[tuple[str, str, str, str]]:
    after = read_sheet(filled.read_bytes())[1]
    places = {before.header[column.index]: column.index for column in before.nameable}
    cells = []
    for person, old_row, new_row in zip(before.people, before.rows, after.rows, strict=True):
        for column in after.nameable:
            old, new = old_row[places[after.header[column.index]]], new_row[column.index]
            if old != new:
                cells.append(
                    (person.name or next(iter(person.ids.values())), column.title, old, new)
                )
    return cells


ACTIONS = {"export": export}
