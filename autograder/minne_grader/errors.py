"""The ways in which grading stops."""


class UserError(Exception):
    """Bad input from whoever runs the command. Each argument is a line, and they name the fix."""

    def __str__(self) -> str:
        return " ".join(map(str, self.args))


class Busy(UserError):
    """Another run has the class. The same thing can be tried again later."""


class Refused(Exception):
    """One hand-in cannot be graded as it is. The others go on."""


class GraderFault(Exception):
    """The fault is ours, so the hand-in gets no score and the next run tries it again."""
