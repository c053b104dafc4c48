"""Make the filled-in notebooks: the lessons with the solution's source in place of its imports."""

import ast
import json
from typing import Any

from minne_grader import kit
from minne_lab.reading.documents import NOTEBOOK_FORMAT
from minne_lab.reading.statements import Statement, statements_in
from minne_lab.steps import STEPS, TASKS, WRITTEN, Step

Notebook = dict[str, Any]


def filled_files() -> dict[str, bytes]:
    return {f"{step.notebook}.ipynb": to_bytes(filled_notebook(step)) for step in STEPS.values()}


def to_bytes(notebook: Notebook) -> bytes:
    return (json.dumps(notebook, indent=1, ensure_ascii=False) + "\n").encode()


def filled_notebook(step: Step) -> Notebook:
    notebook: Notebook = json.loads((kit.COURSE / f"{step.notebook}.ipynb").read_bytes())
    notebook["metadata"]["minne"] = {"format": NOTEBOOK_FORMAT, "step": step.number}
    cells = notebook["cells"]
    for cell in cells:
        cell["source"] = "".join(cell["source"])
    answers = [_imported(cell)[1] for cell in cells if "answer" in _tags(cell)]
    placed = {name for names in answers for name in names}
    for cell in cells:
        tags = _tags(cell)
        if "answer" in tags:
            cell["source"] = _answer(*_imported(cell), placed)
        elif "given" in tags:
            cell["source"] = _imported(cell)[0].strip()
        elif "setup" in tags:
            (name,) = _imported(cell)[1]
            cell["source"] = (
                f"from minne_lab import build_on\n\n{name} = build_on({step.builds_on})"
            )
        if metadata := nbgrader_metadata(cell["id"]):
            cell["metadata"]["nbgrader"] = metadata
    return notebook


def nbgrader_metadata(cell_id: str, points: float | None = None) -> dict[str, Any] | None:
    """What nbgrader needs to know of an answer cell, a task's check cell or the written answer."""
    task = next((t for t in (*TASKS.values(), WRITTEN) if t.cell_id == cell_id), None)
    if task is None and not cell_id.startswith("answer-"):
        return None
    solution = task in (None, WRITTEN)
    metadata = {"grade_id": cell_id, "schema_version": 3, "task": False}
    metadata |= {"grade": task is not None, "solution": solution, "locked": not solution}
    if task:
        metadata["points"] = task.points if points is None else points
    return metadata


def _tags(cell: dict[str, Any]) -> list[str]:
    return list(cell["metadata"].get("tags", []))


def _imported(cell: dict[str, Any]) -> tuple[str, list[str]]:
    """The source of the module that a cell imports from, and the names that it binds."""
    (node,) = ast.parse(cell["source"]).body
    if not isinstance(node, ast.ImportFrom) or not (node.module or "").startswith("minne."):
        raise ValueError(f"cell {cell['id']} must be one import from a module of minne")
    path = kit.SOLUTION / f"{(node.module or '').removeprefix('minne.')}.py"
    return path.read_text(encoding="utf-8"), [alias.asname or alias.name for alias in node.names]


def _answer(module: str, names: list[str], placed: set[str]) -> str:
    """The named definitions, with what they need that no other cell brings."""
    statements = [s for s in statements_in(module, False) if not s.source.startswith("from minne")]
    chosen: list[Statement] = []
    wanted = set(names)
    while new := [s for s in statements if s.binds & wanted and s not in chosen]:
        chosen += new
        wanted |= {name for s in new for name in s.reads | s.reads_later} - placed
    chosen.sort(key=lambda statement: statement.line)
    opening = "\n".join(s.source for s in chosen if not s.is_definition)
    return "\n\n\n".join([opening, *(s.source for s in chosen if s.is_definition)]).strip()
