"""The worker's life: sharing it, its own failures, being killed, and refusing to start."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from autograder.sandbox import SandboxFailure, Worker, head_start
from tests.support.container import ORDINARY_USER

PROGRAM = "tests.sandbox.evaluator"


def evaluate(worker, code, **options):
    with worker.spawn(**options) as process:
        process.send(code.encode())
        return process.receive(10).decode()


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_each_process_starts_afresh_with_its_files(worker):
    code = "before = sorted(map(str, Path().rglob('*'))); Path('new').touch(); before, hash('a')"
    first, second = (evaluate(worker, code, files={"data/a.csv": b"1"}) for _ in range(2))
    assert first == second
    assert first.startswith("(['data', 'data/a.csv'], ")


def test_a_module_can_be_added_once_processes_have_started():
    is_loaded = "'scipy.linalg' in __import__('sys').modules"
    with Worker(PROGRAM) as worker:
        assert evaluate(worker, is_loaded) == "False"
        worker.later_imports = frozenset({"scipy.linalg"})
        assert evaluate(worker, is_loaded) == "True"
        worker.later_imports |= {"no_such_module"}
        assert evaluate(worker, "float(__import__('scipy').linalg.det([[2, 0], [0, 3]]))") == "6.0"


def test_large_messages_cross_in_both_directions(worker):
    text = repr("x" * 3_000_000)
    assert evaluate(worker, text) == text


def test_threads_and_forks_of_the_owner_can_spawn(worker):
    def job(number):
        return evaluate(worker, "Path('n').read_text()", files={"n": b"%d" % number}) == f"'{number}'"

    with ThreadPoolExecutor(4) as threads:
        assert all(threads.map(job, range(20)))
    context = multiprocessing.get_context("fork")
    forks = [context.Process(target=lambda: sys.exit(not all(map(job, range(5))))) for _ in range(3)]
    for fork in forks:
        fork.start()
    for fork in forks:
        fork.join()
    assert [fork.exitcode for fork in forks] == [0, 0, 0]


def test_a_folder_deeper_than_pythons_recursion_limit_is_removed(worker):
    code = "top = os.getcwd()\nfor _ in range(1200): os.mkdir('d'); os.chdir('d')\ntop"
    top = Path(evaluate(worker, code).strip("'"))
    assert top == Path("/content") if worker.is_private else not top.exists()


def test_no_descriptor_is_leaked(worker):
    before = psutil.Process().num_fds()
    for _ in range(5):
        evaluate(worker, "1")
    assert psutil.Process().num_fds() == before


def test_nothing_of_one_process_reaches_the_next(worker):
    evaluate(worker, "Path('LEFT' + 'BEHIND').touch()", files={"GIVEN" + "EARLIER": b"GIVEN" + b"EARLIER"})
    code = """
found = False
for line in Path('/proc/self/maps').read_text().splitlines():
    if ' rw' in line:
        start, end = (int(address, 16) for address in line.split()[0].split('-'))
        memory = ctypes.string_at(start, end - start)[::-1]
        found |= b'DNIHEBTFEL' in memory or b'REILRAENEVIG' in memory
