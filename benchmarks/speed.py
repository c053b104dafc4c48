"""Time Minne beside stock nbgrader, on the same notebooks and in one run. Linux only."""

import compileall
import ctypes
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
import psutil

from minne_grader import kit
from minne_grader.classroom.actions.executors import cores
from minne_grader.classroom.opening import open_class
from minne_grader.disk import write_files
from minne_grader.engine.catalogue import MISTAKES
from minne_grader.engine.planting import notebooks_with
from minne_grader.engine.similarity import code_prints
from minne_grader.filling import filled_files
from minne_grader.reports.likeness import closest, parts_in
from minne_grader.sandbox.portable.preparing import runtime
from minne_lab.notebooks.work import read_work
from minne_lab.steps import CORE

PR_SET_CHILD_SUBREAPER = 36
CORE_MISTAKES = [name for name, mistake in MISTAKES.items() if mistake.step in CORE]


@dataclass
class Cost:
    seconds: float = 0
    cpu: float = 0
    memory_mb: float = 0

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.cpu:.1f} s of CPU"


def timed(
    module: str, *arguments: object, cwd: Path, watch_memory: bool = False, **variables: str
) -> Cost:
    command = [sys.executable, "-m", module, *map(str, arguments)]
    environment = os.environ | {"PATH": kit.path_with_scripts()} | variables
    with measuring() as cost, tempfile.TemporaryFile() as log:
        process = psutil.Popen(command, cwd=cwd, env=environment, stdout=log, stderr=log)
        while watch_memory and process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                held = sum(member.memory_info().rss for member in family) / 2**20
                cost.memory_mb = max(cost.memory_mb, held)
            with suppress(psutil.TimeoutExpired):
                process.wait(0.5)
        if process.wait():
            log.seek(0)
            raise subprocess.CalledProcessError(process.returncode, command, log.read())
    return cost


@contextmanager
def measuring() -> Iterator[Cost]:
    def cpu() -> float:
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    cost, used, started = Cost(), cpu(), time.perf_counter()
    yield cost
    cost.seconds, cost.cpu = time.perf_counter() - started, cpu() - used


