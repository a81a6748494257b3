"""Start the warm interpreter from which each submission's processes are forked."""

import re
from collections.abc import Iterable
from importlib.util import find_spec

from autograder.bundle import Bundle
from autograder.grading.settings import Settings
from autograder.intake import Upload
from autograder.sandbox import Worker

ALWAYS_PRELOADED = ("numpy", "numpy.random", "scipy.stats")
NEVER_PRELOADED = ("otter", "tqdm", "autograder", "ltcore")
IMPORT = re.compile(r"^(?:import|from) +(\w[\w.]*)", re.MULTILINE)


def open_worker(bundle: Bundle, settings: Settings, samples: Iterable[Upload] = ()) -> Worker:
    """A plain otter bundle has no handout, so `samples` of the class's work show what to preload."""
    program, preload = "autograder.grading.inside", modules_to_preload(bundle)
    if bundle.otter_tests:
        from autograder.grading.otter_bundles.libraries import Libraries

        program = "autograder.grading.otter_bundles.inside"
        preload += Libraries(bundle).prepare(samples)
    return Worker(program, preload, closed=list(settings.closed), confined=settings.confined)


def modules_to_preload(bundle: Bundle) -> list[str]:
    code = "\n".join(cell.source for cell in bundle.manifest.cells if cell.role in ("given", "stub"))
    imported = [name for name in IMPORT.findall(code) if _is_library(name.partition(".")[0], bundle)]
    return list(dict.fromkeys([*ALWAYS_PRELOADED, *imported]))


def _is_library(package: str, bundle: Bundle) -> bool:
    if package in NEVER_PRELOADED or f"{package}.py" in bundle.support_files:
        return False
    return find_spec(package) is not None
