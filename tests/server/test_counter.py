"""Hand-ins from receipt to gradebook, under everything that could lose one."""

import errno
import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from itertools import permutations
from pathlib import Path

import psutil
import pytest

from autograder.errors import UserError
from autograder.gradebook import Gradebook
from autograder.gradebook.served.attempts import Attempts
from autograder.workflows.grading import grade_class
from autograder.workflows.importing import import_assignment
from autograder.workflows.serving.counter import Counter
from autograder.workflows.serving.shelves import NotStored
from tests.grading.test_environments import Lab
from tests.sandbox.test_worker import eventually
from tests.support.nbgrader import answer, checks, save
from tests.support.otter import read_rows, write_zip
from tests.support.served import ServedTerm

TERM = """roster = "class.csv"
timezone = "UTC"
percent_per_day = 10

[assignments.small]
due = "2099-01-15"
closes = 2
attempts = 3
bundle = "small.zip"
groups = "teams.csv"
extensions = { s12 = "2099-01-20" }

[assignments.unbuilt]
bundle = "unbuilt.zip"
"""
PATIENCE = 120
KILLED = """
import os, sys
from datetime import UTC, datetime
from pathlib import Path
from autograder.workflows.serving.counter import Counter

counter, notebook = Counter(Path(sys.argv[1])), sys.stdin.buffer.read()
for student in sys.argv[2:]:
    counter.hand_in("small", student, {"small.ipynb": notebook}, datetime.now(UTC))
os.kill(os.getpid(), 9)
"""


def new_term(folder, course):
    (folder / "teams.csv").write_text("student,group\ns01,Owls\ns02,Owls\n")
    return ServedTerm(folder, course, term=TERM).folder


@pytest.fixture(scope="module")
def counter(tmp_path_factory, course):
    with Counter(new_term(tmp_path_factory.mktemp("counter"), course)) as counter:
        yield counter


def hand_in(counter, student, notebook, at=None):
    return counter.hand_in("small", student, {"small.ipynb": notebook}, at or datetime.now(UTC))


def graded(counter, attempt):
    attempt = counter.wait(attempt, PATIENCE, graded=True)
    assert attempt.state != "waiting", counter.trouble(attempt.assignment)
    return attempt


def until(is_so):
    end = time.monotonic() + PATIENCE
    while not is_so():
        assert time.monotonic() < end
        time.sleep(0.05)


def row(counter, student):
    return counter.books.parts["small"].book.row(student)


def test_a_receipt_leads_to_public_verdicts_and_then_to_the_gradebook(counter, course):
    notebook = course.notebook(double="2 if x == 1 else 0", why="They cancel.")
    arrived = datetime(2099, 1, 16, 12, tzinfo=UTC)
    attempt = hand_in(counter, "s03@example.edu", notebook, arrived)
    assert (attempt.number, attempt.who, attempt.digest) == (1, "s03", hashlib.sha256(notebook).hexdigest())
    assert counter.files(attempt) == {"small.ipynb": notebook}
    assert graded(counter, attempt).state == "graded"

    double, half, why = counter.early_result(attempt).questions
    assert [(each.hidden, each.passed) for each in double.verdict.groups] == [(False, True)]
    assert (double.score, half.score, why.answer) == (None, None, "They cancel.")
    assert [score.points for score in row(counter, "s03").scores.values()] == [0, 4, None]
    assert (row(counter, "s03").submission.submitted_at, row(counter, "s03").late.days) == (arrived, 1)


def test_an_unreadable_attempt_buries_nothing_and_is_not_spent(counter, course):
    good, bad = hand_in(counter, "s04", course.notebook()), hand_in(counter, "s04", b'{"cells": [')
    assert [graded(counter, each).state for each in (good, bad)] == ["graded", "unreadable"]
    assert "small.ipynb" in counter.early_result(bad).notes[0]
    assert counter.attempts_left("small", "s04") == 2
    graded(counter, hand_in(counter, "s04", b""))
    assert row(counter, "s04").earned == 8
    assert "Attempt 3 could not be read, so attempt 1 counts." in row(counter, "s04").notes

    kit = course.fixed.with_name("small-student.zip").read_bytes()
    untouched = counter.hand_in("small", "s04", {"small-student.zip": kit}, datetime.now(UTC))
    assert graded(counter, untouched).state == "untouched"
    assert counter.attempts_left("small", "s04") == 2
    assert "Attempt 4 has no answers, so attempt 1 counts." in row(counter, "s04").notes


def test_the_attempt_that_counts_is_entered_in_whatever_order_they_finish(tmp_path, course, monkeypatch):
    with Counter(new_term(tmp_path, course)) as counter:
        start_grading = counter._dispatcher.add
        monkeypatch.setattr(counter._dispatcher, "add", lambda _: None)
        uploads = [course.notebook(double="0"), course.notebook(), b'{"cells": [']
        for number, order in enumerate(permutations(range(3)), 3):
            student = f"s0{number}"
            attempts = [hand_in(counter, student, each) for each in uploads]
            for place in order:
                start_grading(attempts[place])
                graded(counter, attempts[place])
                is_settled = {1, 2} <= set(order[: order.index(place) + 1])
                assert counter.books.parts["small"].book.entries()[student].waiting != is_settled, order
            assert row(counter, student).earned == 8, order
            assert row(counter, student).submission.submitted_at == attempts[1].arrived


