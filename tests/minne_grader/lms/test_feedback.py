import io
import zipfile
from dataclasses import replace

import nbformat
import pytest

from minne_grader.lms.downloads import recognise
from minne_grader.lms.feedback import Feedback, feedback_zip
from minne_grader.lms.gradebook_formats import read_sheet
from minne_grader.lms.model import Student

PAGE = b"<html><body><p>Well done</p>"


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def feedback(*downloads):
    hand_ins = [recognise(names, lambda name: b"").hand_ins[0] for names in downloads]
    filed_as = [list(attempt.files.values()) for h in hand_ins for attempt in h.attempts]
    return Feedback(hand_ins[0].student, "cia", PAGE, "Well\ndone", filed_as)


@pytest.mark.parametrize(
    ("downloaded", "returned"),
    [
        ("x/Cia Prov_71_assignsubmission_file/a.py", "Cia Prov_71_assignsubmission_file_"),
        ("Participant_71_assignsubmission_file_a.py", "Participant_71_assignsubmission_file_"),
        ("Team 1-Cia P_71_assignsubmission_file_/a.py", "Cia P_71_assignsubmission_file_"),
        ("x/31-90 - Cia - Mar 4, 2027 105 PM/b/a.py", "31-90 - Cia - Mar 4, 2027 105 PM"),
        ("31-90 - Cia - 4 mars 2027 1305 - a.py", "31-90 - Cia - 4 mars 2027 1305"),
    ],
)
def test_moodle_and_brightspace_get_a_folder_with_the_page(downloaded, returned):
    packed = feedback_zip([replace(feedback([downloaded]), is_in_roster=True)])
    assert unzipped(packed.data) == {f"{returned}/minne-feedback.html": PAGE}


def test_canvas_gets_the_name_and_the_type_of_the_latest_upload():
    old, new = ["x/provcia_41_801_a.zip"], ["provcia_LATE_41_902_b.pdf", "provcia_LATE_41_903_a.py"]
    for downloads in ([old, new], [new, old]):
        assert unzipped(feedback_zip([feedback(*downloads)]).data) == {new[1]: b"# Well\n# done\n"}
    files = unzipped(feedback_zip([feedback(old), feedback(["anon_x7_804_links.ipynb"])]).data)
    assert unzipped(files["provcia_41_801_a.zip"]) == {"minne-feedback.html": PAGE}
    notebook = nbformat.reads(files["anon_x7_804_-links.ipynb"], 4)
    nbformat.validate(notebook)
    assert notebook.cells[0].outputs[0].data["text/html"] == "<p>Well done</p>"


@pytest.mark.parametrize(
    ("who", "why"),
    [
        (feedback(["provcia_41_text.html"]), "uploaded assignment file"),
        (feedback(["provcia_41_801_a.pdf"]), "uploaded assignment file"),
        (feedback(["prov_cia41_question_700_801_a.py"]), "uploaded assignment file"),
        (feedback(["Team Red_71_assignsubmission_file/a.py"]), "a group's"),
        (Feedback(Student("41", "provcia", "Canvas"), "cia", PAGE, ""), "grade the download again"),
        (
            Feedback(Student("31", "Cia", "Brightspace"), "cia", PAGE, ""),
            "grade the download again",
        ),
    ],
)
def test_who_cannot_be_reached_is_named(who, why):
    packed = feedback_zip([who])
    assert packed.written == 0 and why in packed.notes[0] and "feedback/cia.html" in packed.notes[0]


def test_a_worksheet_says_whose_a_number_is():
    sheet = read_sheet(b"Identifier,Full name,Grade\nParticipant 71,Cia Prov,\n")[1]
    emailed = Feedback(Student("Cia_Prov"), "cia", PAGE, "")
    packed = feedback_zip([feedback(["Owls_71_assignsubmission_file/a.py"]), emailed], sheet)
    assert list(unzipped(packed.data)) == ["Cia Prov_71_assignsubmission_file_/minne-feedback.html"]
    assert packed.notes[0].startswith("Owls (71) is not in the zip")
    assert unzipped(feedback_zip([emailed]).data) == {"cia.html": PAGE}
