"""An open class folder: its ledger, its settings, and the standing that follows from them."""

import difflib
from dataclasses import astuple, replace
from pathlib import Path
from typing import Any, TypeVar

from minne_grader import kit
from minne_grader.classroom import versions
from minne_grader.classroom.cache import Cache, Listing
from minne_grader.classroom.edge.gradebook_rows import Entry
from minne_grader.classroom.ledger.events import Basis, Event, OptionsSet
from minne_grader.classroom.ledger.store import Code, Ledger
from minne_grader.classroom.originals import Originals
from minne_grader.classroom.settings import Assignment, Settings, read_settings
from minne_grader.classroom.standing.derive import standings
from minne_grader.classroom.standing.facts import Facts
from minne_grader.classroom.standing.model import Standing
from minne_grader.disk import digest
from minne_grader.engine.model import Files, Rules
from minne_grader.errors import UserError
from minne_grader.submissions.entries import CLASS_MARK
from minne_lab.steps import ALL_TASKS, STEPS

E = TypeVar("E", bound=Event)


class ClassFolder:
    def __init__(self, root: Path, ledger: Ledger, cache: Cache) -> None:
        self.root, self.ledger, self.cache = root.resolve(), ledger, cache
        self.own, self.gradebook = self.root / CLASS_MARK, self.root / "gradebook.db"
        self.news: list[str] = []  # what this command should tell the instructor
        # The edges as this command last read them. What differs from that is not written over.
        self.entries_read: dict[tuple[str, str], Entry] = {}
        self.copies_read: dict[Path, Listing] = {}
        self._facts = ledger.version, Facts(ledger.events)
        self._derived: tuple[object, list[Standing]] = None, []
        self.seed, self.options = self.facts.seed, self.facts.options
        self.settings = read_settings(root / "minne.toml")

    @property
    def facts(self) -> Facts:
        if self._facts[0] != self.ledger.version:
            self._facts = self.ledger.version, Facts(self.ledger.events)
        return self._facts[1]

    @property
    def assignment(self) -> Assignment:
        steps = tuple(step for step in self.options.steps if step in STEPS)
        due, extensions = self.settings.due, self.settings.extensions
        return Assignment(kit.ASSIGNMENT, steps, self.options.released, due, extensions)

    @property
    def originals(self) -> Originals:
        return Originals(self.root, self.facts.people)

    def add(self, event: E, code: Code | None = None) -> E:
        """An event of the assignment. One of the whole class goes to `ledger.add`."""
        return self.ledger.add(replace(event, assignment=self.assignment.name), code)

    def remember(self, **changes: Any) -> None:
        if (options := replace(self.options, **changes)) != self.options:
            self.options = self.ledger.add(OptionsSet(options=options)).options

    def rules(self) -> Rules:
        options, assignment = self.options, self.assignment
        return Rules(
            self.seed,
            assignment.steps,
            self.settings.points,
            self.settings.limits,
            private_checks(Path(options.checks)) if options.checks else {},
            options.require_sandbox,
            options.unconfined,
            assignment.released,
        )

    def basis(self, rules: Rules) -> Basis:
        exact = versions.exact_version()
        if not self.cache.has("kit", exact):
            self.cache.keep("kit", exact, versions.grading_version())
        return Basis(
            kit=self.cache.text("kit"),
            checks=digest({n: versions.meaning_of(d) for n, d in rules.private_checks.items()}),
            limits=digest({}, *map(float, astuple(rules.limits))),
            points={id: rules.points[id] for id, t in ALL_TASKS.items() if t.step in rules.steps},
            released=rules.released,
        )

    def _inputs(self) -> tuple[Facts, Settings, Assignment, Basis]:
        return self.facts, self.settings, self.assignment, self.basis(self.rules())

    def standings(self) -> list[Standing]:
        if self._derived[0] != (inputs := self._inputs()):
            self._derived = inputs, standings(*inputs)
        return self._derived[1]

    def standing_of(self, person: int) -> Standing:
        return standings(*self._inputs(), only=[person])[0]

    def find(self, id: str) -> int:
        """By id, or else by folder name, or by a roster's id or a name that only one has."""
        people = self.facts.people
        ids = {one.student.id: person for person, one in people.items()}
        slugs = {one.slug: person for person, one in people.items()}
        for known in (ids, slugs, self.facts.by_id):
            if id in known:
                return known[id]
        named = [p for p, one in people.items() if one.student.name.casefold() == id.casefold()]
        if len(named) == 1:
            return named[0]
        close = "".join(f" Did you mean {c}?" for c in difflib.get_close_matches(id, ids, 1))
        raise UserError(f'Nobody in the class has the id "{id}"; grades.csv lists them.{close}')

    def part_of(self, stage: str, slug: str) -> Path:
        """A student's folder in submitted/, autograded/ or feedback/."""
        return self.root.joinpath(stage, slug, self.assignment.name)

    def sign(self, slug: str) -> str:
        """For the seal of a copy. It is made from the seed, so students cannot forge it."""
        return digest({}, self.seed, "copy", slug)


def private_checks(folder: Path) -> Files:
    files = kit.files_under(folder, "*.py")
    if not any(Path(name).name.startswith("test_") for name in files):
        raise UserError(f"{folder} has no test_*.py. Give --checks another folder, or `none`.")
    return files
