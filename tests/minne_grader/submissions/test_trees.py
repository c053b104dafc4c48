"""In a tree of any shape, each file ends with its own student or is listed."""

import random
import re
import shlex

import pytest

from minne_grader.disk import write_files, zipped
from minne_grader.errors import UserError
from minne_grader.lms.model import Person
from minne_grader.submissions.owners import Hints
from minne_grader.submissions.source import open_source
from tests.support import NAMES, starter

FIRST = "Alva Bo Cleo Dag Åsa Max Anna Anna Eli Jon".split()
LAST = "Prov Sample Öberg Test-Ek Lind Berg Exempel Demo".split()
NAMINGS = [
    "{login}",
    "{first} {last}",
    "{last}, {first}({login})",
    "{last}_{first}_{login}_{number}",
    "minne-{login}",
    "{login}@example.edu",
    "{number}",
]
INSIDE = [
    "{}",
    "{}",
    "Submission attachment(s)/{}",
    "minne/{}",
    "Minne lab/Version 1/{}",
    "egna/{}",
]
SECTIONS = [[""], [""], ["Monday/", "Friday/", "Late/"], ["A/", "B/"], ["Grupp A/x/", "Grupp B/y/"]]


def lesson(number, owner):
    return starter()[NAMES[number]] + f"\n{' ' * owner}".encode()


def read(path, **hints):
    """By id, the sizes of each student's files; and the names of those that are nobody's."""
    with open_source(path, hints=Hints(**hints)) as source:
        download = source.download
        files = {h.student.id: list(h.attempts[-1].files.values()) for h in download.hand_ins}
        return files, [name for name, _ in download.unassigned]


def made_up_class(rng):
    pairs = rng.sample(sorted({(f, name) for f in FIRST for name in LAST}), rng.randint(2, 7))
    people = [
        {"first": first, "last": last, "login": f"s{at}{'abcdefg'[at]}x", "number": f"71{at}04"}
        for at, (first, last) in enumerate(pairs)
    ]
    naming, sections = rng.choice(NAMINGS), rng.choice(SECTIONS)
    wrapper, form = rng.choice(["", "Minne/", "Kurs/Abgaben/"]), rng.choice("fffzn")
    files, owners = {}, {}
    for at, person in enumerate(people):
        home, inside = wrapper + rng.choice(sections) + naming.format(**person), rng.choice(INSIDE)
        own = {NAMES[n]: lesson(n, at) for n in [1, *rng.sample([2, 3], rng.randint(0, 2))]}
        own = {
            "f": {f"{home}/{inside.format(name)}": data for name, data in own.items()},
            "z": {f"{home}.zip": zipped(own)},
            "n": {f"{home}_{name}": data for name, data in own.items()},
        }[form if rng.random() < 0.8 or form == "n" else "z"]
        files |= own
        owners |= dict.fromkeys(own, person["login"])
    files[f"{wrapper}grades.csv"] = b"id,grade"
    roster = [
        Person({"login": p["login"], "school": p["number"]}, f"{p['first']} {p['last']}")
        for p in people
    ]
    return files, owners, roster


def assert_kept_apart(found, left, files, owners):
    assert sorted([*left, *(name for own in found.values() for name in own)]) == sorted(files)
    for own in found.values():
        assert len({owners[name] for name in own if name in owners}) <= 1, own


@pytest.mark.parametrize("seeds", [range(start, start + 100) for start in (0, 100, 200)], ids=str)
def test_two_people_are_never_merged(seeds, tmp_path):
    for seed in seeds:
        files, owners, roster = made_up_class(random.Random(seed))
        (path := tmp_path / "in.zip").write_bytes(zipped(files))
        found, left = read(path, roster=roster)
        assert_kept_apart(found, left, files, owners)
        assert {name: id for id, own in found.items() for name in own} == owners, seed
        try:
            found, left = read(path)
        except UserError as question:  # then its last offer must be right
            offer = [line for line in question.args if " add " in line][-1]
            found, left = read(path, patterns=shlex.split(offer)[2::2])
        assert_kept_apart(found, left, files, owners)


