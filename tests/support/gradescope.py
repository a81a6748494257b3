"""Lay out Gradescope's folders in a container, and run the bundle's own `run_autograder` there."""

import json
import shutil
import zipfile

SIMULATED_STUDENT = {"email": "jo@example.edu", "id": 7, "name": "Jo Doe", "sid": "solution"}


def lay_out(box, bundle, files, users=(SIMULATED_STUDENT,)):
    """Everything is left open to all users, as nothing says that Gradescope closes it."""
    top = box.path("/autograder")
    shutil.rmtree(top, ignore_errors=True)
    for folder in ("submission", "results"):
        (top / folder).mkdir(parents=True)
    with zipfile.ZipFile(bundle) as archive:
        archive.extractall(top / "source")
    shutil.copy(top / "source/run_autograder", top)
    (top / "run_autograder").chmod(0o755)
    for name, content in files.items():
        (top / "submission" / name).write_bytes(content)
    (top / "submission_metadata.json").write_text(json.dumps({"id": 1, "users": list(users)}))


def command(box, *environment):
    return box.command("env", *environment, "/autograder/run_autograder", cwd="/autograder")


def results(box):
    return json.loads(box.path("/autograder/results/results.json").read_text())


def scores(report):
    return {test["name"]: test["score"] for test in report["tests"] if "score" in test}
