"""The half of a check that runs beside the student's code and turns its behaviour into plain data."""

import ast
import copy
import json
import linecache
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from types import CodeType
from typing import Any, Literal, get_args

import numpy as np
from numpy.random import default_rng

from .answer_files import adopted
from .codec import Code, Malformed, decode, flatten, load_inputs
from .follow_through import (
    Namespace,
    made_in_history,
    names_behind_data,
    parameter_names,
    replaced,
    reworked,
    until_own_cell_ends,
)
from .kinds import KINDS
from .kinds.base import Function, Kind
from .kinds.plot import CANVASES, Plot
from .own_code import is_own_module
from .predicting import with_predictions
from .rules import Watchdog
from .seeding import NOTEBOOK_SEED, randomness_restored, seed_everything
from .skeletons import is_untouched, source_of
from .source import Statement, cell_label, says_nothing, statements_in
from .speed import seconds_for
from .tables import with_pandas
from .traces import BY_POSITION, arguments_watched, randomness_watched, unread_parameters

State = Literal["returned", "raised", "unwritten", "missing", "not callable", "oversized", "forbidden"]
Row = list[Any]
_STATES = get_args(State)
MAX_DETAIL_CHARACTERS = 2000
_USUAL_RECURSION_LIMIT = 3000
_FRAMES_SHOWN = 4
_TRACES = "\0"
error_watchers: list[Callable[[BaseException], None]] = []
"""Each is told of every error in a call, for a grader that asks whose fault it was."""


@dataclass(frozen=True)
class Request:
    """Ask for one group's outputs."""

    question: str
    calls: str
    """What to call and with which inputs, already encoded. It holds no expected value."""
    hidden: bool
    """Once a process has been sent a hidden request, nothing it says may be shown to the student."""
    isolated: bool = False
    """Whether to run only the statements that the answer needs."""
    replacements: dict[str, str] = field(default_factory=dict)
    """Source of right answers to stand in for the student's own, by name."""
    aside: str = ""
    """Names a request that can only add to the feedback. It has a little time of its own."""
    may_stop: bool = False
    """Whether a KeyboardInterrupt is a person pressing Stop, and not one more way to fail."""
    as_first_made: bool = False
    """Whether to work a value out again as its own cell left it."""
    is_brief: bool = False
    """Whether it may be put off, if the reply does not come quickly."""


@dataclass(frozen=True)
class Outcome:
    """What one call did, as it crosses from the student's side to the judge."""

    state: State
    value: Any = None
    """What was returned, or the name of the exception's class."""
    detail: str = ""
    """Where it raised, or the traces of a call that is not hidden."""

    @property
    def traces(self) -> list[str]:
        return self.detail.partition(_TRACES)[2].split()

    @property
    def error(self) -> str:
        """The exception and its message if it raised, or the rule that it broke."""
        return self.account.strip().rpartition("\n")[2] if self.state in ("raised", "forbidden") else ""

    @property
    def account(self) -> str:
        return self.detail.partition(_TRACES)[0]


def read_outcomes(reply: str | bytes, count: int) -> list[Outcome]:
    """Decode a reply that the student's process may have forged."""
    rows = decode(reply)
    if not isinstance(rows, list) or len(rows) != count:
        raise Malformed("it does not hold one result for each call")
    outcomes = []
    for row in rows:
        match row:
            case [str(state), value, str(detail)] if state in _STATES:
                outcomes.append(Outcome(row[0], value, detail[:MAX_DETAIL_CHARACTERS]))
            case _:
                raise Malformed("it is not a list of results")
    return outcomes


def respond(
    namespace: Namespace,
    request: Request,
    made_by: Callable[[Namespace, str, list[str]], list[Statement]] = made_in_history,
    restores_randomness: bool = True,
) -> str:
    """`made_by` gives the statements that made an answer."""
    name, calls = request.question, decode(request.calls)
    with (
        _usual_settings(),
        randomness_restored() if restores_randomness else nullcontext(),
        adopted(namespace, calls["homes"]),
        replaced(namespace, name, request.replacements),
    ):
        is_retry = bool(request.replacements) or request.as_first_made
        statements = made_by(namespace, name, calls.get("finished_by", [])) if is_retry else []
        if request.as_first_made:
            statements = until_own_cell_ends(statements, name)
        if "read" not in calls:
            if names_behind_data(statements) & (request.replacements.keys() - {name}):
                namespace = reworked(namespace, statements, request.replacements)
            rows = _call_all(namespace, request, calls)
        else:
            if is_retry:
                namespace = reworked(namespace, statements, request.replacements)
            seed_everything(NOTEBOOK_SEED)  # A model may draw as it predicts.
            rows = [_read(namespace, variable, calls) for variable in calls["read"]]
    return json.dumps(rows, separators=(",", ":"))


