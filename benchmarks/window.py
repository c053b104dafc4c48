"""The reference's curve in lesson 9: python benchmarks/window.py [locomo.jsonl]"""

import sys
from statistics import fmean

from minne.window import WindowMemory
from minne_lab import long_talk
from minne_lab.pictures import curves


def report(title: str, talks: list[long_talk.Talk], budgets: tuple[int, ...]) -> None:
    found = [curves.scores(long_talk.tell(WindowMemory(), t), t, budgets) for t in talks]
    sizes = [len(talk.asks) for talk in talks]
    words = fmean(sum(len(turn[1].split()) for turn in talk.turns) for talk in talks)
    print(f"{title}: {sum(sizes)} questions, {words:.0f} words a conversation, budgets {budgets}")
    for name in found[0]:
        columns = zip(*(one[name] for one in found), strict=True)
        shares = (sum(map(float.__mul__, own, map(float, sizes))) / sum(sizes) for own in columns)
        print(*(f"{share:5.0%}" for share in shares), name.replace("yours", "the reference"))


if __name__ == "__main__":
    report("Generated", [long_talk.generated(f"bench {n}") for n in range(20)], curves.BUDGETS)
    for path in sys.argv[1:]:
        report("LoCoMo", [long_talk.locomo(path, n) for n in range(5)], curves.LOCOMO_BUDGETS)
