import os
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from distributed import LocalCluster

from tests.support.command import ltgrade
from tests.support.drafts import grade

STUDENTS = ["scratch-sleep", "answer-sleeps", "right", "syntax-error", "unseeded", "answers-in-a-module"]


@pytest.fixture
def cluster(tmp_path):
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path / "dask"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        yield cluster


def test_killing_a_worker_in_mid_batch_changes_no_grade(cluster, hw03, mixed, mixed_class, tmp_path):
    for student in STUDENTS:
        shutil.copytree(mixed_class / student, tmp_path / "class" / student)

    def busy_worker():
        workers = list(cluster.scheduler.workers.values())
        return next((worker for worker in workers if worker.processing), None)

    with ThreadPoolExecutor() as threads:
        options = "--scheduler", cluster.scheduler_address
        running = threads.submit(grade, hw03, tmp_path / "class", tmp_path, *options)
        while not (victim := busy_worker()):
            assert not running.done(), running.result()
            time.sleep(0.02)
        os.kill(victim.pid, signal.SIGKILL)
        graded = running.result()

    assert victim.address not in cluster.scheduler.workers
    for student in STUDENTS:
        assert graded.result(student) == mixed.result(student)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--scheduler", "nonsense://here"], "Cannot connect to the scheduler"),
        (["--scheduler", "nonsense://here", "--no-sandbox"], "never run without the sandbox"),
    ],
)
def test_a_cluster_that_cannot_be_used_is_refused_by_name(hw03, tmp_path, options, message):
    arguments = hw03 / "autograder.zip", hw03 / "solution" / "hw03_hoeffding.ipynb", "--out", tmp_path
    done = ltgrade("grade", *arguments, *options, check=False)
    assert done.returncode == 1
    assert message in done.stderr
