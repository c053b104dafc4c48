"""The name that release 1 had for this module. `minne build` now runs it."""

from minne_grader.building.signing import main, signature

__all__ = ["main", "signature"]

if __name__ == "__main__":
    main()
