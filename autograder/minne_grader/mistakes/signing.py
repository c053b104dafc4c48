"""Write signatures.json again: python -m minne_grader.mistakes.signing"""

import json

from minne_grader.engine.grading import grade
from minne_grader.engine.model import Rules
from minne_grader.mistakes.catalogue import MISTAKES
from minne_grader.mistakes.diagnosis import SIGNATURES, symptoms
from minne_grader.mistakes.planting import script_with


def signature(name: str) -> list[str]:
    result = grade({"memory.py": script_with(name)}, Rules("signatures"))
    if not (signs := symptoms(result.failures)):
        raise SystemExit(f"{name} fails no check. {' '.join(result.doubts)}")
    return sorted(signs)


def main() -> None:
    text = json.dumps({name: signature(name) for name in MISTAKES}, indent=1, ensure_ascii=False)
    SIGNATURES.write_text(text + "\n", encoding="utf-8")
    print(f"Wrote the signatures of {len(MISTAKES)} mistakes to {SIGNATURES}")


if __name__ == "__main__":
    main()
