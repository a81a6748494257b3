"""Sum up one attempt at a question: what went wrong, and the share of the points that it earns."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np

from .display import show
from .kinds.base import Form, Output
from .kinds.choice import Choice
from .kinds.values import Values
from .observe import Outcome
from .records import Record
from .relations import Relation, is_usual_guess, relation_in, telling_inputs
from .symptoms import failing_groups, symptoms
from .trials import Trial, fault_in, split
from .verdict import Status

_WHOLE = ""


@dataclass(frozen=True)
class Attempt:
    """One try at a question: its public trial and then, outside a kit, the hidden ones."""

    record: Record
    trials: list[Trial]
    replaced: list[str] = field(default_factory=list)
    """The earlier answers to name as having been replaced."""

    @property
    def groups_passed(self) -> int:
        return sum(trial.verdict.passed for trial in self.trials if trial.group.hidden)

    @property
    def all_pass(self) -> bool:
        return all(trial.verdict.passed for trial in self.trials)

    @property
    def merit(self) -> tuple[float, bool, bool]:
        return round(self.share, 9), self.all_pass, bool(self.mistake)

    @property
    def status(self) -> Status:
        public, *hidden = self.trials
        if all(trial.verdict.passed for trial in hidden or [public]):
            return "correct"
        if public.only("unwritten"):
            return "not attempted"
        return "missing" if public.only("missing") else "wrong"

    @property
    def is_otherwise(self) -> bool:
        """Whether its results, though right, are unlike the model's in their types, labels or order."""
        return any(
            outcome.state == "returned" and trial.group.kind.is_otherwise(outcome.value, case)
            for trial in self.trials
            if not isinstance(trial.group.kind, Form)
            for case, outcome in trial.results
        )

    @property
    def is_extended(self) -> bool:
        """Whether a value is the right table with more columns."""
        last = self.trials[-1]
        return any(last.group.kind.is_extended(outcome.value, case) for case, outcome in last.results)

    @property
    def _is_guess(self) -> bool:
        """Under some personal numbers, a slip comes to a value that anybody might try."""
        results = self.trials[-1].results if self.record.personal and self.status == "wrong" else []
        return any(is_usual_guess(outcome.value) for _, outcome in results)

    @cached_property
    def share(self) -> float:
        if self._is_guess:
            return 0
        if self.status == "wrong" and self.mistake in self.record.mistake_credit:
            return self.record.mistake_credit[self.mistake]
        share = self.share_of_groups
        for part, relation in self.relations.items() if self.record.relation_credit else ():
            credit = self.record.relation_credit.get(relation.name, 0)
            if part == _WHOLE:
                return max(share, credit)
            weight = self.record.parts[part]
            earned = [weight if t.verdict.passed else t.pieces.get(part, 0) for t in self.trials[1:]]
            share += max(0, weight * credit - self.record.weighted(earned))
        return share

    @property
    def share_of_groups(self) -> float:
        return self.record.weighted([trial.verdict.share for trial in self.trials[1:]])

    @cached_property
    def _evidence(self) -> list[Trial]:
        """The trials that can explain a failure. None if it is right, or if the code hung or crashed."""
        trials = self.trials[1:] if self.record.is_variable else self.trials
        is_right = all(trial.verdict.passed for trial in trials)
        return [] if is_right or not all(trial.results for trial in trials) else trials

    @property
    def _has_right_results(self) -> bool:
        """Whether all that is known against it is how it got them."""
        return all(trial.verdict.passed or trial.is_slow or trial.broken_rule for trial in self.trials)

    @cached_property
    def mistake(self) -> str:
        """Named only if every output is the mistake's, and no other mistake fits as well."""
        if rule := self.trials[0].broken_rule:
            return next((name for name, error in self.record.mistake_errors.items() if error == rule), "")
        trials = self._evidence
        if not trials:
            return ""
        names = list(self.record.hints)
        if not any(outcome.state == "returned" for trial in trials for _, outcome in trial.results):
            error = trials[0].results[0][1].error
            names = [name for name in names if self.record.mistake_errors.get(name) == error]
        matches = [name for name in names if all(trial.behaves_like(name) for trial in trials)]
        return matches[0] if len(matches) == 1 else ""

    @cached_property
    def relations(self) -> dict[str, Relation]:
        """How the whole result relates to the right one, or else how each wrong part does."""
        if self.status != "wrong" or not self._evidence or self._is_guess or self._has_right_results:
            return {}
        record, kind = self.record, self._evidence[-1].group.kind
        results = [result for trial in self._evidence for result in trial.results]
        if all(outcome.state == "returned" for _, outcome in results):
            outputs = [(case, outcome.value) for case, outcome in results]
            subject = "Your answer" if record.is_variable else "Your result"
            if whole := relation_in(kind, outputs, subject, is_value=record.is_variable):
                return {_WHOLE: whole}
            if parts := self._relations_of_parts(outputs):
                return parts
        behaviours = (_behaviour(outcome) for _, outcome in results)
        if record.is_variable or all(one == other for one, other in pairwise(behaviours)):
            return {}
        marked = [
            [
                (case, got.state == "returned" and not fault_in(record, trial.group.kind, case, got.value))
                for case, got in trial.results
            ]
            for trial in self._evidence
        ]
        with np.errstate(all="ignore"):
            telling = telling_inputs(*marked)
        return {_WHOLE: telling} if telling else {}

    def _relations_of_parts(self, outputs: list[Output]) -> dict[str, Relation]:
        record, kind = self.record, self._evidence[-1].group.kind
        rows, found = [split(record, kind, case, got) for case, got in outputs], {}
        for name in record.parts if all(rows) else ():
            column = [row[name] for row in rows]
            if any(kind.judge(got, case) for case, got in column):
                found[name] = relation_in(kind, column, f"Your `{name}`", is_value=record.is_variable)
        return {name: relation for name, relation in found.items() if relation}

    @property
    def hint(self) -> str:
        if self.mistake:
            return self.record.hints[self.mistake]
        if self._has_right_results:
            return ""
        if self.relations or self.status != "wrong" or not self._evidence:
            words = [relation.words for relation in self.relations.values()]
            if any(relation.name == "some inputs" for relation in self.relations.values()):
                words.append(failing_groups(self._evidence))  # The trait may only go along with the cause.
            return " ".join(filter(None, words))
        if isinstance(choice := self._evidence[-1].group.kind, Choice):
            ((case, outcome),) = self._evidence[-1].results
            return "\n\n".join(self.record.hints[name] for name in choice.slips(outcome.value, case))
        return symptoms(self.record, self._evidence, self.trials[0])

    @property
    def behaviour(self) -> str:
        """A digest that is equal for two answers that gave the same outputs."""
        rows = [[_behaviour(outcome) for _, outcome in trial.results] for trial in self.trials]
        # Two slips may raise one type of error, and only the public cases give its message.
        rows.append([outcome.error for _, outcome in self.trials[0].results])
        return hashlib.sha256(ascii(rows).encode()).hexdigest()[:16]

    @property
    def looks_hard_coded(self) -> bool:
        public, *hidden = self.trials
        if not public.verdict.passed or self.groups_passed or not all(trial.results for trial in hidden):
            return False
        known = [None, 0, *(outcome.value for _, outcome in public.results)]
        return isinstance(public.group.kind, Values) and all(
            outcome.state != "returned" or any(not Values().difference(outcome.value, v) for v in known)
            for trial in hidden
            for _, outcome in trial.results
        )


def _behaviour(outcome: Outcome) -> str:
    return show(outcome.value, digits=9) if outcome.state in ("returned", "raised") else outcome.state
