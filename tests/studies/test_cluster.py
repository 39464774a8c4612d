import os
import threading
import time

import pandas as pd
import psutil
import pytest
from distributed import Client, LocalCluster

from mcl.datasets.downloads import local_copy
from mcl.datasets.sources import PASTURE
from tests.pages import variables


def table1(**parameters):
    return variables("table1", **parameters).runs


def forbid_data_files():
    from mcl.datasets import catalogue

    os.environ.pop("MCL_DATA", None)
    catalogue.GRADED.clear()


@pytest.mark.long
def test_a_cluster_gives_the_local_results_even_if_a_worker_dies():
    pair = "esl-pasture" if local_copy(PASTURE) else "esl-esl"
    changes = {
        "pairs": pair,
        "repeats": 5,
        "train_shares": 0.1,
        "methods": "[batch, likelihood]",
    }
    local = table1(**changes, n_jobs=1)
    options = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "threads_per_worker": 1,
    }
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        client.run(forbid_data_files)
        killed = []

        def kill_a_busy_worker(workers):
            deadline = time.monotonic() + 60
            while not killed and time.monotonic() < deadline:
                for address, pid in workers.items():
                    if not killed and cluster.scheduler.workers[address].processing:
                        killed.append(address)
                        psutil.Process(pid).kill()
                time.sleep(0.01)

        for kill in (False, True):
            if kill:
                threading.Thread(
                    target=kill_a_busy_worker, args=(client.run(os.getpid),)
                ).start()
            remote = table1(**changes, scheduler=cluster.scheduler_address)
            assert cluster.scheduler.n_tasks >= 10 * (1 + kill)
            assert bool(killed) == kill
            pd.testing.assert_frame_equal(remote, local, check_exact=True)
