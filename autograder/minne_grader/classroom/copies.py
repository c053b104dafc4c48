"""The repaired notebooks that nbgrader sees: the code that was graded, and a cell for each task."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

from minne_grader import kit
from minne_grader.authoring.filling import Notebook, nbgrader_metadata
from minne_grader.disk import digest, write_file
from minne_grader.engine.model import Files, Result, Rules
from minne_grader.engine.written import as_markdown
from minne_grader.reports.markdown import as_text, rendered
from minne_grader.reports.wording import failure_lines
from minne_lab.reading.documents import NOTEBOOK_FORMAT
from minne_lab.reading.lessons import POINTS_LINE
from minne_lab.reading.work import Work
from minne_lab.steps import STEPS, WRITTEN, Step, tasks_of

SEAL = ".minne-copy"
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def copies(work: Work, result: Result, rules: Rules) -> tuple[Files, Files]:
    """The files for submitted/ and for autograded/."""

    def notebooks(graded: bool) -> Files:
        return {
            f"{step.notebook}.ipynb": json.dumps(
                notebook(step, work, result, rules, graded)
            ).encode()
            for step in STEPS.values()
        }

    modules = {name: source.encode("utf-8", "replace") for name, source in work.modules.items()}
    return notebooks(False) | modules, notebooks(True)


def notebook(step: Step, work: Work, result: Result, rules: Rules, graded: bool) -> Notebook:
    cells = []
    statements = work.answers[step.number].statements if step.number in work.answers else []
    for number, (_, group) in enumerate(groupby(statements, key=lambda placed: placed.cell.number)):
        source = "\n\n\n".join(placed.statement.source.rstrip() for placed in group)
        cells.append(_cell(f"answer-{number}", source))
    for task in tasks_of(step.number):
        cells.append(_cell(task.cell_id, f'check("{task.id}")', rules.worth(task.id)))
        if graded:
            cells[-1]["outputs"] = _outputs(task.id, result, rules)
    if step.number == WRITTEN.step:
        text = for_marking(result.written, result.doubts) if graded else as_markdown(result.written)
        cells.insert(0, _cell(WRITTEN.cell_id, text, rules.worth(WRITTEN.id), "markdown"))
    metadata = {"kernelspec": KERNEL, "minne": {"format": NOTEBOOK_FORMAT, "step": step.number}}
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


@cache
def brief() -> str:
    """The question and its rubric, which stand just above the answer in the lesson."""
    cells = json.loads((kit.STARTER / f"{STEPS[WRITTEN.step].notebook}.ipynb").read_bytes())[
        "cells"
    ]
    at = [cell["id"] for cell in cells].index(WRITTEN.cell_id)
    return (
        POINTS_LINE.sub("", "".join(cells[at - 1]["source"])).lstrip("# ").replace("\n" * 3, "\n")
    )


@cache
def _rubric() -> str:
    return rendered(brief()).replace("<table>", '<table class="table table-condensed">')


def for_marking(answer: str, flags: Sequence[str]) -> str:
    """What formgrader shows: the answer, and beside it what the marker needs."""
    warnings = "".join(f'<div class="alert alert-warning">{as_text(flag)}</div>' for flag in flags)
    return (
        '<div class="tex2jax_ignore" style="display: flex; flex-wrap: wrap; gap: 2em">'
        f'<div style="flex: 3 1 20em; min-width: 0">{rendered(answer or "*No answer was found.*")}'
        f'</div><div style="flex: 2 1 16em; font-size: 90%">{warnings}{_rubric()}</div></div>'
    )


def show_flags(autograded: Path, answer: str, flags: Sequence[str]) -> None:
    """Some flags are known only after grading, and a person can clear any."""
    path = autograded / f"{STEPS[WRITTEN.step].notebook}.ipynb"
    with suppress(FileNotFoundError, ValueError):
        content, source = json.loads(path.read_bytes()), for_marking(answer, flags)
        for cell in (cell for cell in content["cells"] if cell["id"] == WRITTEN.cell_id):
            if "".join(cell["source"]) != source:
                cell["source"] = source
                write_file(path, json.dumps(content).encode())


def graded_code(submitted: Path) -> dict[str, str]:
    """By notebook, from a copy that `copies` made."""
    code: dict[str, str] = {}
    for path in sorted(submitted.glob("*.ipynb")):
        with suppress(ValueError, KeyError, TypeError):
            cells = json.loads(path.read_bytes())["cells"]
            answers = ["".join(c["source"]) for c in cells if c["id"].startswith("answer-")]
            code |= {path.name: "\n\n\n".join(answers)} if answers else {}
    return code


def _cell(id: str, source: str, points: float | None = None, kind: str = "code") -> dict[str, Any]:
    metadata = {} if points is None else {"nbgrader": nbgrader_metadata(id, points)}
    cell = {"id": id, "cell_type": kind, "metadata": metadata, "source": source}
    return cell | ({"execution_count": None, "outputs": []} if kind == "code" else {})


def _outputs(task_id: str, result: Result, rules: Rules) -> list[dict[str, Any]]:
    """nbgrader gives full marks to a cell without a number, so there always is one."""
    scores = result.scores or {}
    failures = [check for check in result.failures if check.task == task_id]
    usual = "Every check passed." if rules.worth(task_id) else "This task was not graded."
    text = "\n".join(failure_lines(failures) or [usual]) + "\n"
    points = {"text/plain": str(scores.get(task_id, 0))}
    return [
        {"output_type": "stream", "name": "stdout", "text": text},
        {"output_type": "execute_result", "execution_count": None, "metadata": {}, "data": points},
    ]


def sealed(files: Files, seed: str) -> Files:
    """With a mark by which our own copy is told from a new hand-in. Students cannot forge it."""
    return files | {SEAL: digest(files, seed).encode()}


def is_our_copy(folder: Path, seed: str) -> bool:
    if not (folder / SEAL).is_file():
        return False
    files = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith((".", "__pycache__"))]
        for path in (Path(parent, name) for name in names if not name.startswith(".")):
            if not path.is_file() or path.is_symlink():
                return False
            files[path.relative_to(folder).as_posix()] = path.read_bytes()
    return (folder / SEAL).read_bytes() == digest(files, seed).encode()
