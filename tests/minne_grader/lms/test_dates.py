from datetime import datetime

import pytest

from minne_grader.lms import dates


@pytest.mark.parametrize(
    "text",
    [
        "Mar 2, 2027 805 PM",
        "02 March 2027 2005",
        "2 mar. 2027 805 p. m.",
        "2 maart 2027 2005",
        "2 mars 2027 20 h 05",
        "Tuesday, 2 March 2027, 8:05\u202fPM",
        "tisdag, 2 mars 2027, 20:05",
        "tiistaina 2. maaliskuuta 2027, 20.05",
        "martes, 2 de marzo de 2027, 20:05",
        "2027年 03月 2日(火曜日) 20:05",
        "2027-03-02 20:05:00",
    ],
)
def test_a_time_in_any_language(text):
    assert dates.local_time(text) == datetime(2027, 3, 2, 20, 5)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "-",
        "02/03/2027 20:05",
        "2.3.2027 2005",
        "2 March 2027",
        "March 2027 20:05",
        "2/3/27 9:05",
    ],
)
def test_nothing_is_guessed(text):
    assert dates.local_time(text) is None
