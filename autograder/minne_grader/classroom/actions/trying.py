"""See what an action would change, and keep none of it."""

from collections.abc import Callable
from typing import TypeVar

from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.views.history import changes_since
from minne_grader.classroom.views.publishing import publish

T = TypeVar("T")


class _Over(Exception):
    """Ends the transaction."""


def tried(folder: ClassFolder, action: Callable[[], T]) -> tuple[T, list[str]]:
    """What it returns, and the marks that it changes. Meanwhile no view or setting is written."""
    settings, options, start = folder.settings, folder.options, folder.ledger.next_id - 1
    folder.is_trial = True
    try:
        with folder.ledger.transaction():
            result = action()
            publish(folder)
            changes = changes_since(folder, start)
            raise _Over
    except _Over:
        return result, changes
    finally:
        folder.is_trial, folder.options = False, options
        folder.use(settings)
