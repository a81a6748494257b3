"""How the grader starts processes: as forks of a warm server, or else as fresh interpreters."""

import contextlib
import os
import pickle
import select
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self

import msgspec
import psutil

from autograder.sandbox import limits, linux, paths, usage
from autograder.sandbox.confinement import Confinement, Unconfined, choose, private
from autograder.sandbox.file_tree import WORKING_FOLDER
from autograder.sandbox.limits import TICK_SECONDS
from autograder.sandbox.process import Link, Process
from autograder.sandbox.protocol import NUMBER, Order, Plan, SandboxFailure
from autograder.sandbox.storage import PrivateStorage, ScratchFolder, Storage

_CHUNK_BYTES = 2**16
_PAGE_BYTES = 2**12
_LOG_BYTES = 2000
_INHERITED = (
    "LD_LIBRARY_PATH",
    "DYLD_LIBRARY_PATH",
    "SYSTEMROOT",
    "PYTHONHOME",
    "OPENBLAS_CORETYPE",
    "OPENBLAS_L2_SIZE",
)


class Worker:
    """A fresh interpreter that has imported `preload` and `program`, and called `program.warm()`.

    Each spawned process runs `program.serve(channel)`. Our own packages are closed to it, so `program`
    must import what it needs of them beforehand. Threads and forks of the owner may all call `spawn`.
    """

    def __init__(
        self, program: str, preload: Iterable[str] = (), closed: Iterable[Path] = (), confined: bool = True
    ) -> None:
        preload = list(preload)
        all_closed = paths.all_closed(closed)
        confinement = choose(all_closed, preload) if confined else Unconfined()
        self.mode = confinement.name
        self.is_private: bool = confinement.is_private
        """Whether each process has its own /tmp, /content and loopback. If not, more is refused to it."""
        self.on_spawn: Callable[[Process], object] = lambda _: None
        self.later_imports: frozenset[str] = frozenset()
        """More modules to import once, ahead of the next fork. They must start no thread."""
        self._server = _server_for(confinement, preload) if hasattr(os, "fork") else None
        folder = self._server.folder if self._server else _new_folder()
        self._plan = Plan(program, preload, all_closed, folder, owner=os.getpid())
        if self._server:
            self._server.instruct(self._plan, confinement)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def spawn(self, files: dict[str, bytes] | None = None, memory_bytes: int = 2**31) -> Process:
        """Start a process in a fresh folder that holds `files`. The first call waits for the warm-up."""
        files = files or {}
        given = sum(len(content) + _PAGE_BYTES for content in files.values())
        room = limits.DISK_BYTES + given, limits.DISK_FILES + len(files)
        order = Order(WORKING_FOLDER, memory_bytes, *room, imports=tuple(sorted(self.later_imports)))
        try:
            return self._start(order, files)
        except (OSError, ValueError) as error:
            summary = f"The sandbox could not start a process: {error}."
            raise self._server.failure(summary) if self._server else SandboxFailure(summary) from error

    def _start(self, order: Order, files: dict[str, bytes]) -> Process:
        link: Link
        storage: Storage
        with contextlib.ExitStack() as on_failure:
            if self._server and self.is_private:
                link = forked = self._server.fork(order)
                on_failure.callback(link.close)
                storage = PrivateStorage(forked.working_folder, files)
            else:
                storage = scratch = ScratchFolder(self._plan.folder, files)
                on_failure.callback(storage.close)
                order = order._replace(scratch=str(scratch.path))
                link = self._server.fork(order) if self._server else _PipeLink(self._plan, order)
            on_failure.pop_all()
        self.on_spawn(process := Process(link, order, storage))
        return process

    def close(self) -> None:
        is_owner = os.getpid() == self._plan.owner
        if self._server:
            self._server.close(stop=is_owner)
        if is_owner:
            paths.remove_scratch(self._plan.folder)


@contextlib.contextmanager
def head_start(preload: Sequence[str], *, confined: bool) -> Iterator[None]:
    """Start importing now, for a `Worker` that the block may make with these first in its `preload`."""
    if hasattr(os, "fork"):
        with contextlib.suppress(OSError, SandboxFailure):  # The worker will say why.
            _started_early.append(_ForkServer((private() if confined else None) or Unconfined(), preload))
    try:
        yield
    finally:
        _dismiss_early_server()


_started_early: list["_ForkServer"] = []


def _server_for(confinement: Confinement, preload: list[str]) -> "_ForkServer":
    if _started_early and _started_early[0].suits(confinement, preload):
        return _started_early.pop()
    _dismiss_early_server()
    return _ForkServer(confinement)


def _dismiss_early_server() -> None:
    if _started_early:
        _started_early.pop().dismiss()


