"""Whom the name of a file or a folder surely names. `resembling` has those it only looks like."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import combinations, product

from minne_grader.lms.model import Person
from minne_grader.lms.names import spellings, without_course, words

Words = tuple[str, ...]
People = frozenset[int]  # by their places in the roster
NOBODY: People = frozenset()

MAX_WORDS = 24  # a longer name is not taken apart
NO_CHANCE = 3  # so many people's accounts do not all end in -dev
BETWEEN_PEOPLE = r" - |[+&]|[ _-](?:and|och)[ _-]"
# No other id starts with a whole address or a long number and goes on like this.
ID_AND_MORE = re.compile(r"(\S+?@[^\s_]+|\d{5,})[_ ](.+)")
NAME_AND_ID = re.compile(r"(.+)\(([^()]+)\)")  # as Sakai has it


class SharedParts:
    """The starts and ends that names share, such as `hw-` and `_1_handin`. Numbers may differ."""

    def __init__(self, names: Iterable[str]) -> None:
        everyone = [tuple(words(without_course(name))) for name in set(names)]
        everyone = [said for said in everyone if 0 < len(said) <= MAX_WORDS]
        self.starts = _shared_starts(everyone)
        self.ends = _shared_starts([said[::-1] for said in everyone])

    def cuts(self, said: Words) -> list[tuple[int, int]]:
        """Where the name's own part may start and end, the longest first."""
        places = range(len(said))
        starts = [n for n in places if _shape(said[:n]) in self.starts]
        ends = [len(said) - n for n in places if _shape(said[::-1][:n]) in self.ends]
        cuts = [(start, end) for start, end in product(starts, ends) if start < end]
        return sorted(cuts, key=lambda cut: cut[0] - cut[1])

    def without(self, name: str) -> str:
        """`nova-dev` of `hw2-nova-dev`, which may be `hw3-nova-dev` next week."""
        text = without_course(name)
        if not (spans := _word_spans(text)):
            return name
        start, end = self.cuts(tuple(words(text)))[-1]
        return text[spans[start][0] : spans[end - 1][1]]


def _word_spans(text: str) -> list[tuple[int, int]] | None:
    """Where each of its words stands. None for a name that is not taken apart."""
    spans = [word.span() for word in re.finditer(r"[^\W_]+", text)]
    return spans if len(spans) == len(words(text)) <= MAX_WORDS else None


def _shape(said: Words) -> Words:
    return tuple(re.sub(r"\d+", "0", word) for word in said)


def _shared_starts(everyone: list[Words]) -> set[Words]:
    """All have it, or most of a class: one stray folder must not unsettle everybody."""
    rests: dict[Words, list[Words]] = defaultdict(list)
    for said in everyone:
        shape = _shape(said)
        for length in range(1, len(said)):
            rests[shape[:length]].append(said[length:])
    shared: set[Words] = {()}
    for start, own in rests.items():
        is_in_all = len(own) == len(everyone) and len(set(own)) > 1
        is_in_most = len(own) > len(everyone) / 2 and len(set(own)) >= NO_CHANCE
        if is_in_all or is_in_most:
            shared.add(start)
    return shared


class Names:
    def __init__(self, people: Sequence[Person]) -> None:
        self.people = people
        self.by_id: dict[Words, set[int]] = defaultdict(set)
        self.by_name: dict[str, set[int]] = defaultdict(set)
        for at, person in enumerate(people):
            for id in person.written_ids:
                self.by_id[tuple(words(id))].add(at)
            for spelling in set().union(*map(spellings, person.names)):
                self.by_name[spelling].add(at)
        self.name_words = {word for person in people for word in words(person.name)}
        self._named = cache(self._named_by)

    def whose(self, name: str, shared: SharedParts) -> People:
        """One person, the members of a team, or nobody. `Anna Lind` is not the login `anna`."""
        if found := self._named(name):
            return found
        text = without_course(name)
        if (spans := _word_spans(text)) is None:
            return NOBODY
        said = tuple(words(text))
        for start, end in shared.cuts(said):
            own, rest = text[spans[start][0] : spans[end - 1][1]], {*said[:start], *said[end:]}
            is_surname_off = bool(rest) and rest <= self.name_words
            is_count = own.isdigit() and len(own) < 4  # as in Pair 1
            if is_surname_off or is_count:
                continue
            if found := self._named(own):
                return found
            if self._exactly(own):  # it fits several, and a shorter part is no surer
                return NOBODY
        return self._set_apart(text)

    def is_anyones(self, name: str) -> bool:
        return bool(self._exactly(name) or self.whose(name, SharedParts([])))

    def _exactly(self, text: str) -> set[int]:
        return self._with_words(tuple(words(text)))

    def _with_words(self, said: Words) -> set[int]:
        return self.by_id.get(said, set()) | self.by_name.get("".join(said), set())

    def _named_by(self, text: str) -> People:
        if person := self._one(text):
            return person
        if self._exactly(text):
            return NOBODY
        for between in (BETWEEN_PEOPLE, f"{BETWEEN_PEOPLE}|_"):
            members = [self._one(part) for part in re.split(between, text)]
            if all(members):
                return NOBODY.union(*members)
        return NOBODY

    def _one(self, text: str) -> People:
        """The one whose id or name it is, or both, as in `Sample_Alva_asample`."""
        found = self._exactly(text)
        if len(found) > 1:
            found = {at for at in found if text in self.people[at].ids.values()}
        elif not found:
            found = self._with_every_word(tuple(words(text)))
        return frozenset(found) if len(found) == 1 else NOBODY

    def _with_every_word(self, said: Words) -> set[int]:
        if len(said) > MAX_WORDS:
            return set()
        theirs: dict[int, set[str]] = defaultdict(set)
        for start, end in combinations(range(len(said) + 1), 2):
            for at in self._with_words(said[start:end]):
                theirs[at].update(said[start:end])
        return {at for at, own in theirs.items() if own >= set(said)}

    def _set_apart(self, text: str) -> People:
        """An id or a full name that is marked off from the rest, as in `Alva Sample - draft`."""
        fields = re.split(r" - |[()\[\]]|_", text) if " " in text else [text]
        found = {at for part in fields if len(words(part)) > 1 for at in self._with_name(part)}
        if match := ID_AND_MORE.fullmatch(text):
            found |= self._exactly(match[1])
            fields += re.split(r"[_ ]", match[2])
        elif match := NAME_AND_ID.fullmatch(text):
            fields.extend(match.groups())
            # Another login in the brackets makes it a namesake's.
            found = {at for at in found if "login" not in self.people[at].ids}
            found |= self.by_id.get(tuple(words(match[2])), set())
        others = [self._exactly(part) for part in fields if not re.fullmatch(r"\d{,3}", part)]
        if len(found) != 1 or any(other and not other & found for other in others):
            return NOBODY
        return frozenset(found)

    def _with_name(self, text: str) -> set[int]:
        return self.by_name.get("".join(words(text)), set())
