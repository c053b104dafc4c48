"""An open class folder: its ledger, its settings, and the standing that follows from them."""

import difflib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple, replace
from pathlib import Path
from typing import Any, TypeVar

from minne_grader import kit
from minne_grader.classroom import consent, plan, versions
from minne_grader.classroom.cache import Cache, Listing
from minne_grader.classroom.edge.gradebook_rows import Entry
from minne_grader.classroom.layout import ASSIGNMENTS
from minne_grader.classroom.ledger.events import Basis, Event, OptionsSet, Planned
from minne_grader.classroom.ledger.store import Code, Ledger
from minne_grader.classroom.originals import Originals
from minne_grader.classroom.settings import TERM, Assignment, Settings, read_settings
from minne_grader.classroom.standing.derive import standings
from minne_grader.classroom.standing.facts import Facts, last
from minne_grader.classroom.standing.model import Standing
from minne_grader.classroom.standing.term import term_standings
from minne_grader.disk import digest
from minne_grader.engine.model import Files, Rules
from minne_grader.errors import UserError
from minne_grader.submissions.entries import CLASS_MARK
from minne_lab.steps import ALL_TASKS

E = TypeVar("E", bound=Event)


class ClassFolder:
    def __init__(self, root: Path, ledger: Ledger, cache: Cache) -> None:
        self.root, self.ledger, self.cache = root.resolve(), ledger, cache
        self.own, self.gradebook = self.root / CLASS_MARK, self.root / "gradebook.db"
        self.news: list[str] = []  # what this command should tell the instructor
        self.original = self.root  # in a dry run, the class that this is a copy of
        self.is_trial = False  # then no view or setting is written
        # The edges as this command last read them. What differs from that is not written over.
        self.entries_read: dict[tuple[str, str], Entry] = {}
        self.copies_read: dict[Path, Listing] = {}
        self._facts = ledger.version, Facts(ledger.events)
        self._derived: dict[str, tuple[object, list[Standing]]] = {}
        self.seed, self.options = self.facts.seed, self.facts.options
        self._name = TERM  # of the assignment that is being worked on
        self.read_settings()

    def read_settings(self) -> None:
        settings = read_settings(path := self.root / "minne.toml")
        try:
            self.use(settings)
        except UserError as error:
            raise UserError(f"{path}: {error}") from None

    def use(self, settings: Settings) -> None:
        """Raises, and changes nothing, if the class cannot have that plan."""
        used = self.facts.assignments_in_use
        new = plan.plan_of(settings, self.options, used)
        if settings.assignments:
            earlier = [event.lessons for event in self.facts.all(Planned)]
            plan.refuse_grading_released(earlier, plan.lessons_of(new), used)
        self.settings, self.plan = settings, new

    @property
    def facts(self) -> Facts:
        if self._facts[0] != self.ledger.version:
            self._facts = self.ledger.version, Facts(self.ledger.events)
        return self._facts[1]

    @property
    def has_several(self) -> bool:
        return len(self.plan) > 1

    @property
    def assignment(self) -> Assignment:
        """The one that is being worked on. Where there are several, it is at first the term."""
        if self._name == TERM:
            return plan.term_of(self.plan) if self.has_several else self.plan[0]
        for assignment in self.plan:
            if assignment.name == self._name:
                return assignment
        names = ", ".join(one.name for one in self.plan)
        raise UserError(f'The class has no assignment "{self._name}". It has {names}.')

    @property
    def is_at_term(self) -> bool:
        return self.assignment.name == TERM

    def select(self, name: str | None) -> None:
        self._name = name or TERM
        _ = self.assignment  # it refuses an unknown name

    @property
    def latest_in_use(self) -> str:
        """The last assignment that has hand-ins, or else the first."""
        names = [assignment.name for assignment in self.plan]
        return last([name for name in names if name in self.facts.first_uploads]) or names[0]

    def select_by_task(self, task: str) -> None:
        """A lesson is in one assignment, so its tasks say which."""
        step = ALL_TASKS[task].step if task in ALL_TASKS else None
        self.select(next((one.name for one in self.plan if step in one.steps), None))

    def require_one(self, what: str) -> None:
        if self.is_at_term:
            names = ", ".join(one.name for one in self.plan)
            raise UserError(f"Add --assignment, to say which assignment {what}. There are {names}.")

    @contextmanager
    def at(self, name: str) -> Iterator[Assignment]:
        before, self._name = self._name, name
        try:
            yield self.assignment
        finally:
            self._name = before

    @property
    def selected(self) -> list[str]:
        """The assignment that is being worked on, or all of the term's."""
        return [one.name for one in self.plan] if self.is_at_term else [self.assignment.name]

    @property
    def home(self) -> str:
        """Where its tables and pages are, as the start of a path. The term's are at the top."""
        is_part = self.has_several and not self.is_at_term
        return f"{ASSIGNMENTS}/{self.assignment.name}/" if is_part else ""

    @property
    def originals(self) -> Originals:
        return Originals(self.root, self.facts.people)

    def add(self, event: E, code: Code | None = None) -> E:
        """An event of the assignment. One of the whole class goes to `ledger.add`."""
        return self.ledger.add(replace(event, assignment=self.assignment.name), code)

    def remember(self, **changes: Any) -> None:
        if (options := replace(self.options, **changes)) != self.options:
            self.options = self.ledger.add(OptionsSet(options=options)).options
            self.use(self.settings)

    def rules(self) -> Rules:
        options, assignment = self.options, self.assignment
        return Rules(
            self.seed,
            assignment.steps,
            self.settings.points,
            self.settings.limits,
            private_checks(Path(options.checks)) if options.checks else {},
            options.require_sandbox,
            options.unconfined and consent.is_given(self.original, self.seed, consent.UNCONFINED),
            assignment.released,
        )

    def rules_to_run(self) -> Rules:
        checks = self.options.checks
        if checks and not consent.may_run_checks(self.original, self.seed, checks):
            raise UserError(
                f"The class names private checks that came with it, in {checks}. They would run "
                "with your rights. If they are yours, give them once more with --checks."
            )
        return self.rules()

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

    def standings(self, only: Sequence[int] = ()) -> list[Standing]:
        if self.is_at_term:
            parts = {}
            for name in self.selected:
                with self.at(name):
                    parts[name] = self.standings(only)
            return term_standings(self.facts, parts)
        name, inputs = self.assignment.name, self._inputs()
        if only:
            return standings(*inputs, only=only)
        if name not in self._derived or self._derived[name][0] != inputs:
            self._derived[name] = inputs, standings(*inputs)
        return self._derived[name][1]

    def standing_of(self, person: int) -> Standing:
        return self.standings(only=[person])[0]

    def find(self, id: str) -> int:
        """The person, also where the id is another name that their work came under."""
        entry = self.find_entry(id)
        return self.facts.owners.get(entry, entry)

    def find_entry(self, id: str) -> int:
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
        name = self.assignment.name
        return digest({}, self.seed, "copy", slug if name == kit.ASSIGNMENT else f"{slug}/{name}")


def private_checks(folder: Path) -> Files:
    files = kit.files_under(folder, "*.py")
    if not any(Path(name).name.startswith("test_") for name in files):
        raise UserError(f"{folder} has no test_*.py. Give --checks another folder, or `none`.")
    return files
