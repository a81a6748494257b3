"""Progress on standard error: a bar on a terminal, and an occasional plain line in a log."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
_SECONDS_BETWEEN_LINES = 10


def counted(results: Iterable[T], total: int) -> Iterator[T]:
    return _with_bar(results, total) if sys.stderr.isatty() else _with_lines(results, total)


def _with_bar(results: Iterable[T], total: int) -> Iterator[T]:
    from rich import progress
    from rich.console import Console

    columns = "Grading", progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn()
    # No refreshing thread and no redirected streams, because the engine forks this process.
    with progress.Progress(
        *columns,
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
    ) as bar:
        task, drawn = bar.add_task("", total=total), 0.0
        for result in results:
            yield result
            bar.advance(task)
            if time.monotonic() - drawn > 0.1:
                bar.refresh()
                drawn = time.monotonic()


def _with_lines(results: Iterable[T], total: int) -> Iterator[T]:
    printed = time.monotonic()
    for done, result in enumerate(results, 1):
        yield result
        if time.monotonic() - printed > _SECONDS_BETWEEN_LINES:
            print(f"Graded {done} of {total}.", file=sys.stderr, flush=True)
            printed = time.monotonic()
