"""Put a right answer in place of a student's own, however their other code calls it."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from types import FunctionType
from typing import Any

import numpy as np

from .codec import Code


@contextmanager
def replaced(namespace: dict[str, Any], sources: dict[str, str]) -> Iterator[None]:
    with ExitStack() as undo:
        for name, source in sources.items():
            own, right = namespace.get(name), Code(name, source).load()
            if isinstance(right, FunctionType):
                right = _called_like(own, right)
            if isinstance(own, FunctionType) and not own.__closure__:
                # Changing the function itself reaches aliases, default arguments and the student's modules.
                undo.callback(_become, own, own.__code__, own.__kwdefaults__)
                _become(own, _forward.__code__, {"_right": right})
                continue
            if name in namespace:
                undo.callback(namespace.update, {name: own})
            undo.callback(namespace.pop, name, None)
            namespace[name] = right
        yield


def _forward(*arguments: Any, _right: Any, **keywords: Any) -> Any:
    return _right(*arguments, **keywords)


def _become(function: FunctionType, code: Any, keyword_defaults: dict[str, Any] | None) -> None:
    function.__code__, function.__kwdefaults__ = code, keyword_defaults


def parameter_names(function: Any) -> list[str]:
    """Return no names unless every parameter can be passed by its name."""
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
