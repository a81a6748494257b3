"""Run a notebook's statements in order, mending what a student's own kernel would not have minded."""

import ast
import builtins
import os
import sys
import threading
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType

import matplotlib.pyplot as plt
import numpy as np
from matplotlib._pylab_helpers import Gcf
from msgspec import Raw, structs
from msgspec.msgpack import Decoder

from autograder.engine import symptoms
from autograder.engine.departures import departures
from autograder.engine.kernel import Kernel
from autograder.engine.messages import Place, Run, Starting
from autograder.engine.shell import (
    Inert,
    NoInput,
    ignore,
    mend_streams,
    reset_streams,
    stand_in_for,
    stand_in_for_otter,
)
from autograder.engine.statements import CellStatement, describe_failure, quieted
from autograder.formats.native import leniency
from autograder.formats.native.messages import STUDENT_ID, Call, Origin, Wanted
from autograder.formats.native.origins import History
from autograder.formats.native.statements import STEPS, Steps, read_statements, without_annotations
from autograder.runtime.kinds.base import Case
from autograder.runtime.kinds.values import Values
from autograder.runtime.observe import Request, error_watchers, respond
from autograder.runtime.plots import canvas  # noqa: F401  (A confined process could not import it later.)
from autograder.runtime.records import PUBLIC, Group, Record
from autograder.runtime.seeding import replace_entropy
from autograder.runtime.source import Statement, words_in

ABSENT = object()
MAY_BE_OUR_MACHINE = (ImportError, OSError, MemoryError, NoInput)

_SHOW = plt.show
_WANTED = Decoder(Wanted)
_CALL = Decoder(Call)


