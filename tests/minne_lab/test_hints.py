from collections import Counter

import pytest

from minne_lab import hint, hints
from minne_lab.steps import TASKS, WRITTEN


@pytest.mark.parametrize("task", [*TASKS, WRITTEN.id])
def test_each_task_has_two_or_three_hints_that_come_one_at_a_time(task, capsys, monkeypatch):
    monkeypatch.setattr(hints, "_asked", Counter())
    total = len(hints.HINTS[task])
    assert total in (2, 3)
    for asked in range(1, total + 2):
        hint(task)
        printed = capsys.readouterr().out
        assert printed.count("Hint ") == min(asked, total)
        assert ("again for the next" in printed) == (asked < total)


def test_an_unknown_task_gets_the_list_of_tasks(capsys):
    hint("7.1")
    assert capsys.readouterr().out.startswith("There is no task 7.1. Try one of 1.1, 1.2")
