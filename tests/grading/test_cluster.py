import os
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import pytest
from distributed import LocalCluster, Status

from autograder.gradebook import Gradebook
from autograder.pages import feedback_files
from autograder.pages.feedback import feedback_page
from autograder.workflows.publishing import publish
from tests.support.command import ltgrade
from tests.support.drafts import grade
from tests.support.web import gradebook, work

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
    with Gradebook.open(tmp_path / "out") as book:
        assert pages_in(book.folder / "feedback") == pages_made_here(book)


def pages_in(folder):
    return {page.name: page.read_bytes() for page in folder.iterdir()}


def pages_made_here(book):
    return {row.page: feedback_page(book, book.manifest, row, False) for row in book.rows()}


def test_pages_are_the_same_from_the_workers_and_none_is_lost_with_them(cluster, tmp_path, monkeypatch):
    book = gradebook(tmp_path / "out", {f"s{number}": work(f"Since $x^{number}$.") for number in range(30)})
    expected, made_here, said = pages_made_here(book), [], []
    save, make = feedback_files.replace_file, feedback_files.page_from
    monkeypatch.setattr(feedback_files, "PAGES_AT_ONCE", 1)
    monkeypatch.setattr(feedback_files, "page_from", lambda *given: made_here.append(1) or make(*given))

    def published(after_the_first=lambda: None):
        once = cache(after_the_first)
        monkeypatch.setattr(feedback_files, "replace_file", lambda *file: (save(*file), once()))
        shutil.rmtree(book.folder / "feedback", ignore_errors=True)
        made_here.clear(), said.clear()
        publish(book, said.append, scheduler=cluster.scheduler_address)
        assert pages_in(book.folder / "feedback") == expected
        return len(made_here), " ".join(said)

    def kill_a_worker():
        victim = max(cluster.scheduler.workers.values(), key=lambda worker: len(worker.processing))
        nanny = next(each for each in cluster.workers.values() if each.worker_address == victim.address)
        nanny.status = Status.closing_gracefully  # So that it starts no other.
        os.kill(victim.pid, signal.SIGKILL)

    assert published(kill_a_worker) == (0, "")
    assert "Class report" in (book.folder / "report.html").read_text()
    with monkeypatch.context() as patch:
        patch.setattr("autograder.engine.cluster.version", lambda name: "0.0")
        count, note = published()
        assert count == 30 and "has ltgrade" in note and "made on this machine" in note
    count, note = published(kill_a_worker)
    assert 0 < count < 30 and "no worker" in note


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
