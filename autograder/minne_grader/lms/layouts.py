"""How each LMS names the files of a bulk download."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

from minne_grader.disk import digest
from minne_grader.lms.dates import local_time
from minne_grader.lms.entries import OwnedFile, Read, aware_time, read_text
from minne_grader.lms.model import Student

Matches = dict[str, re.Match[str]]  # by name in the download

GRADESCOPE_METADATA = "submission_metadata.yml"
GROUP_DOUBT = "this looks like a group's hand-in: name the members with --roster, or --with"
TIME_DOUBT = "the hand-in time could not be read"

CANVAS = re.compile(
    r"(?:(?P<late_anon>LATE_|late_)?(?P<anon>anon_[^_/]+)"
    r"|(?P<name>(?:team|group|grupp)_\d\d?|[^/]*?)(?P<late>_LATE|_late)?_(?P<id>[1-9]\d*))"
    r"_(?:(?P<attachment>[1-9]\d{2,})_|(?=(?:text|link)\.html$))(?P<file>.+)"
)
CANVAS_QUIZ = re.compile(
    r"(?P<name>[^/]*?)(?P<late>_LATE|_late)?_?(?P<id>[1-9]\d*)_question_\d+_(?P<attachment>\d+)_"
    r"(?P<file>.+)"
)
DATE_LIKE = re.compile(r"(19|20)\d\d(_[01]\d[0-3]\d|[01]\d[0-3]\d_\d+)")
MOODLE = re.compile(
    r"(?P<name>[^_/]+)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?:_?/|_)(?P<file>.+)"
)
BLACKBOARD = re.compile(
    r"(?P<head>[^/]+?_[^/]+?)_(?P<word>[^\W\d_]+)_(?P<when>\d{4}(?:-\d\d){5})"
    r"(?:_(?P<file>.+)|\.txt)"
)
BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>[^/]+?) - (?P<when>(?:(?! - )[^/])*\d{4}[^/]*?)"
    r"(?:/| - )(?P<file>.+)"
)
GRADESCOPE = re.compile(r"(?P<folder>submission_(?P<number>\d+))/(?P<file>.+)")


def without_group(name: str) -> str:
    """Older Moodles write "Pair 3-Alva Sample". No part of a person's name ends in a digit."""
    group, _, own = name.partition("-")
    return own if " " in own.strip() and group[-1:].isdigit() else name


def canvas(matches: Matches, root: str, read: Read) -> Iterator[OwnedFile]:
    for path, found in matches.items():
        quiz = CANVAS_QUIZ.fullmatch(found.string)
        # What follows the ids of an ordinary upload is the student's own name for it.
        is_quiz = quiz and quiz.end("id") <= found.start("file")
        match = found.groupdict() | (quiz.groupdict() if quiz and is_quiz else {})
        name = match["name"] or ""
        student = Student(match["anon"] or match["id"], name, "Canvas")
        doubt = ""
        if match["anon"]:
            doubt = "grading is anonymous, so the download does not say whose this is"
        # This pattern is the loosest: lab_20260304_1305_final.ipynb fits it too.
        telling = (
            name == name.lower()
            and not name[:1].isdigit()
            and len(student.id) > 1
            and "/" not in match["file"]
            and not DATE_LIKE.fullmatch(f"{student.id}_{match['attachment']}")
        )
        late = bool(match["late"] or match["late_anon"])
        order = int(match["attachment"] or 0)
        yield OwnedFile(
            path, match["file"], student, late=late, doubt=doubt, telling=telling, order=order
        )


def moodle(matches: Matches, root: str, read: Read) -> Iterator[OwnedFile]:
    groups = _moodle_groups(matches, read)
    for path, match in matches.items():
        group = groups.get(match["name"], "")
        name = match["name"].removeprefix(f"{group}-") if group else match["name"]
        student = Student(match["id"] or name, name, "Moodle")
        doubt = "" if match["id"] else GROUP_DOUBT  # its default group has no number
        yield OwnedFile(path, match["file"], student, doubt=doubt, team=group)


def _moodle_groups(matches: Matches, read: Read) -> dict[str, str]:
    """Older Moodles give each member the group's files, as "Owls-Alva Sample". By that name."""
    files: dict[str, dict[str, str]] = defaultdict(dict)
    for path, match in matches.items():
        if "-" in match["name"]:
            files[match["name"]][match["file"]] = path
    alike = defaultdict(list)
    for name, own in files.items():
        content = digest({}, sorted((file, read_text(read, path)) for file, path in own.items()))
        alike[name.partition("-")[0], content].append(name)
    groups = {}
    for names in alike.values():
        shared = os.path.commonprefix(names).rpartition("-")[0]
        for name in names:
            groups[name] = shared if len(names) > 1 else name.removesuffix(without_group(name))[:-1]
    return groups