def observer(
    function: Function,
    kind: Kind,
    probe: Code | None,
    supplied: list[str],
    elsewhere: bool = False,
    predicts: str = "",
) -> Function:
    """Return `observe(inputs, seed)`, which makes one case's calls and gives back what they produced.

    Given a set as well, it adds the calls' traces. With `elsewhere`, `ax` is not pyplot's current Axes.
    """
    run, names = probe and probe.load(), set(parameter_names(function))

    def by_position(arguments: dict[str, Any]) -> bool:
        """Students may rename parameters, or keep the names and make them keyword-only."""
        return not run and not names >= arguments.keys() - {predicts}

    def call(arguments: dict[str, Any]) -> Any:
        if run:
            return run(function, **arguments)
        return function(*arguments.values()) if by_position(arguments) else function(**arguments)

    def call_or_draw(arguments: dict[str, Any]) -> Any:
        if predicts:
            given = {name: value for name, value in arguments.items() if name != predicts}
            return with_predictions(call(given), predicts, arguments[predicts])
        if "ax" not in supplied and not isinstance(kind, Plot):
            return call(arguments)
        from .plots.canvas import observe_drawing

        canvases = [name for name in supplied if name in CANVASES]
        layout = kind.panels if isinstance(kind, Plot) else None
        return observe_drawing(lambda given: call(arguments | given), canvases, layout or (), elsewhere)

    def observe(inputs: dict[str, Any], seed: int, traces: set[str] | None = None) -> Any:
        arguments = load_inputs(inputs)
        if "rng" in supplied:
            arguments["rng"] = default_rng([seed, 1])
        if traces is None:
            return kind.observe(lambda: call_or_draw(arguments))
        traces.update([BY_POSITION] * by_position(arguments), unread_parameters(function))
        with arguments_watched(arguments, traces):
            return kind.observe(lambda: call_or_draw(arguments))

    return observe


@contextmanager
def _usual_settings() -> Iterator[None]:
    """Suspend the global settings that a scratch cell may have changed."""
    recursion_limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(recursion_limit, _USUAL_RECURSION_LIMIT))
    try:
        with np.errstate(all="ignore"), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        with suppress(RecursionError):
            sys.setrecursionlimit(recursion_limit)


def _read(namespace: Namespace, name: str, calls: dict[str, Any]) -> Row:
    if name not in namespace:
        return ["missing", None, ""]
    if namespace[name] is ... or namespace[name] is None:
        return ["unwritten", None, ""]
    if calls["predicts"] and name == calls["read"][0]:
        data = with_pandas(calls["data"])
        return _attempt(partial(with_predictions, namespace[name], calls["predicts"], data), namespace, calls)
    return _attempt(lambda: namespace[name], namespace, calls)


