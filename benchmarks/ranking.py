"""Top-1 accuracy of word overlap and of BM25Plus on Swedish questions: lesson 3's figure.

    python benchmarks/ranking.py swefaq-dev.jsonl

The data is SweFAQ, from Språkbanken Text's SuperLim-2 (CC BY 4.0), and is not part of Minne.
Each line has a `question`, its `candidate_answers`, and the index of the right one as `label`.
"""

import argparse
import json
from collections.abc import Callable
from pathlib import Path

from minne.episodes import Memory, tokenize


def best_by_overlap(question: str, answers: list[str]) -> str | None:
    """The answer that shares the most distinct words. As in the lesson, the newest wins a tie."""
    wanted = set(tokenize(question))
    best = max(reversed(answers), key=lambda answer: len(wanted & set(tokenize(answer))))
    return best if wanted & set(tokenize(best)) else None


def best_by_bm25(question: str, answers: list[str]) -> str | None:
    memory = Memory()
    for answer in answers:
        memory.remember(1, answer)
    return next((episode["text"] for episode in memory.recall(question, k=1)), None)


RANKERS: dict[str, Callable[[str, list[str]], str | None]] = {
    "word overlap": best_by_overlap,
    "BM25Plus": best_by_bm25,
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Compare word overlap with BM25Plus on SweFAQ.")
    parser.add_argument("data", type=Path, help="a SweFAQ .jsonl file")
    lines = parser.parse_args().data.read_text(encoding="utf-8").split("\n")
    rows = [json.loads(line) for line in lines if line.strip()]
    everything = list(dict.fromkeys(text for row in rows for text in row["candidate_answers"]))
    for title, pool in [
        ("its own candidates", None),
        (f"all {len(everything)} answers", everything),
    ]:
        print(f"Each of {len(rows)} questions against {title}:")
        for name, best in RANKERS.items():
            right = sum(
                best(row["question"], pool or row["candidate_answers"])
                == row["candidate_answers"][row["label"]]
                for row in rows
            )
            print(f"  {name:<14}{right:>4} right  {right / len(rows):.0%}")


if __name__ == "__main__":
    main()
