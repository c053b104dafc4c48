"""What waits for the instructor, and what to do next."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from minne_grader.classroom import handout
from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.settings import TERM
from minne_grader.classroom.standing.teams import Teams
from minne_grader.classroom.views.history import is_returned
from minne_grader.classroom.views.publishing import Board
from minne_grader.questions import ORAL
from minne_grader.reports.review import to_review
from minne_grader.reports.terminal import count


@dataclass(frozen=True)
class Step:
    text: str
    button: str
    screen: str
    assignment: str


class Overview:
    def __init__(self, folder: ClassFolder, boards: Mapping[str, Board]) -> None:
        self.folder, self.boards = folder, boards
        self.names = [assignment.name for assignment in folder.plan]

    @cached_property
    def teams_waiting(self) -> int:
        return len(Teams(self.folder.facts).waiting)

    @cached_property
    def to_review(self) -> dict[str, int]:
        return {name: len(to_review(self.boards[name].rows)) for name in self.names}

    @cached_property
    def to_mark(self) -> dict[str, int]:
        found = {}
        for name in self.names:
            waiting = ((one, task) for one in self.boards[name].listed for task in one.to_mark)
            found[name] = len(
                {(one.person if t == ORAL else one.work.lead, t) for one, t in waiting}
            )
        return found

    @cached_property
    def next(self) -> Step:
        here = self.folder.assignment.name
        return next(
            self._steps(), Step("All marks are returned.", "See everyone", "students", here)
        )

    def _steps(self) -> Iterator[Step]:
        folder, begun = self.folder, self.folder.facts.assignments_in_use
        if self.teams_waiting:
            text = f"Say whether {count(self.teams_waiting, 'group')} share their work."
            yield Step(text, "See the teams", "review", folder.assignment.name)
        for name in (name for name in self.names if name in begun):
            yield from self._steps_in(name)
        for name in (name for name in self.names if name not in begun):
            what = name if folder.has_several else "the course"
            text = f"Hand out {what}. When the work has come, give Minne your LMS's download."
            yield Step(text, "Add hand-ins", "hand-ins", name)
        if folder.has_several and (left := self._unreturned(TERM)):
            yield Step(
                f"Return the term's sum for {count(left, 'student')}.", "Return", "return", TERM
            )
        for name in self.names:
            with folder.at(name):
                if handout.is_outdated(folder):
                    yield Step("The starter is out of date.", "Renew it", "class", name)

    def _steps_in(self, name: str) -> Iterator[Step]:
        where = f" in {name}" if self.folder.has_several else ""
        if outdated := sum(bool(one.work.outdated) for one in self.boards[name].listed):
            yield Step(f"Grade {count(outdated, 'hand-in')}{where}.", "Grade", "hand-ins", name)
        if left := self.to_review[name]:
            yield Step(f"Decide on {count(left, 'hand-in')}{where}.", "Review", "review", name)
        if left := self.to_mark[name]:
            yield Step(f"Mark {count(left, 'answer')}{where}.", "Mark", "mark", name)
        if left := self._unreturned(name):
            yield Step(
                f"Return {count(left, 'mark')}{where} to your LMS.", "Return", "return", name
            )

    def _unreturned(self, name: str) -> int:
        ready = (
            one for one in self.boards[name].listed if one.is_settled and one.total is not None
        )
        return sum(not is_returned(self.folder.facts, name, standing) for standing in ready)
