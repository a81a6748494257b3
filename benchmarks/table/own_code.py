"""What no grader can avoid: the student's own cells and the checks' calls to them, in a warm process."""

import contextlib
import importlib
import io
import os
import sys
import time
import warnings
from pathlib import Path
from types import FunctionType

import matplotlib.pyplot as plt
import nbformat
from IPython.core.interactiveshell import InteractiveShell

from autograder.bundle import Bundle
from autograder.runtime.checker import Checker
from autograder.runtime.local import LocalStudent
from autograder.runtime.observe import reachable_names
from autograder.runtime.protocol import Request
from autograder.runtime.records import Record
from autograder.runtime.values import Values


class _TimedStudent(LocalStudent):
    """Adds up the CPU time of the calls. Calls to code that an earlier student also wrote are timed once."""

    def __init__(self, namespace: dict, known: dict) -> None:
        super().__init__(namespace)
        self.namespace, self.known, self.seconds = namespace, known, 0.0

    def respond(self, request: Request) -> str:
        used = map(
            self.namespace.get, [request.question, *sorted(reachable_names(self.namespace, request.question))]
        )
        code = tuple(each.__code__ for each in used if isinstance(each, FunctionType))
        key = request.question, request.calls, tuple(request.replacements), code
        if key not in self.known or not code:
            started = time.process_time()
            reply = super().respond(request)
            self.known[key] = reply, time.process_time() - started
        reply, seconds = self.known[key]
        self.seconds += seconds
        return reply


def _records(bundle: Bundle) -> dict[str, Record]:
    names = [question.name for question in bundle.manifest.questions if question.kind != "written"]
    return {name: Record.from_text(bundle.record_text(name)) for name in names}


def _code_cells(notebook: Path) -> list[tuple[str, bool]]:
    """Return each cell's source, and whether grading runs it."""
    cells = [cell for cell in nbformat.reader.reads(notebook.read_text()).cells if cell.cell_type == "code"]
    return [(cell.source, "otter_ignore" not in cell.metadata.get("tags", ())) for cell in cells]


def _enter_kit(built: Path) -> None:
    os.chdir(built / "student")
    sys.path.insert(0, str(built / "student"))
    plt.switch_backend("agg")
    warnings.simplefilter("ignore")
    importlib.import_module("scipy.stats")


def own_seconds(built: Path, notebooks: list[Path]) -> float:
    """Return the mean CPU time for one submission. Call this in a process of its own."""
    _enter_kit(built)
    records = _records(Bundle.load(built / "autograder.zip"))

    def run(notebook: Path, known: dict) -> float:
        cells, namespace = _code_cells(notebook), {"__name__": "__main__"}
        started = time.process_time()
        for source in (source for source, is_run in cells if is_run):
            with contextlib.suppress(Exception):
                exec(source, namespace)
        cell_seconds = time.process_time() - started
        student = _TimedStudent(namespace, known)
        Checker(records, student).verdicts()
        plt.close("all")
        return cell_seconds + student.seconds

    with contextlib.redirect_stdout(io.StringIO()):
        run(built / "solution" / f"{built.name}.ipynb", {})  # First use is start-up, which is ours to count.
        known: dict = {}
        return sum(run(notebook, known) for notebook in notebooks) / len(notebooks)


def check_seconds(built: Path) -> list[tuple[float, str, bool]]:
    """Time the first `grader.check` of each model answer, and say whether it only compares values."""
    _enter_kit(built)
    shell, costs = InteractiveShell.instance(), []
    with contextlib.redirect_stdout(io.StringIO()):
        for number, (source, is_run) in enumerate(_code_cells(built / "solution" / f"{built.name}.ipynb")):
            if is_run or number == 0:
                shell.run_cell(source).raise_error()
        for name, record in _records(Bundle.load(built / "autograder.zip")).items():
            started = time.perf_counter()
            assert shell.run_cell(f"grader.check({name!r})").result.passed_all, name
            compares_values = isinstance(record.groups[0].judge, Values) and not record.supplied
            costs.append((time.perf_counter() - started, name, compares_values))
    return costs
