"""Lesson 10's picture of a threshold."""

from dataclasses import dataclass
from typing import Any

from minne_lab.checking.guarded import more_time
from minne_lab.embedding import recorded
from minne_lab.pictures.canvas import Canvas, Picture, drawing
from minne_lab.sample_notes import NOTES, OTHERS, PRACTICE

LEFT, SCALE = 300, 280  # where a score of 0 lies, and the width of a score of 1


@dataclass(frozen=True)
class Hit:
    """The nearest note to a question."""

    question: str
    score: float
    is_right: bool


@drawing
def threshold(meaning_memory: Any, choose_threshold: Any) -> Picture:
    """A threshold that is chosen on some questions, and what it does to others."""
    memory = meaning_memory(recorded)
    for text in NOTES:
        memory.remember(1, text)
    practice, others = _hits(memory, PRACTICE), _hits(memory, OTHERS)
    right = [hit.score for hit in practice if hit.is_right]
    wrong = [hit.score for hit in practice if not hit.is_right]
    chosen = float(choose_threshold(right, wrong))

    canvas, y = Canvas(f"Your threshold is {chosen:.2f}"), 32
    for name, hits in {"chosen on these": practice, "measured on these": others}.items():
        mistakes = [hit for hit in hits if hit.is_right != (hit.score >= chosen)]
        heading = f"{name}: {len(mistakes)} of {len(hits)} go wrong"
        canvas.label(16, y := y + 32, heading, "blue")
        canvas.words.append(f"{heading}: {' '.join(hit.question for hit in mistakes)}")
        top = y + 6
        for hit in hits:
            colour = "red" if hit in mistakes else "ink"
            canvas.text(16, y := y + 21, hit.question, colour, room=LEFT - 16)
            width = SCALE * min(max(hit.score, 0), 0.65)
            canvas.box(LEFT, y - 13, width, "green" if hit.is_right else "edge", 16)
        canvas.line(f"M{LEFT + SCALE * chosen:g} {top}V{y + 8}", "blue", dashed=True)
    canvas.label(16, y + 34, "A bar is the nearest note's score, in green if that note is right.")
    canvas.label(16, y + 54, "Red questions lose a right note, or let a wrong one in.")
    return canvas.picture(y + 72)


def _hits(memory: Any, questions: dict[str, str | None]) -> list[Hit]:
    hits = []
    for question, sign in questions.items():
        more_time()
        best = memory.nearest(question, 1)[0]
        hits.append(Hit(question, float(best["score"]), sign is not None and sign in best["text"]))
    return sorted(hits, key=lambda hit: -hit.score)
