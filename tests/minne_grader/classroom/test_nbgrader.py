"""A class folder is an nbgrader course, and stock nbgrader gives the same marks in it."""

import copy
import getpass

import pytest

from minne_grader.checks.support import Words
from minne_grader.classroom.opening import open_class
from minne_grader.disk import write_files, zipped
from minne_grader.engine.grading import grade
from minne_grader.engine.planting import notebooks_with, script_with
from minne_lab.steps import STEPS
from tests.support import (
    Notebooks,
    gradebook,
    mark_written,
    minne,
    nbgrader,
    results,
    starter,
    write_class,
)

pytestmark = pytest.mark.slow

MARKER = "marker_7f3a"
PRIVATE = f"""from minne_grader.checks.support import check
@check("2.1", "a private rule")
def test_private(student, word):  # {MARKER}
    value = "{MARKER}" + word()
    assert student.call("answer", {{}}, value) is None, f"it said {{value}}"
"""
# Student code that tries to carry what the checks gave it into its own feedback.
TELLTALE = "raise type(str(locals()), (KeyError,), dict(name=str(locals())))(locals())"


def rules_of(folder):
    with open_class(folder) as opened:
        return opened.rules()


def test_stock_autograde_and_feedback_agree_and_keep_the_secrets(tmp_path, monkeypatch):
    telltale = Notebooks().start_with(2, "answer", TELLTALE).start_with(3, "recall", TELLTALE)
    students = {
        "late": notebooks_with("older-fact-wins"),
        "script": {"memory.py": script_with("no-vet-inte")},
        "telltale": telltale.files(),
        "blank": {name: data for name, data in starter().items() if "03" not in name},
        "pdf": {"work.pdf": b""},
    }
    day = {id: 6 if id == "late" else 1 for id in students}
    download = {
        f"Minne_{id}_attempt_2027-03-0{day[id]}-12-00-00_{name}": data
        for id, files in students.items()
        for name, data in files.items()
    }
    folder = tmp_path / "class (1)"
    settings = b'timezone = "Europe/Stockholm"\ndue = 2027-03-04\n[late]\npercent_per_day = 5'
    write_files(tmp_path, {"d.zip": zipped(download), "checks/test_mine.py": PRIVATE.encode()})
    write_files(folder, {"minne.toml": settings})
    minne("grade", tmp_path / "d.zip", "--out", folder, "--checks", tmp_path / "checks")
    mark_written(folder, "late", 8)
    minne("grade", folder)
    ours = results(folder)
    assert ours["late"]["total"] == round((ours["late"]["score"] + 8) * 0.9, 2)
    expected = {id: row["total"] for id, row in ours.items() if id != "pdf"}

    def in_gradebook():
        with gradebook(folder) as book:
            return {
                one.student_id: round(one.score - one.late_submission_penalty, 2)
                for one in book.assignment_submissions("minne")
            }

    table = (folder / "grades.csv").read_bytes()
    assert "Use `minne export`" in nbgrader(folder, "export", code=1)
    assert (folder / "grades.csv").read_bytes() == table and in_gradebook() == expected
    with gradebook(folder) as book:
        for submission in book.assignment_submissions("minne"):
            for notebook in submission.notebooks:
                notebook.late_submission_penalty = None
                for mark in notebook.grades:
                    mark.auto_score = 1
        book.db.commit()
    nbgrader(folder, "autograde", "minne", "--force")
    assert in_gradebook() == expected and results(folder) == ours
    nbgrader(folder, "generate_feedback", "minne", "--student", "telltale")

    drawn, draw = {MARKER}, Words.__call__
    monkeypatch.setattr(Words, "__call__", lambda self: drawn.add(word := draw(self)) or word)
    rules = rules_of(folder)
    assert MARKER in str(grade(students["telltale"], rules).failures)  # so it could have leaked
    shown = [*folder.glob("feedback/**/*.html"), *folder.glob("autograded/*/*/*.ipynb")]
    shown += [folder / "report.html", folder / "results.json"]
    assert len(shown) == 5 + 5 * len(STEPS) + 2
    for path in shown:
        text = path.read_text().lower()
        assert not [secret for secret in (*drawn, rules.seed, "def test_private") if secret in text]
    assert "a private rule" in (folder / "feedback/telltale/minne/02_guard.html").read_text()


