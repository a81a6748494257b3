"""Grade one submission to a plain otter bundle."""

from contextlib import suppress

from autograder.bundle import Bundle
from autograder.grading.failure import our_failure
from autograder.grading.messages import CodeCell
from autograder.grading.otter_bundles import cells, feedback
from autograder.grading.otter_bundles.examination import Examination
from autograder.grading.otter_bundles.libraries import Libraries, lacking
from autograder.grading.otter_bundles.messages import OtterNotebook
from autograder.grading.runner import OutOfTime
from autograder.grading.settings import Settings
from autograder.intake import Work
from autograder.otter_format.config import read_config
from autograder.results import QuestionResult, SubmissionResult
from autograder.sandbox import Worker

MOST_ERRORS = 2


class OtterGrader:
    """Holds all that submissions to one assignment have in common."""

    def __init__(self, bundle: Bundle, worker: Worker, settings: Settings) -> None:
        self.bundle = bundle
        self.worker = worker
        self.settings = settings
        self.tests = {test.stem: test for test in bundle.otter_tests}
        self.names = {stem: feedback.names_tested(test) for stem, test in self.tests.items()}
        self.seeding = cells.seeding(read_config(bundle.files))
        self.libraries = Libraries(bundle)

    def grade(self, work: Work) -> SubmissionResult:
        if missing := self.libraries.missed_by(work):
            return our_failure(lacking(missing))
        if script := cells.as_script(work):
            whole = self._examine(work, [script])
            # Otter would find nothing in a script that breaks before its first answer.
            if not whole.failures or any(map(whole.score, whole.judgements)):
                return self._result(work, whole)
        return self._result(work, self._examine(work, list(cells.code_cells(work))))

    def _examine(self, work: Work, code: list[CodeCell]) -> Examination:
        notebook = OtterNotebook(code, {}, self.seeding, list(self.tests))
        files = cells.files_beside(work, self.bundle.support_files)
        examination = Examination(self.worker, notebook, files, self.settings, self.tests)
        with suppress(OutOfTime):
            examination.run(again_at_end=cells.is_renamed(work))
        return examination

    def _result(self, work: Work, run: Examination) -> SubmissionResult:
        judgements, notes = run.judgements, [*work.notes, *run.notes]
        scores = {stem: run.score(stem) for stem in judgements}
        answers = feedback.Answers(run.notebook.cells)
        last = len(run.notebook.cells)
        found = {stem: answers.find(self.names[stem], run.checked_in.get(stem, last)) for stem in self.tests}
        suspects = {stem: self._suspects(run, stem, found[stem]) for stem in judgements}
        if any(suspects.values()) or self._has_output_to_show(run):
            run.run_public_cases()
        bound = f"The submission reached its limit of {self.settings.submission_seconds:g} s"

        def result(stem: str) -> QuestionResult:
            test, answer = self.tests[stem], answers.text(found[stem])
            if stem not in scores:
                note = f"{bound} before this question was finished, so it has no score yet."
                return QuestionResult(test.name, None, answer=answer, note=note)
            errors = [run.failures[at] for at in suspects[stem] if at in run.failures]
            shown = run.judgements.get(stem, {}) if run.judgements is not judgements else {}
            verdict = feedback.verdict(test, judgements[stem], shown, errors[:MOST_ERRORS], answer)
            is_all_or_nothing = test.parsed.all_or_nothing and len(test.cases) > 1
            note = "Every test must pass to earn this question's points." if is_all_or_nothing else ""
            return QuestionResult(test.name, scores[stem], verdict, answer, note)

        if unfinished := [test.name for stem, test in self.tests.items() if stem not in scores]:
            notes.append(f"{bound}, which left unfinished: {', '.join(unfinished)}.")
        results = {each.name: each for each in map(result, self.tests)}
        questions = tuple(results[question.name] for question in self.bundle.manifest.questions)
        return SubmissionResult("graded", questions, tuple(notes), work.file_name)

    def _suspects(self, run: Examination, stem: str, answer: list[int]) -> list[int]:
        """Return the cells whose errors may be why a question failed: its own, then those above its check."""
        if all(judgement.passed for judgement in run.judgements[stem].values()):
            return []
        check = run.checked_in.get(stem, len(run.notebook.cells))
        previous = max((at for at in run.checked_in.values() if at < check), default=-1)
        own = [at for at in answer if at in run.failures]
        return own or [at for at in run.failures if previous < at <= check]

    def _has_output_to_show(self, run: Examination) -> bool:
        return any(
            not (
                judgement.passed
                or self.tests[stem].cases[number].hidden
                or feedback.is_safe_to_show(judgement)
            )
            for stem, judgements in run.judgements.items()
            for number, judgement in judgements.items()
        )
