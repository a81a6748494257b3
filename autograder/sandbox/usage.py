"""Measure a process group from outside. Any process may end, and any file vanish, while we look."""

import contextlib
import os
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import psutil

_GONE = (OSError, psutil.Error)


def members(group: int) -> list[int]:
    found = []
    for pid in psutil.pids():
        try:
            if os.getpgid(pid) == group:
                found.append(pid)
        except OSError:
            continue
    return found


def own_cpu_seconds(pid: int) -> float:
    """Return the CPU time of all the process's threads, or 0 once it has gone."""
    with contextlib.suppress(*_GONE):
        if sys.platform == "linux":
            return time.clock_gettime(~pid << 3 | 2)  # What clock_getcpuclockid(pid) returns.
        return sum(psutil.Process(pid).cpu_times()[:2])
    return 0.0


def reaped_cpu_seconds(pid: int) -> float:
    """Return the CPU time of the children that the process has waited for."""
    with contextlib.suppress(*_GONE):
        times = psutil.Process(pid).cpu_times()
        return times.children_user + times.children_system
    return 0.0


def tasks(pids: Iterable[int]) -> list[Path]:
    """Return the `/proc` folder of every thread. Other systems have none."""
    return [task for pid in pids for task in _entries(Path(f"/proc/{pid}/task"))]


def wants_cpu(task: Path) -> bool:
    """Whether the thread is running, or would be if the machine had a core for it."""
    with contextlib.suppress(OSError):
        return (task / "stat").read_bytes().rpartition(b") ")[2].startswith(b"R")
    return False


def exceeds_memory(pids: list[int], limit: int) -> bool:
    # Resident sizes are quick to read, but count a page once for each fork that shares it.
    return sum(map(_resident_bytes, pids)) > limit and sum(map(_fair_share_bytes, pids)) > limit


def stored_files(scratch: Path) -> Iterator[os.stat_result]:
    """Yield everything in the folder. Raises `OSError` if some part is locked or too deep to look into."""
    folders = [str(scratch)]
    while folders:
        with contextlib.suppress(FileNotFoundError, NotADirectoryError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                with contextlib.suppress(FileNotFoundError):
                    yield entry.stat(follow_symlinks=False)
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)


def deleted_open_files(threads: list[Path]) -> list[os.stat_result]:
    """Return the files that take up room without having a name."""
    found = {}
    for descriptor in (entry for task in threads for entry in _entries(task / "fd")):
        with contextlib.suppress(OSError):
            status = descriptor.stat()
            if status.st_nlink == 0:
                found[status.st_ino] = status
    return list(found.values())


def _resident_bytes(pid: int) -> int:
    with contextlib.suppress(*_GONE):
        return psutil.Process(pid).memory_info().rss
    return 0


def _fair_share_bytes(pid: int) -> int:
    with contextlib.suppress(*_GONE):
        if sys.platform == "linux":
            return psutil.Process(pid).memory_full_info().pss
    return _resident_bytes(pid)


def _entries(folder: Path) -> list[Path]:
    try:
        return list(folder.iterdir())
    except OSError:
        return []
