import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from distributed import Client, LocalCluster

from minne_grader.engine.planting import notebooks_with
from tests.support import minne, results, results_stored, write_class

pytestmark = pytest.mark.slow


def test_a_cluster_gives_equal_scores_when_a_worker_dies(tmp_path):
    mistakes = [(), ("never-expires",), ("older-fact-wins",), ("no-vet-inte",), ("k-is-ignored",)]
    students = {f"s{n}": notebooks_with(*mistakes[n % 5]) for n in range(10)}
    hand_ins, folder = write_class(tmp_path / "in", students), tmp_path / "class"
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 2}
    with (
        LocalCluster(n_workers=2, local_directory=str(tmp_path), **options) as cluster,
        Client(cluster) as client,
        ThreadPoolExecutor() as background,
    ):
        command = "grade", hand_ins, "--out", folder, "--scheduler", cluster.scheduler_address
        running = background.submit(minne, *command)
        while not results_stored(folder):
            assert not running.done(), running.result()
            time.sleep(0.02)
        busy = next(address for address, tasks in client.processing().items() if tasks)
        (victim,) = (nanny for nanny in cluster.workers.values() if nanny.worker_address == busy)
        psutil.Process(victim.pid).kill()
        running.result()
    on_cluster = results(folder)
    assert "0 were unchanged" in minne("grade", folder, "--again")
    assert results(folder) == on_cluster
    assert [row["status"] for row in on_cluster.values()] == ["graded"] * 10
    assert len({row["score"] for row in on_cluster.values()}) >= 4


def test_losing_the_scheduler_is_said_plainly_and_the_next_run_finishes(tmp_path):
    students = {f"s{n}": notebooks_with() for n in range(8)}
    hand_ins, folder = write_class(tmp_path / "in", students), tmp_path / "class"
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with ThreadPoolExecutor() as background:
        with LocalCluster(n_workers=1, local_directory=str(tmp_path), **options) as cluster:
            command = "grade", hand_ins, "--out", folder, "--scheduler", cluster.scheduler_address
            running = background.submit(minne, *command, code=1)
            while not results_stored(folder):
                assert not running.done(), running.result()
                time.sleep(0.02)
        assert "The Dask scheduler was lost" in running.result()
    minne("grade", folder)
    assert [row["score"] for row in results(folder).values()] == [100] * 8
