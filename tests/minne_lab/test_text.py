import base64
import random

import pytest

from minne_grader.engine.planting import notebooks_with, script_with
from minne_lab.notebooks.text import decoded

NOISE = ["#" + "-" * 70, "# →✓ 🧠", '"\x1b[31m"', "# “x” – é", "# coding: latin-1"]


def samples():
    rng = random.Random(1)
    for data in [script_with(), *notebooks_with().values()] * 30:
        lines = data.decode().splitlines()
        lines = lines[rng.randrange(len(lines)) :][: rng.choice([10, 30, 999])] + ["# höst"] * 3
        for noise in rng.sample([*NOISE, base64.b64encode(rng.randbytes(900)).decode()], 2):
            lines.insert(rng.randrange(len(lines)), noise)
        yield "\n".join(lines)


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_noisy_code_is_read_and_written_back_as_it_was(codec):
    for text in samples():
        data = text.encode(codec, "replace")
        found = decoded(data)
        assert found.text == data.decode(codec)
        assert ("\ufeff" * found.has_bom + found.text).encode(found.codec) == data


@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("text", ["Åsa Öberg\n", "é\n", "ö", "", "Müller – “x” €"])
def test_a_short_text_is_read_rightly_and_quietly(text, codec, caplog):
    assert decoded(text.encode(codec)).text == text
    assert caplog.records == []
