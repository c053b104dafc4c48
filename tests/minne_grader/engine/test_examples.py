"""An example runs where the feedback page says, and its last line shows the fault."""

import ast
import io
import re
import sys
from contextlib import redirect_stdout

import pytest

from minne_grader.engine.catalogue import MISTAKES
from minne_grader.engine.grading import examples, grade_attempts
from minne_grader.engine.model import Rules
from minne_grader.engine.planting import edited, notebooks_with, script_with
from minne_lab.checking.code import builtin_kind
from minne_lab.checking.plain_data import plain
from minne_lab.notebooks.loader import chain, inherited_class, new_namespace, program_of, run
from minne_lab.notebooks.work import read_work
from minne_lab.steps import TASKS


@pytest.fixture(autouse=True)
def kernel(monkeypatch):
    """Lessons build on each other without their saved files."""
    monkeypatch.setattr("minne_lab.build_on", inherited_class)
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


def pasted(lines, files, step):
    """What a new cell in the notebook shows: its last value and its output, or its error."""
    program, names = program_of(read_work(files)), {}
    printed = io.StringIO()
    for number in chain(program, step):
        names = new_namespace(number, names)
        with redirect_stdout(io.StringIO()):
            for snippet in program[number].snippets:
                run(snippet, names)
    exec("from minne_lab import check", names)
    *first, last = ast.parse("\n".join(lines)).body
    try:
        with redirect_stdout(printed):
            exec(compile(ast.Module(first, []), "cell", "exec"), names)
            if isinstance(last, ast.Expr):
                value = eval(compile(ast.Expression(last.value), "cell", "eval"), names)
            else:
                value = exec(compile(ast.Module([last], []), "cell", "exec"), names)
    except Exception as error:
        return f"raised {builtin_kind(error)}"
    shown = f"{plain(value)!r} {printed.getvalue()}"
    return re.sub(r":\d\d:\d\d\.\d{6}", "", shown)  # no two runs agree on the time


def expect_examples(files, right, step):
    rules = Rules("examples of a class", (step,))
    result, work = grade_attempts([files], rules)
    found = examples(work, result, rules)
    own = [c for c in result.failures if not c.blocked_by and TASKS[c.task].step == step]
    assert own
    for check in own:
        lines = found[check.name]
        text, shown, rightly = (
            "\n".join(lines),
            pasted(lines, files, step),
            pasted(lines, right, step),
        )
        assert shown != rightly, text
        if shown.startswith("raised"):
            assert f"this code {shown}" in text, text
        if rightly.startswith("raised"):  # a right test raises on a broken store
            assert TASKS[check.task].wraps and "raised nothing" in text, text
    return found


@pytest.mark.slow
@pytest.mark.parametrize("name", MISTAKES)
def test_the_example_of_a_known_mistake_runs_in_its_notebook_and_shows_it(name):
    step = MISTAKES[name].step
    expect_examples(notebooks_with(name), notebooks_with(steps=[step]), step)


# Faults that only a generated run finds: the lesson, the most calls it needs, and the edit.
RARE = {
    "a key is cut": (1, 3, 'record["key"] == key', 'record["key"][:99] == key[:99]'),
    "a dash joins words": (3, 3, r'r"\w+", unicodedata', r'r"[\w—]+", unicodedata'),
    "a value loses its stops": (4, 4, 'strip(" .!")\n', 'replace(".", "").strip(" !")\n'),
    "only 20 words are searched": (7, 3, "words = tokenize(text)", "words = tokenize(text)[:20]"),
    "a repeated text is skipped": (
        8, 1, "for said in episodes:\n        reply",
        'for said in [e for n, e in enumerate(episodes)'
        ' if e["text"] not in [x["text"] for x in episodes[:n]]]:\n        reply',
    ),
    "a window has ten notes": (9, 13, "return kept[::-1]", "return kept[:10][::-1]"),
}  # fmt: skip


@pytest.mark.parametrize("fault", RARE)
def test_a_fault_that_only_a_generated_run_finds_gets_a_short_example(fault):
    step, most_calls, *edit = RARE[fault]
    right = script_with(steps=[step])
    (source,) = edited([right.decode()], [edit])
    found = expect_examples({"memory.py": source.encode()}, {"memory.py": right}, step)
    lines = min(found.values(), key=len)
    calls = [line for line in lines if not line.startswith(("#", "import", "from", "folder"))]
    assert len(calls) <= most_calls, lines