def hand_in(number: int) -> dict[str, bytes]:
    """Every other one has a mistake. No answer cell equals another's, so no cache can help."""
    mistakes = [CORE_MISTAKES[number // 2 % len(CORE_MISTAKES)]] * (number % 2)
    files = {}
    for name, data in notebooks_with(*mistakes).items():
        notebook = json.loads(data)
        for cell in notebook["cells"]:
            if cell["id"].startswith("answer-"):
                cell["source"] = cell["source"].replace("BEGIN SOLUTION", f"sample {number}")
        files[name] = json.dumps(notebook, indent=1).encode()
    return files


def minne_class(root: Path, size: int) -> Cost:
    for number in range(size):
        write_files(root / f"in-{size}" / f"sample-{number}", hand_in(number))
    arguments = "grade", f"in-{size}", "--out", f"class-{size}", "--require-sandbox"
    cost = timed("minne_grader", *arguments, cwd=root, watch_memory=True)
    assert_rightly_graded(root / f"class-{size}", size)
    return cost


def on_portable(root: Path, size: int) -> Cost:
    runtime()  # it is fetched and prepared once for a machine
    for number in range(size):
        write_files(root / "in-portable" / f"sample-{number}", hand_in(number))
    arguments = "grade", "in-portable", "--out", "portable"
    cost = timed(
        "minne_grader", *arguments, cwd=root, watch_memory=True, MINNE_SANDBOX="no-landlock"
    )
    assert_rightly_graded(root / "portable", size)
    return cost


def assert_rightly_graded(folder: Path, size: int) -> None:
    rows = json.loads((folder / "results.json").read_bytes())["students"]
    full = sum(row["score"] == 100 for row in rows)
    if [row["status"] for row in rows] != ["graded"] * size or full != (size + 1) // 2:
        raise click.ClickException("the class was not graded rightly, so its time means nothing")


def stock_class(root: Path, size: int) -> Cost:
    """An ordinary nbgrader course, in which the notebooks' checks run in kernels."""
    course = root / "stock"
    write_files(course / "source" / "minne", kit.files_under(kit.STARTER) | filled_files())
    timed("nbgrader", "generate_assignment", "minne", cwd=course)
    for number in range(size):
        write_files(course / "submitted" / f"sample-{number}" / "minne", hand_in(number))
    return timed("nbgrader", "autograde", "minne", cwd=course)


def on_dask(root: Path, size: int) -> Cost:
    """The class of `minne_class` once more, on a cluster that is running already."""
    from distributed import LocalCluster

    options: dict[str, Any] = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        arguments = "grade", f"in-{size}", "--out", "dask", "--scheduler", cluster.scheduler_address
        cost = timed("minne_grader", *arguments, cwd=root)
    assert_rightly_graded(root / "dask", size)
    return cost


def comparing(root: Path) -> float:
    """The CPU time of taking everyone's fingerprints, and of comparing them."""
    with open_class(root) as folder:
        results = {one.student.id: one.work.result for one in folder.standings()}
    works = [read_work(hand_in(number)) for number in range(20)]
    started = time.process_time()
    for number in range(len(results)):
        code_prints(works[number % len(works)])
    closest({id: parts_in(result) for id, result in results.items()})
    return time.process_time() - started


def afterwards(root: Path, size: int) -> dict[str, Cost]:
    """What an instructor does with a graded class."""
    rows = [f"#sample-{number},,#" for number in range(size)]
    header = "Username,Minne Points Grade,End-of-Line Indicator"
    write_files(root, {"lms.csv": "\n".join([header, *rows]).encode()})
    commands = {
        "minne review": "review CLASS",
        "one decision, with a new report": "review CLASS sample-1 --total 50",
        "export to a gradebook": "export CLASS --into lms.csv --provisional",
        "export of feedback": "export CLASS --feedback feedback.zip --provisional",
    }
    return {
        name: timed("minne_grader", *line.replace("CLASS", f"class-{size}").split(), cwd=root)
        for name, line in commands.items()
    }


# Run in a checkout's own Python, so that each release grades its own lessons.
ONE_CLASS = """
import ctypes, pathlib, sys, tempfile
from benchmarks import speed
ctypes.CDLL(None).prctl(speed.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
with tempfile.TemporaryDirectory() as root:
    cost = getattr(speed, sys.argv[1])(pathlib.Path(root), int(sys.argv[2]))
print(cost.seconds, cost.cpu)
"""


def beside(other: Path, size: int) -> None:
    """The two take turns, so that a change in the machine's speed meets both."""
    for name, hand_ins in (("minne_class", size), ("on_portable", max(size // 5, 1))):
        costs = {other: Cost(), kit.ROOT: Cost()}
        for root in (other, kit.ROOT, kit.ROOT, other):
            command = [str(root / ".venv/bin/python"), "-c", ONE_CLASS, name, str(hand_ins)]
            seconds, cpu = map(float, subprocess.check_output(command, cwd=root).split()[-2:])
            costs[root].seconds += seconds
            costs[root].cpu += cpu
        theirs, ours = costs.values()
        print(f"{name}, twice {hand_ins} hand-ins: {ours}; the other release: {theirs}")
        print(f"  hand-ins a second: {theirs.seconds / ours.seconds:.2f} times")
        print(f"  hand-ins a CPU second: {theirs.cpu / ours.cpu:.2f} times", flush=True)


@click.command(help=__doc__)
@click.option(
    "--against",
    type=click.Path(exists=True, resolve_path=True, path_type=Path),
    help="Only compare with another release's checkout, which has its own .venv.",
)
@click.option("--size", default=100, help="Hand-ins for Minne.")
@click.option("--sample", default=10, help="Hand-ins for stock nbgrader.")
@click.option("--large", default=1000, help="Hand-ins in the large class; 0 leaves it out.")
def main(against: Path | None, size: int, sample: int, large: int) -> None:
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # count orphans' CPU time too
    # pip has compiled nbgrader, and PYTHONDONTWRITEBYTECODE would keep a checkout uncompiled.
    for package in (kit.PACKAGE, kit.LAB, kit.SOLUTION):
        compileall.compile_dir(package, quiet=1)
    print(f"{cores()} cores, Python {sys.version.split()[0]}")
    if against:
        beside(against, size)
        return
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary)
        ours, stock = minne_class(root, size), stock_class(root, sample)
        print(f"minne grade, {size} hand-ins: {ours}, {ours.memory_mb:.0f} MB")
        print(f"nbgrader autograde, a sample of {sample}: {stock}")
        print(f"  hand-ins a second: {stock.seconds / sample / (ours.seconds / size):.1f} times")
        print(f"  hand-ins a CPU second: {stock.cpu / sample / (ours.cpu / size):.1f} times")

        portable = on_portable(root, few := max(size * 2 // 5, 1))
        print(f"the portable sandbox, {few} hand-ins: {portable}, {portable.memory_mb:.0f} MB")
        print(f"  hand-ins a second: {stock.seconds / sample / (portable.seconds / few):.1f} times")

        again = timed("minne_grader", "grade", f"in-{size}", "--out", f"class-{size}", cwd=root)
        print(f"the same class again: {again}: {again.seconds / ours.seconds:.3f} of the first run")

        own = shutil.copytree(kit.STARTER, root / "own")
        write_files(own, hand_in(0))
        alone = timed("minne_grader", "grade", ".", cwd=own)
        validate = timed("nbgrader", "validate", *filled_files(), cwd=own)
        print(f"one's own folder: {alone}; nbgrader validate: {validate}")
        print(f"  {validate.seconds / alone.seconds:.1f} times as fast")

        cluster = on_dask(root, size).seconds
        print(f"two Dask workers: {cluster:.1f} s: {cluster / ours.seconds:.2f} of the pool's time")

        if large:
            many = minne_class(root, large)
            print(f"minne grade, {large} hand-ins: {many}, {many.memory_mb:.0f} MB")
            print(f"  {many.seconds / ours.seconds:.1f} times the time of {size}")
            report = (root / f"class-{large}" / "report.html").stat().st_size
            print(f"  report.html: {report / 2**20:.1f} MB")
            seconds = comparing(root / f"class-{large}")
            print(
                f"  finding likeness: {seconds:.1f} s of CPU: {seconds / many.cpu:.3f} of the run's"
            )
            costs = afterwards(root, large)
            for name, cost in costs.items():
                ratio = cost.seconds / costs["minne review"].seconds
                print(f"  {name}: {cost}: {ratio:.1f} times minne review")


if __name__ == "__main__":
    main()
