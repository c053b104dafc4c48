"""Tell whose rows in the gradebook have changed, without importing nbgrader."""

import sqlite3
from contextlib import closing
from pathlib import Path

from minne_grader import kit
from minne_grader.errors import UserError

SUBMISSIONS = "submitted_assignment s JOIN submitted_notebook n ON n.assignment_id = s.id"
ROWS = f"""
SELECT student_id, group_concat(row) FROM (
    SELECT student_id, printf('%s %s %s %s %s %s %s %s', g.id, timestamp, extension, auto_score,
        late_submission_penalty, manual_score, extra_credit, needs_manual_grade) AS row
    FROM {SUBMISSIONS} JOIN grade g ON g.notebook_id = n.id
    UNION ALL SELECT student_id, c.id || manual_comment
    FROM {SUBMISSIONS} JOIN comment c ON c.notebook_id = n.id WHERE manual_comment IS NOT NULL
    UNION ALL SELECT '', ifnull(duedate, '') FROM assignment WHERE name = '{kit.ASSIGNMENT}'
) GROUP BY student_id
"""


def read(gradebook: Path) -> dict[str, str]:
    """Each student's rows as one text, by key. The due date stands under the empty key."""
    if not gradebook.exists():
        return {}
    try:
        with closing(sqlite3.connect(gradebook)) as database:
            return dict(database.execute(ROWS))
    except sqlite3.Error as error:
        raise unusable(gradebook, error) from None


def unusable(gradebook: Path, error: object) -> UserError:
    return UserError(
        f"Cannot use {gradebook}: {error}. Mend that and run again. If it is damaged, move it "
        "away: Minne makes a new one, with the marks that it saw at its last run."
    )
