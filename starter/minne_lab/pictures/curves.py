"""The picture of lesson 9."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from minne_lab import long_talk
from minne_lab.checking.guarded import more_time
from minne_lab.checking.plain_data import plain
from minne_lab.long_talk import Talk
from minne_lab.pictures.canvas import Canvas, Picture, drawing

SEED = "lesson 9"
BUDGETS, LOCOMO_BUDGETS = (15, 30, 60, 120, 240), (250, 500, 1000)
REFERENCE = (19, 21, 21, 21, 21)  # of 24 questions, on SEED. A test keeps it true.
COLOURS = {"yours": "blue", "the reference": "green", "lesson 3's recall": "red"}


def fitting(episodes: Iterable[dict[str, Any]], budget: int) -> str:
    lines = []
    for text in (episode["text"] for episode in episodes):
        if (budget := budget - len(text.split())) < 0:
            break
        lines.append(text)
    return "\n".join(lines)


def scores(
    memory: Any, talk: Talk, budgets: Iterable[int], reasons: Counter[str] | None = None
) -> dict[str, list[float]]:
    """The share of the questions that count, for each way to fill the window and each budget.

    `reasons` is given a count of why the learner's own contexts did not.
    """
    episodes, hits = plain(memory.episodes), {}
    for ask in talk.asks:
        more_time()
        hits[ask.question] = memory.recall(ask.question, 200)
    everything = "\n".join(episode["text"] for episode in episodes)
    ways: dict[str, Callable[[str, int], Any]] = {
        "yours": memory.context_for,
        "lesson 3's recall": lambda question, budget: fitting(hits[question], budget),
        "the last turns": lambda _, budget: fitting(reversed(episodes), budget),
    }

    def share(context_for: Callable[[str, int], Any], budget: int) -> float:
        missed = 0
        for ask in talk.asks:
            more_time()
            why = long_talk.why_not(ask, context_for(ask.question, budget), budget)
            missed += bool(why)
            if reasons is not None and context_for is ways["yours"]:
                reasons[why] += 1
        return 1 - missed / len(talk.asks)

    found = {name: [share(way, budget) for budget in budgets] for name, way in ways.items()}
    whole = share(lambda *_: everything, len(everything))
    return found | {"the whole history": [whole for _ in budgets]}


@drawing
def curve(make_memory: Any, locomo: str = "") -> Picture:
    """How many questions count at each budget, on a generated conversation or on LoCoMo's first."""
    try:
        talk = long_talk.locomo(locomo) if locomo else long_talk.generated(SEED)
    except OSError as error:
        return Picture(f"No picture: {locomo} cannot be read ({error.strerror}).")
    except (LookupError, TypeError, ValueError):
        return Picture(f"No picture: {locomo} is not in the form of LoCoMo's locomo10.json.")
    if not talk.asks:
        return Picture(f"No picture: {locomo} has no question with evidence.")
    budgets = LOCOMO_BUDGETS if locomo else BUDGETS
    reasons: Counter[str] = Counter()
    found = scores(long_talk.tell(make_memory(), talk), talk, budgets, reasons)
    found |= {} if locomo else {"the reference": [n / len(talk.asks) for n in REFERENCE]}
    canvas = Canvas("How many questions count?")
    xs = [70 + 390 * at / (len(budgets) - 1) for at in range(len(budgets))]
    for share in (0, 0.5, 1):
        canvas.line(f"M60 {250 - 190 * share:g}H470")
        canvas.label(18, 254 - 190 * share, f"{share:.0%}")
    for x, budget in zip(xs, budgets, strict=True):
        canvas.label(x - 10, 272, str(budget))
    canvas.label(210, 292, "budget, in words")
    for at, (name, shares) in enumerate(found.items()):
        colour, is_dashed = COLOURS.get(name, "dim"), name in ("the reference", "the whole history")
        points = (f"{x:g} {250 - 190 * share:g}" for x, share in zip(xs, shares, strict=True))
        canvas.line("M" + "L".join(points), colour, is_dashed)
        canvas.line(f"M18 {316 + 22 * at}h30", colour, is_dashed)
        figures = " ".join(f"{share:4.0%}" for share in shares)
        canvas.text(58, 320 + 22 * at, f"{name:<18}{figures}", colour)
        canvas.words.append(f"{name}: {', '.join(figures.split())}.")
    canvas.words.insert(1, f"With budgets of {', '.join(map(str, budgets))} words:")
    canvas.label(18, bottom := 324 + 22 * len(found), "The whole history keeps to no budget.")
    for fault in (long_talk.NO_STRING, long_talk.OVER_BUDGET):
        if reasons[fault]:
            canvas.words.append(f"{reasons[fault]} times, your context did not count as {fault}.")
            canvas.label(18, bottom := bottom + 22, canvas.words[-1], "red")
    return canvas.picture(bottom + 16)
