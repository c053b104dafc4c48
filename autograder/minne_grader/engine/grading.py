"""From a student's files to their result."""

import re
import threading
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import cache

from minne_grader.authoring.filling import filled_files
from minne_grader.engine.model import Check, Files, Result, Rules, fault
from minne_grader.engine.runner import Run, run_checks
from minne_grader.engine.similarity import shapes
from minne_grader.engine.written import written_answer
from minne_grader.errors import GraderFault, Refused
from minne_grader.intake.unpacking import unpack
from minne_grader.mistakes.diagnosis import likely_causes
from minne_grader.sandbox.launcher import launcher
from minne_grader.sandbox.patience import Patience
from minne_grader.sandbox.proxy import StudentCode
from minne_lab.reading.documents import TooLarge
from minne_lab.reading.loader import chain, program_of
from minne_lab.reading.work import Work, read_work
from minne_lab.steps import PASS_MARK, STEPS, TASKS

NOT_HERE = "raised (ModuleNotFound|Import|FileNotFound)Error(?!: minne\\b)"
_one_at_a_time = threading.Lock()  # pytest, the parser and the launcher are not for threads


def grade(files: Files, rules: Rules) -> Result:
    """Grade one attempt. Whatever the files hold, this returns."""
    return grade_attempts([files], rules)[0]


def grade_attempts(attempts: Sequence[Files | str], rules: Rules) -> tuple[Result, Work | None]:
    """Grade the newest whole attempt. They come newest first; a text is a reason for refusal."""
    try:
        with _one_at_a_time:
            return _grade_newest(attempts, rules)
    except GraderFault as cause:
        return fault(cause), None
    except Exception as error:
        return fault(f"{type(error).__name__}: {error}"), None


def _grade_newest(attempts: Sequence[Files | str], rules: Rules) -> tuple[Result, Work | None]:
    works = [_read(attempt) for attempt in attempts]
    has = {
        i: w.answers.keys() & set(rules.steps) for i, w in enumerate(works) if isinstance(w, Work)
    }
    if not has:
        return Result(None, doubts=(str(works[0]),)), None
    chosen = max(has, key=lambda i: len(has[i]))
    files, work, doubts = attempts[chosen], works[chosen], []
    if chosen > 0:
        why = works[0] if isinstance(works[0], str) else "it lacks a step"
        doubts = [f"an earlier attempt was graded, not the newest: {why}"]
    if set[int]().union(*has.values()) > has[chosen]:
        files, chosen = _pieced_together(attempts, has), min(has)
        work, doubts = _read(files), ["no attempt has every step, so several were read together"]
    if isinstance(work, str):
        return Result(None, doubts=(work,)), None
    patience = Patience(rules.limits)  # one budget of time for both readings
    result = _grade(work, rules, patience)
    if result.failures and any(answer.afterthoughts for answer in work.answers.values()):
        result, work = _better_reading(files, result, work, rules, patience)
    notes = ("the newest attempt was graded",) if len(attempts) > 1 and not doubts else ()
    result = replace(result, notes=result.notes + notes, doubts=(*doubts, *result.doubts))
    return replace(result, attempt=chosen), work


def _pieced_together(attempts: Sequence[Files | str], has: dict[int, set[int]]) -> Files:
    """For a student who uploaded one notebook at a time: each attempt that adds a step."""
    files: Files = {}
    found: set[int] = set()
    for i, steps in has.items():
        if steps - found and isinstance(attempt := attempts[i], dict):
            files |= {f"attempt {len(attempts) - i}/{name}": data for name, data in attempt.items()}
            found |= steps
    return files


def _better_reading(
    files: Files | str, result: Result, work: Work, rules: Rules, patience: Patience
) -> tuple[Result, Work]:
    """Code after an answer may correct it or only experiment with it. Either way it is theirs."""
    other = _read(files, with_afterthoughts=False)
    if isinstance(other, str):
        return result, work
    second = _grade(other, rules, patience)
    if (second.score or 0) <= (result.score or 0):
        return result, work
    places = (a.code.document.place(p.cell) for a in work.answers.values() for p in a.afterthoughts)
    notes = [
        f"{at} changes an answer afterwards; the score is higher without that" for at in places
    ]
    return replace(second, notes=(*second.notes, *dict.fromkeys(notes))), other


