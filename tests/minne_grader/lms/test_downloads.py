from datetime import datetime, timezone

import pytest

from minne_grader.errors import UserError
from minne_grader.lms.downloads import recognise
from minne_grader.lms.model import Student

UTC = timezone.utc


def download(*names, texts=None):
    files = dict.fromkeys(names, b"") | {n: t.encode() for n, t in (texts or {}).items()}
    return recognise(list(files), files.__getitem__)


def files_by_id(found):
    return {h.student.id: [sorted(a.files) for a in h.attempts] for h in found.hand_ins}


@pytest.mark.parametrize("wrapper", ["", "lab (1)/[höst] c++/", "submitted/", "dv_123_4567_all/"])
@pytest.mark.parametrize(
    ("name", "kind", "id_", "file"),
    [
        ("samplealva_4101_880231_01_records.ipynb", "Canvas", "4101", "01_records.ipynb"),
        ("samplealva_4101_880231_12_345_x.py", "Canvas", "4101", "12_345_x.py"),
        ("sample_åsa_LATE_4101_880231_a-1.py", "Canvas", "4101", "a-1.py"),
        ("group_1_4101_880231_a.py", "Canvas", "4101", "a.py"),
        ("sample_alva4101_question_7001_880231_a.py", "Canvas", "4101", "a.py"),
        ("sample_åsa_li4101_question_7_880231_01_a.py", "Canvas", "4101", "01_a.py"),
        ("alva_4101_880231_a1_question_2_3_b.py", "Canvas", "4101", "a1_question_2_3_b.py"),
        ("LATE_anon_x7Kq2_880390_a.py", "Canvas", "anon_x7Kq2", "a.py"),
        ("samplealva_4101_text.html", "Canvas", "4101", "text.html"),
        ("samplealva_late_4101_link.html", "Canvas", "4101", "link.html"),
        ("Alva Sample_5501_assignsubmission_file/minne/a.ipynb", "Moodle", "5501", "minne/a.ipynb"),
        ("Alva Sample_5501_assignsubmission_file_/a.py", "Moodle", "5501", "a.py"),
        ("Alva Sample_5501_assignsubmission_file_a.py", "Moodle", "5501", "a.py"),
        ("Participant_5501_assignsubmission_onlinetext/t.html", "Moodle", "5501", "t.html"),
        ("Lab_alva_attempt_2026-03-04-13-05-09_a.py", "Blackboard", "alva", "a.py"),
        ("Lab_alva_attempt_2026-03-04-13-05-09.txt", "Blackboard", "alva", "receipt.txt"),
        ("31007-9042 - Alva Sample - Mar 4, 2026 105 PM/a.py", "Brightspace", "31007", "a.py"),
        ("31007-9042 - Alva - Mar 4, 2026 105 PM - a - b.py", "Brightspace", "31007", "a - b.py"),
    ],
)
def test_each_way_of_naming_a_file(wrapper, name, kind, id_, file):
    found = download(wrapper + name, "grades.csv")
    (hand_in,) = found.hand_ins
    assert (found.kind, hand_in.student.source, hand_in.student.id) == (kind, kind, id_)
    assert [attempt.files for attempt in hand_in.attempts] == [{file: wrapper + name}]
    assert hand_in.attempts[0].flagged_late == ("late_" in name.lower())
    assert [name for name, _ in found.unassigned] == ["grades.csv"]


@pytest.mark.parametrize(
    "names",
    [
        [],
        ["lab_1_2_final.ipynb"],
        ["01_records_2026_03_04.ipynb", "02_words_2026_11_14.ipynb"],
        ["lab_20260304_130509_final.ipynb", "lab_2026_1114_final.ipynb"],
        ["my_lab_backup_2026-03-04-13-05-09_a.ipynb"],
        ["01_records.ipynb", "samplealva_4101_880231_a.ipynb"],
        ["alva/01_records.ipynb", "alva/samplealva_4101_880231_a.ipynb"],
        ["alva/samplealva_4101_880231_a.ipynb", "bo/report.pdf"],
        ["alva/samplealva_4101_880231_a.ipynb", "bo/samplebo_4102_880232_a.ipynb"],
        ["alva/samplealva_4101_880231_a.py", "alva/samplebo_4102_880232_a.py", "cia/a.py"],
        ["alva/Alva Sample_5501_assignsubmission_file/a.py", "bo/a.py"],
        ["submission_1/a.py", "submission_2/a.py"],
        ["alva/minne/a.ipynb", "bo/lab/a.ipynb"],
        ["alva/minne/helper.py", "alva/notebooks/a.ipynb"],
        ["alva/lab/minne/a.ipynb"],
        ["alva/minne/a.ipynb", "alva/minne/timestamp.txt", "bo/a.ipynb"],
        ["submitted/alva/a.ipynb", "submitted/bo/lab/a.ipynb"],
        ["alva/submitted/old/lab/a.ipynb", "bo/a.ipynb"],
    ],
)
def test_plain_input_is_no_download(names):
    assert download(*names) is None


def test_namesakes_stay_apart_and_no_file_is_lost():
    names = ["samplebo_41_801_a.py", "samplebo_41_802_a.py", "samplebo_42_803_a.py"]
    found = download(*names, "lab_1_2_final.ipynb")
    assert [list(h.attempts[0].files.values()) for h in found.hand_ins] == [names[:2], names[2:]]
    assert found.unassigned == (
        ("lab_1_2_final.ipynb", "not named as Canvas names a student's file"),
    )


