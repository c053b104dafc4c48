"""Make nbgrader's gradebook, and keep a cell in it for each task of the course."""

import json
from pathlib import Path
from typing import Any
from unittest import mock

import nbformat
from alembic.script import ScriptDirectory
from nbgrader import api
from nbgrader.dbutil import ALEMBIC_DIR
from nbgrader.utils import is_grade, is_solution
from sqlalchemy import URL, Engine, event

from minne_grader import kit
from minne_grader.classroom.folder import ClassFolder
from minne_lab.steps import ALL_TASKS, STEPS

TASK_OF_CELL = {task.cell_id: id for id, task in ALL_TASKS.items()}


def open_gradebook(folder: ClassFolder, path: Path | None = None) -> Any:
    url = URL.create("sqlite", database=str(path or folder.gradebook))
    return api.Gradebook(url, folder.settings.course)


def create_if_missing(folder: ClassFolder) -> None:
    if folder.gradebook.exists():
        return
    draft = folder.own / "gradebook.part"
    draft.unlink(missing_ok=True)

    def hurry(connection: Any, _: Any) -> None:
        connection.execute("PRAGMA synchronous = OFF")  # a draft that is cut off is thrown away

    event.listen(Engine, "connect", hurry)
    try:
        # nbgrader would ask `alembic` on PATH, which takes seconds and needs an active environment.
        head = ScriptDirectory(ALEMBIC_DIR).get_current_head
        with (
            mock.patch.object(api, "get_alembic_version", head),
            open_gradebook(folder, draft) as book,
        ):
            book.add_assignment(kit.ASSIGNMENT, duedate=folder.state.due_in_gradebook or None)
            add_cells(book)
    finally:
        event.remove(Engine, "connect", hurry)
    draft.replace(folder.gradebook)


def add_cells(book: Any) -> None:
    """nbgrader's own SaveCells refuses a new cell once there are submissions."""
    notebooks = book.find_assignment(kit.ASSIGNMENT).notebooks
    known = {(notebook.name, cell.name) for notebook in notebooks for cell in notebook.grade_cells}
    for name in {
        STEPS[t.step].notebook
        for t in ALL_TASKS.values()
        if (STEPS[t.step].notebook, t.cell_id) not in known
    }:
        lesson = nbformat.v4.reads((kit.STARTER / f"{name}.ipynb").read_bytes())
        book.update_or_create_notebook(
            name, kit.ASSIGNMENT, kernelspec=json.dumps(lesson.metadata.kernelspec)
        )
        for cell in (cell for cell in lesson.cells if "nbgrader" in cell.metadata):
            own, kind = cell.metadata.nbgrader, cell.cell_type
            place = own.grade_id, name, kit.ASSIGNMENT
            if is_grade(cell):
                book.update_or_create_grade_cell(*place, max_score=own.points, cell_type=kind)
            if is_solution(cell):
                book.update_or_create_solution_cell(*place)
            content = {"source": cell.source, "checksum": own.checksum, "locked": own.locked}
            book.update_or_create_source_cell(*place, cell_type=kind, **content)
