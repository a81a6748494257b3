"""One self-contained page for each student, in the words and colours that the report and the desk share."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self

from autograder.gradebook import Gradebook
from autograder.gradebook.grades_file import QUESTION_PLACES
from autograder.gradebook.holds import HOLD_RULES, HoldRule
from autograder.gradebook.line_comments import LineComment
from autograder.gradebook.points import exact, exact_sum, rounded
from autograder.gradebook.rows import Row
from autograder.gradebook.standings import Standing
from autograder.model import Manifest, Question, QuestionResult, Result
from autograder.pages.rendering import render
from autograder.runtime.verdict import Verdict

DETAILS_FOLLOW = b'<!--"details"-->'
"""In `feedback/body.html`. No text can imitate it, since a tag escapes its quotes and prose its bracket."""

Tone = Literal["full", "partial", "zero", "blank", "pending"]
LABELS: dict[Tone, str] = {
    "full": "Full marks",
    "partial": "Partly right",
    "zero": "Not right",
    "blank": "Not attempted",
    "pending": "No score yet",
}


@dataclass(frozen=True)
class QuestionView:
    """A question's standing beside its answer and verdict, which are too bulky for a row."""

    question: Question
    score: Standing
    result: QuestionResult | None
    """None if the submission was not graded, or was graded before this question existed."""

    @property
    def verdict(self) -> Verdict | None:
        return self.result.verdict if self.result else None

    @property
    def answer(self) -> str:
        return self.result.answer if self.result else ""

    @property
    def hold_rule(self) -> HoldRule | None:
        """For a hold that no decision has settled."""
        return HOLD_RULES[self.score.hold.cause] if self.score.hold and self.score.points is None else None

    @property
    def failure(self) -> str:
        """For staff only: the first failed hidden case, or else the first message."""
        failed = [group for group in self.verdict.groups if not group.passed] if self.verdict else []
        return next(filter(None, [g.staff_detail for g in failed] + [g.message for g in failed]), "")

    @property
    def is_as_graded(self) -> bool:
        """Whether the automatic score is the one that counts."""
        return not (self.score.override or self.score.hold)

    @cached_property
    def tone(self) -> Tone:
        points = self.score.points
        if points is None:
            return "pending"
        if points > 0:
            return "full" if points >= self.question.points - 1e-9 else "partial"
        if self.verdict:
            if self.verdict.status == "correct" and not self.score.override:
                return "full"  # A question may be worth nothing.
            return "blank" if self.verdict.status in ("not attempted", "missing") else "zero"
        is_empty = (
            self.question.kind == "written" and self.result and not (self.answer or self.result.elsewhere)
        )
        return "blank" if is_empty else "zero"

    @property
    def label(self) -> str:
        if self.score.override:
            return "Set by staff"
        if self.hold_rule:
            return self.hold_rule.label
        if self.verdict and self.verdict.status == "missing":
            return "Not found"
        return LABELS[self.tone]


def question_views(manifest: Manifest, row: Row, result: Result | None) -> list[QuestionView]:
    answered = {question.name: question for question in result.questions} if result else {}
    return [QuestionView(q, row.scores[q.name], answered.get(q.name)) for q in manifest.questions]


def rounding(row: Row) -> float:
    """What the scores as shown lack of the points earned, such as 0.0001 for three thirds."""
    known = [score.points for score in row.scores.values() if score.points is not None]
    shown = exact_sum(tuple(rounded(exact(points), QUESTION_PLACES) for points in known))
    return float(exact(rounded(exact_sum(tuple(known)))) - shown)


class Stored(NamedTuple):
    """What a page needs from the gradebook, beside its row."""

    result: Result | None
    comments: list[LineComment]
    only_top: bool

    @classmethod
    def of(cls, book: Gradebook, row: Row, *, only_top: bool = False) -> Self:
        if only_top:
            return cls(book.result_without_answers(row.student), [], only_top)
        return cls(book.result(row.student), book.line_comments.of(row.student), only_top)


def feedback_page(book: Gradebook, manifest: Manifest, row: Row, reveal_hidden: bool) -> bytes:
    return page_from(manifest, row, reveal_hidden, Stored.of(book, row))


def feedback_values(book: Gradebook, manifest: Manifest, row: Row, reveal_hidden: bool) -> dict[str, Any]:
    """What `feedback/body.html` needs."""
    return _values(manifest, row, reveal_hidden, Stored.of(book, row))


def page_from(manifest: Manifest, row: Row, reveal_hidden: bool, stored: Stored) -> bytes:
    """A top ends with `DETAILS_FOLLOW`."""
    page = render("feedback.html", **_values(manifest, row, reveal_hidden, stored)).encode()
    return b"".join(page.partition(DETAILS_FOLLOW)[:2]) if stored.only_top else page


def _values(manifest: Manifest, row: Row, reveal_hidden: bool, stored: Stored) -> dict[str, Any]:
    return {
        "manifest": manifest,
        "row": row,
        "result": stored.result,
        "views": question_views(manifest, row, stored.result),
        "reveal_hidden": reveal_hidden,
        "rounding": 0 if stored.only_top else rounding(row),
        "shared_reasons": {reason: names for reason, names in row.overrides_by_reason.items() if names[1:]},
        "line_comments": stored.comments,
        "only_top": stored.only_top,
    }
