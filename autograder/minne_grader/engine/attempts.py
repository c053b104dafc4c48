"""Choose the attempt that counts, and read it."""

from collections.abc import Sequence
from dataclasses import dataclass

from minne_grader.engine.model import Files
from minne_grader.engine.unread import unread
from minne_grader.errors import Refused
from minne_grader.submissions.unpacking import unpack
from minne_lab.notebooks.documents import TooLarge
from minne_lab.notebooks.work import Work, read_work

MAX_NAMED = 10
READ_TOGETHER = "no attempt has every step, so several were read together"


@dataclass(frozen=True)
class Choice:
    index: int
    files: Files
    work: Work
    doubts: tuple[str, ...] = ()


def choose(attempts: Sequence[Files | Refused], steps: set[int]) -> Choice:
    """The newest one with the most steps. They come newest first. Raises if none can be read."""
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
    best = max(readable, key=lambda choice: len(choice.work.answers.keys() & steps))
    # For a student who uploaded one notebook at a time: each attempt that adds a step.
    files: Files = {}
    found: set[int] = set()
    for one in readable:
        if new := (one.work.answers.keys() & steps) - found:
            files |= {f"attempt {len(attempts) - one.index}/{n}": d for n, d in one.files.items()}
            found |= new
    if found - best.work.answers.keys():
        return Choice(readable[0].index, files, read(files), (READ_TOGETHER,))
    why = refusals[0] if readable[0].index else "it lacks a step"
    doubt = f"an earlier attempt was graded, not the newest: {why}"
    return Choice(best.index, best.files, best.work, (doubt,) if best.index else ())


def read(attempt: Files) -> Work:
    files, remarks = unpack(attempt)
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
