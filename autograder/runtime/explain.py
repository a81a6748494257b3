"""Put a failed case into words: in full for a public case, and in our words alone for a hidden one."""

import builtins
from textwrap import indent

from .codec import Code
from .display import show, show_arguments
from .judge import Case, Fault
from .outcome import Outcome
from .records import Record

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


def in_full(record: Record, case: Case, outcome: Outcome, fault: Fault | None) -> str:
    if outcome.state in ("missing", "unwritten", "not callable"):
        return in_our_words(record, outcome, fault)
    lines = [] if record.is_variable else [_call(record, case)]
    if fault is None:
        return "\n".join([*lines, _failure(outcome), indent(outcome.detail, "    ")])
    rows = {"Yours:    ": fault.got, "Expected: ": fault.expected, "": fault.reason}
    return "\n".join([*lines, *(label + text for label, text in rows.items() if text)])


def in_our_words(record: Record, outcome: Outcome, fault: Fault | None) -> str:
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
    is_builtin = isinstance(outcome.value, str) and outcome.value in _BUILTIN_ERRORS
    return f"Your code raised {outcome.value if is_builtin else 'an exception'}."


def _call(record: Record, case: Case) -> str:
    arguments = show_arguments(case.inputs, record.supplied)
    if record.probe:
        lines = [f"Check:    {record.probe.note}", f"Inputs:   {arguments}"]
    else:
        lines = [f"Call:     {record.name}({arguments})"]
    given = [
        item for value in case.inputs.values() for item in (value if isinstance(value, list) else [value])
    ]
    lines += [f"          {code.name}: {code.note}" for code in given if isinstance(code, Code) and code.note]
    return "\n".join(lines)


def behaviour(outcome: Outcome) -> str:
    return show(outcome.value, digits=9) if outcome.state in ("returned", "raised") else outcome.state
