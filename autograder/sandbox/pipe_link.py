"""The grader's end of a fresh interpreter, where there is no fork."""

import contextlib
import pickle
import subprocess
import tempfile
import threading
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import psutil

from autograder.sandbox import usage
from autograder.sandbox.interpreters import failure_in, start_python
from autograder.sandbox.limits import TICK_SECONDS
from autograder.sandbox.process import CHUNK_BYTES
from autograder.sandbox.protocol import NUMBER, Order, Plan


class PipeLink:
    """The `Link` to a fresh interpreter. Windows cannot poll a pipe, so each direction has a thread."""

    def __init__(self, plan: Plan, order: Order) -> None:
        with tempfile.TemporaryFile() as log, contextlib.ExitStack() as held:
            pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
            self._python = held.enter_context(start_python("child", plan.folder, **pipes))
            held.callback(self._python.kill)
            self._writer = held.enter_context(ThreadPoolExecutor(1))
            self.write(pickle.dumps((plan, order)))
            # On Windows, what we started may be only a virtual environment's launcher.
            if not (pid := self._python.stdout.read(NUMBER.size)):
                log.seek(0)
                raise failure_in("The sandbox failed.", log.read())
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
        while chunk := self._python.stdout.read1(CHUNK_BYTES):
            self._chunks.append(chunk)
            self._news.set()
        self._ended.set()
        self._news.set()
