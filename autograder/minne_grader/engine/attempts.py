"""Choose the attempt that counts, and read it."""

from collections.abc import Sequence
from dataclasses import dataclass

from minne_grader.engine.model import Files
from minne_grader.engine.unread import unread
from minne_grader.errors import Refused
from minne_grader.submissions.unpacking import unpack
from minne_lab.notebooks.documents import TooLarge
from minne_lab.notebooks.files import is_notice
from minne_lab.notebooks.work import Work, read_work

MAX_NAMED = 10
READ_TOGETHER = "the newest attempt lacks a lesson, so it was read together with earlier ones"


@dataclass(frozen=True)
class Choice:
    index: int
    files: Files
    work: Work
    doubts: tuple[str, ...] = ()


def choose(attempts: Sequence[Files | Refused], steps: set[int], add_up: bool = False) -> Choice:
    """The newest one with the most steps. They come newest first. Raises if none can be read.

    With `add_up`, each step comes from the newest one that has it, even if an earlier one has all.
    """
    readable: list[Choice] = []
    refusals: list[Refused] = []
    for index, attempt in enumerate(attempts):
        try:
            if isinstance(attempt, Refused):
                raise attempt
            readable.append(Choice(index, attempt, read(attempt)))
        except Refused as refusal:
            refusals.append(refusal)
    if not readable:
        raise refusals[0]
    begun = {step for one in readable for step in one.work.begun}

    def steps_in(one: Choice) -> set[int]:
        """An untouched notebook does not hold a lesson that another attempt has begun."""
        return steps & (one.work.begun | (one.work.answers.keys() - begun))

    best = max(readable, key=lambda choice: len(steps_in(choice)))
    # For a student who uploaded one notebook at a time: each attempt that adds a step.
    files: Files = {}
    found: set[int] = set()
    for one in readable:
        if new := steps_in(one) - found:
            own = _without(one, steps - new)
            files |= {f"attempt {len(attempts) - one.index}/{n}": d for n, d in own.items()}
            found |= new
    if found - steps_in(readable[0] if add_up else best):
        return Choice(readable[0].index, files, read(files), (READ_TOGETHER,))
    why = refusals[0] if readable[0].index else "it lacks a lesson"
    doubt = f"an earlier attempt was graded, not the newest: {why}"
    return Choice(best.index, best.files, best.work, (doubt,) if best.index else ())


def _without(one: Choice, replaced: set[int]) -> Files:
    """Its files, but for those that hold only steps that are taken from another attempt."""
    homes = {step: answer.code.document.name for step, answer in one.work.answers.items()}
    stale = {*homes.values()} - {name for step, name in homes.items() if step not in replaced}
    return {name: data for name, data in unpack(one.files)[0].items() if name not in stale}


def read(attempt: Files) -> Work:
    files, remarks = unpack(attempt)
    files = {name: data for name, data in files.items() if not is_notice(name)}
    try:
        work = read_work(files)
    except TooLarge as reason:
        raise Refused(reason) from None
    others = list(unread(files, work))[:MAX_NAMED]
    work.remarks[:0] = remarks + others
    if work.answers:
        return work
    if damaged := [r.text for r in work.remarks if r.needs_review and not r.step]:
        raise Refused("; ".join(damaged[:6]))
    if any(name.lower().endswith((".pdf", ".html", ".htm")) for name in files):
        raise Refused(
            "it holds only a PDF or HTML export, which cannot be run: ask for the notebooks"
        )
    nothing = "it holds no notebook or .py file with the course's definitions"
    raise Refused("; ".join([nothing, *map(str, others[:3])]))
