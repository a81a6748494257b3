"""Messages between the grader and a confined process: each is a length and then that many bytes."""

import os
import struct

HEADER = struct.Struct("!Q")


def frame(message: bytes) -> bytes:
    return HEADER.pack(len(message)) + message


class Channel:
    """The confined process's end."""

    def __init__(self, descriptor: int) -> None:
        # File objects keep working whatever the code beside them does to `os` or to `open`.
        self._reader = os.fdopen(descriptor, "rb", closefd=False)
        self._writer = os.fdopen(descriptor, "wb", closefd=False)
        self._getpid, self._exit = os.getpid, os._exit
        self._owner = os.getpid()

    def receive(self) -> bytes:
        """Wait for the grader's next message."""
        self._end_stray_fork()
        (length,) = HEADER.unpack(self._reader.read(HEADER.size))
        return self._reader.read(length)

    def send(self, message: bytes) -> None:
        self._end_stray_fork()
        self._writer.write(frame(message))
        self._writer.flush()

    def _end_stray_fork(self) -> None:
        """After a bare `os.fork()`, two processes come back here. Only the first may speak."""
        if self._getpid() != self._owner:
            self._exit(0)
