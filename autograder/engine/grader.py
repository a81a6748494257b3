"""Grade one upload: find its notebook, hand that to the bundle's format, and answer for any failure."""

import logging
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from typing import Self

from msgspec.structs import replace

from autograder.engine.bundle import Bundle, Progress
from autograder.engine.libraries import ALWAYS_PRELOADED, scipy_parts_in
from autograder.engine.settings import Settings
from autograder.intake import Refused, open_work
from autograder.intake.copies import copy_of_attempts, copy_of_work
from autograder.model import Hold, QuestionResult, Result, Upload
from autograder.sandbox import Worker

logger = logging.getLogger(__name__)


class Grader:
    """Holds the warm interpreter from which each submission's processes are forked."""

    def __init__(self, bundle: Bundle, settings: Settings, samples: Sequence[Upload] = ()) -> None:
        self._manifest = bundle.manifest
        works = []
        for upload in samples:
            with suppress(Refused):
                works.append(open_work(upload, self._manifest))
        likely = scipy_parts_in("\n".join(work.code for work in works)) if samples else {"scipy.stats"}
        preload = list(dict.fromkeys([*ALWAYS_PRELOADED, *sorted(likely), *bundle.libraries(works)]))
        with ExitStack() as cleanup:
            worker = Worker(bundle.kernel, preload, closed=settings.closed, confined=settings.confined)
            # The format imports what it needs while the worker warms up.
            self._grade = bundle.grader(cleanup.enter_context(worker), settings)
            self.worker = worker
            self.close = cleanup.pop_all().close

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def grade(self, upload: Upload, on_progress: Progress | None = None) -> Result:
        """Never raises for a submission: what cannot be graded gets a status and a cause."""
        work = None
        try:
            work = open_work(upload, self._manifest)
            self.worker.later_imports |= scipy_parts_in(work.code)
            result = self._grade(work, on_progress)
        except Refused as refusal:
            result = Result(refusal.status, notes=(refusal.cause,))
        except Exception as error:
            # The text of the error may quote a hidden case, so it goes to staff alone.
            logger.error("The grader failed on %s: %r", ", ".join(list(upload)[:3]), error)
            result = our_failure(type(error).__name__)
        try:
            copy = copy_of_work(work, upload) if work else copy_of_attempts(upload, self._manifest)
        except Exception as error:  # No score is lost for want of a copy.
            logger.error("No copy of %s could be kept: %r", ", ".join(list(upload)[:3]), error)
            return result
        return replace(result, copy=copy)


def our_failure(cause: str) -> Result:
    note = f"The grader failed ({cause}), so there is no score. This is no fault of the submission."
    return Result("grader error", notes=(note,))


def remarks(questions: Iterable[QuestionResult]) -> list[str]:
    """Say which questions were left with no score, and why."""
    held: dict[Hold, list[str]] = {}
    for question in questions:
        if question.hold and question.hold.cause != "awaits a mark":
            held.setdefault(question.hold, []).append(question.name)
    return [
        f"{hold.package} could not be imported in grading, and is needed by {', '.join(names)}."
        if hold.package
        else f"No score for {', '.join(names)}. {hold.detail}"
        for hold, names in held.items()
    ]
