"""After any order of an instructor's actions, each total is that of a simple model.

And every total that moves is printed by the command that moves it.
"""

from dataclasses import dataclass, field

import pytest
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

pytestmark = pytest.mark.slow

# Task 1.3 is worth 5, and none of these loses any of that.
WORK = {"right": first_lesson(), "slip": first_lesson("live-at-expiry"), "pdf": {"a.pdf": b"%PDF"}}
WORK["renamed"] = {"renamed.ipynb": WORK["slip"][NAMES[1]]}
SCORES = {"right": 15, "slip": 14, "renamed": 14, "mended": 15, "pdf": None}
POLICY = "due = 2027-03-04T00:00:00Z\n[late]\npercent_per_day = 10\n[extensions]\n"
LATE = "Minne_{id}_attempt_2027-03-04-12-00-00_{file}"
ids, works = st.sampled_from("ab"), st.sampled_from(list(WORK))
edits = st.tuples(st.sampled_from(["mark", "mend", "open", "extend"]), ids, st.integers(0, 5))


@dataclass
class Student:
    uploads: list = field(default_factory=list)  # (work, whether a download brought it)
    decisions: list = field(default_factory=lambda: [(None, None, None)])  # (work, total, upload)
    mark: float | None = None
    result: tuple = (None, None)  # the work that was last graded, and the score that counts
    stored: dict = field(default_factory=dict)  # the latest score of each work
    exported: dict = field(default_factory=dict)

    @property
    def attempts(self):
        return list(dict.fromkeys(work for work, _ in self.uploads))

    def download(self, work):
        if (work, True) not in self.uploads:
            self.uploads.append((work, True))

    def give(self, work):
        if work not in self.attempts:
            self.uploads.append((work, False))
            self.decisions.append((work, self.decisions[-1][1], (work, False)))

    @property
    def attempt(self):
        return (
            self.decisions[-1][0] or [work for work, downloaded in self.uploads if downloaded][-1]
        )

    def grade(self, kit):
        score = SCORES[self.attempt.split()[0]]
        score = score and score - 2 * kit.endswith("strict")
        if not kit.endswith("broken"):
            self.stored[self.attempt] = score
        self.show_stored()

    def show_stored(self):
        if (work := self.attempt) in self.stored:
            score, content = self.stored[work], work.replace("renamed", "slip")
            self.result = work, score and max(score, self.exported.get(content) or 0)

    @property
    def total(self):
        score = self.result[1]
        if self.decisions[-1][1] is not None or score is None:
            return self.decisions[-1][1]
        return score if self.mark is None else score - 5 + self.mark


