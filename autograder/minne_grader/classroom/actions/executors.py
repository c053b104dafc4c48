"""Where hand-ins are graded: in this process, in local workers, or on a Dask cluster."""

import logging
import multiprocessing
import multiprocessing.util
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any

from minne_grader.classroom.garbage import collect_seldom
from minne_grader.errors import UserError
from minne_grader.sandbox.launcher import close_launchers

LOST_CLUSTER = "The Dask scheduler was lost. What was graded is kept: run the command again."


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def open_executor(workers: int, scheduler: str | None) -> Iterator[tuple[Executor, int]]:
    """An executor, and how many jobs it runs at once."""
    if scheduler:
        with _dask(scheduler) as pair:
            yield pair
        return
    # Spawned workers do not inherit the class folder's lock.
    context = multiprocessing.get_context("spawn")
    pool = (
        ProcessPoolExecutor(workers, context, _start_worker, (context.Value("i"), workers))
        if workers > 1
        else ThreadPoolExecutor(1)
    )
    try:
        yield pool, workers
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(started: Any, workers: int) -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # A worker and its student process take turns, which is much quicker on one core.
    if hasattr(os, "sched_setaffinity") and workers % cores() == 0:
        with started.get_lock():
            started.value += 1
            os.sched_setaffinity(0, [sorted(os.sched_getaffinity(0))[started.value % cores()]])
        with suppress(OSError):  # neither interrupts the other before it has finished its turn
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    collect_seldom()
    threading.Thread(target=end_with_parent, daemon=True).start()
    multiprocessing.util.Finalize(None, close_launchers, exitpriority=0)  # workers skip atexit


@contextmanager
def _dask(address: str) -> Iterator[tuple[Executor, int]]:
    try:
        from distributed import Client
    except ImportError:
        raise UserError('--scheduler needs Dask. In the kit, run: pip install ".[dask]"') from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # it logs tracebacks, and goes on
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError):
        raise UserError(f"No Dask scheduler answers at {address}.") from None
    with client:
        if not (threads := sum(client.nthreads().values())):
            raise UserError(f"The Dask scheduler at {address} has no workers.")
        try:
            yield client.get_executor(pure=False), threads
        except Exception:
            if client.status == "running":
                raise
            raise UserError(LOST_CLUSTER) from None
