"""Change the functions that students write with mutmut's operators, one node at a time."""

import difflib
import sys
import textwrap
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from types import FrameType

import libcst as cst
from libcst.metadata import MetadataWrapper, PositionProvider
from mutmut.mutation.mutators import mutation_operators
from verdicts import names_of

from minne_grader import kit
from minne_grader.engine.grading import grade
from minne_grader.engine.model import Rules
from minne_grader.engine.planting import edited, script_with
from minne_lab.checking.runner import run_task
from minne_lab.steps import CORE, CORE_TASKS, STEPS, TASKS


@dataclass(frozen=True)
class Mutant:
    name: str  # the function and its changed lines, so that it outlives edits elsewhere
    source: str
    tasks: tuple[str, ...] = tuple(CORE_TASKS)  # those whose checks run the changed function

    def loses_points(self, seed: str) -> bool:
        points = dict.fromkeys(Rules(seed).points, 0.0) | dict.fromkeys(self.tasks, 1.0)
        rules = Rules(seed, tuple(sorted({TASKS[id].step for id in self.tasks})), points)
        result = grade({"memory.py": self.source.encode()}, rules)
        if result.scores is None:
            raise RuntimeError(f"{self.name} was not graded: {result.doubts}")
        return bool(result.failures)


def of_reference(steps: Collection[int] = CORE) -> list[Mutant]:
    """Each is named by its module. swedish.py is given to students, and so is left alone."""
    modules = {
        step.module: (kit.SOLUTION / f"{step.module}.py").read_text(encoding="utf-8")
        for step in STEPS.values()
        if step.number in steps
    }
    return mutants_of(script_with(steps=steps).decode(), modules, steps)


def tasks_in(steps: Collection[int]) -> tuple[str, ...]:
    return tuple(id for id, task in TASKS.items() if task.step in steps)


def mutants_of(original: str, parts: dict[str, str], steps: Collection[int] = CORE) -> list[Mutant]:
    """Of the functions that stand in one of the named parts."""
    script, users = cst.parse_module(original), tasks_by_line(original, steps)
    places = MetadataWrapper(script, unsafe_skip_copy=True).resolve(PositionProvider)
    seen: Counter[str] = Counter()
    found = {}
    for function in functions_in(script):
        called, start = function.name.value, places[function].start
        header = f"def {called}({script.code_for_node(function.params)})"
        # Writing out the whole file for each mutant would take longer than grading it.
        old = "".join(original.splitlines(True)[start.line - 1 : places[function].end.line])
        alone = cst.parse_module(textwrap.dedent(old))
        body = cst.ensure_type(alone.body[0], cst.FunctionDef).body
        is_graded = bool(users[start.line])
        for part in (part for part, text in parts.items() if is_graded and header in text):
            for node, changed in changes(body):
                new = alone.code_for_node(alone.deep_replace(node, changed))
                new = textwrap.indent(new, " " * start.column)
                (source,) = edited([original], [(old, new)])
                name = f"{part}.{called}: {difference(old, new)}"
                seen[name] += 1  # two lines can be mutated into the same text
                name += f" ({seen[name]})" * (seen[name] > 1)
                found[source] = Mutant(name, source, tuple(users[start.line]))
    return list(found.values())


def tasks_by_line(source: str, steps: Collection[int]) -> dict[int, list[str]]:
    """For the first line of each function, the solved tasks whose shared checks call it."""
    users: dict[int, list[str]] = defaultdict(list)
    for id in tasks_in(steps):
        names, lines = names_of(source), set[int]()

        def note(frame: FrameType, *_: object, lines: set[int] = lines) -> None:
            if frame.f_code.co_filename == "memory.py":
                lines.add(frame.f_code.co_firstlineno)

        sys.settrace(note)
        state = run_task(id, names).state
        sys.settrace(None)
        for line in lines if state == "passed" else ():
            users[line].append(id)
    return users


def functions_in(block: cst.Module | cst.BaseSuite) -> Iterator[cst.FunctionDef]:
    """Functions and methods, but for `__init__`, which is given."""
    for statement in block.body:
        if isinstance(statement, cst.ClassDef):
            yield from functions_in(statement.body)
        elif isinstance(statement, cst.FunctionDef) and statement.name.value != "__init__":
            yield statement


def changes(node: cst.CSTNode) -> Iterator[tuple[cst.CSTNode, cst.CSTNode]]:
    if isinstance(node, cst.Annotation):
        return
    for kind, _, operator in mutation_operators:
        if isinstance(node, kind):
            yield from ((node, changed) for changed in operator(node))
    for child in node.children:
        yield from changes(child)


def difference(original: str, source: str) -> str:
    lines = difflib.unified_diff(original.splitlines(), source.splitlines(), n=0)
    return " ".join(line[1:].strip() for line in list(lines)[2:] if line.startswith("+"))
