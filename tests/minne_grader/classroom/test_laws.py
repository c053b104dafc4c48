"""The eight laws of a class, after any order of an instructor's actions.

Each action is done in two classes. The twin has other ids, and gets rows and downloads in the
opposite order. `--law-runs 200` searches for longer.
"""

import re
import zipfile
from datetime import datetime, timedelta

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.support import NAMES, Notebooks, first_lesson, gradebook, override, results

pytestmark = pytest.mark.slow

WORK = {
    "right": first_lesson(),
    "slip": first_lesson("live-at-expiry"),
    "worse": first_lesson("never-expires"),
    "packed": {"final.rar": b"Rar!\x1a\x07\0"},
}
WORK["renamed"] = {"renamed.ipynb": WORK["slip"][NAMES[1]]}
IDS = ["aqa1", "bqb2", "cqc3", "dqd4"]
TWIN_IDS = ["zqz9", "yqy8", "xqx7", "wqw6"]
COLUMN = "--column", "Minne"
START = datetime(2027, 3, 1)

people, days = st.integers(0, len(IDS) - 1), st.integers(0, 6)
uploads = st.tuples(people, st.sampled_from(list(WORK)), days)
groups = st.sampled_from([None, "", "Owls", "Owls", "Lab 2", "Lab 2"])  # None: not in the roster
decisions = st.one_of(
    st.tuples(st.just("--total"), st.integers(0, 15)),
    st.tuples(st.just("--passed"), st.sampled_from(["yes", "no"])),
    st.tuples(st.just("--with"), st.none() | people),
    st.tuples(st.just("--attempt"), st.integers(0, 5)),
    st.tuples(st.just("--student"), st.sampled_from(["right", "worse"])),
    st.tuples(st.sampled_from(["--accept", "--take-new"]), st.none()),
)


def name_of(id):
    return f"Prov{id[:3]} Sample{id[:3]}"


def changes_in(said):
    block = re.search(r"Changes of marks:\n((?:  .*\)(?:, \w+)?: .*\n)+)", said)
    return block[1].splitlines() if block else []


def everything_in(folder):
    for path in folder.rglob("*"):
        yield path, path.relative_to(folder).as_posix().encode()
        if path.suffix == ".zip" and path.name != "starter.zip":
            with zipfile.ZipFile(path) as archive:
                yield from ((path, archive.read(name)) for name in archive.namelist())
        if path.is_file() and "minne_lab" not in path.parts:
            yield path, path.read_bytes()


class Side:
    """One of the two classes. It holds every command to the second half of law 5."""

    def __init__(self, course, ids, order):
        self.course, self.ids, self.order = course, ids, order

    def rows(self):
        rows = results(self.course.tables)
        return {n: rows[id] for n, id in enumerate(self.ids) if id in rows}

    def totals(self):
        return {n: row["total"] for n, row in self.rows().items() if row["total"] is not None}

    def term_totals(self):
        rows = results(self.course.root)
        return {n: rows[id]["total"] for n, id in enumerate(self.ids) if id in rows}

    def history(self, person):
        return re.findall(r"UTC  (.*)", self.course("review", self.ids[person]))

    def do(self, command):
        before = self.totals()
        said = command()
        for person, row in self.rows().items():
            if before and row["total"] != before.get(person):  # the first marks come as a table
                own = rf"\({row['id']}\)(, minne)?: "
                lines = [line for line in changes_in(said) if re.search(own, line)]
                now = "no mark" if row["total"] is None else f"{row['total']:g} of 15"
                assert lines and now in lines[-1], said
                assert lines[-1].partition(": ")[2] in self.history(person)
        return said

    def __call__(self, *arguments, code=0):
        return self.do(lambda: self.course(*arguments, code=code))

    def with_dry_run(self, command):
        """Law 5."""
        is_first = not self.totals()
        promised = changes_in(command("--dry-run"))
        said = self.do(command)
        assert is_first or promised == changes_in(said)
        return said

    def attempts(self, person):
        """The numbers of what was handed in, by time, which is the same in both classes."""
        said = self.course("review", self.ids[person])
        found = re.findall(r"^  attempt (\d+).*?: handed in.*?, (2027[\d :-]+)", said, re.M)
        return [number for number, _ in sorted(found, key=lambda pair: pair[1])]

    def holder(self, person):
        """Whose name formgrader shows this person's work under, if it is graded."""
        row = self.rows()[person]
        return (row["work_of"] or row["id"]) if row["score"] is not None else None


