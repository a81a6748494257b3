"""What a new process does before its program, whether it is a fork or a fresh interpreter."""

import contextlib
import gc
import importlib
import multiprocessing
import os
import pickle
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable, Iterable
from typing import NoReturn

import psutil

from autograder.sandbox import limits, usage
from autograder.sandbox.protocol import NUMBER, Channel, Order, Plan

Serve = Callable[[Channel], None]


def preload(modules: list[str]) -> None:
    del sys.argv[1:]
    gc.disable()  # Imports make little garbage, and looking for it slows them.
    for module in modules:
        importlib.import_module(module)


def warm_up(plan: Plan) -> Serve:
    preload(plan.preload)
    program = importlib.import_module(plan.program)
    gc.freeze()  # So that a collection in the warm-up passes over the libraries.
    program.warm()
    _make_pools_alike_everywhere()
    _settle()
    del os.environ["XDG_CACHE_HOME"]
    serve: Serve = program.serve
    return serve


def preload_later(modules: Iterable[str]) -> None:
    for module in modules:
        if module not in sys.modules:
            sys.dont_write_bytecode = False
            with contextlib.suppress(Exception):  # A process that needs it will meet the error itself.
                preload([module])
            _settle()


def _settle() -> None:
    gc.freeze()  # A collection in a fork would otherwise copy every page that holds an object.
    gc.enable()
    sys.dont_write_bytecode = True


def run(serve: Serve, order: Order, incoming: int, outgoing: int, confine: Callable[[], int]) -> NoReturn:
    """`confine` returns the id by which the grader knows this process."""
    leave, status = os._exit, 1
    try:
        os.environ["HOME"] = os.environ["USERPROFILE"] = order.scratch
        os.environ["TMPDIR"] = tempfile.tempdir = order.scratch
        pid = confine()
        os.chdir(order.scratch)
        _silence(0, 1, 2)
        os.write(outgoing, NUMBER.pack(pid))  # Any death before this is the sandbox's own failure.
        serve(Channel(incoming, outgoing))
        status = 0
    except Exception:
        traceback.print_exc()  # To the worker's log, until the standard streams are silenced.
    finally:
        leave(status)


def main() -> None:
    """Be a fresh interpreter, whose channel is its standard input and output."""
    plan, order = pickle.load(sys.stdin.buffer)
    incoming, outgoing = os.dup(0), os.dup(1)
    _silence(0, 1)
    threading.Thread(target=_end_with, args=[psutil.Process(plan.owner)], daemon=True).start()
    run(warm_up(plan), order, incoming, outgoing, confine=os.getpid)


def _end_with(grader: psutil.Process) -> None:
    grader.wait()
    usage.kill_family(psutil.Process())


def _make_pools_alike_everywhere() -> None:
    for name in ("cpu_count", "process_cpu_count"):
        if hasattr(os, name):
            setattr(os, name, lambda: limits.CORES)
    if hasattr(os, "fork"):
        # Forking is not the default on macOS, or from Python 3.14.
        # If we called `set_start_method`, a student's own call would fail.
        default = vars(multiprocessing.context)["_default_context"]
        default._default_context = multiprocessing.get_context("fork")


def _silence(*streams: int) -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in streams:
        os.dup2(nowhere, stream)
    os.close(nowhere)
