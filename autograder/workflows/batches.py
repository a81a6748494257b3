"""A download on its way into a gradebook: whom to grade, under what, and saving the results."""

import dataclasses
from collections import defaultdict
from collections.abc import Callable, Collection, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any, Literal

from autograder.engine.bundle import Bundle
from autograder.engine.settings import Settings
from autograder.errors import UserError
from autograder.gradebook import Gradebook, regrading
from autograder.gradebook.files import turn_at
from autograder.gradebook.regrading import PackageChanges
from autograder.gradebook.schema import Inputs, digest_of
from autograder.intake import Download, Refused, last_saved, read_upload, upload_digest
from autograder.intake.paths import listed
from autograder.model import ManualQuestions, Result, Submission, Upload
from autograder.workflows import Notify, OnGraded, safeguards
from autograder.workflows.following import Surroundings
from autograder.workflows.manual_questions import settle_manual_questions, with_manual_questions
from autograder.workflows.supplying import Supplied, supply_packages

Older = Literal["keep", "replace"] | None
"""Whether to keep graded work that looks newer than the download's. With None, the run stops."""


@contextmanager
def open_batch(
    bundle: Bundle,
    download: Download,
    out: Path,
    settings: Settings,
    surroundings: Surroundings,
    notify: Notify,
    *,
    scratch: Path | None = None,
    limits: dict[str, float] | None = None,
    packages: Collection[str] = (),
    without: Collection[str] = (),
    manual: str | None = None,
    same_assignment: bool = False,
    replaces_results: bool = True,
) -> Iterator["Batch"]:
    """Open the gradebook in `out`, or its copy in `scratch`, and supply what the bundle needs.

    A caller that `replaces_results` has the gradebook backed up, and waits for any other that does.
    """
    folder, is_new = scratch or out, not Gradebook.belongs_in(out)
    if is_new:
        by_hand = settle_manual_questions(bundle, download, manual)
        bundle = with_manual_questions(bundle, by_hand)
    supply = partial(supply_packages, bundle, download, settings, packages, without, notify)
    first = supply(None) if is_new else None  # So that a refusal leaves no folder behind.
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # It will hold grades and hidden cases.
    with ExitStack() as stack:
        if is_new or replaces_results:
            stack.enter_context(turn_at("grading", folder, notify))
        book = stack.enter_context(Gradebook.open_for_grading(folder, bundle.manifest, bundle.digest))
        stack.enter_context(surroundings.around(book, scratch))
        if not is_new:
            by_hand = settle_manual_questions(bundle, download, manual, book.setup.manual)
            bundle = with_manual_questions(bundle, by_hand)
        if replaces_results and not (is_new or scratch):
            book.back_up()
        if not same_assignment:
            safeguards.refuse_other_bundle(book, bundle, out)
        supplied = first if first and not book.setup.packages else supply(book.setup)
        stack.enter_context(supplied.environment.in_use())
        settings = dataclasses.replace(settings, requirements=supplied.of_workers)
        yield Batch(book, bundle, settings, limits or {}, supplied, by_hand)


