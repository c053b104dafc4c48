"""Do subtly wrong programs lose points, and right ones in unusual styles keep them?

    python benchmarks/blind.py [first|second] [--seeds 20]

For each set in blind_trial/, two models wrote the programs from the starter's notebooks alone.
A wrong program is graded on its own lesson, and a right one on all the lessons that it has.
"""

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import click
import tomli

from minne_grader import kit
from minne_grader.engine.grading import grade
from minne_grader.engine.model import Files, Result, Rules
from minne_grader.engine.planting import edited
from minne_lab.steps import STEPS

TRIAL = Path(__file__).with_name("blind_trial")
Lessons = dict[str, dict[str, str]]  # by lesson, the source of each answer cell


@cache
def table(name: str) -> dict[str, Any]:
    return tomli.loads((TRIAL / f"{name}.toml").read_text(encoding="utf-8"))


def notebooks(lessons: Lessons) -> Files:
    files = {}
    for step, own in lessons.items():
        name = f"{STEPS[int(step)].notebook}.ipynb"
        notebook = json.loads((kit.STARTER / name).read_bytes())
        for cell in notebook["cells"]:
            cell["source"] = own.get(cell["id"], cell["source"])
        files[name] = json.dumps(notebook).encode()
    return files


def wrong(base: Lessons, program: dict[str, Any]) -> Files:
    step = str(program["lesson"])
    sources = edited(list(base[step].values()), program["edits"])
    return notebooks(base | {step: dict(zip(base[step], sources, strict=True))})


def right(base: Lessons, program: dict[str, Any]) -> Files:
    own = program.get("cells", {})
    return notebooks({step: cells | own.get(step, {}) for step, cells in base.items()})


def graded(files: Files, seed: str, steps: Iterable[int | str]) -> Result:
    result = grade(files, Rules(seed, tuple(map(int, steps))))
    if result.scores is None:
        raise click.ClickException(f"A program was not graded: {result.doubts}")
    return result


def tell(name: str, seed: str, result: Result) -> None:
    failed = [check.name for check in result.failures[:4]]
    print(f"  {name}, on seed {seed}: {result.score:g}", *failed, *result.doubts, flush=True)


@click.command(help=__doc__)
@click.argument("trial", type=click.Choice(["first", "second"]), default="second")
@click.option("--seeds", default=1, help="How many seeds to try each program on.")
@click.option("--only", type=click.Choice(["wrong", "right"]), help="One kind of program.")
def main(trial: str, seeds: int, only: str | None) -> None:
    for kind, make in {"wrong": wrong, "right": right}.items():
        if only not in (None, kind):
            continue
        base, programs = table(f"{trial}/{kind}_base"), table(f"{trial}/{kind}")
        tell(f"the {kind} programs' base", "blind 0", graded(notebooks(base), "blind 0", base))
        losses = dict.fromkeys(programs, 0)
        for seed in (f"blind {number}" for number in range(seeds)):
            for name, program in programs.items():
                steps = [program["lesson"]] if kind == "wrong" else base
                result = graded(make(base, program), seed, steps)
                losses[name] += bool(result.failures)
                if bool(result.failures) == (kind == "right") or result.doubts:
                    tell(name, seed, result)
        always = sum(count == seeds for count in losses.values())
        sometimes = sum(0 < count < seeds for count in losses.values())
        print(
            f"Of {len(programs)} {kind} programs, {always} lose points on every seed, "
            f"and {sometimes} on only some."
        )


if __name__ == "__main__":
    main()
