"""The packages that a bundle's `environment.yml` asks for."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib import metadata

import yaml
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from autograder.errors import UserError

# Otter 5 lists these whether or not the assignment uses them.
OTTER_5_DEFAULTS = (
    "datascience jupyter-client ipykernel matplotlib pandas ipywidgets scipy seaborn scikit-learn jinja2 "
    "nbconvert nbformat dill numpy gspread pypdf"
)
OTTER_5 = re.compile(r"otter-grader\S*==5\.")
NOT_THE_ASSIGNMENTS = ("otter-grader", "python", "pip")
PYPI_NAMES = {"pytorch": "torch", "opencv": "opencv-python", "matplotlib-base": "matplotlib"}
MODULES = {
    "beautifulsoup4": "bs4",
    "opencv-python": "cv2",
    "pillow": "PIL",
    "pyyaml": "yaml",
    "scikit-image": "skimage",
    "scikit-learn": "sklearn",
}
CONDA_PACKAGE = re.compile(r"(?:.*::)?([\w.-]+)")


@dataclass(frozen=True)
class Package:
    requirement: Requirement
    certain: bool
    """False for otter's defaults and for conda's packages, which need not be Python's."""

    @property
    def name(self) -> str:
        return canonicalize_name(self.requirement.name)

    @property
    def module(self) -> str:
        return MODULES.get(self.name, self.name.replace("-", "_"))

    @property
    def installed_version(self) -> str | None:
        try:
            return metadata.version(self.name)
        except metadata.PackageNotFoundError:
            return None


def read_packages(files: dict[str, bytes]) -> list[Package]:
    try:
        dependencies = (yaml.safe_load(files.get("environment.yml", b"")) or {}).get("dependencies") or []
        pip = [str(line) for each in dependencies if isinstance(each, dict) for line in each.get("pip") or []]
    except (yaml.YAMLError, AttributeError, TypeError) as error:
        raise UserError(f"Cannot read the bundle's environment.yml: {error}") from error
    conda = [found[1] for each in dependencies if (found := CONDA_PACKAGE.match(str(each)))]
    defaults = OTTER_5_DEFAULTS.split() if any(map(OTTER_5.match, pip)) else []
    for default in defaults:
        # Only the first mention is otter's. A second one is the author's.
        if found_at := [at for at, line in enumerate(pip) if canonicalize_name(line) == default]:
            del pip[found_at[0]]
    uncertain = [PYPI_NAMES.get(name, name) for name in conda] + defaults
    packages = {each.name: each for each in (*_parse(uncertain, certain=False), *_parse(pip, certain=True))}
    return [package for name, package in packages.items() if name not in NOT_THE_ASSIGNMENTS]


def version_notes(packages: list[Package]) -> Iterator[str]:
    for package in packages:
        wanted = package.requirement.specifier
        if wanted and (held := package.installed_version) and not wanted.contains(held, prereleases=True):
            yield f"The bundle asks for {package.requirement}, and it was graded with {package.name} {held}."


def _parse(lines: Iterable[str], certain: bool) -> Iterator[Package]:
    for line in lines:
        try:
            requirement = Requirement(line.partition(" #")[0])
        except InvalidRequirement:
            continue  # An option, a comment or a bare address names no package.
        if not requirement.marker or requirement.marker.evaluate():
            yield Package(requirement, certain)