def _call_all(namespace: Namespace, request: Request, calls: dict[str, Any]) -> list[Row]:
    name, cases, elsewhere = request.question, calls["cases"], calls["elsewhere"]
    if name not in namespace:
        return [["missing", None, ""]] * len(cases)
    function = namespace[name]
    if not callable(function):
        return [["not callable", type(function).__name__, ""]] * len(cases)
    if calls["is_skeleton"] and is_untouched(function, calls["stub"]):
        return [["unwritten", None, ""]] * len(cases)
    kind, settings = calls["kind"]
    observe = observer(
        function, KINDS[kind](**settings), calls["probe"], calls["supplied"], elsewhere, calls["predicts"]
    )
    seed_everything(global_seed := cases[0][1] + elsewhere)
    if calls["timed"]:
        return [_attempt(partial(seconds_for, partial(_fresh_calls, observe, cases)), namespace, calls)]
    watchdog = Watchdog(namespace, **calls["rules"]) if calls["rules"] else None
    rows: list[Row] = []
    shared: set[str] = set()
    traces: list[set[str] | None] = [None if request.hidden else set() for _ in cases]
    is_watched = "rng" in calls["supplied"] and not request.hidden
    with randomness_watched(global_seed, shared) if is_watched else nullcontext():
        for (inputs, seed), own in zip(cases, traces, strict=True):
            if rows and (rows[-1][:2] == ["raised", "KeyboardInterrupt"] or rows[-1][0] == "forbidden"):
                rows.append(rows[-1])
                continue
            call = partial(observe, inputs, seed, own)
            if watchdog:
                call = watchdog.watching(len(cases))(call)
            rows.append(_attempt(call, namespace, calls, request.may_stop))
            if watchdog and watchdog.breach and rows[-1][0] != "unwritten":
                code, line, words = watchdog.breach
                rows[-1] = ["forbidden", None, "\n".join([*_place(code, line), words])]
    return [
        [
            state,
            value,
            detail + (f"{_TRACES}{' '.join(sorted(noted))}" if (noted := shared | (own or set())) else ""),
        ]
        for (state, value, detail), own in zip(rows, traces, strict=True)
    ]


def _fresh_calls(observe: Function, cases: list[Any]) -> list[Callable[[], object]]:
    return [partial(observe, inputs, seed) for inputs, seed in copy.deepcopy(cases)]


def _attempt(action: Function, namespace: Namespace, calls: dict[str, Any], may_stop: bool = False) -> Row:
    try:
        return ["returned", flatten(action(), labelled=calls["labelled"]), ""]
    except Malformed as error:
        return ["oversized", None, str(error)]
    except BaseException as error:
        if may_stop and isinstance(error, KeyboardInterrupt):
            raise
        for watch in error_watchers:
            watch(error)
        return _describe(error, namespace, calls.get("stub", ""))


def _leftover_raise(code: CodeType, stub: str) -> str:
    """Say what to do about the stub's `raise`, unless the student has written nothing around it."""
    if written := source_of(code):
        if written.leftover_raise:
            return "Delete that line of the stub: your code below it never runs."
        given = {line for each in statements_in(stub) for line in _working_lines(each)}
        if stub and _working_lines(written) - given:
            return "Your code reaches the stub's `raise`. Delete that line, and `return` any result."
    return ""


def _working_lines(statement: Statement) -> set[str]:
    functions = [node for node in ast.walk(statement.node or ast.Pass()) if isinstance(node, ast.FunctionDef)]
    lines = [Statement(line, ast.unparse(line)) for function in functions for line in function.body]
    return {line.text for line in lines if not says_nothing(line)}


def _place(code: CodeType, line: int) -> list[str]:
    label, path = cell_label(code.co_filename), Path(code.co_filename)
    is_module = not label and path.suffix == ".py" and path.is_file()
    where = f"{label}, " if label.startswith("cell") else f"{path.name}, " * is_module
    quoted = linecache.getline(code.co_filename, line).strip()
    return [f"In {code.co_name} ({where}line {line}):", *[f"    {quoted}"] * bool(quoted)]


def _said(error: BaseException) -> str:
    return traceback.format_exception_only(error)[0].strip()[:500]


def _describe(error: BaseException, namespace: Namespace, stub: str) -> Row:
    frames = [
        (frame.f_code, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals is namespace or is_own_module(frame.f_globals)
    ]
    if isinstance(error, NotImplementedError) and len(frames) == 1:
        advice = _leftover_raise(frames[0][0], stub)
        return ["raised", "NotImplementedError", advice] if advice else ["unwritten", None, ""]
    lines = [text for code, line in frames[-_FRAMES_SHOWN:] for text in _place(code, line)]
    if isinstance(error, NotImplementedError) and frames:
        lines.append(f"{frames[-1][0].co_name} is not written yet.")
    elif isinstance(error, SyntaxError):
        lines.append(f"{type(error).__name__}: {error}"[:500])
    else:
        lines += ["A blank (`...`) is still to be filled in."] * ("'ellipsis'" in _said(error))
        lines.append(_said(error))
    return ["raised", type(error).__name__, "\n".join(lines)]
