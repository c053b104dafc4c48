"""Run the chosen statements: one module for each step, which starts from the step before."""

import __future__

import ast
import linecache
import os
import re
import sys
import warnings
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType, ModuleType
from typing import Any

from minne_lab.notebooks.needs import BUILTINS
from minne_lab.notebooks.work import Work
from minne_lab.steps import STEPS, base_of


@dataclass(frozen=True)
class Snippet:
    place: str  # "03_episodes.ipynb, cell 7"
    line: int
    source: str
    binds: tuple[str, ...]


@dataclass(frozen=True)
class Part:
    """One step of a student's program."""

    snippets: tuple[Snippet, ...]
    builds_on: int | None


Program = dict[int, Part]


def program_of(work: Work) -> Program:
    program = {}
    for number, step in STEPS.items():
        answer = work.answers.get(number)
        if answer is None:
            program[number] = Part((), step.builds_on)
            continue
        document = answer.code.document
        snippets = tuple(
            Snippet(document.place(p.cell), s.line, s.source, tuple(sorted(s.binds)))
            for p in answer.in_order or answer.statements
            for s in [p.statement]
        )
        earlier = work.answers.get(step.builds_on or 0)
        self_contained = earlier is not None and earlier.code.document is answer.code.document
        program[number] = Part(snippets, None if self_contained else step.builds_on)
    return program


def chain(program: Program, step: int) -> list[int]:
    """The steps to load for this one, earliest first."""
    earlier = program[step].builds_on
    return [step] if earlier is None else [*chain(program, earlier), step]


def inheritable(namespace: dict[str, Any]) -> dict[str, Any]:
    """What a later step gets. After `from numpy import *` it still gets Python's own `any`."""
    return {
        name: value
        for name, value in namespace.items()
        if name[:2] != "__" and name != "Base"
        if name not in BUILTINS or getattr(value, "__module__", "") == "__main__"
    }


def inherited_class(step: int, reference: bool = False) -> Any:
    """`build_on`, while grading: always the student's own class, which is loaded already."""
    return sys._getframe(1).f_globals[STEPS[step].offers]


def new_namespace(step: int, earlier: dict[str, Any]) -> dict[str, Any]:
    # A copy, so that a helper of the same name in a later step cannot break an earlier one.
    inherited = inheritable(earlier)
    if base_of(step) in inherited:
        inherited["Base"] = inherited[base_of(step)]
    module = ModuleType("__main__")  # as in a kernel, and in a file that Python runs
    module.__file__ = f"{os.getcwd()}{os.sep}step{step}.py"  # noqa: PTH109 (Path is slow)
    sys.modules[module.__name__] = module  # dataclasses look their module up
    vars(module).update(inherited)
    return vars(module)


def run(snippet: Snippet, namespace: dict[str, Any]) -> BaseException | None:
    """Run one statement. Its error is returned, since the next statement may not depend on it."""
    _show_in_tracebacks(snippet)
    error = _run(snippet, namespace, 0)
    if error and re.match("@|def |class |async def ", snippet.source):
        # An annotation that names something undefined is no reason to lose a definition.
        error = _run(snippet, namespace, __future__.annotations.compiler_flag)
    if error:
        for name in {step.offers for step in STEPS.values()}.intersection(snippet.binds):
            if namespace.get(name) is namespace.get("Base"):
                namespace.pop(name, None)  # or the earlier step's class would stand in for it
    return error


def _run(snippet: Snippet, namespace: dict[str, Any], flags: int) -> BaseException | None:
    try:
        if waiting := eval(_compiled(snippet, flags), namespace):  # `await`, as a kernel allows
            _finish(waiting)
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        return error
    return None


def _finish(waiting: Any) -> None:
    import asyncio  # seldom needed, and it would make every student process larger
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor() as thread:  # a kernel's own loop is running already
        thread.submit(asyncio.run, waiting).result()


@lru_cache(maxsize=1024)
def _compiled(snippet: Snippet, flags: int) -> CodeType:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        try:
            code = compile(snippet.source, snippet.place, "exec", flags, dont_inherit=True)
        except SyntaxError as error:
            error.lineno = (error.lineno or 1) + snippet.line - 1
            raise
    return _moved(code, snippet.line - 1)


def _moved(code: CodeType, lines: int) -> CodeType:
    parts = (_moved(part, lines) if isinstance(part, CodeType) else part for part in code.co_consts)
    return code.replace(co_firstlineno=code.co_firstlineno + lines, co_consts=tuple(parts))


def _show_in_tracebacks(snippet: Snippet) -> None:
    lines = linecache.getlines(snippet.place)
    lines += ["\n"] * (snippet.line - 1 - len(lines))
    own = [f"{line}\n" for line in snippet.source.split("\n")]
    lines[snippet.line - 1 : snippet.line - 1 + len(own)] = own
    linecache.cache[snippet.place] = (len(snippet.source), None, lines, snippet.place)