class NativeKernel(Kernel):
    def __init__(self, run: Run, send: Callable[[bytes], None], receive: Callable[[], bytes]) -> None:
        super().__init__(run, send, receive)
        plt.show = _SHOW
        self.namespace["grader"] = Inert()
        vars(builtins)[STEPS] = Steps(self._may_step, self._shown)  # Out of reach of `%reset` and `%who`.
        self.namespace.pop("open", None)  # IPython's wrapper would bypass `find_files_by_name`.
        self.answers: Wanted = _WANTED.decode(run.program.options)
        self.slow = set(run.slow)
        self.history = History(read_statements(self, set(self.answers)), set(self.answers), set(self.dropped))
        self.dependencies = self.history.dependencies
        self.needed = self._needed()
        self._selected: dict[int, list[CellStatement]] = {}
        for statement in filter(self._is_selected, self.history.statements):
            self._selected.setdefault(statement.cell_index, []).append(statement)
        self._tools = set(vars(builtins))
        self._hoisted: set[CellStatement] = set()
        self._stopped = {s.cell_index: False for s in self.history.statements if s.syntax_error}
        """The cells that Jupyter would have left, and whether the student's own might have gone on."""
        self._overwriting: set[CellStatement] = set()
        """Statements that changed something in such a cell."""
        self.pid, _OTHER_FILES.kernel = os.getpid(), self

    @classmethod
    def prepare(cls) -> None:
        cls.shell.may_wipe = cls.shell.may_fetch = False
        leniency.run_files_leniently(cls.shell, _OTHER_FILES)
        leniency.save_figures_anywhere()
        stand_in_for_otter()
        error_watchers.append(symptoms.note)
        stand_in_for("ltcheck", "notebook")

    @classmethod
    def rehearsal(cls) -> tuple[Wanted, list[object]]:
        def call(question: str, supplied: str, *inputs: dict[str, object]) -> Call:
            group = Group(PUBLIC, "", Values(), [Case(each, 0, None) for each in inputs])
            record = Record(question, [group], is_variable=not inputs, supplied=[supplied])
            return Call(Request(question, record.calls[PUBLIC], hidden=False))

        compute = call("compute", "rng", {"n": 5, "points": np.arange(4.0)}, {"n": "wrong", "points": None})
        wanted: Wanted = {"compute": "function", "draw": "function", "broken": "function", "value": "value"}
        return wanted, [*[compute] * 10, call("draw", "ax", {}), call("value", "")]

    @classmethod
    def enter(cls, folder: str) -> None:
        scratch = os.getcwd()  # noqa: PTH109
        leniency.import_leniently_from(scratch, _OTHER_FILES)
        super().enter(folder)
        leniency.find_files_by_name(sys.path[0], scratch)

    def statements_of(self, index: int) -> list[CellStatement]:
        return self._selected.get(index, [])

    def step(self, statement: CellStatement) -> bool:
        failures = self.dependencies.failures
        if statement.place in self.dropped:
            failures[statement] = self.dropped[statement.place]
        elif statement.node and not self._would_overwrite(statement) and self._may_run(statement):
            mend_streams()
            before, self.current = self.namespace.copy(), statement
            failures.pop(statement, None)
            value, error = self.execute(statement)
            if (
                error is not None
                and statement.is_definition
                and _has_annotations(statement)
                and departures.allow()
            ):
                statement.code = without_annotations(statement)
                value, error = self.execute(statement)
            if error is not None:
                failures[statement] = describe_failure(error, statement)
                if statement not in self._hoisted:
                    self._stopped.setdefault(statement.cell_index, _may_be_our_doing(error))
            missing, error = error.name if type(error) is NameError else None, None  # Free its frames.
            self._observe(statement, before)
            if value is not None and _only_looks(statement, value, self.namespace):
                self.history.only_looked.add(statement)
            if value is not None and self._is_displayed(statement):
                self.show(value)
            if missing and statement in self.needed and self._supply(missing, statement):
                self._stopped[statement.cell_index] = True
                self.step(statement)
        return True

    def report(self, left_traces: bool) -> dict[str, Origin]:
        plt.show, _OTHER_FILES.kernel = ignore, None
        self._keep_the_id_that_was_used()
        for name, tries in self.history.tries.items():
            if tries and self.namespace.get(name, ABSENT) is not tries[-1][1]:
                if departures.allow():
                    self.namespace[name] = tries[-1][1]
                elif self.namespace.get(name, ...) is ...:
                    tries.clear()
        return {name: self._origin(name, left_traces) for name in self.answers if self.run.is_first}

    def answer(self, body: Raw) -> Iterator[str]:
        call = _CALL.decode(body)
        reset_streams()
        self.shell.figures.expect(call.request.calls)
        replace_entropy()  # A cell may have undone it. None will run now, so nothing is restored.
        text = respond(
            self.namespace, call.request, lambda *_: self._to_rework(call), restores_randomness=False
        )
        Gcf.figs.clear()
        yield text

    def may_announce(self, place: Place) -> bool:
        """Announce a part of the current statement, unless it is to be left out."""
        if place in self.dropped:
            self.dependencies.failures[self.current] = self.dropped[place]
            return False
        if place in self.slow and self.run.selection.only is None and self.current not in self.needed:
            return False
        self.tell(Starting(place))
        return True

    def _origin(self, name: str, left_traces: bool) -> Origin:
        origin = self.history.origin(name, self.namespace, left_traces)
        is_changed = departures.kept_names or any(s.place in origin.meant for s in self._overwriting)
        is_contested = is_changed and self.answers[name] == "value" and not departures.any_in_doubt
        return structs.replace(origin, has_departed=departures.any_taken, is_contested=is_contested)

    def _may_run(self, statement: CellStatement) -> bool:
        """Whether to run it, even if Jupyter would not."""
        if statement.cell.restored:
            # What follows the last cell only fills gaps, so a faithful run loses nothing by it.
            return True
        if statement.cell_index not in self._stopped:
            return True
        names = statement.names
        if not self.history.last_changed_by.keys().isdisjoint(
            names.binds | names.stores_into | names.may_change
        ):
            self._overwriting.add(statement)
        return departures.allow(in_doubt=self._stopped[statement.cell_index])

    def _shown(self, value: object) -> object:
        if value is not None:
            self.show(value)
        return self.namespace.get("_")

    def _is_displayed(self, statement: CellStatement) -> bool:
        rest = statement.cell.source.split("\n")[statement.place.last_line :]
        is_last = all(not line.strip() or line.lstrip().startswith("#") for line in rest)
        return is_last and not quieted(statement.text)

    def _keep_the_id_that_was_used(self) -> None:
        """An id that was typed later, to try the numbers out, is not the student's."""
        tries, needs = self.history.tries.get(STUDENT_ID, []), self.dependencies.needs
        if len(tries) < 2:
            return
        values = [name for name, kind in self.answers.items() if kind == "value" and name != STUDENT_ID]
        answers = [statement for name in values for statement, _ in self.history.tries[name][-1:]]
        end = max(map(self.dependencies.position.__getitem__, answers), default=len(self.history.statements))
        needed = set[CellStatement]().union(*map(needs, answers))
        used = [each for each in tries if each[0] in needed]
        above = [each for each in tries if self.dependencies.position[each[0]] < end]
        tries[:] = used or above or tries

    def _to_rework(self, call: Call) -> list[Statement]:
        """What hung or crashed is tried again only if a wrong earlier answer may be why."""
        question, replaced = call.request.question, call.request.replacements.keys()

        def may_step(line: int, last_line: int, column: int) -> bool:
            hung = [place for place in self.dropped if (place.line, place.column) == (line, column)]
            return all(question in words_in(self.cells[place.cell].quote(line)) for place in hung)

        def may_run(statement: CellStatement) -> bool:
            if statement.place not in self.dropped:
                return statement.node is not None
            return any(replaced & s.names.uses for s in self.dependencies.needs(statement))

        vars(builtins)[STEPS] = Steps(may_step, self._shown)
        return [s for s in self.history.statements if s.place in call.made_by and may_run(s)]

    def _needed(self) -> set[CellStatement]:
        """Return every statement that some attempt at an answer may need."""
        needed: set[CellStatement] = set()
        for name, kind in self.answers.items():
            for binder in self.dependencies.binders(name):
                if kind == "value" or name not in binder.names.calls:
                    needed |= self.dependencies.making(name, binder)
                    if self.run.selection.needed_only and kind == "function":
                        needed |= self.dependencies.needs(binder, called_last=True)
        return needed

    def _is_selected(self, statement: CellStatement) -> bool:
        if self.run.selection.only is not None:
            return statement.place in self.run.selection.only
        if statement in self.needed:
            return True
        if statement.is_on_demand or statement.place in self.slow:
            return False
        is_quick = statement.is_definition or statement.is_import or statement.names.prepares
        return is_quick or not self.run.selection.needed_only

    def _may_step(self, line: int, last_line: int, column: int) -> bool:
        return self.may_announce(Place(self.current.place.cell, line, last_line, column))

    def _would_overwrite(self, statement: CellStatement) -> bool:
        """Whether a restored or blank statement would replace something that the student has defined."""
        if not (statement.cell.restored or statement.is_blank):
            return False
        names = (
            statement.names.binds if statement.cell.restored else statement.names.binds & self.answers.keys()
        )
        return bool(names) and names <= self.history.last_changed_by.keys() and names <= self.namespace.keys()

    def _supply(self, name: str, reader: CellStatement) -> bool:
        """Run, ahead of their turn, the statements further down that define `name`."""
        here = self.dependencies.position[reader]
        suppliers = self.dependencies.suppliers(name, here, reader)
        wanted = {statement for supplier in suppliers for statement in self.dependencies.needs(supplier)}
        ahead = {s for s in wanted - self._hoisted if self.dependencies.position[s] > here}
        if not (ahead and departures.allow()):
            return False
        self._hoisted |= ahead
        for statement in self.dependencies.in_order(ahead):
            self.step(statement)
        return name in self.namespace

    def _observe(self, statement: CellStatement, before: dict[str, object]) -> None:
        self.history.executed.add(statement)
        for name, either in leniency.UNHIDDEN.items():
            if (
                self.namespace.get(name) is vars(np)[name]
                and not statement.names.binds
                and departures.allow()
            ):
                self.namespace[name] = either
        changed = {name for name, value in self.namespace.items() if before.get(name, ABSENT) is not value}
        changed |= before.keys() - self.namespace.keys()
        self.dependencies.observed(statement, changed)
        for name in changed:
            self.history.last_changed_by[name] = statement
            value = self.namespace.get(name, ABSENT)
            if callable(value) or isinstance(value, ModuleType):
                self._tools.add(name)
            elif name in self._tools or value is ABSENT:
                self.dependencies.clobbers.add((statement, name))
        if statement not in self.dependencies.failures:
            changed |= statement.names.replaces
        for name in changed & self.answers.keys():
            value = self.namespace.get(name, ABSENT)
            if self._is_attempt(statement, name, value):
                self.history.tries[name].append((statement, value))

    def _is_attempt(self, statement: CellStatement, name: str, value: object) -> bool:
        """Tell an answer from scratch work that borrows its name."""
        if value is ABSENT or statement.is_blank:
            return False
        earlier = self.history.tries[name]
        if earlier and statement.is_import and name not in statement.names.binds:
            return False
        if self.answers[name] == "function":
            return callable(value) and name not in statement.names.calls
        in_later_cell = bool(earlier) and earlier[-1][0].cell_index != statement.cell_index
        return not (in_later_cell and (name in statement.names.loops_over or statement.is_definition))


