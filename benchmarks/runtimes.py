"""Do Linux's sandbox and the portable one give the same marks?

    python benchmarks/runtimes.py

It grades each known mistake, in its own lesson, and each right solution in both.
"""

import os
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from minne_grader.engine.catalogue import MISTAKES
from minne_grader.engine.grading import grade
from minne_grader.engine.model import Rules
from minne_grader.engine.planting import script_with
from minne_grader.sandbox.launcher import close_launchers
from minne_lab.steps import CORE

SOLUTIONS = Path(__file__).parents[1] / "tests" / "solutions"


def differs(name: str, source: bytes, steps: tuple[int, ...]) -> bool:
    found = []
    for mode in ("", "no-landlock"):
        os.environ["MINNE_SANDBOX"] = mode
        result = grade({"memory.py": source}, Rules("runtimes", steps))
        if result.scores is None or result.is_portable != bool(mode):
            raise RuntimeError(f"{name} was not graded where it should be: {result.doubts}")
        found.append((result.scores, [check.name for check in result.failures]))
    close_launchers()
    if found[0] != found[1]:
        print(name, *found, sep="\n  ")
    return found[0] != found[1]


def main() -> None:
    cases: list[tuple[str, bytes, tuple[int, ...]]]
    cases = [(name, script_with(name), (m.step,)) for name, m in MISTAKES.items()]
    cases += [(path.stem, path.read_bytes(), CORE) for path in SOLUTIONS.glob("*.py")]
    cases += [(path.stem, path.read_bytes(), (7, 8)) for path in SOLUTIONS.glob("part_two/*.py")]
    with ProcessPoolExecutor() as pool:
        different = sum(pool.map(differs, *zip(*cases, strict=True)))
    print(f"{different} of {len(cases)} programs differ in a score or a failed check.")
    raise SystemExit(different > 0)


if __name__ == "__main__":
    main()
