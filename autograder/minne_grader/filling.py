"""Make the filled-in notebooks: the lessons with the solution's source in place of its imports."""

import ast
import json
import re
from collections.abc import Collection, Mapping
from functools import cache
from typing import Any

import minne_lab
from minne_grader import kit
from minne_lab.display.language import in_markdown
from minne_lab.notebooks.documents import NOTEBOOK_FORMAT
from minne_lab.notebooks.statements import Statement, statements_in
from minne_lab.notebooks.work import Work, read_work
from minne_lab.notebooks.written import QUESTION_OF_CELL
from minne_lab.steps import ALL_TASKS, CORE, QUESTIONS, STEPS, Step, tasks_of
from minne_lab.tasks import CourseError

Notebook = dict[str, Any]
Points = Mapping[str, float]  # by task
TASK_HEADING = re.compile(r"(?m)^#+ Task (\d+\.\w+).*")
USUAL_POINTS = {id: task.points for id, task in ALL_TASKS.items()}


def filled_files(
    points: Points = USUAL_POINTS, for_starter: bool = False, steps: Collection[int] = CORE
) -> dict[str, bytes]:
    return {
        f"{step.notebook}.ipynb": to_bytes(filled_notebook(step, points, for_starter))
        for step in STEPS.values()
        if step.number in steps
    }


def to_bytes(notebook: Notebook) -> bytes:
    return (json.dumps(notebook, indent=1, ensure_ascii=False) + "\n").encode()


def filled_notebook(
    step: Step, points: Points = USUAL_POINTS, for_starter: bool = False
) -> Notebook:
    notebook: Notebook = json.loads((kit.COURSE / f"{step.notebook}.ipynb").read_bytes())
    notebook["metadata"]["minne"] = {"format": NOTEBOOK_FORMAT, "step": step.number}
    cells = notebook["cells"]
    heading = ""
    for cell in cells:
        cell["source"] = "".join(cell["source"])
        # Jupyter cannot edit a cell's id, so a cell that a teacher added gets its own here.
        if found := re.fullmatch(r'check\("(\d+)\.(\w+)"\)', cell["source"].strip()):
            cell["id"] = f"task-{found[1]}-{found[2]}"
        elif "answer" in _tags(cell):
            cell["id"] = f"answer-{_imported(cell)[1][0].lower()}"
        elif "written" in _tags(cell):
            cell["id"] = f"task-{heading.replace('.', '-')}"
        elif cell["cell_type"] == "markdown" and (ids := TASK_HEADING.findall(cell["source"])):
            heading = ids[-1]
    answers = [_imported(cell)[1] for cell in cells if "answer" in _tags(cell)]
    placed = {name for names in answers for name in names}
    if for_starter:  # the reference needs a stretch task's helper early, and the learner does not
        placed |= {name for task in tasks_of(step.number) for name in task.helpers}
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
        elif cell["cell_type"] == "markdown":
            cell["source"] = _with_points(cell["source"], points)
            if cell["id"] not in QUESTION_OF_CELL:
                cell["source"] = in_markdown(cell["source"])
        else:
            cell["source"] = _with_imports(cell["source"])
        task = next((id for id, task in ALL_TASKS.items() if task.cell_id == cell["id"]), "")
        if metadata := nbgrader_metadata(cell["id"], points.get(task)):
            cell["metadata"]["nbgrader"] = metadata
    title, _, rest = cells[0]["source"].partition("\n")
    cells[0]["source"] = f"{title}\n\n**{step.minutes} minutes · {worth(step, points)}**\n{rest}"
    return notebook


@cache
def reference_work() -> Work:
    return read_work(filled_files(steps=STEPS))


def without_markers(source: str) -> str:
    return re.sub(r" *### (BEGIN|END) SOLUTION\n?", "", source)


def worth(step: Step, points: Points) -> str:
    """As in "18 points, and 2 for a stretch task"."""
    tasks = tasks_of(step.number)
    parts = [f"{sum(points[task.id] for task in tasks if not task.stretch):g} points"]
    extra = [t for t in (*tasks, *QUESTIONS.values()) if t.step == step.number and points[t.id]]
    parts += [f"{points[task.id]:g} for a stretch task" for task in extra if task.stretch]
    parts += [f"{points[task.id]:g} for a written answer" for task in extra if task.by_hand]
    return ", and ".join(parts)


def _with_imports(source: str) -> str:
    """So that the cell can say what to do, even if it is the first to run after a restart."""
    used = [n for n in (*minne_lab.__all__, "pictures") if re.search(rf"(?m)^(# )?{n}[(.]", source)]
    if missing := [name for name in used if not re.search(rf"import .*\b{name}\b", source)]:
        return f"from minne_lab import {', '.join(missing)}\n\n{source}"
    return source


def _with_points(prose: str, points: Points) -> str:
    def with_line(heading: re.Match[str]) -> str:
        if (most := points.get(heading[1])) is None:
            return heading[0]
        line = f"{most:g} point{'s' * (most != 1)}" if most else "Not graded in this class"
        return f"{heading[0]}\n\n*{line}*"

    return TASK_HEADING.sub(with_line, prose)


def nbgrader_metadata(cell_id: str, points: float | None = None) -> dict[str, Any] | None:
    """What nbgrader needs to know of an answer cell, a task's check cell or a written answer."""
    task = next((t for t in ALL_TASKS.values() if t.cell_id == cell_id), None)
    if task is None and not cell_id.startswith("answer-"):
        return None
    solution = task is None or task.by_hand
    metadata = {"grade_id": cell_id, "schema_version": 3, "task": False}
    metadata |= {"grade": task is not None, "solution": solution, "locked": not solution}
    if task:
        metadata["points"] = task.points if points is None else points
    return metadata


def _tags(cell: dict[str, Any]) -> list[str]:
    return list(cell["metadata"].get("tags", []))


def _imported(cell: dict[str, Any]) -> tuple[str, list[str]]:
    """The source of the module that a cell imports from, and the names that it binds."""
    found = re.fullmatch(r"from minne\.(\w+) import [^\n;]+", cell["source"].strip())
    if not found or not (path := kit.SOLUTION / f"{found[1]}.py").is_file():
        raise CourseError(
            f"course/: make cell {cell['id']} one import from a file of solution/minne."
        )
    node: Any = ast.parse(found[0]).body[0]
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
