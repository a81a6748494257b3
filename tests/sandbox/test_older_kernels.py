"""The guards do not lean on the newest kernel. Each program here hides a feature from the worker."""

import os

import pytest

from autograder.sandbox import Worker

FIRST_LANDLOCK = "import py_landlock; py_landlock.get_abi_version = lambda: 1"
LISTENER_TAKEN = """
import pyseccomp
runtime = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
runtime.add_rule(pyseccomp.NOTIFY, "acct")
runtime.load()
"""


@pytest.fixture
def ask_on(tmp_path, monkeypatch):
    def ask(kernel, *attempts):
        (tmp_path / "older.py").write_text(f"from tests.sandbox.evaluator import *\n{kernel}")
        monkeypatch.syspath_prepend(tmp_path)
        with Worker("older") as worker, worker.spawn() as process:
            for attempt in attempts:
                process.send(attempt.encode())
            return [process.receive(10).decode().partition(":")[0] for _ in attempts]

    return ask


def test_the_first_landlock_cannot_guard_truncation_or_signals_so_seccomp_does(ask_on, tmp_path):
    victim = tmp_path / "victim"
    victim.write_text("unchanged")
    attempts = [
        f"os.truncate('{victim}', 0)",
        f"os.open('{victim}', os.O_ACCMODE | os.O_TRUNC)",
        f"os.kill({os.getpid()}, 0)",
        "Path('mine').write_text('hi')",
    ]
    assert ask_on(FIRST_LANDLOCK, *attempts) == ["PermissionError", "OSError", "PermissionError", "2"]
    assert victim.read_text() == "unchanged"


def test_where_forks_cannot_be_referred_to_the_grader_they_fail_and_threads_work(ask_on):
    attempts = ["subprocess.run('true')", f"os.kill({os.getpid()}, 0)", "threading.Thread().start()"]
    assert ask_on(LISTENER_TAKEN, *attempts) == ["BlockingIOError", "PermissionError", "None"]
