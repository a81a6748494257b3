"""What a new process does between the fork and its program."""

import contextlib
import os
import resource
import signal
import socket
import sys
import tempfile
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

import psutil

from autograder.sandbox import allowances, limits, linux, other_user, paths
from autograder.sandbox.channel import Channel
from autograder.sandbox.limits import CHANNEL_FD
from autograder.sandbox.plan import Order, Plan, Started


class Launcher:
    """Made once in the worker, so that a new process only has to switch on what is already prepared."""

    def __init__(self, plan: Plan, serve: Callable[[Channel], None]) -> None:
        self._mode = plan.mode
        self._serve = serve
        # The libraries and the program may go on using what they opened while warming up.
        self._kept_descriptors = _open_descriptors() - {plan.requests_fd} | {CHANNEL_FD}
        if plan.mode != "unconfined":
            from autograder.sandbox import landlock, seccomp

            self._allow_list = seccomp.allow_list(
                own_user=plan.mode == "user", truncation_guarded=landlock.version() not in (1, 2)
            )
            allowances.share_semaphores_in_memory()
        if plan.mode == "landlock":
            closed = [Path(os.fsdecode(path)) for path in plan.closed]
            roots = paths.readable_roots(plan.preload)
            self._file_rules = landlock.FileRules(roots, closed, Path(plan.folder))
            self._referrals = seccomp.Referrals()
            allowances.run_shell_commands_in(os.environ["SHELL"])
            allowances.ignore_attribute_changes_under(Path(plan.folder))
        if plan.mode != "unconfined":
            # Or an import could find a name in the grader's own folder, and then fail to read it.
            libraries = paths.library_folders()
            sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() in libraries]
        allowances.report_two_cores()
        self._address_space = psutil.Process().memory_info().vms
        sys.dont_write_bytecode = True
        del os.environ["XDG_CACHE_HOME"]

    def run(self, order: Order, channel_fd: int, user: int | None) -> NoReturn:
        leave, status = os._exit, 1
        try:
            self._prepare(order, channel_fd, user)
            channel = Channel(CHANNEL_FD)
            channel.send(b"")  # Any death before this message is the sandbox's own failure.
            self._serve(channel)
            status = 0
        except Exception:
            traceback.print_exc()  # To the worker's log, until the standard streams are silenced.
        finally:
            leave(status)

    def _prepare(self, order: Order, channel_fd: int, user: int | None) -> None:
        _leave_the_worker()
        _move_into(order.scratch)
        listener = self._give_up_rights(order.scratch, user)
        _greet(channel_fd, Started(os.getpid(), user), listener)
        self._close_all_but(channel_fd)
        self._limit_resources(order.memory_bytes)
        if self._mode != "unconfined":
            self._allow_list.load()
        # If Python's own library were unreadable, every import would fail and look like the student's fault.
        os.close(os.open(os.__file__, os.O_RDONLY))
        _silence_standard_streams()

    def _give_up_rights(self, scratch: str, user: int | None) -> list[int]:
        if self._mode == "unconfined":
            return []
        _volunteer_for_the_oom_killer()
        if user is not None:
            other_user.become(user, scratch)
        linux.drop_capabilities(keep_reading=user is None)
        linux.forbid_new_privileges()
        if user is not None:
            return []
        self._file_rules.enforce(scratch)
        return self._referrals.load()

    def _close_all_but(self, channel_fd: int) -> None:
        os.dup2(channel_fd, CHANNEL_FD)
        os.set_inheritable(CHANNEL_FD, False)
        for descriptor in _open_descriptors() - self._kept_descriptors:
            os.close(descriptor)

    def _limit_resources(self, memory_bytes: int) -> None:
        _limit(resource.RLIMIT_CORE, 0)
        _limit(resource.RLIMIT_FSIZE, limits.FILE_BYTES)
        _limit(resource.RLIMIT_NOFILE, limits.OPEN_FILES)
        if sys.platform == "linux":
            _limit(resource.RLIMIT_AS, self._address_space + memory_bytes)
        if self._mode == "user":
            _limit(resource.RLIMIT_NPROC, limits.TASKS)


def _open_descriptors() -> set[int]:
    listed = os.listdir("/dev/fd")  # noqa: PTH208
    # One of them was the listing's own.
    return {int(name) for name in listed if os.access(f"/dev/fd/{name}", os.F_OK)}


def _leave_the_worker() -> None:
    os.setsid()
    signal.set_wakeup_fd(-1)
    for number in (signal.SIGCHLD, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)


def _move_into(scratch: str) -> None:
    os.chdir(scratch)
    os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = scratch


def _volunteer_for_the_oom_killer() -> None:
    with contextlib.suppress(OSError):  # Not every container runtime has this file.
        setting = os.open("/proc/self/oom_score_adj", os.O_WRONLY)  # Closed with the worker's descriptors.
        os.write(setting, b"1000")


def _greet(channel_fd: int, started: Started, listener: list[int]) -> None:
    channel = socket.socket(fileno=channel_fd)
    socket.send_fds(channel, [started.pack()], listener)
    channel.detach()


def _limit(kind: int, wanted: int) -> None:
    ceiling = resource.getrlimit(kind)[1]
    value = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
    resource.setrlimit(kind, (value, value))


def _silence_standard_streams() -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nowhere, stream)
    os.close(nowhere)
