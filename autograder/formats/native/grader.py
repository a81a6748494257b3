"""Grade one submission: pick its cells, run them, judge the answers and let otter score them."""

import copy
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from fnmatch import fnmatchcase
from posixpath import join

from msgspec.structs import replace

from autograder.engine.bundle import Progress
from autograder.engine.grader import remarks
from autograder.engine.messages import CodeCell, Program, packed
from autograder.engine.runner import Runner
from autograder.engine.settings import Settings
from autograder.formats.evidence import IN_A_HIDDEN_CHECK, Evidence, held
from autograder.formats.native.answer_files import AnswerFiles
from autograder.formats.native.answers import REPORT, SandboxedAnswers
from autograder.formats.native.given import Corrected, GivenCode, own_starters
from autograder.formats.native.messages import STUDENT_ID, Wanted
from autograder.formats.native.rereading import AS_IN_JUPYTER, SECOND_GUESS, is_worth_rereading, settled
from autograder.formats.native.searches import Searches
from autograder.formats.otter_classes import exception_test
from autograder.formats.outline import Outline, statements_of
from autograder.formats.saved_checks import PASSED_FOR_THE_STUDENT, SavedChecks
from autograder.intake import written_results
from autograder.intake.paths import is_script
from autograder.model import SKIP_TAG, UNLESS_RESTARTED, Cell, Hold, Manifest, QuestionResult, Result, Work
from autograder.runtime.checker import Checker, PutOff
from autograder.runtime.records import Record
from autograder.runtime.rules import SLOWDOWN
from autograder.runtime.skeletons import Skeletons, may_hold_skeleton
from autograder.runtime.source import names_bound_in, unwrapped
from autograder.runtime.verdict import Verdict
from autograder.sandbox import Worker

ONLY_A_CHECK = re.compile(rf"\s*grader\.\w+\([^()\n]*\)({re.escape(UNLESS_RESTARTED)})?\s*(#.*\s*)?")
# A student's kernel remembers an import long after its cell was deleted.
CUSTOMARY_IMPORTS = """\
import itertools, math, random, scipy
import matplotlib.pyplot as plt
import numpy as np
from scipy import stats"""
WITH_CURRENT_CODE = (
    "Your copy of the given code differs from the current handout's, so we used the current one."
)
OTHER_GIVEN_CODE = Hold("doubt", "This value depends on given code that differs from the current handout's.")
BROKEN_TEST_FILE = Hold("assignment", "The bundle's test file does not load.")


