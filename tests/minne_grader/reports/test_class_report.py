"""What the report says of the class as a whole."""

import pytest
from bs4 import BeautifulSoup

from tests.support import SOLUTIONS, Notebooks, minne, write_class

pytestmark = pytest.mark.slow


def test_two_copies_within_a_section_are_listed(tmp_path):
    copied = {"memory.py": (SOLUTIONS / "beginner.py").read_bytes()}
    write_class(tmp_path / "in", {"s1": copied, "s2": copied})
    rows = "".join(f"s{n},Sample {n},Evening\n" for n in range(1, 9))
    (tmp_path / "roster.csv").write_text(f"id,name,group\n{rows}")
    minne("grade", "in", "--out", "class", "--roster", "roster.csv", "--teams", "no", cwd=tmp_path)
    assert "in the code: Sample 1 (s1) and Sample 2 (s2)" in minne("review", tmp_path / "class")


def test_a_missing_attribute_is_a_missed_rule_with_its_error(tmp_path):
    work = Notebooks()
    work.replace(3, "self.facts: dict[str, dict[str, Any]] = {}", "pass")
    write_class(tmp_path / "in", {"slip": work.files()})
    minne("grade", "in", "--out", "class", "--students", "*", cwd=tmp_path)
    report = BeautifulSoup((tmp_path / "class/report.html").read_text("utf-8"), "html.parser")
    lecture = report.get_text().partition("For the next lecture")[2].partition("Likely mistakes")[0]
    assert "facts" in lecture and "Not started" not in lecture
