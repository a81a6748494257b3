"""What a way of confining must do, and which one this machine can use."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Protocol

from autograder.errors import UserError
from autograder.sandbox import paths
from autograder.sandbox.protocol import Order, Plan

NAMESPACES_REFUSED = "LTGRADE_TEST_NO_NAMESPACES"
"""Tests set this environment variable to behave as on a system that refuses namespaces."""

_NEWER_LINUX = "grade on Linux 5.13 or later with Landlock on (Docker Desktop and WSL 2 are ways to get one)"
_UNCONFINED = "pass --no-sandbox, if you trust every submission with your files and your network"


class Confinement(Protocol):
    """Chosen in the grader and pickled for the fork server, which calls the rest in order."""

    name: str
    is_private: bool
    """Whether each process has its own files and network, and so no scratch folder on disk."""

    def before_server(self) -> None:
        """In the process that is about to become the server, before Python starts there. Only if private."""

    def prepare(self, plan: Plan) -> None:
        """Once, after the warm-up: do whatever need not be repeated for each process."""

    def reserve(self, held: ExitStack) -> None:
        """Before each fork: claim what the process needs. `held` is closed when its group has gone."""

    def enter(self, order: Order) -> list[int]:
        """In the new process: give up rights, and return descriptors for the grader.

        They are its working folder if that is private, and then its seccomp listener if it has one.
        """

    def seal(self) -> None:
        """In the new process, last: forbid the calls that setting it up still needed."""


class Unconfined:
    """Time, memory and the scratch folder are still watched."""

    name = "unconfined"
    is_private = False

    def before_server(self) -> None:
        pass

    def prepare(self, plan: Plan) -> None:
        pass

    def reserve(self, held: ExitStack) -> None:
        pass

    def enter(self, order: Order) -> list[int]:
        return []

    def seal(self) -> None:
        pass


def choose(closed: list[Path], preload: list[str]) -> Confinement:
    """Return the best way of confining here, or refuse and name the ways out."""
    if sys.platform != "linux":
        raise _refusal("this system is not Linux", _NEWER_LINUX)
    if not _has_libseccomp():
        raise _refusal("libseccomp is missing", "install it (apt install libseccomp2)")
    from autograder.sandbox import landlock, other_user

    if landlock.version():
        return private() or landlock.Landlock()
    if os.geteuid() != 0:
        as_root = "run as root in a container, so that submissions can run as another user"
        raise _refusal("this kernel has no Landlock", _NEWER_LINUX, as_root)
    if repairs := other_user.repairs(paths.readable_roots(preload), closed):
        cause = "this kernel has no Landlock, and file permissions alone would not hold them"
        raise _refusal(cause, _NEWER_LINUX, "; ".join(repairs))
    return other_user.OtherUser()


def private() -> Confinement | None:
    """Return the confinement that gives each process its own files and network, if it works here."""
    if sys.platform != "linux" or not _has_libseccomp() or os.environ.get(NAMESPACES_REFUSED):
        return None
    from autograder.sandbox import landlock, namespaces

    return namespaces.Namespaces() if landlock.version() and namespaces.are_allowed() else None


def can_confine() -> bool:
    """Return whether a confined `Worker` would start on this machine."""
    try:
        choose(paths.all_closed([]), [])
    except UserError:
        return False
    return True


@contextmanager
def container_closed(closed: Iterable[Path]) -> Iterator[None]:
    """In the block, permissions are as root without Landlock needs them. Only for throwaway containers."""
    with ExitStack() as undo:
        if _has_libseccomp():
            from autograder.sandbox import landlock, other_user

            if os.geteuid() == 0 and not landlock.version():
                other_user.withdraw_permissions(paths.all_closed(closed), undo)
        yield


def _has_libseccomp() -> bool:
    try:
        import pyseccomp  # type: ignore[import-untyped]  # noqa: F401
    except (ImportError, RuntimeError):
        return False
    return True


def _refusal(cause: str, *ways_out: str) -> UserError:
    options = "".join(f"\n  - {way}" for way in (*ways_out, _UNCONFINED))
    return UserError(f"Submissions cannot be confined here: {cause}. Do one of these:{options}")
