"""Start a Python that knows nothing of the grader's environment, and say why one failed."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from autograder.sandbox import paths
from autograder.sandbox.protocol import SandboxFailure

LOG_BYTES = 2000
_INHERITED = (
    "LD_LIBRARY_PATH",
    "DYLD_LIBRARY_PATH",
    "SYSTEMROOT",
    "PYTHONHOME",
    "OPENBLAS_CORETYPE",
    "OPENBLAS_L2_SIZE",
)


def new_folder() -> Path:
    try:
        return Path(tempfile.mkdtemp(prefix="ltgrade-")).resolve()
    except OSError as error:
        raise SandboxFailure(f"The sandbox could not make its temporary folder: {error}.") from error


def failure_in(summary: str, log: bytes) -> SandboxFailure:
    return SandboxFailure(f"{summary}\n{log[-LOG_BYTES:].decode(errors='replace')}".strip())


def start_python(module: str, home: Path, *, is_private: bool = False, **options: Any) -> Any:
    code = f"import sys; sys.path[:] = sys.argv[1:]; from autograder.sandbox.{module} import main; main()"
    command = [sys.executable, "-P", "-c", code, *(str(Path(entry).absolute()) for entry in sys.path)]
    # Joblib's processes need named semaphores. Without them it can do the same work in one.
    environment = _environment(home) | ({} if is_private else {"JOBLIB_MULTIPROCESSING": "0"})
    return subprocess.Popen(command, cwd=home, env=environment, **options)


def _environment(home: Path) -> dict[str, str]:
    """Nothing of the grader's own but what Python and numpy need to work."""
    return {
        **{name: os.environ[name] for name in _INHERITED if name in os.environ},
        **{f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMEXPR")},
        "VECLIB_MAXIMUM_THREADS": "1",
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "LANG": "C.UTF-8",
        "MPLBACKEND": "agg",
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), "/usr/local/bin", "/usr/bin", "/bin"]),
        "SHELL": shutil.which("bash") or "/bin/sh",
        "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",  # Or macOS aborts a fork that uses its frameworks.
        **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR"), str(home)),
        # For the warm-up only: matplotlib takes seconds to rebuild its list of fonts.
        "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME") or str(paths.home() / ".cache"),
    }
