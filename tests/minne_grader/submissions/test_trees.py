"""In a tree of any shape, each file ends with its own student or is listed."""

import random
import re

import pytest

from minne_grader.disk import write_files, zipped
from minne_grader.lms.matching import match_rows, resemblances
from minne_grader.lms.model import Person
from minne_grader.submissions.owners import Hints, Question
from minne_grader.submissions.source import ONE_STUDENT, open_source
from tests.support import NAMES, starter

FIRST = "Alva Bo Cleo Dag Åsa Max Anna Anna Eli Jon".split()
LAST = "Prov Sample Öberg Test-Ek Lind Berg Exempel Demo".split()
NAMINGS = [
    "{login}",
    "{first} {last}",
    "{last}, {first}({login})",
    "{last}_{first}_{login}_{number}",
    "minne-{login}",
    "hw-autumn-{login}",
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
NEAR = ["{}-dev", "{}2", "the-{}", "{}-test", "{}-2", "{}_old", "x{}"]
# What one student may do to their own files: each gives the new names of one file.
HABITS = [
    lambda name, n: [f"mina saker/{'abc'[n]}-svar.ipynb"],
    lambda name, n: [f"kod/försök {'abc'[n]}.ipynb", f"kod/rättad {'xyz'[n]}.ipynb"],
    lambda name, n: [f"hemma/{name}", f"skolan/{name}"],
    lambda name, n: [f"old/{name}", f"final/{name}", name],
    lambda name, n: [name, name.replace(".", " (Alva Prov's conflicted copy 2027-03-04).")],
    lambda name, n: [f"{n}/{name}", f"{n}/igen/{name}"],
]


def lesson(number, owner):
    return starter()[NAMES[number]] + f"\n{' ' * owner}".encode()


def download(path, **hints):
    with open_source(path, hints=Hints(**hints)) as source:
        return source.download


def read(path, **hints):
    """By id, the names of each student's files; and the names of those that are nobody's."""
    found = download(path, **hints)
    files = {
        one.student.id: [name for attempt in one.attempts for name in attempt.files.values()]
        for one in found.hand_ins
    }
    return files, [name for name, _ in found.unassigned]


def made_up_people(rng, fewest=2):
    pairs = sorted({(first, last) for first in FIRST for last in LAST})
    people = [
        {"first": first, "last": last, "login": f"s{at}{'abcdefg'[at] * 3}", "number": f"71{at}04"}
        for at, (first, last) in enumerate(rng.sample(pairs, rng.randint(fewest, 7)))
    ]
    roster = [
        Person({"login": p["login"], "school": p["number"]}, f"{p['first']} {p['last']}")
        for p in people
    ]
    return people, roster


def own_lessons(rng, owner):
    return {NAMES[n]: lesson(n, owner) for n in [1, *rng.sample([2, 3], rng.randint(0, 2))]}


def made_up_class(rng):
    people, roster = made_up_people(rng)
    naming, sections = rng.choice(NAMINGS), rng.choice(SECTIONS)
    wrapper, form = rng.choice(["", "Minne/", "Kurs/Abgaben/"]), rng.choice("fffzn")
    files, owners = {}, {}
    for at, person in enumerate(people):
        home, inside = wrapper + rng.choice(sections) + naming.format(**person), rng.choice(INSIDE)
        own = own_lessons(rng, at)
        own = {
            "f": {f"{home}/{inside.format(name)}": data for name, data in own.items()},
            "z": {f"{home}.zip": zipped(own)},
            "n": {f"{home}_{name}": data for name, data in own.items()},
        }[form if rng.random() < 0.8 or form == "n" else "z"]
        files |= own
        owners |= dict.fromkeys(own, person["login"])
    files[f"{wrapper}grades.csv"] = b"id,grade"
    return files, owners, roster


def as_sets(owners):
    return {frozenset(n for n in owners if owners[n] == owner) for owner in owners.values()}


def by_file(found):
    return {name: id for id, own in found.items() for name in own}


def saved(tmp_path, files):
    (path := tmp_path / "in.zip").write_bytes(zipped(files))
    return path


@pytest.mark.parametrize("seeds", [range(start, start + 70) for start in (0, 100)], ids=str)
def test_two_people_are_never_merged(seeds, tmp_path):
    for seed in seeds:
        files, owners, roster = made_up_class(random.Random(seed))
        path = saved(tmp_path, files)
        assert by_file(read(path, roster=roster)[0]) == owners, seed
        try:
            offered = [read(path)]
        except Question as question:
            offered = [read(path, patterns=own) for _, own in question.choices if own]
        for found, left in offered:
            assert sorted([*left, *by_file(found)]) == sorted(files), seed
        assert as_sets(owners) in [as_sets(by_file(found)) for found, _ in offered], seed


def test_what_one_student_does_in_their_folder_asks_nothing(tmp_path):
    for seed in range(60):
        rng = random.Random(seed)
        people, roster = made_up_people(rng)
        naming, inside, habit = rng.choice(NAMINGS), rng.choice(INSIDE[:-1]), HABITS[seed % 6]
        files, owners = {}, {}
        for at, person in enumerate(people):
            own = {}
            for n, (name, data) in enumerate(own_lessons(rng, at).items()):
                own |= dict.fromkeys([inside.format(name)] if at else habit(name, n), data)
            own = {f"Kurs/{naming.format(**person)}/{name}": data for name, data in own.items()}
            files |= own
            owners |= dict.fromkeys(own, person["login"])
        path = saved(tmp_path, files)
        assert by_file(read(path, roster=roster)[0]) == owners, seed
        assert as_sets(by_file(read(path)[0])) == as_sets(owners), seed


def test_a_near_name_is_a_student_of_its_own(tmp_path):
    for seed in range(70):
        rng = random.Random(seed)
        people, roster = made_up_people(rng, fewest=3)
        prefix, ending = rng.choice(["", "minne-lab-", "hw-1-"]), rng.choice(["/", ".zip"])
        near = prefix + NEAR[seed % 7].format(people[0]["login"])
        present = people[rng.randint(0, 1) :]  # the one whom it is like may have handed in too
        files = {}
        for at, name in enumerate([near, *(prefix + person["login"] for person in present)]):
            own = own_lessons(rng, at)
            if rng.random() < 0.3:
                own = {f"{name.removeprefix(prefix)}.ipynb": lesson(1, at)}
            if ending == "/":
                files |= {f"{name}/{file}": data for file, data in own.items()}
            else:
                files[f"{name}.zip"] = zipped(own)
        students = [one.student for one in download(saved(tmp_path, files), roster=roster).hand_ins]
        ids = [student.id for student in students]
        if near not in ids:  # it loses the part that all share
            near = near.removeprefix(prefix)
        assert sorted(ids) == sorted([near, *(person["login"] for person in present)]), seed
        assert ids.index(near) not in match_rows(students, roster)[0].values(), seed
        likely = resemblances(students, roster)
        assert {at: own[0] for at, own in likely.items()} == {ids.index(near): 0}, seed


def tree(tmp_path, *names):
    """The last digit in a name, if it has one, is the lesson in that file."""
    files = {name: lesson(int(re.findall(r"\d", f"1{name}")[-1]), 0) for name in names}
    write_files(tmp_path / "in", files)
    return tmp_path / "in"


def notebooks(tmp_path, names):
    return tree(tmp_path, *(f"{name}.ipynb" for name in names.split()))


@pytest.mark.parametrize(
    ("names", "ids"),
    [
        ("anna/old/x anna/final/x bo/v1/x bo/v1-copy/x", "anna bo"),
        ("anna/x bo/x cia/foo/x cia/bar/x", "anna bo cia"),
        ("anna/lab cia/mine/foo cia/mine/bar", "anna cia"),
        ("Monday/anna/x Monday/bo/x Friday/cia/x Friday/dan/x Late/eva/x", "anna bo cia dan eva"),
        ("nova/x nova-dev/x", "nova nova-dev"),
        ("anna/x bo/x eva/x cia lesson1", "anna bo cia eva"),
        ("submissions/anna/minne/x", "anna"),
    ],
)
def test_one_plausible_reading(names, ids, tmp_path):
    assert list(read(notebooks(tmp_path, names))[0]) == ids.split()


def test_a_folder_that_may_be_a_section_is_pointed_out_with_its_pattern(tmp_path):
    path = notebooks(tmp_path, "anna/x bo/x Evening/cia/x Evening/dan/x")
    (note,) = download(path).notes
    assert "Evening/cia, Evening/dan" in note and "--students '*' --students 'Evening/*'" in note
    assert list(read(path, patterns=["*", "Evening/*"])[0]) == ["anna", "bo", "cia", "dan"]


@pytest.mark.parametrize("roster", [[], [Person({"login": "alva"}, "Alva Prov")]])
@pytest.mark.parametrize(
    "copies",
    [
        ["01_records (Alva Prov's conflicted copy 2027-03-04).ipynb"],
        ["01_records (Alva Prov).ipynb", "01_records-DESKTOP-QX.ipynb"],
        ["alva_01_records.ipynb"],
    ],
)
def test_a_copy_in_the_students_name_leaves_one_student(copies, roster, tmp_path):
    files = {NAMES[n]: lesson(n, 0) for n in range(1, 7)} | dict.fromkeys(copies, lesson(1, 1))
    write_files(tmp_path, files)
    found = download(tmp_path, roster=roster)
    assert (found.kind, set(found.hand_ins[0].attempts[0].files)) == (ONE_STUDENT, set(files))


@pytest.mark.parametrize(
    ("names", "offers", "ids"),
    [
        ("A/anna/x A/bo/x B/anna/x B/cia/x", ["*", "*/*"], "A-anna B-anna bo cia"),
        ("Monday/anna Monday/bo Friday/eva", ["*", "* Monday/*", "*/*"], "anna bo eva"),
        (
            "anna/ett/x anna/två/x bo/ett/x bo/två/x",
            ["*", "*/*"],
            "anna-ett anna-två bo-ett bo-två",
        ),
        ("anna/lab bo/lab Late/cia/lab Late/dan/lab", ["*", "* Late/*"], "anna bo cia dan"),
        ("week1/anna/1 week1/bo/1 week3/anna/3 week3/bo/3", ["*", "*/*"], "anna bo"),
        ("anna_lab1 bo_lab1 bo_lab3", ["", "*"], "anna bo"),
        ("anna/1 bo/3", ["", "*"], "anna bo"),
        ("old/x final/x", ["", "*"], "final old"),
    ],
)
def test_each_plausible_reading_is_offered(names, offers, ids, tmp_path):
    path = notebooks(tmp_path, names)
    with pytest.raises(Question, match="Nobody was graded") as question:
        read(path)
    assert [" ".join(patterns) for _, patterns in question.value.choices] == offers
    words, patterns = question.value.choices[-1]
    assert words.startswith(f"{len(ids.split())} students: ") and words in str(question.value)
    assert list(read(path, patterns=patterns)[0]) == ids.split()
    assert list(read(path, earlier_patterns=patterns)[0]) == ids.split()


def test_a_zip_for_each_section(tmp_path):
    for section, ids in {"Monday": "ab", "Friday": "cd"}.items():
        files = {f"{id}/x.ipynb": lesson(1, 0) for id in ids}
        write_files(tmp_path, {f"{section}.zip": zipped(files)})
    assert list(read(tmp_path)[0]) == list("abcd")


def test_a_students_zip_with_two_versions_keeps_its_name(tmp_path):
    twice = {f"{folder}/x.ipynb": lesson(1, 0) for folder in ("hemma", "skolan")}
    write_files(tmp_path, {"alva.zip": zipped(twice), "bo.zip": zipped({NAMES[1]: lesson(1, 0)})})
    assert list(read(tmp_path)[0]) == ["alva", "bo"]


def test_an_earlier_pattern_does_not_merge_a_download_of_another_shape(tmp_path):
    with pytest.raises(Question):
        read(notebooks(tmp_path, "A/a/x A/b/x B/c/x B/d/x"), earlier_patterns=["*"])


@pytest.mark.parametrize("ending", ["", ".txt", ".json"])
def test_notebooks_without_their_ending_are_work(ending, tmp_path):
    ids = ["123123", "555001"]
    path = tree(tmp_path, f"123123_file1_submission1{ending}")
    unfinished = b"class RecordStore:\n    def add(self): pass"
    write_files(path, {f"555001_file1_submission1{ending}": unfinished})
    with pytest.raises(Question, match="As 2 students"):
        read(path)
    assert list(read(path, roster=[Person({"school": id}) for id in ids])[0]) == ids


def test_a_name_that_is_not_surely_in_the_roster_gives_nobody_its_work(tmp_path):
    people = {"anna": "Anna Prov", "ek1": "Eli Ek", "ek2": "Eli Ek", "aberg": "Åsa Maria Berg"}
    roster = [Person({"login": login}, name) for login, name in people.items()]
    names = ["Anna Lind", "Eli Ek", "Anna/Asa Berg", "Anna/ek2", "Zed Quist"]
    found = download(tree(tmp_path, *(f"{name}/x.ipynb" for name in names)), roster=roster)
    students = [one.student for one in found.hand_ins]
    assert [student.id for student in students] == ["Anna Lind", "Asa Berg", "Eli Ek", "ek2"]
    assert resemblances(students, roster) == {0: [0], 1: [3], 2: [1, 2]}
    assert [name for name, _ in found.unassigned] == ["Zed Quist/x.ipynb"]


@pytest.mark.parametrize(
    ("names", "ids"),
    [
        ("alva/x nova-dev/nova", "alva nova-dev"),
        ("alva/x nova-dev/x bo-dev/x", "alva bo-dev nova-dev"),
        ("A/alva/x A/cia/x B/nova-dev/x B/bo-dev/x", "alva bo-dev cia nova-dev"),
        ("hw-alva/x hw-bo/x hw-cia/x hw-nova-dev/x template/x", "alva bo cia nova-dev"),
        ("alva/1/1 alva/2/2 zed/1/1 zed/2/2", "alva"),
        ("alva+bo/x cia/x", "alva bo cia"),
    ],
)
def test_only_what_the_entries_share_is_taken_off(names, ids, tmp_path):
    roster = [Person({"login": id}) for id in ("alva", "bo", "cia", "nova", "1", "2")]
    assert list(read(notebooks(tmp_path, names), roster=roster)[0]) == ids.split()


def test_an_id_of_two_people_is_neithers(tmp_path):
    roster = [Person({"login": "4101"}), Person({"login": "bo", "school": "4101"})]
    roster.append(Person({"login": "cia"}))
    found = download(tree(tmp_path, "4101/1.ipynb", "cia/1.ipynb"), roster=roster)
    students = [one.student for one in found.hand_ins]
    assert match_rows(students, roster)[0] == {2: 1}
    assert resemblances(students, roster) == {0: [0, 1]}


@pytest.mark.parametrize("others", [[], ["bo@example.edu_1"]])
def test_numbered_archives_of_one_person_are_attempts(others, tmp_path):
    names = [f"alva@example.edu_{n}" for n in (2, 9, 10)]
    for at, name in enumerate(names + others):
        write_files(tmp_path, {f"{name}_handin.zip": zipped({NAMES[1]: lesson(1, at)})})
    roster = [Person({"email": f"{id}@example.edu"}) for id in ("alva", "bo")]
    alva, *rest = download(tmp_path, roster=roster).hand_ins
    newest_last = sorted(alva.attempts, key=lambda attempt: attempt.order)
    assert [[*one.files] for one in newest_last] == [[f"{name}_handin.zip"] for name in names]
    assert "one student's attempts" in alva.doubts[0]
    assert [one.doubts for one in rest] == [()] * len(others)


def test_a_folders_timestamp_is_its_time(tmp_path):
    for id in ("a", "b"):
        files = {"timestamp.txt": b"20270304100005000", "Attachment(s)/x.ipynb": lesson(1, 0)}
        write_files(tmp_path / "Minne lab" / f"Prov({id})", files)
    times = {one.student.id: str(one.attempts[0].time) for one in download(tmp_path).hand_ins}
    assert times == dict.fromkeys(["Prov(a)", "Prov(b)"], "2027-03-04 10:00:05+00:00")
