"""The half of a check that runs beside the student's code and turns its behaviour into plain data."""

import ast
import inspect
import itertools
import json
import linecache
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from .codec import Code, Malformed, decode, flatten
from .protocol import Request
from .replacement import parameter_names, replaced
from .seeding import randomness_restored, seed_everything

Namespace = dict[str, Any]
Row = list[Any]
_USUAL_RECURSION_LIMIT = 3000
_FRAMES_SHOWN = 4


def respond(namespace: Namespace, request: Request) -> str:
    with _usual_settings(), _with_replacements(namespace, request):
        calls = decode(request.calls)
        if "read" in calls:
            rows = [_read(namespace, name, recompute=bool(request.replacements)) for name in calls["read"]]
        else:
            rows = _call_all(namespace, request.question, calls)
        return json.dumps(rows, separators=(",", ":"))


def reachable_names(namespace: Namespace, name: str) -> frozenset[str]:
    """Return the global names that a function mentions, itself or through the student's other code."""
    found: set[str] = set()
    pending = [name]
    while pending:
        mentioned = {n for code in _code_of(namespace.get(pending.pop()), namespace) for n in code.co_names}
        pending.extend(mentioned - found)
        found |= mentioned
    return frozenset(found)


def _code_of(value: object, namespace: Namespace) -> Iterator[CodeType]:
    members = list(vars(value).values()) if isinstance(value, type) else [value]
    # Decorators keep the function they wrap in one of these attributes.
    members += [inspect.getattr_static(m, key, None) for m in members for key in ("__wrapped__", "pyfunc")]
    pending = [m.__code__ for m in members if isinstance(m, FunctionType) and m.__globals__ is namespace]
    while pending:
        code = pending.pop()
        yield code
        pending.extend(constant for constant in code.co_consts if isinstance(constant, CodeType))


@contextmanager
def _usual_settings() -> Iterator[None]:
    """Suspend the global settings that a scratch cell may have changed."""
    recursion_limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(recursion_limit, _USUAL_RECURSION_LIMIT))
    try:
        with np.errstate(all="ignore"), warnings.catch_warnings(), randomness_restored():
            warnings.simplefilter("ignore")
            yield
    finally:
        with suppress(RecursionError):
            sys.setrecursionlimit(recursion_limit)


@contextmanager
def _with_replacements(namespace: Namespace, request: Request) -> Iterator[None]:
    if not request.replacements:
        yield
        return
    _forget_cached_results(namespace, request.question)
    with replaced(namespace, request.replacements):
        yield
    _forget_cached_results(namespace, request.question)


def _forget_cached_results(namespace: Namespace, question: str) -> None:
    for name in {question, *reachable_names(namespace, question)}:
        if hasattr(type(namespace.get(name)), "cache_clear"):
            namespace[name].cache_clear()


def _read(namespace: Namespace, name: str, *, recompute: bool) -> Row:
    if recompute:
        namespace = _recomputed(namespace, name)
    if name not in namespace:
        return ["missing", None, ""]
    if namespace[name] is ... or namespace[name] is None:
        return ["unwritten", None, ""]
    return _attempt(lambda: namespace[name], namespace)


def _recomputed(namespace: Namespace, name: str) -> Namespace:
    """Repeat the assignments of the last cell that set a variable, in a copy of the namespace."""
    scratch = dict(namespace)
    for source in reversed(namespace.get("In", [])):
        with suppress(SyntaxError):
            steps = [s for s in ast.parse(source).body if isinstance(s, ast.Assign | ast.AnnAssign)]
            names = (n for step in steps for n in ast.walk(step) if isinstance(n, ast.Name))
            if any(n.id == name and isinstance(n.ctx, ast.Store) for n in names):
                for step in steps:
                    with suppress(Exception):
                        exec(compile(ast.Module([step], []), "<answer>", "exec"), scratch)
                break
    return scratch


