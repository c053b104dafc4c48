"""From a student's files to their result."""

import threading
from collections.abc import Sequence
from dataclasses import replace

from minne_grader.engine.attempts import Choice, choose, read
from minne_grader.engine.model import Files, Result, Rules, fault
from minne_grader.engine.scoring import score
from minne_grader.errors import GraderFault, Refused
from minne_grader.sandbox.patience import Patience
from minne_lab.reading.work import Work

_one_at_a_time = threading.Lock()  # pytest, the parser and the launcher are not for threads


def grade(files: Files, rules: Rules) -> Result:
    """Grade one attempt. Whatever the files hold, this returns."""
    return grade_attempts([files], rules)[0]


def grade_attempts(attempts: Sequence[Files | Refused], rules: Rules) -> tuple[Result, Work | None]:
    """Grade the newest whole attempt. They come newest first."""
    try:
        with _one_at_a_time:
            choice = choose(_as_attempts(attempts), set(rules.steps))
            result, work = _better_reading(choice, rules)
    except Refused as reason:
        return Result(None, doubts=(str(reason),)), None
    except GraderFault as cause:
        return fault(cause), None
    except Exception as error:
        return fault(f"{type(error).__name__}: {error}"), None
    notes = ("the newest attempt was graded",) if len(attempts) > 1 and not choice.doubts else ()
    result = replace(result, notes=result.notes + notes, doubts=choice.doubts + result.doubts)
    return replace(result, attempt=choice.index), work


def why_no_work(files: Files | Refused) -> str | None:
    try:
        choose(_as_attempts([files]), set())
    except Refused as reason:
        return str(reason)
    return None


def _as_attempts(given: Sequence[object]) -> list[Files | Refused]:
    """Release 1 took a refusal as a text."""
    return [one if isinstance(one, dict) else Refused(one) for one in given]


def _better_reading(choice: Choice, rules: Rules) -> tuple[Result, Work]:
    """Code after an answer may correct it or only experiment with it. Either way it is theirs."""
    work, patience = choice.work, Patience(rules.limits)  # one budget of time for both readings
    result = score(work, rules, patience)
    if not result.failures or not any(answer.afterthoughts for answer in work.answers.values()):
        return result, work
    other = read(choice.files, with_afterthoughts=False)
    second = score(other, rules, patience)
    if (second.score or 0) <= (result.score or 0):
        return result, work
    places = (a.code.document.place(p.cell) for a in work.answers.values() for p in a.afterthoughts)
    notes = [
        f"{at} changes an answer afterwards; the score is higher without that" for at in places
    ]
    return replace(second, notes=(*second.notes, *dict.fromkeys(notes))), other
