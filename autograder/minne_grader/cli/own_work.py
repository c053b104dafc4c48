"""`minne grade` without a class: one hand-in, and a report in the terminal."""

from pathlib import Path
from typing import TYPE_CHECKING

from minne_grader.cli.group import say
from minne_grader.errors import UserError
from minne_lab.steps import CORE

if TYPE_CHECKING:
    from minne_grader.classroom.actions.grading import Request
    from minne_grader.submissions.source import Source


def grade_own(source: "Source", options: "Request") -> None:
    from minne_grader.classroom.folder import private_checks
    from minne_grader.engine.grading import grade_attempts
    from minne_grader.engine.model import Rules
    from minne_grader.reports.terminal import learner_lines
    from minne_grader.sandbox.launcher import launcher
    from minne_lab.notebooks.handin import to_hand_in
    from minne_lab.notebooks.saved import saved_files
    from minne_lab.notebooks.work import read_work

    if len(hand_ins := source.download.hand_ins) > 1:
        raise UserError(f"{source.path} holds {len(hand_ins)} hand-ins: add --out CLASS_FOLDER.")
    has_checks = options.checks and options.checks != "none"
    checks = private_checks(Path(str(options.checks))) if has_checks else {}
    attempts, steps = [source.files(a) for a in hand_ins[0].attempts[::-1]], CORE
    if (source.path / "minne_lab").is_dir():  # then it is what `hand_in()` would pack
        files = saved_files(source.path)
        work = read_work(files)
        attempts, steps = [to_hand_in(work, files)], (*CORE, *work.begun - {*CORE})
    steps = options.steps or tuple(sorted(steps))
    rules = Rules("own work", steps, private_checks=checks, may_be_unconfined=options.unconfined)
    launcher(options.unconfined)  # it may refuse
    result, _ = grade_attempts(attempts, rules)
    if result.scores is None:
        raise UserError(f"{source.path} was not graded: {result.doubts[0]}.")
    say(*learner_lines(result, rules))