def _call_all(namespace: Namespace, name: str, calls: dict[str, Any]) -> list[Row]:
    cases = calls["cases"]
    if name not in namespace:
        return [["missing", None, ""]] * len(cases)
    function = namespace[name]
    if not callable(function):
        return [["not callable", type(function).__name__, ""]] * len(cases)
    observe = observer(function, calls)
    seed_everything(cases[0][1])
    rows: list[Row] = []
    for inputs, seed in cases:
        interrupted = bool(rows) and rows[-1][:2] == ["raised", "KeyboardInterrupt"]
        rows.append(rows[-1] if interrupted else _attempt(observe, namespace, inputs, seed))
    return rows


def observer(function: Callable[..., Any], calls: dict[str, Any]) -> Callable[[dict[str, Any], int], Any]:
    """Return a function that makes one case's calls and gives back what they produced."""
    call = _by_name_or_position(function) if calls["probe"] is None else _probed(function, calls["probe"])

    def observe(inputs: dict[str, Any], seed: int) -> Any:
        arguments = load_functions(inputs)
        if "rng" in calls["supplied"]:
            arguments["rng"] = np.random.default_rng([seed, 1])
        if "ax" in calls["supplied"]:
            from .drawing import observe_drawing

            return observe_drawing(lambda ax: call(arguments | {"ax": ax}))
        if calls["repeats"]:
            return [call(arguments) for _ in range(calls["repeats"])]
        return call(arguments)

    return observe


def load_functions(inputs: dict[str, Any]) -> dict[str, Any]:
    return {name: _loaded(value) for name, value in inputs.items()}


def _loaded(value: Any) -> Any:
    if isinstance(value, list) and value and isinstance(value[0], Code):
        return [_loaded(item) for item in value]
    return value.load() if isinstance(value, Code) else value


def _probed(function: Callable[..., Any], probe: Code) -> Callable[[dict[str, Any]], Any]:
    run = probe.load()
    return lambda arguments: run(function, **arguments)


def _by_name_or_position(function: Callable[..., Any]) -> Callable[[dict[str, Any]], Any]:
    """Students may rename parameters, or keep the names and make them keyword-only."""
    names = set(parameter_names(function))
    return lambda given: function(**given) if names >= given.keys() else function(*given.values())


def _attempt(action: Callable[..., Any], namespace: Namespace, *arguments: Any) -> Row:
    try:
        return ["returned", flatten(action(*arguments)), ""]
    except Malformed as error:
        return ["oversized", None, str(error)]
    except BaseException as error:
        return _describe(error, namespace)


def _has_code_below(code: CodeType, line: int) -> bool:
    body = itertools.takewhile(lambda text: text[0].isspace(), linecache.getlines(code.co_filename)[line:])
    return any(text.strip().startswith("return") for text in body)


def _describe(error: BaseException, namespace: Namespace) -> Row:
    frames = [
        (f.f_code, line) for f, line in traceback.walk_tb(error.__traceback__) if f.f_globals is namespace
    ]
    if isinstance(error, NotImplementedError) and len(frames) == 1:
        if not _has_code_below(*frames[0]):
            return ["unwritten", None, ""]
        return [
            "raised",
            "NotImplementedError",
            "Delete that line of the stub: your code below it never runs.",
        ]
    lines = []
    for code, line in frames[-_FRAMES_SHOWN:]:
        cell = f"{code.co_filename[1:-1]}, " if code.co_filename.startswith("<cell") else ""
        lines.append(f"In {code.co_name} ({cell}line {line}):")
        lines.append("    " + linecache.getline(code.co_filename, line).strip())
    if isinstance(error, NotImplementedError) and frames:
        lines.append(f"{frames[-1][0].co_name} is not written yet.")
    else:
        lines.append(traceback.format_exception_only(error)[0].strip()[:500])
    return ["raised", type(error).__name__, "\n".join(line for line in lines if line.strip())]
