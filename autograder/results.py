"""What grading hands to the gradebook: facts about one submission, with no totals or penalties."""

from typing import Literal

import msgspec

from autograder.runtime.verdict import Verdict


class QuestionResult(msgspec.Struct, frozen=True):
    name: str
    score: float | None
    """None when unknown: a written answer that awaits a mark, or a failure of ours."""
    verdict: Verdict | None = None
    """For autograded questions."""
    answer: str = ""
    """The student's code for this question, or their written answer in Markdown."""
    note: str = ""
    """Anything more that the student should read, such as why the score is unknown."""


class SubmissionResult(msgspec.Struct, frozen=True):
    status: Literal["graded", "unreadable", "ambiguous", "grader error"]
    questions: tuple[QuestionResult, ...] = ()
    """In the manifest's order. Empty unless graded."""
    notes: tuple[str, ...] = ()
    """The cause of any other status, and remarks such as a scratch cell that hung. Safe for students."""
    file_name: str = ""
    """The file that was graded."""
    typed_id: str = ""
    """The id that the student typed for their personal numbers, normalised."""
