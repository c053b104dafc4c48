"""The words in a name, and which of them may be a person's."""

import re
import unicodedata

from minne_lab.steps import STEPS

START, END = r"(?<![^\W_])", r"(?![^\W_])"  # of a word, which an underscore ends too
TITLES = "|".join(sorted({word for s in STEPS.values() for word in (s.notebook[3:], s.module)}))
UNITS = "lesson|lektion|step|steg|labb?|week|vecka|part|del|task|uppgift"
COURSE = re.compile(
    rf"(?i){START}(0?\d[ _-]({TITLES})|({UNITS})[ _.-]?\d\d?|minne([ _-]?s?labb?)?){END}"
    r"|\(\d\d?\)"  # which a browser adds to a second copy
)
TITLE = re.compile(rf"(?i){START}({TITLES}|memory){END}")
# These are never taken off a name, so they give no work to anyone: nova-test is not nova.
FILING = """assignment homework memory agent hand handin handins in ins submission submissions
    submitted resubmission resubmissions attachment attachments file files working work download
    downloads old new final draft copy kopia backup version v attempt late again first second fixed
    of my main master src test tests code notebook notebooks solution answers untitled starter
    course project data images docs""".split()
NOBODY = re.compile(rf"({'|'.join(FILING)}|{UNITS}|{TITLES})?\d?\d?")


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold())


def spellings(name: str) -> set[str]:
    """A name run together from each word on, so "Sample, Alva" meets "Alva Sample"."""
    own = words(name)
    return {"".join(own[at:] + own[:at]) for at in range(len(own))}


def without_course(name: str) -> str:
    """`alva` of `minne-alva`, of `alva_01_records` and of `alva_lab1 (2)`."""
    return COURSE.sub("", name).strip(" _-.,")


def without_titles(name: str) -> str:
    """`alva` of the file `alva_records`."""
    return TITLE.sub("", without_course(name)).strip(" _-.,")


def own_part(name: str) -> str:
    """What may name a person: `alva` of `alva_lab1`, and nothing of `step1` or `old copy 2`."""
    rest = without_course(name)
    said = words(re.sub(r"\d{4}-\d\d-\d\d|\(s\)", "", rest))
    if not name.isdigit() and all(map(NOBODY.fullmatch, said)):
        return ""
    return rest
