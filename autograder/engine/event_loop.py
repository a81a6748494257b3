"""An event loop that is running while cells and checks run, as Jupyter's is.

Jupyter's refuses `asyncio.run`, which a script relies on. This one stands aside for it, unless a notebook
is ready for the refusal.
"""

import asyncio
import linecache
import re
import sys
import traceback
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from autograder.engine.departures import departures
from autograder.runtime.source import cell_label

TURNS_BETWEEN_CELLS = 100
CATCHES_THE_REFUSAL = re.compile(
    r"\bexcept *:|\b(?:except|suppress)\b.*\b(?:RuntimeError|(?:Base)?Exception)\b"
)


class KernelLoop(asyncio.SelectorEventLoop):
    is_held = False
    """Whether ordinary code is running, and holds the loop up as it would in one of its callbacks."""
    may_refuse = False
    """Whether the student's own loop would have: a script has none, and `nest_asyncio` patches it."""
    _ready: Any
    _scheduled: Any

    def hold(self) -> None:
        self.is_held = True
        asyncio.set_event_loop(self)
        asyncio._set_running_loop(self)

    def wait(self, awaitable: Awaitable[Any]) -> Any:
        with _released():  # `nest_asyncio` replaces the method that would do this.
            return self.run_until_complete(awaitable)

    def catch_up(self) -> None:
        """Give tasks the turns that they would get before the next cell."""
        for _ in range(TURNS_BETWEEN_CELLS):
            if not (self._ready or any(timer.when() <= self.time() for timer in self._scheduled[:1])):
                return
            self.wait(asyncio.sleep(0))

    def is_running(self) -> bool:
        return self.is_held or super().is_running()

    def close(self) -> None:
        """A script may close its loop, and later code still needs this one."""


def allow_other_loops() -> None:
    for owner, name in [
        (asyncio, "run"),
        (asyncio.Runner, "run"),
        (asyncio.Runner, "close"),
        (asyncio.BaseEventLoop, "run_until_complete"),
        (asyncio.BaseEventLoop, "run_forever"),
    ]:
        setattr(owner, name, _standing_aside(getattr(owner, name)))


def _standing_aside(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def call(*arguments: Any, **options: Any) -> Any:
        if _is_refused():
            return function(*arguments, **options)
        with _released():
            return function(*arguments, **options)

    return call


def _is_refused() -> bool:
    loop = asyncio._get_running_loop()
    if not (isinstance(loop, KernelLoop) and loop.is_held and loop.may_refuse):
        return False
    # Given no frame, `walk_stack` would skip the student's own on Python 3.12 and 3.13.
    files = {frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe())}
    cells = ("".join(linecache.getlines(name)) for name in files if cell_label(name))
    return any(map(CATCHES_THE_REFUSAL.search, cells)) or not departures.allow()


@contextmanager
def _released() -> Iterator[None]:
    loop = asyncio._get_running_loop()
    if not (isinstance(loop, KernelLoop) and loop.is_held):
        yield
        return
    loop.is_held = False
    asyncio._set_running_loop(None)
    try:
        yield
    finally:
        loop.hold()
