"""Every address of the page, and what its buttons do."""

from minne_grader.page.screens import (
    files,
    hand_ins,
    marking,
    returning,
    review,
    setup,
    start,
    students,
)
from minne_grader.page.visit import Screen

_SCREENS = [
    Screen("", start.home),
    Screen("start", start.show, start.ACTIONS, needs_class=False),
    Screen("class", setup.show, setup.ACTIONS, takes_files=True),
    Screen("hand-ins", hand_ins.show, hand_ins.ACTIONS, takes_files=True),
    Screen(
        "progress",
        hand_ins.progress,
        {"stop": hand_ins.stop},
        needs_class=False,
        waits_its_turn=False,
    ),
    Screen("review", review.show, review.ACTIONS),
    Screen("students", students.everyone),
    Screen("student", students.show, students.ACTIONS, takes_files=True),
    Screen("explain", students.explained),
    Screen("mark", marking.show, marking.ACTIONS, takes_files=True),
    Screen("return", returning.show, returning.ACTIONS, takes_files=True),
    Screen("file", files.of_class),
    Screen("oral", files.oral),
    Screen("download", files.kept, needs_class=False, waits_its_turn=False),
    Screen("page.css", files.style, needs_class=False, waits_its_turn=False),
    Screen("page.js", files.script, needs_class=False, waits_its_turn=False),
]
SCREENS = {screen.name: screen for screen in _SCREENS}
