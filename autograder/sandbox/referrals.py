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


def answer(listener: int, group: int) -> None:
    """Let one waiting call go on, or make it fail. Only its registers are read, which it cannot change."""
    with contextlib.suppress(FileNotFoundError, InterruptedError):  # The caller was killed or interrupted.
        notification = ctypes.create_string_buffer(_NOTIFICATION.size)
        linux.call("ioctl", listener, _RECEIVE, notification)
        identifier, _, _, call, _, _, first_argument, *_ = _NOTIFICATION.unpack(notification.raw)
        if call in _SIGNAL_CALLS:
            error = _refuse_signal(ctypes.c_int(first_argument).value, group)
        else:
            error = errno.EAGAIN if len(usage.tasks(usage.members(group))) >= limits.TASKS else 0
        linux.call("ioctl", listener, _SEND, _RESPONSE.pack(identifier, 0, -error, 0 if error else _CONTINUE))


def _refuse_signal(target: int, group: int) -> int:
    try:
        inside = target in (0, -group) or (target > 0 and os.getpgid(target) == group)
    except ProcessLookupError:
        return errno.ESRCH
    return 0 if inside else errno.EPERM
