"""A throwaway container, in which a test can be any user, and root can be careless.

It sees this machine's Python and system folders read-only, and can write only under its own root.
Its mounts are private to its processes, and end with them.
"""

import ctypes
import errno
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
ORDINARY_USER = 4242
DOCKER_CAPABILITIES = 0xA80425FB
NEW_MOUNT_NAMESPACE = 0x20000
BIND, RECURSIVE, REMOUNT, READ_ONLY, PRIVATE = 0x1000, 0x4000, 0x20, 0x1, 0x40000
DROP_FROM_BOUNDING_SET = 24


@cache
def unavailable():
    """Return why there can be no container here, or an empty string."""
    if sys.platform != "linux" or os.geteuid() != 0:
        return "only root on Linux can make the test container"
    probe = f"import ctypes, sys; sys.exit(ctypes.CDLL(None).unshare({NEW_MOUNT_NAMESPACE}))"
    refused = subprocess.run([sys.executable, "-c", probe], check=False).returncode
    return "this root may not make the test container's mount namespace" if refused else ""


@dataclass
class Container:
    root: Path
    user: int = 0
    landlock: bool = True
    python: str = sys.executable
    visible: list[str] = field(default_factory=lambda: ["/usr", "/etc", sys.base_prefix, sys.prefix])

    def __post_init__(self):
        self.root.mkdir(exist_ok=True)
        self.root.chmod(0o755)
        for name, mode in (("/tmp", 0o1777), ("/dev/shm", 0o1777), ("/home/grader", 0o755)):
            self.path(name).mkdir(parents=True, exist_ok=True)
            self.path(name).chmod(mode)
        os.chown(self.path("/home/grader"), self.user, self.user)
        if self.path("/usr").exists():
            self.visible = []  # It has a system of its own.
            return
        self.path("/dev/fd").symlink_to("/proc/self/fd")
        for name in ("/bin", "/sbin", "/lib", "/lib64"):
            if Path(name).is_symlink():
                self.path(name).symlink_to(Path(name).readlink())
            elif Path(name).exists():
                self.visible.append(name)

    def path(self, inside):
        """Return where a path of the container's is on this machine."""
        return self.root / Path(inside).relative_to("/")

    def use_checkout(self):
        self.visible.append(str(CHECKOUT))

    def make_environment(self, prefix, packages=()):
        """Make a virtual environment with this one's libraries, and `packages` as a wheel lays them out."""
        venv.create(self.path(prefix), symlinks=True)
        self.python = f"{prefix}/bin/python"
        site = self.path(sysconfig.get_path("purelib", vars={"base": prefix}))
        (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
        for package in packages:
            shutil.copytree(CHECKOUT / package, site / package)

    def command(self, *arguments, cwd="/home/grader"):
        """Return the command line that runs `arguments` inside."""
        settings = {"user": self.user, "landlock": self.landlock, "visible": self.visible, "cwd": cwd}
        return [sys.executable, __file__, str(self.root), json.dumps(settings), *map(str, arguments)]

    def run(self, *arguments, cwd="/home/grader", **options):
        command = self.command(*arguments, cwd=cwd)
        return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def _call(function, *arguments):
    if getattr(ctypes.CDLL(None, use_errno=True), function)(*arguments):
        raise OSError(ctypes.get_errno(), f"{function}{arguments}")


def _bind(root, source, flags):
    target = root / Path(source).relative_to("/")
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        (target.mkdir if Path(source).is_dir() else target.touch)()
    _call("mount", source.encode(), bytes(target), None, BIND | RECURSIVE, None)
    if flags:
        _call("mount", None, bytes(target), None, BIND | REMOUNT | flags, None)


def _enter(root, user, landlock, visible, cwd):
    import pyseccomp

    os.umask(0o022)
    _call("unshare", NEW_MOUNT_NAMESPACE)
    _call("mount", None, b"/", None, PRIVATE | RECURSIVE, None)
    for folder in sorted(set(visible)):
        _bind(root, folder, READ_ONLY)
    for special in ("/proc", "/dev/null", "/dev/zero", "/dev/urandom"):
        _bind(root, special, 0)
    os.chroot(root)
    os.chdir(cwd)
    for capability in range(int(Path("/proc/sys/kernel/cap_last_cap").read_text()) + 1):
        if not DOCKER_CAPABILITIES >> capability & 1:
            _call("prctl", DROP_FROM_BOUNDING_SET, ctypes.c_ulong(capability), None, None, None)
    missing = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    for call in ["unshare"] + ([] if landlock else ["landlock_create_ruleset"]):
        missing.add_rule(pyseccomp.ERRNO(errno.ENOSYS), call)
    missing.load()
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)


if __name__ == "__main__":
    _enter(Path(sys.argv[1]), **json.loads(sys.argv[2]))
    os.environ.update(HOME="/home/grader", TMPDIR="/tmp")
    os.execvp(sys.argv[3], sys.argv[3:])
