"""After any order of an instructor's actions, each total is that of a simple model."""

from dataclasses import dataclass, field

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from tests.support import NAMES, first_lesson, override, results

# Task 1.3 is worth 5, and none of these loses any of that.
WORK = {"right": first_lesson(), "slip": first_lesson("live-at-expiry"), "pdf": {"a.pdf": b"%PDF"}}
WORK["renamed"] = {"renamed.ipynb": WORK["slip"][NAMES[1]]}
SCORES = {"right": 15, "slip": 14, "renamed": 14, "mended": 15, "pdf": None}
ids, works = st.sampled_from("ab"), st.sampled_from(list(WORK))


@dataclass
class Student:
    attempts: list = field(default_factory=list)  # (work, whether a download brought it)
    decisions: list = field(default_factory=lambda: [(None, None)])  # (attempt, total)
    mark: float | None = None

    def add(self, work, downloaded):
        if is_new := work not in [known for known, _ in self.attempts]:
            self.attempts.append((work, downloaded))
        return is_new

    def choose_last(self):
        self.decisions.append((len(self.attempts), self.decisions[-1][1]))

    @property
    def score(self):
        chosen = self.decisions[-1][0]
        downloads = [work for work, downloaded in self.attempts if downloaded]
        return SCORES[self.attempts[chosen - 1][0] if chosen else downloads[-1]]

    @property
    def total(self):
        if self.decisions[-1][1] is not None or self.score is None:
            return self.decisions[-1][1]
        return self.score if self.mark is None else self.score - 5 + self.mark


def test_each_total_is_the_models(new_class):
    class Instructor(RuleBasedStateMachine):
        @initialize()
        def start(self):
            self.course, self.students, self.earlier = new_class(), {i: Student() for i in "ab"}, []
            self.download("slip", "slip")

        @rule(a=works, b=works)
        def download(self, a, b):
            self.earlier.append((a, b))
            self.course.download({"a": WORK[a], "b": WORK[b]})
            for student, work in zip(self.students.values(), (a, b), strict=True):
                student.add(work, downloaded=True)

        @rule(data=st.data())
        def download_again(self, data):
            self.download(*data.draw(st.sampled_from(self.earlier)))

        @rule(id=ids, work=st.sampled_from(["right", "slip", "renamed"]))
        def mailed(self, id, work):
            self.course.by_hand(id, WORK[work])
            if self.students[id].add(work, downloaded=False):
                self.students[id].choose_last()

        @rule(id=ids)
        def mend(self, id):
            if (student := self.students[id]).score == 14:
                copy = self.course.root / "submitted" / id / "minne" / NAMES[1]
                mend = "> now" + " " * len(student.attempts)  # unlike any earlier mend
                copy.write_text(copy.read_text().replace(">= now", mend))
                student.attempts.append(("mended", False))
                student.choose_last()
                self.course("grade")

        @rule(id=ids, points=st.integers(0, 5))
        def mark(self, id, points):
            override(self.course.root, id, "1.3", points)
            self.students[id].mark = points
            self.course("grade")

        @rule(id=ids, data=st.data())
        def choose(self, id, data):
            number = data.draw(st.integers(1, len(self.students[id].attempts)))
            self.course("review", id, "--attempt", number)
            self.students[id].decisions.append((number, None))

        @rule(id=ids, total=st.integers(0, 15))
        def give_total(self, id, total):
            self.decide(id, total, "--total", total)

        @rule(id=ids)
        def accept(self, id):
            self.decide(id, self.students[id].decisions[-1][1], "--accept")

        def decide(self, id, total, *options):
            decisions = self.students[id].decisions
            # A new comment makes it a new decision, even where the rest is as before.
            self.course("review", id, *options, "--comment", len(decisions))
            decisions.append((decisions[-1][0], total))
            assert results(self.course.root)[id]["review"] == []

        @rule(id=ids)
        def undo(self, id):
            decisions = self.students[id].decisions
            self.course("review", id, "--undo", code=int(len(decisions) == 1))
            del decisions[max(1, len(decisions) - 1) :]

        @rule(lost=st.sampled_from(["", "gradebook.db", ".minne/students/a.json", "results.json"]))
        def grade_again(self, lost):
            if lost:
                (self.course.root / lost).unlink()
            self.course("grade", "--again")

        @invariant()
        def totals_agree(self):
            totals = {id: row["total"] for id, row in results(self.course.root).items()}
            assert totals == {id: student.total for id, student in self.students.items()}

    chosen = settings(
        max_examples=5,
        stateful_step_count=20,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(Instructor, settings=chosen)
