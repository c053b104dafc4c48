"""docs/changing-the-course.md, followed on a copy of the kit."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest

from minne_grader.disk import write_files
from minne_grader.engine.planting import notebooks_with
from tests.support import gradebook, mark_written, minne, nbgrader, results, write_class

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
PARTS = ("autograder", "course", "solution", "starter")
GUARD, HIDDEN = "starter/minne_lab/steps/guard.py", "autograder/minne_grader/checks/"


@pytest.fixture
def copy(tmp_path):
    for part in PARTS:
        shutil.copytree(ROOT / part, tmp_path / "kit" / part)
    return tmp_path / "kit"


def using(copy):
    return {"PYTHONPATH": os.pathsep.join(str(copy / part) for part in PARTS)}


def follow_the_page(copy):
    page = (ROOT / "docs/changing-the-course.md").read_text(encoding="utf-8")
    sections = re.findall(r"(?ms)^### `(.*?)`$(.*?)(?=^### `|\Z)", page)
    for name, text in sections:
        path = copy / name
        blocks = re.findall(r"(?s)(.*?)```(python|markdown)\n(.*?)\n```", text)
        if path.suffix == ".py":
            before = path.read_text(encoding="utf-8") + "\n\n" if path.exists() else ""
            path.write_text(before + blocks[0][2] + "\n", encoding="utf-8")
            continue
        kernel = {"kernelspec": {"name": "python3", "display_name": "3", "language": "python"}}
        new = nbformat.v4.new_notebook(metadata=kernel)
        notebook = nbformat.read(path, 4) if path.exists() else new
        for prose, language, source in blocks:
            make = (
                nbformat.v4.new_code_cell if language == "python" else nbformat.v4.new_markdown_cell
            )
            tags = re.findall(r"the tag `(\w+)`", prose)
            notebook.cells.append(make(source, metadata={"tags": tags} if tags else {}))
        nbformat.write(notebook, path)
    return [name for name, _ in sections]


def test_a_new_task_and_a_new_step_reach_students_and_formgrader(copy, tmp_path):
    folder = tmp_path / "class"
    minne("grade", write_class(tmp_path / "in", {"early": notebooks_with()}), "--out", folder)
    mark_written(folder, "early", 7)

    assert len(follow_the_page(copy)) == 10
    lesson = copy / "course/06_evaluation.ipynb"
    lesson.write_text(lesson.read_text().replace("You have built a memory.", "It is built."))
    minne("build", **using(copy))
    assert "up to date" in minne("build", "--check", **using(copy))

    said = minne("grade", folder, **using(copy))
    assert "The course has changed" in said and "New tasks: 2.3, 101.1" in said
    assert "`minne init` renews it" in said
    minne("init", folder, **using(copy))
    assert (folder / "earlier/1/starter.zip").exists()
    with zipfile.ZipFile(folder / "starter.zip") as starter:
        starter.extractall(tmp_path)
    work = tmp_path / "minne"
    assert "| a count of episodes | 10 | 5 points |" in (work / "README.md").read_text()
    assert "15 minutes · 14 points, and 3 for a written" in (work / "02_guard.ipynb").read_text()
    assert "parcel" not in (work / "02_guard.ipynb").read_text()
    assert "# A guessed address" in minne("solution", "2", **using(copy))

    def as_student(code):
        program = f"from minne_lab import *; {code}"
        return subprocess.check_output([sys.executable, "-c", program], cwd=work, text=True)

    assert as_student("check('2.3'); check('101.1'); hint('101.1')").count("not run") == 2
    said = as_student("check('2.4'); hand_in()")
    assert "your instructor marks it" in said and "2.3, 2.4, 3.1" in said
    write_files(work, {p.name: p.read_bytes() for p in folder.glob("source/minne/*.ipynb")})
    said = as_student("hand_in(); export()")
    assert "15 of 15" in said and "will read for task 2.4: A guessed address" in said
    said = minne(
        "grade", work / "minne-hand-in.zip", "--student", "new", "--out", folder, **using(copy)
    )
    assert "has changed" not in said and "renews" not in said
    rows = results(folder)
    assert [rows["new"][key] for key in ("status", "score", "max_score")] == ["graded", 109, 109]
    assert (rows["early"]["score"], rows["early"]["total"]) == (100, 107)
    nbgrader(folder, "autograde", "minne", "--force", "--student", "new", **using(copy))
    with gradebook(folder) as book:
        for student, points in (("new", 5), ("early", 0)):
            grade = book.find_grade("task-101-1", "101_counting", "minne", student)
            assert (grade.score, grade.max_score) == (points, 5)
        assert [book.find_submission("minne", id).score for id in ("new", "early")] == [109, 107]

    mark_the_new_question(copy, folder, work)

    said = minne("grade", folder)  # and back to the course as it was
    assert "are gone, and whose manual marks no longer count: 2.3, 101.1" in said
    assert [row["total"] for row in results(folder).values()] == [107, 106, 100]


def mark_the_new_question(copy, folder, work):
    """It is found in the notebooks and in their export, and its mark reaches the total."""
    minne("grade", work / "memory.py", "--student", "script", "--out", folder, **using(copy))
    for student in ("new", "script"):
        for lesson, own, other in [
            ("02_guard", "parcel", "kaffe"),
            ("06_evaluation", "kaffe", "parcel"),
        ]:
            path = folder / f"autograded/{student}/minne/{lesson}.ipynb"
            shown = json.loads(path.read_bytes())["cells"][0]["source"]
            assert own in shown and other not in shown
    with gradebook(folder) as book:
        book.find_grade("task-2-4", "02_guard", "minne", "new").manual_score = 2
        book.db.commit()
    mark_written(folder, "new", 6)
    minne("grade", folder, **using(copy))
    row = results(folder)["new"]
    assert [row[key] for key in ("written", "total", "max_total")] == [8, 117, 122]
    assert "parcel" in (folder / "feedback/new.html").read_text()


def test_a_fork_with_its_own_lesson_10_is_told_and_can_keep_it(copy):
    follow_the_page(copy)
    for path in [*copy.rglob("*counting.*")]:
        if path.suffix != ".pyc":
            text = path.read_text(encoding="utf-8")
            path.unlink()
            path.with_name(path.name.replace("101", "10")).write_text(text.replace("101", "10"))
    assert "number those of a fork from 101" in minne("build", code=1, **using(copy))
    page = (ROOT / "docs/changing-the-course.md").read_text(encoding="utf-8")
    for pattern in re.search("(?m)^git rm (.*)", page)[1].split():
        for path in copy.glob(pattern):
            path.unlink()
    program = "from minne_grader.authoring.completeness import STEPS, gaps\n"
    program += "print(STEPS[10].title, list(gaps()))"
    said = subprocess.check_output([sys.executable, "-c", program], env=os.environ | using(copy))
    assert said.decode().strip() == "Counting []"


def edit(copy, name, old, new):
    text = (copy / name).read_text(encoding="utf-8")
    assert old in text
    (copy / name).write_text(text.replace(old, new), encoding="utf-8")


def test_the_build_names_each_gap_and_writes_nothing(copy):
    edit(copy, GUARD, "\nANSWER_FOR = ", '\nBARE = Task("2.4", "bare", 1)\nANSWER_FOR = ')
    edit(copy, HIDDEN + "test_2_guard.py", '"2.1", "answer is', '"2.8", "answer is')
    edit(copy, HIDDEN + "test_2_guard.py", 'after="1.1 2.1"', 'after="1.7"')
    misspelt = '@check("2.1", "", needs="test_held_kye")\ndef test_mine(): ...'
    (copy / HIDDEN / "test_2_more.py").write_text(
        f"from minne_grader.checks.support import check\n{misspelt}"
    )
    said = minne("build", code=1, **using(copy))
    for gap in (
        "steps/guard.py: add hints to task 2.4",
        "steps/guard.py: add a check to task 2.4",
        'checks/test_2_*.py: add a check with @check("2.4"',
        'course/02_guard.ipynb: have one cell that reads check("2.4")',
        "test_2_guard.py: test_many_questions checks task 2.8",
        "test_many_questions_for_users comes after task 1.7",
        "needs test_held_kye, and there is no such check. Did you mean test_held_key?",
    ):
        assert gap in said
    lesson = "starter/02_guard.ipynb"
    assert (copy / lesson).read_bytes() == (ROOT / lesson).read_bytes()


def test_two_branches_that_reword_different_lessons_merge(copy):
    def git(*arguments):
        who = ["-c", "user.name=sample", "-c", "user.email=sample@example.org"]
        subprocess.run(["git", *who, *arguments], cwd=copy, check=True, capture_output=True)

    shutil.copy(ROOT / ".gitignore", copy)
    git("init", "--initial-branch", "base")
    git("add", ".")
    git("commit", "-m", "The course")
    for branch, lesson, old in [("a", "01_records", "An assistant"), ("b", "02_guard", "The most")]:
        git("switch", "--create", branch, "base")
        edit(copy, f"course/{lesson}.ipynb", old, f"Reworded. {old}")
        minne("build", **using(copy))
        git("commit", "-am", "Reword")
    git("merge", "a")
    assert "up to date" in minne("build", "--check", **using(copy))


def test_the_build_remakes_its_own_files_and_a_new_method_may_repeat_a_line(copy):
    made = ["starter/02_guard.ipynb", "autograder/minne_grader/engine/signatures/2.json"]
    lines = copy / "starter/minne_lab/notebooks/lesson_lines/02_guard.txt"
    lines.write_text(f"<<<<<<< ours\n{lines.read_text()}=======\n>>>>>>> theirs\n")
    for name in made:
        (copy / name).write_text("<<<<<<< ours\n")
    repeat = (
        'def peek(self, now):\n        return [record["expires"] > now for record in self.records]'
    )
    edit(copy, "solution/minne/records.py", "def delete(", f"{repeat}\n\n    def delete(")
    minne("build", **using(copy))
    assert (copy / made[0]).read_bytes() == (ROOT / made[0]).read_bytes()
    signs = [json.loads((root / made[1]).read_bytes())["signs"] for root in (copy, ROOT)]
    assert signs[0] == signs[1] and "<" not in lines.read_text()


def test_the_build_refuses_a_failing_solution_and_a_mistake_that_no_longer_applies(copy):
    edit(
        copy, "solution/minne/guard.py", "if question in store:", "if store.get(question, 0) != 0:"
    )
    said = minne("build", code=1, **using(copy))
    assert "checks/mistakes_2_guard.toml: in guard-tests-truth, an edit does not apply" in said
    assert "guard.py fails test_falsy_values_are_held" in said and "does not pass check" in said


def test_a_class_drops_a_task_and_its_starter_shows_that(tmp_path):
    folder = tmp_path / "class"
    minne("init", folder)
    (folder / "minne.toml").write_text('[points]\n"5.2" = 0\n"6.2" = 0\n1.1 = 9')
    minne("init", folder)
    work = folder / "release/minne"
    assert "25 minutes · 17 points" in (work / "01_records.ipynb").read_text()
    assert "*Not graded in this class*" in (work / "05_forget.ipynb").read_text()
    cells = json.loads((work / "05_forget.ipynb").read_bytes())["cells"]
    assert [c["metadata"]["nbgrader"]["points"] for c in cells if c["id"] == "task-5-2"] == [0]
    program = [sys.executable, "-Bc", "from minne_lab import progress; progress()"]
    said = subprocess.check_output(program, cwd=work, text=True)
    assert "0 of 11" in said and "5.2" not in said and "written answer" + " " * 20 + "not" in said

    hand_ins = write_class(tmp_path / "in", {"a": notebooks_with("test-ignores-facts")})
    minne("grade", hand_ins, "--out", folder)
    row = results(folder)["a"]
    assert [row[key] for key in ("score", "max_score", "passed")] == [91, 91, True]
    assert "your test of forget" not in (folder / "feedback/a.html").read_text()
