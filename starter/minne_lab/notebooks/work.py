"""Sort one student's files into steps, by what they define."""

import ast
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from minne_lab.notebooks.answers import GRADED, Answer, answer_in
from minne_lab.notebooks.cells import Code, Placed, code_in
from minne_lab.notebooks.companions import Companions, companions
from minne_lab.notebooks.documents import (
    CONFLICT,
    MAX_TEXT,
    Cell,
    Document,
    TooLarge,
    Unreadable,
    decode,
    read_documents,
)
from minne_lab.notebooks.files import is_prose
from minne_lab.notebooks.lessons import is_own
from minne_lab.notebooks.moments import moments_in
from minne_lab.notebooks.statements import statements_in
from minne_lab.steps import STEPS, TASKS, Step, built_on

ON_REFERENCE = "it asks to build on the reference, which counts only where that is released"
MAX_VERSIONS = 4  # of one step, that are tried
MAX_CODE = 3_000_000  # characters in all of a student's files
# A document's claim to a step: (started, its home, ...), the higher the better.
Claim = tuple[tuple[int, ...], Answer]


@dataclass(frozen=True)
class Remark:
    step: int | None
    text: str
    needs_review: bool = False
    may_cost: bool = False  # it needs review only if something was lost

    def __str__(self) -> str:
        return f"lesson {self.step}: {self.text}" if self.step else self.text


@dataclass(frozen=True)
class Reading:
    """One way to read a step, and what there is to say of it."""

    answer: Answer
    remarks: list[Remark]


@dataclass
class Work:
    answers: dict[int, Answer] = field(default_factory=dict)
    beside: Companions = field(default_factory=Companions)
    remarks: list[Remark] = field(default_factory=list)
    others: dict[int, list[Reading]] = field(default_factory=dict)  # other files' versions
    documents: list[Document] = field(default_factory=list)
    texts: dict[str, str] = field(default_factory=dict)  # the text files, by name
    borrowed: tuple[int, ...] = ()  # the steps for which the reference stands in

    @property
    def begun(self) -> set[int]:
        return {n for n, answer in self.answers.items() if any(_marks(answer, STEPS[n]).values())}

    @property
    def unwritten(self) -> dict[int, list[str]]:
        """What is still a stub, or is missing, in each step that it has."""
        marks = {number: _marks(answer, STEPS[number]) for number, answer in self.answers.items()}
        return {n: [m for m in STEPS[n].marks if not own.get(m)] for n, own in marks.items()}

    def at_each_moment(self, step: int) -> list["Work"]:
        if (answer := self.answers.get(step)) is None:
            return [self]
        answers = (replace(answer, moment=moment) for moment in range(len(answer.moments)))
        return [replace(self, answers=self.answers | {step: one}) for one in answers]

    def using(self, step: int, reading: Reading) -> "Work":
        remarks = [remark for remark in self.remarks if remark.step != step] + reading.remarks
        remarks.sort(key=lambda remark: remark.step or 0)
        return replace(self, answers=self.answers | {step: reading.answer}, remarks=remarks)

    def based_on(self, reference: "Work", steps: Collection[int]) -> "Work":
        """With the reference's answers for these steps."""
        answers = self.answers | {step: reference.answers[step] for step in steps}
        others = {step: own for step, own in self.others.items() if step not in steps}
        remarks = [remark for remark in self.remarks if remark.step not in steps]
        answers, borrowed = dict(sorted(answers.items())), (*self.borrowed, *steps)
        return replace(self, answers=answers, others=others, remarks=remarks, borrowed=borrowed)


def read_work(files: Mapping[str, bytes]) -> Work:
    """Each lesson at its first moment. Only a run can tell whether another is better."""
    work = Work()
    documents = work.documents
    for name, data in sorted(files.items()):
        try:
            documents += (found := read_documents(name, data))
        except Unreadable as problem:
            work.remarks.append(Remark(None, f"{name} {problem}", needs_review=True))
            continue
        if not found and is_prose(name) and len(data) <= MAX_TEXT:
            text = "\n".join(decode(data)[0].splitlines())
            work.texts |= {} if "\0" in text else {name: text}
    if sum(len(cell.source) for d in documents for cell in d.cells) > MAX_CODE:
        raise TooLarge(f"the files hold more than {MAX_CODE:,} characters of source")
    for name in sorted({d.name for d in documents for c in d.cells if CONFLICT.search(c.source)}):
        work.remarks.append(
            Remark(None, f"{name} has git's conflict markers (<<<<<<<) in it", True)
        )
    try:
        codes = [code_in(document) for document in documents]
        wanted, imported = _wanted(codes), _imported_by_notebooks(codes)
        for step in STEPS.values():
            _assign(work, step, codes, imported)
            _find_moments(work, step, wanted)
    except RecursionError:
        raise TooLarge("the code is nested hundreds of levels deep") from None
    versions = [reading.answer for readings in work.others.values() for reading in readings]
    work.beside = companions(files, [*work.answers.values(), *versions])
    work.remarks += [
        Remark(None, f"there are two different {path}", True) for path in work.beside.clashes
    ]
    return work


