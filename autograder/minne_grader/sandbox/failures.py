"""Say what went wrong in a student's code, in words that cannot carry a check's values."""

import builtins
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from minne_lab.checking.code import CodeError
from minne_lab.notebooks.loader import Program, Snippet

MAX_LINE = 200
# Why a check failed. "undefined" is a name of the student's, "lacking" a package or a file.
Failure = Literal["wrong", "misshapen", "raised", "undefined", "lacking", "stopped", "not started"]


@dataclass
class StudentError(CodeError):
    """What went wrong in the sandbox."""

    cause: str
    place: str = ""  # "03_episodes.ipynb, cell 7, line 12"
    line: str = ""
    kind: str = ""
    private: str = ""  # the exception's message, which may hold seeded values
    failure: Failure = "stopped"
    missing: str = ""  # the name that is undefined
    is_clean_exit: bool = False

    def __post_init__(self) -> None:
        self.was_stopped = self.failure == "stopped"


class NoAttribute(StudentError, AttributeError):
    """So that `hasattr` works on a student's object."""


class Sources:
    """The student's own text. What their process reports is only ever used to point into it."""

    def __init__(self, program: Program, files: dict[str, bytes]) -> None:
        self.snippets = [snippet for part in program.values() for snippet in part.snippets]
        modules = {name: data for name, data in files.items() if name.endswith(".py")}
        self.snippets += [
            Snippet(n, 1, data.decode("utf-8-sig"), ()) for n, data in modules.items()
        ]

    @cached_property
    def words(self) -> set[str]:
        return {word for snippet in self.snippets for word in re.findall(r"\w+", snippet.source)}

    @cached_property
    def lines(self) -> dict[tuple[str, int], str]:
        return {
            (snippet.place, number): text
            for snippet in reversed(self.snippets)
            for number, text in enumerate(snippet.source.split("\n"), snippet.line)
        }

    def error(self, subject: str, report: Any) -> StudentError:
        report = report if isinstance(report, dict) else {}
        raised = getattr(builtins, str(report.get("kind")), None)
        is_builtin = isinstance(raised, type) and issubclass(raised, BaseException)
        kind = str(report["kind"]) if is_builtin else "an error"
        cause = f"{subject} raised {kind}"
        name = ".".join(str(report.get("name")).split(".")[:4])
        failure: Failure = "raised"
        if kind == "NotImplementedError":
            cause, failure = f"{subject} is not written yet (NotImplementedError)", "not started"
        elif kind == "MemoryError":
            cause, failure = f"{subject} used too much memory", "stopped"
        elif kind in ("SyntaxError", "IndentationError", "TabError"):
            cause = f"{subject} has a syntax error"
        elif report.get("name") and (name in subject or self.words.issuperset(name.split("."))):
            cause, failure = f"{cause}: {name[:MAX_LINE]} was not found", "undefined"
        if kind in ("ModuleNotFoundError", "ImportError", "FileNotFoundError"):
            is_the_kit = name.partition(".")[0] in ("minne", "minne_grader")
            failure = "raised" if is_the_kit else "lacking"
        place, line = self.locate(report.get("at"))
        return StudentError(
            cause,
            place,
            line,
            kind,
            str(report.get("message"))[:MAX_LINE],
            failure,
            name[:MAX_LINE] if failure == "undefined" else "",
            report.get("clean_exit") is True,
        )

    def locate(self, at: Any) -> tuple[str, str]:
        match at:
            case [str(place), int(line)] if (place, line) in self.lines:
                return f"{place}, line {line}", self.lines[place, line].strip()[:MAX_LINE]
        return "", ""
