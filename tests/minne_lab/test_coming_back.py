"""The notebooks are the learner's work, whatever else lies in the folder."""

import nbformat
import pytest
from nbclient import NotebookClient

from minne import Memory
from minne_grader import kit
from minne_grader.disk import write_files
from minne_grader.engine.planting import notebooks_with
from minne_lab import Agent, export, progress
from minne_lab.translating import in_swedish, problem_in
from tests.support import NAMES, minne, starter


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_files(tmp_path, kit.files_under(kit.STARTER) | notebooks_with(steps=[7]))
    return tmp_path


def test_an_export_does_not_stand_in_for_a_notebook(folder, capsys):
    export()
    minne("reset", 7, folder)
    progress()
    assert "optional: 0 of" in capsys.readouterr().out
    assert "Score: 0 / 20" in minne("grade", folder, "--steps", "7")
    (folder / NAMES[2]).unlink()
    assert "Added 1 files" in minne("learn", folder, "--no-open")


def test_reset_acts_on_the_lessons_own_file(folder):
    (copy := folder / "07_disk-Copy1.ipynb").write_bytes(
        work := (folder / "07_disk.ipynb").read_bytes()
    )
    for _ in range(2):
        assert "07_disk-Copy1.ipynb holds this lesson too" in minne("reset", 7, folder)
    assert (copy.read_bytes(), (folder / "07_disk.ipynb").read_bytes()) == (
        work,
        starter()["07_disk.ipynb"],
    )


def test_ones_own_marks_count_a_finished_optional_lesson_without_a_note(folder):
    write_files(folder, {"trial.db": b"SQLite format 3\0", "shopping.pdf": b"%PDF"})
    said = minne("grade", folder)
    assert "Score: 120 / 120" in said and "Note" not in said


def test_a_skipped_lesson_is_named_where_it_costs(folder, capsys):
    write_files(folder, {NAMES[4]: starter()[NAMES[4]]})
    (line,) = (line for line in minne("grade", folder).split("\n") if line.startswith("  5.1"))
    assert "blocked by 4.1" in line and "not started" not in line
    export()
    progress()
    said = capsys.readouterr().out
    assert "Lesson 4 lacks Memory.consolidate" in said and "blocked by task 4.1" in said


@pytest.mark.slow
def test_after_a_restart_a_cell_says_what_to_run_and_a_typo_is_still_an_error(folder):
    notebook = nbformat.read(folder / NAMES[3], 4)
    notebook.cells = [cell for cell in notebook.cells if cell.id in ("task-3-1", "picture")]
    notebook.cells.append(nbformat.v4.new_code_cell("Memroy"))
    NotebookClient(notebook, allow_errors=True).execute()
    *cards, typo = (cell.outputs[0] for cell in notebook.cells)
    assert all("Run All Above" in card.data["text/plain"] for card in cards)
    assert typo.ename == "NameError"


@pytest.mark.slow
@pytest.mark.parametrize(("step", "last"), [(4, "picture"), (5, "task-5-1"), (5, "tokenize('a')")])
def test_so_does_a_cell_after_one_that_failed_for_the_same_reason(folder, step, last):
    notebook = nbformat.read(folder / NAMES[step], 4)
    if "(" in last:  # a helper that the set-up cell brings
        source, last = f"import minne_lab\n{last}", "added"
        notebook.cells.append(nbformat.v4.new_code_cell(source, id=last))
        nbformat.write(notebook, folder / NAMES[step])
    notebook.cells = [cell for cell in notebook.cells if cell.id in ("answer-memory", last)]
    NotebookClient(notebook, allow_errors=True).execute()
    assert "Run All Above" in notebook.cells[-1].outputs[0].data["text/plain"]


@pytest.mark.parametrize(
    ("message", "is_kept"),
    [
        ("where does my sister live", False),
        ("how old am I", False),
        ("is my cat black", False),
        ("Who is Bo?", False),
        ("I have a cat", True),
        ("my sister lives in Lund", True),
        ("Bo has a cat.", True),
        ("Jag bor i Lund", True),
    ],
)
def test_a_question_without_its_mark_is_never_kept(message, is_kept):
    patterns = {"I live in X": "Jag bor i X.", "My X is Y": "Min X är Y."}
    agent = Agent(Memory, patterns=patterns | {"Where do I live?": "Var bor jag?"})
    agent.hear("a", message)
    assert bool(agent.memory_of("a").episodes) == is_kept


def test_the_agent_speaks_by_the_learners_patterns(capsys):
    patterns = {"Mein X ist Y.": "Min X är Y.", "Was ist mein X?": "Vad är min X?"}
    agent = Agent(Memory, patterns=patterns)
    agent.hear("a", "mein Hund ist Rex!")
    agent.end_session("a")
    agent.hear("a", "Was ist mein Hund")
    assert 'gave "Rex"' in capsys.readouterr().out
    assert in_swedish("我住在北京。", {"我住在X": "Jag bor i X."}) == "Jag bor i 北京."
    assert "same blanks" in problem_in({"I like X": "Jag gillar Y"})
