"""How many automatic mutants of the reference do the checks catch?

    python benchmarks/mutation.py

mutmut's operators change the functions that students write, one node at a time, and each mutant
is graded as a hand-in. It is caught if it loses points. Every survivor must be in survivors.toml.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

import tomli
from mutants import Mutant, of_reference, tasks_in
from tqdm import tqdm

from minne_grader.engine.planting import script_with
from minne_lab.steps import CORE

TARGET = 0.95
SURVIVORS = Path(__file__).with_name("survivors.toml")


def main() -> int:
    parser = argparse.ArgumentParser(description="Grade automatic mutants of the reference.")
    parser.add_argument("--seed", default="mutation")
    parser.add_argument("--steps", type=int, nargs="+", default=CORE, help="as in: --steps 7")
    options = parser.parse_args()
    seed, steps = options.seed, options.steps
    reference = Mutant("nothing", script_with(steps=steps).decode(), tasks_in(steps))
    if reference.loses_points(seed):
        raise SystemExit("The reference loses points, so every mutant would count as caught.")
    mutants = tqdm(of_reference(steps), disable=None)
    return report({mutant.name: mutant.loses_points(seed) for mutant in mutants})


def report(is_caught: dict[str, bool]) -> int:
    groups = tomli.loads(SURVIVORS.read_text(encoding="utf-8"))
    recorded = {n: kind for kind in groups for group in groups[kind] for n in group["mutants"]}
    counts: Counter[str] = Counter()
    for name, caught in is_caught.items():
        outcome = "caught" if caught else recorded.get(name, "unrecorded")
        if caught and recorded.get(name) == "allowed":
            outcome = "wrongly caught"
        counts[outcome] += 1
        if outcome in ("unrecorded", "wrongly caught"):
            print(f"{outcome}: {name}")
    breaking = counts["caught"] + counts["missed"] + counts["unrecorded"]
    share = counts["caught"] / max(breaking, 1)
    print(f"{counts.total():>5} mutants")
    print(f"{counts['caught']:>5} caught")
    print(f"{counts['allowed']:>5} survive, and keep the contract")
    print(f"{counts['missed']:>5} survive, and break it")
    print(f"{counts['unrecorded']:>5} survive, and are not in {SURVIVORS.name}")
    print(f"{counts['wrongly caught']:>5} lose points, though recorded as keeping the contract")
    print(f"Caught {counts['caught']} of the {breaking} that break the contract: {share:.1%}")
    return int(share < TARGET or counts["unrecorded"] > 0 or counts["wrongly caught"] > 0)


if __name__ == "__main__":
    sys.exit(main())
