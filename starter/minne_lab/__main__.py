"""`python -m minne_lab [ASSIGNMENT]` prints the progress, and fails until required tasks pass."""

import sys

from minne_lab.display.overview import as_text
from minne_lab.notebooks.progress import progress_of
from minne_lab.notebooks.saved import saved_work
from minne_lab.notebooks.scope import scope_of


def main() -> int:
    assignment = " ".join(sys.argv[1:]) or None
    if not (scope := scope_of(assignment)) or not (work := saved_work()):
        return 1
    standing = progress_of(work, scope)
    print(as_text(standing))
    return int(any(not mark.task.by_hand for mark in standing.lacking))


if __name__ == "__main__":
    sys.exit(main())
