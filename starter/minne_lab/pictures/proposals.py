"""The picture of lesson 8."""

import json
from collections import Counter
from collections.abc import Callable
from typing import Any

from minne_lab.checking.plain_data import plain
from minne_lab.models import recorded, recording
from minne_lab.pictures.canvas import LETTER, WIDTH, Canvas, Picture, drawing


@drawing
def guards(vetted_facts: Callable[..., Any]) -> Picture:
    """Each fact that the recorded model proposed, and whether the learner's guards kept it."""
    canvas, y = Canvas("What the model proposed, and what you kept"), 62
    canvas.label(16, y, "green: true, kept.  yellow: false, kept.  dashed: stopped.")
    tally: Counter[tuple[bool, bool]] = Counter()  # by (is true, is kept)
    for text, truths in recording()["true_facts"].items():
        episode = {"id": 1, "session": 1, "text": text, "time": "2026-01-01T12:00:00+00:00"}
        facts = plain(vetted_facts([episode], recorded)).items()
        kept = {f"{key.partition(':')[0]}={fact['value']}".lower() for key, fact in facts}
        proposals = json.loads(recording()["replies"][text])
        x, y = 28.0, y + 28
        canvas.label(16, y, text + "   (nothing proposed)" * (not proposals), "ink")
        y += 24 * bool(proposals)
        for claim in (f"{one['key']}={one['value']}" for one in proposals):
            is_true, is_kept = claim in truths, claim.lower() in kept
            tally[is_true, is_kept] += 1
            shown = f"{'✓' if is_true else '✗'} {claim}"
            width = min(len(shown) * LETTER + 16, WIDTH - 16 - x)
            canvas.chip(x, y, width, shown, ("mint" if is_true else "gold") * is_kept)
            canvas.words.append(f"{text} {shown}: {'kept' if is_kept else 'stopped'}.")
            x += width + 6
    true, false = tally[True, True], tally[False, True]
    stated = sum(map(len, recording()["true_facts"].values()))
    summary = [
        f"Without guards, {false + tally[False, False]} of {tally.total()} facts are false.",
        f"With yours, {false} of {true + false} are false.",
        f"Astrid stated {stated} facts, and you hold {true} of them.",
    ]
    for place, line in enumerate(summary):
        canvas.label(16, y + 38 + 20 * place, line, "blue")
    canvas.words += summary
    return canvas.picture(y + 98)
