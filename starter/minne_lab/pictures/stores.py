"""The pictures of lessons 1 and 2."""

from collections.abc import Callable, Sequence
from copy import copy
from itertools import groupby
from typing import Any

from minne_lab.checking.plain_data import plain
from minne_lab.checking.transcript import show
from minne_lab.pictures.canvas import LETTER, WIDTH, Canvas, Picture, drawing


@drawing
def timeline(
    make_store: Callable[[], Any], records: Sequence[tuple[str, str, Any, int, int]]
) -> Picture:
    """Each record's lifetime, over what recall gives at each moment for each user and key."""
    store, canvas, y = make_store(), Canvas("What your recall gives as time passes"), 64
    for record in records:
        store.add(*record)
    expiries = {record[4] for record in records}
    # A right recall changes only at an expiry, and a wrong one most often just beside it.
    moments = sorted({0} | {max(0, at + offset) for at in expiries for offset in (-1, 0, 1)})
    spans = {}
    for user, key in dict.fromkeys(record[:2] for record in records):
        results = [(now, plain(store.recall(user, key, now))) for now in moments]
        spans[user, key] = [next(run) for _, run in groupby(results, key=lambda pair: pair[1])]
    # Each stretch of time gets the same width, so that no two labels can collide.
    ticks = sorted(expiries | {start for found in spans.values() for start, _ in found})
    left, step = 96, 388 / len(ticks)
    x_of = {tick: left + place * step for place, tick in enumerate(ticks)}
    canvas.label(16, y, "now")
    for tick, x in x_of.items():
        canvas.line(f"M{x - 1:g} {y - 12}v20")
        canvas.text(x + 3, y, f"{tick:g}", "dim", room=max(step - 4, 2 * LETTER))
    for (user, key), found in spans.items():
        y += 36
        canvas.text(16, y, f"{user}, {key}", "blue")
        for _, _, value, version, expires in (one for one in records if one[:2] == (user, key)):
            y += 28
            canvas.label(16, y, f"version {version}")
            canvas.chip(left, y, max(x_of[expires] - left - 2, 0), str(value), "sky")
        y += 32
        canvas.label(16, y, "your recall", "ink")
        stops = [*(x_of[start] for start, _ in found[1:]), WIDTH - 16]
        for (start, value), stop in zip(found, stops, strict=True):
            fill = "" if value is None else "gold"
            canvas.chip(x_of[start], y, stop - x_of[start] - 2, str(value), fill)
            canvas.words.append(f"{user}, {key}, from time {start:g}: {show(value)}.")
    return canvas.picture(y + 24)


@drawing
def held_and_missing(
    answer: Callable[[Any, str], str], store: dict[str, Any], questions: Sequence[str]
) -> Picture:
    """What a dict holds under each key, beside what the learner's answer says."""
    canvas, y = Canvas("Held or missing, and what your answer says"), 62
    for x, heading in [(16, "question"), (106, "in the dict"), (218, "your answer")]:
        canvas.label(x, y, heading)
    for question in questions:
        y += 32
        reply, held = plain(answer(copy(store), question)), question in store
        wanted = f"{question} = {store[question]}" if held else f"I do not have {question} saved."
        fault = "" if reply == wanted else _fault(reply, held)
        canvas.text(16, y, question, room=88)
        canvas.chip(106, y, 104, show(store[question]) if held else "no such key", "sky" * held)
        canvas.text(218, y, str(reply), room=250)
        canvas.label(472, y, "✗" if fault else "✓", "red" if fault else "green")
        if fault:
            y += 20
            canvas.label(218, y, fault, "red")
        verdict = f"✗ {fault}" if fault else "✓"
        canvas.words.append(f"{question} is {'held' if held else 'missing'}: {reply} {verdict}")
    return canvas.picture(y + 26)


def _fault(reply: Any, held: bool) -> str:
    if reply is None:
        return "nothing was returned"
    if held == str(reply).startswith("I do not have"):
        return "it is held" if held else "made up"
    return "not the exact sentence"
