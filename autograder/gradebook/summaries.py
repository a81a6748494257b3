"""Reduce a result to what a row needs, carrying over what the last one knew."""

import time

from autograder.gradebook.schema import (
    NAMED,
    UNLIKE_OTHERS,
    AnswerSummary,
    Entry,
    Inputs,
    Summary,
    digest_of,
    grader_version,
)
from autograder.model import Hold, Result
from autograder.runtime.verdict import Verdict


def summarise(inputs: Inputs, result: Result, entry: Entry) -> Summary:
    answers = {}
    uploads = (*entry.summary.replaced, entry.summary.inputs.upload) if entry.summary else ()
    for question in result.questions:
        if question.score is not None:
            digest, likeness = _answer_digest(question.answer), _likeness(question.verdict)
            answers[question.name] = AnswerSummary(question.score, digest, likeness=likeness)
            continue
        before = entry.answer(question.name)
        answers[question.name] = AnswerSummary(
            None,
            # With no text to go by, a decision is about the upload, so two lost answers never pass as one.
            _answer_digest(question.to_be_marked) if question.answer else inputs.upload,
            question.hold or Hold("our fault"),
            earlier=before.earlier if before.score is None else before.score,
        )
    return Summary(
        inputs,
        result.status,
        answers,
        result.notes,
        result.file_name,
        result.typed_id,
        digest_of(result),
        grader_version(),
        tuple(each for each in dict.fromkeys(uploads) if each != inputs.upload),
        entry.summary.since if entry.summary and uploads[-1] == inputs.upload else time.time(),
    )


def _likeness(verdict: Verdict | None) -> str:
    if not verdict or verdict.status != "wrong":
        return ""
    return NAMED + verdict.mistake if verdict.mistake else verdict.behaviour or UNLIKE_OTHERS


def _answer_digest(answer: str) -> str:
    return digest_of([line.rstrip() for line in answer.strip().splitlines() if line.strip()])