def test_a_group_shares_a_limit_that_is_exact_under_concurrent_uploads(counter, course):
    def attempt(number):
        try:
            return hand_in(counter, f"s0{1 + number % 2}", course.notebook(why=f"Version {number}."))
        except UserError as refusal:
            assert "Your group has used all 3 attempts" in str(refusal)

    with ThreadPoolExecutor(8) as threads:
        taken = list(filter(None, threads.map(attempt, range(8))))
    assert sorted(each.number for each in taken) == [1, 2, 3]
    assert [graded(counter, each).state for each in taken] == ["graded"] * 3
    assert counter.attempts("small", "s01") == counter.attempts("small", "s02")
    latest, book = counter.latest("small"), counter.books.parts["small"].book
    assert latest["s01"] == latest["s02"] and latest["s01"].number == 3
    written = counter.early_result(latest["s01"]).questions[-1].answer
    assert [book.result(each).questions[-1].answer for each in ("s01", "s02")] == [written] * 2
    assert row(counter, "s02").status == "needs marking"


def test_a_submission_cannot_read_the_terms_folder(counter, course):
    folder = counter.books.term.folder
    paths = [str(folder / name) for name in ("server.sqlite", "small.zip", "small/gradebook.sqlite")]
    pry = f"import os\nseen = [path for path in {paths!r} if os.access(path, os.R_OK) and open(path, 'rb')]"
    graded(counter, hand_in(counter, "s08", course.notebook(first=pry, double="0 if seen else 2 * x")))
    assert row(counter, "s08").earned == 8


@pytest.mark.parametrize(
    ("student", "files", "day", "says"),
    [
        ("nobody", {"a.ipynb": b"x"}, 1, "nobody is not in the class"),
        ("s09", {}, 1, "No file was chosen"),
        ("s09", {"a": b"x", "../a": b"y"}, 1, "a plain name of its own"),
        ("s09", {"a": b"x", "a/b": b"y"}, 1, "used twice"),
        ("s09", {"a" * 300: b"x"}, 1, "too long"),
        ("s09", {"a.ipynb": b"x"}, 18, "closed at 2099-01-17 23:59"),
        ("s12", {"a.ipynb": b"x"}, 23, "closed at 2099-01-22 23:59"),
    ],
)
def test_a_refusal_says_why_and_leaves_nothing(counter, student, files, day, says):
    with pytest.raises(UserError, match=says):
        counter.hand_in("small", student, files, datetime(2099, 1, day, tzinfo=UTC))
    assert not {"s09", "s12"} & counter.latest("small").keys()
    assert not list((counter.books.term.folder / "small/attempts").glob(".partial*"))


def test_a_second_server_is_refused(counter):
    with pytest.raises(UserError, match="Another server is running"):
        Counter(counter.books.term.folder)


