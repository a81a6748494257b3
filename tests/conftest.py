import pytest

from tests.support.command import ROOT, ltgrade


@pytest.fixture(scope="session")
def hw03(tmp_path_factory):
    """The built folder of hw03_hoeffding."""
    out = tmp_path_factory.mktemp("dist")
    ltgrade("build", "hw03_hoeffding", "--out", out, cwd=ROOT)
    return out / "hw03_hoeffding"
