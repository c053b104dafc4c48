"""How many false profile facts does a memory take from real Swedish sentences?

python benchmarks/swedish.py swedish-sentences.jsonl

Each line has a sentence's `text`, the acceptable values of its `facts` by key, and whether the
course's rules make a fact `required`.
"""

import json
from pathlib import Path

import click

from minne import Memory

PROFILE = ("namn", "gillar", "favoritfärg", "bor")


@click.command(help=__doc__)
@click.argument("sentences", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--show", is_flag=True, help="List the false and the missed facts.")
def main(sentences: Path, show: bool) -> None:
    extracted = required = 0
    false, missed = [], []
    for row in map(json.loads, sentences.read_text(encoding="utf-8").splitlines()):
        memory = Memory()
        memory.remember(1, row["text"])
        memory.consolidate()
        found = {key: memory.facts[key]["value"] for key in PROFILE if key in memory.facts}
        right = {
            k for k, v in found.items() if v.lower() in map(str.lower, row["facts"].get(k, []))
        }
        extracted += len(found)
        required += row["required"]
        false += [f"false: {row['text']} -> {found[key]}" for key in found.keys() - right]
        missed += [f"missed: {row['text']}"] if row["required"] and not right else []
    print(f"{len(false)} of {extracted} facts are false ({len(false) / extracted:.1%})")
    print(f"{required - len(missed)} of {required} required facts are found")
    if show:
        print("\n".join(false + missed))


if __name__ == "__main__":
    main()
