"""The program inside the sandbox: run one notebook, then answer the runner for as long as it asks.

It sees code and inputs, never an expected value. Our packages are closed to it once it is confined, so it
must import all that it needs of them beforehand.
"""

import _thread
import asyncio
import builtins
import gc
import os
import re
import signal
import sys
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, ClassVar

from IPython.core.interactiveshell import ExecutionInfo, ExecutionResult, InteractiveShell
from msgspec import Raw
from msgspec.msgpack import Decoder

from autograder.engine import figure_stock, symptoms
from autograder.engine.children import prepare_children
from autograder.engine.departures import departures
from autograder.engine.event_loop import KernelLoop, allow_other_loops
from autograder.engine.messages import (
    Ask,
    CodeCell,
    Finished,
    Paused,
    Place,
    Program,
    Raised,
    Reply,
    Resume,
    Run,
    Starting,
    encode,
    packed,
)
from autograder.engine.shell import ZMQInteractiveShell, ignore, make_shell, reset_streams
from autograder.engine.statements import CellStatement, modules_here
from autograder.runtime.seeding import NOTEBOOK_SEED, replace_entropy, seed_everything
from autograder.sandbox import Channel
from autograder.sandbox.usage import peak_memory_bytes

LONG_CELL = 2000
"""Characters. Only a longer cell can exhaust a limit while it is being parsed."""
HOARDED_BYTES = 256 * 2**20
HAS_ALARMS = hasattr(signal, "setitimer")  # Windows has none.
WRITES_A_MODULE = re.compile(r"""%%(?:write)?file|\.py\b""")
AUTOMAGIC = re.compile(r"(\w+)(?: .*)?")
READS_LAST_ERROR = re.compile(r"last_(?:type|value|traceback|exc)|print_last|%tb")
REHEARSALS = 8
REHEARSED_CELLS = [
    "%matplotlib inline\nimport math, itertools\nimport numpy as np\nimport matplotlib.pyplot as plt",
    "import sys\nsizes = [2**k for k in range(1, 5)]\nfor size in sizes: print(f'{size:3}')",
    """\
def compute(n: int, points: np.ndarray, rng: np.random.Generator) -> tuple:
    draws = rng.binomial(n, 0.5, size=9) / n + rng.normal(size=9) + rng.choice(points, 9)
    if stats := sys.modules.get("scipy.stats"):
        stats.binom.pmf(np.arange(n), n, 0.5).sum() + stats.binom.sf(1, n, 0.5) + stats.norm(0, 1).cdf(n)
    fit = np.linalg.lstsq(np.vander(points, 2), np.sort(points), rcond=None)[0]
    return np.unique(draws), float(math.log(n)), fit, np.mean(draws > 0)""",
    """\
def draw(ax):
    ax.plot(sizes, sizes, "o--", label="line")
    ax.scatter(sizes, sizes)
    ax.axhline(1)
    ax.set(yscale="log", xlabel="x", ylabel="y")
    ax.legend()""",
    "def broken(:\n    pass",
    "value = math.sqrt(sizes[0])\ngrader.check('value')\nundefined",
]

_RUN = Decoder(Run)
_ASK = Decoder(Ask | Resume)


