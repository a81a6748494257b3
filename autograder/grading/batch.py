"""Grade many submissions on every core."""

import gc
import itertools
import os
from collections.abc import Iterable, Iterator

from autograder.bundle import Bundle
from autograder.grading.failure import our_failure
from autograder.grading.pool import map_unordered
from autograder.grading.settings import Settings
from autograder.grading.worker import open_worker
from autograder.intake import Upload
from autograder.results import SubmissionResult


def grade_batch(
    bundle: Bundle, uploads: Iterable[tuple[str, Upload]], settings: Settings
) -> Iterator[tuple[str, SubmissionResult]]:
    """Yield each student's result as it is finished. Uploads are read only as they are needed."""
    uploads = iter(uploads)
    first = next(uploads, None)
    if first is None:
        return
    with open_worker(bundle, settings) as worker:
        # Importing otter takes about as long as the worker takes to warm up, so the two overlap.
        from autograder.grading.submission import Grader

        grader = Grader(bundle, worker, settings)
        gc.freeze()  # Or the job processes' collections would copy every page that they share.
        lost = our_failure("the process that graded it died")
        yield from map_unordered(
            grader.grade, itertools.chain([first], uploads), settings.jobs or cores(), lost
        )


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
