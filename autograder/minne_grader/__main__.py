import sys
from pathlib import Path

if __name__ == "__main__":
    # In a learner's folder, `python -m` would find their own copy of minne_lab first.
    sys.path[:1] = [entry for entry in sys.path[:1] if Path(entry) != Path.cwd()]
    from minne_grader.cli import main

    main(prog_name="minne")