found
"""
    assert evaluate(worker, code) == "False"
    assert evaluate(worker, code + "  # LEFTBEHIND") == "True", "the search itself must work"


@pytest.mark.parametrize("name", ["../escape", "/tmp/escape"])
def test_given_files_stay_in_the_scratch_folder(worker, name):
    with pytest.raises(SandboxFailure, match="outside the scratch folder"):
        worker.spawn(files={name: b""})


def test_a_worker_that_cannot_warm_up_says_why():
    with Worker(PROGRAM, preload=["no_such_library"]) as worker:
        for _ in range(2):
            with pytest.raises(SandboxFailure, match="No module named 'no_such_library'"):
                worker.spawn()


@pytest.mark.parametrize("guess", ["right", "other imports", "other confinement", "other path", "unneeded"])
def test_a_head_start_is_taken_up_only_if_it_suits_and_leaves_nothing(guess, mode, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    before = set(psutil.Process().children())
    early_imports = ["wave" if guess == "other imports" else "colorsys"]
    with head_start(early_imports, confined=guess != "other confinement"):
        (early,) = set(psutil.Process().children()) - before
        if guess == "other path":
            monkeypatch.syspath_prepend(tmp_path)
        if guess != "unneeded":
            with Worker(PROGRAM, preload=["colorsys"]) as worker:
                suits = guess == "right" or (guess == "other confinement" and not worker.is_private)
                assert alive(early) == suits
                assert (
                    evaluate(worker, "[name in sys.modules for name in ('colorsys', 'wave')]")
                    == "[True, False]"
                )
    assert set(psutil.Process().children()) <= before
    assert list(tmp_path.iterdir()) == []


def test_killing_the_grader_during_a_head_start_leaves_no_file(tmp_path):
    code = "import os, autograder.sandbox as s\nwith s.head_start([], confined=True): os._exit(0)"
    subprocess.run([sys.executable, "-c", code], check=True, env=os.environ | {"TMPDIR": str(tmp_path)})
    eventually(lambda: not any(tmp_path.iterdir()))


@pytest.mark.parametrize("stop", ["kill", "terminate"])
def test_the_workers_death_is_our_failure_and_takes_every_process_with_it(stop, mode):
    with Worker(PROGRAM) as worker, worker.spawn() as process:
        process.send(b"subprocess.Popen(['sleep', '60']).pid")
        process.receive(10)
        family = [*psutil.Process(process.pid).children(), psutil.Process(process.pid)]
        getattr(family[1].parent(), stop)()
        eventually(lambda: not any(map(alive, family)))
        with pytest.raises(SandboxFailure):
            process.receive(10)


def test_killing_the_grader_leaves_no_process_or_file(own_grader):
    own_grader.start("Path('started').touch(); subprocess.run(['sleep', '60'])", cpu_seconds=60)
    relay = psutil.Process(own_grader.relay.pid)
    eventually(lambda: "sleep" in [process.name() for process in relay.children(recursive=True)])
    family = relay.children(recursive=True)
    assert len(family) == (5 if own_grader.is_private else 4)
    own_grader.relay.kill()
    eventually(lambda: not any(map(alive, family)))
    assert list(own_grader.path("TMP").iterdir()) == []


@pytest.mark.parametrize("name", ["fft", "fft/__init__.py"])
def test_a_closed_path_among_the_libraries_is_closed_and_its_neighbours_are_not(mode, name):
    import numpy

    library = Path(numpy.__file__).parent
    with Worker(PROGRAM, closed=[library / name]) as worker:
        refusal = "FileNotFoundError" if worker.is_private else "PermissionError"
        assert evaluate(worker, f"open('{library}/fft/__init__.py')").startswith(refusal)
        assert evaluate(worker, "import numpy; int(numpy.ones(3).sum())") == "3"


def test_a_zipped_egg_can_be_imported(mode, tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "laid-1.0.egg", "w") as egg:
        egg.writestr("laid.py", "ANSWER = 42")
    monkeypatch.syspath_prepend(tmp_path / "laid-1.0.egg")
    with Worker(PROGRAM) as worker:
        assert evaluate(worker, "import laid; laid.ANSWER") == "42"


def test_what_a_library_keeps_open_stays_readable_and_cannot_be_changed(mode, tmp_path, monkeypatch):
    (tmp_path / "keeper.py").write_text("import os\nfile = open(os.__file__, 'rb', 0)\nfile.read(3)")
    monkeypatch.syspath_prepend(tmp_path)
    with Worker(PROGRAM, preload=["keeper"]) as worker:
        start = "import posix; from keeper import file; "
        assert evaluate(worker, f"{start}file.read(5) == Path(os.__file__).read_bytes()[3:8]") == "True"
        change = "posix.fchmod(file.fileno(), os.stat(os.__file__).st_mode)"
        assert evaluate(worker, start + change).startswith(("PermissionError", "OSError"))


def test_importing_the_sandbox_needs_nothing_that_only_linux_has():
    missing = ["pyseccomp", "py_landlock", "fcntl", "pwd"]
    code = f"import sys, psutil; sys.modules.update(dict.fromkeys({missing})); import autograder.sandbox"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_an_ordinary_user_without_landlock_is_refused_with_the_ways_out(make_container):
    box = make_container(ORDINARY_USER, False, "checkout")
    refusal = box.run(box.python, "relay.py", "confined", input="")
    assert refusal.returncode == 1
    assert all(way in refusal.stderr for way in ("no Landlock", "Linux 5.13", "as root", "--no-sandbox"))
    assert (
        box.run(box.python, "relay.py", "unconfined", input='{"code": "6 * 7"}').stdout
        == 'unconfined\n"42"\n'
    )


def test_root_without_landlock_is_refused_while_permissions_leave_anything_open(make_container):
    box = make_container(0, False, "wheel")
    box.path("/srv/dist").mkdir(parents=True)
    box.path("/srv/dist/autograder.zip").touch()
    box.path("/opt").chmod(0o700)
    arguments = [box.python, "relay.py", "confined", "/srv/dist/autograder.zip", "/srv/out"]
    assert "where every user can read them" in box.run(*arguments, input="").stderr
    box.path("/opt").chmod(0o755)
    refusal = box.run(*arguments, input="").stderr
    for named in (
        "/home/grader",
        "site-packages/ltcore",
        "/srv/dist ",
        "/srv/out",
        "chmod o-w /dev/shm /tmp",
    ):
        assert named in refusal
