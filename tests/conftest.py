import contextlib
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import pytest

from tests.support import environment

os.environ["PYTHONPATH"] = os.pathsep.join(
    filter(None, [str(Path(__file__).with_name("absent")), os.environ.get("PYTHONPATH")])
)
sys.modules.setdefault("rfc3987_syntax", None)


def pytest_addoption(parser):
    parser.addoption("--seeds", type=int, default=2, help="seeds to grade each right solution on")
    parser.addoption("--law-runs", type=int, default=2, help="classes to try the laws on")


def pytest_configure(config):
    """The grader and a student's process take turns, which is much quicker on one core."""
    if (worker := os.environ.get("PYTEST_XDIST_WORKER")) and hasattr(os, "sched_setaffinity"):
        cores = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(0, [cores[int(worker.removeprefix("gw")) % len(cores)]])


@pytest.fixture
def page():
    """A page in headless Chromium. CI must have one; elsewhere these tests are skipped without."""
    found = map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))
    program = next(filter(None, found), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        page = browser.new_page(viewport={"width": 1280, "height": 1000})
        page.set_default_timeout(60_000)
        yield page
        browser.close()


@pytest.fixture
def jupyterlab(tmp_path):
    """Starts JupyterLab in a folder, on loopback, and returns its address and token."""
    servers = []

    def start(folder):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        token = secrets.token_hex(8)
        options = f"""--no-browser --allow-root --ip=127.0.0.1 --port={port}
            --expose-app-in-browser --IdentityProvider.token=t{token}
            --LabApp.extension_manager=readonly --LabApp.news_url=None
            --LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"""
        homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
        with (tmp_path / "jupyter.log").open("w") as log:
            servers.append(
                subprocess.Popen(
                    [sys.executable, "-m", "jupyterlab", *options.split()],
                    cwd=folder,
                    env=environment(**{name: str(tmp_path / name) for name in homes}),
                    stdout=log,
                    stderr=log,
                )
            )
        address = f"http://127.0.0.1:{port}"
        for _ in range(600):
            with contextlib.suppress(OSError), urllib.request.urlopen(f"{address}/api"):
                return address, f"t{token}"
            time.sleep(0.2)
        pytest.fail((tmp_path / "jupyter.log").read_text())

    yield start
    for server in servers:
        server.terminate()
        server.wait(60)
