"""One try at one question: the outcomes of its groups, and what they add up to."""

import hashlib
from dataclasses import dataclass

from . import explain
from .judge import Case
from .outcome import Outcome
from .records import Group, Record
from .values import Values
from .verdict import GroupVerdict


@dataclass(frozen=True)
class Trial:
    """What happened on one group. There are no outcomes if the code hung or crashed."""

    group: Group
    results: list[tuple[Case, Outcome]]
    verdict: GroupVerdict

    def only(self, state: str) -> bool:
        return bool(self.results) and all(outcome.state == state for _, outcome in self.results)


def failed_trial(group: Group, message: str) -> Trial:
    return Trial(group, [], GroupVerdict(group.name, group.title, group.hidden, False, message))


def judge_trial(record: Record, group: Group, results: list[tuple[Case, Outcome]], *, secret: bool) -> Trial:
    verdict = GroupVerdict(group.name, group.title, group.hidden, passed=True)
    for case, outcome in results:
        fault = group.judge.fault(outcome.value, case) if outcome.state == "returned" else None
        if fault or outcome.state != "returned":
            verdict.passed = False
            verdict.message = explain.in_full(record, case, outcome, fault)
            if secret:
                verdict.staff_detail, verdict.message = (
                    verdict.message,
                    explain.in_our_words(record, outcome, fault),
                )
            break
    return Trial(group, results, verdict)


def groups_passed(trials: list[Trial]) -> int:
    return sum(trial.verdict.passed for trial in trials if trial.group.hidden)


def all_pass(trials: list[Trial]) -> bool:
    return all(trial.verdict.passed for trial in trials)


def is_right(trials: list[Trial]) -> bool:
    """Go by the hidden groups, or in a kit by the public one."""
    return all_pass(trials[1:] or trials)


def matching_mistake(record: Record, trials: list[Trial]) -> str:
    """Name a mistake only if every output is the mistake's, and no other mistake fits as well."""
    if record.is_variable:
        trials = trials[1:]
    if all_pass(trials) or not all(trial.results for trial in trials):
        return ""
    matches = [name for name in record.hints if all(_behaves_like(name, trial) for trial in trials)]
    returned = any(outcome.state == "returned" for trial in trials for _, outcome in trial.results)
    return matches[0] if len(matches) == 1 and returned else ""


def _behaves_like(mistake: str, trial: Trial) -> bool:
    return all(
        outcome.state == "returned"
        and trial.group.judge.resembles(outcome.value, case.mistakes[mistake], case)
        if mistake in case.mistakes
        else outcome.state == "raised"
        for case, outcome in trial.results
    )


def behaviour_digest(trials: list[Trial]) -> str:
    rows = [[explain.behaviour(outcome) for _, outcome in trial.results] for trial in trials]
    return hashlib.sha256(ascii(rows).encode()).hexdigest()[:16]


def looks_hard_coded(trials: list[Trial]) -> bool:
    public, *hidden = trials
    if not public.verdict.passed or groups_passed(trials) or not all(t.results for t in hidden):
        return False
    known = [None, 0, *(outcome.value for _, outcome in public.results)]
    return isinstance(public.group.judge, Values) and all(
        outcome.state != "returned" or any(not Values().difference(outcome.value, value) for value in known)
        for trial in hidden
        for _, outcome in trial.results
    )