class NativeGrader:
    def __init__(
        self,
        manifest: Manifest,
        tests: dict[str, tuple[Record, str]],
        support: dict[str, bytes],
        worker: Worker,
        settings: Settings,
    ) -> None:
        """`tests` holds each autograded question's record and otter test file."""
        self.manifest, self.support, self.worker, self.settings = manifest, support, worker, settings
        self.picker = _CellPicker(manifest)
        self.given = GivenCode(manifest, support, set(self.picker.wanted))
        self.files = AnswerFiles(manifest, support)
        self.records = {name: record for name, (record, _) in tests.items()}
        self.searches = Searches(self.records)
        self.optional = {question.name for question in manifest.questions if not question.points}
        self.test_files = {}
        for name, (_, test) in tests.items():
            with suppress(Exception):  # Its question is held.
                self.test_files[name] = exception_test(test)
        self.question_seconds = {
            q.name: max(q.cpu_seconds or 0, settings.question_seconds) for q in manifest.questions
        }
        for name in (name for name, record in self.records.items() if record.rules):
            self.question_seconds[name] *= SLOWDOWN

    def grade(self, work: Work, on_progress: Progress | None) -> Result:
        if not on_progress:  # What has been reported cannot be taken back.
            with suppress(PutOff):
                return self._grade(work, None, may_put_off=True)
        return self._grade(work, on_progress, may_put_off=False)

    def _grade(self, work: Work, on_progress: Progress | None, may_put_off: bool) -> Result:
        starters = own_starters(work, self.support)
        answers = self._start(work, starters, may_put_off)
        runner = answers.runner
        outline = Outline(runner.program.cells, runner.files)
        evidence, saved = (
            Evidence(outline, answers.raised, self.worker.is_private),
            SavedChecks(work, outline),
        )
        results = {question.name: QuestionResult(question.name, None) for question in self.manifest.questions}

        def so_far() -> Result:
            questions = tuple(map(self._unless_worthless, results.values()))
            notes = (*work.notes, *runner.notes, *remarks(questions))
            return Result("graded", questions, notes, work.file_name, checker.typed_id)

        with closing(answers):
            results |= written_results(work, self.manifest, self.support)
            checker = Checker(self.records, answers)
            if not self.searches.call_wrong_answers(answers, checker):
                raise PutOff

            def result(name: str, verdict: Verdict, score: float | None) -> QuestionResult:
                if name not in self.test_files:
                    return QuestionResult(name, None, answer=answers.code(name), hold=BROKEN_TEST_FILE)
                if name in answers.unfinished and verdict.status != "correct":
                    return QuestionResult(name, None, answer=answers.code(name), hold=runner.out_of_time)
                if verdict.second_guess:
                    return QuestionResult(name, None, answer=answers.code(name), hold=SECOND_GUESS)
                scored = QuestionResult(name, score, verdict, answers.code(name))
                if verdict.status in ("not attempted", "missing") and (
                    hold := self.files.absence(name, work)
                ):
                    return QuestionResult(name, None, hold=hold)
                if verdict.status in ("correct", "not attempted"):
                    return scored
                return self._unless_held(scored, answers, evidence, saved)

            if on_progress:
                results |= {name: result(name, checker.public_verdict(name), None) for name in self.records}
                on_progress(so_far())
            for name, verdict in checker.verdicts():
                results[name] = result(name, verdict, self._score(name, checker))
                if on_progress:
                    on_progress(so_far())
            if not self.searches.were_not_needed(answers, checker):
                raise PutOff
            checker.add_failing_calls()
        doubtful = [results[n] for n in self.test_files if is_worth_rereading(results[n], answers.origin(n))]
        results |= {each.name: each for each in self._reread(doubtful, answers, checker.typed_id)}
        wrong = [each for each in results.values() if each.verdict and each.verdict.status == "wrong"]
        if wrong and (corrected := self.given.corrected(work, starters)):
            affected = [each for each in wrong if corrected.affects(answers.definition(each.name).mentions)]
            results |= {each.name: each for each in self._improved(affected, corrected, checker.typed_id)}
        return so_far()

    def _unless_worthless(self, result: QuestionResult) -> QuestionResult:
        """No decision on a question without points could move the grade, so it holds none."""
        return replace(result, score=0, hold=None) if result.hold and result.name in self.optional else result

    def _unless_held(
        self, result: QuestionResult, answers: SandboxedAnswers, evidence: Evidence, saved: SavedChecks
    ) -> QuestionResult:
        """Marks are lost for good only if nothing but the student's code can be why."""
        name, end = result.name, len(evidence.outline.cells)
        public, hidden = answers.symptoms[name, False], answers.symptoms[name, True]
        names = {name, STUDENT_ID} if self.records[name].personal else {name}
        if obstacle := evidence.against(names, end, public):
            return held(result, obstacle.hold, obstacle.note)
        if hidden and evidence.against(names, end, hidden):
            return held(result, IN_A_HIDDEN_CHECK)
        fails_in_public = result.verdict and not result.verdict.groups[0].passed
        if fails_in_public and (note := saved.contradiction(name, {name}, end)):
            return held(result, PASSED_FOR_THE_STUDENT, note)
        return result

    def _start(self, work: Work, starters: dict[str, bytes], may_put_off: bool = False) -> SandboxedAnswers:
        # An earlier release's set-up cell would unpack a kit over the files that count.
        kit = f"{self.manifest.assignment}-student*.zip"
        own = {name: data for name, data in work.files.items() if not fnmatchcase(name, kit)}
        beside = {join(work.folder, name): data for name, data in (own | self.support | starters).items()}
        program = Program(
            self.picker.cells(work), packed(self.picker.wanted), work.folder, is_script(work.file_name)
        )
        files = work.files_above | beside
        runner = Runner(self.worker, self.settings, program, files, REPORT, trims_scratch=True)
        runner.may_put_off = self.searches.calls if may_put_off else None
        return SandboxedAnswers(runner, self.picker.wanted, self.question_seconds, self.files.code(starters))

    def _reread(
        self, doubtful: list[QuestionResult], forgiven: SandboxedAnswers, typed_id: str
    ) -> Iterator[QuestionResult]:
        """Yield the results that stand once the cells have also been run as Jupyter runs them."""
        if not doubtful:
            return
        runner = forgiven.runner.faithful()
        with closing(
            SandboxedAnswers(runner, self.picker.wanted, self.question_seconds, forgiven.filed)
        ) as answers:
            checker = Checker(self.records, answers)
            defined = [each for each in doubtful if answers.origin(each.name).is_defined]
            for first in defined:
                checker.public_verdict(first.name)
            for first in defined:
                name, record, verdict = first.name, self.records[first.name], checker.verdict(first.name)
                if record.personal and checker.typed_id != typed_id:
                    continue
                faithful = QuestionResult(
                    name, self._score(name, checker), verdict, answers.code(name), AS_IN_JUPYTER
                )
                if verdict.second_guess:
                    faithful = QuestionResult(name, None, answer=first.answer, hold=SECOND_GUESS)
                counts = forgiven.origin(name).is_contested
                yield settled(first, faithful, counts=counts, is_value=record.is_variable or record.is_scored)
            for first in doubtful:
                if first.name in answers.unfinished and first.verdict and first.verdict.status == "wrong":
                    yield QuestionResult(first.name, None, answer=first.answer, hold=runner.out_of_time)

    def _improved(
        self, wrong: list[QuestionResult], corrected: Corrected, typed_id: str
    ) -> Iterator[QuestionResult]:
        """Yield the answers that earn more when the given code is as the handout now has it."""
        if not wrong:
            return
        with closing(self._start(corrected.work, corrected.starters)) as answers:
            checker = Checker(self.records, answers)
            for first in wrong:
                checker.public_verdict(first.name)
            for first in wrong:
                record, verdict = self.records[first.name], checker.verdict(first.name)
                score = self._score(first.name, checker)
                if score <= (first.score or 0) or (record.personal and checker.typed_id != typed_id):
                    continue
                if first.hold and verdict.status != "correct":
                    continue
                if record.is_guessable or record.is_scored:
                    yield QuestionResult(first.name, None, answer=first.answer, hold=OTHER_GIVEN_CODE)
                else:
                    yield QuestionResult(first.name, score, verdict, first.answer, WITH_CURRENT_CODE)

    def _score(self, name: str, checker: Checker) -> float:
        """Otter takes any exception for a failed test, so it runs only once the verdict has been reached."""
        if name not in self.test_files:
            return 0
        verdict = checker.verdict(name)
        if verdict.share is None and all(group.passed for group in verdict.groups):
            return float(self.test_files[name].possible)
        test_file = copy.copy(self.test_files[name])
        test_file.run({"__checker__": checker})
        return float(test_file.score)


