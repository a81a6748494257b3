"""How the grader starts processes: as forks of a warm server, or else as fresh interpreters."""

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Self

from autograder.sandbox import limits, paths
from autograder.sandbox.confinement import Confinement, Unconfined, choose, private
from autograder.sandbox.file_tree import WORKING_FOLDER
from autograder.sandbox.interpreters import new_folder
from autograder.sandbox.pipe_link import PipeLink
from autograder.sandbox.process import Link, Process
from autograder.sandbox.protocol import Order, Plan, SandboxFailure
from autograder.sandbox.socket_link import ForkServer
from autograder.sandbox.storage import PrivateStorage, ScratchFolder, Storage

_PAGE_BYTES = 2**12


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
        folder = self._server.folder if self._server else new_folder()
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
                link = self._server.fork(order) if self._server else PipeLink(self._plan, order)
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
            _started_early.append(ForkServer((private() if confined else None) or Unconfined(), preload))
    try:
        yield
    finally:
        _dismiss_early_server()


_started_early: list[ForkServer] = []


def _server_for(confinement: Confinement, preload: list[str]) -> ForkServer:
    if _started_early and _started_early[0].suits(confinement, preload):
        return _started_early.pop()
    _dismiss_early_server()
    return ForkServer(confinement)


def _dismiss_early_server() -> None:
    if _started_early:
        _started_early.pop().dismiss()