def _wanted(codes: list[Code]) -> set[str]:
    """The names that some document uses and does not define."""
    wanted: set[str] = set()
    for statements in ([p.statement for p in code.statements] for code in codes):
        used = {name for statement in statements for name in statement.uses}
        wanted |= used.difference(*(statement.binds for statement in statements))
    return wanted


def _find_moments(work: Work, step: Step, wanted: set[str]) -> None:
    if step.number not in work.answers:
        return
    earlier = [work.answers[n] for n in built_on(step.number) if n in work.answers]
    for answer in [work.answers[step.number], *(r.answer for r in work.others[step.number])]:
        given = (p.statement for a in earlier if a.code is not answer.code for p in a.in_order)
        inherited = {name for s in given for name in (*s.binds, *s.methods())}
        answer.moments = moments_in(answer, step, inherited, wanted)


def _imported_by_notebooks(codes: list[Code]) -> set[str]:
    notebooks = (p for code in codes if not code.document.is_script for p in code.statements)
    return {name for placed in notebooks for name in _imports(placed.statement.node)}


def _assign(work: Work, step: Step, codes: list[Code], imported: set[str]) -> None:
    ranked = [claim for code in codes if (claim := _worth(code, step, imported))]
    if not ranked:
        work.remarks.append(Remark(step.number, "no readable file holds this lesson", True))
        return
    # The notebook is the work, even when it is blank. An export of it is only a copy.
    if any(
        a.code.document.step == step.number and not a.code.document.is_export for _, a in ranked
    ):
        exports = [(rank, answer) for rank, answer in ranked if answer.code.document.is_export]
        ranked = [claim for claim in ranked if claim not in exports]
        if not any(rank[0] for rank, _ in ranked):
            for name in (answer.code.document.name for rank, answer in exports if rank[0]):
                text = f"its notebook is blank, and the export {name} does not stand in for it"
                work.remarks.append(Remark(step.number, text, True))
    ranked.sort(key=lambda pair: pair[0], reverse=True)
    versions = [ranked[0], *(pair for pair in ranked if _are_versions(ranked[0], pair, step))]
    first, *others = (_reading(pair, ranked, step) for pair in versions[:MAX_VERSIONS])
    work.answers[step.number], work.others[step.number] = first.answer, others
    work.remarks += first.remarks


def _reading(chosen: Claim, ranked: list[Claim], step: Step) -> Reading:
    best = chosen[1]
    document = best.code.document
    notes = [*document.repairs, *best.code.repairs, *_notes(best, step)]
    prose = dict.fromkeys(p.cell for p in best.essentials if p.cell.kind != "code")
    doubts = [f"{document.place(c)} is a {c.kind} cell, and was run as code" for c in prose]
    for rank, other in (pair for pair in ranked if pair is not chosen):
        name = other.code.document.name
        if rank[0] and (borrowed := _borrow(best, other, step)):
            notes.append(f"{borrowed} was found in {name}")
        elif _are_versions(chosen, (rank, other), step):
            doubts.append(f"there are two versions: {document.name} was graded, not {name}")
        elif rank[1] and _own(other, step):
            notes.append(f"{name} is a copy or is unfinished, and was left out")
    remarks = [Remark(step.number, text) for text in notes]
    return Reading(best, remarks + [Remark(step.number, text, True) for text in doubts])


def _are_versions(first: Claim, second: Claim, step: Step) -> bool:
    """Both are begun, both are meant for this step, and they define one name in two ways."""
    (rank, other), best = second, first[1]
    if other is best or not (rank[0] and rank[1] and _own(other, step) & _own(best, step)):
        return False
    ours, theirs = (
        {name: p.statement.shape for p in one.essentials for name in p.statement.binds}
        for one in (best, other)
    )
    return any(ours[name] != theirs[name] for name in ours.keys() & theirs.keys())


