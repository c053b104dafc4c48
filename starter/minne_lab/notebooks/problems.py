"""The statements that did not run and that a learner should hear of. A trial's error is none."""

from dataclasses import dataclass

from minne_lab.checking.guarded import TimeUp
from minne_lab.notebooks.loader import Snippet, snippet_of
from minne_lab.notebooks.mentions import with_what_they_mention
from minne_lab.notebooks.reader import Loaded
from minne_lab.notebooks.work import Work
from minne_lab.steps import STEPS, base_of


@dataclass(frozen=True)
class Problem:
    place: str  # "03_episodes.ipynb, cell 7, line 12"
    cause: str
    is_fatal: bool  # a name that the answers use is missing because of it

    def __str__(self) -> str:
        return f"{self.place} did not run: {self.cause}"


def problems_in(work: Work, step: int, loaded: Loaded) -> list[Problem]:
    answer, earlier = work.answers.get(step), STEPS[step].builds_on
    if answer is None:
        return []
    if earlier in loaded.lessons and base_of(step) not in loaded.lessons[earlier]:
        return []  # they would only echo the earlier lesson's
    in_use = set(with_what_they_mention(answer.lesson, answer.definitions, STEPS[step].helpers))
    problems = []
    for placed in answer.in_order:
        snippet = snippet_of(answer, placed)
        if (error := loaded.errors.get(snippet)) is None:
            continue
        # Such a statement may have run in the learner's own kernel.
        is_our_doing = isinstance(error, TimeUp | PermissionError | FileNotFoundError)
        if placed in in_use or is_our_doing:
            is_missing = bool(placed.statement.binds - {"*"} - loaded.lessons[step].keys())
            problems.append(_problem(snippet, error, placed in in_use and is_missing))
    return problems


def _problem(snippet: Snippet, error: BaseException, is_fatal: bool) -> Problem:
    line, cause = snippet.line, f"{type(error).__name__}: {error}"
    if isinstance(error, SyntaxError):
        line, cause = error.lineno or line, f"{type(error).__name__}: {error.msg}"
    elif isinstance(error, TimeUp):
        cause = "it took too long, and was passed over"
    return Problem(f"{snippet.place}, line {line}", cause, is_fatal)
