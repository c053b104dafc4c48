"""Do the notebook's checks and the grader agree, task by task?

    python benchmarks/agreement.py

It compares them on the catalogue of mistakes, and on mutants of the reference and of two plain
solutions. Every disagreement must have its reason in disagreements.toml.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

import mutation
import tomli
from mutants import Mutant, mutants_of, of_reference, tasks_in
from tqdm import tqdm
from verdicts import PASS_MARK, Verdict

from minne_grader.engine.catalogue import MISTAKES
from minne_grader.engine.planting import script_with
from minne_lab.steps import CORE

TARGET = 0.01
REASONS = Path(__file__).with_name("disagreements.toml")
SOLUTIONS = Path(__file__).parents[1] / "tests" / "solutions"
COLUMNS = (
    "programs", "disagreeing", "task verdicts", "passed, lost points", "failed, lost none",
    "blocked, lost none", "pass marks", "pass marks differing",
)  # fmt: skip


def programs(steps: tuple[int, ...]) -> dict[str, list[Mutant]]:
    names = [name for name, mistake in MISTAKES.items() if mistake.step in steps]
    catalogue = [Mutant(n, script_with(n, steps=steps).decode(), tasks_in(steps)) for n in names]
    groups = {"catalogue": catalogue, "reference": of_reference(steps)}
    for name in ("unmarked", "beginner") if steps == CORE else ():
        source = (SOLUTIONS / f"{name}.py").read_text(encoding="utf-8")
        groups[name] = mutants_of(source, {name: source})
    return groups


def counted(verdicts: dict[str, Verdict]) -> Counter[str]:
    counts = Counter(programs=1, disagreeing=int(any(v.disagrees for v in verdicts.values())))
    for id, verdict in verdicts.items():
        if id == PASS_MARK:
            counts.update({"pass marks": 1, "pass marks differing": verdict.disagrees})
            continue
        counts["task verdicts"] += 1
        if verdict.disagrees:
            counts["failed, lost none" if verdict.is_full else "passed, lost points"] += 1
        counts["blocked, lost none"] += verdict.notebook == "blocked" and verdict.is_full
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description="Compare the visible and the hidden checks.")
    parser.add_argument("--seed", default="mutation")
    parser.add_argument("--only", type=Path, help="an earlier run's output: try those it names")
    parser.add_argument("--steps", type=int, nargs="+", default=CORE, help="as in: --steps 7")
    options = parser.parse_args()
    only = options.only.read_text(encoding="utf-8") if options.only else None
    groups = tomli.loads(REASONS.read_text(encoding="utf-8")).get("disagreement", [])
    explained = {name for group in groups for name in group["mutants"]}
    table: dict[str, Counter[str]] = {}
    caught, unexplained = {}, 0
    for group, mutants in programs(tuple(options.steps)).items():
        table[group] = Counter()
        chosen = [m for m in mutants if only is None or f": {m.name}\n" in only]
        for mutant in tqdm(chosen, group, disable=None):
            verdicts = mutant.verdicts(options.seed)
            table[group].update(counted(verdicts))
            if group == "reference":
                caught[mutant.name] = mutation.loses_points(verdicts)
            if where := [f"{id} {v.notebook}" for id, v in verdicts.items() if v.disagrees]:
                unexplained += mutant.name not in explained
                label = "explained" if mutant.name in explained else "unexplained"
                tqdm.write(f"{label} ({', '.join(where)}): {mutant.name}")
    table["all"] = total = sum(table.values(), Counter())
    print("", *COLUMNS, sep=" | ")
    for group, counts in table.items():
        print(group, *(counts[column] for column in COLUMNS), sep=" | ")
    is_too_many = total["disagreeing"] >= TARGET * total["programs"]
    return mutation.report(caught) or int(
        unexplained + total["pass marks differing"] + is_too_many > 0
    )


if __name__ == "__main__":
    sys.exit(main())
