"""Signs that lost points may be the grader's doing, and not the student's."""

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from minne_grader.engine.model import CheckResult
from minne_grader.sandbox.failures import StudentError
from minne_grader.sandbox.portable.fetching import PYTHON
from minne_grader.sandbox.process import OVERFULL
from minne_lab.notebooks.loader import Snippet
from minne_lab.notebooks.work import Work
from minne_lab.steps import STEPS

METHODS = {mark.partition(".")[2] for step in STEPS.values() for mark in step.marks}
NEWER = "it may need a newer Python than the grader's"
# What an older Python says to newer syntax, and to what the standard library has gained.
NEWER_PYTHONS = (
    r"SyntaxError|ImportError|ModuleNotFoundError|TypeError: .*keyword argument"
    r"|AttributeError: (module|type object|'(str|int|float|\w+Path|datetime\S*)' object)"
)


def doubts_about(
    work: Work,
    failures: Sequence[CheckResult],
    raised: Sequence[StudentError],
    load_errors: Sequence[StudentError],
    dropped: Mapping[Snippet, StudentError],
    is_portable: bool,
) -> list[str]:
    """The first sign of each kind."""
    errors = [*raised, *(replace(error, missing="") for error in load_errors)]
    threads = (f"{e.place}: {e.line}" for e in errors if is_portable and "thread" in e.private)
    ended = (e.cause for e in errors if is_portable and e.cause.endswith("Python process"))
    overfull = (e.cause for e in errors if e.cause.endswith(OVERFULL))
    too_large = (f"{e.place}: {e.line}" for e in errors if "File too large" in e.private)
    lacking = (f"{c.place}: {c.message}" for c in failures if c.failure == "lacking")
    refused = (f"{e.place}: {e.line}" for e in errors if e.kind in ("PermissionError", "OSError"))
    needed = {p.statement.source for answer in work.answers.values() for p in answer.essentials}
    stopped = (f"{e.place}: {e.line}" for s, e in dropped.items() if s.binds or s.source in needed)
    guessed = (document.name for document in work.documents if not document.is_unicode)
    signs = {
        "it uses a package or file that the grader lacks": lacking,
        "a file is not in UTF-8, so its å, ä and ö may have been misread": guessed,
        "a file that it writes has reached the sandbox's limit": too_large,
        "the sandbox refused something that it does": refused,
        "it was stopped at the limit on its files": overfull,
        "a statement that its code may need was stopped": stopped,
        "the portable sandbox has no threads": threads,
        "it ended the portable sandbox's Python, as deep recursion does": ended,
        "a definition stands in the text, and was not loaded": _not_loaded(work, errors),
        "the notebook shows a check as passed, and here its code fails": _shown(work, failures),
        NEWER: _maybe_newer(raised, load_errors) if not is_portable else iter(()),
    }
    return [f"{sign}: {case}" for sign, cases in signs.items() if (case := next(cases, None))]


def _maybe_newer(
    errors: Sequence[StudentError], load_errors: Sequence[StudentError]
) -> Iterator[str]:
    """A statement that could not run is a cause only where a name is missing."""
    suspects = [*errors, *(load_errors if any(error.missing for error in errors) else ())]
    for error in suspects if sys.version_info < PYTHON else ():
        if re.match(NEWER_PYTHONS, f"{error.kind}: {error.private}"):
            yield error.place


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
