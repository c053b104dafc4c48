"""From a student's files to their result."""

import threading
import time
from collections.abc import Sequence
from dataclasses import replace

from minne_grader.engine.attempts import choose
from minne_grader.engine.model import Files, Result, Rules, fault
from minne_grader.engine.readings import best_reading
from minne_grader.engine.released import without_unearned
from minne_grader.engine.runner import MOST_CALLS, run_checks
from minne_grader.errors import GraderFault, Refused
from minne_grader.sandbox.launcher import launcher, portable
from minne_grader.sandbox.patience import Patience
from minne_lab.checking.trial import FRIENDLY
from minne_lab.notebooks.work import Work
from minne_lab.steps import CHECKS

# Code may be right on the lesson's own words alone, and a rare fault may miss a seed.
PUBLIC_SEEDS = (FRIENDLY, "examples", "more examples", "yet more examples")
IN_THE_NOTEBOOK = {f"test_{check.name}" for check in CHECKS}

one_at_a_time = threading.RLock()  # pytest, the parser and the launcher are not for threads


def grade(files: Files, rules: Rules) -> Result:
    """Grade one attempt. Whatever the files hold, this returns."""
    return grade_attempts([files], rules)[0]


def grade_attempts(attempts: Sequence[Files | Refused], rules: Rules) -> tuple[Result, Work | None]:
    """Grade the newest whole attempt. They come newest first."""
    try:
        with one_at_a_time:
            patience, started = Patience(rules.limits), time.thread_time()
            choice = choose(attempts, set(rules.steps), rules.attempts_add_up)
            patience.spent = time.thread_time() - started  # reading counts against its time
            result, work = best_reading(choice.work, rules, patience)
    except Refused as reason:
        return Result(None, doubts=(str(reason),)), None
    except GraderFault as cause:
        return fault(cause), None
    except Exception as error:
        return fault(f"{type(error).__name__}: {error}"), None
    notes = ("the newest attempt was graded",) if len(attempts) > 1 and not choice.doubts else ()
    result = replace(result, notes=result.notes + notes, doubts=choice.doubts + result.doubts)
    return without_unearned(replace(result, attempt=choice.index), rules), work


def examples(work: Work, result: Result, rules: Rules) -> dict[str, list[str]]:
    """Each failed check's calls, on values that are no secret. A private check stays private."""
    telling = ("wrong", "misshapen", "raised")
    names = {c.name for c in result.failures if c.failure in telling and not c.blocked_by}
    found: dict[str, list[str]] = {}
    for seed in PUBLIC_SEEDS:
        if left := names - found.keys():
            public = replace(rules, seed=seed, private_checks={})
            with one_at_a_time:
                starter = portable() if result.is_portable else launcher(rules.may_be_unconfined)
                run = run_checks(work, public, Patience(rules.limits), starter, names=left)
            for check in (check for check in run.checks if not check.passed):
                if _is_whole_program(check.calls):
                    found[check.name] = list(check.calls)
                elif seed == FRIENDLY and check.name in IN_THE_NOTEBOOK:
                    found[check.name] = [f'check("{check.task}")']
    return found


def _is_whole_program(lines: Sequence[str]) -> bool:
    return len(lines) <= MOST_CALLS and not all(line.startswith("#") for line in lines)


def why_no_work(files: Files | Refused) -> str | None:
    try:
        choose([files], set())
    except Refused as reason:
        return str(reason)
    return None
