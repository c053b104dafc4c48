"""Run a lesson's statements: one module for each step, with `build_on` as in a notebook."""

import __future__

import ast
import importlib
import linecache
import os
import re
import sys
import warnings
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType, ModuleType
from typing import Any

from minne_lab.notebooks.answers import Answer
from minne_lab.notebooks.cells import Placed
from minne_lab.notebooks.files import from_own_folder
from minne_lab.notebooks.statements import BUILTINS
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
_earlier: dict[int, dict[str, Any]] = {}  # the names of the lessons that the running one builds on


def program_of(work: Work) -> Program:
    program = {}
    for number, step in STEPS.items():
        answer, earlier = work.answers.get(number), work.answers.get(step.builds_on or 0)
        snippets = [snippet_of(answer, placed) for placed in answer.in_order] if answer else []
        builds_on = step.builds_on
        if answer and earlier and answer.code is earlier.code:  # one file holds both
            builds_on = None
        if builds_on and not (answer and builds_on in answer.built_on):  # it has no set-up cell
            set_up = f"Base = {base_of(number)} = build_on({builds_on})"
            snippets.insert(0, Snippet(f"the set-up of lesson {number}", 1, set_up, ()))
        program[number] = Part(tuple(snippets), builds_on)
    return program


def snippet_of(answer: Answer, placed: Placed) -> Snippet:
    return _snippet(placed, answer.code.document.place(placed.cell))


@lru_cache(maxsize=1024)  # the program is asked for at each load
def _snippet(placed: Placed, place: str) -> Snippet:
    statement = placed.statement
    return Snippet(place, statement.line, statement.source, tuple(sorted(statement.binds)))


def chain(program: Program, step: int) -> list[int]:
    """The steps to load for this one, earliest first."""
    earlier = program[step].builds_on
    return [step] if earlier is None else [*chain(program, earlier), step]


def bring(lesson: dict[str, Any], notebook: dict[str, Any], but: str) -> None:
    """Copy a lesson's names into a later notebook, which keeps those that it has set itself."""
    brought = notebook.setdefault("__built_on__", {})
    for name, value in lesson.items():
        is_own = name in notebook and notebook[name] is not brought.get(name)
        # After `from numpy import *`, a later lesson still gets Python's own `any`.
        is_pythons = name in BUILTINS and getattr(value, "__module__", "") != "__main__"
        if not (is_own or is_pythons or name.startswith("__") or name in ("Base", but)):
            notebook[name] = brought[name] = value
    if but in lesson:  # so that a check can tell whether this notebook has broken it
        brought[but] = lesson[but]


def inherited_class(step: int, reference: bool = False) -> Any:
    """`build_on`, in a saved lesson: the earlier ones have been run already."""
    notebook, name = sys._getframe(1).f_globals, STEPS[step].offers
    lesson = _earlier.get(step, notebook)  # one file may hold both
    if lesson is not notebook:
        bring(lesson, notebook, name)
    if name not in lesson:
        raise NameError(f"name {name!r} is not defined", name=name)
    return lesson[name]


def new_namespace(step: int, earlier: dict[str, Any]) -> dict[str, Any]:
    """`earlier` holds the names of the lesson before it, if that was run."""
    if earlier:
        _earlier[STEPS[step].builds_on or 0] = earlier
    else:
        _earlier.clear()
    module = ModuleType("__main__")  # as in a kernel, and in a file that Python runs
    module.__file__ = f"{os.getcwd()}{os.sep}step{step}.py"  # noqa: PTH109 (Path is slow)
    sys.modules[module.__name__] = module  # dataclasses look their module up
    vars(module).update(build_on=inherited_class)
    return vars(module)


def run(snippet: Snippet, namespace: dict[str, Any]) -> BaseException | None:
    """Run one statement. Its error is returned, since the next statement may not depend on it."""
    _show_in_tracebacks(snippet)
    error = _run(snippet, namespace, 0)
    if error and re.match("@|def |class |async def ", snippet.source):
        # An annotation that names something undefined is no reason to lose a definition.
        error = _run(snippet, namespace, __future__.annotations.compiler_flag)
        for name in snippet.binds if error else ():
            if namespace.get(name) is namespace.get("Base"):
                namespace.pop(name, None)  # or the earlier step's class would stand in for it
    if ".py" in snippet.source:  # it may have written a module
        importlib.invalidate_caches()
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
    import threading

    loop = asyncio.new_event_loop()  # a kernel's own loop is running already
    threading.Thread(target=loop.run_forever, daemon=True).start()
    running = asyncio.run_coroutine_threadsafe(waiting, loop)
    try:
        running.result()
    finally:  # also when the time is up
        running.cancel()
        loop.call_soon_threadsafe(loop.stop)


@lru_cache(maxsize=1024)
def _compiled(snippet: Snippet, flags: int) -> CodeType:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        try:
            source = from_own_folder(snippet.source)
            code = compile(source, snippet.place, "exec", flags, dont_inherit=True)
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
