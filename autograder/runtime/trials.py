"""Judge one group's outputs, and put a failure into words."""

import builtins
from dataclasses import dataclass, field, replace
from textwrap import indent
from typing import Any

from .codec import Code
from .display import show, show_arguments
from .kinds.base import Case, Fault, Kind
from .kinds.score import Score
from .kinds.values import SEQUENCE
from .observe import Outcome
from .predicting import method_of
from .records import Group, Record
from .verdict import GroupVerdict

BROKE_A_RULE = "Your code breaks a rule of this question."
_AT_A_GLANCE = 300
_HIDDEN_FAULTS = {
    "type": "The result is not of the kind that the question asks for.",
    "shape": "The result has the wrong shape or length.",
    "value": "The value is wrong.",
    "distribution": "The draws do not follow the right distribution.",
    "picture": "The picture is not the one described.",
    "claim": "The result does not have the property that the question asks for.",
}
_BUILTIN_ERRORS = {
    name
    for name, value in vars(builtins).items()
    if isinstance(value, type) and issubclass(value, BaseException)
}


@dataclass(frozen=True)
class Trial:
    """What happened on one group. There are no outcomes if the code hung or crashed."""

    group: Group
    results: list[tuple[Case, Outcome]]
    verdict: GroupVerdict
    pieces: dict[str, float] = field(default_factory=dict)
    """What a group that failed earns all the same, as in `Fault.earned`."""
    is_slow: bool = False
    """Whether it failed only for its speed."""
    _matches: dict[str, bool] = field(default_factory=dict, init=False, compare=False)

    @property
    def broken_rule(self) -> str:
        """What the first call that broke a rule was told."""
        return next((outcome.error for _, outcome in self.results if outcome.state == "forbidden"), "")

    def only(self, state: str) -> bool:
        return bool(self.results) and all(outcome.state == state for _, outcome in self.results)

    def behaves_like(self, mistake: str) -> bool:
        """Each mistake is matched once, though a trial is part of several attempts."""
        if mistake not in self._matches:
            self._matches[mistake] = all(
                outcome.state == "returned"
                and self.group.kind.resembles(outcome.value, case.mistakes[mistake], case)
                if mistake in case.mistakes
                else outcome.state == "raised"
                for case, outcome in self.results
            )
        return self._matches[mistake]


def failed_trial(group: Group, message: str, *, stopped: bool = False, not_run: bool = False) -> Trial:
    verdict = GroupVerdict(
        group.name, group.title, group.hidden, False, message, stopped=stopped, not_run=not_run
    )
    return Trial(group, [], verdict)


def judge_trial(record: Record, group: Group, results: list[tuple[Case, Outcome]], *, secret: bool) -> Trial:
    if isinstance(group.kind, Score):
        return _scored_trial(record, group, group.kind, results, secret)
    verdict = GroupVerdict(group.name, group.title, group.hidden, passed=True)
    pieces: dict[str, float] = {}
    for case, outcome in results:
        fault = fault_in(record, group.kind, case, outcome.value) if outcome.state == "returned" else None
        if not fault and outcome.state == "returned":
            continue
        earned = fault.earned if fault else {}
        if verdict.passed:
            verdict.passed, pieces = False, earned
            verdict.message, verdict.staff_detail = _told(record, case, outcome, fault, secret)
        pieces = {name: min(share, earned[name]) for name, share in pieces.items() if name in earned}
        if not pieces:
            break
    if pieces.keys() <= {*group.free_pieces, *group.kind.free_pieces}:
        pieces = {}
    verdict.partly = sum(pieces.values())
    if pieces and record.parts:
        right = ", ".join(pieces)
        wrong = ", ".join(name for name in record.parts if name not in pieces)
        summary = f"Right: {right}. Not right: {wrong}."
        verdict.message = summary if secret else f"{verdict.message}\n{summary}"
    return Trial(group, results, verdict, pieces)


def _scored_trial(
    record: Record, group: Group, kind: Score, results: list[tuple[Case, Outcome]], secret: bool
) -> Trial:
    """A hidden group passes at full marks. The public one, a rehearsal, passes if each figure earns."""
    verdict, cases = GroupVerdict(group.name, group.title, group.hidden, passed=False), []
    for case, outcome in results:
        found = kind.measure(outcome.value, case) if outcome.state == "returned" else None
        if not isinstance(found, dict):
            verdict.message, verdict.staff_detail = _told(record, case, outcome, found, secret)
            return Trial(group, results, verdict)
        cases.append(found)
    figures = verdict.figures = kind.figures(cases, record.parts, secret=secret)
    pieces = {figure.name: figure.weight * figure.earned for figure in figures if figure.earned}
    verdict.passed = all(each.earned == 1 if group.hidden else each.earned > 0 for each in figures)
    verdict.partly = 0 if verdict.passed else sum(pieces.values())
    # What a retry scores on the public data is not what the student saw.
    if figures and (group.hidden or not secret):
        opening = [] if group.hidden else ["On the public data, which carry no points:"]
        verdict.message = "\n".join([*opening, *(figure.sentence for figure in figures)])
    return Trial(group, results, verdict, {} if verdict.passed else pieces)


