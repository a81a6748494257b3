"""A bundle whose checks this ltgrade cannot read is refused by name, and no grade changes."""

import pytest

from autograder.formats.imported import unpacked
from autograder.gradebook import Gradebook
from tests.support.command import ltgrade
from tests.support.downloads import save
from tests.support.files import write_files

RECORD = "tests/lib/records/double.json"
COURSE = {
    "course.toml": 'seed = "1"',
    "assignments/hw.md": "# Double\n\n```python\ndef double(n):\n    raise NotImplementedError\n```\n",
    "solutions/hw/answers.py": "def double(n):\n    return 2 * n\n",
    "solutions/hw/checks.py": """from autograder.course import Assignment

hw = Assignment()
double = hw.function("double", points=1)
double.public(n=2)

@double.hidden
def larger(rng):
    yield {"n": 5}
    yield {"n": 50}
""",
    "class/ann.py": "def double(n):\n    return n + n\n",
}
DAMAGE = {
    "another kind": (RECORD, lambda data: data.replace(b'"Values"', b'"Congruent"'), "named Congruent"),
    "another setting": (RECORD, lambda data: data.replace(b'"rel"', b'"slack"'), "'slack'"),
    "cut short": (RECORD, lambda data: data[:50], "not plain data"),
    "no record": (RECORD, lambda data: None, f"lacks {RECORD}"),
    "no test file": ("tests/double.py", lambda data: None, "lacks tests/double.py"),
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    write_files(folder := tmp_path_factory.mktemp("unreadable"), COURSE)
    ltgrade("build", cwd=folder)
    ltgrade("grade", "dist/hw/autograder.zip", "class", "--out", "out", cwd=folder)
    return folder


@pytest.mark.parametrize("damage", DAMAGE)
def test_it_is_refused_before_any_grade_changes(graded, tmp_path, damage):
    damaged, change, cause = DAMAGE[damage]
    files = unpacked(graded / "dist/hw/autograder.zip")
    if (data := change(files.pop(damaged))) is not None:
        files[damaged] = data
    save(files, bundle := tmp_path / "autograder.zip")
    done = ltgrade("grade", bundle, "class", "--out", "out", cwd=graded, check=False)
    assert done.returncode == 1
    assert "checks of double" in done.stderr and cause in done.stderr
    with Gradebook.open(graded / "out") as book:
        assert [(row.status, row.total) for row in book.rows()] == [("graded", 1)]