@pytest.mark.parametrize("is_term", [False, True])
def test_the_laws_hold(is_term, new_class, request):
    class Instructor(RuleBasedStateMachine):
        @initialize(first=uploads, second=uploads, listed=st.tuples(*[groups] * len(IDS)))
        def start(self, first, second, listed):
            self.main = Side(new_class(), IDS, 1)
            self.sides = self.main, Side(new_class(), TWIN_IDS, -1)
            self.due, self.extensions, self.count = 2, {}, 0
            self.erased, self.handed_in, self.exported = set(), set(), {}
            for side in self.sides if is_term else ():
                side.course.assignment = "minne"
            self.save_settings()
            for side in self.sides:
                side.course("review")
            self.roster(("",) * len(IDS), None)
            self.download(first, second)
            self.roster(listed, "yes")

        def is_there(self, person):
            return person in self.main.rows()

        def save_settings(self):
            for side in self.sides:
                lines = [f"due = {START + timedelta(self.due)}Z", "[late]", "percent_per_day = 10"]
                lines.append("[extensions]")
                for person, day in list(self.extensions.items())[:: side.order]:
                    lines.append(f"{side.ids[person]} = {START + timedelta(day)}Z")
                if is_term:
                    lines += ["[[assignment]]", "name = 'minne'", "lessons = 1"]
                    lines += ["[[assignment]]", "name = 'later'", "lessons = 2"]
                (side.course.root / "minne.toml").write_text("\n".join([*lines, ""]))

        @rule(first=uploads, second=uploads)
        def download(self, first, second):
            timed = []
            for person, work, day in (first, second):
                self.count += 1
                timed.append((person, work, START + timedelta(day, minutes=self.count)))
                self.handed_in |= {(person, name) for name in WORK[work]}
            for side in self.sides:
                for person, work, time in timed[:: side.order]:
                    name = f"Minne_{{id}}_attempt_{time:%Y-%m-%d-%H-%M-%S}_{{file}}"
                    own = {side.ids[person]: WORK[work]}
                    side.do(lambda: side.course.download(own, name=name))  # noqa: B023

        @precondition(lambda self: is_term)
        @rule(person=people)
        def hand_in_to_the_other_assignment(self, person):
            for side in self.sides:
                before, name = side.rows(), "Minne_{id}_attempt_2027-03-09-00-00-00_{file}"
                own = {side.ids[person]: Notebooks().files()}
                side.course.download(own, "--assignment", "later", name=name, steps=None)
                assert all(side.totals().get(n) == row["total"] for n, row in before.items())

        @rule(listed=st.tuples(*[groups] * len(IDS)), teams=st.sampled_from([None, "yes", "no"]))
        def roster(self, listed, teams):
            """Law 4."""
            before = {person: self.main.history(person) for person in self.main.totals()}
            totals = self.main.totals()
            for side in self.sides:
                rows = zip(side.ids, listed, strict=True)
                lines = [f"{id},{name_of(id)},{group}" for id, group in rows if group is not None]
                lines = ["username,name,group", "other,Prov Other,", *lines[:: side.order]]
                path = side.course.file("roster.csv", "\n".join(lines).encode())
                options = ["--roster", path, *(["--teams", teams] if teams else [])]
                side.with_dry_run(lambda *dry: side.course("grade", *options, *dry))  # noqa: B023
            for person, history in before.items():
                assert self.main.history(person)[: len(history)] == history
            assert teams or self.main.totals() == totals

        @rule(answer=st.sampled_from(["yes", "no"]))
        def teams(self, answer):
            for side in self.sides:
                side("review", "--teams", answer)

        @rule(person=people, day=days)
        def extend(self, person, day):
            """Law 7."""
            if person in self.extensions or person in self.erased:
                return
            before = self.main.rows()
            self.extensions[person] = day
            self.save_settings()
            for side in self.sides:
                side("review")
            for n, row in self.main.rows().items():
                assert row["days_late"] <= before[n]["days_late"]

        @rule(day=days)
        def move_the_due_date(self, day):
            self.due = day
            self.save_settings()
            for side in self.sides:
                side.with_dry_run(lambda *dry: side.course("grade", *dry))  # noqa: B023
            for row in self.main.rows().values():
                if row["days_late"]:
                    assert datetime.fromisoformat(row["handed_in"]) > START + timedelta(day)

        @rule(person=people, points=st.integers(0, 5))
        def mark(self, person, points):
            if self.is_there(person) and self.main.holder(person):
                for side in self.sides:
                    override(side.course.root, side.holder(person), "1.3", points)
                    side("review")
                assert self.main.rows()[person]["overrides"] == {"1.3": points}

        @rule(person=people)
        def mend(self, person):
            if not (self.is_there(person) and self.main.holder(person)):
                return
            self.count += 1
            for side in self.sides:
                for path in side.course.copy(side.holder(person)).parent.glob("*.ipynb"):
                    text = path.read_text(encoding="utf-8")
                    mend = f"> now + 0 * {self.count}"
                    path.write_text(text.replace(">= now", mend), encoding="utf-8")
                side.with_dry_run(lambda *dry: side.course("grade", *dry))  # noqa: B023

        def decide_in(self, side, person, option, value):
            """Returns whether there was such a decision to make."""
            id = side.ids[person]
            self.count += 1
            if option == "--student":
                files = WORK[value] | {"note.txt": str(self.step).encode()}
                side.do(lambda: side.course.by_hand(id, files))
                return True
            if option == "--with":
                if value is not None and (value == person or not self.has_work(value)):
                    return False
                value = "none" if value is None else side.ids[value]
            if option == "--attempt":
                if not (numbers := side.attempts(person)):
                    return False
                value = numbers[value % len(numbers)]
            if option == "--take-new" and "it would be" not in str(side.rows()[person]["notes"]):
                return False
            given = [option] if value is None else [option, value]
            side("review", id, *given, "--comment", f"Decision {self.step}.")
            return True

        def has_work(self, person):
            return self.is_there(person) and self.main.rows()[person]["attempts"] > 0

        @rule(person=people, decision=decisions, is_undone=st.booleans())
        def decide(self, person, decision, is_undone):
            """Law 2."""
            self.step = self.count
            for side in self.sides[::-1] if self.is_there(person) else ():
                before = side.rows()
                if self.decide_in(side, person, *decision) and is_undone:
                    side("review", side.ids[person], "--undo")
                    assert {n: side.rows()[n] for n in before} == before

        @rule()
        def export(self):
            """The second half of law 6."""
            for side in self.sides:
                rows = side.rows()
                settled = {n for n in side.totals() if not rows[n]["waits_for"]}
                _, cells = side.course.export(*COLUMN, code=int(not settled))
                written = {n: cells[row["id"]] for n, row in rows.items()}
                assert written == {n: rows[n]["total"] if n in settled else None for n in rows}
            self.exported |= {n: rows[n] for n in settled}

        @rule(kind=st.sampled_from(["mild", "strict"]))
        def upgrade(self, kind):
            """Law 6."""
            self.count += 1
            twin = self.sides[1]
            unchanged = [n for n, row in twin.rows().items() if row == self.exported.get(n)]
            for side in self.sides:
                side.course.kit = f"{self.count} {kind}"
                side.with_dry_run(lambda *dry: side.course("grade", *dry))  # noqa: B023
            for person in unchanged:
                assert twin.totals()[person] >= self.exported[person]["total"]

        @precondition(lambda self: len(self.erased) < 2)
        @rule(person=people)
        def erase(self, person):
            """Law 3."""
            if not self.is_there(person):
                return
            self.erased.add(person)
            self.extensions.pop(person, None)
            for side in self.sides:
                others = {n: total for n, total in side.totals().items() if n != person}
                in_term = {n: total for n, total in side.term_totals().items() if n != person}
                for command in (["erase", side.ids[person], "--yes"], ["grade"]):
                    side(*command)
                    assert (side.totals(), side.term_totals()) == (others, in_term)

        @rule(lost=st.sampled_from(["gradebook.db", ".minne/ledger.db", "results.json"]))
        def lose(self, lost):
            before = self.main.rows()
            (self.main.course.root / lost).unlink(missing_ok=True)
            self.main.course("review")
            assert self.main.rows() == before

        @invariant()
        def names_and_order_do_not_matter(self):
            """Law 1."""
            keys = "total", "passed", "status", "days_late", "overrides"
            one, other = (
                {n: [row[key] for key in keys] for n, row in side.rows().items()}
                for side in self.sides
            )
            assert one == other
            assert self.main.term_totals() == self.sides[1].term_totals()

        @invariant()
        def the_erased_stay_away(self):
            """Law 3."""
            traces = [IDS[person][:3].encode() for person in self.erased]
            for path, data in everything_in(self.main.course.root) if traces else ():
                assert not any(trace in data for trace in traces), path

        @invariant()
        def every_file_is_in_sight(self):
            """Law 8."""
            for person in {person for person, _ in self.handed_in} - self.erased:
                said = self.main.course("review", IDS[person])
                assert all(name in said for who, name in self.handed_in if who == person)

        @invariant()
        def formgrader_shows_the_same(self):
            with gradebook(self.main.course.root) as book:
                for person, row in self.main.rows().items():
                    if holder := self.main.holder(person):
                        shown = book.find_submission("minne", holder)
                        points = shown.score - shown.late_submission_penalty + row["adjustment"]
                        assert points == pytest.approx(row["total"])

    chosen = settings(
        max_examples=request.config.getoption("--law-runs"),
        stateful_step_count=25,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(Instructor, settings=chosen)
