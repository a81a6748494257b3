"""The grader's handle on a warm interpreter, from which confined processes are forked."""

import contextlib
import os
import select
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Self

import msgspec

from autograder.sandbox import modes, paths, scratch
from autograder.sandbox.outcomes import SandboxFailure
from autograder.sandbox.plan import Order, Plan
from autograder.sandbox.process import Process

_START = "import sys; sys.path[:] = sys.argv[1:]; from autograder.sandbox.server import main; main()"


class Worker:
    """A fresh interpreter that has imported `preload` and `program`, and called `program.warm()`.

    Each spawned process runs `program.serve(channel)`. Our own packages are closed to it, so `program`
    must import what it needs of them beforehand. Threads and forks of the owner may all call `spawn`.
    """

    def __init__(
        self, program: str, preload: Iterable[str] = (), closed: Iterable[Path] = (), confined: bool = True
    ) -> None:
        preload = list(preload)
        all_closed = [*(path.resolve() for path in closed), *paths.always_closed()]
        self.mode = modes.choose(all_closed, preload, confined=confined)
        self._owner = os.getpid()
        self._folder = Path(tempfile.mkdtemp(prefix="ltgrade-")).resolve()
        if self.mode == "user":
            self._folder.chmod(0o711)
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._requests, theirs = socket.socketpair(type=socket.SOCK_DGRAM)
        plan = Plan(
            program=program,
            preload=preload,
            mode=self.mode,
            closed=list(map(os.fsencode, all_closed)),
            folder=str(self._folder),
            owner=self._owner,
            requests_fd=theirs.fileno(),
        )
        # The worker never writes to its standard input, so our end becomes readable only if it dies.
        self._lifeline, standard_input = socket.socketpair()
        with theirs, standard_input:
            self._server = subprocess.Popen(
                [sys.executable, "-P", "-c", _START, *(str(Path(entry).absolute()) for entry in sys.path)],
                stdin=standard_input.fileno(),
                stdout=self._log,
                stderr=self._log,
                pass_fds=[theirs.fileno()],
                cwd=self._folder,
                env=_environment(self._folder),
                start_new_session=True,  # It must outlive a killed grader, to clear up.
            )
        self._lifeline.sendall(msgspec.json.encode(plan) + b"\n")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def spawn(self, files: dict[str, bytes] | None = None, memory_bytes: int = 2**31) -> Process:
        """Fork a process in a fresh folder that holds `files`. The first call waits for the warm-up."""
        files = files or {}
        with contextlib.ExitStack() as on_failure:
            try:
                order = Order(tempfile.mkdtemp(dir=self._folder), memory_bytes)
                on_failure.callback(scratch.remove, Path(order.scratch))
                scratch.fill(Path(order.scratch), files)
                lease, their_lease = map(on_failure.enter_context, socket.socketpair())
                channel, their_channel = map(on_failure.enter_context, socket.socketpair())
                with their_lease, their_channel:
                    theirs = [their_lease.fileno(), their_channel.fileno()]
                    socket.send_fds(self._requests, [msgspec.json.encode(order)], theirs)
                self._await_fork(channel)
                process = Process(order, files, lease=lease, channel=channel, worker_failure=self._failure)
            except (OSError, ValueError) as error:
                raise self._failure(f"The sandbox could not start a process: {error}.") from error
            on_failure.pop_all()
        return process

    def close(self) -> None:
        if os.getpid() == self._owner:
            self._server.terminate()
            self._server.wait()
            scratch.remove(self._folder)
        self._requests.close()
        self._lifeline.close()
        self._log.close()

    def _await_fork(self, channel: socket.socket) -> None:
        """Not every kernel closes the descriptors that were on their way to a worker that has died."""
        events = select.poll()
        for source in (channel, self._lifeline):
            events.register(source, select.POLLIN)
        if channel.fileno() not in dict(events.poll()):
            raise self._failure()

    def _failure(self, summary: str = "The sandbox failed.") -> SandboxFailure:
        size = os.fstat(self._log.fileno()).st_size
        last_words = os.pread(self._log.fileno(), 2000, max(0, size - 2000)).decode(errors="replace")
        return SandboxFailure(f"{summary}\n{last_words}".strip())


def _environment(home: Path) -> dict[str, str]:
    """Nothing of the grader's own but what Python and numpy need to work."""
    needed = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
    return {
        **{name: os.environ[name] for name in needed if name in os.environ},
        **{f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMEXPR")},
        "VECLIB_MAXIMUM_THREADS": "1",
        "JOBLIB_MULTIPROCESSING": "0",
        "MALLOC_ARENA_MAX": "1",  # Or each thread reserves 64 MiB of the memory limit.
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "LANG": "C.UTF-8",
        "MPLBACKEND": "agg",
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), "/usr/local/bin", "/usr/bin", "/bin"]),
        "SHELL": shutil.which("bash") or "/bin/sh",
        "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",  # Or macOS aborts a fork that uses its frameworks.
        "HOME": str(home),
        "TMPDIR": str(home),
        # For the warm-up only: matplotlib takes seconds to rebuild its list of fonts.
        "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME") or str(paths.home() / ".cache"),
    }
