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
from minne_lab.steps import ALL_TASKS, STEPS


def open_gradebook(path: Path, course: str) -> Any:
    return api.Gradebook(URL.create("sqlite", database=str(path)), course)


def create_if_missing(path: Path, draft: Path, course: str) -> None:
    if path.exists():
        return
    draft.unlink(missing_ok=True)

    def hurry(connection: Any, _: Any) -> None:
        connection.execute("PRAGMA synchronous = OFF")  # a draft that is cut off is thrown away

    event.listen(Engine, "connect", hurry)
    try:
        # nbgrader would ask `alembic` on PATH, which takes seconds and needs an active environment.
        head = ScriptDirectory(ALEMBIC_DIR).get_current_head
        with mock.patch.object(api, "get_alembic_version", head), open_gradebook(draft, course):
            pass
    finally:
        event.remove(Engine, "connect", hurry)
    draft.replace(path)


def add_cells(book: Any, assignment: str) -> None:
    """nbgrader's own SaveCells refuses a new cell once there are submissions."""
    notebooks = book.update_or_create_assignment(assignment).notebooks
    known = {(notebook.name, cell.name) for notebook in notebooks for cell in notebook.grade_cells}
    for name in {
        STEPS[t.step].notebook
        for t in ALL_TASKS.values()
        if (STEPS[t.step].notebook, t.cell_id) not in known
    }:
        lesson = nbformat.v4.reads((kit.STARTER / f"{name}.ipynb").read_bytes())
        book.update_or_create_notebook(
            name, assignment, kernelspec=json.dumps(lesson.metadata.kernelspec)
        )
        for cell in (cell for cell in lesson.cells if "nbgrader" in cell.metadata):
            own, kind = cell.metadata.nbgrader, cell.cell_type
            place = own.grade_id, name, assignment
            if is_grade(cell):
                book.update_or_create_grade_cell(*place, max_score=own.points, cell_type=kind)
            if is_solution(cell):
                book.update_or_create_solution_cell(*place)
            content = {"source": cell.source, "checksum": own.checksum, "locked": own.locked}
            book.update_or_create_source_cell(*place, cell_type=kind, **content)