def test_each_total_is_the_models(new_class):
    class Instructor(RuleBasedStateMachine):
        @initialize()
        def start(self):
            self.course, self.students, self.earlier = new_class(), {i: Student() for i in "ab"}, []
            self.said, self.shown, self.has_extension, self.saves = "", {}, False, 0
            # A third student, who is late, shows whether the settings count.
            (self.course.root / "minne.toml").write_text(POLICY)
            self.course.download({"late": WORK["right"]}, name=LATE)
            self.course("review", "late", "--accept")
            self.late = Student([("right", True)], result=("right", 15))
            self.download("slip", "slip")

        def graded(self, said, students=None):
            self.said += said
            for student in students or (*self.students.values(), self.late):
                student.grade(self.course.kit)

        @rule(a=works, b=works)
        def download(self, a, b):
            self.earlier.append((a, b))
            said = self.course.download({"a": WORK[a], "b": WORK[b]}, steps=None)
            for student, work in zip(self.students.values(), (a, b), strict=True):
                student.download(work)
            self.graded(said)

        @rule(data=st.data())
        def download_again(self, data):
            self.download(*data.draw(st.sampled_from(self.earlier)))

        @rule(id=ids, work=st.sampled_from(["right", "slip", "renamed"]))
        def mailed(self, id, work):
            said = self.course.by_hand(id, WORK[work])
            self.students[id].give(work)
            self.graded(said)

        def edit(self, kind, id, points):
            student = self.students[id]
            if kind == "mark":
                override(self.course.root, id, "1.3", points)
                student.mark = points
            elif kind == "open":
                self.course.open_and_save(id)
            elif kind == "extend":
                self.has_extension = not self.has_extension
                extension = "late = 2027-03-05T00:00:00Z" * self.has_extension
                (self.course.root / "minne.toml").write_text(POLICY + extension)
            elif student.attempt == "slip" == student.result[0]:
                self.saves += 1
                self.course.mend(id, new=f"> now + 0 * {self.saves}")  # unlike any earlier mend
                student.give(f"mended {self.saves}")

        @rule(edit=edits, command=st.sampled_from(["grade", "review"]))
        def edit_between_runs(self, edit, command):
            self.edit(*edit)
            self.graded(self.course("grade")) if command == "grade" else self.review()

        @rule(edit=edits)
        def edit_during_a_run(self, edit):
            self.graded(self.course("grade"))
            self.course.meanwhile.append(lambda: self.edit(*edit))
            self.graded(self.course("grade", "--again"))
            assert not self.course.meanwhile

        @rule(kind=st.sampled_from(["mild", "strict", "broken"]), grades=st.booleans())
        def upgrade(self, kind, grades):
            self.saves += 1
            self.course.kit = f"{self.saves} {kind}"
            self.graded(self.course("grade")) if grades else self.review()

        @rule()
        def export(self):
            said, cells = self.course.export("--provisional")
            self.said += said
            for id, student in (self.students | {"late": self.late}).items():
                if cells[id] is not None:
                    work, score = student.result
                    student.exported[work.replace("renamed", "slip")] = score
            assert cells == self.totals()

        @rule()
        def dry_run(self):
            self.course("grade", "--dry-run")

        def review(self, *arguments, code=0):
            self.said += self.course("review", *arguments, code=code)

        @rule(id=ids, data=st.data())
        def choose(self, id, data):
            number = data.draw(st.integers(1, len(self.students[id].attempts)))
            self.review(id, "--attempt", number)
            self.students[id].decisions.append((self.students[id].attempts[number - 1], None, None))
            self.graded("", [self.students[id]])

        @rule(id=ids, total=st.integers(0, 15))
        def give_total(self, id, total):
            self.decide(id, total, "--total", total)

        @rule(id=ids)
        def accept(self, id):
            self.decide(id, self.students[id].decisions[-1][1], "--accept")

        def decide(self, id, total, *options):
            decisions = self.students[id].decisions
            # A new comment makes it a new decision, even where the rest is as before.
            self.review(id, *options, "--comment", len(decisions))
            decisions.append((decisions[-1][0], total, None))
            assert results(self.course.root)[id]["review"] == []

        @rule(id=ids)
        def undo(self, id):
            decisions = self.students[id].decisions
            self.review(id, "--undo", code=int(len(decisions) == 1))
            if len(decisions) > 1:
                student = self.students[id]
                if upload := decisions.pop()[2]:
                    student.uploads.remove(upload)
                student.show_stored()

        @rule(lost=st.sampled_from(["", "gradebook.db", ".minne/ledger.db", "results.json"]))
        def grade_again(self, lost):
            if lost:
                (self.course.root / lost).unlink()
            self.graded(self.course("grade", "--again"))

        def totals(self):
            late = round(self.late.total * (1 if self.has_extension else 0.9), 2)
            return {id: student.total for id, student in self.students.items()} | {"late": late}

        @invariant()
        def totals_agree_and_each_change_was_printed(self):
            totals = {id: row["total"] for id, row in results(self.course.root).items()}
            assert totals == self.totals()
            for id, old in self.shown.items():
                before, after = (
                    "no mark" if t is None else f"{t:g} of 15" for t in (old, totals[id])
                )
                lines = [line for line in self.said.splitlines() if line.startswith(f"  {id}: ")]
                assert before == after or (f": {before} ->" in lines[0] or "still" in lines[0])
                assert before == after or any(f"-> {after}: " in line for line in lines)
            self.said, self.shown = "", totals

    chosen = settings(
        max_examples=6,
        stateful_step_count=25,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(Instructor, settings=chosen)
