"""Do subtly wrong programs lose points, and right ones in unusual styles keep them?

    python benchmarks/blind.py

Two models wrote the programs in blind_trial/, each from the starter's notebooks alone.
"""

import json
from pathlib import Path
from typing import Any

import click
import tomli

from minne_grader import kit
from minne_grader.engine.grading import grade
from minne_grader.engine.model import Files, Rules
from minne_grader.engine.planting import edited
from minne_lab.steps import CORE, STEPS

TRIAL = Path(__file__).with_name("blind_trial")


def table(name: str) -> dict[str, Any]:
    return tomli.loads((TRIAL / f"{name}.toml").read_text(encoding="utf-8"))


def wrong(program: dict[str, Any]) -> Files:
    given = (kit.SOLUTION / "swedish.py").read_text(encoding="utf-8")
    base = (TRIAL / "wrong_base.py").read_text(encoding="utf-8")
    (source,) = edited([base], program.get("edits", []))
    return {"memory.py": source.replace("\n# GIVEN\n", f"\n{given}\n").encode()}


def right(program: dict[str, Any]) -> Files:
    files = {name: text.encode() for name, text in program.get("files", {}).items()}
    for step in CORE:
        name, cells = f"{STEPS[step].notebook}.ipynb", []
        own = table("right_base").get(str(step), {}) | program.get("cells", {}).get(str(step), {})
        notebook = json.loads((kit.STARTER / name).read_bytes())
        for cell in notebook["cells"]:
            before, after = (
                [{"cell_type": "code", "metadata": {}, "source": own[key]}] if key in own else []
                for key in (f"before {cell['id']}", f"after {cell['id']}")
            )
            cells += [*before, cell | {"source": own.get(cell["id"], cell["source"])}, *after]
        files[name] = json.dumps(notebook | {"cells": cells}).encode()
    return files


@click.command(help=__doc__)
@click.option("--seed", default="blind")
def main(seed: str) -> None:
    for kind, make in {"wrong": wrong, "right": right}.items():
        programs, losing, flagged = table(kind), 0, 0
        print(f"The {kind} programs' base, which is right: {grade(make({}), Rules(seed)).score}")
        for name, program in programs.items():
            result = grade(make(program), Rules(seed))
            losing, flagged = losing + (result.score != 100), flagged + bool(result.doubts)
            if (result.score == 100) == (kind == "wrong") or result.doubts:
                print(f"  {name}: {result.score}", *[c.name for c in result.failures[:3]])
                print(*(f"    {doubt}\n" for doubt in result.doubts), end="")
        print(
            f"Of {len(programs)} {kind} programs, {losing} lose points and {flagged} are flagged."
        )


if __name__ == "__main__":
    main()
