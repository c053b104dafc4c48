"""How often does the feedback name the right cause, a wrong one, or none?

    python benchmarks/diagnosis.py benchmarks/faults-held-out.toml

The signatures come from the reference alone, and the faults are planted in other solutions.
The rule and the checks were improved on faults.toml and faults-more.toml, and never on
faults-held-out.toml.
"""

import argparse
import itertools
import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import tomli

from minne_grader.engine.catalogue import MISTAKES, Edit
from minne_grader.engine.diagnosis import likely_causes
from minne_grader.engine.grading import grade
from minne_grader.engine.model import Rules
from minne_grader.engine.planting import edited

SOLUTIONS = Path(__file__).parents[1] / "tests" / "solutions"
TRIPLES_EACH = 10

Faults = dict[str, dict[str, list[Edit]]]  # solution -> fault -> edits


@dataclass(frozen=True)
class Case:
    solution: str
    faults: tuple[str, ...]
    source: str


def plant(table: Faults, solution: str, *faults: str) -> Case:
    edits = [edit for fault in faults for edit in table[solution][fault]]
    (source,) = edited([(SOLUTIONS / f"{solution}.py").read_text(encoding="utf-8")], edits)
    compile(source, solution, "exec")
    return Case(solution, faults, source)


def singles(table: Faults) -> Iterator[Case]:
    for solution, faults in table.items():
        yield from (plant(table, solution, fault) for fault in faults)


def triples(table: Faults, rng: random.Random) -> Iterator[Case]:
    def fitting(solution: str) -> Iterator[Case]:
        choices = list(itertools.combinations(table[solution], 3))
        for faults in rng.sample(choices, len(choices)):
            try:
                yield plant(table, solution, *faults)
            except ValueError:  # two of them change the same text
                continue

    for solution in table:
        yield from itertools.islice(fitting(solution), TRIPLES_EACH)


def measure(title: str, cases: Iterator[Case], seed: str, verbose: bool) -> None:
    counts: Counter[str] = Counter()
    for case in cases:
        result = grade({"memory.py": case.source.encode()}, Rules(seed))
        if not result.failures:
            raise SystemExit(f"{case.solution} with {case.faults} fails no check. {result.doubts}")
        named, planted = set(likely_causes(result.failures)), set(case.faults)
        right = named & planted
        counts.update(faults=len(planted), right=len(right), wrong=len(named - planted))
        # A fault that got a wrong name was not met with silence.
        counts.update(silent=max(len(planted) - len(named), 0))
        if verbose and named != planted & MISTAKES.keys():
            print(f"  {case.solution} with {', '.join(case.faults)}: named {sorted(named)}")
    print(f"{title}: {counts['faults']} faults")
    print("  named rightly {right}, named wrongly {wrong}, silent {silent}".format_map(counts))


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the naming of likely causes.")
    parser.add_argument("faults", type=Path, help="a file of faults to plant")
    parser.add_argument("--seed", default="diagnosis")
    parser.add_argument("--verbose", action="store_true", help="list every miss")
    options = parser.parse_args()
    faults = tomli.loads(options.faults.read_text(encoding="utf-8"))
    for title, cases in [
        ("One known mistake in another solution", singles(faults["known"])),
        ("Three known mistakes at once", triples(faults["known"], random.Random(options.seed))),
        ("One fault that is not in the catalogue", singles(faults["unknown"])),
    ]:
        measure(title, cases, options.seed, options.verbose)


if __name__ == "__main__":
    main()
