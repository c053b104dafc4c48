"""Lesson 9's challenge."""

import json

from minne.claims import fact_asked_by
from minne.window import WindowMemory
from minne_lab import long_talk, pictures
from minne_lab.pictures import curves


class ByTheRecipe(WindowMemory):
    def context_for(self, question, budget):
        asked = fact_asked_by(question, self.today)
        return self.fact_at(*asked)["value"] if asked else ""


def test_the_lessons_recipe_reaches_the_goal_on_any_seed():
    for seed in range(100):
        memory = long_talk.tell(ByTheRecipe(), talk := long_talk.generated(str(seed)))
        missed = [long_talk.why_not(a, memory.context_for(a.question, 60), 60) for a in talk.asks]
        assert missed.count("") == long_talk.GOAL * len(missed)


def test_the_drawn_reference_is_the_references_and_beats_the_baselines():
    lines = dict(
        line.split(": ") for line in pictures.curve(WindowMemory).description.split("\n")[2:]
    )
    assert lines["yours"] == lines["the reference"]
    talk = long_talk.generated(curves.SEED)
    found = curves.scores(long_talk.tell(WindowMemory(), talk), talk, [long_talk.BUDGET])
    assert [name for name, (share,) in found.items() if share >= long_talk.GOAL] == ["yours"]


def test_locomos_own_form_is_read(tmp_path):
    turns = [{"speaker": "A", "dia_id": f"D1:{n}", "text": f"Turn {n}."} for n in (1, 2)]
    asks = [{"question": "Which?", "evidence": ["D1:2"], "category": kind} for kind in (1, 5)]
    (path := tmp_path / "a.json").write_text(
        json.dumps([{"conversation": {"session_1": turns}, "qa": asks}])
    )
    assert long_talk.locomo(path).asks == [long_talk.Ask("Which?", ["A: Turn 2."], [])]


def test_the_curve_says_why_contexts_over_the_budget_do_not_count():
    class Wordy(WindowMemory):
        def context_for(self, question, budget):
            return "word " * 100

    assert "72 times, your context did not count as it is over" in curves.curve(Wordy).description
    assert "did not count" not in curves.curve(WindowMemory).description


def test_the_curve_says_what_is_wrong_with_a_locomo_file(tmp_path):
    path = tmp_path / "locomo10.json"
    assert "cannot be read (No such file" in curves.curve(WindowMemory, str(path)).description
    for text in ("<html>", "[]", "[{}]"):
        path.write_text(text)
        assert "not in the form of LoCoMo" in curves.curve(WindowMemory, str(path)).description
