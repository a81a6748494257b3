"""The result of a submission that we failed to grade."""

from autograder.results import SubmissionResult


def our_failure(cause: str) -> SubmissionResult:
    note = f"The grader failed ({cause}), so there is no score. This is no fault of the submission."
    return SubmissionResult("grader error", notes=(note,))
