"""Grading a class: find the submissions, grade what changed, save it, and publish."""

import tempfile
import time
from collections.abc import Collection
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from autograder.canvas.address import AssignmentAddress
from autograder.engine.settings import Settings
from autograder.errors import UserError
from autograder.formats import load_bundle
from autograder.gradebook import Gradebook, Row, regrading
from autograder.gradebook.answer_groups import left_without_decision
from autograder.gradebook.book import REPORT
from autograder.gradebook.rules import Rules, remarks
from autograder.gradebook.term_file import term_around
from autograder.intake import find_submissions
from autograder.workflows import Notify, OnGraded, ignore
from autograder.workflows.batches import Older, open_batch
from autograder.workflows.following import Surroundings
from autograder.workflows.publishing import GRADES, prepare_pages, publish
from autograder.workflows.references import PastWork


@dataclass(frozen=True)
class GradingRun:
    title: str
    out: Path
    rows: list[Row]
    reasons: dict[str, str]
    """Why each student who was graded in this run had to be."""
    unchanged: int
    moves: list[regrading.Move]
    remarks: list[str]
    seconds: float
    dry: bool
    address: str = ""
    """The assignment's, if the work came from Canvas."""


def grade_class(
    bundle_path: Path,
    submissions: Path | AssignmentAddress,
    out: Path,
    settings: Settings | None = None,
    rules: Rules | None = None,
    *,
    limits: dict[str, float] | None = None,
    packages: Collection[str] = (),
    without: Collection[str] = (),
    manual: str | None = None,
    forget: Collection[str] = (),
    past: Collection[Path] = (),
    forget_past: Collection[Path] = (),
    force: bool = False,
    same_assignment: bool = False,
    older: Older = None,
    dry_run: bool = False,
    on_graded: OnGraded = ignore,
    notify: Notify = ignore,
) -> GradingRun:
    """`limits` are fields of `Settings` to remember. They apply with those that were remembered before.

    So do `packages`, which are added to what the bundle asks for. `without` forgets some of those.
    `manual` is the points of a plain otter bundle's manual questions, or "elsewhere", and is remembered too.
    So is the code in the `past` folders, which the report compares with, until they are in `forget_past`.
    """
    started = time.monotonic()
    bundle = load_bundle(bundle_path)
    if isinstance(submissions, Path) and out.resolve() == submissions.resolve():
        raise UserError("--out is the folder of submissions. Give the grades a folder of their own.")
    if out.is_file():
        raise UserError(f"--out names a folder, but {out} is a file.")
    surroundings = Surroundings(term_around(out), rules or Rules())
    is_new = not Gradebook.belongs_in(out)
    if is_new and (taken := [name for name in (GRADES, REPORT) if (out / name).exists()]):
        raise UserError(
            f"{out / taken[0]} is not from a gradebook here. Give the grades a folder of their own."
        )
    own = [path for path in (submissions, out) if isinstance(path, Path)]
    earlier = PastWork(past, forget_past, bundle.manifest, own)
    settings = settings or Settings()
    closed = (bundle_path.resolve(), out.resolve(), *surroundings.private())
    with ExitStack() as stack:
        folder, fetched = out, None
        if dry_run:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="ltgrade-"))).resolve()
            Gradebook.copy(out, folder)
            closed += (folder,)
        if isinstance(submissions, Path):
            download = find_submissions(submissions, bundle.manifest.assignment)
            closed += (submissions.resolve(),)
        else:
            from autograder.workflows.canvas_download import fetch_class

            fetched = fetch_class(submissions, out, folder, notify)
            download = fetched.download
        batch = stack.enter_context(
            open_batch(
                bundle,
                download,
                out,
                settings,
                surroundings,
                notify,
                scratch=folder if dry_run else None,
                limits=limits,
                packages=packages,
                without=without,
                manual=manual,
                same_assignment=same_assignment,
            )
        )
        book, bundle = batch.book, batch.bundle
        if fetched:
            fetched.join(book.setup, surroundings, same_assignment)
        batch.close_off(*closed, *earlier.private(book))
        before = book.rows()
        batch.plan(download, forget, force, same_assignment, older)
        with book.transaction():
            earlier.remember(book, bundle)
            batch.register(surroundings, forget)
        surroundings.follow(notify)  # So that a slip in term.toml stops the run before its long part.
        batch.grade(on_graded, meanwhile=ignore if dry_run else partial(prepare_pages, bundle.manifest))
        surroundings.follow(notify)
        batch.remarks += surroundings.remarks()
        rows = book.rows() if dry_run else publish(book, notify, scheduler=settings.scheduler)
        return GradingRun(
            title=bundle.manifest.title or bundle.manifest.assignment,
            out=out,
            rows=rows,
            reasons=batch.reasons,
            unchanged=len(batch.submissions) - len(batch.reasons),
            moves=list(regrading.moves(before, rows, batch.reasons)),
            remarks=[
                *batch.supplied.notes(),
                *bundle.notes,
                *download.notes,
                *(fetched.remarks(book.setup) if fetched else ()),
                *earlier.remarks,
                *batch.remarks,
                *remarks(book, rows),
                *left_without_decision(rows, batch.reasons),
            ],
            seconds=time.monotonic() - started,
            dry=dry_run,
            address=str(fetched.address) if fetched else "",
        )
