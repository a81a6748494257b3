"""The desk's first screen: what is left to do, and the files that are published."""

from flask import Blueprint, abort, send_from_directory
from flask.typing import ResponseReturnValue

from autograder.gradebook.answer_groups import mistake_groups
from autograder.gradebook.hold_groups import hold_groups
from autograder.pages.feedback import feedback_page
from autograder.web.context import desk, page, piles_of
from autograder.web.shares import shares

screen = Blueprint("overview", __name__)


@screen.get("/")
def overview(notice: str = "") -> str:
    written = [question for question in desk.book.manifest.questions if question.kind == "written"]
    progress = [(question, piles, shares(piles)) for question in written for piles in [piles_of(question)]]
    rows = desk.book.rows()
    groups = {"groups": hold_groups(rows), "wrong": mistake_groups(rows)}
    return page("overview.html", progress=progress, rows=rows, notice=notice, **groups)


@screen.post("/")
def publish() -> str:
    desk.publish()
    return overview("grades.csv, the feedback pages and the class report are up to date.")


@screen.get("/report.html")
def report() -> ResponseReturnValue:
    desk.publish()
    return send_from_directory(desk.book.folder.resolve(), "report.html")


@screen.get("/feedback/<page>")
def feedback(page: str) -> ResponseReturnValue:
    """As it would be published now, without waiting for the rest of the class's."""
    book = desk.book
    with book.snapshot():
        row = book.row_with_page(page) or abort(404)
        return feedback_page(book, book.manifest_as_marked(), row, book.setup.reveal_hidden)
