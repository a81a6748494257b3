"""Grade one submission: find its notebook, run it, judge its answers and let otter score them."""

import copy
import logging
from contextlib import closing

from otter.test_files import GradingResults
from otter.test_files.exception_test import ExceptionTestFile

from autograder.bundle import Bundle, Question
from autograder.grading.cells import Handout
from autograder.grading.failure import our_failure
from autograder.grading.runner import Runner
from autograder.grading.settings import Settings
from autograder.grading.student import SandboxedStudent
from autograder.intake import Refused, Upload, Work, open_work, written_answers
from autograder.results import QuestionResult, SubmissionResult
from autograder.runtime.checker import Checker
from autograder.runtime.records import Record
from autograder.sandbox import Worker

logger = logging.getLogger(__name__)


class Grader:
    """Holds all that submissions to one assignment have in common."""

    def __init__(self, bundle: Bundle, worker: Worker, settings: Settings) -> None:
        self.bundle = bundle
        self.worker = worker
        self.settings = settings
        self.handout = Handout(bundle.manifest)
        coded = [question for question in bundle.manifest.questions if question.kind in ("function", "value")]
        self.records = {q.name: Record.from_text(bundle.record_text(q.name)) for q in coded}
        self.test_files = [ExceptionTestFile.from_string(bundle.test_source(q.name)) for q in coded]
        self.question_seconds = {q.name: max(q.cpu_seconds or 0, settings.question_seconds) for q in coded}

    def grade(self, upload: Upload) -> SubmissionResult:
        """Never raises for a submission: what cannot be graded gets a status and a cause."""
        try:
            return self._grade(open_work(upload, self.bundle.manifest))
        except Refused as refusal:
            return SubmissionResult(refusal.status, notes=(refusal.cause,))
        except Exception as error:
            # The text of the error may quote a hidden case, so it goes to staff alone.
            logger.exception("The grader failed on a submission holding %s", ", ".join(list(upload)[:3]))
            return our_failure(type(error).__name__)

    def _grade(self, work: Work) -> SubmissionResult:
        files = work.files | self.bundle.support_files
        runner = Runner(self.worker, self.handout.notebook(work), files, self.settings)
        with closing(SandboxedStudent(runner, self.question_seconds)) as student:
            checker = Checker(self.records, student)
            # Otter takes any exception for a failed test, so a failure of ours must surface before it runs.
            verdicts = checker.verdicts()
            typed_id = checker.typed_id
        scores = self._score(checker)
        out_of_time = {
            name for name in student.unfinished & verdicts.keys() if verdicts[name].status != "correct"
        }
        bound = f"The submission reached its limit of {self.settings.submission_seconds:g} s"
        written = written_answers(work, self.bundle.manifest)

        def result(question: Question) -> QuestionResult:
            name = question.name
            if question.kind == "written":
                return _written_result(name, written[name])
            if name in out_of_time:
                note = f"{bound} before this question was finished, so it has no score yet."
                return QuestionResult(name, None, answer=student.code(name), note=note)
            return QuestionResult(name, scores.get_score(name), verdicts[name], student.code(name))

        notes = [*work.notes, *runner.notes]
        if out_of_time:
            notes.append(f"{bound}, which left unfinished: {', '.join(sorted(out_of_time))}.")
        questions = tuple(map(result, self.bundle.manifest.questions))
        return SubmissionResult("graded", questions, tuple(notes), work.file_name, typed_id)

    def _score(self, checker: Checker) -> GradingResults:
        test_files = [copy.copy(test_file) for test_file in self.test_files]
        for test_file in test_files:
            test_file.run({"__checker__": checker})
        return GradingResults(test_files)


def _written_result(name: str, answer: str | None) -> QuestionResult:
    if answer is None:
        return QuestionResult(name, None, note="No answer was found under this question's prompt.")
    return QuestionResult(name, None if answer else 0, answer=answer)
