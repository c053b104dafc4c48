import re
from datetime import datetime, timezone

import pytest

from minne_grader.classroom.settings import TEMPLATE, LatePolicy, read_settings
from minne_grader.engine.model import Rules
from minne_grader.errors import UserError
from minne_grader.limits import Limits

ZONE = 'timezone = "Europe/Stockholm"\n'


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "minne.toml").write_bytes(text.encode(encoding))
        return read_settings(tmp_path / "minne.toml")

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_every_line_of_the_template_works_and_shows_the_default(read, encoding):
    text = re.sub(r'(?m)^# (?=[\w"-]+ = )', "", TEMPLATE).replace("\n", "\r\n") + "# höst"
    settings = read(text, encoding)
    assert settings.due == datetime(2027, 3, 4, 22, 59, tzinfo=timezone.utc)
    assert (settings.points, settings.limits) == (Rules("").points, Limits())
    assert (settings.late, list(settings.extensions)) == (
        LatePolicy(10, 50, 15),
        ["sample-student"],
    )


@pytest.mark.parametrize(
    ("text", "utc"),
    [
        (ZONE + "due = 2027-07-01", (2027, 7, 1, 21, 59, 59)),
        (ZONE + 'due = "2027-07-01 12:00"', (2027, 7, 1, 10)),
        ("due = 2027-07-01T12:00:00-05:00", (2027, 7, 1, 17)),
    ],
)
def test_due_dates(read, text, utc):
    assert read(text).due == datetime(*utc, tzinfo=timezone.utc)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("deu = 1", "deu is no setting. Did you mean due?"),
        ("memory_mb = 1", "Move it under [limits]"),
        ("[extensions]\ndue = 2027-01-01", "Move it above the first [section]"),
        ("due = 2027-03-04 23:59:00", "due has no time zone: add timezone"),
        (ZONE + 'due = "04/03/2027"', "due must be a date and time, such as"),
        ('timezone = "Stockholm"', 'timezone "Stockholm" is unknown'),
        ('[late]\npercent_per_day = "10%"', "late.percent_per_day must be a number from 0 to 100"),
        ("[late]\npercent_per_day = 2,5", "cannot read `percent_per_day = 2,5`"),
        ("[points]\nstep1 = -1", "points.step1 must be a number"),
        ("[limits]\ncall_seconds = nan", "limits.call_seconds must be a number"),
        ("[extensions]\na = 2027-01-01", "needs a due date"),
        (ZONE + "due = 2027-01-01\n[extensions]\na.b = 2027-01-02", "in double quotes"),
        ("late = 10", "write [late]"),
        ('[points]\n"5.7" = 1', "points.5.7 is no setting. Did you mean 5."),
        ('[points]\nstep5 = 3\n"5.1" = 4', "points.step5 is not the sum of its tasks"),
        ("[late]\npercent = 1", "late.percent is no setting. Did you mean"),
        ("[late]\nmax_percent = true", "late.max_percent must be a number"),
        (ZONE + "due = 20270304", "due must be a date and time"),
        ("format = 2", "upgrade Minne"),
    ],
)
def test_a_mistake_names_the_key_and_the_fix(read, text, message):
    with pytest.raises(UserError, match=re.escape(message)):
        read(text)


def test_a_task_can_have_points_of_its_own(read):
    assert read('[points]\n"5.2" = 0').points == Rules("").points | {"5.2": 0}
    shared = read("[points]\n5.2 = 0\nstep5 = 20").points
    assert [shared[id] for id in ("5.1", "5.2", "5.3")] == [14, 0, 6]


def test_a_steps_tasks_add_up_to_its_points(read):
    for wanted in range(0, 60):
        points = read(f"[points]\nstep5 = {wanted}").points
        assert round(points["5.1"] + points["5.2"] + points["5.3"], 6) == wanted


@pytest.mark.parametrize(
    ("minutes", "penalty"), [(15, 0), (16, 8), (1440, 8), (1441, 16), (99_999, 40)]
)
def test_late_penalty(minutes, penalty):
    assert LatePolicy(10, 50, 15).penalty(80, minutes * 60) == penalty
