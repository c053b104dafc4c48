"""Tell whether the learner has checked code that their saved notebook lacks."""

import ast
import warnings
from pathlib import Path

from minne_lab.checking.runner import LAST_CHECKED
from minne_lab.notebooks.cells import Placed
from minne_lab.notebooks.documents import Cell, Document
from minne_lab.notebooks.mentions import with_what_they_mention
from minne_lab.notebooks.statements import PARSE_ERRORS, statements_in
from minne_lab.notebooks.work import Work
from minne_lab.steps import TASKS


def unsaved_tasks(work: Work) -> list[str]:
    """Those whose check ran on code that the file lacks. A save after the check settles it."""
    notebooks = [document for document in work.documents if not document.is_script]
    unsaved = []
    for id, last in sorted(LAST_CHECKED.items()) if notebooks else ():
        notebook = _where_they_ran(last.cells, notebooks)
        if Path(notebook.name).stat().st_mtime >= last.at:
            continue
        saved = {s.shape for cell in notebook.cells for s in statements_in(cell.source, False)}
        if any(placed.statement.shape not in saved for placed in _code_of(id, last.cells)):
            unsaved.append(id)
    return unsaved


def _where_they_ran(cells: list[str], notebooks: list[Document]) -> Document:
    """A kernel does not know its notebook. Of two copies, it is the one that was saved last."""
    ran = {cell.strip() for cell in cells}

    def likeness(notebook: Document) -> tuple[int, float]:
        shared = ran & {cell.source.strip() for cell in notebook.cells}
        return len(shared), Path(notebook.name).stat().st_mtime

    return max(notebooks, key=likeness)


def _code_of(task: str, cells: list[str]) -> list[Placed]:
    """The newest definition of each name that the task uses. A learner runs many drafts."""
    cells = list(filter(_could_run, cells))
    ran = [Placed(s, Cell(0, "code", cell)) for cell in cells for s in statements_in(cell, False)]
    newest = {name: placed for placed in ran for name in placed.statement.binds}
    names = [name.partition(".")[0] for name in TASKS[task].names.split()]
    return with_what_they_mention(list(newest.values()), [], names)


def _could_run(cell: str) -> bool:
    """The kernel's history is plain Python already, and holds the cells that it refused too."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            ast.parse(cell)
    except PARSE_ERRORS:
        return False
    return True
