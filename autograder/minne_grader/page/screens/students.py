"""Everyone, and one student: attempts, history, feedback, an extension, a mend and erasing."""

from urllib.parse import quote

from minne_grader.classroom.actions import erasing, explaining
from minne_grader.classroom.actions.configuring import extend
from minne_grader.classroom.actions.downloads import Download, opened_download
from minne_grader.classroom.actions.looking import look
from minne_grader.classroom.actions.marking import questions_of
from minne_grader.classroom.standing.decisions import latest_decision
from minne_grader.classroom.standing.lateness import extensions_in_settings
from minne_grader.classroom.views.history import history_lines
from minne_grader.classroom.views.publishing import publish
from minne_grader.disk import write_file
from minne_grader.lms.matching import label
from minne_grader.page.desk import plain_name
from minne_grader.page.screens import hand_ins, review
from minne_grader.page.visit import Answer, View, Visit


def everyone(visit: Visit) -> Answer:
    board = visit.board
    rows = [(standing.person, row) for standing, row in zip(board.listed, board.rows, strict=True)]
    return View("students.html", {"rows": sorted(rows, key=lambda pair: pair[1].label.casefold())})


def show(visit: Visit) -> Answer:
    folder, person = visit.folder, visit.person()
    standing, row = visit.board.standings[person], visit.board.described[person]
    until = extensions_in_settings(folder.facts, folder.assignment).get(person)
    others = (one for one in visit.board.listed if one.work.attempts and one.person != person)
    values = {
        "person": person,
        "row": row,
        "seen": review.stamp_of(row),
        "history": list(history_lines(folder, person)),
        "until": f"{until.astimezone(folder.settings.zone):%Y-%m-%dT%H:%M}" if until else "",
        "others": [(one.student.id, label(one.student)) for one in others],
        "owners": _possible_owners(visit, person),
        "other_names": [
            (entry, visit.board.described[entry], review.stamp_of(visit.board.described[entry]))
            for entry in folder.facts.other_names_of(person)
        ],
        "can_undo": latest_decision(folder.facts, folder.assignment.name, standing) is not None,
        "copies": [] if row.parts else _copies(visit, standing.work.lead),
        "questions": [] if row.parts or row.result.scores is None else questions_of(folder),
        "lead": standing.work.lead,
    }
    return View("student-screen.html", values)


def _possible_owners(visit: Visit, person: int) -> list[tuple[str, str]]:
    """For someone whom the roster lacks: the people whose other name this may be."""
    roster = visit.folder.facts.roster
    if person in roster:
        return []
    others = (one for one in visit.board.listed if one.person != person)
    return [
        (one.student.id, label(one.student)) for one in others if one.person in roster or not roster
    ]


def _copies(visit: Visit, lead: int | None) -> list[tuple[str, str]]:
    """Each file that can be mended, with its address in JupyterLab."""
    folder, home = visit.folder, visit.desk.home
    if lead is None or not folder.root.is_relative_to(home):
        return []
    copy = folder.part_of("submitted", folder.facts.people[lead].slug)
    paths = sorted(path for path in copy.rglob("[!.]*") if path.suffix in (".ipynb", ".py"))
    own = [path for path in paths if not {"minne_lab", ".ipynb_checkpoints"} & set(path.parts)]
    address = f"{visit.base}lab/tree/"
    return [(path.name, address + quote(path.relative_to(home).as_posix())) for path in own]


def explained(visit: Visit) -> Answer:
    folder, person = visit.folder, visit.person()
    folder.require_one("to replay")
    lines = list(explaining.explain(folder, visit.board.standings[person], None))
    return View(
        "explain.html", {"person": person, "row": visit.board.described[person], "lines": lines}
    )


def grant_extension(visit: Visit) -> Answer:
    person, until = review.current_person(visit), visit.moment("until")
    extend(visit.folder, person, until)
    publish(visit.folder)
    said = "The extension is saved." if until else "The extension is removed."
    return visit.go("student", said, person=person)


def add_work(visit: Visit) -> Answer:
    """As `--student` does, or as saving the files in the student's copy in submitted/ does."""
    folder, person = visit.folder, review.current_person(visit)
    lead = folder.standing_of(person).work.lead
    if visit.text("how") == "add" and lead is not None and visit.files.get("work"):
        copy = folder.part_of("submitted", folder.facts.people[lead].slug)
        for name, data in visit.files.pop("work"):
            write_file(copy / plain_name(name), data)
        return hand_ins.grade_changed(visit)
    path, id = visit.required_upload("work"), folder.facts.people[person].student.id
    with opened_download(Download(path, id), folder):
        given = [f"--student={id}", "--assignment", folder.assignment.name]
        return hand_ins.grade(visit, [str(path), "--out", str(folder.root), *given])


def erase(visit: Visit) -> Answer:
    folder, person = visit.folder, visit.person()
    who = label(folder.facts.people[person].student)
    notes = ["All their work, marks and feedback are removed for good. A team keeps its work."]
    visit.confirm(f"Erase {who}?", "Erase for good", [], notes)
    erasure = erasing.erase(folder, person)
    visit.desk.forget()
    visit.notices.clear()
    left = erasing.left_to_look_in(folder, erasure, look(folder))
    kept = "Downloads, exports and sheets that you keep are not changed."
    return visit.go("students", "The student is erased.", kept, *left)


ACTIONS = {"decide": review.decide, "extend": grant_extension, "work": add_work, "erase": erase}
