"""Is the time for a hand-in linear in its size? Each is graded at one size and ten times it."""

import json
import time
from collections.abc import Callable

from minne_grader.engine.attempts import read
from minne_grader.engine.grading import grade
from minne_grader.engine.model import Files, Rules
from minne_grader.filling import filled_files


def with_cells(*sources: str) -> Files:
    files = filled_files()
    notebook = json.loads(files["03_episodes.ipynb"])
    notebook["cells"][5:5] = [{"cell_type": "code", "source": source} for source in sources]
    return files | {"03_episodes.ipynb": json.dumps(notebook).encode()}


def with_answer(more: str) -> Files:
    files, end = filled_files(), b"matches[:k]]\\n        ### END SOLUTION"
    added = json.dumps(f"\n{more}")[1:-1].encode()
    return files | {"03_episodes.ipynb": files["03_episodes.ipynb"].replace(end, end + added)}


def every_cell(times: int) -> Files:
    files = {}
    for name, data in filled_files().items():
        notebook = json.loads(data)
        notebook["cells"] = [
            cell | {"source": f"{cell['source']}\n# {copy} of {times}"}
            for cell in notebook["cells"]
            for copy in range(times)
        ]
        files[name] = json.dumps(notebook).encode()
    return files


KINDS: dict[str, Callable[[int], Files]] = {
    "every cell once, and ten times": every_cell,
    "5,000 blank lines after a def": lambda n: with_cells("def f(): 1" + "\n" * 5000 * n),
    "480 constants in an answer cell": lambda n: with_answer("A1=1\n" * 480 * n),
    "480 statements that fail": lambda n: with_answer("A1=gone\n" * 480 * n),
    "150 added cells": lambda n: with_cells(*(f"def f{i}_{n}(): 1" for i in range(150 * n))),
    "400 shell lines": lambda n: with_cells("!ls\n" * 400 * n),
}


def seconds(job: Callable[..., object], *arguments: object) -> float:
    started = time.process_time()
    job(*arguments)
    return time.process_time() - started


def main() -> None:
    grade(with_cells("!warm up"), Rules("reading"))
    for kind, make in KINDS.items():
        small, large = (seconds(read, make(n)) for n in (1, 10))
        few, many = (seconds(grade, make(n), Rules("reading")) for n in (1, 10))
        print(f"{kind}: reading {large / small:.1f} times the CPU, grading {many / few:.1f} times")


if __name__ == "__main__":
    main()
