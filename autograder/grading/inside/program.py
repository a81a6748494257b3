"""Run one notebook, then call its answers for as long as the judge asks."""

import _thread
import os
import resource
import signal
import sys
import warnings
from typing import Protocol

import matplotlib.pyplot as plt
import msgspec
from IPython.core.interactiveshell import InteractiveShell

from autograder.grading.inside import stand_ins
from autograder.grading.inside.accounts import account
from autograder.grading.inside.execution import Execution
from autograder.grading.inside.shell import close_figures, ignore, make_shell, reset_streams
from autograder.grading.messages import Ask, Finished, Place, Reply, Run, Starting
from autograder.runtime import drawing  # noqa: F401  (A confined process could not import it later.)
from autograder.runtime.codec import Code
from autograder.runtime.observe import respond
from autograder.runtime.protocol import Request
from autograder.runtime.seeding import seed_everything

SEED = 0
HOARDED_KIB = 256 * 1024

_encode = msgspec.msgpack.Encoder().encode
_decode_run = msgspec.msgpack.Decoder(Run).decode
_decode_ask = msgspec.msgpack.Decoder(Ask).decode


class Channel(Protocol):
    def send(self, message: bytes) -> None: ...

    def receive(self) -> bytes: ...


def warm() -> None:
    """Do once, before any fork, whatever every submission would otherwise repeat."""
    stand_ins.install(make_shell().user_ns)


def serve(channel: Channel) -> None:
    namespace = run_notebook(channel).namespace
    plt.show = ignore
    while True:
        ask = _decode_ask(channel.receive())
        reset_streams()
        before = _Traces()
        text = respond(namespace, Request(ask.question, ask.calls, ask.hidden, replacements=ask.replacements))
        close_figures()
        channel.send(_encode(Reply(text, before.have_grown() or '"MemoryError"' in text)))


def run_notebook(channel: Channel) -> Execution:
    """Carry out the judge's `Run`, up to and including `Finished`."""
    run = _decode_run(channel.receive())
    sys.path.insert(0, os.getcwd())  # noqa: PTH109
    warnings.simplefilter("ignore")
    plt.show = close_figures
    seed_everything(SEED)
    before = _Traces()

    def announce(place: Place) -> None:
        channel.send(_encode(Starting(place)))

    execution = Execution(InteractiveShell.instance(), run, announce)
    execution.run({name: Code(name, source).load() for name, source in run.selection.pinned})
    spoiled = before.have_grown()
    signal.setitimer(signal.ITIMER_REAL, 0)
    names = run.notebook.answers if run.describe else ()
    channel.send(_encode(Finished({name: account(execution, name, spoiled) for name in names}, spoiled)))
    return execution


class _Traces:
    """What code can leave behind to trouble the code that runs after it."""

    def __init__(self) -> None:
        self.threads = _thread._count()
        self.peak_kib = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss

    def have_grown(self) -> bool:
        now = _Traces()
        has_alarm = signal.getitimer(signal.ITIMER_REAL)[0] > 0
        return now.threads > self.threads or now.peak_kib > self.peak_kib + HOARDED_KIB or has_alarm
