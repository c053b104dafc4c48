"""Digests of the kit: of all its files, and of only what can change a result."""

import ast
from collections.abc import Iterator
from functools import cache

from minne_grader import kit
from minne_grader.disk import digest

# The grader's files that take part in making a result.
GRADING = ("engine/", "checks/", "sandbox/", "filling.py", "limits.py")
UNPACKING = ("submissions/unpacking.py", "submissions/entries.py", "submissions/tars.py")
# The catalogue of mistakes only suggests a cause, and the lab's pictures do nothing in the grader.
ONLY_SHOWN = ("checks/mistakes_", "engine/signatures/", "minne_lab/display/", "minne_lab/pictures/")


@cache
def _files() -> dict[str, bytes]:
    lab = {f"minne_lab/{name}": data for name, data in kit.files_under(kit.LAB).items()}
    solution = {f"minne/{name}": data for name, data in kit.files_under(kit.SOLUTION).items()}
    return kit.grader_files() | lab | solution


@cache
def exact_version() -> str:
    """Changes with any byte of the kit."""
    return digest(_files())


def grading_version() -> str:
    """Stays the same when a page, a comment, a hint or an error's message changes."""
    takes_part = (*GRADING, *UNPACKING, "minne_lab/", "minne/")
    files = {}
    for name, data in _files().items():
        if name.startswith(takes_part) and not name.startswith(ONLY_SHOWN):
            files[name] = meaning_of(data) if name.endswith(".py") else data
    return digest(files)


def meaning_of(source: bytes) -> bytes:
    """The same on every version of Python, which `ast.dump` is not."""
    try:
        return " ".join(_tokens(ast.parse(source))).encode()
    except SyntaxError:
        return source


def _tokens(node: ast.AST, role: str = "", is_message: bool = False) -> Iterator[str]:
    if _is_advice(node) or (is_message and _is_text(node)):
        return
    yield f"{role}({type(node).__name__}"
    for field, value in ast.iter_fields(node):
        in_message = is_message or isinstance(node, ast.Raise) or field == "msg"
        for part in value if isinstance(value, list) else [value]:
            if isinstance(part, ast.AST):
                yield from _tokens(part, field, in_message)
            elif part is not None:
                yield ascii(part)
    yield ")"


def _is_text(node: ast.AST) -> bool:
    is_plain = isinstance(node, ast.Constant) and isinstance(node.value, str)
    return is_plain or isinstance(node, ast.JoinedStr)


def _is_advice(node: ast.AST) -> bool:
    """A docstring, or a task's hints."""
    if isinstance(node, ast.Expr):
        return _is_text(node.value)
    return isinstance(node, ast.keyword) and node.arg == "hints"
