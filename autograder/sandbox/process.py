"""The grader's handle on one process, and the thread that holds it to its limits."""

import sys
import threading
import time
from collections.abc import Iterator
from typing import NoReturn, Protocol, Self

from autograder.sandbox import limits, usage
from autograder.sandbox.limits import TICK_SECONDS
from autograder.sandbox.protocol import NUMBER, Ended, Order, SandboxFailure, frame
from autograder.sandbox.storage import Storage

CHUNK_BYTES = 2**16
"""The most that a `Link` reads at once."""
_IDLE_GRACE_SECONDS = 1
_FIRST_WINDOWS_CRASH_CODE = 0xC0000000


class Link(Protocol):
    """What ties the grader to a process that has started, and to all that it starts in turn."""

    pid: int

    def write(self, data: bytes) -> None:
        """Never blocks, and never fails."""

    def read(self) -> bytes:
        """Return some of what has come, without waiting."""

    def wait(self) -> bool:
        """Wait up to a tick for something to read, and return whether the process has ended."""

    def attend(self) -> Iterator[float]:
        """Until it ends, yield at least once a tick the CPU time that we have just spent on its behalf."""

    def awaits_us(self) -> bool: ...

    def members(self) -> list[int]: ...

    def kill(self) -> None: ...

    def exit_code(self) -> int:
        """Wait until it has gone. Raises `SandboxFailure` if its end was not its own doing or our `kill`."""

    def close(self) -> None: ...


class Process:
    """Made by `Worker.spawn`. Closing it kills all that it started and removes its scratch folder."""

    def __init__(self, link: Link, order: Order, storage: Storage) -> None:
        self.pid = link.pid
        self._link = link
        self._storage = storage
        self._inbox = bytearray()
        self._outcome: Ended | SandboxFailure | None = None
        self._is_cut_off = False
        self._watcher = Watcher(link, order, storage)
        self._cpu_at_start = self._cpu_at_last_message = self._watcher.cpu_seconds()
        self._watcher.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def cpu_used(self) -> float:
        """Seconds of CPU so far, with those of its threads and children."""
        return self._cpu_at_last_message - self._cpu_at_start

    @property
    def is_running(self) -> bool:
        return self._watcher.is_alive()

    @property
    def cpu_so_far(self) -> float:
        """Like `cpu_used`, with what it has computed since its last message."""
        return self._watcher.cpu_seconds() - self._cpu_at_start if self.is_running else self.cpu_used

    @property
    def idle_seconds(self) -> float:
        """Seconds so far in which it slept or was blocked, which includes waiting for our next message."""
        return self._watcher.idle_seconds

    def send(self, message: bytes) -> None:
        """Queue a message. This never blocks; if the process has ended, `receive` says how."""
        if self._outcome is None:
            self._link.write(frame(message))

    def receive(self, cpu_seconds: float) -> bytes:
        """Return the next message, or raise `Ended`.

        The process may use `cpu_seconds` of CPU since its last message, and sit idle for a second
        longer than that. Time that it spends waiting for a core counts as neither.
        """
        try:
            return self._receive(cpu_seconds)
        finally:
            self._storage.vouch()

    def _receive(self, cpu_seconds: float) -> bytes:
        cpu_limit = self._cpu_at_last_message + cpu_seconds
        idle_limit = self._watcher.idle_seconds + cpu_seconds + _IDLE_GRACE_SECONDS
        while True:
            # The clocks are read first, so a message that was sent in time is never missed.
            cpu, idle = self._watcher.cpu_seconds(), self._watcher.idle_seconds
            message = self._next_message()
            if message is not None:
                self._cpu_at_last_message = self._watcher.cpu_seconds()
                return message
            if self._outcome is not None:
                self._cpu_at_last_message = cpu
                raise self._outcome
            if cpu > cpu_limit:
                self._end(Ended("cpu"))
            if idle > idle_limit:
                self._end(Ended("wall"))
            if self._link.wait():
                self._outcome = self._await_end()

    def close(self) -> None:
        self._outcome = self._outcome or self._await_end()
        self._link.close()
        self._storage.close()

    def _next_message(self) -> bytes | None:
        while not self._is_cut_off:
            if len(self._inbox) >= NUMBER.size:
                (length,) = NUMBER.unpack_from(self._inbox)
                if length > limits.MESSAGE_BYTES:
                    self._end(Ended("protocol"))
                if len(self._inbox) >= (end := NUMBER.size + length):
                    message = bytes(self._inbox[NUMBER.size : end])
                    del self._inbox[:end]
                    return message
            if not (chunk := self._link.read()):
                break
            self._inbox += chunk
        return None

    def _end(self, breach: Ended) -> NoReturn:
        """Kill the process for passing a limit, and discard whatever it had still to say."""
        self._cpu_at_last_message = self._watcher.cpu_seconds()
        if self._outcome is None:
            self._await_end()
        self._outcome = breach
        self._is_cut_off = True
        raise breach

    def _await_end(self) -> Ended | SandboxFailure:
        """Kill the whole group, and wait until it is gone."""
        self._link.kill()
        self._watcher.join()
        try:
            code = self._link.exit_code()
        except SandboxFailure as failure:
            return failure
        return self._watcher.verdict or Ended("exit" if 0 <= code < _FIRST_WINDOWS_CRASH_CODE else "signal")


