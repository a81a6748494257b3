"""The fork server: fork and confine on request, and kill each process group when its lease closes."""

import contextlib
import fcntl
import os
import pickle
import resource
import select
import signal
import socket
import sys
from dataclasses import dataclass
from pathlib import Path

import msgspec

from autograder.sandbox import child, limits, linux, paths
from autograder.sandbox.confinement import Confinement
from autograder.sandbox.limits import CHANNEL_FD
from autograder.sandbox.protocol import NUMBER, Order, Plan

_OWNER_CHECK_MILLISECONDS = 100
_ORPHAN_CHECK_MILLISECONDS = 2


@dataclass
class _ProcessGroup:
    lease: socket.socket
    held: contextlib.ExitStack
    """Kept open for as long as the group lives."""
    doomed: bool = False
    status: int | None = None
    """The wait status of its first process."""


class _Launcher:
    """Made once in the server, so that a fork only has to switch on what is already prepared."""

    def __init__(self, plan: Plan, confinement: Confinement, requests_fd: int) -> None:
        self._serve = child.warm_up(plan)
        self._confinement = confinement
        # The libraries and the program may go on using what they opened while warming up.
        self._kept_descriptors = _open_descriptors() - {requests_fd} | {CHANNEL_FD}
        confinement.prepare(plan)

    def fork(self, order: Order, channel: socket.socket, held: contextlib.ExitStack) -> int:
        child.preload_later(order.imports)
        self._confinement.reserve(held)
        if pid := os.fork():
            return pid
        child.run(self._serve, order, CHANNEL_FD, CHANNEL_FD, confine=lambda: self._confine(order, channel))

    def _confine(self, order: Order, channel: socket.socket) -> int:
        pid = int(os.readlink("/proc/self")) if self._confinement.is_private else os.getpid()  # noqa: PTH115
        os.setsid()
        signal.set_wakeup_fd(-1)
        for number in (signal.SIGCHLD, signal.SIGTERM):
            signal.signal(number, signal.SIG_DFL)
        for_the_grader = self._confinement.enter(order)
        socket.send_fds(channel, [NUMBER.pack(os.geteuid())], for_the_grader)
        os.dup2(channel.fileno(), CHANNEL_FD)
        os.set_inheritable(CHANNEL_FD, False)
        for descriptor in _open_descriptors() - self._kept_descriptors:
            os.close(descriptor)
        limits.impose("RLIMIT_CORE", 0)
        limits.impose("RLIMIT_FSIZE", limits.FILE_BYTES)
        limits.impose("RLIMIT_NOFILE", limits.OPEN_FILES)
        self._confinement.seal()
        # If Python's own library were unreadable, every import would fail and look like the student's fault.
        os.close(os.open(os.__file__, os.O_RDONLY))
        return pid


class _ForkLoop:
    def __init__(self, owner: int, launcher: _Launcher, requests_fd: int) -> None:
        self._owner = owner
        self._launcher = launcher
        self._requests = socket.socket(fileno=requests_fd)
        self._groups: dict[int, _ProcessGroup] = {}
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
            if os.getppid() != self._owner:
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
        # No signal tells us when orphans that are not ours to reap have gone.
        awaits_orphans = any(group.status is not None for group in self._groups.values())
        milliseconds = _ORPHAN_CHECK_MILLISECONDS if awaits_orphans else _OWNER_CHECK_MILLISECONDS
        return {descriptor for descriptor, _ in events.poll(milliseconds)}

    def _fork(self) -> None:
        request, descriptors, _, _ = socket.recv_fds(self._requests, 2**14, 2)
        held = contextlib.ExitStack()
        # Holding the channel too means that the grader hears of the end from us, with its cause.
        lease, channel = (held.enter_context(socket.socket(fileno=each)) for each in descriptors)
        try:
            pid = self._launcher.fork(msgspec.json.decode(request, type=Order), channel, held)
        except OSError as error:
            print(f"It could not fork: {error}", file=sys.stderr, flush=True)
            held.close()
            return
        self._groups[pid] = _ProcessGroup(lease, held)
        if sys.platform == "linux":
            _kill_on_closing(pid, held)

    def _reap(self) -> None:
        with contextlib.suppress(ChildProcessError):
            while (reaped := os.waitpid(-1, os.WNOHANG))[0]:
                if group := self._groups.get(reaped[0]):
                    group.status = reaped[1]

    def _kill(self, pid: int, group: _ProcessGroup) -> None:
        try:
            os.killpg(pid, signal.SIGKILL)
            # Orphans that are not ours to reap may stay in the group as zombies for ever.
            gone = not self._adopts_orphans
        except (ProcessLookupError, PermissionError):  # macOS gives the second when only zombies are left.
            gone = True
        if group.status is None:
            os.kill(pid, signal.SIGKILL)  # It may not have made its group yet.
        elif gone:
            # If the server is stopping, the death is our doing and must not be blamed on the process.
            if not self._stopping:
                with contextlib.suppress(OSError):
                    group.lease.send(b"%d" % group.status)
            self._groups.pop(pid).held.close()


def _kill_on_closing(group: int, held: contextlib.ExitStack) -> None:
    """Hold sockets whose closing makes the kernel kill the group, as it will if the server is killed."""
    for end in map(held.enter_context, socket.socketpair()):
        with contextlib.suppress(OSError):  # The group may have gone already.
            fcntl.fcntl(end, fcntl.F_SETOWN, -group)
            fcntl.fcntl(end, fcntl.F_SETSIG, signal.SIGKILL)
            fcntl.fcntl(end, fcntl.F_SETFL, os.O_ASYNC)


def _open_descriptors() -> set[int]:
    listed = os.listdir("/dev/fd")  # noqa: PTH208
    # One of them was the listing's own.
    return {int(name) for name in listed if os.access(f"/dev/fd/{name}", os.F_OK)}


def main() -> None:
    imports, requests_fd = pickle.load(sys.stdin.buffer)
    child.preload(imports)
    try:
        plan, confinement = pickle.load(sys.stdin.buffer)
    except EOFError:  # The grader was killed before it needed us.
        paths.remove_scratch(Path.cwd())
        os._exit(0)
    with contextlib.suppress(ValueError, OSError):  # Each live process holds several descriptors here.
        _, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (ceiling, ceiling))
    try:
        _ForkLoop(plan.owner, _Launcher(plan, confinement, requests_fd), requests_fd).run()
    finally:
        if os.getppid() != plan.owner:
            paths.remove_scratch(plan.folder)
    os._exit(0)  # Tearing the libraries down would keep the grader waiting.
