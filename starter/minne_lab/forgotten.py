"""After a restart a notebook looks as if it had run. Say so, in place of a NameError."""

import re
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
    """In a saved lesson that holds the cell, while none of this kernel's cells has defined it."""
    from minne_lab.notebooks.cells import code_in
    from minne_lab.notebooks.documents import TooLarge, Unreadable, read_documents

    *earlier, cell = shell.user_ns.get("In", [""])
    if any(re.search(rf"(?m)^((def|class) {name}\b|{name} =)", source) for source in earlier):
        return False
    first_line = cell.strip().partition("\n")[0]
    for path in Path().glob("*.ipynb"):
        try:
            (document,) = read_documents(path.name, path.read_bytes())
        except (Unreadable, TooLarge, OSError, ValueError):
            continue
        if any(first_line in one.source for one in document.cells):
            above = (
                p for p in code_in(document).statements if p.cell.source.strip() != cell.strip()
            )
            if any(name in placed.statement.binds for placed in above):
                return True
    return False