def _new_folder() -> Path:
    try:
        return Path(tempfile.mkdtemp(prefix="ltgrade-")).resolve()
    except OSError as error:
        raise SandboxFailure(f"The sandbox could not make its temporary folder: {error}.") from error


class _ForkServer:
    """The grader's end of server.py."""

    def __init__(self, confinement: Confinement, imports: Sequence[str] = ()) -> None:
        self.folder, self._imports, self._search_path = _new_folder(), list(imports), list(sys.path)
        self._is_private = confinement.is_private
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._requests, theirs = socket.socketpair(type=socket.SOCK_DGRAM)
        # The server never writes to its standard input, so our end becomes readable only if it dies.
        self._lifeline, standard_input = socket.socketpair()
        with theirs, standard_input:
            self._python = _start_python(
                "server",
                self.folder,
                is_private=self._is_private,
                preexec_fn=confinement.before_server if self._is_private else None,
                stdin=standard_input.fileno(),
                stdout=self._log,
                stderr=self._log,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # It must outlive a killed grader, to clear up.
            )
            opening = pickle.dumps((self._imports, theirs.fileno()))
        self._lifeline.sendall(opening)

    def suits(self, confinement: Confinement, preload: list[str]) -> bool:
        """Whether it is just what a server that was started now would become."""
        wanted = confinement.is_private, preload[: len(self._imports)], sys.path
        return (self._is_private, self._imports, self._search_path) == wanted and self._python.poll() is None

    def instruct(self, plan: Plan, confinement: Confinement) -> None:
        self._lifeline.sendall(pickle.dumps((plan, confinement)))

    def dismiss(self) -> None:
        """Instead of instructing it."""
        self._python.kill()
        self.close(stop=True)
        paths.remove_scratch(self.folder)

    def fork(self, order: Order) -> "_SocketLink":
        with contextlib.ExitStack() as held:
            lease, their_lease = map(held.enter_context, socket.socketpair())
            channel, their_channel = map(held.enter_context, socket.socketpair())
            with their_lease, their_channel:
                theirs = [their_lease.fileno(), their_channel.fileno()]
                socket.send_fds(self._requests, [msgspec.json.encode(order)], theirs)
            # Not every kernel closes the descriptors that were on their way to a server that has died.
            if channel.fileno() not in _poll([channel.fileno(), self._lifeline.fileno()], seconds=None):
                raise self.failure()
            return _SocketLink(lease, channel, held, self.failure, is_private=self._is_private)

    def failure(self, summary: str = "The sandbox failed.") -> SandboxFailure:
        size = os.fstat(self._log.fileno()).st_size
        return _failure(summary, os.pread(self._log.fileno(), _LOG_BYTES, max(0, size - _LOG_BYTES)))

    def close(self, *, stop: bool) -> None:
        if stop:
            self._python.terminate()
            self._python.wait()
        self._requests.close()
        self._lifeline.close()
        self._log.close()


class _SocketLink:
    """The `Link` to a fork. The server kills its group when we shut the lease, and reports on the lease."""

    def __init__(
        self,
        lease: socket.socket,
        channel: socket.socket,
        held: contextlib.ExitStack,
        failure: Callable[[], SandboxFailure],
        *,
        is_private: bool,
    ) -> None:
        self._lease, self._channel, self._failure = lease, channel, failure
        self._outbox = bytearray()
        self._is_private = is_private
        user, self._listeners, _, _ = socket.recv_fds(channel, NUMBER.size, 2)
        for listener in self._listeners:
            held.callback(os.close, listener)
        if not user or not (pid := channel.recv(NUMBER.size, socket.MSG_WAITALL)):
            raise failure()
        (self._user,), (self.pid,) = NUMBER.unpack(user), NUMBER.unpack(pid)
        if is_private:
            self.working_folder = self._listeners.pop(0)
        channel.setblocking(False)
        self._held = held.pop_all()

    def write(self, data: bytes) -> None:
        self._outbox += data
        self._flush()

    def read(self) -> bytes:
        with contextlib.suppress(OSError):  # Nothing has come yet, or nothing more will.
            return self._channel.recv(_CHUNK_BYTES)
        return b""

    def wait(self) -> bool:
        lease, channel = self._lease.fileno(), self._channel.fileno()
        ready = _poll([lease, channel], TICK_SECONDS, writing=channel if self._outbox else None)
        self._flush()
        return lease in ready

    def attend(self) -> Iterator[float]:
        if self._user != os.geteuid():
            linux.look_as(self._user)
        if self._listeners:
            from autograder.sandbox.seccomp import Referee

            referee = Referee(self._listeners[0], self.pid, has_own_pids=self._is_private)
        lease = self._lease.fileno()
        while lease not in (ready := _poll([lease, *self._listeners], TICK_SECONDS)):
            before = time.thread_time()
            for listener, event in ready.items():
                if event & select.POLLIN:
                    referee.answer()
                else:
                    self._listeners.remove(listener)
            yield time.thread_time() - before if ready else 0

    def awaits_us(self) -> bool:
        return bool(_poll([self._lease.fileno(), *self._listeners], seconds=0))

    def members(self) -> list[int]:
        return usage.members(self.pid)

    def kill(self) -> None:
        with contextlib.suppress(OSError):
            self._lease.shutdown(socket.SHUT_WR)

    def exit_code(self) -> int:
        if not (report := self._lease.recv(64)):
            raise self._failure()
        return os.waitstatus_to_exitcode(int(report))

    def close(self) -> None:
        self._held.close()

    def _flush(self) -> None:
        with contextlib.suppress(OSError):
            while self._outbox:
                del self._outbox[: self._channel.send(self._outbox)]