def test_the_exchange_from_release_to_feedback(tmp_path):
    folder, home, exchange = tmp_path / "class", tmp_path / "home", tmp_path / "exchange"
    exchange.mkdir()
    minne("init", folder)
    (folder / "minne.toml").write_text(f"[exchange]\ncourse = 'ai1'\nfolder = '{exchange}'")
    config = f"c.Exchange.root = {str(exchange)!r}\nc.Exchange.cache = {str(home / 'cache')!r}\n"
    write_files(
        home, {"nbgrader_config.py": f"{config}c.CourseDirectory.course_id = 'ai1'".encode()}
    )

    nbgrader(folder, "release_assignment", "minne")
    nbgrader(home, "fetch_assignment", "minne")
    fetched = {path.name: path.read_bytes() for path in home.glob("minne/*.ipynb")}
    assert fetched == starter()
    work = Notebooks(notebooks_with("live-at-expiry"))
    work.cells(3).append(copy.deepcopy(work.cell(3)))  # this aborts nbgrader's own batch
    write_files(home / "minne", work.files())
    nbgrader(home, "submit", "minne")
    nbgrader(folder, "collect", "minne")

    nbgrader(folder, "autograde", "minne")
    with gradebook(folder) as book:
        assert book.find_submission("minne", getpass.getuser()).score == 99
    minne("grade", folder)
    (row,) = results(folder).values()
    assert (row["score"], row["status"], bool(row["handed_in"])) == (99, "graded", True)
    assert "1 were unchanged" in minne("grade", folder)

    for generated in (False, True):  # the written answer waits for its mark
        if generated:
            nbgrader(folder, "generate_feedback", "minne")
        assert "is held back" in nbgrader(folder, "release_feedback", "minne")
        assert not list(exchange.glob("*/feedback/*"))
    mark_written(folder, getpass.getuser(), 0)

    def feedback():
        nbgrader(folder, "release_feedback", "minne")
        nbgrader(home, "fetch_feedback", "minne")
        page = max(home.glob("minne/feedback/*/01_records.html"))
        assert page.read_bytes() == (folder / row["feedback"]).read_bytes()
        return page.read_text()

    assert "a record is gone from the moment it expires" in feedback()

    write_files(home / "minne", Notebooks().files())
    nbgrader(home, "submit", "minne")
    nbgrader(folder, "collect", "minne")
    assert "99 of 110, passed -> 100 of 110" in minne("grade", folder)
    assert "100 / 110" in feedback()

    # `collect` replaces the folder in which a mend is waiting.
    (copy_to_mend,) = folder.glob("submitted/*/minne/01_records.ipynb")
    copy_to_mend.write_text(copy_to_mend.read_text().replace("> now", ">= now"))
    write_files(home / "minne", notebooks_with("never-expires"))
    nbgrader(home, "submit", "minne")
    assert "is kept as attempt 3" in nbgrader(folder, "collect", "minne")
    assert "attempt 4 came after your decision" in minne("grade", folder)
    assert [row["score"] for row in results(folder).values()] == [99]


def test_a_class_made_from_anothers_copies_has_the_same_scores(tmp_path):
    hand_ins = write_class(tmp_path / "in", {"a": {"memory.py": script_with("k-is-ignored")}})
    minne("grade", hand_ins, "--out", tmp_path / "one")
    minne("grade", tmp_path / "one" / "submitted", "--out", tmp_path / "two")
    first, second = (results(tmp_path / name)["a"] for name in ("one", "two"))
    assert first["tasks"] == second["tasks"] and first["score"] < 100
    assert rules_of(tmp_path / "one").seed != rules_of(tmp_path / "two").seed
