"""The fixtures of every check, private ones too."""

import random
from types import SimpleNamespace

import pytest

from minne_lab.checking.trial import Remote, Trial
from minne_lab.made_up import Words

current = SimpleNamespace(trial=None)  # the engine sets it before each check


@pytest.fixture
def student() -> Trial:
    trial: Trial = current.trial
    return trial


@pytest.fixture
def rng(student: Trial) -> random.Random:
    return student.rng


@pytest.fixture
def word(student: Trial) -> Words:
    return student.word


@pytest.fixture
def store(student: Trial) -> Remote:
    return student.new("RecordStore")


@pytest.fixture
def memory(student: Trial) -> Remote:
    return student.new("Memory")
