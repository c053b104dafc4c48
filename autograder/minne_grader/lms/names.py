"""What the name of a file or a folder says about whose it is."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from minne_grader.lms.model import Person
from minne_lab.steps import STEPS

# Words for the course, for versions and for parts of a project, which name nobody.
COMMON = """step steg lab labb lesson lektion part del week vecka task uppgift assignment homework
    minne minneslabb memory agent hand handin handins in ins submission submissions submitted
    resubmission resubmissions attachment attachments file files working work download downloads
    old new final draft copy kopia backup version v attempt late again first second fixed of my
    main master src test tests code notebook notebooks solution answers untitled starter course
    project data images docs""".split()
LESSONS = [word for step in STEPS.values() for word in (step.notebook[3:], step.module)]
WORD = "|".join(sorted({*COMMON, *LESSONS}, key=len, reverse=True))
NOBODYS = re.compile(
    rf"(?i)(^0?\d[ _-]|(?<![^\W_])(0\d_)?)({WORD})([ _.-]?\d\d?)?(?![^\W_])"
    r"|\((\d\d?|s)\)|\d{4}-\d\d-\d\d"
)
BETWEEN_PEOPLE = r" - |[()\[\]+&]|[ _-](?:and|och)[ _-]"


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold())


def spellings(name: str) -> set[str]:
    """A name run together from each word on, so "Sample, Alva" meets "Alva Sample"."""
    own = words(name)
    return {"".join(own[at:] + own[:at]) for at in range(len(own))}


def own_part(name: str) -> str:
    """What is left that may name a person: `alva` of `alva_lab1 (2)`, and nothing of `step1`."""
    return NOBODYS.sub("", name).strip(" _-.,")


def _plain(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


class Names:
    """Finds the people of a roster, by their places in it, in such names."""

    def __init__(self, people: Sequence[Person]) -> None:
        self.people = people
        self.keys: dict[str, set[int]] = defaultdict(set)
        self.rough: dict[str, set[int]] = defaultdict(set)  # without accents or middle names
        self.telling: set[str] = set()  # ids that no other word is by chance
        for at, person in enumerate(people):
            own = words(person.name)
            ids = [id for kind, id in person.ids.items() if kind != "Moodle"]
            keys = {"".join(words(part)) for id in ids for part in (id, id.partition("@")[0])}
            self.telling |= {key for key in keys if len(key) > 3 and key not in own}
            for key in keys | spellings(person.name):
                self.keys[key].add(at)
                self.rough[_plain(key)].add(at)
            for key in spellings(f"{own[0]} {own[-1]}" if own and "," not in person.name else ""):
                self.rough[_plain(key)].add(at)
        self.whose = cache(self._whose)

    def _whose(self, name: str) -> frozenset[int]:
        """Those whom it surely names. `Anna Lind` does not name the one whose login is `anna`."""
        ids = (at for at, person in enumerate(self.people) if name in person.ids.values())
        if len(whole := self._with("".join(words(name)))) == 1:
            return frozenset(whole)
        if len(whole) > 1 and len(exact := frozenset(ids)) == 1:
            return exact
        parts = re.split(BETWEEN_PEOPLE + "|_" * (" " in name), name)
        hits = [hit for part in parts for hit in self._hits(words(own_part(part)))]
        # A name and an id that agree outweigh a number that is someone else's id by chance.
        agreed = [a & b for n, a in enumerate(hits) for b in hits[:n] if len(a & b) == 1]
        found = agreed or hits
        return frozenset().union(*found) if all(len(hit) == 1 for hit in found) else frozenset()

    def _with(self, key: str) -> set[int]:
        return self.keys.get(key) or self.rough.get(_plain(key), set())

    def _hits(self, said: list[str]) -> Iterator[set[int]]:
        found, unknown, start = [], False, 0
        while start < len(said):
            keys = ((end, "".join(said[start:end])) for end in range(len(said), start, -1))
            end, key = next(((e, k) for e, k in keys if self._with(k)), (start + 1, ""))
            if key and not (key.isdigit() and len(key) < 4 and len(said) > 1):
                found.append(key)
            elif not said[start].isdigit():
                unknown = True
            start = end
        yield from (self._with(key) for key in found if key in self.telling or not unknown)
