"""Record every question, and audit each record, on other cores where that is safe.

Only this process records, in the handout's order, so a bundle does not depend on the number of cores.
"""

import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import TypeVar

from autograder.build.audit import audit
from autograder.build.recorder import Recorder
from autograder.engine.pool import map_unordered
from autograder.errors import UserError
from autograder.runtime.records import Record

Packaged = TypeVar("Packaged")
_CHECKING = "checking it"


def proven(
    recorder: Recorder, package: Callable[[list[Record]], Packaged], jobs: int
) -> tuple[Packaged, list[str]]:
    """Return the packaged records and the audit's remarks, or raise a UserError with every problem."""
    questions = recorder.loaded.checks.questions
    names = [question.name for question in recorder.loaded.questions]
    records: dict[str, Record] = {}
    problems: dict[str, str] = {}
    packaged, is_shared = cache(lambda: package(list(records.values()))), min(jobs, len(names)) > 1

    def record_each() -> Iterator[Record]:
        for name in names:
            try:
                with questions[name].location.running(_CHECKING):
                    records[name] = recorder.record(questions[name])
            except UserError as error:
                problems[name] = str(error)
            else:
                yield records[name]
        if is_shared and not problems:
            with suppress(Exception):  # The last audits are still running, and their problems come first.
                packaged()

    recording = record_each()
    remarks = _audited_in_forks(recorder, recording, jobs) if is_shared else {}
    list(recording)
    # An audit that failed in a fork is made again, in case the fork was the cause.
    for name in [name for name in records if name not in remarks]:
        try:
            remarks[name] = _audit(recorder, records[name])
        except UserError as error:
            problems[name] = str(error)
    if problems:
        raise UserError("\nerror: ".join(problems[name] for name in names if name in problems))
    return packaged(), [f"{name}: {each}" for name in names for each in remarks[name]]


def _audited_in_forks(recorder: Recorder, records: Iterator[Record], jobs: int) -> dict[str, list[str]]:
    """Return the remarks on those that pass. Stop once a file is written, as two could write the same one."""

    def audit_text(text: str) -> list[str] | None:
        with suppress(UserError):
            return _audit(recorder, Record.from_text(text))
        return None

    gc.freeze()  # Or the forks' collections would copy every page that they share.
    untouched = _working_folder()
    safe = takewhile(lambda _: _can_fork() and _working_folder() == untouched, records)
    texts = ((record.name, record.to_text()) for record in safe)
    # One fork more than there are cores, since each waits for its next record to be made.
    audits = map_unordered(audit_text, texts, jobs + 1, if_lost=None)
    return {name: remarks for name, remarks in audits if remarks is not None}


def _audit(recorder: Recorder, record: Record) -> list[str]:
    question = recorder.loaded.checks.questions[record.name]
    with question.location.running(_CHECKING):
        return audit(recorder, question, record)


def _can_fork() -> bool:
    """A fork has none of the other threads, and would wait for them for ever. macOS may abort one."""
    return sys.platform == "linux" and len(list(Path("/proc/self/task").glob("*"))) == 1


def _working_folder() -> dict[Path, int]:
    with suppress(OSError):
        return {path: path.lstat().st_mtime_ns for path in [Path(), *Path().rglob("*")]}
    return {}