def test_a_full_disk_gives_no_receipt_and_loses_no_result(counter, course, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def no_room(*_):
        raise UserError("database or disk is full")

    for target, failure in (("os.fsync", full), (f"{Attempts.__module__}.Attempts.add", no_room)):
        with monkeypatch.context() as patch, pytest.raises(NotStored):
            patch.setattr(target, failure)
            hand_in(counter, "s10", course.notebook())
    assert not list(counter.books.term.folder.glob("small/attempts/s10*/*"))

    with monkeypatch.context() as patch:
        patch.setattr(Gradebook, "save_result", no_room)
        patch.setattr(Attempts, "save_early_result", no_room)
        attempt = hand_in(counter, "s10", course.notebook())
        until(lambda: "disk is full" in counter.trouble("small"))
        assert counter.wait(attempt, 0).state == "waiting"
    assert (graded(counter, attempt).number, row(counter, "s10").earned) == (1, 8)
    assert counter.early_result(attempt).file_name == "small.ipynb"


def test_work_for_a_missing_bundle_is_kept_and_staff_are_told(counter, course):
    attempt = counter.hand_in("unbuilt", "s01", {"small.ipynb": course.notebook()}, datetime.now(UTC))
    until(lambda: "unbuilt.zip" in counter.trouble("unbuilt"))
    assert counter.wait(attempt, 0).state == "waiting"


def test_a_regrade_is_grade_run_on_the_attempts(counter, course):
    folder = counter.books.term.folder
    graded(counter, hand_in(counter, "s11", course.notebook(half="x // 2")))
    arguments = folder / "small.zip", folder / "small/attempts", folder / "small"
    rows = counter.books.parts["small"].book.rows()
    run = grade_class(*arguments)
    assert (run.reasons, run.rows) == ({}, rows)

    shutil.copy(course.fixed, folder / "small.zip")
    regrade = counter.regrade("small")
    regrade.wait(PATIENCE)
    assert (regrade.error, regrade.done, regrade.total) == ("", run.unchanged, run.unchanged)
    assert [move for move in regrade.moves if "half" in move] == ["s11: 8 -> 6 (changed checks: half 4 -> 2)"]
    graded(counter, hand_in(counter, "s13", course.notebook(half="x // 2")))
    assert row(counter, "s13").earned == 6


def test_endless_loops_hold_up_nobody_and_give_way_to_their_correction(counter, course):
    endless = [hand_in(counter, each, course.notebook(first="while True: pass")) for each in ("s05", "s06")]
    assert graded(counter, hand_in(counter, "s07", course.notebook())).state == "graded"
    assert graded(counter, hand_in(counter, "s05", course.notebook())).state == "graded"
    assert [counter.wait(each, 0).state for each in endless] == ["waiting"] * 2
    assert (row(counter, "s05").earned, row(counter, "s06").status) == (8, "not graded")
    eventually(lambda: any(map(gives_way, psutil.Process().children(recursive=True))))


def gives_way(process):
    """Whether it is a sandbox that comes last, also where Linux shares the cores among sessions."""
    with suppress(OSError, psutil.Error):
        session = Path(f"/proc/{process.pid}/autogroup")
        is_last = os.getsid(process.pid) == process.pid and process.nice() == 19
        return is_last and (not session.exists() or session.read_text().endswith("nice 19\n"))


def test_every_receipt_outlives_a_kill_and_the_loss_of_both_databases(tmp_path, course):
    folder, students = new_term(tmp_path, course), ["s01", "s02", "s03", "s03"]
    killed = subprocess.run([sys.executable, "-c", KILLED, folder, *students], input=course.notebook())
    assert killed.returncode == -signal.SIGKILL
    (folder / "small/attempts/.partial-cut").mkdir()

    def finish():
        with Counter(folder) as counter:
            attempts = [each for key in ("s01", "s03") for each in counter.attempts("small", key)]
            assert [graded(counter, each).state for each in attempts] == ["graded"] * 4
        rows = read_rows(folder / "small/grades.csv")
        return {key: each["double"] for key, each in rows.items() if each["status"] != "missing"}

    assert finish() == {"s01": "4", "s02": "4", "s03": "4"}
    assert not (folder / "small/attempts/.partial-cut").exists()

    # The first copy of the server's database is older than every attempt.
    (folder / "server.sqlite").write_bytes(b"Not a database. " * 100)
    with pytest.raises(UserError, match=r"is missing or damaged.*copy .*backups"):
        Counter(folder)
    shutil.copy(min(folder.glob("backups/server-*")), folder / "server.sqlite")
    shutil.move(folder / "small/attempts", tmp_path / "kept")
    shutil.rmtree(folder / "small")
    shutil.copytree(tmp_path / "kept", folder / "small/attempts")
    assert finish() == {"s01": "4", "s02": "4", "s03": "4"}


def test_otter_and_nbgrader_bundles_show_only_their_public_tests(tmp_path, course, monkeypatch):
    (tmp_path / "lab").mkdir()
    lab = Lab(tmp_path / "lab")
    lab.wheel("plum")
    cases = [{"code": ">>> answer > 0\nTrue", "hidden": False}, {"code": ">>> answer\n2", "hidden": True}]
    test = {"name": "q1", "points": 2, "suites": [{"type": "doctest", "cases": cases}]}
    files = {"run_autograder": "", "tests/q1.py": f"OK_FORMAT = True\ntest = {test!r}"}
    write_zip(tmp_path / "otter.zip", files | {"requirements.txt": "plum\n"})
    for name in ("UV_CONFIG_FILE", "UV_OFFLINE", "UV_CACHE_DIR", "LTGRADE_CACHE"):
        monkeypatch.setenv(name, lab.environment[name])
    cells = [answer("a", "answer = 2"), checks("q1", "assert answer > 0", "assert answer == 2")]
    save(tmp_path / "source/ps1/ps1.ipynb", cells)
    import_assignment(tmp_path / "source/ps1", tmp_path / "imported")
    released = json.loads(next((tmp_path / "imported/student").rglob("*.ipynb")).read_text())
    blanks = {"otter": {"hw.py": b"answer = ..."}, "ps1": {"ps1.ipynb": json.dumps(released).encode()}}
    released["cells"][0]["source"] = "answer = 1"
    term = """roster = "class.csv"
    assignments = { otter.bundle = "otter.zip", ps1.bundle = "imported/autograder.zip" }"""
    uploads = {
        "otter": {"hw.py": b"import plum\nanswer = plum.VERSION"},
        "ps1": {"ps1.ipynb": json.dumps(released).encode()},
    }
    with Counter(ServedTerm(tmp_path, course, term=term).folder) as counter:
        for name, earned in (("otter", 1), ("ps1", 0)):
            attempt = graded(counter, counter.hand_in(name, "s01", uploads[name], datetime.now(UTC)))
            (early,) = counter.early_result(attempt).questions
            assert [(each.hidden, each.passed) for each in early.verdict.groups] == [(False, True)]
            assert (early.score, counter.books.parts[name].book.row("s01").total) == (None, earned)
            blank = counter.hand_in(name, "s02", blanks[name], datetime.now(UTC))
            assert graded(counter, blank).state == "untouched"