def _worth(code: Code, step: Step, imported: set[str]) -> Claim | None:
    document = code.document
    claimed = document.step == step.number
    if document.is_script and document.step and not claimed:
        return None
    if not claimed and not any(p.statement.binds & set(step.names) for p in code.statements):
        return None
    text = "\n".join(p.statement.source for p in code.statements)
    checked = set(re.findall(r"""check\(["'](\d+)\.""", text))
    has_clue = bool(document.step or checked) and not document.is_script
    is_elsewhere = has_clue and not claimed and str(step.number) not in checked
    if is_elsewhere and not all(mark.rpartition(".")[2] in text for mark in step.marks):
        return None
    answer = answer_in(code, step)
    marks = _marks(answer, step)
    written = sum(marks.values())
    at_home = claimed or bool(marks) and not is_elsewhere
    if not at_home and written < len(step.marks):
        return None
    if not claimed and step.builds_on is None and _needs_base(answer):
        return None
    # An export, or a module that a notebook imports, is no second version of that notebook.
    path = PurePosixPath(document.name)
    derived = document.is_script and (document.step is not None or path.stem in imported)
    named = path.stem == step.notebook
    is_notebook, own = not document.is_script, len(_own(answer, step))
    return (written > 0, at_home and not derived, is_notebook, own, written, named), answer


def _own(answer: Answer, step: Step) -> set[str]:
    """The step's names that the document defines itself, and does not import."""
    defined = {
        n for p in answer.definitions if p.statement.is_definition for n in p.statement.binds
    }
    return defined & {mark.partition(".")[0] for mark in _marks(answer, step)}


def _borrow(answer: Answer, other: Answer, step: Step) -> str:
    """A step may be spread over Python files: import from another what this one lacks."""
    path = PurePosixPath(other.code.document.name)
    lacking = _own(other, step).difference(*(p.statement.binds for p in answer.definitions))
    if not lacking or path.suffix != ".py" or not path.stem.isidentifier():
        return ""
    names = ", ".join(sorted(lacking))
    for statement in statements_in(f"from {path.stem} import {names}", False):
        answer.lesson.append(Placed(statement, Cell(0, "code", statement.source)))
        answer.definitions.append(answer.lesson[-1])
    return names


def _marks(answer: Answer, step: Step) -> dict[str, bool]:
    """The step's marks that the answer defines, and whether each has been written."""
    methods: dict[str, bool] = {}
    for placed in answer.lesson:
        is_given = placed.statement.binds.isdisjoint(step.names) and not is_own(placed.statement)
        is_of_another_step = placed.statement.binds & GRADED - set(step.names)
        if not is_given and not is_of_another_step:
            for method, written in placed.statement.methods().items():
                methods[method] = methods.get(method, False) or written
    marks: dict[str, bool] = {}
    for mark in step.marks:
        name, _, method = mark.partition(".")
        for statement in (p.statement for p in answer.definitions if name in p.statement.binds):
            if not method or not statement.is_definition:
                marks[mark] = marks.get(mark, False) or not statement.is_stub
            elif method in methods:
                marks[mark] = marks.get(mark, False) or methods[method]
    return marks


def _needs_base(answer: Answer) -> bool:
    statements = [p.statement for p in answer.essentials]
    if answer.built_on and not any(s.binds & GRADED and "Base" not in s.reads for s in statements):
        return True
    return any("Base" in s.reads for s in statements) and not any(
        "Base" in s.binds for s in statements
    )


def _notes(answer: Answer, step: Step) -> list[str]:
    document = answer.code.document
    if document.is_script:
        return []
    notes = []
    text = "\n".join(cell.source for cell in document.cells if cell.kind == "code")
    if re.sub(r"^[^/]*minne-hand-in[^/]*\.zip/", "", document.name) != f"{step.notebook}.ipynb":
        notes.append(f"found in {document.name}")
    at_home = {name for p in answer.definitions if p.cell.is_answer for name in p.statement.binds}
    if _own(answer, step) - at_home:
        notes.append("the answers were found by what they define, not by their cells' metadata")
    if any(f'check("{t.id}")' not in text for t in TASKS.values() if t.step == step.number):
        notes.append("a check cell was deleted or edited, which changes no mark")
    if re.search(r"(?m)^[ \t]*!\w", text):
        notes.append("lines that start with ! were not run")
    if answer.on_reference:
        notes.append(ON_REFERENCE)
    return notes


def _imports(node: ast.stmt | None) -> list[str]:
    if isinstance(node, ast.ImportFrom):
        return [(node.module or "").rpartition(".")[2]]
    return [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
