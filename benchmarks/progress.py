"""How long `progress()` takes on a finished course, here and in another checkout.

    python benchmarks/progress.py OTHER_CHECKOUT [--site]

Each has its own .venv, starter and solution. They take turns, and the figures are medians.
"""

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import click
from playwright.sync_api import Browser, sync_playwright
from website import browser_cpu, hosting, wait_for_python

from minne_grader import kit
from minne_grader.authoring.website.building import write_site

FILL = """import sys, pathlib
from minne_grader import kit, filling, disk
disk.write_files(pathlib.Path(sys.argv[1]), kit.files_under(kit.STARTER) | filling.filled_files())
"""
TWICE = """import time
for _ in range(2):
    started = time.process_time()
    from minne_lab import progress
    progress()
    print(time.process_time() - started, file=__import__("sys").stderr)
"""
FINISHED = "100 of 100 points"
SAVE = """([path, content]) =>
    jupyterapp.serviceManager.contents.save(path, {type: "notebook", format: "json", content})"""
RUN = """async () => {
    const { kernel } = jupyterapp.shell.currentWidget.sessionContext.session;
    const running = kernel.requestExecute({code: "import minne_lab; minne_lab.progress()"});
    const said = [];
    running.onIOPub = ({ content }) => said.push(content);
    await running.done;
    return JSON.stringify(said);
}"""


def in_python(folder: Path) -> list[float]:
    done = subprocess.run([sys.executable, "-c", TWICE], cwd=folder, capture_output=True, text=True)
    if FINISHED not in done.stdout:
        raise click.ClickException(done.stdout + done.stderr)
    return [float(line) for line in done.stderr.split()]


def on_the_site(browser: Browser, site: Path, folder: Path) -> list[float]:
    with hosting(site) as host, host.new_profile(browser) as profile:
        page = profile.new_page()
        page.goto(f"{host.address}/jupyter/notebooks/index.html?path=09_window.ipynb")
        wait_for_python(page)
        for path in folder.glob("0[1-6]*.ipynb"):
            page.evaluate(SAVE, [path.name, json.loads(path.read_bytes())])
        seconds = []
        for _ in range(2):
            started = browser_cpu()
            if FINISHED not in (said := page.evaluate(RUN)):
                raise click.ClickException(said)
            seconds.append(browser_cpu() - started)
        return seconds


@click.command(help=__doc__)
@click.argument("other", type=Path)
@click.option("--site", is_flag=True, help="In Chromium, with each starter on today's site.")
@click.option("--turns", default=3)
def main(other: Path, site: bool, turns: int) -> None:
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if site:
            chromium = stack.enter_context(sync_playwright()).chromium
            browser = chromium.launch(executable_path=shutil.which("chromium"))
        runs: list[Callable[[], list[float]]] = []
        for number, checkout in enumerate((kit.ROOT, other)):
            python, folder = checkout / ".venv/bin/python", home / f"course{number}"
            subprocess.run([python, "-Bc", FILL, folder], check=True)
            if site:
                built = home / f"site{number}"
                write_site(built, kit.files_under(checkout / "starter"))
                runs.append(partial(on_the_site, browser, built, folder))
            else:
                subprocess.run([sys.executable, "-m", "compileall", "-q", folder], check=True)
                runs.append(partial(in_python, folder))
        timed = [[run() for run in runs] for _ in range(turns)]
    for call, name in enumerate(("first", "second")):
        ours, theirs = (statistics.median(turn[side][call] for turn in timed) for side in (0, 1))
        ratio = f"{ours / theirs:.2f} of the other's {theirs:.2f} s"
        print(f"The {name} call: {ours:.2f} s of CPU, {ratio}.")


if __name__ == "__main__":
    main()