def blackboard(matches: Matches, root: str, read: Read) -> Iterator[OwnedFile]:
    # A head is <assignment>_<username>. Both may hold underscores; a receipt settles it.
    known = {}
    for path, match in matches.items():
        receipt = "" if match["file"] else read_text(read, path)
        line = re.match(r"\s*[^:\n]+:(.*)\(([^()\n]+)\)", receipt)
        if line and match["head"].endswith(f"_{line[2]}"):
            known[match["head"]] = Student(line[2], line[1].strip(), "Blackboard")
    titles = sorted({head.removesuffix(student.id) for head, student in known.items()})
    shared = os.path.commonprefix([match["head"] for match in matches.values()])
    guess = shared[: shared.rfind("_") + 1]
    with_files = {match.group("head", "when") for match in matches.values() if match["file"]}
    for path, match in matches.items():
        head, when = match.group("head", "when")
        if not match["file"] and (head, when) in with_files:
            continue  # a lone receipt stays, since it holds what the student typed
        title = next((title for title in titles if head.startswith(title)), guess)
        student = known.get(head) or Student(head.removeprefix(title), "", "Blackboard")
        time, doubt = None, TIME_DOUBT
        with suppress(ValueError):
            time, doubt = datetime.strptime(when, "%Y-%m-%d-%H-%M-%S"), ""
        if head not in known and " " in student.id:
            doubt = GROUP_DOUBT
        elif head not in known and title not in titles and title.count("_") != 1:
            doubt = f"there is no receipt, so the username is a guess from {head}"
        telling = match["word"] == "attempt" or head in known
        file = match["file"] or "receipt.txt"
        yield OwnedFile(path, file, student, when, time, doubt=doubt, telling=telling)


def brightspace(matches: Matches, root: str, read: Read) -> Iterator[OwnedFile]:
    for path, match in matches.items():
        student = Student(match["id"], match["name"], "Brightspace")
        time = local_time(match["when"])
        doubt = "" if time else TIME_DOUBT
        yield OwnedFile(path, match["file"], student, match["when"], time, doubt=doubt)


def gradescope(matches: Matches, root: str, read: Read) -> Iterator[OwnedFile]:
    text = read_text(read, root + GRADESCOPE_METADATA)
    # One submission at a time only if need be, since YAML aliases reach across them.
    records = _yaml(text) or {
        folder: record
        for block in re.split(r"(?m)^(?=submission_\d+:)", text)
        for folder, record in _yaml(block).items()
    }
    for path, match in matches.items():
        folder, record = match["folder"], records.get(match["folder"])
        time = aware_time(_field(record, ":created_at"))
        people = record.get(":submitters") if isinstance(record, dict) else None
        telling = bool(text) or len(match["number"]) > 3
        people = people if people and isinstance(people, list) else [None]
        team = folder * (len(people) > 1)
        for person in people:
            name, email, sid = (_field(person, key) for key in (":name", ":email", ":sid"))
            student = Student(email.lower() or sid or folder, name, "Gradescope", email, sid)
            doubt = "" if time else TIME_DOUBT
            if student.id == folder:
                doubt = f"{GRADESCOPE_METADATA} gives no email or student id for {folder}"
            yield OwnedFile(
                path, match["file"], student, folder, time, doubt=doubt, telling=telling, team=team
            )


def _yaml(text: str) -> dict[str, Any]:
    import yaml

    try:
        # The base loader leaves every value as text, so 00417 is not read as octal.
        loaded = yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except yaml.YAMLError:
        return {}
    return loaded if isinstance(loaded, dict) else {}


def _field(record: object, key: str) -> str:
    value = record.get(key) if isinstance(record, dict) else None
    return value.strip() if isinstance(value, str) and value not in ("~", "null") else ""


# The most distinctive first, for names that fit two.
LAYOUTS: dict[str, tuple[re.Pattern[str], Callable[[Matches, str, Read], Iterator[OwnedFile]]]] = {
    "Moodle": (MOODLE, moodle),
    "Blackboard": (BLACKBOARD, blackboard),
    "Brightspace": (BRIGHTSPACE, brightspace),
    "Gradescope": (GRADESCOPE, gradescope),
    "Canvas": (CANVAS, canvas),
}
