"""Make hand-ins that are right but for some known mistakes."""

import re
from collections.abc import Collection, Iterable
from typing import Any

from minne_grader.engine.catalogue import MISTAKES, Edit
from minne_grader.filling import Notebook, filled_notebook, to_bytes, without_markers
from minne_lab.steps import CORE, STEPS, base_of, built_on


def notebooks_with(*names: str, steps: Iterable[int] = ()) -> dict[str, bytes]:
    """The filled-in notebooks, with these mistakes. `steps` adds optional ones."""
    planted = _planted(names, steps).items()
    return {f"{STEPS[step].notebook}.ipynb": to_bytes(notebook) for step, notebook in planted}


def script_with(*names: str, steps: Iterable[int] = ()) -> bytes:
    """The reference as one plain .py file, with these mistakes."""
    parts = []
    lessons = _planted(names, steps).items()
    for step, cell in ((n, c) for n, one in lessons for c in _cells([one], "answer", "given")):
        if re.search(r"(?m)^class \w+\(Base\)", cell["source"]):
            parts.append(f"Base = {base_of(step)}")
        parts.append(without_markers(cell["source"]).strip())
    return ("\n\n\n".join(parts) + "\n").encode()


def edited(sources: list[str], edits: Iterable[Edit]) -> list[str]:
    """Raises ValueError unless each edit fits exactly one place in the sources."""
    for old, new in edits:
        if (count := sum(source.count(old) for source in sources)) != 1:
            raise ValueError(f"an edit does not apply: {old!r} occurs {count} times")
        sources = [source.replace(old, new) for source in sources]
    return sources


def _planted(names: Collection[str], steps: Iterable[int]) -> dict[int, Notebook]:
    """An optional step is left out, unless it is asked for or one of the mistakes lies in it."""
    wanted = {*CORE, *steps, *(MISTAKES[name].step for name in names)}
    wanted |= {earlier for step in wanted for earlier in built_on(step)}
    notebooks = {step: filled_notebook(STEPS[step]) for step in sorted(wanted)}
    for mistake in (MISTAKES[name] for name in names):
        own = [notebooks[step] for step in [*built_on(mistake.step), mistake.step]]
        for edit in mistake.edits:
            _plant(_cells(own, "answer"), mistake.within, edit)
    return notebooks


def _plant(cells: list[dict[str, Any]], within: Collection[str], edit: Edit) -> None:
    """Only the named functions are looked at, so that a new one may repeat their lines."""
    pattern = rf"(?m)^( *)def (?:{'|'.join(within)})\(.*\n?(?:\1[ )].*\n?|\n)*"
    found = [(cell, match[0]) for cell in cells for match in re.finditer(pattern, cell["source"])]
    for (cell, old), new in zip(found, edited([text for _, text in found], [edit]), strict=True):
        cell["source"] = cell["source"].replace(old, new)


def _cells(notebooks: Iterable[Notebook], *tags: str) -> list[dict[str, Any]]:
    cells = [cell for notebook in notebooks for cell in notebook["cells"]]
    return [cell for cell in cells if set(tags) & set(cell["metadata"].get("tags", []))]
