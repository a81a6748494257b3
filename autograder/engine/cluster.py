"""Work on a dask.distributed cluster. To grade, each worker gets the bundle once and keeps a warm sandbox."""

import asyncio
import dataclasses
import itertools
import logging
import shlex
import time
import uuid
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

from distributed import Client, Future, KilledWorker, Security, WorkerPlugin, as_completed, get_worker
from distributed.comm.core import connect
from distributed.utils import silence_logging_cmgr

from autograder.engine.bundle import Bundle
from autograder.engine.grader import Grader, our_failure
from autograder.engine.needs import is_met, parse_requirement
from autograder.engine.settings import Settings
from autograder.errors import UserError
from autograder.model import Result, Upload

CONNECT_SECONDS = 10
FIRST_WORKER_SECONDS = 120
QUEUED_PER_THREAD = 3
POLL_SECONDS, FETCH_SECONDS = 0.02, 2

Item = TypeVar("Item")
Made = TypeVar("Made")


class WarmGrader(WorkerPlugin):
    """Dask sets a plugin up on every worker, including those that join later."""

    def __init__(self, bundle: Bundle, settings: Settings) -> None:
        self.name = f"ltgrade-{uuid.uuid4().hex}"
        self.format, self.files = type(bundle), bundle.files
        self.settings = settings
        self.version = version("ltgrade")

    def setup(self, worker: Any) -> None:
        if (installed := version("ltgrade")) != self.version:
            raise UserError(f"The worker {worker.address} has ltgrade {installed}, not {self.version}.")
        parsed = filter(None, map(parse_requirement, self.settings.requirements))
        if unmet := [str(each) for each in parsed if not is_met(each)]:
            raise UserError(
                f"The worker {worker.address} lacks {', '.join(unmet)}, and no environment is made on a "
                f"cluster. On every worker, run: pip install {shlex.join(unmet)}"
            )
        bundle = self.format(self.files)
        closed = (*filter(Path.exists, self.settings.closed), Path(worker.local_directory))
        settings = dataclasses.replace(self.settings, confined=True, closed=closed)
        self.grader = Grader(bundle, settings)

    def teardown(self, worker: Any) -> None:
        if hasattr(self, "grader"):
            self.grader.close()


def grade_on_cluster(
    address: str, bundle: Bundle, uploads: Iterator[tuple[str, Upload]], settings: Settings
) -> Iterator[tuple[str, Result]]:
    """Yield one result for each upload. Dask repeats elsewhere whatever a lost worker had not handed back."""
    if not settings.confined:
        raise UserError(
            "A cluster's workers never run without the sandbox. Drop --no-sandbox or --scheduler."
        )
    plugin = WarmGrader(bundle, settings)
    with _connected(address) as client:
        try:
            client.wait_for_workers(1, timeout=FIRST_WORKER_SECONDS)
        except TimeoutError as error:
            raise UserError(f"No worker joined {address} within {FIRST_WORKER_SECONDS} s.") from error
        try:
            client.register_plugin(plugin)
            grade = partial(_grade, plugin.name)
            for student, future in _finished(client, "grade", grade, uploads, settings.jobs, is_patient=True):
                try:
                    result = future.result()
                except KilledWorker:
                    result = our_failure("every worker that took it was lost")
                yield student, result
        except (CancelledError, OSError) as error:
            raise UserError(f"Lost the scheduler at {address}. Run again to grade the rest.") from error
        except ImportError as error:
            raise UserError(f"Install ltgrade on the scheduler and on every worker: {error}.") from error
        finally:
            if client.status == "running":
                with suppress(OSError, ValueError):
                    client.unregister_worker_plugin(plugin.name)


def map_on_cluster(
    address: str,
    function: Callable[[Item], Made],
    items: Iterator[tuple[str, Item]],
    libraries: Iterable[str],
    notify: Callable[[str], object],
) -> Generator[Made, None, None]:
    """For work that the caller can do itself: yield what the workers make, until anything goes wrong.

    So that it is the same as the caller would make, a worker must have our versions of the `libraries`.
    """
    alike = partial(_if_alike, {name: version(name) for name in libraries}, function)
    try:
        with _connected(address) as client:
            for _, future in _finished(client, "render", alike, items, None, is_patient=False):
                yield _fetched(client, future)
    except Exception as error:
        cause = str(error) if isinstance(error, UserError) else f"The cluster failed: {type(error).__name__}."
        notify(f"{cause.rstrip('.')}. The remaining pages are made on this machine.")


@contextmanager
def _connected(address: str) -> Iterator[Client]:
    try:
        asyncio.run(_knock(address))
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise UserError(f"Cannot connect to the scheduler at {address}: {error}") from error
    # Dask logs a traceback for each lost connection, where one line of ours says it all.
    with silence_logging_cmgr(logging.CRITICAL), Client(address, set_as_default=False) as client:
        client.loop.asyncio_loop.set_exception_handler(lambda *_: None)  # So does its own event loop.
        yield client


async def _knock(address: str) -> None:
    """A `Client` that fails to connect holds up the exit and prints a traceback, so look first."""
    credentials = Security().get_connection_args("client")
    await (await connect(address, timeout=CONNECT_SECONDS, **credentials)).close()


def _finished(
    client: Client,
    name: str,
    function: Callable[[Item], Made],
    items: Iterator[tuple[str, Item]],
    jobs: int | None,
    *,
    is_patient: bool,
) -> Iterator[tuple[str, "Future[Made]"]]:
    """Items are read only as workers come free. If every worker is lost, the patient wait for a new one."""
    keys: dict[object, str] = {}
    pending = as_completed(loop=client.loop)

    def top_up() -> None:
        wanted = jobs or QUEUED_PER_THREAD * max(1, sum(client.nthreads().values()))
        for key, item in itertools.islice(items, max(0, wanted - len(keys))):
            future = client.submit(_unwrapped, _Parcel(function, item), key=f"{name}-{uuid.uuid4().hex}")
            keys[future.key] = key
            pending.add(future)

    top_up()
    while keys:
        while not (is_patient or pending.has_ready()):
            _require_a_worker(client)
            time.sleep(POLL_SECONDS)
        for future in pending.next_batch():
            yield keys.pop(future.key), future
            future.release()
        top_up()


def _fetched(client: Client, future: "Future[Made]") -> Made:
    """A finished result may still be lost with its worker, and Dask then waits for another to make it."""
    while True:
        try:
            return future.result(timeout=FETCH_SECONDS)
        except TimeoutError:
            if future.status == "error":
                raise
            _require_a_worker(client)


def _require_a_worker(client: Client) -> None:
    if not client.nthreads():
        raise UserError("The cluster has no worker.")


@dataclasses.dataclass(frozen=True)
class _Parcel:
    """Dask would search a plain dictionary for keys of other tasks."""

    function: Callable[[Any], object]
    item: object


def _unwrapped(parcel: _Parcel) -> object:
    return parcel.function(parcel.item)


def _grade(plugin: str, upload: Upload) -> Result:
    warm = get_worker().plugins[plugin]
    assert isinstance(warm, WarmGrader)
    return warm.grader.grade(upload)


def _if_alike(versions: dict[str, str], function: Callable[[Item], Made], item: Item) -> Made:
    for name, wanted in versions.items():
        if (installed := version(name)) != wanted:
            raise UserError(f"The worker {get_worker().address} has {name} {installed}, not {wanted}.")
    return function(item)