class _CellPicker:
    """Decides what to run: the student's code, and what can stand in for the parts that are missing."""

    def __init__(self, manifest: Manifest) -> None:
        self.wanted: Wanted = {q.name: q.kind for q in manifest.questions if q.kind in ("function", "value")}
        if manifest.personal:
            self.wanted[STUDENT_ID] = "value"
        code = [cell for cell in manifest.cells if cell.is_code and not ONLY_A_CHECK.fullmatch(cell.source)]
        self._skipped = {cell.source: _lines(cell.source) for cell in code if cell.role == "skipped"}
        self._given = [cell.source for cell in code if cell.role == "given"]
        self._skeletons = Skeletons((statements_of(c.source), c.questions) for c in code if c.role == "stub")
        self._prose = {cell.source for cell in manifest.cells if not cell.is_code}

    def cells(self, work: Work) -> list[CodeCell]:
        cells = [code for cell in work.cells if (code := self._code(cell))]
        present = {cell.source for cell in work.cells if cell.kind == "code"}
        absent = [source for source in self._given if source not in present]
        return cells + [CodeCell(source, 0, restored=True) for source in [*absent, CUSTOMARY_IMPORTS]]

    def _code(self, cell: Cell) -> CodeCell | None:
        if cell.kind != "code":
            if cell.source in self._prose:
                return None
            # One stray key press in Jupyter turns a finished answer into a Markdown or raw cell.
            lines = (line.strip() for line in cell.source.split("\n"))
            first = next((line for line in lines if line and not line.startswith("#")), "")
            is_answer = names_bound_in(first) & self.wanted.keys()
            return CodeCell(cell.source, cell.number, restored=True) if is_answer else None
        if not cell.source.strip() or ONLY_A_CHECK.fullmatch(cell.source):
            return None
        source = unwrapped(cell.source)
        if cell.source in self._given:
            return CodeCell(source, cell.number, given=True)
        if self._skeletons and may_hold_skeleton(source):
            source = self._skeletons.as_stubs(source, statements_of(source))
        return CodeCell(source, cell.number, skipped_source=self._skipped_source(cell))

    def _skipped_source(self, cell: Cell) -> str:
        """Return the skipped cell of the handout that this one is, is part of, or grew from."""
        if cell.source in self._skipped:
            return cell.source
        lines = _lines(cell.source)
        shared = {source: len(lines & original) for source, original in self._skipped.items()}
        closest = max(shared, key=shared.__getitem__, default="")
        if closest and (
            SKIP_TAG in cell.tags or 2 * shared[closest] > min(len(lines), len(self._skipped[closest]))
        ):
            return closest
        return ""


def _lines(source: str) -> set[str]:
    return {line.strip() for line in source.split("\n")} - {""}
