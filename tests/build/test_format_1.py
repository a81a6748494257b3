"""A stored bundle of format 1 must keep grading. Never regenerate `format-1/`: migrate instead."""

import zipfile
from pathlib import Path

from tests.support.command import ltgrade

STORED = Path(__file__).with_name("format-1")


def test_a_format_1_bundle_still_grades(tmp_path):
    with zipfile.ZipFile(tmp_path / "autograder.zip", "w") as archive:
        for path in STORED.rglob("*.*"):
            archive.write(path, path.relative_to(STORED).as_posix().removesuffix(".txt"))
    (tmp_path / "class").mkdir()
    for student, result in [("right", "max(values) - min(values)"), ("wrong", "values[-1] - values[0]")]:
        (tmp_path / "class" / f"{student}.py").write_text(f"def value_range(values):\n    return {result}\n")
    ltgrade("grade", "autograder.zip", "class", "--out", "out", cwd=tmp_path)
    rows = (tmp_path / "out/grades.csv").read_text().splitlines()[1:]
    assert [row.split(",")[:2] for row in rows] == [["right", "2"], ["wrong", "0"]]
    assert "Are those always the extremes?" in (tmp_path / "out/feedback/wrong.html").read_text()
