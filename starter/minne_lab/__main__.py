"""`python -m minne_lab` prints the progress, and fails unless every required task passes."""

import sys

from minne_lab.display.overview import as_text
from minne_lab.notebooks.progress import progress_of
from minne_lab.notebooks.saved import saved_work


def main() -> int:
    if not (work := saved_work()):
        return 1
    standing = progress_of(work)
    print(as_text(standing))
    return int(any(not mark.task.by_hand for mark in standing.lacking))


if __name__ == "__main__":
    sys.exit(main())
