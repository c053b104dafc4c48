"""After a restart a notebook looks as if it had run. Say so, in place of a NameError."""

import sys
from pathlib import Path
from typing import Any

RUN_ABOVE = "Choose Run > Run All Above Selected Cell, then run this cell again."


def not_known(name: str) -> str:
    return f"Python does not know {name} yet. It forgets all code when it restarts or is reopened."


def explain_lost_names() -> None:
    ipython = sys.modules.get("IPython")
    shell = ipython.get_ipython() if ipython else None
    if hasattr(shell, "kernel") and shell is not None and not shell.custom_exceptions:
        shell.set_custom_exc((NameError,), _explain)


def _explain(shell: Any, kind: Any, error: NameError, trace: Any, tb_offset: Any = None) -> None:
    from minne_lab.display import cards

    if not (cards.in_notebook() and error.name and _is_defined_in_a_cell(error.name, shell)):
        shell.showtraceback((kind, error, trace), tb_offset=tb_offset)
        return
    lines = not_known(error.name), RUN_ABOVE
    card = cards.card(cards.AMBER, cards.headline(cards.badge("not run")), cards.prose(*lines))
    cards.present("\n".join(lines), card)


def _is_defined_in_a_cell(name: str, shell: Any) -> bool:
    """Python lacks it, and another cell of this lesson, or of one that it builds on, has it."""
    from minne_lab.notebooks.documents import TooLarge
    from minne_lab.notebooks.saved import saved_files
    from minne_lab.notebooks.work import read_work
    from minne_lab.steps import built_on

    if name in shell.user_ns:  # then it is missing somewhere else
        return False
    try:
        answers = read_work(saved_files(Path())).answers
    except (TooLarge, OSError):
        return False
    cell = shell.user_ns.get("In", [""])[-1].strip()
    first_line = cell.partition("\n")[0]
    for step, answer in answers.items():
        if not any(first_line in one.source for one in answer.code.document.cells):
            continue
        others = [placed for placed in answer.lesson if placed.cell.source.strip() != cell]
        if "__built_on__" not in shell.user_ns:  # the set-up cell has not run
            others += [p for n in built_on(step) if n in answers for p in answers[n].essentials]
        if any(name in placed.statement.binds for placed in others):
            return True
    return False