def _told(record: Record, case: Case, outcome: Outcome, fault: Fault | None, secret: bool) -> tuple[str, str]:
    """Return what the student reads of a failure, and what only staff do."""
    in_full = _in_full(record, case, outcome, fault)
    return (_in_our_words(record, outcome, fault), in_full) if secret else (in_full, "")


def fault_in(record: Record, kind: Kind, case: Case, got: Any) -> Fault | None:
    fault = kind.judge(got, case)
    if not fault or not (parts := split(record, kind, case, got)):
        return fault
    right = [name for name, (part, item) in parts.items() if not kind.judge(item, part)]
    return replace(fault, earned={name: record.parts[name] for name in right})


def split(record: Record, kind: Kind, case: Case, got: Any) -> dict[str, tuple[Case, Any]]:
    """Return each part's own case and output, or nothing if the output does not have those parts."""
    if not record.parts or not isinstance(got, SEQUENCE) or getattr(got, "ndim", 1) == 0:
        return {}
    expected = kind.parts(case.expected)
    if not len(got) == len(expected) == len(record.parts):
        return {}
    items = got.tolist() if getattr(got, "ndim", 0) == 1 else got  # type: ignore[union-attr]
    return {
        name: (replace(case, expected=part), item)
        for name, part, item in zip(record.parts, expected, items, strict=True)
    }


def _in_full(record: Record, case: Case, outcome: Outcome, fault: Fault | None) -> str:
    if outcome.state in ("missing", "unwritten", "not callable"):
        return _in_our_words(record, outcome, fault)
    return _with_diagnosis("" if record.is_variable else _call(record, case), what_went_wrong(outcome, fault))


def _with_diagnosis(data: str, diagnosis: str) -> str:
    """Data that can be read at a glance come first. More would bury what went wrong."""
    parts = [data, diagnosis] if len(data) <= _AT_A_GLANCE else [diagnosis, data]
    return "\n".join(filter(None, parts))


def what_went_wrong(outcome: Outcome, fault: Fault | None) -> str:
    if fault is None:
        return f"{_failure(outcome)}\n{indent(outcome.account, '    ')}"
    rows = {"Yours:    ": fault.got, "Expected: ": fault.expected}
    return _with_diagnosis("\n".join(label + text for label, text in rows.items() if text), fault.reason)


def _in_our_words(record: Record, outcome: Outcome, fault: Fault | None) -> str:
    """Describe a failure with nothing that the student's process chose, since it may have seen secrets."""
    if fault:
        return _HIDDEN_FAULTS[fault.stage]
    match outcome.state:
        case "unwritten":
            return f"{record.name} is not attempted yet."
        case "missing":
            return f"{record.name} is not defined. Run the cell that defines it, and keep its name."
        case "not callable":
            return f"{record.name} is not a function. Did a later line assign to that name?"
    return _failure(outcome)


def _failure(outcome: Outcome) -> str:
    if outcome.state == "oversized":
        return "The result is far too large to check."
    if outcome.state == "forbidden":
        return BROKE_A_RULE
    is_builtin = isinstance(outcome.value, str) and outcome.value in _BUILTIN_ERRORS
    return f"Your code raised {outcome.value if is_builtin else 'an exception'}."


def _call(record: Record, case: Case) -> str:
    arguments = show_arguments(record.arguments_of(case), record.supplied)
    if record.probe:
        lines = [f"Check:    {record.probe.note}", f"Inputs:   {arguments}"]
    else:
        lines = [f"Call:     {record.name}({arguments})"]
    if record.predicts:
        lines.append(
            f"Then:     .{method_of(record.predicts)}({show(case.inputs[record.predicts], items=8)})"
        )
    given = [
        item for value in case.inputs.values() for item in (value if isinstance(value, list) else [value])
    ]
    lines += [f"          {code.name}: {code.note}" for code in given if isinstance(code, Code) and code.note]
    return "\n".join(lines)
