import pytest

from tests.support.drafts import grade, write_class
from tests.support.mishaps import MISHAPS


@pytest.fixture(scope="session")
def mixed_class(hw03, tmp_path_factory):
    folder = tmp_path_factory.mktemp("mixed")
    write_class(hw03, folder, {name: mishap.edits for name, mishap in MISHAPS.items()})
    return folder


@pytest.fixture(scope="session")
def mixed(hw03, mixed_class, tmp_path_factory):
    """Every mishap, graded in one batch."""
    return grade(hw03, mixed_class, tmp_path_factory.mktemp("graded"), "--jobs", 2)
