"""The notebooks that formgrader shows: the code that was graded, and a cell for each task."""

import json
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from typing import Any

from minne_grader.classroom.edge.copies import KERNEL
from minne_grader.classroom.ledger.store import Code
from minne_grader.engine.model import Files, Result, Rules
from minne_grader.filling import nbgrader_metadata
from minne_grader.questions import question
from minne_grader.reports.markdown import as_text, rendered
from minne_grader.reports.model import Row
from minne_grader.reports.wording import failure_lines
from minne_lab.notebooks.documents import NOTEBOOK_FORMAT
from minne_lab.notebooks.work import Work
from minne_lab.steps import QUESTIONS, STEPS, Step, tasks_of


def graded_code(work: Work) -> Code:
    code = {}
    for step, answer in work.answers.items():
        cells = groupby(answer.statements, key=lambda placed: placed.cell.number)
        code[f"{STEPS[step].notebook}.ipynb"] = [
            "\n\n\n".join(placed.statement.source.rstrip() for placed in cell) for _, cell in cells
        ]
    return code


def notebooks(code: Code, row: Row) -> Files:
    names = {f"{step.notebook}.ipynb": step for step in STEPS.values()}
    return {name: _notebook(step, code.get(name, []), row) for name, step in names.items()}


def notices(row: Row) -> list[str]:
    """formgrader's own sums know of no late penalty, oral or given total."""
    if not (row.late_penalty or row.adjustment or row.oral_worth):
        return row.doubts
    parts = [f"a late penalty of {row.late_penalty:g}"] if row.late_penalty else []
    if row.oral_worth:
        parts.append("the oral")
    if row.adjustment:
        parts.append("the total that you gave")
    total = f"{row.total:g} of {row.max_total:g}"
    return [f"With {' and '.join(parts)}, the total was {total} at Minne's last run.", *row.doubts]


def _notebook(step: Step, code: list[str], row: Row) -> bytes:
    cells, rules = [], row.rules
    for task in (task for task in QUESTIONS.values() if task.step == step.number):
        text = _for_marking(task.id, row.result.answer_to(task.id), notices(row))
        cells.append(_cell(task.cell_id, text, rules.worth(task.id), "markdown"))
    if not cells and notices(row):
        cells.append(_cell("notices", _warnings(notices(row)), kind="markdown"))
    cells += [_cell(f"answer-{number}", source) for number, source in enumerate(code)]
    for task in tasks_of(step.number):
        cells.append(_cell(task.cell_id, f'check("{task.id}")', rules.worth(task.id)))
        cells[-1]["outputs"] = _outputs(task.id, row.result, rules)
    metadata = {"kernelspec": KERNEL, "minne": {"format": NOTEBOOK_FORMAT, "step": step.number}}
    notebook = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook).encode()


@cache
def _rubric(id: str) -> str:
    return rendered(question(id).brief).replace("<table>", '<table class="table table-condensed">')


def _warnings(texts: Sequence[str]) -> str:
    return "".join(f'<div class="alert alert-warning">{as_text(text)}</div>' for text in texts)


def _for_marking(id: str, answer: str, notices: Sequence[str]) -> str:
    """What formgrader shows: the answer, and beside it what the marker needs."""
    return (
        '<div class="tex2jax_ignore" style="display: flex; flex-wrap: wrap; gap: 2em">'
        f'<div style="flex: 3 1 20em; min-width: 0">{rendered(answer or "*No answer was found.*")}'
        '</div><div style="flex: 2 1 16em; font-size: 90%">'
        f"{_warnings(notices)}{_rubric(id)}</div></div>"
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
