"""After a run, say for each answer where it came from, what went wrong on the way and what may disturb it."""

import re

import numpy as np

from autograder.grading.inside.execution import Execution
from autograder.grading.inside.statements import Statement
from autograder.grading.messages import Account
from autograder.runtime.observe import reachable_names

MOST_PROBLEMS = 3
LARGEST_GUESS = 20


def account(execution: Execution, name: str, spoiled: bool) -> Account:
    dependencies = execution.dependencies
    attempts = execution.definitions[name]
    binders = dependencies.binders(name)
    latest = attempts[-1][0] if attempts else None
    # An attempt below the one that counts did not work, and it is what the student meant to hand in.
    failed = [
        s
        for s in binders
        if s in dependencies.failures
        and name not in s.names.calls
        and (latest is None or dependencies.position[s] > dependencies.position[latest])
    ]
    meant = next(reversed(failed), latest or next(reversed(binders), None))
    if meant is None:
        mention = re.compile(rf"\b{re.escape(name)}\b")
        broken = [s for s in execution.statements if s.syntax_error and mention.search(s.text)]
        return Account(problem=_problems(execution, broken), code=tuple(s.place for s in broken[:1]))

    is_function = execution.answers[name] == "function"
    root = (latest or meant) if is_function else _first_value(execution, name) or meant
    needs = dependencies.needs(root)
    in_use = needs if root is meant else dependencies.needs(meant)
    reads = {read for s in needs for read in s.names.reads | s.names.reads_when_called}
    nearby = [s for s in execution.statements if s.syntax_error and s.place.cell == meant.place.cell]
    suspects = [s for s in dependencies.in_order(in_use) if not s.names.prepares or s.names.binds]
    return Account(
        mentions=frozenset(reads) | reachable_names(execution.namespace, name),
        problem=_problems(execution, [meant, *nearby, *suspects]),
        code=tuple(s.place for s in dependencies.in_order(in_use) if s is meant or _is_helper(execution, s)),
        needs=tuple(s.place for s in needs),
        disturbed=not meant.is_stub
        and (spoiled or root is not latest or _is_disturbed(execution, needs, reads)),
    )


def _first_value(execution: Execution, name: str) -> Statement | None:
    """Return the answer as its first cell left it, if a later cell may only have borrowed the name.

    A choice or a small whole number gets no such benefit of the doubt: it would be a second guess.
    """
    attempts = execution.definitions[name]
    in_first_cell = [each for each in attempts if each[0].place.cell == attempts[0][0].place.cell]
    if len(in_first_cell) == len(attempts):
        return None
    statement, value = in_first_cell[-1]
    if isinstance(value, int | float | np.integer | np.floating):
        return statement if abs(value) > LARGEST_GUESS or value % 1 else None
    return statement if isinstance(value, np.ndarray) and value.dtype.kind == "f" else None


def _problems(execution: Execution, statements: list[Statement]) -> str:
    failures = execution.dependencies.failures
    found = dict.fromkeys(failures[s] for s in statements if s in failures)
    return "\n\n".join(list(found)[:MOST_PROBLEMS])


def _is_helper(execution: Execution, statement: Statement) -> bool:
    """Whether it is the student's own supporting code, and not the handout's or another answer."""
    names = statement.names
    is_handed_out = statement.is_spare or statement.cell.given
    return not (
        is_handed_out or statement.is_import or names.prepares or names.binds & execution.answers.keys()
    )


def _is_disturbed(execution: Execution, needs: set[Statement], reads: set[str]) -> bool:
    if any(s.place in execution.dropped for s in needs):
        return True
    if any(s.names.has_effects and not s.cell.given for s in execution.executed.keys() - needs):
        return True
    return any(
        execution.last_changed_by[name] not in needs
        or isinstance(execution.namespace.get(name), list | dict | set | np.ndarray)
        or not execution.dependencies.changers(name) <= needs
        for name in reads & execution.last_changed_by.keys()
    )
