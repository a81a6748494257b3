"""The manual questions of a plain otter bundle: they are settled once, and no run goes on without them."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from autograder.engine.bundle import Bundle
from autograder.errors import UserError
from autograder.intake import Download, Refused, open_work, read_upload
from autograder.intake.paths import is_script
from autograder.model import ManualQuestions, Work
from autograder.workflows.safeguards import SAMPLES

ELSEWHERE = "elsewhere"
MOST_WITNESSES = 49
_IMPORT = "`ltgrade import MASTER.ipynb --out DIR`"


def settle_manual_questions(
    bundle: Bundle, download: Download, option: str | None, remembered: ManualQuestions | None = None
) -> ManualQuestions | None:
    """Return what to remember, or None if there is nothing to settle. `option` is that of `--manual`."""
    if bundle.knows_manual_questions:
        if option is not None:
            raise UserError("--manual is for a zip that otter made. This bundle knows its manual questions.")
        return None
    if option == ELSEWHERE:
        return ManualQuestions()
    if option is None and remembered:
        return remembered
    # Reading otter's bundles takes YAML and doctest, which other runs do without.
    from autograder.formats.otter.bundle import OtterBundle
    from autograder.formats.otter.markers import agreed_questions, has_markers

    assert isinstance(bundle, OtterBundle)
    points = [] if option is None else _read_points(option)
    notebooks = _notebooks(bundle, download)
    works = list(islice(notebooks, SAMPLES))
    # Half of a sample decide, so that one student's added or deleted markers do not.
    if not (points or 0 < len(works) <= 2 * sum(map(has_markers, works))):
        return None
    works += islice(notebooks, MOST_WITNESSES - SAMPLES)
    scored = {test.stem for test in bundle.tests if test.parsed.possible}
    agreed = agreed_questions(works, scored, {test.name for test in bundle.tests}, points)
    if agreed is None:
        raise UserError(
            "These notebooks have manually graded questions, and neither they nor otter's zip settle what "
            f"those are worth. Nothing was saved. Grade the bundle from {_IMPORT}, or give their points in "
            f"order, as in --manual 3,2, or pass --manual {ELSEWHERE} to leave them out of these grades."
        )
    return agreed if agreed.questions else None


def with_manual_questions(bundle: Bundle, manual: ManualQuestions | None) -> Bundle:
    return bundle.with_manual(manual) if manual else bundle


def _read_points(option: str) -> list[float]:
    with suppress(ValueError):
        points = [float(word) for word in re.split(r"[,\s]+", option.strip())]
        if all(0 <= each < math.inf for each in points):
            return points
    raise UserError(
        f"--manual takes each manual question's points, as in 3,2, or `{ELSEWHERE}`. To read them from "
        f"the master, grade the bundle from {_IMPORT}."
    )


def _notebooks(bundle: Bundle, download: Download) -> Iterator[Work]:
    """A group's is read once."""
    groups = set()
    for submission in download.submissions:
        if submission.group and submission.group in groups:
            continue
        groups.add(submission.group)
        with suppress(Refused):
            work = open_work(read_upload(submission), bundle.manifest)
            if not is_script(work.file_name):
                yield work