def _only_looks(expression: CellStatement, value: object, namespace: dict[str, object]) -> bool:
    """`model.fit(X, y)` gives the model back, and `stack.pop()` changes what it is called on."""
    owners = [namespace.get(name) for name in expression.names.may_change]
    is_changed = any(owner is value or isinstance(owner, list | dict | set) for owner in owners)
    return not (is_changed or expression.names.calls or ".fit" in expression.text)


def _may_be_our_doing(error: BaseException) -> bool:
    return isinstance(error, MAY_BE_OUR_MACHINE) or symptoms.symptom_of(error).kind not in ("name", "other")


def _has_annotations(definition: CellStatement) -> bool:
    assert definition.node
    parts = ast.walk(definition.node)
    return any(getattr(part, "annotation", None) or getattr(part, "returns", None) for part in parts)


class _OtherFiles:
    """Gives each statement of a student's module a place, on the line of the cell that runs it."""

    kernel: NativeKernel | None = None
    """While the cells run."""

    def may_run(self, file_name: str, line: int) -> bool:
        if not (kernel := self._listening()):
            return True
        column = -1 - zlib.crc32(f"{Path(file_name).name}:{line}".encode())
        return kernel.may_announce(structs.replace(kernel.current.place, column=column))

    def resume(self) -> None:
        if kernel := self._listening():
            kernel.tell(Starting(kernel.current.place))

    def _listening(self) -> NativeKernel | None:
        """Other threads and processes must keep off the channel."""
        is_main = threading.current_thread() is threading.main_thread()
        return self.kernel if is_main and self.kernel and self.kernel.pid == os.getpid() else None


_OTHER_FILES = _OtherFiles()

warm, serve = NativeKernel.warm, NativeKernel.serve
