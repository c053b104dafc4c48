"""How many automatic mutants of the reference do the hidden checks catch?

    python benchmarks/mutation.py

mutmut's operators change the functions that students write, one node at a time, and each mutant
is graded as a hand-in. It is caught if it loses points. Every survivor must be in survivors.toml.
"""

import argparse
import difflib
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import libcst as cst
import tomli
from mutmut.mutation.mutators import mutation_operators
from tqdm import tqdm

from minne_grader import kit
from minne_grader.engine.grading import grade
from minne_grader.engine.model import Rules
from minne_grader.mistakes.planting import script_with

TARGET = 0.95
SURVIVORS = Path(__file__).with_name("survivors.toml")
# The steps whose checks run a module's code, its own step first. swedish.py is given to students.
STEPS_OF = {
    "records": (1, 2),
    "guard": (2,),
    "episodes": (3, 4, 5, 6),
    "consolidation": (4, 5, 6),
    "forgetting": (5, 6),
    "evaluation": (6,),
}


@dataclass(frozen=True)
class Mutant:
    name: str  # the function and its changed lines, so that it outlives edits elsewhere
    source: str
    steps: tuple[int, ...]


def mutants() -> Iterator[Mutant]:
    script = cst.parse_module(script_with())
    original = script.code
    seen: Counter[str] = Counter()
    for function in functions_in(script):
        header = f"def {function.name.value}({script.code_for_node(function.params)})"
        for module, steps in STEPS_OF.items():
            if header in (kit.SOLUTION / f"{module}.py").read_text(encoding="utf-8"):
                for node, changed in changes(function.body):
                    source = script.deep_replace(node, changed).code  # type: ignore[attr-defined]
                    name = f"{module}.{function.name.value}: {difference(original, source)}"
                    seen[name] += 1  # two lines can be mutated into the same text
                    yield Mutant(name + f" ({seen[name]})" * (seen[name] > 1), source, steps)


def functions_in(block: cst.Module | cst.BaseSuite) -> Iterator[cst.FunctionDef]:
    """Functions and methods, but for `__init__`, which is given."""
    for statement in block.body:
        if isinstance(statement, cst.ClassDef):
            yield from functions_in(statement.body)
        elif isinstance(statement, cst.FunctionDef) and statement.name.value != "__init__":
            yield statement


def changes(node: cst.CSTNode) -> Iterator[tuple[cst.CSTNode, cst.CSTNode]]:
    if isinstance(node, cst.Annotation):
        return
    for kind, _, operator in mutation_operators:
        if isinstance(node, kind):
            yield from ((node, changed) for changed in operator(node))
    for child in node.children:
        yield from changes(child)


def difference(original: str, source: str) -> str:
    lines = difflib.unified_diff(original.splitlines(), source.splitlines(), n=0)
    return " ".join(line[1:].strip() for line in list(lines)[2:] if line.startswith("+"))


def is_caught(mutant: Mutant, seed: str) -> bool:
    for steps in filter(None, (mutant.steps[:1], mutant.steps[1:])):
        rules = Rules(seed, steps)
        result = grade({"memory.py": mutant.source.encode()}, rules)
        if result.score is None:
            raise SystemExit(f"{mutant.name} was not graded: {result.doubts}")
        if result.score < rules.max_score:
            return True
    return False


def main() -> int:
    parser = argparse.ArgumentParser(description="Grade automatic mutants of the reference.")
    parser.add_argument("--seed", default="mutation")
    seed = parser.parse_args().seed
    if not is_caught(Mutant("nothing", script_with().decode(), (1, 2, 3, 4, 5, 6)), seed):
        return report(seed)
    raise SystemExit("The reference itself loses points, so every mutant would count as caught.")


def report(seed: str) -> int:
    groups = tomli.loads(SURVIVORS.read_text(encoding="utf-8"))
    recorded = {n: kind for kind in groups for group in groups[kind] for n in group["mutants"]}
    counts: Counter[str] = Counter()
    for mutant in tqdm({m.source: m for m in mutants()}.values(), disable=None):
        caught = is_caught(mutant, seed)
        outcome = "caught" if caught else recorded.get(mutant.name, "unrecorded")
        if caught and recorded.get(mutant.name) == "allowed":
            outcome = "wrongly caught"
        counts[outcome] += 1
        if outcome in ("unrecorded", "wrongly caught"):
            tqdm.write(f"{outcome}: {mutant.name}")
    breaking = counts["caught"] + counts["missed"] + counts["unrecorded"]
    share = counts["caught"] / breaking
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
