"""What a first visit to the site costs: the bytes loaded, and the time until a cell has run."""

import gzip
import shutil
import statistics
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import click
import psutil
from playwright.sync_api import Browser, BrowserContext, Page, sync_playwright

from minne_grader import kit
from minne_grader.authoring.website.building import write_site

VISITS = 3
PATIENCE_MS = 240_000


class Host(ThreadingHTTPServer):
    """A plain static host. It is the browser's proxy too, and refuses to reach any other host."""

    request_queue_size = 100

    def __init__(self, folder: Path) -> None:
        super().__init__(("127.0.0.1", 0), partial(Handler, directory=str(folder)))
        self.folder = folder
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.sent: list[Path] = []
        self.refused: list[str] = []

    def new_profile(self, browser: Browser) -> BrowserContext:
        only_here = f"<-loopback>,127.0.0.1:{self.server_port}"
        profile = browser.new_context(proxy={"server": self.address, "bypass": only_here})
        profile.set_default_timeout(PATIENCE_MS)
        return profile


class Handler(SimpleHTTPRequestHandler):
    server: Host

    def parse_request(self) -> bool:
        if (is_sound := super().parse_request()) and not self.path.startswith("/"):
            self.server.refused.append(self.path)
            self.send_error(403)
            return False
        return is_sound

    def copyfile(self, source: Any, outputfile: Any) -> None:
        self.server.sent.append(Path(source.name))
        super().copyfile(source, outputfile)

    def log_message(self, format: str, *args: Any) -> None:
        pass


@contextmanager
def hosting(folder: Path) -> Iterator[Host]:
    with Host(folder) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        try:
            yield host
        finally:
            host.shutdown()


def wait_for_python(page: Page) -> None:
    kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
    page.wait_for_function(f"{kernel}?.status === 'idle'", polling=200)


def browser_cpu() -> float:
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children(recursive=True))


def visit(host: Host, browser: Browser) -> dict[str, float]:
    host.sent.clear()
    page = host.new_profile(browser).new_page()
    started, cpu = time.monotonic(), browser_cpu()
    page.goto(f"{host.address}/jupyter/notebooks/index.html?path=01_records.ipynb")
    cell = page.locator(".jp-CodeCell").first
    cell.wait_for()
    readable = time.monotonic() - started
    wait_for_python(page)
    cell.locator(".cm-content").click()
    page.keyboard.press("Shift+Enter")
    cell.get_by_text("[1]:").first.wait_for()
    return {
        "seconds until the lesson can be read": readable,
        "seconds until its first cell has run": time.monotonic() - started,
        "seconds of the browser's CPU": browser_cpu() - cpu,
        "MB loaded": sum(path.stat().st_size for path in host.sent) / 1e6,
        "MB with gzip": sum(len(gzip.compress(path.read_bytes(), 6)) for path in host.sent) / 1e6,
    }


@click.command(help=__doc__)
@click.option("--against", type=Path, help="Another build of the site, to visit in turn with it.")
def main(against: Path | None) -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        size = write_site(Path(folder), kit.files_under(kit.STARTER))
        print(f"The site is {size / 1e6:.1f} MB. The median of {VISITS} first visits, on loopback:")
        visits: dict[Path, list[dict[str, float]]] = {
            site: [] for site in (Path(folder), against) if site
        }
        for site in [*visits] * VISITS:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            with hosting(site) as host, browser:
                visits[site].append(visit(host, browser))
    for what in visits[Path(folder)][0]:
        ours, *other = (statistics.median(one[what] for one in own) for own in visits.values())
        print(f"{ours:6.1f}  {what}", *(f"({ours / o:.2f} of the other's {o:.1f})" for o in other))


if __name__ == "__main__":
    main()
