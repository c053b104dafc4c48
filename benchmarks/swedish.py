"""How many false facts does a memory take from real Swedish sentences?

python benchmarks/swedish.py swedish-learners.jsonl --lines odd

Each line has a sentence's `text` and the acceptable values of its `facts` by key. It may say that
the course's rules make a fact `required`.
"""

import json
from pathlib import Path

import click

from minne import Memory

PROFILE = {"namn", "gillar", "favoritfärg", "bor"}
LINES = {"all": slice(None), "odd": slice(0, None, 2), "even": slice(1, None, 2)}


def facts_from(text: str) -> dict[str, str]:
    memory = Memory()
    memory.remember(1, text)
    memory.consolidate()
    return {key: fact["value"] for key, fact in memory.facts.items()}


@click.command(help=__doc__)
@click.argument("sentences", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--lines", type=click.Choice(list(LINES)), default="all", help="Use only one half.")
@click.option("--show", is_flag=True, help="List the false and the missed facts.")
def main(sentences: Path, lines: str, show: bool) -> None:
    rows = [json.loads(line) for line in sentences.read_text(encoding="utf-8").splitlines()]
    # A file that labels no "X är Y" fact cannot say which of those are false.
    labels_general = any(row["facts"].keys() - PROFILE for row in rows)
    extracted, false, listed = [], [], []
    stating = reached = required = found = 0
    for row in rows[LINES[lines]]:
        has_right = False
        for key, value in facts_from(row["text"]).items():
            if key not in PROFILE and not labels_general:
                continue
            extracted.append(key)
            if value.lower() in map(str.lower, row["facts"].get(key, [])):
                has_right = True
            else:
                false.append(key)
                listed.append(f"false: {row['text']} -> {key} = {value}")
        stating += bool(row["facts"])
        reached += has_right
        if row.get("required"):
            required += 1
            found += has_right
            listed += [] if has_right else [f"missed: {row['text']}"]
    share = len(false) / len(extracted) if extracted else 0
    print(f"{len(false)} of {len(extracted)} facts are false ({share:.1%})")
    if labels_general:
        general = [sum(key not in PROFILE for key in keys) for keys in (false, extracted)]
        print(f'{general[0]} of the {general[1]} general "X är Y" facts among them are false')
    print(f"{reached} of {stating} sentences that state a fact give a right one")
    if required:
        print(f"{found} of {required} required facts are found")
    if show:
        print("\n".join(listed))


if __name__ == "__main__":
    main()
