"""Follow-through credit: judge an answer with right ones in place of the earlier answers that it uses.

A function is simply called while they are replaced. A value was worked out when its cell ran, so the
statements that made it are run again. So are those that made the data which a function reads.
"""

import ast
import asyncio
import inspect
import linecache
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from .codec import Code
from .own_code import is_own_module
from .seeding import NOTEBOOK_SEED, seed_everything
from .slicing import Dependencies
from .source import UNPARSABLE, Statement, code_within, statements_in

Namespace = dict[str, Any]
STANDS_IN = "__stands_in__"
"""Among the globals of a right answer that has replaced the student's."""
_STORED_INTO = re.compile(r"(\w+)(?:\[.*\]\s*=(?!=)|\.setdefault\()")


@contextmanager
def replaced(namespace: Namespace, question: str, sources: dict[str, str]) -> Iterator[None]:
    """Put the right answers in place of the student's own, however their other code calls them."""
    with ExitStack() as undo:
        if sources:
            _forget_cached_results(namespace, question)
            for cache, start in _hand_written_caches(namespace, question):
                undo.callback(_refill, cache, cache.copy())
                _refill(cache, start)
            undo.callback(_forget_cached_results, namespace, question)
        for name, source in sources.items():
            own, right = namespace.get(name), Code(name, f"{source}\n{STANDS_IN} = True").load()
            if isinstance(right, FunctionType):
                right = _called_like(own, right)
            if isinstance(own, FunctionType) and not own.__closure__:
                # Changing the function itself reaches aliases, default arguments and the student's modules.
                undo.callback(_become, own, own.__code__, own.__kwdefaults__)
                _become(own, _forward.__code__, {"_right": right})
                continue
            home = getattr(inspect.getmodule(own), "__dict__", {}) if callable(own) else {}
            for scope in [namespace, *[home] * is_own_module(home)]:
                rebind(scope, name, right, undo)
        yield


def rebind(scope: Namespace, name: str, value: object, undo: ExitStack) -> None:
    if name in scope:
        undo.callback(scope.update, {name: scope[name]})
    undo.callback(scope.pop, name, None)
    scope[name] = value


def reworked(namespace: Namespace, statements: Iterable[Statement], kept: Iterable[str]) -> Namespace:
    """Run the statements in a copy of the namespace. The `kept` names hold, whatever is assigned to them."""
    scratch, right = dict(namespace), {name: namespace[name] for name in kept}
    seed_everything(NOTEBOOK_SEED)
    loop = asyncio._get_running_loop()
    for statement in statements:
        with suppress(Exception, SystemExit):
            statement.run(scratch, loop.run_until_complete if loop else asyncio.run)
        scratch.update(right)
    return scratch


def names_behind_data(statements: Sequence[Statement]) -> set[str]:
    """Return the names that these statements use as they run, and not only in a function that they define."""
    used = {name for each in statements if not each.is_definition for name in each.names.uses}
    while more := {n for each in statements if each.names.binds & used for n in each.names.uses} - used:
        used |= more
    return used


def until_own_cell_ends(statements: list[Statement], name: str) -> list[Statement]:
    """Leave out the later cells that only build on a value, as `table = table.merge(other)` does."""
    fresh = [each.cell_index for each in statements if name in each.names.binds - each.names.reads]
    return [each for each in statements if not fresh or each.cell_index <= fresh[-1]]


def made_in_history(namespace: Namespace, name: str, given: Sequence[str] = ()) -> list[Statement]:
    """Return the statements that made an answer, from the cells that IPython has run."""
    cells = enumerate(namespace.get("In", []))
    dependencies = Dependencies([statement for at, cell in cells for statement in statements_in(cell, at)])
    if not (binders := dependencies.binders(name)):
        return []
    return dependencies.in_order(dependencies.finishing(name, binders[-1], lambda each: each.text in given))


def reachable_names(namespace: Namespace, name: str) -> frozenset[str]:
    """Return the global names that a function mentions, itself or through the student's other code."""
    modules = [vars(value) for value in list(namespace.values()) if type(value) is ModuleType]
    scopes = [namespace, *filter(is_own_module, modules)]
    found: set[str] = set()
    pending, seen = [scope.get(name) for scope in scopes], set[FunctionType]()
    while pending:
        for function in set(_own_functions(pending.pop(), namespace)) - seen:
            seen.add(function)
            codes = (function.__code__, *code_within(function.__code__))
            mentioned = {each for code in codes for each in code.co_names}
            pending += [
                scope.get(each) for scope in (function.__globals__, *scopes[1:]) for each in mentioned
            ]
            found |= mentioned
    return frozenset(found)


