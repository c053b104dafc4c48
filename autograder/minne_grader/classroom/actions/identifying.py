"""Record whose work a name in a download is."""

from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.ledger.events import Identified
from minne_grader.errors import UserError
from minne_grader.lms.matching import label

NOBODY = "nobody"


def identify(folder: ClassFolder, entry: int, id: str, decision: int) -> None:
    """`id` is a person's, or `nobody`. The answer holds in every assignment."""
    facts = folder.facts
    name = label(facts.people[entry].student)
    if entry in facts.roster or facts.people[entry].is_group:
        raise UserError(
            f"{name} is in the roster. Give the name that the work came under first, and after "
            "--is the person whose work it is."
        )
    owner = None if id == NOBODY else folder.find(id)
    if owner == entry or (owner is not None and facts.people[owner].is_group):
        raise UserError(f"--is names another person, or {NOBODY}.")
    if owner is not None and entry in facts.owners.values():
        raise UserError(f"Another name's work counts for {name}. Change that answer first.")
    earlier = facts.about(Identified, [entry])
    if not earlier or earlier[-1].owner != owner:
        folder.ledger.add(Identified(people=(entry,), owner=owner, decision=decision))
    if owner is None:
        folder.news.append(f"{name} stays a student of its own.")
    else:
        whose = label(facts.people[owner].student)
        folder.news.append(f"Work under the name {name} counts for {whose}, now and later.")
