import contextlib
import copy
import json
import tempfile
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from minne_grader import kit
from minne_grader.classroom.edge.copies import Seal, write_copy
from minne_grader.disk import zipped
from minne_grader.engine.grading import grade, grade_attempts, why_no_work
from minne_grader.engine.planting import notebooks_with
from minne_lab.notebooks.documents import TooLarge
from minne_lab.notebooks.work import read_work
from tests.minne_grader.engine.test_code import SCRATCH
from tests.support import RULES, Notebooks

pytestmark = pytest.mark.slow

seeded = settings(
    derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
IMPERFECT = notebooks_with("live-at-expiry", "oldest-wins-ties", "negation-lost")


@cache
def clean_scores():
    return grade(IMPERFECT, RULES).scores


@settings(seeded, max_examples=10, phases=[Phase.generate])
@given(st.randoms(use_true_random=True))
def test_harmless_edits_leave_the_score_and_so_does_the_copy_to_mend(rng):
    work = Notebooks(IMPERFECT)
    for _ in range(rng.randint(0, 40)):
        cells = work.cells(rng.randint(1, 6))
        at = rng.randrange(len(cells))
        scratch = {"cell_type": "code", "source": rng.choice(SCRATCH)}
        cells.insert(at, copy.deepcopy(cells[at]) if rng.random() < 0.5 else scratch)
    if rng.random() < 0.5:
        work.strip_metadata()
    files = {}
    for name, data in work.files().items():
        name = rng.choice(["", "Kopia av ", "a/b/"]) + rng.choice(
            [name, f"{rng.random()}.ipynb.txt"]
        )
        text = data.decode().replace("\n", rng.choice(["\n", "\r\n"]))
        files[name] = text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))
    result, _ = grade_attempts([rng.choice([files, {"a.zip": zipped(files)}])], RULES)
    assert (result.scores, result.doubts) == (clean_scores(), ())
    with tempfile.TemporaryDirectory() as home:
        write_copy(copy_folder := Path(home, "minne"), files, {}, RULES.steps, Seal("", "", "", {}))
        again = grade(kit.files_under(copy_folder), RULES)
    assert (again.scores, again.written) == (result.scores, result.written)


JSON = st.recursive(
    st.none() | st.integers() | st.text() | st.sampled_from(["code", "def answer(", "answer-x"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["cells", "source", "metadata", "id", "cell_type"]), inner
        )
    ),
)
PIECES = [
    "class Memory(Base):",
    "def answer(x):",
    "\n",
    "    ",
    "pass",
    "(",
    "'''",
    "%",
    "!",
    "@",
    "=",
]
CODE = st.lists(
    st.sampled_from([*PIECES, "Memory", "\\", "\0", "\f", "# %% Minne step 1", "lambda: "])
)


@st.composite
def damaged(draw):
    data = bytearray(draw(st.sampled_from([*IMPERFECT.values(), zipped(IMPERFECT)])))
    for _ in range(draw(st.integers(1, 5))):
        at = draw(st.integers(0, len(data) - 1))
        data[at : at + draw(st.integers(0, 40))] = draw(st.binary(min_size=1, max_size=8))
    return bytes(data)


@settings(seeded, max_examples=400)
@given(
    st.sampled_from(["a.ipynb", "a.py", "a.zip", "a"]),
    st.binary()
    | damaged()
    | JSON.map(lambda value: json.dumps({"cells": value}).encode())
    | CODE.map(lambda parts: "".join(parts).encode())
    | st.lists(CODE).map(lambda c: json.dumps({"cells": [{"source": s} for s in c]}).encode()),
)
def test_no_bytes_crash_the_reader(name, data):
    reason = why_no_work({name: data})
    assert reason is None or reason.strip()


def test_deep_nesting_does_not_crash_the_reader():
    deep = ["(" * 9999, "1+" * 99_999 + "1", "-" * 99_999 + "1", "a" + ".b" * 900, "1+" * 900 + "1"]
    for expression in deep:
        cell = {"source": f"def answer(a, b):\n    raise {expression}"}
        with contextlib.suppress(TooLarge):
            work = read_work({"a.ipynb": json.dumps({"cells": [cell, cell]}).encode()})
            assert 2 in work.answers
    assert "cut off" in why_no_work({"a.ipynb": b'{"cells":' + b"[" * 99_999})
