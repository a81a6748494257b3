"""The worker's main loop: fork on request, and kill each process group when its lease closes."""

import contextlib
import fcntl
import gc
import importlib
import os
import resource
import select
import signal
import socket
import sys
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from autograder.sandbox import linux, other_user, scratch
from autograder.sandbox.child import Launcher
from autograder.sandbox.plan import Order, Plan

_OWNER_CHECK_MILLISECONDS = 100


@dataclass
class _Group:
    lease: socket.socket
    held: list[socket.socket] = field(default_factory=list)
    """Kept open for as long as the group lives."""
    doomed: bool = False
    status: int | None = None
    """The wait status of its first process."""


class _Server:
    def __init__(self, plan: Plan, launcher: Launcher) -> None:
        self._plan = plan
        self._launcher = launcher
        self._requests = socket.socket(fileno=plan.requests_fd)
        self._groups: dict[int, _Group] = {}
        self._stopping = False
        self._adopts_orphans = sys.platform == "linux" and linux.adopt_orphans()
        self._signals, self._signal_writer = socket.socketpair()
        self._signal_writer.setblocking(False)
        signal.set_wakeup_fd(self._signal_writer.fileno(), warn_on_full_buffer=False)
        for number in (signal.SIGCHLD, signal.SIGTERM):
            signal.signal(number, lambda *_: None)

    def run(self) -> None:
        while self._groups or not self._stopping:
            ready = self._wait()
            if self._signals.fileno() in ready and signal.SIGTERM in self._signals.recv(4096):
                self._stopping = True
            if os.getppid() != self._plan.owner:
                self._stopping = True
            self._reap()
            for pid, group in list(self._groups.items()):
                if self._stopping or group.lease.fileno() in ready or group.status is not None:
                    group.doomed = True
                if group.doomed:
                    self._kill(pid, group)
            if self._requests.fileno() in ready and not self._stopping:
                self._fork()

    def _wait(self) -> set[int]:
        events = select.poll()
        leases = [group.lease for group in self._groups.values() if not group.doomed]
        for source in (self._signals, self._requests, *leases):
            events.register(source, select.POLLIN)
        return {descriptor for descriptor, _ in events.poll(_OWNER_CHECK_MILLISECONDS)}

    def _fork(self) -> None:
        request, (lease, channel), _, _ = socket.recv_fds(self._requests, 2**14, 2)
        order = msgspec.json.decode(request, type=Order)
        # Holding the channel too means that the grader hears of the end from us, with its cause.
        group = _Group(socket.socket(fileno=lease), [socket.socket(fileno=channel)])
        user = None
        try:
            if self._plan.mode == "user":
                user, claim = other_user.reserve()
                group.held.append(claim)
            pid = os.fork()
        except OSError as error:
            print(f"It could not fork: {error}", file=sys.stderr, flush=True)
            self._release(group)
            return
        if pid == 0:
            self._launcher.run(order, channel, user)
        self._groups[pid] = group
        if sys.platform == "linux":
            group.held += _dead_mans_switch(pid)

    def _reap(self) -> None:
        with contextlib.suppress(ChildProcessError):
            while (reaped := os.waitpid(-1, os.WNOHANG))[0]:
                if group := self._groups.get(reaped[0]):
                    group.status = reaped[1]

    def _kill(self, pid: int, group: _Group) -> None:
        try:
            os.killpg(pid, signal.SIGKILL)
            # Orphans that are not ours to reap may stay in the group as zombies for ever.
            gone = not self._adopts_orphans
        except (ProcessLookupError, PermissionError):  # macOS gives the second when only zombies are left.
            gone = True
        if group.status is None:
            os.kill(pid, signal.SIGKILL)  # It may not have made its group yet.
        elif gone:
            # If the worker is stopping, the death is our doing and must not be blamed on the process.
            if not self._stopping:
                with contextlib.suppress(OSError):
                    group.lease.send(b"%d" % group.status)
            self._release(self._groups.pop(pid))

    @staticmethod
    def _release(group: _Group) -> None:
        for held in (group.lease, *group.held):
            held.close()


def _dead_mans_switch(group: int) -> list[socket.socket]:
    """Return sockets whose closing makes the kernel kill the group, as it will if the worker is killed."""
    ends = list(socket.socketpair())
    for end in ends:
        with contextlib.suppress(OSError):  # The group may have gone already.
            fcntl.fcntl(end, fcntl.F_SETOWN, -group)
            fcntl.fcntl(end, fcntl.F_SETSIG, signal.SIGKILL)
            fcntl.fcntl(end, fcntl.F_SETFL, os.O_ASYNC)
    return ends


def main() -> None:
    plan = msgspec.json.decode(sys.stdin.buffer.readline(), type=Plan)
    del sys.argv[1:]
    with contextlib.suppress(ValueError, OSError):  # Each live process holds several descriptors here.
        _, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (ceiling, ceiling))
    try:
        gc.disable()  # Imports make little garbage, and looking for it slows them.
        for module in plan.preload:
            importlib.import_module(module)
        program = importlib.import_module(plan.program)
        program.warm()
        launcher = Launcher(plan, program.serve)
        gc.freeze()  # A collection in a fork would otherwise copy every page that holds an object.
        gc.enable()
        _Server(plan, launcher).run()
    finally:
        if os.getppid() != plan.owner:
            scratch.remove(Path(plan.folder))
    os._exit(0)  # Tearing the libraries down would keep the grader waiting.
