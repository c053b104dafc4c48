"""Whose work is most like another's, or the kit's own. It changes no mark, and holds none back."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from minne_grader.engine.model import Result
from minne_grader.engine.similarity import code_prints, own_prints, prose_prints, unpacked
from minne_grader.filling import reference_work, without_markers
from minne_grader.questions import sample_answers
from minne_grader.reports.model import Row, one_of_each_team
from minne_lab.notebooks.statements import PARSE_ERRORS, nested, statements_in
from minne_lab.notebooks.written import prose_of, written_answer
from minne_lab.steps import QUESTIONS

ALL = "all"
REFERENCE = "the kit's solution"
# For each kind of part: the fewest fingerprints that say anything, and the share that is listed.
BARS = {ALL: (80, 0.75), "an answer": (12, 0.35), "a lesson": (45, 0.9)}
NEARLY = 0.8  # for work that may be a released solution, where a miss gives points
Parts = dict[str, set[int]]  # by a lesson's number, a written question's id, or ALL


@dataclass(frozen=True)
class Likeness:
    id: str
    other: str  # a student's id, or what the kit calls its own
    part: str
    share: float  # of the smaller one's fingerprints, those that the other has too
    is_kits: bool = False

    @property
    def what(self) -> str:
        if self.part in QUESTIONS:
            return "the written answer" if len(QUESTIONS) == 1 else f"the answer to {self.part}"
        return "the code" if self.part == ALL else f"lesson {self.part}"


def parts_of(prints: Mapping[str, str], answers: Mapping[str, str] = {}) -> Parts:
    lessons = {number: unpacked(stored) for number, stored in prints.items()}
    prose = {id: prose_prints(prose_of(answer)) for id, answer in answers.items()}
    return {ALL: set().union(*lessons.values()), **lessons, **prose}


def parts_in(result: Result) -> Parts:
    return parts_of(result.prints, {id: result.answer_to(id) for id in QUESTIONS})


@cache
def kits_answers(question: str) -> dict[str, str]:
    text = sample_answers(question)
    samples = re.findall(r"## Sample (\w+).*\n\n((?:> .*\n)+)", text)
    found = {f"sample answer {name}": re.sub(r"\n?> ", " ", answer) for name, answer in samples}
    return {REFERENCE: written_answer(reference_work(), QUESTIONS[question])} | found


def kits_code(steps: Sequence[int]) -> str:
    sources = (p.statement.source for n in steps for p in reference_work().answers[n].statements)
    return without_markers("\n".join(sources))


def like_reference(result: Result) -> tuple[int, ...]:
    """The lessons whose code is nearly the kit's solution."""
    found = []
    for number, stored in result.prints.items():
        own, theirs = unpacked(stored), _reference_prints().get(number, set())
        shared = len(own & theirs)
        if shared > 0 and shared >= NEARLY * min(len(own), len(theirs)):
            found.append(int(number))
    return tuple(found)


@cache
def _reference_prints() -> Parts:
    return parts_of(code_prints(reference_work()))


def likenesses(rows: list[Row]) -> list[Likeness]:
    """A team has one piece of work, so its members are not compared."""
    works = one_of_each_team(rows)
    return closest({row.id: parts_in(row.result) for row in works})


def closest(students: Mapping[str, Parts]) -> list[Likeness]:
    """For each student's code, and for their answer, the nearest that passes its bar."""
    kits = {REFERENCE: dict(_reference_prints())}
    for id in QUESTIONS:
        for name, text in kits_answers(id).items():
            kits.setdefault(name, {})[id] = prose_prints(text)
    names, everyone = [*kits, *students], [*kits.values(), *students.values()]
    found: dict[tuple[str, bool], Likeness] = {}
    for part in dict.fromkeys(part for parts in students.values() for part in parts):
        fewest, bar = BARS["an answer"] if part in QUESTIONS else BARS.get(part, BARS["a lesson"])
        for at, other, share in nearest([one.get(part, set()) for one in everyone], fewest):
            if at >= len(kits) and share >= bar:
                likeness = Likeness(names[at], names[other], part, share, other < len(kits))
                found.setdefault((names[at], part in QUESTIONS), likeness)
    pairs = {(frozenset((x.id, x.other)), x.part): x for x in reversed(found.values())}
    return sorted(pairs.values(), key=lambda one: (-one.share, one.id))


def nearest(prints: Sequence[set[int]], fewest: int) -> Iterator[tuple[int, int, float]]:
    """Each place, that of its nearest other, and their share. Of equals, the first is taken."""
    import numpy as np

    sizes = np.array([len(own) for own in prints])
    owners = np.repeat(np.arange(len(prints)), sizes)
    hashes = np.fromiter((one for own in prints for one in own), np.uint32)
    _, columns, counts = np.unique(hashes, return_inverse=True, return_counts=True)
    is_shared = counts[columns] > 1
    columns = np.unique(columns[is_shared], return_inverse=True)[1]
    holds = np.zeros((len(prints), columns.max(initial=0) + 1), np.float32)
    holds[owners[is_shared], columns] = 1
    smaller = np.minimum.outer(sizes, sizes)
    shares = (holds @ holds.T / np.maximum(smaller, 1) * (smaller >= fewest)).round(2)
    np.fill_diagonal(shares, 0)
    yield from ((at, int(row.argmax()), float(row.max())) for at, row in enumerate(shares))


def side_by_side(one: str, other: str) -> list[list[tuple[str, bool]]]:
    """The lines of both programs, each with whether the other has its like."""
    both = [_statements(source) for source in (one, other)]
    prints = [{p for _, own in lines for p in own} for lines in both]
    return [
        [(text, bool(own) and own <= theirs) for text, own in lines]
        for lines, theirs in zip(both, prints[::-1], strict=True)
    ]


def _statements(source: str) -> list[tuple[str, set[int]]]:
    """Each line, with the fingerprints of the statement that it is in. Given code is left out."""
    lines = []
    # One file may have served several lessons.
    for statement in {one.source: one for one in statements_in(source, True)}.values():
        texts = statement.source.split("\n")
        prints: dict[int, set[int]] = {}
        with suppress(*PARSE_ERRORS):
            for node in nested(ast.parse(statement.source).body, into_functions=True):
                own = own_prints(node)
                prints |= dict.fromkeys(range(node.lineno, (node.end_lineno or 0) + 1), own)
        if any(prints.values()):
            lines += [(text, prints.get(n, set())) for n, text in enumerate([*texts, ""], 1)]
    return lines
