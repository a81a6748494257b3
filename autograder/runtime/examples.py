"""Find a small call on which a wrong function fails, among cases that are no secret and carry no points."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from .demands import AX, LEGEND, RNG
from .kinds.base import Case
from .pasting import call_to_paste
from .records import PUBLIC, Group, Record
from .traces import BY_POSITION, overwrote
from .trials import Trial, judge_trial, what_went_wrong
from .verdict import FailingCall, Verdict

_ONLY_HELD_OUT = "\nIt falls short only on the held-out data, which cannot be shown."
_WHAT_TO_SEE = {
    RNG: "Run the call below twice, then with another seed. Only the seed should change the result.",
    AX: "It is given the left panel, so all that it draws should be there.",
    LEGEND: "Compare the legend with the curves.",
}


def failing_call(
    record: Record, verdict: Verdict, public: Trial, broken: list[str], run: Callable[[Group], Trial]
) -> FailingCall | None:
    """`public` is the first try, as written. `run` must use a process that has seen no hidden input."""
    if verdict.status == "correct":
        return _showing_breach(record, public, broken[0]) if verdict.share is not None else None
    if any(map(public.only, ("missing", "unwritten", "not callable"))):
        return None
    if record.is_scored:
        return _lowest_scoring(record, public)
    if public.results and not verdict.groups[0].passed:
        for result in sorted(public.results, key=lambda result: result[0].size):
            if not (trial := judge_trial(record, public.group, [result], secret=False)).verdict.passed:
                return _shown(record, trial)
    failed = [group.name for group in verdict.groups if not group.passed]
    likeliest = [case for name in [*failed, PUBLIC] for case in record.spares.get(name, [])]
    others = [
        case for name, cases in record.spares.items() if name not in [*failed, PUBLIC] for case in cases
    ]
    unfinished = [] if public.results else public.group.cases
    for case in [*_smallest_first(unfinished), *_smallest_first(likeliest), *_smallest_first(others)]:
        trial = run(replace(record.groups[-1], cases=[case]))
        if not trial.results:
            # With so little time, that is news only of an answer that was stopped before.
            was_stopped = any(group.stopped for group in verdict.groups)
            return FailingCall(call_to_paste(record, case), trial.verdict.message) if was_stopped else None
        if not trial.verdict.passed:
            return _shown(record, trial)
    return None


def _lowest_scoring(record: Record, public: Trial) -> FailingCall:
    """Only a public case will do: a spare could hold the held-out rows, with their labels, to learn from."""
    if not public.results:
        return FailingCall(call_to_paste(record, public.group.cases[0]), public.verdict.message)
    trials = (judge_trial(record, public.group, [result], secret=False) for result in public.results)
    trial = min(trials, key=lambda trial: sum(each.weight * each.earned for each in trial.verdict.figures))
    if not (figures := trial.verdict.figures):
        return _shown(record, trial)
    code, fails = call_to_paste(record, trial.results[0][0]), any(each.earned < 1 for each in figures)
    return FailingCall(code, trial.verdict.message + _ONLY_HELD_OUT * (not fails), fails)


def _smallest_first(cases: Iterable[Case]) -> list[Case]:
    return sorted(cases, key=lambda case: case.size)


def _shown(record: Record, trial: Trial) -> FailingCall:
    case, outcome = trial.results[0]
    code = call_to_paste(record, case, by_position=BY_POSITION in outcome.traces)
    fault = trial.group.kind.judge(outcome.value, case) if outcome.state == "returned" else None
    return FailingCall(code, what_went_wrong(outcome, fault))


def _showing_breach(record: Record, public: Trial, demand: str) -> FailingCall:
    case, outcome = next(
        (result for result in public.results if demand in result[1].traces), public.results[0]
    )
    changed = next((name for name in case.inputs if overwrote(name) == demand), "ax" * (demand == AX))
    code = call_to_paste(record, case, by_position=BY_POSITION in outcome.traces, watched=changed)
    return FailingCall(
        code,
        _WHAT_TO_SEE.get(demand, "It should print the same before and after the call."),
    )
