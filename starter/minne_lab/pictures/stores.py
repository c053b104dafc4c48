"""The pictures of lessons 1 and 2."""

from collections.abc import Callable, Sequence
from copy import copy
from itertools import groupby
from typing import Any

from minne_lab.checking.trial import show
from minne_lab.pictures.canvas import Canvas, Picture, drawing
from minne_lab.plain import plain


@drawing
def timeline(
    make_store: Callable[[], Any], records: Sequence[tuple[str, str, Any, int, int]]
) -> Picture:
    """Each record's lifetime, over what recall gives at each moment for each user and key."""
    store, end = make_store(), max(record[4] for record in records) + 5
    canvas, left, unit, y = Canvas("What your recall gives as time passes"), 190, 550 / end, 72
    for record in records:
        store.add(*record)
    for user, key in dict.fromkeys(record[:2] for record in records):
        canvas.text(20, y, f"{user}, {key}", "blue")
        for _, _, value, version, expires in (one for one in records if one[:2] == (user, key)):
            y += 28
            canvas.label(36, y, f"version {version}, expires {expires}")
            canvas.chip(left, y, expires * unit - 2, str(value), "sky")
        y += 34
        canvas.label(36, y, "your recall", "ink")
        moments = [end * tick / 200 for tick in range(200)] if end > 200 else range(int(end))
        results = [(now, plain(store.recall(user, key, now))) for now in moments]
        spans = [next(run) for _, run in groupby(results, key=lambda result: result[1])]
        for (start, value), (stop, _) in zip(spans, [*spans[1:], (end, None)], strict=True):
            fill = "" if value is None else "gold"
            canvas.chip(left + start * unit, y, (stop - start) * unit - 2, str(value), fill)
            canvas.label(left + start * unit, y + 23, f"now = {start:g}")
            canvas.words.append(f"{user}, {key}, from time {start:g}: {show(value)}.")
        y += 56
    return canvas.picture(y - 16)


@drawing
def held_and_missing(
    answer: Callable[[Any, str], str], store: dict[str, Any], questions: Sequence[str]
) -> Picture:
    """What a dict holds under each key, beside what the learner's answer says."""
    canvas, y = Canvas("Held or missing, and what your answer says"), 62
    for x, heading in [(20, "question"), (150, "in the dict"), (330, "your answer")]:
        canvas.label(x, y, heading)
    for question in questions:
        y += 32
        reply, held = str(plain(answer(copy(store), question))), question in store
        canvas.text(20, y, question, room=125)
        canvas.chip(150, y, 160, show(store[question]) if held else "no such key", "sky" * held)
        canvas.text(330, y, reply, room=300)
        honest = held != reply.startswith("I do not have")
        verdict = "✓" if honest else "✗ it is held" if held else "✗ made up"
        canvas.label(650, y, verdict, "green" if honest else "red")
        canvas.words.append(f"{question} is {'held' if held else 'missing'}: {reply} {verdict}")
    return canvas.picture(y + 26)
