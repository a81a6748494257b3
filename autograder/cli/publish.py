"""Bring the files beside a gradebook up to date with it, writing only those that would differ."""

from collections.abc import Iterable
from pathlib import Path

from autograder.gradebook import Gradebook, Row
from autograder.gradebook.facts import digest_of
from autograder.gradebook.files import is_partial, replace_file, turn_at
from autograder.gradebook.sheets import grades_csv

GRADES, FEEDBACK, REPORT = "grades.csv", "feedback", "report.html"


def publish(book: Gradebook, *, report: bool = True) -> list[Row]:
    """Write `grades.csv`, the feedback pages and the class report. Returns the rows that they show."""
    with turn_at("publishing", book.folder):
        with book.database.reading() as sql:
            setup, rows = book.setup, book.rows()
            published = dict(sql.execute("SELECT file, digest FROM published"))
        grades, path = grades_csv(setup, rows), book.folder / GRADES
        if not path.is_file() or path.read_bytes() != grades:
            replace_file(path, grades)

        shared = digest_of((setup.manifest, setup.reveal_hidden))
        digests = {row.student: digest_of((shared, row)) for row in rows}
        folder = book.folder / FEEDBACK
        folder.mkdir(exist_ok=True)
        on_disk = {page.name for page in folder.iterdir()}
        for name in filter(is_partial, on_disk):
            (folder / name).unlink()
        pages = {f"{FEEDBACK}/{row.page}": row for row in rows if row.page}
        changed = {
            file: digests[row.student]
            for file, row in pages.items()
            if row.page not in on_disk or published.get(file) != digests[row.student]
        }
        _remove(book, published.keys() - pages.keys() - {REPORT})
        if changed:
            from autograder.web.feedback import write_feedback

            # Noted first as unknown, so that a page left by an interrupted run is never taken for another.
            _note(book, dict.fromkeys(changed, ""))
            write_feedback(book, folder, [pages[file].student for file in changed], setup.reveal_hidden)
            _note(book, changed)

        whole = digest_of(digests)
        if report and (published.get(REPORT) != whole or not (book.folder / REPORT).is_file()):
            from autograder.web.report import write_report

            _note(book, {REPORT: ""})
            write_report(book, book.folder / REPORT)
            _note(book, {REPORT: whole})
    return rows


def _note(book: Gradebook, digests: dict[str, str]) -> None:
    with book.database.writing() as sql:
        sql.executemany("REPLACE INTO published VALUES (?, ?)", digests.items())


def _remove(book: Gradebook, files: Iterable[str]) -> None:
    for file in files:
        (book.folder / FEEDBACK / Path(file).name).unlink(missing_ok=True)
        with book.database.writing() as sql:
            sql.execute("DELETE FROM published WHERE file = ?", (file,))
