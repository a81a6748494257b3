"""Bring the files beside a gradebook up to date with it, writing only those that would differ."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from autograder.errors import UserError
from autograder.gradebook import Gradebook, Row
from autograder.gradebook.backups import set_aside
from autograder.gradebook.book import REPORT
from autograder.gradebook.files import is_partial, replace_file, turn_at
from autograder.gradebook.grades_file import grades_csv
from autograder.gradebook.schema import Published, digest_of, grader_version
from autograder.intake.paths import listed
from autograder.model import Manifest
from autograder.workflows import Notify, ignore

GRADES, FEEDBACK = "grades.csv", "feedback"


class PageSources:
    """Digests of what the pages are made from, as the gradebook stands."""

    def __init__(self, book: Gradebook) -> None:
        with book.snapshot():
            self.setup, self.rows, self.published = book.setup, book.rows(), book.published()
            self._comments, self._last_change = book.line_comments.by_student(), book.last_change()
            self.manifest = book.manifest_as_marked() if self.setup.reveal_hidden else self.setup.manifest
            self._version = book.version()
        self._book, self._shared = book, digest_of((self.manifest, self.setup.reveal_hidden))

    @property
    def are_current(self) -> bool:
        return self._book.version() == self._version

    def page(self, row: Row) -> str:
        return digest_of((self._shared, row, self._comments.get(row.student)))

    def _details(self, row: Row) -> str:
        """All of a page but its top, which has the name, the total and the late rules."""
        own = row.scores, row.result_digest, self._comments.get(row.student)
        return digest_of((grader_version(), self._shared, own))

    def report(self, pages: dict[str, str]) -> str:
        return f"{self._last_change}:{digest_of((pages, self._references))}"

    def costly_parts(self, files: set[str]) -> dict[str, str]:
        parts = {file: self._details(row) for row in self.rows if (file := _file_of(row)) in files}
        return parts | ({REPORT: self._similar_code()} if REPORT in files else {})

    def _similar_code(self) -> str:
        works = [
            (row.student, row.name, row.page, row.result_digest, row.has_left, row.submission.group)
            for row in self.rows
            if row.submission
        ]
        return digest_of((grader_version(), self.setup.manifest, self._references, works))

    @cached_property
    def _references(self) -> str:
        return self._book.references.digest()

    def current_page(self, row: Row) -> bytes:
        """Read from `feedback/` if the file there was made of this very row, and else rendered."""
        file = _file_of(row)
        with suppress(OSError):
            page = (self._book.folder / file).read_bytes()
            if self.published.get(file) == (self.page(row), digest_of(page), self._details(row)):
                return page
        from autograder.pages.feedback import feedback_page

        return feedback_page(self._book, self.manifest, row, self.setup.reveal_hidden)


def publish(
    book: Gradebook,
    notify: Notify = ignore,
    *,
    report: bool = True,
    feedback: bool = True,
    scheduler: str | None = None,
) -> list[Row]:
    """Write `grades.csv`, the feedback pages and the class report. Returns the rows that they show.

    With a `scheduler`, its workers render the pages.
    """
    with turn_at("publishing", book.folder, notify):
        sources = PageSources(book)
        rows, published = sources.rows, sources.published
        on_disk, grades = _files_in(book.folder), grades_csv(sources.setup, rows)
        digests = {row.student: sources.page(row) for row in rows if feedback or report}
        pages = {_file_of(row): row for row in rows if row.page and feedback}
        wanted = {GRADES: digest_of(grades), **{file: digests[row.student] for file, row in pages.items()}}
        if report:
            wanted[REPORT] = sources.report(digests)
        changed = {
            file
            for file, source in wanted.items()
            if file not in on_disk or published.get(file, Published()).source != source
        }
        # Marks typed into grades.csv count for nothing, so it must not go on showing them.
        if GRADES in on_disk and (book.folder / GRADES).read_bytes() != grades:
            changed.add(GRADES)
        gone = published.keys() - wanted.keys() - {REPORT} if feedback else set()
        ours = _keep_edited(book.folder, published, (changed | gone) & on_disk, notify)
        for file in gone:
            (book.folder / FEEDBACK / Path(file).name).unlink(missing_ok=True)
            book.note_removed(file)

        due = {file: row for file, row in pages.items() if file in changed}
        costly = sources.costly_parts(changed)
        same = {file for file in ours if published[file].costly_part == costly.get(file)}
        # Noted first as unknown, so that a file left by an interrupted run is never taken for another.
        book.note_published(dict.fromkeys(changed, Published()))
        contents = {GRADES: wanted[GRADES]}
        if GRADES in changed:
            replace_file(book.folder / GRADES, grades)

        def write_report(keep_pace: Callable[[float], object]) -> None:
            if REPORT in changed:
                from autograder.pages.report import write_report

                write_report(book, book.folder / REPORT, keep_pace, same_code=REPORT in same)
                contents[REPORT] = _content(book.folder / REPORT)

        if costly:
            from autograder.pages.feedback_files import write_feedback

            written = write_feedback(
                book,
                book.folder / FEEDBACK,
                [row.student for row in due.values()],
                sources.setup.reveal_hidden,
                same_details={row.student for file, row in due.items() if file in same},
                scheduler=scheduler,
                beside=write_report,
                notify=notify,
            )
            contents |= {f"{FEEDBACK}/{name}": digest for name, digest in written.items()}
        if not sources.are_current:  # A part may then be of a later state than its digest.
            costly = dict(costly.items() & PageSources(book).costly_parts(changed).items())
        book.note_published(
            {
                file: Published(wanted[file], contents[file], costly.get(file, ""))
                for file in changed & contents.keys()
            }
        )
    return rows


@contextmanager
def grades_kept_current(book: Gradebook, notify: Notify = ignore) -> Iterator[None]:
    """Rewrite `grades.csv` soon after each decision, since a closed window may leave no time to do so."""
    stopped = threading.Event()

    def follow(written: int) -> None:
        pause = 1.0
        while not stopped.wait(pause):
            started = time.monotonic()
            # A spreadsheet may have the file locked. The next round tries again.
            with suppress(UserError, OSError):
                if (latest := book.last_change()) != written:
                    publish(book, notify, report=False, feedback=False)
                    written = latest
            # In a large class, markers keep nineteen twentieths of the time.
            pause = max(1.0, 19 * (time.monotonic() - started))

    thread = threading.Thread(target=follow, args=[book.last_change()], daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join()


def prepare_pages(manifest: Manifest) -> None:
    """Do ahead of time the importing, compiling and loading that `publish` needs."""
    from autograder.pages.report import prepare

    prepare(manifest)


def _file_of(row: Row) -> str:
    return f"{FEEDBACK}/{row.page}"


def _files_in(folder: Path) -> set[str]:
    """Those that publishing may have written, once any that it left unfinished are removed."""
    (folder / FEEDBACK).mkdir(exist_ok=True)
    names = [page.name for page in (folder / FEEDBACK).iterdir()]
    for name in filter(is_partial, names):
        (folder / FEEDBACK / name).unlink()
    return {f"{FEEDBACK}/{name}" for name in names} | {
        name for name in (GRADES, REPORT) if (folder / name).is_file()
    }


def _keep_edited(folder: Path, published: dict[str, Published], files: set[str], notify: Notify) -> set[str]:
    """Move aside those that are not as we wrote them, and return the rest."""
    ours = {
        file for file in files & published.keys() if published[file].content in ("", _content(folder / file))
    }
    if edited := sorted(files - ours):
        kept = set_aside(folder, *(folder / file for file in edited))
        notify(f"Not as ltgrade wrote them, so moved to {kept}: {listed(edited)}. Change scores at the desk.")
    return ours


def _content(path: Path) -> str:
    return digest_of(path.read_bytes())
