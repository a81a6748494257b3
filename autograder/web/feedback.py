"""One self-contained page for each student."""

from collections.abc import Iterable
from pathlib import Path

from autograder.gradebook.files import replace_file
from autograder.gradebook.store import Gradebook
from autograder.web.outcomes import outcomes
from autograder.web.rendering import render


def write_feedback(
    book: Gradebook, folder: Path, students: Iterable[str] | None = None, reveal_hidden: bool = False
) -> None:
    """Write the pages of `students`, or of everyone who handed something in.

    Only with `reveal_hidden` do they show failing hidden cases, rubrics and model answers.
    """
    folder.mkdir(parents=True, exist_ok=True)
    with book.database.reading():
        manifest, rows = book.manifest, book.rows()
    wanted = None if students is None else set(students)
    for row in rows:
        if row.page and (wanted is None or row.student in wanted):
            result = book.result(row.student)
            page = render(
                "feedback.html",
                manifest=manifest,
                row=row,
                result=result,
                outcomes=outcomes(manifest, row, result),
                reveal_hidden=reveal_hidden,
            )
            replace_file(folder / row.page, page.encode())
