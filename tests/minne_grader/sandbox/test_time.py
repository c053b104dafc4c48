"""No mark depends on the machine's clock, its time zone, the season or its zone data."""

from dataclasses import replace

import pytest

from minne_grader.engine.grading import grade
from minne_grader.engine.planting import edited, script_with
from minne_grader.sandbox.launcher import PortableLauncher
from tests.support import RULES, student_code

NOW = "datetime.now(timezone.utc).isoformat()"
# The guest's own clock: some seconds ahead of the grader's, and moving in steps.
CLOCK = """
import datetime as _dates, time as _time
class datetime(_dates.datetime):
    @classmethod
    def now(cls, tz=None):
        step = {step}
        return cls.fromtimestamp((_time.time() + {ahead}) // step * step + 0.0001, tz)
"""
CLOCKS = [(-0.008, 1e-6), (0.008, 1e-6), (-0.015, 0.0156), (30, 0.0156), (-30, 0.1)]


def lesson_3(*edits, clock=""):
    source = script_with().decode().replace("\nclass Memory", f"\n{clock}\nclass Memory", 1)
    (source,) = edited([source], list(edits))
    return grade({"memory.py": source.encode()}, replace(RULES, steps=(3,))).score


@pytest.mark.parametrize(("ahead", "step"), CLOCKS)
def test_a_clock_that_lags_leads_or_steps_changes_no_mark(ahead, step):
    clock = CLOCK.format(ahead=ahead, step=step)
    assert lesson_3(clock=clock) == 20
    assert lesson_3((NOW, NOW[:-1] + 'timespec="milliseconds")'), clock=clock) == 20
    stale = "str(datetime.now(timezone.utc))"
    assert lesson_3((NOW, "LOADED"), clock=f"{clock}\nLOADED = {stale}") == 19


def test_a_default_argument_is_stale_even_where_none_is_handled():
    assert lesson_3(("time: str | None = None", f"time: str | None = {NOW}")) == 19


@pytest.fixture(params=["UTC", "Europe/London", "Australia/Lord_Howe", "America/St_Johns"])
def machines_zone(request, monkeypatch):
    """On Linux, TZ shows Deno the zone that Windows would, whatever the grader asks for."""
    program = PortableLauncher.program

    def in_zone(self, limits):
        command, variables = program(self, limits)
        return command, variables | {"TZ": request.param}

    monkeypatch.setattr(PortableLauncher, "program", in_zone)
    monkeypatch.setenv("MINNE_SANDBOX", "no-landlock")


LOCAL_TIMES = b"""
import sqlite3, time
from datetime import datetime
def answer():
    seasons = [datetime(2027, month, 1, 3) for month in (1, 7)]
    db = sqlite3.connect(":memory:")
    return [
        [moment.timestamp() for moment in seasons],
        [moment.astimezone().isoformat() for moment in seasons],
        time.mktime((2027, 7, 1, 3, 0, 0, 0, 0, -1)),
        list(time.localtime(1798761599)),
        [time.timezone, time.daylight],
        db.execute("SELECT datetime(0, 'unixepoch', 'localtime')").fetchone(),
    ]
"""
NINE_HOURS_AHEAD = [
    [1798740000, 1814378400],
    ["2027-01-01T03:00:00+09:00", "2027-07-01T03:00:00+09:00"],
    1814378400,
    [2027, 1, 1, 8, 59, 59, 4, 1, 0],
    [-32400, 0],
    ["1970-01-01 09:00:00"],
]


def answer_of(source):
    with student_code(source) as student:
        student.code.begin(2)
        return student.call("answer")


def test_local_time_is_the_same_in_every_zone_and_season(machines_zone):
    assert answer_of(LOCAL_TIMES) == NINE_HOURS_AHEAD


@pytest.mark.parametrize("mode", ["", "off"])
def test_and_outside_the_portable_sandbox(mode, monkeypatch):
    monkeypatch.setenv("MINNE_SANDBOX", mode)
    assert answer_of(LOCAL_TIMES) == NINE_HOURS_AHEAD


@pytest.mark.parametrize("machines_zone", ["UTC", "Europe/London"], indirect=True)
def test_utc_earns_the_point_and_local_time_does_not(machines_zone):
    assert lesson_3((NOW, "datetime.utcnow().isoformat()")) == 20
    assert lesson_3((NOW, "datetime.now().replace(tzinfo=timezone.utc).isoformat()")) == 19


@pytest.mark.parametrize("mode", ["", "off", "no-landlock"])
def test_zones_come_from_the_package_and_not_from_the_machine(mode, monkeypatch):
    monkeypatch.setenv("MINNE_SANDBOX", mode)
    source = b"""
import os, zoneinfo
from datetime import datetime
def answer():
    summer = datetime(2027, 7, 1, tzinfo=zoneinfo.ZoneInfo("Europe/Stockholm"))
    return summer.isoformat(), [path for path in zoneinfo.TZPATH if os.path.exists(path)]
"""
    assert answer_of(source) == ["2027-07-01T00:00:00+02:00", []]
