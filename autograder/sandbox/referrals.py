"""Decide on the forks, threads and signals that seccomp refers to the grader."""

import contextlib
import ctypes
import errno
import os
import struct

from autograder.sandbox import limits, linux, seccomp, usage

_RECEIVE = 0xC0502100
_SEND = 0xC0182101
_NOTIFICATION = struct.Struct("QIIiIQ6Q")
_RESPONSE = struct.Struct("QqiI")
_CONTINUE = 1
_SIGNAL_CALLS = (seccomp.number("kill"), seccomp.number("tgkill"))


class Referee:
    def __init__(self, listener: int, group: int) -> None:
        self._listener = listener
        self._group = group
        self._room = limits.TASKS - 1

    def answer(self) -> None:
        """Let one waiting call go on, or make it fail. We read only its registers, which it cannot alter."""
        with contextlib.suppress(FileNotFoundError, InterruptedError):  # The caller has gone.
            notification = ctypes.create_string_buffer(_NOTIFICATION.size)
            linux.call("ioctl", self._listener, _RECEIVE, notification)
            identifier, _, _, call, _, _, first_argument, *_ = _NOTIFICATION.unpack(notification.raw)
            if call in _SIGNAL_CALLS:
                error = self._signal_error(ctypes.c_int(first_argument).value)
            else:
                error = self._fork_error()
            response = _RESPONSE.pack(identifier, 0, -error, 0 if error else _CONTINUE)
            linux.call("ioctl", self._listener, _SEND, response)

    def _fork_error(self) -> int:
        if self._room <= 0:
            self._room = limits.TASKS - len(usage.tasks(usage.members(self._group)))
        self._room -= 1
        return errno.EAGAIN if self._room < 0 else 0

    def _signal_error(self, target: int) -> int:
        try:
            inside = target in (0, -self._group) or (target > 0 and os.getpgid(target) == self._group)
        except ProcessLookupError:
            return errno.ESRCH
        return 0 if inside else errno.EPERM
