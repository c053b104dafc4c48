import pytest

from minne_lab import hint
from minne_lab.steps import ALL_TASKS


@pytest.mark.parametrize("task", ALL_TASKS)
def test_each_task_has_two_or_three_hints_that_come_one_at_a_time(task, capsys):
    total = len(ALL_TASKS[task].hints)
    assert total in (2, 3)
    for count in range(1, total + 2):
        hint(task, count)
        printed = capsys.readouterr().out
        assert printed.count("Hint ") == min(count, total)
        assert (f'hint("{task}", {count + 1})' in printed) == (count < total)


def test_running_a_hint_cell_again_gives_nothing_more_away(shown):
    hint("1.1")
    hint("1.1")
    assert shown[0] == shown[1]
    in_sight, *folded = shown[0]["text/html"].split("<details>")
    assert "Hint 1 of 3" in in_sight and "Hint 2" not in in_sight + shown[0]["text/plain"]
    assert len(folded) == 2


def test_an_unknown_task_gets_the_list_of_tasks(capsys):
    hint("99.1")
    assert capsys.readouterr().out.startswith("There is no task 99.1. Try one of 1.1, 1.2")
