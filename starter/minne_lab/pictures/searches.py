"""What each search finds in one conversation, for lessons 7 and 10."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from minne_lab.checking.guarded import more_time
from minne_lab.checking.plain_data import plain
from minne_lab.embedding import recorded
from minne_lab.pictures.canvas import Canvas, Picture, drawing
from minne_lab.pictures.conversation import QUESTIONS, TURNS

Ranking = Callable[[str], list[str]]  # from a question to texts, best first


@drawing
def evidence(disk_memory: Any, k: int = 3) -> Picture:
    """For each question on the conversation, whether recall and search bring up its answer."""
    with _on_disk(disk_memory) as memory:
        return _table(k, {"recall": _texts(memory.recall, k), "search": _texts(memory.search, k)})


@drawing
def fusion(make_memory: Any, cosine: Any, fused: Any, k: int = 3) -> Picture:
    """The same for words, for the nearest vectors, and for the two rankings fused.

    The words are those of a Memory's recall, or of a DiskMemory's search.
    """
    texts = [text for _, text in TURNS]

    def nearest(question: str) -> list[str]:
        more_time()
        asked, *vectors = recorded([question, *texts])
        scores = {text: cosine(asked, vector) for text, vector in zip(texts, vectors, strict=True)}
        return sorted(texts, key=lambda text: -scores[text])[:10]

    def both(question: str) -> list[str]:
        return list(fused(words(question), nearest(question)))

    if hasattr(make_memory, "load_episodes"):
        with _on_disk(make_memory) as memory:
            words = _texts(memory.search, 10)
            return _table(k, {"search": words, "cosine": nearest, "fused": both})
    words = _texts(_told(make_memory()).recall, 10)
    return _table(k, {"recall": words, "cosine": nearest, "fused": both})


@contextmanager
def _on_disk(disk_memory: Any) -> Iterator[Any]:
    with (
        TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        closing(disk_memory(str(Path(folder, "memory.db")))) as memory,
    ):
        yield _told(memory)


def _told(memory: Any) -> Any:
    for session, text in TURNS:
        memory.remember(session, text)
    return memory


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
