"""`build`, `demo`, `init` and `new` remove or overwrite only what they wrote."""

import shutil
import subprocess
import sys
import zipfile

import pytest

from autograder.build.pipeline import build
from autograder.course.config import Course
from autograder.engine.pool import cores
from autograder.gradebook import Gradebook
from tests.support.command import ltgrade

# Runs the real command, and stops it at the moment that it moves the kit into place.
INTERRUPTED = """
import os, signal, sys
from autograder.cli import main

def stop(event, arguments):
    if event == "os.rename" and str(arguments[0]).endswith("new/hw-student.zip"):
        {}

sys.addaudithook(stop)
main()
"""


@pytest.fixture(scope="module")
def first_build(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    ltgrade("init", root, "--empty")
    ltgrade("new", "hw", cwd=root)
    write(root / "assignments/hw/data/old.csv", "1,2")
    ltgrade("build", cwd=root)
    return root


@pytest.fixture
def course(first_build, tmp_path):
    """Built once, and changed since."""
    root = shutil.copytree(first_build, tmp_path / "course")
    shutil.rmtree(root / "assignments/hw/data")
    write(root / "assignments/hw/new.csv", "3,4")
    with (root / "assignments/hw.md").open("a") as handout:
        handout.write("\nA correction.\n")
    return root


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def contents(folder):
    files = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {name.as_posix(): (folder / name).read_bytes() for name in files if name.parts[0][0] != "."}


def kit_of(built):
    with zipfile.ZipFile(built / "hw-student.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize("has_ledger", [True, False])
def test_a_build_removes_its_stale_files_and_keeps_the_users(course, has_ledger):
    built = course / "dist/hw"
    write(course / "class/ann.ipynb", (built / "solution/hw.ipynb").read_text())
    ltgrade("grade", built / "autograder.zip", course / "class", "--out", built / "grades")
    grades = contents(built / "grades")
    mine = ["notes.txt", "solution/data/mine.csv", "student/.ipynb_checkpoints/hw-checkpoint.ipynb"]
    for name in [*mine, "student/hw.ipynb"]:
        write(built / name, "my answers")
    if not has_ledger:
        (built / ".ltgrade-files.json").unlink()

    said = ltgrade("build", cwd=course).stderr

    assert contents(built / "grades") == grades
    assert [(built / name).read_text() for name in mine] == ["my answers"] * 3
    assert contents(built / "kept") == {"student/hw.ipynb": b"my answers"}
    assert "kept as dist/hw/kept/student/hw.ipynb" in said
    assert "Do not hand out dist/hw/student" in said
    assert "hw-checkpoint.ipynb" in said
    assert contents(built / "student") == kit_of(built)
    assert not (built / "student/data").exists()
    assert not (built / "solution/data/old.csv").exists()


def test_one_kept_file_does_not_replace_another(course):
    for text in ("first", "second"):
        write(course / "dist/hw/solution/hw.ipynb", text)
        assert "Do not hand out" not in ltgrade("build", cwd=course).stderr
    assert sorted(contents(course / "dist/hw/kept").values()) == [b"first", b"second"]


@pytest.mark.parametrize("stop", ["raise OSError(28, 'No space left')", "raise KeyboardInterrupt"])
def test_a_build_that_fails_while_it_writes_leaves_the_last_one(course, stop):
    write(course / "dist/hw/student/hw.ipynb", "my answers")
    before = contents(course / "dist/hw")
    done = subprocess.run([sys.executable, "-c", INTERRUPTED.format(stop), "build"], cwd=course, check=False)
    assert done.returncode
    assert contents(course / "dist/hw") == before


def test_a_killed_build_leaves_the_last_zips_and_the_next_one_finishes(course):
    built, kill = course / "dist/hw", INTERRUPTED.format("os.kill(os.getpid(), signal.SIGKILL)")
    before = contents(built)
    assert subprocess.run([sys.executable, "-c", kill, "build"], cwd=course, check=False).returncode == -9
    assert all(contents(built)[name] == before[name] for name in ("autograder.zip", "hw-student.zip"))
    assert ltgrade("build", cwd=course).stderr == ""
    ltgrade("build", "--out", "fresh", cwd=course)
    assert contents(built) == contents(course / "fresh/hw")


HANDOUT = "# Title\n" + "".join(
    f"\n```python\ndef {name}(n):\n    raise NotImplementedError\n```\n" for name in "abc"
)
# Questions can meet in two ways: by writing the same file, or by drawing from one generator.
ANSWERS = """
import pathlib, time

def through_a_file(n):
    pathlib.Path("shared.txt").write_text(str(n))
    time.sleep(0.001)
    return int(pathlib.Path("shared.txt").read_text())
""" + "".join(f"\ndef {name}(n):\n    return {k} * PASS(n)\n" for k, name in enumerate("abc", 2))
CHECKS = """
import numpy as np
from autograder.course import Assignment

hw, shared = Assignment(), np.random.default_rng(1)
""" + "".join(
    f"""
{name} = hw.function("{name}", points=1)
{name}.public(n=3)

@{name}.hidden
def any_{name}(rng):
    return {{"n": int(SOURCE.integers(10, 10**6))}}
"""
    for name in "abc"
)


@pytest.mark.skipif(cores() < 2, reason="one core makes no forks")
@pytest.mark.parametrize(("source", "passing"), [("shared", "int"), ("rng", "through_a_file")])
def test_a_build_on_every_core_gives_the_bytes_of_one_on_a_single_core(tmp_path, source, passing):
    write(tmp_path / "course.toml", 'title = "T"\nseed = "s"\n')
    write(tmp_path / "assignments/hw.md", HANDOUT)
    write(tmp_path / "solutions/hw/answers.py", ANSWERS.replace("PASS", passing))
    write(tmp_path / "solutions/hw/checks.py", CHECKS.replace("SOURCE", source))
    ltgrade("build", cwd=tmp_path)
    build(Course.find(tmp_path), "hw", tmp_path / "single")
    assert contents(tmp_path / "dist/hw") == contents(tmp_path / "single/hw")


def test_a_second_demo_keeps_marks_and_files(demo, tmp_path):
    out = shutil.copytree(demo / "ltgrade-demo", tmp_path / "ltgrade-demo")
    assert "Not read as" not in (demo / "printed.txt").read_text()
    with Gradebook.open(out) as book:
        question = next(q.name for q in book.setup.manifest.questions if q.kind == "written")
        book.marking.mark(question, [book.marking.answers(question)[0].seen], 1, "Nicely put.")
    for name in ("notes.txt", "submissions/simulated-002.ipynb"):
        write(out / name, "mine")

    assert "kept/submissions/simulated-002.ipynb" in ltgrade("demo", "--students", 3, cwd=tmp_path).stdout
    ltgrade("demo", "--students", 1, "--assignment", "hw01_bayes", cwd=tmp_path)

    assert "Nicely put." in (out / "feedback/simulated-001.html").read_text()
    assert (out / "notes.txt").read_text() == (out / "kept/submissions/simulated-002.ipynb").read_text()
    assert (out / "hw01_bayes/grades.csv").exists()


def test_init_does_not_write_through_a_link(tmp_path):
    (tmp_path / "test_course.py").symlink_to(tmp_path / "elsewhere.py")
    assert "nothing was written" in ltgrade("init", tmp_path, "--empty", check=False).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["test_course.py"]
