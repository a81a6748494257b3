"""What no grader can avoid: the student's own cells and the checks' calls to them, in a warm process."""

import contextlib
import importlib
import io
import os
import signal
import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import FunctionType
from typing import NamedTuple

import matplotlib.pyplot as plt
import nbformat
from IPython.core.interactiveshell import InteractiveShell

from autograder.engine import figure_stock
from autograder.engine.bundle import Bundle
from autograder.engine.settings import Settings
from autograder.formats import load_bundle
from autograder.runtime.checker import Checker, LocalAnswers, PutOff, Stopped
from autograder.runtime.follow_through import reachable_names
from autograder.runtime.kinds.values import Values
from autograder.runtime.observe import Request
from autograder.runtime.records import Record
from table.floor import Job

ENDLESS_SECONDS = 2
"""The course's code takes milliseconds, so what runs this long is charged the grader's whole limit."""


class Own(NamedTuple):
    seconds: float
    ends: bool
    job: Job


def _within_limit(action: Callable[[], object], limit: float) -> tuple[object, float]:
    """Return what the action gave and its CPU time, or None and the limit if it seems endless."""
    signal.signal(signal.SIGPROF, signal.default_int_handler)
    result, started = None, time.process_time()
    signal.setitimer(signal.ITIMER_PROF, ENDLESS_SECONDS)
    with contextlib.suppress(Exception, KeyboardInterrupt):
        result = action()
    seconds = time.process_time() - started
    time_left, _ = signal.setitimer(signal.ITIMER_PROF, 0)
    return (result, seconds) if time_left else (None, limit)


class _TimedStudent(LocalAnswers):
    """Adds up the CPU time of the calls. Calls to code that an earlier student also wrote are timed once."""

    def __init__(self, namespace: dict, known: dict) -> None:
        super().__init__(namespace)
        self.namespace, self.known, self.seconds = namespace, known, 0.0
        self.timed_out: set[tuple] = set()
        self.is_endless = False
        self.requests: list[Request] = []

    def respond(self, request: Request) -> str:
        self.requests.append(request)
        attempt = request.question, *request.replacements
        if attempt in self.timed_out:
            raise Stopped("endless")
        names = [request.question, *sorted(reachable_names(self.namespace, request.question))]
        code = tuple(f.__code__ for f in map(self.namespace.get, names) if isinstance(f, FunctionType))
        key = attempt, request.calls, code
        if key not in self.known or not code:
            figure_stock.stock_up()  # An empty figure is not the student's work.
            self.known[key] = _within_limit(partial(super().respond, request), Settings.question_seconds)
        reply, seconds = self.known[key]
        self.is_endless |= reply is None
        if reply is None and request.is_brief:
            raise PutOff
        self.seconds += seconds
        if reply is None:
            self.timed_out.add(attempt)
            raise Stopped("endless")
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


def own_seconds(built: Path, notebooks: list[Path], waits: dict[str, int]) -> list[Own]:
    """Call this in a process of its own.

    Endless code is charged its limit, unless the grader had no need to wait for it. `waits` says how many
    of each student's statements it did wait for.
    """
    _enter_kit(built)
    records = _records(load_bundle(built / "autograder.zip"))

    def run(notebook: Path, known: dict) -> Own:
        cells = [source for source, is_run in _code_cells(notebook) if is_run]
        namespace = {"__name__": "__main__"}
        runs = [partial(exec, source, namespace) for source in cells]
        cell_seconds = [_within_limit(cell, Settings.cell_seconds)[1] for cell in runs]
        student = _TimedStudent(namespace, known)
        list(Checker(records, student).verdicts())
        plt.close("all")
        ending = [seconds for seconds in cell_seconds if seconds < ENDLESS_SECONDS]
        waited = Settings.cell_seconds * waits.get(notebook.stem, 0)
        ends = ending == cell_seconds and not student.is_endless
        return Own(sum(ending) + waited + student.seconds, ends, (cells, student.requests))

    with contextlib.redirect_stdout(io.StringIO()):
        run(built / "solution" / f"{built.name}.ipynb", {})  # First use is start-up, which is ours to count.
        known: dict = {}
        return [run(notebook, known) for notebook in notebooks]


def check_seconds(built: Path) -> list[tuple[float, str, bool]]:
    """Time the first `grader.check` of each model answer, and say whether it only compares values."""
    _enter_kit(built)
    shell, costs = InteractiveShell.instance(), []
    with contextlib.redirect_stdout(io.StringIO()):
        for number, (source, is_run) in enumerate(_code_cells(built / "solution" / f"{built.name}.ipynb")):
            if is_run or number == 0:
                shell.run_cell(source).raise_error()
        for name, record in _records(load_bundle(built / "autograder.zip")).items():
            started = time.perf_counter()
            assert shell.run_cell(f"grader.check({name!r})").result.passed_all, name
            compares_values = isinstance(record.groups[0].kind, Values) and not record.supplied
            costs.append((time.perf_counter() - started, name, compares_values))
    return costs
