"""This origin can start a kernel, so only its owner gets in, and no student's text runs."""

import http.client

import psutil
import pytest

from minne_grader.page.desk import MAX_UPLOAD
from minne_grader.page.routes import SCREENS
from tests.minne_grader.page.conftest import BASE, number_of

pytestmark = pytest.mark.slow

ROUTES = [*SCREENS, *(f"{name}/upload" for name, screen in SCREENS.items() if screen.takes_files)]


def ask(server, method, route, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
    connection.request(method, f"{BASE}minne/{route}", headers=headers)
    reply = connection.getresponse()
    return reply.status, reply.getheader("Location", ""), reply.read()


def test_every_route_needs_the_login(server):
    xsrf = {"Cookie": "_xsrf=own", "X-XSRFToken": "own"}  # so that only the login is lacking
    for route in ROUTES:
        status, location, _ = ask(server, "GET", route)
        assert status == 403 or (status == 302 and location.startswith(f"{BASE}login")), route
        assert ask(server, "POST", route, **xsrf)[0] == 403, route
    assert ask(server, "GET", "start", Authorization=f"token {server.token}")[0] == 200


def test_it_listens_on_loopback_alone(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert {one.laddr.ip for one in sockets if one.status == "LISTEN"} == {"127.0.0.1"}


def test_a_form_needs_its_secret(teacher, root):
    for route in ("review", "class/upload"):
        reply = teacher.page.request.post(f"{teacher.server.address}minne/{route}", form={"do": 1})
        assert reply.status == 403


def test_a_large_upload_is_refused_before_it_is_sent(server):
    headers = {"Authorization": f"token {server.token}", "Content-Length": str(MAX_UPLOAD + 1)}
    status, _, text = ask(server, "POST", "hand-ins/upload", **headers)
    assert status == 413 and b"at most 500 MB" in text


def test_students_text_stays_text(teacher, root):
    screens = ["review", "students", "return", "mark?question=oral", "file?what=report"]
    for person in (number_of(root, id) for id in ("ada", "bo", "cy")):
        screens += [f"{name}person={person}" for name in ("student?", "mark?", "explain?")]
        screens += [f"file?what=feedback&person={person}", f"oral?key=1&person={person}"]
    shown = 0
    for screen in screens:
        reply = teacher.page.goto(f"{teacher.server.address}minne/{screen}")
        assert "default-src 'none'" in reply.headers["content-security-policy"]
        assert "script-src 'unsafe" not in reply.headers["content-security-policy"]
        assert not teacher.page.locator("img, body script, [href^=javascript]").count(), screen
        shown += "onerror=alert(1)" in teacher.page.locator("body").text_content()
    assert shown >= 6
