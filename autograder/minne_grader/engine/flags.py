"""Signs that lost points may be the grader's doing, and not the student's."""

import re
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from minne_grader.engine.model import CheckResult
from minne_grader.sandbox.failures import StudentError
from minne_lab.notebooks.loader import Snippet
from minne_lab.notebooks.work import Work
from minne_lab.steps import STEPS

METHODS = {mark.partition(".")[2] for step in STEPS.values() for mark in step.marks}

# libcst knows the syntax of newer Pythons. It gets a process, since hostile text can crash it.
NEWER_PARSER = "import libcst, sys; libcst.parse_module(sys.stdin.buffer.read())"


def doubts_about(
    work: Work,
    failures: Sequence[CheckResult],
    errors: Sequence[StudentError],
    dropped: Mapping[Snippet, StudentError],
) -> list[str]:
    """The first sign of each kind."""
    lacking = (f"{c.place}: {c.message}" for c in failures if c.failure == "lacking")
    refused = (f"{e.place}: {e.line}" for e in errors if e.kind in ("PermissionError", "OSError"))
    needed = {p.statement.source for answer in work.answers.values() for p in answer.statements}
    stopped = (f"{e.place}: {e.line}" for s, e in dropped.items() if s.binds or s.source in needed)
    guessed = (document.name for document in work.documents if not document.is_unicode)
    signs = {
        "it uses a package or file that the grader lacks": lacking,
        "a file is not in UTF-8, so its å, ä and ö may have been misread": guessed,
        "the sandbox refused something that it does": refused,
        "a statement that its code may need was stopped": stopped,
        "it has syntax that only a newer Python than the grader's may accept": _newer_syntax(work),
        "a definition stands in the text, and was not loaded": _not_loaded(work, errors),
        "the notebook shows a check as passed, and here its code fails": _shown(work, failures),
    }
    return [f"{sign}: {case}" for sign, cases in signs.items() if (case := next(cases, None))]


def _newer_syntax(work: Work) -> Iterator[str]:
    broken = {
        placed.statement.source: answer.code.document.place(placed.cell)
        for answer in work.answers.values()
        for placed in answer.statements
        if placed.statement.node is None
    }
    for source, place in list(broken.items())[:5]:
        with suppress(subprocess.SubprocessError):
            command = [sys.executable, "-c", NEWER_PARSER]
            subprocess.run(
                command, input=source.encode(), capture_output=True, timeout=20, check=True
            )
            yield place


def _not_loaded(work: Work, errors: Sequence[StudentError]) -> Iterator[str]:
    missing = {(error.missing, error.kind) for error in errors if error.missing}
    for name, kind in sorted(missing)[:20]:
        if kind == "AttributeError" and name not in METHODS:
            continue
        # A NameError for a method is the student's own: they left out `self.`.
        start = "(?m)^(>>> )?" if kind == "NameError" else r"\b"
        pattern = rf"{start}((def|class) +{re.escape(name)}\b|{re.escape(name)} = (?!build_on))"
        for document in work.documents:
            for cell in (cell for cell in document.cells if re.search(pattern, cell.source)):
                yield f"{name} in {document.place(cell)}"


def _shown(work: Work, failures: Sequence[CheckResult]) -> Iterator[str]:
    """Saved output can be stale or forged, so it only ever asks for a look."""
    shown = {
        id for a in work.answers.values() for cell in a.code.document.cells for id in cell.passed
    }
    yield from (f"task {check.task}" for check in failures if check.task in shown)
