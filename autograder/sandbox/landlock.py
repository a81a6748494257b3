"""Confine file access with Landlock.

Two layers apply, and a file must pass both. The shared one is built once: it has a rule for every
neighbour of a closed path, which makes hundreds. Each process adds a short one of its own, which
leaves it only its own scratch folder and its own part of `/proc`.
"""

import os
import stat
from collections.abc import Iterable
from pathlib import Path

import py_landlock
from py_landlock import AccessFs
from py_landlock.abi import get_supported_fs, get_supported_scope

from autograder.sandbox import paths

_READ = AccessFs.READ_FILE | AccessFs.READ_DIR
_RUN = _READ | AccessFs.EXECUTE
_OWN = ~(AccessFs.EXECUTE | AccessFs.MAKE_CHAR | AccessFs.MAKE_BLOCK | AccessFs.IOCTL_DEV)
_APPLIES_TO_FILES = AccessFs.READ_FILE | AccessFs.WRITE_FILE | AccessFs.EXECUTE | AccessFs.TRUNCATE


def version() -> int:
    """Return the kernel's Landlock ABI, or 0 if it has none."""
    try:
        return py_landlock.get_abi_version()
    except py_landlock.LandlockError:
        return 0


class FileRules:
    def __init__(self, roots: list[Path], closed: list[Path], scratch_parent: Path) -> None:
        abi = py_landlock.get_abi_version()
        self._handled = get_supported_fs(abi)
        self._scopes = get_supported_scope(abi)
        outermost = [root for root in roots if not any(other in root.parents for other in roots)]
        self._coarse = [str(p) for root in outermost for p in paths.without(root, [scratch_parent])]
        self._shared = self._ruleset(
            [
                *((str(path), _RUN) for root in roots for path in paths.without(root, closed)),
                # Importing from a folder means listing it, even if a closed path lies inside.
                *((str(folder), AccessFs.READ_DIR) for folder in paths.library_folders()),
                (str(scratch_parent), _OWN),
                ("/proc", _READ),
            ]
        )

    def enforce(self, scratch: str) -> None:
        own = self._ruleset(
            [*((path, _RUN) for path in self._coarse), (scratch, _OWN), ("/proc/self", _READ)]
        )
        py_landlock.restrict_self(self._shared, None)
        py_landlock.restrict_self(own, None)

    def _ruleset(self, rules: Iterable[tuple[str, AccessFs]]) -> py_landlock.RulesetFd:
        ruleset = py_landlock.create_ruleset(py_landlock.RulesetAttr(self._handled, 0, self._scopes))
        for path, access in (*rules, (os.devnull, _OWN)):
            try:
                target = os.open(path, os.O_PATH)
            except FileNotFoundError:
                continue
            allowed = access.value & self._handled.value
            if not stat.S_ISDIR(os.fstat(target).st_mode):
                allowed &= _APPLIES_TO_FILES.value
            py_landlock.add_rule(ruleset, py_landlock.PathBeneathAttr(allowed, target))
            os.close(target)
        return ruleset
