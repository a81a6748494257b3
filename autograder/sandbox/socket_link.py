"""The grader's end of the fork server, and of each process that it forks."""

import contextlib
import os
import pickle
import select
import socket
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence

import msgspec

from autograder.sandbox import linux, paths, usage
from autograder.sandbox.confinement import Confinement
from autograder.sandbox.interpreters import LOG_BYTES, failure_in, new_folder, start_python
from autograder.sandbox.limits import TICK_SECONDS
from autograder.sandbox.process import CHUNK_BYTES
from autograder.sandbox.protocol import NUMBER, Order, Plan, SandboxFailure


class ForkServer:
    """The grader's end of server.py."""

    def __init__(self, confinement: Confinement, imports: Sequence[str] = ()) -> None:
        self.folder, self._imports, self._search_path = new_folder(), list(imports), list(sys.path)
        self._is_private = confinement.is_private
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._requests, theirs = socket.socketpair(type=socket.SOCK_DGRAM)
        # The server never writes to its standard input, so our end becomes readable only if it dies.
        self._lifeline, standard_input = socket.socketpair()
        with theirs, standard_input:
            self._python = start_python(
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

    def fork(self, order: Order) -> "SocketLink":
        with contextlib.ExitStack() as held:
            lease, their_lease = map(held.enter_context, socket.socketpair())
            channel, their_channel = map(held.enter_context, socket.socketpair())
            with their_lease, their_channel:
                theirs = [their_lease.fileno(), their_channel.fileno()]
                socket.send_fds(self._requests, [msgspec.json.encode(order)], theirs)
            # Not every kernel closes the descriptors that were on their way to a server that has died.
            if channel.fileno() not in _poll([channel.fileno(), self._lifeline.fileno()], seconds=None):
                raise self.failure()
            return SocketLink(lease, channel, held, self.failure, is_private=self._is_private)

    def failure(self, summary: str = "The sandbox failed.") -> SandboxFailure:
        size = os.fstat(self._log.fileno()).st_size
        return failure_in(summary, os.pread(self._log.fileno(), LOG_BYTES, max(0, size - LOG_BYTES)))

    def close(self, *, stop: bool) -> None:
        if stop:
            self._python.terminate()
            self._python.wait()
        self._requests.close()
        self._lifeline.close()
        self._log.close()


class SocketLink:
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
            return self._channel.recv(CHUNK_BYTES)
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


def _poll(reading: list[int], seconds: float | None, writing: int | None = None) -> dict[int, int]:
    events = select.poll()
    for descriptor in reading:
        events.register(descriptor, select.POLLIN | (select.POLLOUT if descriptor == writing else 0))
    return dict(events.poll(None if seconds is None else 1000 * seconds))