class Kernel(ABC):
    """One process's run of a notebook. A format's subclass says how cells are split, and what errors stop."""

    shell: ClassVar[ZMQInteractiveShell]
    loop: ClassVar[KernelLoop]

    def __init__(self, run: Run, send: Callable[[bytes], None], receive: Callable[[], bytes]) -> None:
        self.run, self._send, self._receive = run, send, receive
        self.cells = run.program.cells
        self.dropped = dict(run.dropped)
        self.namespace: dict[str, Any] = self.shell.user_ns
        self.inputs: list[str] = self.namespace["In"]
        self.shell.may_reload = any(WRITES_A_MODULE.search(cell.source) for cell in self.cells)
        self._reads_last_error = any(READS_LAST_ERROR.search(cell.source) for cell in self.cells)

    @classmethod
    @abstractmethod
    def prepare(cls) -> None:
        """Set up the shell and the libraries, once."""

    @classmethod
    @abstractmethod
    def rehearsal(cls) -> tuple[object, list[object]]:
        """Return the options for running `REHEARSED_CELLS`, and some things to ask of them."""

    @abstractmethod
    def statements_of(self, index: int) -> Iterable[CellStatement]:
        """Return the statements to run for a cell."""

    @abstractmethod
    def step(self, statement: CellStatement) -> bool:
        """Run a statement with `execute`, or skip it, and return whether its cell goes on."""

    @abstractmethod
    def answer(self, body: Raw) -> Iterator[object]:
        """Yield the replies to one `Ask`."""

    def report(self, left_traces: bool) -> object:
        """Return what to tell the runner after the last cell."""
        return None

    @classmethod
    def warm(cls) -> None:
        """Do once, before any fork, whatever every submission would otherwise repeat.

        Libraries import modules, load fonts and fill caches when they are first called, and Python rewrites
        its bytecode as it gets hot. So a made-up submission is run here.
        """
        cls.shell = make_shell()
        cls.prepare()
        if "sklearn" in sys.modules:
            _rehearse_sklearn()
        allow_other_loops()
        cls.loop = KernelLoop()
        options, asks = cls.rehearsal()
        cells = [CodeCell(source, number) for number, source in enumerate(REHEARSED_CELLS, 1)]
        run, streams = encode(Run(Program(cells, packed(options)))), (sys.stdin, sys.stdout, sys.stderr)
        script = iter(map(encode, [*(Ask(packed(ask)) for ask in asks), Resume(True)]))
        for _ in range(REHEARSALS):
            kernel = cls(_RUN.decode(run), ignore, script.__next__)
            kernel._run_cells()
        kernel._answer_asks()
        asyncio.SelectorEventLoop.close(cls.loop)  # Each process needs one of its own.
        asyncio.set_event_loop(None)
        vars(builtins).pop("_", None)
        InteractiveShell.reset(cls.shell, new_session=False)
        cls.shell.user_ns.update(dict.fromkeys(["__spec__", "__doc__", "__package__", "__loader__"]))
        cls.shell.execution_count -= cls.shell.displayhook.prompt_count  # IPython 9 counts one ahead.
        sys.stdin, sys.stdout, sys.stderr = streams
        figure_stock.stock_up()

    @classmethod
    def serve(cls, channel: Channel) -> None:
        gc.disable()  # Reading the cells makes many objects, and nearly all of them last.
        run = _RUN.decode(channel.receive())
        cls.enter(run.program.folder)
        replace_entropy()
        sources = [cell.source for cell in run.program.cells]
        prepare_children(sources)
        cls.shell.figures.expect(*sources)
        departures.begin(run.program.is_faithful)
        code = "\n".join([*sources, *modules_here()])
        if not run.program.is_script:
            cls.shell.expect(code)
        cls.loop = KernelLoop()
        cls.loop.may_refuse = not (run.program.is_script or "nest_asyncio" in code)
        cls.loop.hold()
        kernel = cls(run, channel.send, channel.receive)
        gc.freeze()
        gc.enable()
        kernel._run_cells()
        kernel._answer_asks()

    @classmethod
    def enter(cls, folder: str) -> None:
        """Move from the scratch folder into the notebook's own."""
        if folder:
            os.makedirs(folder, exist_ok=True)  # noqa: PTH103
            os.chdir(folder)
        sys.path.insert(0, os.getcwd())  # noqa: PTH109
        sys.path.insert(1, "")

    def tell(self, message: object) -> None:
        self._send(encode(message))

    def may_parse(self, index: int) -> bool:
        if Place(index) in self.dropped:
            return False
        if len(self.cells[index].source) > LONG_CELL:
            self.tell(Starting(Place(index)))
        return True

    def execute(self, statement: CellStatement) -> tuple[object, BaseException | None]:
        """Return the statement's value, or what it raised."""
        if not statement.is_instant:
            self.tell(Starting(statement.place))
        try:
            return self._evaluate(statement), None
        except BaseException as error:
            self.tell(Raised(statement.place, symptoms.symptom_of(error)))
            if self._reads_last_error:  # Keeping it also keeps whatever the failed code had in memory.
                last = {"last_type": type(error), "last_traceback": error.__traceback__}
                vars(sys).update(last, last_value=error, last_exc=error)
            return None, error

    def show(self, value: object) -> None:
        """Take a cell's last value. Nothing is shown, but `_` and `Out` are set."""
        hook, formatter = self.shell.displayhook, self.shell.display_formatter
        if formatter and formatter.active_types:
            with suppress(BaseException):
                formatter.format(value)
        hook.check_for_underscore()
        hook.update_user_ns(value)

    def pause(self, question: str) -> bool:
        """Have the runner check a question now, and return whether it passed."""
        self.tell(Paused(question))
        return self._answer_asks()

    def _evaluate(self, statement: CellStatement) -> object:
        try:
            return statement.run(self.namespace, self.loop.wait)
        except NameError as error:
            # A cell such as `pwd` or `ls -l` reads as Python, and is a magic only if its name is unbound.
            line = AUTOMAGIC.fullmatch(statement.cell.source.strip())
            if not (line and line[1] == error.name and InteractiveShell.find_line_magic(self.shell, line[1])):
                raise
        return self.shell.run_line_magic(line[1], line[0].removeprefix(line[1]).strip())

    def _run_cells(self) -> None:
        seed_everything(NOTEBOOK_SEED)
        reset_streams()
        before = _Traces()
        for index in range(len(self.cells)):
            self._run_cell(index)
        left_traces = before.have_grown()
        if HAS_ALARMS:
            signal.setitimer(signal.ITIMER_REAL, 0)
        self.tell(Finished(packed(self.report(left_traces)), left_traces))

    def _run_cell(self, index: int) -> None:
        source, events = self.cells[index].source, self.shell.events
        about = ExecutionInfo(source, False, False, True, None)
        self.shell.last_execution_result = result = ExecutionResult(about)  # `%xdel` looks in it.
        # Tests may read a student's code through `In`.
        self.shell.execution_count += 1
        self._remember_input(source)
        events.trigger("pre_execute")
        events.trigger("pre_run_cell", about)
        for statement in self.statements_of(index):
            if not self.step(statement):
                break
        events.trigger("post_execute")
        events.trigger("post_run_cell", result)
        with suppress(BaseException):  # A task's failure is not a cell's.
            self.loop.catch_up()

    def _remember_input(self, source: str) -> None:
        history: Any = self.shell.history_manager
        count = len(self.inputs)
        history.store_inputs(self.shell.displayhook.prompt_count, source)
        self.inputs[count:] = [source]  # IPython leaves out an `exit`.

    def _answer_asks(self) -> bool:
        while isinstance(message := _ASK.decode(self._receive()), Ask):
            before = _Traces()
            for reply in self.answer(message.body):
                self.tell(Reply(packed(reply), before.have_grown(), symptoms.take_noted()))
        return bool(message.passed)


def _rehearse_sklearn() -> None:
    """Its first calls search every installed package for plug-ins, and every library for thread pools."""
    with suppress(Exception):  # A bundle may pin any version.
        from sklearn.metrics import pairwise_distances_argmin
        from sklearn.preprocessing import StandardScaler

        rows = StandardScaler().fit_transform([[0.0, 1], [1, 3], [2, 2]])
        pairwise_distances_argmin(rows, rows)


class _Traces:
    """What code can leave behind to trouble the code that runs after it."""

    def __init__(self) -> None:
        # Any progress bar starts this thread, which only sleeps.
        monitors = sum(type(thread).__name__ == "TMonitor" for thread in threading.enumerate())
        self.threads, self.peak_bytes = _thread._count() - monitors, peak_memory_bytes()

    def have_grown(self) -> bool:
        now = _Traces()
        has_alarm = HAS_ALARMS and signal.getitimer(signal.ITIMER_REAL)[0] > 0
        return now.threads > self.threads or now.peak_bytes > self.peak_bytes + HOARDED_BYTES or has_alarm
