"""What the grader tells the worker: once at its start, and then for each process."""

import struct
from typing import Literal, NamedTuple

import msgspec

Mode = Literal["landlock", "user", "unconfined"]
STARTED = struct.Struct("II")


class Plan(msgspec.Struct, frozen=True):
    program: str
    preload: list[str]
    mode: Mode
    closed: list[bytes]
    folder: str
    """Holds the scratch folders. The worker removes it if the grader dies."""
    owner: int
    requests_fd: int


class Order(msgspec.Struct, frozen=True):
    """Sent with two descriptors: the lease and the channel."""

    scratch: str
    memory_bytes: int


class Started(NamedTuple):
    """A new process's first words, sent with its seccomp listener before it runs anything untrusted."""

    pid: int
    user: int | None
    """The user that it runs as, if not the grader's."""

    def pack(self) -> bytes:
        return STARTED.pack(self.pid, self.user or 0)

    @classmethod
    def unpack(cls, data: bytes) -> "Started":
        pid, user = STARTED.unpack(data)
        return cls(pid, user or None)
