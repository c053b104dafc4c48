"""Record what lesson 10 replays: an embedder's vectors, and a reranker's scores.

python benchmarks/vectors.py           needs the extra `meaning`
python benchmarks/vectors.py scores    needs torch and transformers, as its model has no ONNX
"""

import json
import sys
from pathlib import Path
from typing import Any

from minne_lab import embedding
from minne_lab.sample_notes import GUESSES, HARD, NOTES, OTHERS, PRACTICE

RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"


def vectors() -> dict[str, Any]:
    from minne_lab.pictures.conversation import QUESTIONS, TURNS

    texts = [text for _, text in TURNS] + [asked for own in QUESTIONS.values() for asked in own]
    texts += [*NOTES, *PRACTICE, *OTHERS, *HARD, *GUESSES]
    # Whole numbers take less room, and a cosine does not mind the scale.
    scaled = ([round(500 * x) for x in vector] for vector in embedding.load()(texts))
    return dict(zip(texts, scaled, strict=True))


def scores() -> dict[str, Any]:
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(RERANKER)
    network = AutoModelForSequenceClassification.from_pretrained(RERANKER)

    def score(question: str, note: str) -> float:
        logits = network(**tokenizer(question, note, return_tensors="pt")).logits
        return round(float(logits.item()), 2)

    return {asked: [score(asked, note) for note in NOTES] for asked in [*PRACTICE, *OTHERS, *HARD]}


def write(path: Path, table: dict[str, Any]) -> None:
    lines = (f"{json.dumps(k)}:{json.dumps(v, separators=(',', ':'))}" for k, v in table.items())
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    if sys.argv[1:] == ["scores"]:
        write(embedding.SCORES, scores())
    else:
        write(embedding.VECTORS, vectors())
