"""The pictures of lesson 7."""

import json
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from minne_lab.checking.plain_data import plain
from minne_lab.pictures.canvas import Canvas, Picture, drawing
from minne_lab.pictures.conversation import QUESTIONS, TURNS

Ranking = Callable[[str], list[str]]  # from a question to texts, best first


@drawing
def evidence(disk_memory: Any, k: int = 3) -> Picture:
    """For each question on the conversation, whether recall and search bring up its answer."""
    with _told(disk_memory) as memory:
        return _table(k, {"recall": _texts(memory.recall, k), "search": _texts(memory.search, k)})


@drawing
def fusion(disk_memory: Any, cosine: Any, fused: Any, k: int = 3) -> Picture:
    """The same for search, for the nearest vectors, and for the two rankings fused."""
    vectors = json.loads(Path(__file__).with_name("vectors.json").read_bytes())

    def nearest(question: str) -> list[str]:
        texts = (text for _, text in TURNS)
        return sorted(texts, key=lambda text: -cosine(vectors[question], vectors[text]))[:10]

    with _told(disk_memory) as memory:
        search = _texts(memory.search, 10)
        both: Ranking = lambda question: fused(search(question), nearest(question))  # noqa: E731
        return _table(k, {"search": search, "cosine": nearest, "fused": both})


@contextmanager
def _told(disk_memory: Any) -> Iterator[Any]:
    with (
        TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        closing(disk_memory(str(Path(folder, "memory.db")))) as memory,
    ):
        for session, text in TURNS:
            memory.remember(session, text)
        yield memory


def _texts(find: Any, k: int) -> Ranking:
    return lambda question: [one["text"] for one in plain(find(question, k))]


def _table(k: int, rankings: dict[str, Ranking]) -> Picture:
    canvas, y = Canvas(f"Is the answer among your top {k}?"), 32
    totals = dict.fromkeys(rankings, 0)
    columns = {name: 492 - 74 * (len(rankings) - at) for at, name in enumerate(rankings)}
    for kind, questions in QUESTIONS.items():
        canvas.label(16, y := y + 32, kind, "blue")
        before = dict(totals)
        for question, sign in questions.items():
            canvas.text(16, y := y + 26, question, room=min(columns.values()) - 20)
            for method, x in columns.items():
                found = any(sign in text for text in rankings[method](question)[:k])
                totals[method] += found
                canvas.chip(x, y, 66, "found" if found else "missed", "mint" * found)
        gains = (f"{method} {totals[method] - before[method]}" for method in columns)
        canvas.words.append(f"{kind}: {', '.join(gains)}, of {len(questions)}.")
    canvas.line(f"M16 {y + 16}H484")
    canvas.label(16, y + 66, "The conversation and its questions are model-written.")
    for method, x in columns.items():
        total = f"{totals[method]} of {sum(map(len, QUESTIONS.values()))}"
        canvas.text(x + 8, 62, method, "blue")
        canvas.label(x + 8, y + 38, total, "ink")
        canvas.words.append(f"{method} found {total}.")
    return canvas.picture(y + 84)
