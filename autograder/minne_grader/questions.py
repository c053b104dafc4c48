"""What a person marks: the written questions, each with its lesson's rubric, and the oral."""

import json
import re
from dataclasses import dataclass
from functools import cache

from minne_grader import kit
from minne_lab.notebooks.lessons import POINTS_LINE
from minne_lab.steps import QUESTIONS, STEPS, WRITTEN

ORAL = "oral"
ORAL_BRIEF = """The oral

Ask two or three of the questions on the student's page, and start with the fault.

| points | for |
|---|---|
| 3 | predicts what their own code gives |
| 3 | finds the planted fault |
| 2 | says why a line is needed |
| 2 | talks through a change of requirement |
"""
RUBRIC_ROW = re.compile(r"(?m)^\| *(\d+(?:\.\d+)?) *\| *(.+?) *\|\s*$")


@dataclass(frozen=True)
class Question:
    id: str
    title: str
    brief: str  # in Markdown, with the table of its rubric
    rubric: tuple[tuple[float, str], ...]  # each item's share of the points, and its text

    @property
    def without_rubric(self) -> str:
        return "\n".join(line for line in self.brief.split("\n") if not line.startswith("|"))


@cache
def question(id: str) -> Question:
    title, brief = ("oral", ORAL_BRIEF) if id == ORAL else (QUESTIONS[id].title, _brief(id))
    rows = [(float(points), text) for points, text in RUBRIC_ROW.findall(brief)]
    most = sum(points for points, _ in rows) or 1
    return Question(id, title, brief, tuple((points / most, text) for points, text in rows))


def _brief(id: str) -> str:
    """The question and its rubric stand just above the answer's cell in the lesson."""
    task = QUESTIONS[id]
    cells = json.loads((kit.STARTER / f"{STEPS[task.step].notebook}.ipynb").read_bytes())["cells"]
    at = [cell["id"] for cell in cells].index(task.cell_id)
    text = POINTS_LINE.sub("", "".join(cells[at - 1]["source"]))
    return text.lstrip("# ").replace("\n" * 3, "\n")


def sample_answers(id: str) -> str:
    """In Markdown, or empty. The file of a question that a fork has added bears its id."""
    name = "sample-answers.md" if id == WRITTEN.id else f"sample-answers-{id}.md"
    path = kit.COURSE / name
    return path.read_text(encoding="utf-8") if path.exists() else ""
