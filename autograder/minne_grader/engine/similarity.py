"""A digest of each step's answer that is blind to names, comments and layout."""

import ast
from collections.abc import Iterator
from functools import cache

from minne_grader import kit
from minne_grader.disk import digest
from minne_lab.notebooks.needs import BUILTINS
from minne_lab.notebooks.statements import Function
from minne_lab.notebooks.work import Work
from minne_lab.steps import STEPS

# Syntax nodes. Shorter answers, such as those of step 2, are equal by chance.
LONG_ENOUGH = 120
MAX_NODES = 50_000
IGNORED_FIELDS = ("ctx", "annotation", "returns")


def shapes(work: Work) -> dict[str, str]:
    """The digest of each step whose answer is long enough for equality to mean something."""
    found = {}
    helpers: dict[str, Function] = {}
    for number, answer in work.answers.items():
        functions = dict(_functions([p.statement.node for p in answer.statements]))
        helpers |= {name.rpartition(".")[2]: node for name, node in functions.items()}
        marks = STEPS[number].marks
        roots = [node for name, node in functions.items() if name in marks]
        tokens = _tokens(sorted(roots, key=lambda node: node.name), helpers)
        if sum(token[:1].isupper() for token in tokens) >= LONG_ENOUGH:
            found[str(number)] = digest({}, tokens)
    return found


def _functions(nodes: list[ast.stmt | None]) -> Iterator[tuple[str, Function]]:
    for node in nodes:
        if isinstance(node, Function):
            yield node.name, node
        elif isinstance(node, ast.ClassDef):
            yield from ((f"{node.name}.{f.name}", f) for f in node.body if isinstance(f, Function))


@cache
def _not_the_students() -> set[str]:
    """The given grammar, and the contract's methods, which count in their own step."""
    modules = kit.files_under(kit.SOLUTION, "*.py").values()
    given = [
        node for code in modules if b"BEGIN SOLUTION" not in code for node in ast.parse(code).body
    ]
    names = {node.name for node in given if isinstance(node, Function)}
    marks = {mark.rpartition(".")[2] for step in STEPS.values() for mark in step.marks}
    return names | marks


def _tokens(roots: list[Function], helpers: dict[str, Function]) -> list[str]:
    """The syntax of the functions and of the helpers that they call. Names become numbers."""
    tokens: list[str] = []
    numbers: dict[str, int] = {}
    todo: list[ast.AST] = [*reversed(roots)]
    while todo and len(tokens) < MAX_NODES:
        node = todo.pop()
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):  # a docstring
            continue
        tokens.append(type(node).__name__.removeprefix("Ann"))
        fields = vars(node)
        name = fields.get("id") or fields.get("attr") or fields.get("arg")
        is_foreign = isinstance(node, ast.Attribute) and getattr(node.value, "id", "") != "self"
        if isinstance(node, ast.Constant):
            tokens.append(f"={node.value!r}")
        elif is_foreign or name in BUILTINS:
            tokens.append(f".{name}")
        elif name:
            if name not in numbers and name in helpers and name not in _not_the_students():
                todo.insert(0, helpers[name])
            tokens.append(f"#{numbers.setdefault(name, len(numbers))}")
        for field in _backwards(node._fields):
            if isinstance(part := fields.get(field), ast.AST):
                todo.append(part)
            elif isinstance(part, list):
                todo += [child for child in reversed(part) if isinstance(child, ast.AST)]
    return tokens


@cache
def _backwards(fields: tuple[str, ...]) -> list[str]:
    return [field for field in reversed(fields) if field not in IGNORED_FIELDS]
