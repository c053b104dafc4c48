"""How often disguised copies are listed as alike, and how often independent solutions are."""

import ast
import random
from collections.abc import Callable
from pathlib import Path

from minne_grader import kit
from minne_grader.engine.planting import script_with
from minne_grader.engine.similarity import code_prints
from minne_grader.reports import likeness
from minne_lab.notebooks.statements import BUILTINS
from minne_lab.notebooks.work import read_work
from minne_lab.steps import CORE, STEPS, WRITTEN

HERE = Path(__file__).parent
EARLIER = [*kit.ROOT.glob("tests/solutions/*.py"), *kit.ROOT.glob("tests/solutions/part_two/*.py")]
EARLIER.append(HERE / "independent" / "earlier" / "s00.py")
LATER = sorted(HERE.glob("independent/*.py"))
CONTRACT = {part for step in STEPS.values() for mark in step.marks for part in mark.split(".")}


def source_of(path: Path) -> str:
    given = (kit.SOLUTION / "swedish.py").read_text(encoding="utf-8")
    return path.read_text(encoding="utf-8").replace("# GIVEN\n", f"{given}\n", 1)


def parts(source: str, written: str = "") -> likeness.Parts:
    prints = code_prints(read_work({"memory.py": source.encode()}))
    return likeness.parts_of(
        {n: own for n, own in prints.items() if int(n) in CORE}, {WRITTEN.id: written}
    )


def renamed(source: str) -> str:
    tree, kept = ast.parse(source), {*CONTRACT, *BUILTINS, "self", "Base"}
    for node in ast.walk(tree):
        for field in ("id", "arg", "name"):
            is_name = isinstance(node, ast.Name | ast.arg | ast.FunctionDef)
            if (
                is_name
                and (name := getattr(node, field, ""))
                and name not in kept
                and name[:2] != "__"
            ):
                setattr(node, field, f"my_{name}")
    return ast.unparse(tree)


def with_bodies(change: Callable[[list[ast.stmt]], None]) -> Callable[[str], str]:
    def disguised(source: str) -> str:
        tree = ast.parse(source)
        for node in ast.walk(tree):
            if isinstance(node, ast.FunctionDef):
                change(node.body)
        return ast.unparse(tree)

    return disguised


def pad(body: list[ast.stmt]) -> None:
    filler = "x0 = 0\nunused = [n * 2 for n in range(3)]\nif x0 > 1:\n    print('debug', unused)"
    body[1:1] = ast.parse(filler).body


moved, padded = with_bodies(random.Random(0).shuffle), with_bodies(pad)
DISGUISES: dict[str, Callable[[str], str]] = {
    "renamed": renamed,
    "statements shuffled": moved,
    "padded": padded,
    "all three": lambda source: padded(moved(renamed(source))),
}


def reworded(text: str, every: int) -> str:
    return " ".join("other" if at % every == 0 else word for at, word in enumerate(text.split(), 1))


def is_listed(one: likeness.Parts, other: likeness.Parts) -> bool:
    return bool(likeness.closest({"one": one, "other": other}))


def report_independent(title: str, everyone: dict[str, likeness.Parts]) -> None:
    listed = likeness.closest(everyone)
    named = {id for one in listed for id in (one.id, one.other)} & everyone.keys()
    print(f"{title}: {len(named)} of {len(everyone)} are listed", *listed, sep="\n  ")
    for part in next(iter(everyone.values())):
        prints = [own.get(part, set()) for own in everyone.values()]
        fewest = likeness.BARS.get(part, likeness.BARS["a lesson"])[0]
        highest = max(share for _, _, share in likeness.nearest(prints, fewest))
        print(f"  {part}: at most {highest:.0%} alike")


def main() -> None:
    sources = {str(path.relative_to(kit.ROOT)): source_of(path) for path in (*EARLIER, *LATER)}
    answers = {
        str(p.relative_to(kit.ROOT)): p.with_suffix(".txt").read_text("utf-8") for p in LATER
    }
    own = {name: parts(source, answers.get(name, "")) for name, source in sources.items()}
    report_independent("Those that the bars were set on", dict(list(own.items())[: len(EARLIER)]))
    report_independent("All independent solutions", own)
    originals = [*sources.values(), script_with().decode()]
    for name, disguise in DISGUISES.items():
        found = sum(is_listed(parts(source), parts(disguise(source))) for source in originals)
        print(f"{name}: {found} of {len(originals)} copies are listed")
    codes = [parts(source) for source in sources.values()]
    for step in map(str, CORE):
        lessons = [{step: code[step]} for code in codes if step in code]
        found = sum(is_listed(lesson, lesson) for lesson in lessons)
        print(f"lesson {step} alone: {found} of {len(lessons)} copies are listed")
    for every in (1000, 20, 10, 5):
        texts = [(text, reworded(text, every)) for text in answers.values()]
        found = sum(
            is_listed(*(likeness.parts_of({}, {WRITTEN.id: one}) for one in pair)) for pair in texts
        )
        print(f"an answer with every {every}th word changed: {found} of {len(texts)} are listed")


if __name__ == "__main__":
    main()
