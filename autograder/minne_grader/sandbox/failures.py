"""Say what went wrong in a student's code, in words that cannot carry a check's values."""

import builtins
import re
from dataclasses import dataclass
from typing import Any, Literal

from minne_lab.reading.loader import Program, Snippet

MAX_LINE = 200
# Why a check failed. "undefined" is a name of the student's, "lacking" a package or a file.
Failure = Literal["wrong", "misshapen", "raised", "undefined", "lacking", "stopped", "not started"]


@dataclass
class StudentError(Exception):
    """The student's code raised, hung or crashed, or is not there."""

    cause: str
    place: str = ""  # "03_episodes.ipynb, cell 7, line 12"
    line: str = ""
    kind: str = ""  # the built-in exception, if it raised one
    private: str = ""  # the exception's message, which may hold seeded values
    failure: Failure = "stopped"


class NoAttribute(StudentError, AttributeError):
    """So that `hasattr` works on a student's object."""


class Sources:
    """The student's own text. What their process reports is only ever used to point into it."""

    def __init__(self, program: Program, modules: dict[str, str]) -> None:
        self.snippets = [snippet for part in program.values() for snippet in part.snippets]
        self.snippets += [Snippet(name, 1, source, ()) for name, source in modules.items()]

    def error(self, subject: str, report: Any) -> StudentError:
        report = report if isinstance(report, dict) else {}
        raised = getattr(builtins, str(report.get("kind")), None)
        is_builtin = isinstance(raised, type) and issubclass(raised, BaseException)
        kind = str(report["kind"]) if is_builtin else "an error"
        cause = f"{subject} raised {kind}"
        name = str(report.get("name"))
        failure: Failure = "raised"
        if kind == "NotImplementedError":
            cause, failure = f"{subject} is not written yet (NotImplementedError)", "not started"
        elif kind == "MemoryError":
            cause, failure = f"{subject} used too much memory", "stopped"
        elif kind in ("SyntaxError", "IndentationError", "TabError"):
            cause = f"{subject} has a syntax error"
        elif report.get("name") and (name in subject or self._mentions(name)):
            cause, failure = f"{cause}: {name[:MAX_LINE]} was not found", "undefined"
        if kind in ("ModuleNotFoundError", "ImportError", "FileNotFoundError"):
            is_the_kit = name.partition(".")[0] in ("minne", "minne_grader")
            failure = "raised" if is_the_kit else "lacking"
        place, line = self.locate(report.get("at"))
        return StudentError(
            cause, place, line, kind, str(report.get("message"))[:MAX_LINE], failure
        )

    def locate(self, at: Any) -> tuple[str, str]:
        if isinstance(at, list) and len(at) == 2 and isinstance(at[1], int):
            for snippet in (snippet for snippet in self.snippets if snippet.place == at[0]):
                lines = snippet.source.split("\n")
                if 0 <= at[1] - snippet.line < len(lines):
                    text = lines[at[1] - snippet.line].strip()
                    return f"{snippet.place}, line {at[1]}", text[:MAX_LINE]
        return "", ""

    def _mentions(self, name: str) -> bool:
        word = re.compile(rf"(?<!\w){re.escape(name[:MAX_LINE])}(?!\w)")
        return any(word.search(snippet.source) for snippet in self.snippets)
