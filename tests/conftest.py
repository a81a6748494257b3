import os

import pytest

from autograder.engine.pool import cores
from tests.support.browser import browser, new_page  # noqa: F401
from tests.support.command import LEFT_OUT, ROOT, ltgrade
from tests.support.sharing import made_once
from tests.support.thorough import is_thorough

# Workers take files in order, and end together if the short ones come last.
LONGEST_FIRST = [
    "tests/course/test_assignments.py",
    "tests/corpus/test_corpus.py",
    "tests/web/test_jupyterlab.py",
    "tests/nbgrader_bundles/test_beside_nbgrader.py",
    "tests/otter_bundles/test_moving_in.py",
    "tests/otter_bundles/test_same_scores.py",
    "tests/build/test_format_1.py",
    "tests/gradebook/test_any_sequence.py",
    "tests/test_portability.py",
    "tests/course/test_marks.py",
    "tests/course/test_experiments.py",
    "tests/grading/test_mishaps.py",
]


def pytest_configure():
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(LEFT_OUT), os.environ.get("PYTHONPATH")]))
    # Every core has a worker already, so further threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_ignore_collect(collection_path):
    if collection_path == ROOT / "tests/build":
        return False  # By default, pytest passes over any folder of this name.
    return True if collection_path == LEFT_OUT else None


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    return cores() + 1  # Tests spend a tenth of their time waiting.


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if is_thorough(item):
            item.add_marker(pytest.mark.thorough)
    places = {ROOT / name: place for place, name in enumerate(LONGEST_FIRST)}
    items.sort(key=lambda item: places.get(item.path, len(places)))


@pytest.fixture(scope="session")
def hw03(tmp_path_factory):
    """The built folder of hw03_hoeffding."""
    out = made_once(
        tmp_path_factory, "hw03", lambda out: ltgrade("build", "hw03_hoeffding", "--out", out, cwd=ROOT)
    )
    return out / "hw03_hoeffding"


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """A folder in which the demo has run with three students. What it printed is in printed.txt."""

    def run(folder):
        (folder / "printed.txt").write_text(ltgrade("demo", "--students", 3, cwd=folder).stdout)

    return made_once(tmp_path_factory, "demo", run)
