"""Decide what to ask of a student's code, in which order, and reach a verdict on each question."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from . import attempt
from .attempt import Trial
from .codec import Malformed
from .outcome import Outcome, read_outcomes
from .personal import normalise_id, pool_index
from .plots import Plot, is_drawing, thumbnail
from .protocol import Definition, Request, Stopped, Student
from .records import PUBLIC, Group, Record
from .verdict import Drawing, Status, Verdict

_MAX_ID_CHARACTERS = 100


class Checker:
    def __init__(self, records: Mapping[str, Record], student: Student) -> None:
        self.typed_id = ""
        self._records = records
        self._student = student
        self._public: dict[str, tuple[Definition, Trial]] = {}
        self.finished: dict[str, Verdict] = {}

    def verdicts(self) -> dict[str, Verdict]:
        # Whatever may be quoted in feedback is collected before the first hidden input is sent.
        for name in self._records:
            self._public_trial(name)
        return {name: self.verdict(name) for name in self._records}

    def public_verdicts(self) -> dict[str, Verdict]:
        """Return what the student's own checks would say. Nothing hidden is run, or has any influence."""
        return {name: self._public_verdict(record) for name, record in self._records.items()}

    def verdict(self, name: str) -> Verdict:
        if name not in self.finished:
            self.finished[name] = self._decide(self._records[name])
        return self.finished[name]

    def require(self, name: str, group_name: str) -> None:
        """The body of every otter test case."""
        verdict = self.verdict(name)
        group = next(group for group in verdict.groups if group.name == group_name)
        if not group.passed:
            hint = verdict.hint if group.hidden else verdict.public_hint
            raise AssertionError(f"\n{group.message}" + (hint and f"\nHint: {hint}"))

    def _public_trial(self, name: str) -> tuple[Definition, Trial]:
        if name not in self._public:
            record = self._records[name]
            request = Request(name, record.calls[PUBLIC], hidden=False)
            self._public[name] = self._student.definition(name), self._run(record, record.groups[0], request)
        return self._public[name]

    def _run(self, record: Record, group: Group, request: Request) -> Trial:
        try:
            outcomes = read_outcomes(
                self._student.respond(request), 2 if record.is_variable else len(group.cases)
            )
        except Stopped as stop:
            return attempt.failed_trial(group, str(stop))
        except Malformed as error:
            return attempt.failed_trial(group, f"The result could not be read: {error}.")
        if record.personal and not request.hidden and not self.typed_id:
            self.typed_id = _typed_id(outcomes[1])
        if record.personal and not self.typed_id and outcomes[0].state == "returned":
            return attempt.failed_trial(group, "Type your student_id in its cell: this answer depends on it.")
        results = list(zip(group.cases, outcomes, strict=False))
        return attempt.judge_trial(record, group, results, secret=request.hidden)

    def _complete(
        self, record: Record, public: Trial, reading: int, replacements: dict[str, str]
    ) -> list[Trial]:
        """Follow a public trial with the hidden ones."""
        trials = [public]
        for group in record.groups[1:]:
            if record.is_variable:
                trials.append(self._judge_variable(record, group, public))
            elif public.only("missing") or public.only("unwritten") or public.only("not callable"):
                trials.append(attempt.failed_trial(group, public.verdict.message))
            else:
                request = Request(record.name, record.calls[group.name], True, reading, replacements)
                trials.append(self._run(record, group, request))
        return trials

    def _judge_variable(self, record: Record, group: Group, public: Trial) -> Trial:
        if not public.results:
            return attempt.failed_trial(group, public.verdict.message)
        index = pool_index(self.typed_id, record.personal, len(group.cases)) if record.personal else 0
        return attempt.judge_trial(record, group, [(group.cases[index], public.results[0][1])], secret=True)

    def _retries(
        self, record: Record, definition: Definition, is_explained: bool
    ) -> Iterator[tuple[list[Trial], list[str]]]:
        readings = range(min(definition.readings, 2))
        plans: list[tuple[int, list[str]]] = [(reading, []) for reading in readings[1:]]
        # Only earlier questions qualify, and their verdicts are final before a replacement is sent.
        used = [name for name in record.earlier if name in record.uses or name in definition.mentions]
        wrong = [name for name in used if self.verdict(name).status != "correct"]
        # Accepted answers are replaced too: one may return a list, say, where this one expects an array.
        plans += [(reading, used) for reading in readings if wrong or (used and not is_explained)]
        for reading, names in plans:
            replacements = {name: self._records[name].answer for name in names}
            request = Request(record.name, record.calls[PUBLIC], True, reading, replacements)
            first = self._run(record, record.groups[0], request)
            yield self._complete(record, first, reading, replacements), names and (wrong or names)

    def _decide(self, record: Record) -> Verdict:
        if len(record.groups) == 1:
            return self._public_verdict(record)
        definition, public = self._public_trial(record.name)
        best = self._complete(record, public, 0, {})
        replaced: list[str] = []
        is_attempted = definition.readings > 1 or not public.only("unwritten")
        if is_attempted and not attempt.all_pass(best) and not record.is_guessable:
            is_explained = bool(attempt.matching_mistake(record, best))
            for trials, names in self._retries(record, definition, is_explained):
                if _merit(record, trials) > _merit(record, best):
                    best, replaced = trials, names
                if attempt.all_pass(best):
                    break
        verdict = _conclude(record, definition, best, public)
        verdict.replaced = replaced if attempt.groups_passed(best) else []
        return verdict

    def _public_verdict(self, record: Record) -> Verdict:
        definition, public = self._public_trial(record.name)
        verdict = _conclude(record, definition, [public], public)
        if verdict.status == "wrong":
            called = [name for name in record.earlier if name in definition.mentions]
            if failing := [name for name in called if not self._public_trial(name)[1].verdict.passed]:
                verdict.public_hint = (
                    f"This calls your {' and '.join(failing)}, whose own check is not passing yet. Start "
                    "there. In grading, a slip in an earlier answer costs only that answer."
                ) + (verdict.public_hint and f"\nIf the slip is here: {verdict.public_hint}")
        return verdict


