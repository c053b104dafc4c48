"""What each part of DiskMemory's search finds, and what searching and remembering cost.

    python benchmarks/search.py locomo.jsonl

The data is LoCoMo (Maharana and others, CC BY-NC 4.0), and is not part of Minne. Each line is a
conversation: `turns` as [session, text], and `questions`, whose `evidence` are places in `turns`.
benchmarks/meaning.py compares it with vectors.
"""

import argparse
import json
import sqlite3
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import mean, median
from typing import Any
from unittest.mock import patch

from minne import DiskMemory, storage

K = 10
SIZES, BATCH = (100, 1000, 10_000, 30_000), 100

Ranking = list[int]  # places in `turns`, best first

# Each row adds one thing to the row above it, by taking less away from the reference.
ALONE = {"with_neighbours": lambda db, query, hits: hits}
PARTS: dict[str, dict[str, Any]] = {
    "FTS5, with stems": ALONE | {"ENGLISH_STOP_WORDS": set()},
    "and no stop words": ALONE,
    "and neighbours": {"with_neighbours": partial(storage.with_neighbours, topic=0, speaker=1)},
    "and the session's best hit": {"with_neighbours": partial(storage.with_neighbours, speaker=1)},
    "and the speaker: the reference": {"with_neighbours": storage.with_neighbours},
}


def rankings(talk: dict[str, Any]) -> dict[str, list[Ranking]]:
    questions = [asked["question"] for asked in talk["questions"]]

    def ranked(find: Callable[[str, int], list[dict[str, Any]]]) -> list[Ranking]:
        return [[episode["id"] - 1 for episode in find(one, K)] for one in questions]

    with closing(DiskMemory(":memory:")) as memory:
        for session, text in talk["turns"]:
            memory.remember(session, text)
        found = {"lesson 3's recall": ranked(memory.recall)}
        for name, changes in PARTS.items():
            with patch.dict(vars(storage), changes):
                found[name] = ranked(memory.search)
    return found


def report_recall(talks: list[dict[str, Any]]) -> None:
    shares: dict[str, list[list[float]]] = defaultdict(list)
    for talk in talks:
        wanted = [set(asked["evidence"]) for asked in talk["questions"]]
        for name, found in rankings(talk).items():
            pairs = zip(wanted, found, strict=True)
            shares[name].append([len(want & set(got[:K])) / len(want) for want, got in pairs])
    count = sum(len(talk["questions"]) for talk in talks)
    print(f"Evidence recall@{K} on {count} questions, and in each conversation:")
    for name, by_talk in shares.items():
        each = " ".join(f"{mean(one):.0%}" for one in by_talk)
        print(f"  {mean(share for one in by_talk for share in one):.1%}  ({each})  {name}")


def milliseconds(function: Callable[..., Any], calls: Iterator[Any]) -> float:
    """The median, by the wall clock, so that waiting for the disk counts."""
    times = []
    for arguments in calls:
        started = time.perf_counter()
        function(*arguments)
        times.append(1000 * (time.perf_counter() - started))
    return median(times)


def report_costs(talks: list[dict[str, Any]]) -> None:
    texts = cycle(text for talk in talks for _, text in talk["turns"])
    turns = ((number // 20, text) for number, text in enumerate(texts))
    questions = [(asked["question"], K) for talk in talks for asked in talk["questions"]][::25]
    print(f"Median ms, with SQLite {sqlite3.sqlite_version}:")
    print("  episodes      MB  remember   search   recall   forget     open")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "memory.db")
        with closing(DiskMemory(path)) as memory:
            for session, size in enumerate(SIZES):
                for turn in islice(turns, size - BATCH - len(memory.episodes)):
                    memory.remember(*turn)
                costs = [
                    milliseconds(memory.remember, islice(turns, BATCH)),
                    milliseconds(memory.search, iter(questions)),
                    milliseconds(memory.recall, iter(questions)),
                    milliseconds(memory.forget, iter([[session]])),
                    milliseconds(lambda: DiskMemory(path).close(), iter([[]] * 3)),
                ]
                megabytes = path.stat().st_size / 1e6
                print(f"  {size:>8}{megabytes:>8.2f}", *(f"{cost:>8.1f}" for cost in costs))


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure DiskMemory on LoCoMo.")
    parser.add_argument("data", type=Path, help="a .jsonl file of conversations")
    options = parser.parse_args()
    lines = options.data.read_text(encoding="utf-8").split("\n")
    talks = [json.loads(line) for line in lines if line.strip()]
    report_recall(talks)
    report_costs(talks)


if __name__ == "__main__":
    main()
