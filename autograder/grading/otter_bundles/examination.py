"""Run a notebook and hand over each test where its check stands."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

import msgspec

from autograder.grading.messages import Finished, Starting
from autograder.grading.otter_bundles.judging import Judgement, judge, statements
from autograder.grading.otter_bundles.messages import Due, Examine, Failed, Observed, OtterNotebook, Resume
from autograder.grading.runner import TIMEOUTS, OutOfTime, Runner
from autograder.grading.settings import Settings
from autograder.otter_format.tests import OtterTest
from autograder.sandbox import Ended, Process, Worker

FULL_TIMEOUTS = 2
"""After a question has timed out this often, its untried cases get a tenth of the time."""

STEP = msgspec.msgpack.Decoder(Starting | Finished | Due | Failed)
OBSERVED = msgspec.msgpack.Decoder(Observed)


class _CaseEnded(Exception):
    """A test case took the process with it."""


class Examination(Runner):
    """One submission's runs. A case that ends the process fails, and the next run goes without it."""

    def __init__(
        self,
        worker: Worker,
        notebook: OtterNotebook,
        files: dict[str, bytes],
        settings: Settings,
        tests: dict[str, OtterTest],
    ) -> None:
        super().__init__(worker, notebook, files, settings)
        self.tests = tests
        self.judgements: dict[str, dict[int, Judgement]] = {}
        """By file and case. The last check of a question counts."""
        self.checked_in: dict[str, int] = {}
        """The cell of that check, if it had one."""
        self.failures: dict[int, str] = {}
        """The error at which each cell stopped, as the process told it."""
        self._stopped: dict[tuple[str, int, int], Judgement] = {}
        self._timeouts: Counter[str] = Counter()
        self._answered: set[tuple[str, int]] = set()
        self._unloadable: set[str] = set()
        self._process: Process | None = None
        self._cell = 0
        self._public_only = False

    def run(self, again_at_end: bool = False) -> None:
        """Raises `OutOfTime`. With `again_at_end`, a question keeps the better of two scores."""
        while True:
            with suppress(_CaseEnded):
                session = self.start()
                with session.cleanup:
                    self._cell = len(self.notebook.cells)
                    for stem in self.tests:
                        self._finish(session.process, stem, again_at_end)
                return

    def run_public_cases(self) -> None:
        """Run again in processes that see no hidden case, so that their words are safe to show."""
        self._public_only = True
        self.judgements, self.failures = {}, {}
        with suppress(OutOfTime):
            self.run()

    def score(self, stem: str) -> float:
        return self.tests[stem].score([judgement.passed for judgement in self.judgements[stem].values()])

    def _next_step(self, process: Process, cpu_seconds: float) -> Starting | Finished:
        if process is not self._process:
            self._process, self.checked_in, self.failures = process, {}, {}
        deadline = self._spent + cpu_seconds
        checked = set()
        while True:
            match message := self.receive(process, STEP, deadline - self._spent):
                case Failed(cell, description) if 0 <= cell < len(self.notebook.cells):
                    self.failures[cell] = description[:1000]
                case Due(stem) if stem in self.tests:
                    before = self._spent
                    passed = self._examine(process, stem)
                    process.send(msgspec.msgpack.encode(Resume(passed)))
                    # A test's time is not its cell's, unless the cell checks in a loop.
                    if stem not in checked:
                        self._spent_in_tests += self._spent - before
                        self._spent = before
                    checked.add(stem)
                case Starting() | Finished():
                    self._cell = message.place.cell if isinstance(message, Starting) else self._cell
                    return message
                case _:
                    raise Ended("protocol", "an unknown cell or test")

    def _scratch_costs_too_much(self) -> bool:
        return False  # Nothing tells scratch work from what otter's tests need.

    def _finish(self, process: Process, stem: str, again: bool) -> None:
        if stem not in self.checked_in or stem in self._unloadable:
            self._examine(process, stem)
        elif again and not _all_passed(self.judgements[stem].values()):
            first, score, cell = self.judgements[stem], self.score(stem), self.checked_in[stem]
            self._examine(process, stem)
            if self.score(stem) <= score:
                self.judgements[stem], self.checked_in[stem] = first, cell

    def _examine(self, process: Process, stem: str) -> bool:
        test = self.tests[stem]
        wanted = [n for n, case in enumerate(test.cases) if not (self._public_only and case.hidden)]
        found = {
            n: self._stopped[stem, self._cell, n] for n in wanted if (stem, self._cell, n) in self._stopped
        }
        asked = {n: test.cases[n] for n in wanted if n not in found}
        cases = [case.function or [each.source for each in statements(case)] for case in asked.values()]
        source = test.public_source if self._public_only else test.source
        process.send(msgspec.msgpack.encode(Examine(stem, source if cases else "", cases)))
        self._unloadable.discard(stem)
        for number, case in asked.items():
            is_trusted = self._timeouts[stem] < FULL_TIMEOUTS or (stem, number) in self._answered
            limit = self.settings.question_seconds / (1 if is_trusted else 10)
            try:
                observed = self.receive(process, OBSERVED, limit)
            except Ended as ended:
                self._timeouts[stem] += ended.kind in TIMEOUTS
                cause = f"Your code {self.explain(ended, limit)}."
                self._stopped[stem, self._cell, number] = Judgement(False, stopped=cause)
                raise _CaseEnded from ended
            self._answered.add((stem, number))
            found[number] = judge(case, observed)
            if observed.unloadable:
                self._unloadable.add(stem)
        self.judgements[stem], self.checked_in[stem] = dict(sorted(found.items())), self._cell
        return _all_passed(found.values())


def _all_passed(judgements: Iterable[Judgement]) -> bool:
    return all(judgement.passed for judgement in judgements)
