"""The notebooks that formgrader shows: the code that was graded, and a cell for each task."""

import json
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from typing import Any

from minne_grader import kit
from minne_grader.classroom.edge.copies import KERNEL
from minne_grader.classroom.ledger.store import Code
from minne_grader.engine.model import Files, Result, Rules
from minne_grader.filling import nbgrader_metadata
from minne_grader.reports.markdown import as_text, rendered
from minne_grader.reports.wording import failure_lines
from minne_lab.notebooks.documents import NOTEBOOK_FORMAT
from minne_lab.notebooks.lessons import POINTS_LINE
from minne_lab.notebooks.work import Work
from minne_lab.steps import STEPS, WRITTEN, Step, tasks_of


def graded_code(work: Work) -> Code:
    code = {}
    for step, answer in work.answers.items():
        cells = groupby(answer.statements, key=lambda placed: placed.cell.number)
        code[f"{STEPS[step].notebook}.ipynb"] = [
            "\n\n\n".join(placed.statement.source.rstrip() for placed in cell) for _, cell in cells
        ]
    return code


def notebooks(code: Code, result: Result, rules: Rules, flags: Sequence[str]) -> Files:
    names = {f"{step.notebook}.ipynb": step for step in STEPS.values()}
    return {
        name: _notebook(step, code.get(name, []), result, rules, flags)
        for name, step in names.items()
    }


def _notebook(
    step: Step, code: list[str], result: Result, rules: Rules, flags: Sequence[str]
) -> bytes:
    cells = [_cell(f"answer-{number}", source) for number, source in enumerate(code)]
    for task in tasks_of(step.number):
        cells.append(_cell(task.cell_id, f'check("{task.id}")', rules.worth(task.id)))
        cells[-1]["outputs"] = _outputs(task.id, result, rules)
    if step.number == WRITTEN.step:
        text = for_marking(result.written, flags)
        cells.insert(0, _cell(WRITTEN.cell_id, text, rules.worth(WRITTEN.id), "markdown"))
    metadata = {"kernelspec": KERNEL, "minne": {"format": NOTEBOOK_FORMAT, "step": step.number}}
    notebook = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook).encode()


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