def why_no_work(files: Files | str) -> str | None:
    work = _read(files)
    return work if isinstance(work, str) else None


def _read(attempt: Files | str, with_afterthoughts: bool = True) -> Work | str:
    if isinstance(attempt, str):
        return attempt
    try:
        files, remarks = unpack(attempt)
        work = read_work(files, with_afterthoughts)
    except (Refused, TooLarge) as reason:
        return str(reason)
    work.remarks[:0] = remarks
    if work.answers:
        return work
    if damaged := [
        remark.text for remark in work.remarks if remark.needs_review and not remark.step
    ]:
        return "; ".join(damaged[:6])
    if any(name.lower().endswith((".pdf", ".html", ".htm")) for name in files):
        return "it holds only a PDF or HTML export, which cannot be run: ask for the notebooks"
    return "it holds no notebook or .py file with the course's definitions"


def _grade(work: Work, rules: Rules, patience: Patience) -> Result:
    unconfined = launcher().unconfined
    if unconfined and rules.require_sandbox:
        raise GraderFault(f"this machine does not confine {'; '.join(unconfined)}")
    run = _run(work, rules, patience)
    if run.misshapen:
        # Is it the student's result or the check that is wrong? The reference tells.
        for name, cause in _run(read_work(filled_files()), rules).misshapen.items():
            if name in run.misshapen:
                raise GraderFault(f"{cause}, on the reference too")
    needed = {number for step in rules.steps for number in chain(run.code.program, step)}
    missing = needed - work.answers.keys()
    remarks = [remark for remark in work.remarks if remark.step in {None, *needed}]
    doubts = [str(remark) for remark in remarks if remark.needs_review]
    notes = [str(remark) for remark in remarks if not remark.needs_review]
    notes += [f"{error.place}: {error.cause}" for error in run.code.load_errors.values()]
    notes += [f"{call} {how}" for call, how in patience.stopped.items()]
    if patience.is_used_up:
        doubts.append(f"it used up its {rules.limits.hand_in_seconds:g} s before every check ran")
    checks = [_blame_missing(check, run, missing) for check in run.checks.values()]
    failures = tuple(check for check in checks if not check.passed)
    lacks = [f"{c.place}: {c.message}" for c in failures if re.search(NOT_HERE, c.message)]
    doubts += [f"it uses a package or file that the grader lacks: {lack}" for lack in lacks[:1]]
    rates = run.found.get("rates")
    if rates and missing - {6} and rates.accuracy_with_memory < PASS_MARK:
        rates = None  # too little was there to measure
    return Result(
        scores={id: _score(id, checks, rules) for id in TASKS if TASKS[id].step in rules.steps},
        notes=tuple(dict.fromkeys(notes)),
        doubts=tuple(dict.fromkeys(doubts)),
        failures=failures,
        causes=likely_causes(failures),
        rates=asdict(rates) if rates else None,
        written=written_answer(work),
        shapes={
            step: "reference" if shape == _reference_shapes().get(step) else shape
            for step, shape in shapes(work).items()
            if int(step) in rules.steps
        },
        unconfined=unconfined,
    )


@cache
def _reference_shapes() -> dict[str, str]:
    return shapes(read_work(filled_files()))


def _run(work: Work, rules: Rules, patience: Patience | None = None) -> Run:
    return run_checks(StudentCode(program_of(work), work.modules, rules.limits, patience), rules)


def _blame_missing(check: Check, run: Run, missing: set[int]) -> Check:
    absent = missing.intersection(chain(run.code.program, TASKS[check.task].step))
    if (
        check.passed
        or not absent
        or not any(w in check.message for w in ("not found", "not defined"))
    ):
        return check
    step = TASKS[check.task].step
    blamed = STEPS[step if step in absent else min(absent)]
    return replace(check, blocked_by=f"the missing {blamed.notebook}.ipynb")


def _score(task_id: str, checks: list[Check], rules: Rules) -> float:
    shares = [(check.points, check.passed) for check in checks if check.task == task_id]
    total = sum(points for points, _ in shares)
    if not total:
        raise GraderFault(f"task {task_id} has no check with points")
    return round(rules.points[task_id] * (sum(p for p, passed in shares if passed) / total), 2)