class Watcher(threading.Thread):
    """Keeps the group's clocks, and kills it if it takes too much memory, disk or process table."""

    def __init__(self, link: Link, order: Order, storage: Storage) -> None:
        super().__init__(daemon=True)
        self.verdict: Ended | SandboxFailure | None = None
        self.idle_seconds = 0.0
        """Time in which nothing in the group wanted a core. A busy machine adds nothing to it."""
        self._order = order
        self._link = link
        self._storage = storage
        self._cpu_at_last_tick = 0.0
        self._referee_cpu = 0.0
        self._leader_cpu = 0.0
        self._children_cpu = 0.0
        self._departed_cpu = 0.0
        self._cpu_by_child: dict[int, float] = {}

    def cpu_seconds(self) -> float:
        self._leader_cpu = max(self._leader_cpu, usage.own_cpu_seconds(self._link.pid))
        return self._leader_cpu + self._children_cpu + self._referee_cpu

    def run(self) -> None:
        try:
            self._watch()
        except Ended as breach:
            self.verdict = breach
        except Exception as error:
            self.verdict = SandboxFailure(f"The sandbox could not watch its process: {error!r}")
        finally:
            self._link.kill()

    def _watch(self) -> None:
        last_tick = time.monotonic()
        next_tick = last_tick + TICK_SECONDS
        for spent in self._link.attend():
            self._referee_cpu += spent
            if (now := time.monotonic()) >= next_tick:
                # If this tick is very late, the grader was held up, and one glance says little about the gap.
                self._tick(min(now, next_tick + 3 * TICK_SECONDS) - last_tick)
                # A large group is slow to measure. Leave as long again for answering its forks.
                done = time.monotonic()
                last_tick, next_tick = now, done + max(TICK_SECONDS, done - now)

    def _tick(self, elapsed: float) -> None:
        # A relay of short-lived processes could dodge the CPU clock, so newcomers do not stop the idle one.
        self.idle_seconds += elapsed * self._idleness([self._link.pid, *self._cpu_by_child], elapsed)
        pids = self._link.members()
        self._count_children(pids)
        threads = usage.tasks(pids)
        # Forks past the limit normally just fail. This is for systems where they cannot be made to.
        if max(len(threads), len(pids)) > 2 * limits.TASKS:
            raise Ended("processes")
        in_files = self._storage.measure(self._order, threads)
        if usage.exceeds_memory(pids, self._order.memory_bytes - in_files):
            raise Ended("memory")

    def _idleness(self, pids: list[int], elapsed: float) -> float:
        """Return the share of this tick that counts as idle. Waiting for a core, or for us, does not."""
        if sys.platform != "linux":
            before, self._cpu_at_last_tick = self._cpu_at_last_tick, self.cpu_seconds()
            return float(self._cpu_at_last_tick - before < elapsed / 50)
        if self._link.awaits_us():
            return 0
        states = set(map(usage.state, usage.tasks(pids)))
        return 0 if "R" in states else 0.1 if "D" in states else 1

    def _count_children(self, pids: list[int]) -> None:
        """The kernel forgets children that nobody waits for, and we miss brief ones: take the larger sum."""
        before = self._cpu_by_child
        now = {p: max(usage.own_cpu_seconds(p), before.get(p, 0)) for p in pids if p != self._link.pid}
        self._departed_cpu += sum(seconds for pid, seconds in before.items() if pid not in now)
        finished = max(self._departed_cpu, sum(map(usage.reaped_cpu_seconds, pids)))
        self._children_cpu = max(self._children_cpu, finished + sum(now.values()))
        self._cpu_by_child = now
