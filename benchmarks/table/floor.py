"""The least that a fresh sandbox for each submission can cost: its own code, sent in one message.

Nothing is analysed, judged, stored or written, and the start-up is not counted.
"""

import contextlib
import pickle
import sys

import psutil

from autograder.engine.libraries import ALWAYS_PRELOADED, scipy_parts_in
from autograder.engine.settings import Settings
from autograder.engine.shell import reset_streams
from autograder.formats.native import kernel
from autograder.runtime.observe import Request, respond
from autograder.sandbox import Channel, Worker

Job = tuple[list[str], list[Request]]
"""A submission's cells, and the calls that grading made."""

warm = kernel.warm


def serve(channel: Channel) -> None:
    cells, requests = pickle.loads(channel.receive())
    namespace = {"__name__": "__main__"}
    sys.path.insert(0, "")
    reset_streams()
    for cell in cells:
        with contextlib.suppress(Exception):
            exec(cell, namespace)
    for request in requests:
        respond(namespace, request, restores_randomness=False)
    channel.send(b"done")


def floor_seconds(jobs: list[Job], files: dict[str, bytes], libraries: list[str]) -> float:
    """Return the mean CPU time. Call this in a process of its own."""
    code = "\n".join(cell for cells, _ in jobs for cell in cells)
    with Worker(__name__, [*ALWAYS_PRELOADED, *libraries, *sorted(scipy_parts_in(code))]) as worker:

        def run(job: Job) -> None:
            with worker.spawn(files) as process:
                process.send(pickle.dumps(job))
                assert process.receive(Settings.submission_seconds) == b"done"

        def spent() -> float:
            (server,) = psutil.Process().children()
            return sum(psutil.Process().cpu_times()[:2]) + sum(server.cpu_times()[:4])

        run(jobs[0])
        before = spent()
        for job in jobs:
            run(job)
        return (spent() - before) / len(jobs)
