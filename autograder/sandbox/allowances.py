"""Keep ordinary Python working where it would trip over a guard. None of this is a guard itself."""

import ctypes
import functools
import mmap
import os
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

from autograder.sandbox import linux

_CORES = 2


def report_two_cores() -> None:
    """A pool sized by the machine would pass the limit on processes on a big one, and change the grade."""
    for name in ("cpu_count", "process_cpu_count"):
        if hasattr(os, name):
            setattr(os, name, lambda: _CORES)


def share_semaphores_in_memory() -> None:
    """Let `multiprocessing` work without /dev/shm, which all users share. Its forks inherit a mapping."""
    import _multiprocessing  # type: ignore[import-not-found]
    import multiprocessing.heap

    original: Any = _multiprocessing.SemLock

    class SemLock(original):  # type: ignore[misc]
        def __new__(cls, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> Any:
            memory = mmap.mmap(-1, mmap.PAGESIZE)
            address = ctypes.addressof(ctypes.c_char.from_buffer(memory))
            linux.call("sem_init", address, 1, value)
            lock = cls._rebuild(address, kind, maxvalue, None)
            lock.memory = memory
            return lock

    vars(_multiprocessing)["SemLock"] = SemLock
    setattr(multiprocessing.heap.Arena, "_dir_candidates", [])  # noqa: B010


def ignore_attribute_changes_under(folder: Path) -> None:
    """Let `shutil.copy` and `tarfile` finish. Seccomp sees no paths, so it refuses these calls anywhere."""

    def lenient(change: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(change)
        def attempt(path: Any, *args: Any, **options: Any) -> None:
            target = Path(f"/proc/self/fd/{path}" if isinstance(path, int) else os.fsdecode(path))
            if not target.resolve(strict=True).is_relative_to(folder):
                change(path, *args, **options)

        return attempt

    for name in ("chmod", "fchmod", "chown", "utime"):
        setattr(os, name, lenient(getattr(os, name)))


def run_shell_commands_in(shell: str) -> None:
    """A fork that waits for the grader's answer can be interrupted. Bash copes; Debian's /bin/sh gives up."""
    start = subprocess.Popen.__init__

    @functools.wraps(start)
    def start_in_shell(process: Any, *args: Any, **options: Any) -> None:
        if options.get("shell") and not options.get("executable"):
            options["executable"] = shell
        start(process, *args, **options)

    def system(command: str) -> int:
        code = subprocess.call(command, shell=True)
        return code << 8 if code >= 0 else -code

    setattr(subprocess.Popen, "__init__", start_in_shell)  # noqa: B010
    setattr(os, "system", system)  # noqa: B010