class _PipeLink:
    """The `Link` to a fresh interpreter. Windows cannot poll a pipe, so each direction has a thread."""

    def __init__(self, plan: Plan, order: Order) -> None:
        with tempfile.TemporaryFile() as log, contextlib.ExitStack() as held:
            pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
            self._python = held.enter_context(_start_python("child", plan.folder, **pipes))
            held.callback(self._python.kill)
            self._writer = held.enter_context(ThreadPoolExecutor(1))
            self.write(pickle.dumps((plan, order)))
            # On Windows, what we started may be only a virtual environment's launcher.
            if not (pid := self._python.stdout.read(NUMBER.size)):
                log.seek(0)
                raise _failure("The sandbox failed.", log.read())
            (self.pid,) = NUMBER.unpack(pid)
            self._leader = psutil.Process(self.pid)
            self._held = held.pop_all()
        self._chunks: deque[bytes] = deque()
        self._news, self._ended = threading.Event(), threading.Event()
        threading.Thread(target=self._read_to_the_end, daemon=True).start()

    def write(self, data: bytes) -> None:
        self._writer.submit(self._python.stdin.write, data)
        self._writer.submit(self._python.stdin.flush)

    def read(self) -> bytes:
        return self._chunks.popleft() if self._chunks else b""

    def wait(self) -> bool:
        self._news.wait(TICK_SECONDS)
        self._news.clear()
        return self._ended.is_set()

    def attend(self) -> Iterator[float]:
        while not self._ended.wait(TICK_SECONDS):
            yield 0

    def awaits_us(self) -> bool:
        return False

    def members(self) -> list[int]:
        return [process.pid for process in usage.family(self._leader)]

    def kill(self) -> None:
        usage.kill_family(self._leader)

    def exit_code(self) -> int:
        self._ended.wait()
        code: int = self._python.wait()
        return code

    def close(self) -> None:
        with contextlib.suppress(OSError):  # It may have left some of our message unread.
            self._held.close()

    def _read_to_the_end(self) -> None:
        while chunk := self._python.stdout.read1(_CHUNK_BYTES):
            self._chunks.append(chunk)
            self._news.set()
        self._ended.set()
        self._news.set()


def _poll(reading: list[int], seconds: float | None, writing: int | None = None) -> dict[int, int]:
    events = select.poll()
    for descriptor in reading:
        events.register(descriptor, select.POLLIN | (select.POLLOUT if descriptor == writing else 0))
    return dict(events.poll(None if seconds is None else 1000 * seconds))


def _failure(summary: str, log: bytes) -> SandboxFailure:
    return SandboxFailure(f"{summary}\n{log[-_LOG_BYTES:].decode(errors='replace')}".strip())


def _start_python(module: str, home: Path, *, is_private: bool = False, **options: Any) -> Any:
    code = f"import sys; sys.path[:] = sys.argv[1:]; from autograder.sandbox.{module} import main; main()"
    command = [sys.executable, "-P", "-c", code, *(str(Path(entry).absolute()) for entry in sys.path)]
    # Joblib's processes need named semaphores. Without them it can do the same work in one.
    environment = _environment(home) | ({} if is_private else {"JOBLIB_MULTIPROCESSING": "0"})
    return subprocess.Popen(command, cwd=home, env=environment, **options)


def _environment(home: Path) -> dict[str, str]:
    """Nothing of the grader's own but what Python and numpy need to work."""
    return {
        **{name: os.environ[name] for name in _INHERITED if name in os.environ},
        **{f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMEXPR")},
        "VECLIB_MAXIMUM_THREADS": "1",
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "LANG": "C.UTF-8",
        "MPLBACKEND": "agg",
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), "/usr/local/bin", "/usr/bin", "/bin"]),
        "SHELL": shutil.which("bash") or "/bin/sh",
        "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",  # Or macOS aborts a fork that uses its frameworks.
        **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR"), str(home)),
        # For the warm-up only: matplotlib takes seconds to rebuild its list of fonts.
        "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME") or str(paths.home() / ".cache"),
    }
