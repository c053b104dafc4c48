"""One request as a screen sees it, and the three ways to answer it."""

import math
import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.views.publishing import Board
from minne_grader.disk import digest, zipped
from minne_grader.errors import UserError
from minne_grader.page.desk import Desk

OUT_OF_DATE = "This form was out of date, so nothing was changed. The page now shows how it stands."


@dataclass(frozen=True)
class File:
    data: bytes
    type: str = "text/html; charset=utf-8"
    name: str = ""  # to save it under; without one it is shown
    status: int = 200
    is_ours: bool = False  # a screen, and not a file that the class holds


@dataclass(frozen=True)
class View:
    template: str
    values: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Redirect:
    url: str


class OutOfDate(UserError):
    pass


class Asking(Exception):
    """The action shows this first, and goes on when the same form comes back confirmed."""

    def __init__(self, view: View) -> None:
        self.view = view


Answer = View | File | Redirect


@dataclass(frozen=True)
class Screen:
    name: str
    show: Callable[["Visit"], Answer]
    actions: Mapping[str, Callable[["Visit"], Answer]] = field(default_factory=dict)
    needs_class: bool = True
    takes_files: bool = False
    waits_its_turn: bool = True


@dataclass
class Visit:
    desk: Desk
    screen: Screen
    base: str
    fields: dict[str, list[str]]
    files: dict[str, list[tuple[str, bytes]]]
    is_post: bool
    user: str
    xsrf: str
    nonce: str
    errors: dict[str, str] = field(default_factory=dict)  # by action
    notices: list[str] = field(default_factory=list)
    to_run: list[str] = field(default_factory=list)  # a command to start afterwards
    folder: ClassFolder = field(init=False)  # where the screen needs a class
    boards: dict[str, Board] = field(default_factory=dict)  # by assignment, and the term

    @property
    def board(self) -> Board:
        return self.boards[self.folder.assignment.name]

    @property
    def class_stamp(self) -> str:
        """Another tab may have opened another class."""
        return digest({}, self.desk.root)

    def text(self, name: str) -> str:
        return (self.fields.get(name) or [""])[-1].replace("\r\n", "\n").strip()

    def number(self, name: str) -> float | None:
        text = self.text(name)
        try:
            number = (
                float(text.removesuffix("%").replace(",", ".").replace("−", "-")) if text else None
            )
        except ValueError:
            number = math.nan
        if number is not None and not math.isfinite(number):
            raise UserError(f'"{text}" is no number.')
        return number

    def moment(self, name: str) -> datetime | None:
        try:
            return datetime.fromisoformat(self.text(name)) if self.text(name) else None
        except ValueError:
            raise UserError("Give a date and a time, such as 2027-03-04 23:59.") from None

    def person(self, name: str = "person") -> int:
        text = self.text(name)
        if not (text.isdecimal() and int(text) in self.folder.facts.people):
            raise UserError("That student is not in the class.")
        return int(text)

    def upload(self, name: str) -> Path | None:
        """It is kept, so that a question or a preview does not ask for it again."""
        chosen = self.files.pop(name, [])
        if len(chosen) > 1:
            chosen = [("files.zip", zipped(dict(chosen)))]
        for file_name, data in chosen:
            token, path = self.desk.new_file(file_name)
            path.write_bytes(data)
            self.fields[f"kept_{name}"] = [token]
        token = self.text(f"kept_{name}")
        return self.desk.file(token) if token else None

    def required_upload(self, name: str) -> Path:
        if (path := self.upload(name)) is None:
            raise UserError("Choose a file first.")
        return path

    def url(self, screen: str, **given: object) -> str:
        """It stays with this visit's assignment, unless it is given another."""
        if hasattr(self, "folder") and self.folder.has_several:
            given = {"a": self.folder.assignment.name} | given
        query = urlencode({name: value for name, value in given.items() if value is not None})
        return f"{self.base}minne/{screen}" + (f"?{query}" if query else "")

    def go(self, screen: str, *notices: str, **given: object) -> Redirect:
        """The notices, and the marks that have changed, are shown there."""
        self.notices += notices
        token = secrets.token_hex(6)
        self.desk.notices[token] = self.notices
        return Redirect(self.url(screen, **given, said=token))

    def require_current(self, stamp: str) -> None:
        if self.text("seen") != stamp:
            raise OutOfDate(OUT_OF_DATE)

    def confirm(
        self, title: str, button: str, changes: Sequence[str], notes: Sequence[str] = ()
    ) -> None:
        """Returns once the instructor has seen just this, and has confirmed it."""
        stamp = digest({}, title, changes, notes)
        if self.text("confirmed") != stamp:
            values = {"title": title, "button": button, "changes": changes, "notes": notes}
            values |= {"stamp": stamp, "is_again": self.text("confirmed")}
            raise Asking(View("confirm.html", values))
