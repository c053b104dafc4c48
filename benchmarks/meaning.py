"""What words, vectors and their fusion find, and what the MCP server's search costs.

    python benchmarks/meaning.py [locomo.jsonl] [--notes FILE] [--costs]

It needs the extra `meaning`. search.py describes LoCoMo's file. The notes in paraphrases/ are
model-written: dev.jsonl was tuned on, and held-out.jsonl was not.
"""

import argparse
import json
import random
import sqlite3
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from itertools import cycle, islice, product
from pathlib import Path
from statistics import mean, median
from typing import Any

from minne import DiskMemory
from minne.meaning import fused
from minne_lab.embedding import Embedder, load
from minne_lab.models import ModelError
from minne_lab.served import finding
from minne_lab.served.finding import Finder
from minne_lab.served.notes import Notes
from minne_lab.served.vectors import Model, Vectors

PARAPHRASES = Path(__file__).with_name("paraphrases")
K, PER_SESSION, MANY = 10, 20, 10_000
SETTINGS = list(product((1, 2, 4, 8, 16, 32), (3, 5, 10, 20)))  # for finding.fused
Talk = dict[str, Any]


def lines_of(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def among(pairs: list[dict[str, str]], others: list[str]) -> Talk:
    """The notes, shuffled into the others, in the form of a LoCoMo conversation."""
    texts = [pair["note"] for pair in pairs] + others
    random.Random(0).shuffle(texts)
    return {
        "turns": [(place // PER_SESSION, text) for place, text in enumerate(texts)],
        "questions": [{**pair, "evidence": [texts.index(pair["note"])]} for pair in pairs],
    }


@cache
def loaded(name: str) -> Embedder:
    return load(name)


def absent(name: str) -> Embedder:
    raise ModelError("There is no model.")


@contextmanager
def served(talk: Talk) -> Iterator[Notes]:
    with tempfile.TemporaryDirectory() as folder:
        notes = Notes(DiskMemory, f"{folder}/notes.db", Model(loader=loaded))
        with closing(sqlite3.connect(notes.path)) as db, db:
            insert = "INSERT INTO episodes (session, text, time) VALUES (?, ?, '2027-01-01')"
            db.executemany(insert, talk["turns"])
        yield notes


def report_recall(title: str, talks: list[Talk]) -> None:
    shares: dict[str, list[float]] = defaultdict(list)
    sizes = []
    tried: list[dict[Any, list[float]]] = []
    for talk in talks:
        tried.append(defaultdict(list))
        with served(talk) as notes, notes._opened() as (memory, db):
            embed = loaded(notes.model.name)
            while (vectors := Vectors(db, notes.model.name, embed, memory.episodes)).notes_without:
                pass
            finder = Finder(memory, vectors)
            for asked in talk["questions"]:
                ranking = finder.rank(asked["question"])
                near = sorted(ranking.nearness, key=lambda id: -ranking.nearness[id].cosine)
                shown = [note["id"] for note in finder.search(asked["question"])[0]]
                sizes.append(len(shown))
                found = {
                    "words": ranking.by_words[:K],
                    "vectors": near[:K],
                    "rank fusion": fused(ranking.by_words[:100], near[:100])[:K],
                    "the server": shown[:K],
                    "all that the server gives": shown,
                }
                wanted = {talk["turns"][place][1] for place in asked["evidence"]}
                for name, ids in found.items():
                    texts = {finder.notes[id]["text"] for id in ids}
                    shares[name].append(len(wanted & texts) / len(wanted))
                cosines = {id: one.cosine for id, one in ranking.nearness.items()}
                for setting in SETTINGS:
                    ids = finding.fused(ranking.by_words, cosines, *setting)[:K]
                    texts = {finder.notes[id]["text"] for id in ids}
                    tried[-1][setting].append(len(wanted & texts) / len(wanted))
    print(f"{title}: evidence recall@{K} on {len(sizes)} questions")
    for name, own in shares.items():
        print(f"  {mean(own):6.1%}  {name}")
    if len(talks) > 1:
        print(f"  {cross_validated(tried):6.1%}  the server, tuned on the other conversations")
    print(f"  The server gives {mean(sizes):.0f} notes on average.")


def cross_validated(tried: list[dict[Any, list[float]]]) -> float:
    """Each conversation is measured with the setting that is best on the others."""
    shares = []
    for own in tried:
        totals = {s: sum(sum(other[s]) for other in tried if other is not own) for s in SETTINGS}
        shares += own[max(SETTINGS, key=totals.__getitem__)]
    return mean(shares)


def cpu_seconds(function: Callable[..., Any], *arguments: Any) -> float:
    started = time.process_time()
    function(*arguments)
    return time.process_time() - started


def report_costs(talk: Talk) -> None:
    questions = [asked["question"] for asked in talk["questions"]][:10]
    with served(talk) as notes:
        by_words = Notes(DiskMemory, str(notes.path), Model(loader=absent))
        before, started, searches = notes.path.stat().st_size, time.process_time(), 1
        while "notes_searched_by_words_alone" in notes.search("anything"):
            searches += 1
        print(f"At {len(talk['turns'])} notes, in CPU seconds:")
        print(f"  {time.process_time() - started:6.1f}  the first vectors, in {searches} searches")
        pairs = [[cpu_seconds(one.search, q) for one in (notes, by_words)] for q in questions]
        both, words = (median(column) for column in zip(*pairs, strict=True))
        print(f"  {both:6.2f}  a search, which is {both / words:.1f} times one by words alone")
        print(f"  {cpu_seconds(notes.remember, 'One more.'):6.2f}  remember")
        print(f"  {cpu_seconds(notes.forget, None, 1):6.2f}  forget")
        print(
            f"  The file grew from {before / 1e6:.1f} to {notes.path.stat().st_size / 1e6:.1f} MB."
        )
        found = 0
        for asked in talk["questions"]:
            first = notes.search(asked["question"]).split("\n")[:K]
            found += asked["note"] in [json.loads(line).get("text") for line in first]
        print(f"  The first {K} hold the note for {found} of {len(talk['questions'])} questions.")


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure search by meaning.")
    parser.add_argument("locomo", type=Path, nargs="?", help="a .jsonl file of conversations")
    parser.add_argument("--notes", type=Path, default=PARAPHRASES / "held-out.jsonl")
    parser.add_argument("--costs", action="store_true", help=f"measure at {MANY} notes instead")
    options = parser.parse_args()
    pairs, talks = lines_of(options.notes), lines_of(options.locomo) if options.locomo else []
    others = (PARAPHRASES / "distractors.txt").read_text(encoding="utf-8").splitlines()
    if options.costs:
        turns = cycle([text for talk in talks for _, text in talk["turns"]] or others)
        more = islice(turns, MANY - len(pairs) - len(others))
        # Numbered, as the server would rank a repeated text only once.
        report_costs(among(pairs, others + [f"{text} ({n})" for n, text in enumerate(more)]))
        return
    report_recall(f"{options.notes.name} among {len(others)} others", [among(pairs, others)])
    if talks:
        report_recall("LoCoMo", talks)


if __name__ == "__main__":
    main()
