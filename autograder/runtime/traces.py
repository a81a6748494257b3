"""Beside the student's code: note how a public call went about its work, apart from what it returned."""

import opcode
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from random import random
from types import CodeType, FunctionType
from typing import Any

import numpy as np
from numpy.random import default_rng, random_sample

from .codec import flatten
from .seeding import seed_everything
from .source import instructions_in
from .tables import is_pandas

BY_POSITION = "by-position"
RNG_UNUSED = "rng-unused"
OTHER_RANDOMNESS = "other-randomness"
_ON_LOCALS = frozenset(opcode.haslocal)
_ON_TWO_LOCALS = {operation for operation in _ON_LOCALS if opcode.opname[operation].count("_FAST") == 2}


def overwrote(name: str) -> str:
    return f"overwrote-{name}"


def fitted(name: str) -> str:
    """Beside `overwrote`, if it is an estimator."""
    return f"fitted-{name}"


def unread(name: str) -> str:
    return f"unread-{name}"


def unread_parameters(function: Any) -> list[str]:
    """Return the traces of those that its body never mentions."""
    return _unread_in(function.__code__) if isinstance(function, FunctionType) else []


@lru_cache(maxsize=1)
def _unread_in(code: CodeType) -> list[str]:
    if {"locals", "vars", "eval"} & set(code.co_names):
        return []
    used: set[int] = set()
    for operation, argument in instructions_in(code, _ON_LOCALS):
        used.update(divmod(argument, 16) if operation in _ON_TWO_LOCALS else [argument])
    parameters = enumerate(code.co_varnames[: code.co_argcount])
    return [unread(name) for at, name in parameters if at not in used and name not in code.co_cellvars]


@contextmanager
def arguments_watched(arguments: dict[str, Any], traces: set[str]) -> Iterator[None]:
    mutable = [
        name
        for name, value in arguments.items()
        if isinstance(value, list | tuple | dict | np.ndarray)
        or is_pandas(value, "DataFrame", "Series")
        or _is_estimator(value)
    ]
    before, position = {name: _snapshot(arguments[name]) for name in mutable}, _position(arguments)
    yield
    traces.update(overwrote(name) for name in mutable if _snapshot(arguments[name]) != before[name])
    traces.update(
        fitted(name) for name in mutable if overwrote(name) in traces and _is_estimator(arguments[name])
    )
    if position and position == _position(arguments):
        traces.add(RNG_UNUSED)


def _is_estimator(value: Any) -> bool:
    return hasattr(type(value), "get_params") and hasattr(type(value), "fit")


def _state(value: Any) -> Any:
    """Of an estimator, its settings and what it has learnt, with those of a pipeline's steps."""
    if _is_estimator(value):
        return {name: _state(item) for name, item in vars(value).items() if not name.startswith("_")}
    if type(value) is dict:
        return {key: _state(item) for key, item in value.items()}
    return type(value)(map(_state, value)) if type(value) in (list, tuple) else value


def _snapshot(value: Any) -> str:
    try:
        return repr(flatten(_state(value)))  # As text, since nan differs from itself.
    except Exception:
        return "no longer data"


def _position(arguments: dict[str, Any]) -> Any:
    rng: Any = arguments.get("rng")
    if not isinstance(rng, np.random.Generator):
        return None
    return rng.bit_generator.state, getattr(rng.bit_generator.seed_seq, "n_children_spawned", 0)


@contextmanager
def randomness_watched(seed: int, traces: set[str]) -> Iterator[None]:
    """Everything has just been seeded with `seed`. Note a draw from there, or a new generator."""

    def next_draws() -> tuple[float, ...]:
        return random(), random_sample(), default_rng().random()

    def noted(*arguments: Any, **options: Any) -> Any:
        traces.add(OTHER_RANDOMNESS)
        return found(*arguments, **options)

    untouched, module = next_draws(), vars(np.random)
    seed_everything(seed)
    found, module["default_rng"] = module["default_rng"], noted
    try:
        yield
    finally:
        module["default_rng"] = found
    if next_draws() != untouched:
        traces.add(OTHER_RANDOMNESS)