def _own_functions(value: object, namespace: Namespace) -> Iterator[FunctionType]:
    if value is None or type(value) is ModuleType:
        return
    members = list(vars(value).values()) if isinstance(value, type) else [value]
    # Decorators keep the function they wrap in one of these attributes.
    members += [_attribute(m, key) for m in members for key in ("__wrapped__", "pyfunc")]
    for member in members:
        if isinstance(member, FunctionType) and (
            member.__globals__ is namespace or is_own_module(member.__globals__)
        ):
            yield member


def _attribute(owner: object, name: str) -> object:
    """Run none of the student's code. Most owners are plain functions, for which `inspect` is slow."""
    return vars(owner).get(name) if type(owner) is FunctionType else inspect.getattr_static(owner, name, None)


def _forget_cached_results(namespace: Namespace, question: str) -> None:
    for name in {question, *reachable_names(namespace, question)}:
        if hasattr(type(namespace.get(name)), "cache_clear"):
            namespace[name].cache_clear()


def _hand_written_caches(namespace: Namespace, question: str) -> Iterator[tuple[Namespace, Namespace]]:
    """Yield each dict that the student's functions fill as they are called, and what it began with."""
    for function in _functions_behind(namespace, {question, *reachable_names(namespace, question)}):
        lines = linecache.getlines(function.__code__.co_filename)
        if not any(map(_STORED_INTO.search, lines)):
            continue
        body = "".join(inspect.getblock(lines[function.__code__.co_firstlineno - 1 :]))
        parameters = inspect.signature(function, follow_wrapped=False).parameters
        defaults = {name: parameter.default for name, parameter in parameters.items()}
        in_reach = namespace | vars(function) | _enclosed(function) | defaults
        for name in set(_STORED_INTO.findall(body)):
            if isinstance(cache := in_reach.get(name), dict):
                yield cache, _first_value(name, "".join(lines))


def _functions_behind(namespace: Namespace, names: set[str]) -> set[FunctionType]:
    """Return the student's functions of these names, and those that their decorators enclose."""
    found: set[FunctionType] = set()
    pending = [namespace.get(name) for name in names]
    while pending:
        function = pending.pop()
        if isinstance(function, FunctionType) and function.__globals__ is namespace and function not in found:
            found.add(function)
            pending += _enclosed(function).values()
    return found


def _enclosed(function: FunctionType) -> Namespace:
    values = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # It is not bound yet.
            values[name] = cell.cell_contents
    return values


def _first_value(name: str, source: str) -> Namespace:
    """A cache may start with a recursion's base cases."""
    if literal := re.search(rf"\b{name}\s*=\s*(\{{[^{{}}]*\}})", source):
        with suppress(*UNPARSABLE, TypeError):
            return dict(ast.literal_eval(literal[1]))
    return {}


def _refill(cache: Namespace, entries: Namespace) -> None:
    cache.clear()
    cache.update(entries)


def _forward(*arguments: Any, _right: Any, **keywords: Any) -> Any:
    return _right(*arguments, **keywords)


def _become(function: FunctionType, code: Any, keyword_defaults: dict[str, Any] | None) -> None:
    function.__code__, function.__kwdefaults__ = code, keyword_defaults


def parameter_names(function: Any) -> list[str]:
    """Return no names unless every parameter can be passed by its name."""
    if type(function) is FunctionType and not vars(function):  # The usual case, for which `inspect` is slow.
        code = function.__code__
        is_plain = not (
            code.co_posonlyargcount or code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS)
        )
        return list(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]) if is_plain else []
    try:
        parameters = inspect.signature(function).parameters
    except (TypeError, ValueError):
        return []
    is_plain = all(p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY) for p in parameters.values())
    return list(parameters) if is_plain else []


def _called_like(own: Any, right: FunctionType) -> Callable[..., Any]:
    """The student's version may rename or add parameters, and may take arrays where ours takes numbers."""
    ours = parameter_names(right)
    if not ours:
        return right
    theirs = parameter_names(own) or ours
    renamed = {} if set(ours) <= set(theirs) else dict(zip(theirs, ours, strict=False))
    by_position = [renamed.get(name, name) for name in theirs] if len(theirs) >= len(ours) else ours

    def call(*arguments: Any, **keywords: Any) -> Any:
        given = dict(zip(by_position, arguments, strict=False))
        given |= {renamed.get(name, name): value for name, value in keywords.items()}
        given = {name: value for name, value in given.items() if name in ours}
        try:
            return right(**given)
        except (TypeError, ValueError):
            if not any(isinstance(value, np.ndarray) for value in given.values()):
                raise
            return np.vectorize(right)(**given)

    return call
