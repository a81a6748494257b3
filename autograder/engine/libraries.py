"""Choose the libraries to import once, before any fork."""

import re
from collections.abc import Iterable
from importlib.machinery import PathFinder
from importlib.util import find_spec

ALWAYS_PRELOADED = ("numpy", "numpy.random", "matplotlib.pyplot", "IPython")
"""Every kernel needs these, so they can be imported before the bundle has been read."""
# A student's imports choose from this list alone, since a preloaded module runs outside the sandbox.
WELL_KNOWN = (
    "PIL babypandas datascience matplotlib networkx nltk numpy pandas plotly scipy seaborn skimage sklearn "
    "statsmodels sympy tqdm"
)
NEVER = ("otter", "autograder", "ltcore")
NOT_A_LIBRARY = re.compile(r"_|conftest|setup|tests?$|testing|f2py|distutils|experimental")

_SCIPY_PART = re.compile(
    r"\b(?:fft|integrate|interpolate|linalg|optimize|signal|sparse|spatial|special|stats)\b"
)
_SCIPY_NAMES = re.compile(r"\bscipy(?:\.\w+| +import +[\w, ]+)")
# A student's kernel may remember `stats` from a cell that has gone.
_USES_STATS = re.compile(r"\b(?:stats\.|seaborn|sklearn|statsmodels)")


def to_preload(imported: set[str], files: Iterable[str], trusted: Iterable[str] = ()) -> list[str]:
    """`files` sit beside the notebook, and may hide a library. The author's own imports are `trusted`."""
    hidden = {*NEVER, *top_level_names(files)}
    chosen = {name for name in imported if name.partition(".")[0] in WELL_KNOWN.split()}.union(trusted)
    return sorted(name for name in chosen if name.partition(".")[0] not in hidden and _is_library(name))


def scipy_parts_in(code: str) -> set[str]:
    """These are slow to import and start no thread, so a worker can also add them when it has begun."""
    parts = _SCIPY_PART.findall(" ".join(_SCIPY_NAMES.findall(code)))
    return {f"scipy.{part}" for part in parts + ["stats"] * bool(_USES_STATS.search(code))}


def top_level_names(files: Iterable[str]) -> set[str]:
    """Return the names under which these files could be imported."""
    return {re.split(r"[./]", name)[0] for name in files}


def _is_library(module: str) -> bool:
    package, *parts = module.split(".")
    if len(parts) > 1 or any(map(NOT_A_LIBRARY.match, [package, *parts])) or not (spec := find_spec(package)):
        return False
    # Asking `find_spec` about a submodule would import its package.
    return not parts or bool(PathFinder.find_spec(parts[0], list(spec.submodule_search_locations or ())))
