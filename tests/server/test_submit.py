"""`grader.submit()`, from a real kernel that has only the kit which the server handed out."""

import io
import json
import re
import threading
import time
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import nbformat
import pytest

from autograder.runtime.course_server import CourseServer
from tests.support.editor import editing
from tests.support.notebooks import students_environment

SUBMIT = "grader.submit()"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def student(busy_term):
    client = busy_term.client(busy_term.punctual[1])
    client.token = re.search(r'id="token"[^>]* value="(\w+)"', client.post("/token").text)[1]
    return client


@pytest.fixture(scope="module")
def kernel(student, course, home, tmp_path_factory):
    folder = tmp_path_factory.mktemp("work")
    (folder / "small-student.zip").write_bytes(student.get("/assignments/small/kit").content)
    notebook = nbformat.reads(course.notebook(double="x + 2").decode(), 4)
    environment = students_environment(home / "site") | dict.fromkeys(
        ["XDG_CONFIG_HOME", "APPDATA"], str(home)
    )
    with editing(notebook, folder / "my work.ipynb", environment) as editor:
        greeting = editor.run(editor.set_up)
        assert f"run grader.submit() in a new cell, or upload the notebook at {student.address}" in greeting
        yield editor


@pytest.fixture
def editor(kernel):
    kernel.asked.clear()
    return kernel


def by_hand(editor, source=SUBMIT, typing=()):
    if editor.notebook.cells[-1].source != source:
        time.sleep(1.1)
    return editor.run(source, typing)


@contextmanager
def pointed_at(editor, **server):
    """As if the kit had come from elsewhere. With nothing, from no server."""
    path = editor.path.with_name("tests") / "lib/contents.txt"
    contents = json.loads(was := path.read_text())
    path.write_text(json.dumps(contents | {"server": server and contents["server"] | server}))
    yield
    path.write_text(was)


def test_run_all_neither_asks_nor_hands_in(editor, student):
    for cell in ("pass", SUBMIT):
        editor.client.execute(cell, allow_stdin=True)
    while (message := editor.client.get_iopub_msg(timeout=60))["msg_type"] != "display_data":
        pass
    assert message["content"]["data"]["text/plain"].startswith("NOT HANDED IN: Run All never hands in")
    assert "Attempt 1" not in student.get("/assignments/small").text


def test_the_notebook_on_screen_is_handed_in_and_the_token_stays_out_of_it(editor, student, home):
    assert "NOT HANDED IN: the server does not know that token" in by_hand(editor, typing=["wröng"])
    editor.write_answer("Typed, and not yet saved.")
    assert by_hand(editor, typing=[f" {student.token}\n"]).startswith("NOT HANDED IN YET: save")
    assert [each["password"] for each in editor.asked] == [True, True]

    assert editor.save()["text/plain"].startswith("Handed in: attempt 1 at Small homework, by Student 58")
    said = editor.next_update()["text/plain"]
    assert "We read my work.ipynb" in said
    assert re.search(r"double: not right yet\n +Call: +double\(x=1\)", said)
    assert 'why: written\n    "Typed, and not yet saved."' in said
    assert student.get("/assignments/small/attempts/1/download").content == editor.path.read_bytes()

    editor.write_answer("On second thoughts, no.")
    assert editor.save()["text/plain"].startswith("OUT OF DATE")

    (kept,) = (home / "ltgrade/tokens").iterdir()
    assert (kept.read_text(), kept.stat().st_mode & 0o777) == (student.token, 0o600)
    files = [path.read_bytes() for path in editor.path.parent.rglob("*") if path.is_file()]
    assert student.token.encode() not in b"".join([*files, said.encode()])


def test_a_late_hand_in_asks_first_and_takes_the_students_modules_along(editor, student, home):
    nbformat.write(editor.notebook, editor.path)
    editor.path.with_name("extra.py").write_text("extra = 1")
    call = "grader.submit('my work.ipynb', files=['extra.py'])"
    with pointed_at(editor, assignment="overdue"):
        token = [] if any(home.glob("ltgrade/tokens/*")) else [student.token]
        said = by_hand(editor, call, typing=[*token, ""])
        assert said.startswith("NOT HANDED IN: you did not type yes. Attempt 1 is on time.")
        said = by_hand(editor, call, typing=["Yes"])
    assert said.startswith("Handed in: attempt 2")
    assert "3 days late" in said
    assert "NOT VERIFIED" in said
    sent = zipfile.ZipFile(io.BytesIO(student.get("/assignments/overdue/attempts/2/download").content))
    assert {"my work.ipynb", "extra.py"} < set(sent.namelist())


def test_another_server_gets_no_kept_token_and_cannot_redirect_a_new_one(editor, student):
    heard = []

    class Redirecting(BaseHTTPRequestHandler):
        def do_GET(self):
            heard.append(self.headers["Authorization"])
            self.send_response(302)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Redirecting) as other:
        threading.Thread(target=other.handle_request, daemon=True).start()
        with pointed_at(editor, url=f"http://127.0.0.1:{other.server_port}"):
            said = by_hand(editor, typing=["another"])
            other.server_close()
            assert re.match(
                r"NOT HANDED IN: \S+ did not answer .*refused", by_hand(editor, typing=["another"])
            )
    assert heard == ["Bearer another"]
    assert re.match(r"NOT HANDED IN: \S+ did not answer \(HTTP status 302.*Check your connection", said)


def test_a_kit_from_no_server_and_colab_are_told_what_to_do(editor, student):
    with pointed_at(editor):
        assert by_hand(editor).startswith("NOT HANDED IN: this kit did not come from a course's server")
    editor.run("type(get_ipython()).__str__ = lambda _: '<google.colab._shell.Shell>'")
    said = editor.run(SUBMIT)
    editor.run("del type(get_ipython()).__str__")
    assert said.startswith("NOT HANDED IN: on Colab")
    assert said.endswith(f"upload it at {student.address}/assignments/small")
    assert editor.asked == []


def test_a_token_goes_only_over_https_or_to_this_computer():
    private = ["https://lt.example.edu", "http://localhost:80", "http://127.0.0.1:1", "http://[::1]:2"]
    public = [
        "http://lt.example.edu",
        "http://127.0.0.1.example.edu",
        "http://localhost@a.example",
        "ftp://::1",
    ]
    assert [url for url in private + public if CourseServer(url, "hw").is_private] == private
