"""What a course lacks. Each gap names its file and what to add."""

from collections.abc import Iterator

from minne_grader import kit
from minne_grader.engine.catalogue import MISTAKES
from minne_grader.engine.collecting import SHARED, collect
from minne_grader.engine.grading import grade
from minne_grader.engine.model import Files, Rules
from minne_grader.engine.planting import script_with
from minne_grader.filling import filled_files, filled_notebook
from minne_lab.notebooks.reader import Reader
from minne_lab.notebooks.work import read_work
from minne_lab.steps import ALL_TASKS, STEPS, TASKS, Step


def gaps() -> Iterator[str]:
    hidden = collect({})
    yield from (f"checks/{fault}" for fault in hidden.faults)
    weighted = {m.task for id, m in hidden.marks.items() if m.points and SHARED.name not in id}
    for step in STEPS.values():
        if (kit.COURSE / f"{step.notebook}.ipynb").is_file():
            yield from _gaps_in(step, weighted)
        else:
            yield f"course/{step.notebook}.ipynb: add this lesson."


def _gaps_in(step: Step, weighted: set[str]) -> Iterator[str]:
    module, lesson = f"steps/{step.module}.py", f"course/{step.notebook}.ipynb"
    cells = filled_notebook(step)["cells"]
    ids = [cell["id"] for cell in cells]
    for cell in (cell for cell in cells if cell["id"].startswith("answer-")):
        if "BEGIN SOLUTION" not in cell["source"]:  # nbgrader would wipe the whole cell
            yield f"{lesson}: cell {cell['id']} has nothing to write. Import it in another cell."
    tasks = [task for task in ALL_TASKS.values() if task.step == step.number]
    for id in {id for id in ids if id.startswith("task-")} - {task.cell_id for task in tasks}:
        yield f"{lesson}: cell {id} checks a task that {module} lacks. Add it, or drop the cell."
    for task in tasks:
        cell = f'reads check("{task.id}")'
        if task.by_hand:
            cell = f'has the tag `written`, just under the one with "## Task {task.id} · "'
        lacks = {
            f"{module}: add hints to task {task.id}.": not task.hints,
            f"{lesson}: have one cell that {cell}.": ids.count(task.cell_id) != 1,
        }
        if not task.by_hand:
            lacks |= {
                f"{module}: add the names that task {task.id} grades.": not task.names,
                f"{module}: add a check to task {task.id}.": not task.checks,
                f'checks/test_{step.number}_*.py: add a check with @check("{task.id}", ...) and '
                "a weight above 0.": task.id not in weighted,
            }
        yield from (gap for gap, is_open in lacks.items() if is_open)


def wrong_marks(starter: Files) -> Iterator[str]:
    """The solution passes every check, the starter none, and each mistake can be planted."""
    filled, rules = filled_files(steps=STEPS), Rules("build", tuple(STEPS), may_be_unconfined=True)
    work, solved, blank = read_work(filled), grade(filled, rules), grade(starter, rules)
    yield from (f"the solution is not graded cleanly: {doubt}." for doubt in solved.doubts)
    for check in solved.failures:
        module = STEPS[TASKS[check.task].step].module
        yield f"solution/minne/{module}.py fails {check.name}: {check.message} Mend one of them."
    with (reader := Reader()).apart({}):
        _, checked = reader.check(work, STEPS, {})
    for id, task in TASKS.items():
        if (outcome := checked[task.step].verdicts[id].outcome).state != "passed":
            module, said = STEPS[task.step].module, " ".join(outcome.text.split())
            yield f"solution/minne/{module}.py does not pass check({id!r}): {said}"
        if (blank.scores or {}).get(id):
            yield f"steps/{STEPS[task.step].module}.py: doing nothing earns points in {id}."
    for mistake in MISTAKES.values():
        try:
            script_with(mistake.name)
        except ValueError as error:
            yield f"checks/{mistake.file.name}: in {mistake.name}, {error}. Mend it, or drop it."