def test_one_number_under_two_names_is_two_hand_ins():
    found = download("Bo_7_assignsubmission_file/a.py", "Owls_7_assignsubmission_file/a.py")
    assert [(h.student.id, len(h.doubts)) for h in found.hand_ins] == [("7 Bo", 1), ("7 Owls", 1)]


@pytest.mark.parametrize(
    ("name", "word"),
    [
        ("anon_x7Kq2_880390_a.py", "anonymous"),
        ("Standard_assignsubmission_file/a.py", "group"),
        ("Lab_a_sample_attempt_2026-03-04-13-05-09_a.py", "guess"),
        ("Lab_alva_attempt_2026-13-44-13-05-09_a.py", "time"),
        ("31007-9042 - Alva Sample - 44 mars 2026 1305/a.py", "time"),
        ("submission_7001/a.py", "no email"),
    ],
)
def test_what_is_uncertain_is_a_doubt(name, word):
    (doubt,) = download(name).hand_ins[0].doubts
    assert word in doubt


def test_two_downloads_side_by_side_are_refused():
    with pytest.raises(UserError, match="one at a time"):
        download(*(f"week{w}/sample_4{n}_80{n}_a.py" for w in (1, 2) for n in range(3)))


@pytest.mark.parametrize("word", ["attempt", "försök"])
def test_a_blackboard_receipt_settles_the_username(word):
    found = download(
        f"My_Lab_a_sample_{word}_2026-03-05-09-00-00_new.py",
        f"My_Lab_a_sample_{word}_2026-03-04-13-05-09_old.py",
        f"My_Lab_b_sample_{word}_2026-03-04-13-05-09_a.py",
        texts={f"My_Lab_a_sample_{word}_2026-03-04-13-05-09.txt": "Namn: Alva Sample (a_sample)\n"},
    )
    assert files_by_id(found) == {"a_sample": [["old.py"], ["new.py"]], "b_sample": [["a.py"]]}
    assert found.hand_ins[0].student.name == "Alva Sample"
    assert found.hand_ins[0].attempts[0].time == datetime(2026, 3, 4, 13, 5, 9)
    assert not found.unassigned and not any(h.doubts for h in found.hand_ins)


def test_brightspace_attempts_follow_the_clock():
    clocks = ["105 PM", "120 AM", "1205 AM", "1205 PM", "11:20 AM"]
    found = download(*(f"31007-9042 - Alva Sample - Mar 4, 2026 {c}/a.py" for c in clocks))
    times = [f"{attempt.time:%H:%M}" for attempt in found.hand_ins[0].attempts]
    assert times == ["00:05", "01:20", "11:20", "12:05", "13:05"]


def test_brightspace_attempts_follow_the_calendar_in_any_language():
    days = ["02 March 2027 0905", "26 February 2027 1305", "1 mars 2027 2359"]
    (hand_in,) = download(*(f"31007-9042 - Alva Sample - {day}/a.py" for day in days)).hand_ins
    assert [attempt.time.day for attempt in hand_in.attempts] == [26, 1, 2] and not hand_in.doubts


METADATA = """\
submission_7001:
  :submitters:
  - {":name": Alva Sample, ":sid": 00417, ":email": Alva@example.edu}
  - :name: Bo Sample
    :sid:
    :email: bo@example.edu
  :created_at: 2026-03-04 10:05:09.120000000 -08:00
"""


@pytest.mark.parametrize(
    "damage", ["", "submission_7002:\n  :submitters: [{'", "submission_7002: 3"]
)
def test_gradescope_members_survive_damage_elsewhere(damage):
    found = download(
        "export/submission_7001/a.py",
        "export/submission_7002/a.py",
        texts={"export/submission_metadata.yml": METADATA + damage},
    )
    alva, bo, unknown = found.hand_ins
    assert alva.student == Student(
        "alva@example.edu", "Alva Sample", "Gradescope", "Alva@example.edu", "00417"
    )
    assert alva.attempts == bo.attempts
    assert bo.attempts[0].time == datetime(2026, 3, 4, 18, 5, 9, 120000, UTC)
    assert unknown.doubts and not alva.doubts and not found.unassigned


@pytest.mark.parametrize("root", ["", "submitted/", "course/submitted/", "copy/"])
@pytest.mark.parametrize("stamp", ["12:00:00.000000 UTC", "13:00:00 +0100", "13:00:00 CET"])
def test_nbgrader_submissions(root, stamp):
    found = download(
        *(f"{root}{n}" for n in ("alva/minne/a.ipynb", "alva/ps1/p.ipynb", "bo/minne/a.ipynb")),
        texts={
            f"{root}alva/minne/timestamp.txt": f"2026-03-04 {stamp}\n",
            f"{root}bo/minne/timestamp.txt": "yesterday",
        },
    )
    alva, bo = found.hand_ins
    assert files_by_id(found)["alva"] == [["a.ipynb", "timestamp.txt"]]
    assert alva.attempts[0].time == datetime(2026, 3, 4, 12, tzinfo=UTC)
    assert bo.attempts[0].time is None and bo.doubts
    assert [name for name, _ in found.unassigned] == [f"{root}alva/ps1/p.ipynb"]


@pytest.mark.parametrize(
    "names",
    [
        ["alva/minne/a.ipynb"],
        ["submitted/alva/lab/a.ipynb"],
        ["submitted/alva/minne/a.ipynb", "source/minne/a.ipynb", "autograded/bo/minne/a.ipynb"],
    ],
)
def test_nbgrader_without_timestamps(names):
    found = download(*names)
    assert (found.kind, files_by_id(found)) == ("nbgrader", {"alva": [["a.ipynb"]]})