def _conclude(record: Record, definition: Definition, trials: list[Trial], as_written: Trial) -> Verdict:
    # A retry's own words are secret, so a public failure is always told from the first try.
    public = trials[0] if trials[0].verdict.passed else as_written
    verdict = Verdict(_status(trials), [replace(trial.verdict) for trial in [public, *trials[1:]]])
    verdict.drawing = _drawing(as_written)
    if verdict.status == "wrong":
        verdict.mistake = attempt.matching_mistake(record, trials)
        verdict.hint = record.hints.get(verdict.mistake, "")
        verdict.public_hint = record.hints.get(attempt.matching_mistake(record, [public]), "")
        verdict.behaviour = attempt.behaviour_digest(trials)
        verdict.hard_coded = not verdict.mistake and attempt.looks_hard_coded(trials)
    if definition.problem and verdict.status != "correct":
        _blame(verdict, definition.problem)
    return verdict


def _blame(verdict: Verdict, problem: str) -> None:
    """Lead with the real cause, such as a syntax error, and drop the "not defined" that followed from it."""
    failed = [group for group in verdict.groups if not group.passed]
    if verdict.status == "wrong":
        failed[0].message = f"{problem}\n{failed[0].message}"
    else:
        verdict.status = "wrong"
        for group in failed:
            group.message = problem


def _merit(record: Record, trials: list[Trial]) -> tuple[int, bool, bool]:
    return (
        attempt.groups_passed(trials),
        attempt.all_pass(trials),
        bool(attempt.matching_mistake(record, trials)),
    )


def _status(trials: list[Trial]) -> Status:
    if attempt.is_right(trials):
        return "correct"
    if trials[0].only("unwritten"):
        return "not attempted"
    return "missing" if trials[0].only("missing") else "wrong"


def _typed_id(outcome: Outcome) -> str:
    is_short = isinstance(outcome.value, str) or (
        isinstance(outcome.value, int) and abs(outcome.value) < 1e100
    )
    return (
        normalise_id(outcome.value)[:_MAX_ID_CHARACTERS] if outcome.state == "returned" and is_short else ""
    )


def _drawing(public: Trial) -> Drawing | None:
    if (
        isinstance(public.group.judge, Plot)
        and public.results
        and is_drawing(data := public.results[0][1].value)
    ):
        return thumbnail(data)
    return None
