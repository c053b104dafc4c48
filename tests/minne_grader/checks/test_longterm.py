"""On every seed, the pass mark separates a memory that consolidates from one that does not."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

from minne import STOP_WORDS, Memory
from minne.episodes import tokenize
from minne_grader.checks.support import PROFILE
from minne_grader.engine.planting import script_with
from minne_lab.checking.kernel import in_kernel
from minne_lab.checking.trial import Trial
from minne_lab.made_up import make_script
from minne_lab.steps.evaluation import long_term

SEEDS = [str(seed) for seed in range(50)]


def measure(make_memory, seed):
    with in_kernel({"Memory": make_memory}) as code:
        long_term(trial := Trial(code, seed))
    return SimpleNamespace(**trial.shared["rates"])


def accuracies(make_memory):
    return [measure(make_memory, seed).accuracy_with_memory for seed in SEEDS]


def by_overlap(memory, query, k):
    def shared(episode):
        return len(set(tokenize(query)) & set(tokenize(episode["text"])))

    return sorted(filter(shared, reversed(memory.episodes)), key=shared, reverse=True)[:k]


def test_the_reference_needs_its_memory_and_abstains():
    for seed in SEEDS:
        rates = measure(Memory, seed)
        assert rates.accuracy_with_memory >= 0.95
        assert rates.accuracy_without_memory <= 0.05
        assert rates.abstention == 1


def test_the_unmarked_rules_are_enough():
    unmarked = runpy.run_path(str(Path(__file__).parents[2] / "solutions/unmarked.py"))
    assert min(accuracies(unmarked["Memory"])) >= 0.95


def test_a_memory_where_the_older_fact_wins_fails():
    names = {}
    exec(script_with("older-fact-wins"), names)
    assert max(accuracies(names["Memory"])) < 0.7


def test_the_seed_chooses_the_words_and_not_the_accuracy():
    names = {}
    exec(script_with("older-value-stays-lost"), names)
    assert len({repr(measure(names["Memory"], seed)) for seed in SEEDS[:10]}) == 1
    assert make_script("a")[0]["says"] != make_script("b")[0]["says"]


@pytest.mark.parametrize("abstains_at_once", [True, False])
@pytest.mark.parametrize("search", [by_overlap, Memory.recall], ids=["overlap", "BM25"])
def test_a_memory_that_never_consolidates_fails(search, abstains_at_once):
    class Quoting(Memory):
        def consolidate(self):
            pass

        def answer(self, question):
            if abstains_at_once and question in [form.question for form in PROFILE]:
                return "vet inte"
            found = search(self, " ".join(set(tokenize(question)) - STOP_WORDS), 1)
            return found[0]["text"] if found else "vet inte"

    assert max(accuracies(Quoting)) < 0.7