class Batch:
    """One download on its way into the gradebook."""

    def __init__(
        self,
        book: Gradebook,
        bundle: Bundle,
        settings: Settings,
        given: dict[str, float],
        supplied: Supplied,
        manual: ManualQuestions | None,
    ) -> None:
        self.supplied, self.manual = supplied, manual
        self.book, self.bundle, self.entries = book, bundle, book.entries()
        self.remembered: dict[str, Any] = (book.setup.limits or {}) | given
        self.settings = dataclasses.replace(settings, **self.remembered)
        self.limits = _limits_digest(self.settings, self.settings.confined)
        self.submissions: dict[str, Submission] = {}
        self.reasons: dict[str, str] = {}
        self.remarks: list[str] = []
        used = {entry.summary.inputs.limits for entry in self.entries.values() if entry.summary}
        usual = {_limits_digest(self.settings, confined) for confined in (True, False)}
        if book.setup.limits is None and not given and used - usual:
            raise UserError(
                "These grades were given under other limits, which an older ltgrade did not remember. Pass "
                f"them once more, or pass --memory {settings.memory_bytes // 2**20} for the defaults."
            )

    def close_off(self, *paths: Path) -> None:
        """Keep submissions from reading these."""
        self.settings = dataclasses.replace(self.settings, closed=self.settings.closed + paths)

    def inputs(self, submission: Submission, digest: str) -> Inputs:
        saved, environment = last_saved(submission), self.supplied.environment.digest
        return Inputs(digest, self.bundle.digest, self.limits, saved, environment)

    def plan(
        self, download: Download, forget: Collection[str], force: bool, same_assignment: bool, older: Older
    ) -> None:
        """Decide whom to grade. Nothing is saved yet."""
        entries, overridden = self.entries, self.book.overridden()
        offered = regrading.under_known_keys(list(download.submissions), entries)
        changed, doubtful, kept = [], [], []
        packages = PackageChanges() if self.settings.scheduler else self.supplied.changes(self.book.setup)
        for submission in offered:
            student, entry = submission.student, entries.get(submission.student)
            if student in forget:
                self.remarks.append(f"{student} is still in the download, and will return in the next run.")
                continue
            digest = cache(partial(_digest, submission))
            reason = regrading.reason_to_grade(
                entry, self.bundle.digest, self.limits, digest, overridden[student], packages
            )
            is_older = regrading.is_superseded(submission, entry)
            if entry and reason == regrading.CHANGED:
                changed.append(submission)
                if not is_older and regrading.looks_older(
                    submission, entry, digest(), last_saved(submission)
                ):
                    is_older = True
                    doubtful.append(student)
            if is_older and older != "replace":
                kept.append(student)
                continue
            self.submissions[student] = submission
            if reason or force:
                self.reasons[student] = reason or "--force"
        if not same_assignment:
            safeguards.refuse_other_download(self.book, entries, offered, changed)
        if doubtful and older is None:
            raise UserError(
                f"The work of {listed(doubtful)} here looks older than what is already graded, so nothing "
                "was saved. Grade the latest download, or pass --older keep or --older replace."
            )
        if kept:
            self.remarks.append(f"The later attempt that was graded before is kept for {listed(kept)}.")
        if absent := entries.keys() - {submission.student for submission in offered} - set(forget):
            self.remarks.append(f"{len(absent)} graded earlier and not in this download keep their results.")

    def register(self, rules: Surroundings, forget: Collection[str]) -> None:
        """Record the plan with the new rules, all at once or not at all."""
        book, bundle = self.book, self.bundle
        with book.transaction():
            # Reading the records imports numpy, which a run with nothing to grade does without.
            has_changed = bundle.digest != book.setup.checks
            if has_changed or self.reasons:
                bundle.refuse_unreadable_checks()
            if has_changed or (bundle.manifest.personal and not book.setup.personal):
                book.configure(personal=bundle.personal_questions)
            for student in forget:
                book.forget(student)
            book.configure(
                manifest=bundle.manifest,
                checks=bundle.digest,
                topics=bundle.topics,
                limits=self.remembered,
                manual=self.manual,
            )
            self.supplied.remember(book)
            book.register(self.submissions.values(), self.reasons)
            rules.apply(book)

    def grade(self, on_graded: OnGraded, meanwhile: Callable[[], object]) -> None:
        if not self.reasons:
            return
        digests: dict[str, str] = {}
        on_graded(0, len(self.reasons))
        with closing(self._results(digests, meanwhile)) as results:
            for done, (student, result) in enumerate(results, 1):
                inputs = self.inputs(self.submissions[student], digests[student])
                self.book.save_result(student, inputs, result)
                on_graded(done, len(self.reasons))

    def _results(
        self, digests: dict[str, str], meanwhile: Callable[[], object]
    ) -> Generator[tuple[str, Result], None, None]:
        from autograder.engine.batch import grade_batch

        refused: list[tuple[str, Result]] = []
        copies = self._copies()

        def uploads() -> Iterator[tuple[str, Upload]]:
            for student in copies:
                digests[student], upload = read_for_grading(self.submissions[student])
                if isinstance(upload, Result):
                    refused.append((student, upload))
                else:
                    yield student, upload

        for first, result in chain(grade_batch(self.bundle, uploads(), self.settings, meanwhile), refused):
            for student in copies[first]:
                digests[student] = digests[first]
                yield student, result

    def _copies(self) -> dict[str, list[str]]:
        """Work that several members of a group handed in is run once, under the first one's key."""
        students = self.book.class_list.students
        alike: dict[object, list[str]] = defaultdict(list)
        for key in self.reasons:
            own = students[key].submission if key in students else None
            alike[(own.group, _digest(self.submissions[key])) if own and own.group else key].append(key)
        return {keys[0]: keys for keys in alike.values()}


def _limits_digest(settings: Settings, confined: bool) -> str:
    seconds = settings.cell_seconds, settings.question_seconds, settings.submission_seconds
    return digest_of((*map(float, seconds), settings.memory_bytes, confined))


def read_for_grading(submission: Submission) -> tuple[str, Upload | Result]:
    """Return its digest, with its files or else the result of refusing them."""
    try:
        upload = read_upload(submission)
    except Refused as refusal:
        return digest_of(refusal.cause), Result(refusal.status, notes=(refusal.cause,))
    return upload_digest(upload), upload


def _digest(submission: Submission) -> str:
    return read_for_grading(submission)[0]