def tree(tmp_path, *names):
    files = {name: lesson(int(re.findall(r"\d", f"1{name}")[-1]), 0) for name in names}
    write_files(tmp_path / "in", files)
    return tmp_path / "in"


@pytest.mark.parametrize(
    ("names", "ids"),
    [
        ("Monday/anna Monday/bo Friday/cia Friday/dan Late/eva", "anna bo cia dan eva"),
        ("anna bo Late/cia Late/dan", "anna bo cia dan"),
        ("anna/old anna/final bo/v1 bo/v1-copy", "anna bo"),
    ],
)
def test_one_plausible_reading(names, ids, tmp_path):
    path = tree(tmp_path, *(f"{name}/x.ipynb" for name in names.split()))
    assert list(read(path)[0]) == ids.split()


def test_a_folder_for_each_week(tmp_path):
    names = [f"week{n}/{id}/{n}.ipynb" for n in (1, 3) for id in ("anna", "bo")]
    assert read(tree(tmp_path, *names))[0] == {"anna": names[::2], "bo": names[1::2]}


def test_a_zip_for_each_section(tmp_path):
    for section, ids in {"Monday": "ab", "Friday": "cd"}.items():
        files = {f"{id}/x.ipynb": lesson(1, 0) for id in ids}
        write_files(tmp_path, {f"{section}.zip": zipped(files)})
    assert list(read(tmp_path)[0]) == list("abcd")


@pytest.mark.parametrize(
    ("names", "offers", "ids"),
    [
        ("A/anna/x A/bo/x B/anna/x B/cia/x", ["'*'", "'*/*'"], "A-anna B-anna bo cia"),
        ("anna_lab1 bo_lab1 bo_lab3", ["ID", "'*'"], "anna bo"),
        ("anna/x bo/x cia/foo/x cia/bar/x", ["'*'", "'cia/*'"], "anna bar bo foo"),
    ],
)
def test_two_plausible_readings_are_both_shown(names, offers, ids, tmp_path):
    path = tree(tmp_path, *(f"{name}.ipynb" for name in names.split()))
    with pytest.raises(UserError, match="Nobody was graded") as question:
        read(path)
    lines = [line for line in question.value.args if " add " in line]
    assert [line.split()[-1] for line in lines] == offers
    patterns = shlex.split(lines[-1])[2::2]
    assert list(read(path, patterns=patterns)[0]) == ids.split()
    assert list(read(path, earlier_patterns=patterns)[0]) == ids.split()


def test_an_earlier_pattern_does_not_merge_a_download_of_another_shape(tmp_path):
    path = tree(tmp_path, *(f"{name}/x.ipynb" for name in ("A/a", "A/b", "B/c", "B/d")))
    with pytest.raises(UserError, match="more than one way"):
        read(path, earlier_patterns=["*"])


def test_a_name_that_is_not_surely_in_the_roster_is_listed(tmp_path):
    people = {"anna": "Anna Prov", "ek1": "Eli Ek", "ek2": "Eli Ek", "aberg": "Åsa Maria Berg"}
    roster = [Person({"login": login}, name) for login, name in people.items()]
    names = [f"{name}/x.ipynb" for name in ("Anna Lind", "Eli Ek", "Anna/Asa Berg", "Anna/ek2")]
    found, left = read(tree(tmp_path, *names), roster=roster)
    assert (found, left) == ({"aberg": [names[2]], "ek2": [names[3]]}, names[:2])


def test_a_folders_timestamp_is_its_time(tmp_path):
    for id in ("a", "b"):
        files = {"timestamp.txt": b"20270304100005000", "Attachment(s)/x.ipynb": lesson(1, 0)}
        write_files(tmp_path / "Minne lab" / f"Prov({id})", files)
    with open_source(tmp_path) as source:
        times = {h.student.id: str(h.attempts[0].time) for h in source.download.hand_ins}
    assert times == dict.fromkeys(["Prov(a)", "Prov(b)"], "2027-03-04 10:00:05+00:00")
