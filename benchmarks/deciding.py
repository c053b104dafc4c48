"""Time a large class's commands and screens beside a bare `minne review` of an earlier release.

EARLIER is that release's `minne` command, and FOLDER a class that it has graded. Copies are used.
"""

import json
import os
import secrets
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from urllib.parse import urlencode, urljoin
from urllib.request import HTTPCookieProcessor, build_opener

import click
from bs4 import BeautifulSoup

ROUNDS = 7
TODAY = sys.executable, "-m", "minne_grader"
SCREENS = "class", "hand-ins", "review", "mark", "students", "return"


def run(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True, capture_output=True)


def seconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


class Tab:
    """Gets the page's screens and sends its forms, without drawing them."""

    def __init__(self, address: str) -> None:
        self.address, self.opener = address, build_opener(HTTPCookieProcessor())

    def get(self, screen: str, form: dict[str, str] | None = None) -> bytes:
        data = urlencode(form).encode() if form else None
        with self.opener.open(urljoin(self.address, screen), data) as reply:
            return bytes(reply.read())

    def giving_total(self, total: int) -> Callable[[], bytes]:
        """Sends the form of the first student's screen, and gets the screen that follows."""
        link = BeautifulSoup(self.get("students"), "html.parser").select("tbody a")[0]
        screen = BeautifulSoup(self.get(str(link["href"])), "html.parser")
        form = screen.select("form.inline:has([name=option][value=total])")[0]
        fields = {str(one["name"]): str(one["value"]) for one in form.select("[type=hidden]")}
        return partial(self.get, str(form["action"]), fields | {"value": str(total)})


@contextmanager
def page_of(folder: Path) -> Iterator[Tab]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port, token = probe.getsockname()[1], f"t{secrets.token_hex(8)}"
    command = [*TODAY, "open", str(folder), "--no-browser", "--port", str(port)]
    variables = os.environ | {"JUPYTER_TOKEN": token}
    with subprocess.Popen(command, env=variables, stdout=subprocess.DEVNULL) as server:
        try:
            tab = Tab(f"http://127.0.0.1:{port}/minne/")
            while server.poll() is None:
                with suppress(OSError):
                    tab.get(f"start?token={token}")
                    break
                time.sleep(0.5)
            yield tab
        finally:
            server.terminate()


@click.command(help=__doc__)
@click.argument("earlier")
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
def main(earlier: str, folder: Path) -> None:
    students = json.loads((folder / "results.json").read_bytes())["students"]
    times = defaultdict(list)
    with tempfile.TemporaryDirectory() as temporary:
        old, new = (shutil.copytree(folder, Path(temporary, name)) for name in ("old", "new"))
        migration = seconds(partial(run, *TODAY, "review", new))
        print(f"{len(students)} students; migration: {migration:.1f} s")
        run(earlier, "review", old)
        with page_of(new) as tab:
            for total in range(ROUNDS):
                decide = *TODAY, "review", new, students[-1]["id"], "--total", total
                times["its minne review"].append(seconds(partial(run, earlier, "review", old)))
                times["a decision, by command"].append(seconds(partial(run, *decide)))
                times["a decision, on the page"].append(seconds(tab.giving_total(total)))
                for screen in SCREENS:
                    times[f"the screen {screen}"].append(seconds(partial(tab.get, screen)))
    medians = {name: statistics.median(own) for name, own in times.items()}
    for name, median in medians.items():
        print(f"{name}: {median:.2f} s, {median / medians['its minne review']:.2f} times")


if __name__ == "__main__":
    main()
