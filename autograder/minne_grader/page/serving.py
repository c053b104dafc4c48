"""What every request goes through: open the class, take in what was saved, act, and show."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from minne_grader.classroom.actions.looking import take_in, telling_changes
from minne_grader.classroom.layout import is_class_folder
from minne_grader.classroom.opening import open_class
from minne_grader.classroom.views.publishing import describe, is_published, publish
from minne_grader.errors import Busy, GraderFault, UserError
from minne_grader.page.rendering import render
from minne_grader.page.visit import (
    OUT_OF_DATE,
    Answer,
    Asking,
    File,
    OutOfDate,
    Redirect,
    View,
    Visit,
)

PATIENCE = 3  # seconds to wait for a short command in a terminal


def answer(visit: Visit) -> File | Redirect:
    desk, form = visit.desk, visit.text("once") + visit.text("do")
    if visit.is_post and form in desk.sent:  # a double click, or a reload
        return Redirect(desk.sent[form])
    visit.notices = desk.notices.pop(visit.text("said"), [])
    try:
        response = _in_class(visit) if visit.screen.needs_class else _rendered(visit, _act(visit))
    except Busy:
        for name in list(visit.files):
            visit.upload(name)
        return render(visit, View("busy.html"), status=409 if visit.is_post else 200)
    except (UserError, GraderFault, OSError) as error:
        return render(visit, View("trouble.html", {"message": words_for(error)}), status=400)
    if visit.is_post and visit.text("once") and isinstance(response, Redirect):
        desk.sent[form] = response.url
    return response


def words_for(error: Exception) -> str:
    if isinstance(error, OSError):
        where = f"{error.filename}: " if error.filename else ""
        return f"{where}{error.strerror or error}. Mend that and try again; nothing is lost."
    return "\n".join(map(str, error.args))


def _in_class(visit: Visit) -> File | Redirect:
    desk = visit.desk
    if desk.is_grading:
        raise Busy
    if desk.root is None or not is_class_folder(desk.root):
        return Redirect(visit.url("start"))
    with _opened(visit):
        folder, wanted = visit.folder, visit.text("a")
        is_known = wanted in ("term", *(assignment.name for assignment in folder.plan))
        folder.select(wanted if is_known else folder.latest_in_use)
        take_in(folder)
        if not is_published(folder):
            publish(folder)
        _gather_news(visit)
        if not visit.is_post:
            visit.boards = describe(folder)
        result = _act(visit)
        _gather_news(visit)
        if isinstance(result, View) and not visit.boards:
            visit.boards = describe(folder)
        response, since = _rendered(visit, result), folder.ledger.next_id - 1
    if visit.to_run:
        desk.start_job(visit.to_run, since)
    return response


@contextmanager
def _opened(visit: Visit) -> Iterator[None]:
    assert visit.desk.root
    deadline = time.monotonic() + PATIENCE
    with ExitStack() as stack:
        while not hasattr(visit, "folder"):
            try:
                visit.folder = stack.enter_context(open_class(visit.desk.root))
            except Busy:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.2)
        yield


def _gather_news(visit: Visit) -> None:
    with telling_changes(visit.folder, with_first=False) as changes:
        news = [*visit.folder.news, *changes]
        visit.notices += [line for line in dict.fromkeys(news) if line not in visit.notices]
    visit.folder.news.clear()


def _act(visit: Visit) -> Answer:
    """An action that fails shows its screen again, with the cause beside its form."""
    if not visit.is_post:
        return visit.screen.show(visit)
    name = visit.text("do")
    try:
        is_this_class = not visit.screen.needs_class or visit.text("class") == visit.class_stamp
        if name not in visit.screen.actions or not is_this_class:
            raise OutOfDate(OUT_OF_DATE)
        return visit.screen.actions[name](visit)
    except Asking as question:
        return question.view
    except Busy:
        raise
    except (UserError, GraderFault, OSError) as error:
        cause = visit.desk.without_shelf(words_for(error))
        visit.errors["page" if isinstance(error, OutOfDate) else name] = cause
    if visit.screen.needs_class:
        visit.boards = describe(visit.folder)
    return visit.screen.show(visit)


def _rendered(visit: Visit, result: Answer) -> File | Redirect:
    if isinstance(result, View):
        return render(visit, result, status=400 if visit.errors else 200)
    return result
