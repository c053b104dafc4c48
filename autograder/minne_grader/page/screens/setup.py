"""Class: the plan, the dates, the late policy, the roster and the starters."""

from zoneinfo import available_timezones

from minne_grader.classroom import handout, settings_editing
from minne_grader.classroom.actions.configuring import Wanted, as_wanted, configure
from minne_grader.classroom.actions.enrolling import Register
from minne_grader.classroom.actions.planning import set_up
from minne_grader.classroom.actions.trying import tried
from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.settings import TERM
from minne_grader.classroom.views.publishing import publish
from minne_grader.classroom.views.remarks import remarks
from minne_grader.classroom.views.teams import confirmed_lines, proposal_lines
from minne_grader.disk import digest
from minne_grader.lms.roster import read_roster
from minne_grader.page.screens import review
from minne_grader.page.visit import Answer, View, Visit
from minne_grader.questions import ORAL
from minne_grader.reports.terminal import count
from minne_lab.steps import WRITTEN

NUMBERS = {
    "percent_per_day": "late",
    "max_percent": "late",
    "grace_minutes": "late",
    "written": "points",
    ORAL: "points",
}


def show(visit: Visit) -> Answer:
    folder = visit.folder
    starters = []
    for assignment in folder.plan:
        with folder.at(assignment.name):
            has_notice = (folder.root / handout.notice_name(assignment)).exists()
            starters.append((assignment.name, has_notice, handout.is_outdated(folder)))
    with folder.at(TERM):
        said = list(remarks(folder))
    values = {
        "plan": [as_wanted(folder, assignment) for assignment in folder.plan],
        "numbers": _numbers(folder),
        "zone": _zone(folder),
        "zones": sorted(name for name in available_timezones() if "/" in name or name == "UTC"),
        "seen": _stamp(folder),
        "starters": starters,
        "teams": confirmed_lines(folder),
        "remarks": said,
    }
    return View("class.html", values | review.teams_of(visit))


def _numbers(folder: ClassFolder) -> dict[str, float]:
    settings = folder.settings
    return vars(settings.late) | {"written": settings.points[WRITTEN.id], ORAL: settings.oral}


def _zone(folder: ClassFolder) -> str:
    return str(getattr(folder.settings.zone, "key", ""))


def _stamp(folder: ClassFolder) -> str:
    return digest({}, settings_editing.text_of(folder.root), folder.options.steps)


def save(visit: Visit) -> Answer:
    folder = visit.folder
    visit.require_current(_stamp(folder))
    plan = []
    for row in range(len(folder.plan) + 1):
        texts = [visit.text(f"{name}{row}") for name in ("name", "lessons", "release")]
        if texts[0] or texts[1]:
            plan.append(Wanted(texts[0], texts[1], texts[2], visit.moment(f"due{row}")))
    typed = {key: visit.number(key) for key in NUMBERS}
    numbers = {(NUMBERS[k], k): n for k, n in typed.items() if n != _numbers(folder)[k]}
    zone = visit.text("zone")
    folder.select(TERM)

    def change() -> int:
        configure(folder, zone, plan, numbers)
        return sum(bool(one.work.outdated) for one in folder.standings() if one.has_row)

    outdated, changes = tried(folder, change)
    if changes or outdated:
        notes = [f"{count(outdated, 'student')} must then be graded again."] if outdated else []
        visit.confirm("Save these settings?", "Save", changes, notes)
    change()
    set_up(folder, None, None, None)
    return visit.go("class", "The settings are saved.", a=None)


def renew(visit: Visit) -> Answer:
    visit.folder.select(TERM)
    set_up(visit.folder, None, None, None)
    return visit.go("class", "The starters are up to date.", a=None)


def roster(visit: Visit) -> Answer:
    folder = visit.folder
    people, _ = read_roster(visit.required_upload("roster").read_bytes())

    def change() -> list[str]:
        Register(folder).take_roster(people)
        return proposal_lines(folder)

    if folder.facts.people:
        teams, changes = tried(folder, change)
        notes = [f"It lists {count(len(people), 'student')}.", *folder.news]
        if teams:
            notes.append(f"You will be asked about {count(len(teams), 'group')}.")
        folder.news.clear()
        visit.confirm("Use this roster?", "Use it", changes, notes)
    with folder.ledger.transaction():
        change()
        publish(folder)
    return visit.go("class", f"The roster has {count(len(folder.facts.roster), 'student')}.")


ACTIONS = {"save": save, "renew": renew, "roster": roster, "teams": review.answer_teams}
