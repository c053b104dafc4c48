"""The course's steps and tasks: the one table that lessons, loader and grader share."""

from dataclasses import dataclass

PASS_MARK = 0.8


@dataclass(frozen=True)
class Step:
    number: int
    notebook: str
    title: str
    names: tuple[str, ...]  # what its checks call
    marks: tuple[str, ...]  # the definitions by which its work is recognised
    builds_on: int | None = None
    helpers: tuple[str, ...] = ()  # what its lesson offers to later steps


@dataclass(frozen=True)
class Task:
    id: str
    title: str
    points: float
    stretch: bool = False

    @property
    def step(self) -> int:
        return int(self.id.split(".")[0])

    @property
    def cell_id(self) -> str:
        return "task-" + self.id.replace(".", "-")


STEPS = {
    step.number: step
    for step in (
        Step(1, "01_records", "Records and recall",
             ("RecordStore", "test_delete"), ("RecordStore", "test_delete")),
        Step(2, "02_guard", "The missing-key guard",
             ("answer", "answer_for", "RecordStore"), ("answer", "answer_for"), builds_on=1),
        Step(3, "03_episodes", "Episodic memory",
             ("Memory",), ("Memory.remember", "Memory.recall"), helpers=("tokenize",)),
        Step(4, "04_consolidation", "Swedish consolidation",
             ("Memory",), ("Memory.consolidate", "Memory.answer"), builds_on=3,
             helpers=("fact_in", "clauses", "STOP_WORDS", "NEGATIONS", "PRONOUNS")),
        Step(5, "05_forget", "Forget",
             ("Memory", "test_forget"), ("Memory.forget", "test_forget"), builds_on=4),
        Step(6, "06_evaluation", "Long-term evaluation",
             ("evaluate", "Memory"), ("evaluate",), builds_on=5),
    )
}  # fmt: skip

TASKS = {
    task.id: task
    for task in (
        Task("1.1", "add and recall", 7),
        Task("1.2", "delete", 3),
        Task("1.3", "your test of delete", 5),
        Task("2.1", "answer", 6),
        Task("2.2", "answer_for", 4),
        Task("3.1", "remember", 6),
        Task("3.2", "recall", 12),
        Task("3.3", "accents and Unicode", 2, stretch=True),
        Task("4.1", "consolidate", 9),
        Task("4.2", "answer from memory", 6),
        Task("4.3", "real sentences", 10, stretch=True),
        Task("5.1", "forget", 7),
        Task("5.2", "your test of forget", 5),
        Task("5.3", "leave no trace", 3, stretch=True),
        Task("6.1", "evaluate", 9),
        Task("6.2", "your memory over many sessions", 6),
    )
}

# Marked by the instructor, on top of the automatic points.
WRITTEN = Task("6.3", "written answer", 10)
