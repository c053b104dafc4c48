"""What one document holds of one step: its definitions, its set-up and the statements to run."""

import ast
import re
from dataclasses import dataclass, field

from minne_lab.notebooks.cells import Code, Placed
from minne_lab.notebooks.lessons import is_own
from minne_lab.notebooks.mentions import with_what_they_mention
from minne_lab.notebooks.statements import Statement, declared_by, nested
from minne_lab.steps import STEPS, Step

GRADED = frozenset(name for step in STEPS.values() for name in step.names)


@dataclass
class Answer:
    code: Code
    lesson: list[Placed]  # all of the document that can run
    definitions: list[Placed]  # those of the contract's names
    built_on: dict[int, bool]  # each step that it calls `build_on` for: is it the reference's?
    moments: list[list[Placed]] = field(default_factory=list)
    moment: int = 0

    @property
    def in_order(self) -> list[Placed]:
        """What is run."""
        return self.moments[self.moment]

    @property
    def statements(self) -> list[Placed]:
        """What is run, without the lesson's own cells. This is the code to show a person."""
        return [p for p in self.in_order if p.cell.is_answer or is_own(p.statement)]

    @property
    def essentials(self) -> list[Placed]:
        """The definitions of the contract's names, and the statements that they mention."""
        return with_what_they_mention(self.lesson, self.definitions)

    @property
    def on_reference(self) -> int:
        """The step whose reference it goes on from, or 0."""
        return max(
            (step for step, is_reference in self.built_on.items() if is_reference), default=0
        )


def answer_in(code: Code, step: Step) -> Answer:
    lesson = _without_leftover_stubs(list(code.statements))
    definitions: list[Placed] = []
    built_on: dict[int, bool] = {}
    undefined, spellings = set(step.names), spellings_of_build_on(lesson)
    for placed in lesson:
        statement = placed.statement
        calls = set_up_calls(statement, spellings)
        built_on |= dict(map(_arguments_of, calls))
        if calls and not statement.is_definition:
            continue
        if names := {name for name in step.names if _defines(statement, name, name in undefined)}:
            definitions.append(placed)
            if not statement.is_stub:
                undefined -= names
    return Answer(code, lesson, definitions, built_on)


def spellings_of_build_on(lesson: list[Placed]) -> set[str]:
    text = "\n".join(p.statement.source for p in lesson if not p.statement.is_definition)
    return {"build_on", *re.findall(r"\bbuild_on as (\w+)", text)}


def set_up_calls(statement: Statement, spellings: set[str]) -> list[ast.Call]:
    """The calls of `build_on` that it makes as it runs."""
    node = statement.node
    if node is None or not any(f"{name}(" in statement.source for name in spellings):
        return []
    parts = getattr(node, "bases", []) if statement.is_definition else [node]
    calls = (call for part in parts for call in ast.walk(part) if isinstance(call, ast.Call))
    return [call for call in calls if ast.unparse(call.func).rpartition(".")[2] in spellings]


def _arguments_of(call: ast.Call) -> tuple[int, bool]:
    """Its step, or 0 where that is no plain number, and whether it asks for the reference."""
    given = dict(zip(("step", "reference"), call.args, strict=False))
    given |= {keyword.arg or "": keyword.value for keyword in call.keywords}
    step, reference = (getattr(given.get(name), "value", None) for name in ("step", "reference"))
    return step if isinstance(step, int) else 0, reference is True


def _defines(statement: Statement, name: str, is_first: bool) -> bool:
    """`answer = answer(...)`, `Memory = None` and `for answer in ...` only try things out."""
    node = statement.node
    if name not in statement.binds:
        return False
    if node is None:
        return re.search(rf"(?m)^(def|class) +{name}\b", statement.source) is not None
    if isinstance(node, ast.Assign | ast.AnnAssign):
        can_be_called = isinstance(node.value, ast.Name | ast.Attribute | ast.Lambda | ast.Call)
        return is_first and can_be_called and name not in statement.reads
    return any(name in declared_by(part) for part in nested([node]))


def _without_leftover_stubs(lesson: list[Placed]) -> list[Placed]:
    """A stub is left out where the document has written all that it stands for."""
    written = set[str]()
    for statement in (p.statement for p in lesson if not p.statement.is_stub):
        written |= {name for name, is_written in statement.methods().items() if is_written}
        if statement.is_definition:
            written |= statement.binds

    def is_leftover(statement: Statement) -> bool:
        stands_for = statement.binds | statement.methods().keys() - {"__init__"}
        return statement.is_stub and stands_for <= written

    kept = [p for p in lesson if not is_leftover(p.statement)]
    # `class Memory(Memory)` needs the class above it, even a stub.
    extended = {name for p in kept for name in p.statement.binds & p.statement.reads}
    first = {name: p for p in reversed(lesson) for name in p.statement.binds & extended}
    needed = {*kept, *first.values()}
    return [placed for placed in lesson if placed in needed]
