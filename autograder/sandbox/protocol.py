"""What passes between the grader and the processes that it starts, and how that can end."""

import os
import struct
from pathlib import Path
from typing import Literal, NamedTuple

from autograder.sandbox import limits

NUMBER = struct.Struct("!Q")
"""The length before each message. A new process also sends its user and its id this way."""

EndingKind = Literal["cpu", "wall", "memory", "disk", "processes", "signal", "exit", "protocol"]


class Ended(Exception):
    """The process died, or was killed for passing a limit."""

    def __init__(self, kind: EndingKind) -> None:
        super().__init__(kind)
        self.kind = kind


class SandboxFailure(Exception):
    """The sandbox itself failed. This says nothing about the code that it was given."""


class Plan(NamedTuple):
    """What is the same for all of a worker's processes."""

    program: str
    preload: list[str]
    closed: list[Path]
    folder: Path
    """Holds the scratch folders."""
    owner: int


class Order(NamedTuple):
    """What differs from one process to the next."""

    scratch: str
    memory_bytes: int
    disk_bytes: int = limits.DISK_BYTES
    """With the files that it is given, as is the next."""
    disk_files: int = limits.DISK_FILES
    imports: tuple[str, ...] = ()
    """For a fork server to add to its own."""


def frame(message: bytes) -> bytes:
    return NUMBER.pack(len(message)) + message


class Channel:
    """A process's end of its connection to the grader."""

    def __init__(self, incoming: int, outgoing: int) -> None:
        # File objects keep working whatever the code beside them does to `os` or to `open`.
        self._reader = os.fdopen(incoming, "rb", closefd=False)
        self._writer = os.fdopen(outgoing, "wb", closefd=False)
        self._getpid, self._exit = os.getpid, os._exit
        self._owner = os.getpid()

    def receive(self) -> bytes:
        """Wait for the grader's next message."""
        self._end_stray_fork()
        (length,) = NUMBER.unpack(self._reader.read(NUMBER.size))
        return self._reader.read(length)

    def send(self, message: bytes) -> None:
        self._end_stray_fork()
        self._writer.write(frame(message))
        self._writer.flush()

    def _end_stray_fork(self) -> None:
        """After a bare `os.fork()`, two processes come back here. Only the first may speak."""
        if self._getpid() != self._owner:
            self._exit(0)
