"""What one call did, as it crosses from the student's side to the judge."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

from .codec import Malformed, decode

State = Literal["returned", "raised", "unwritten", "missing", "not callable", "oversized"]
MAX_DETAIL_CHARACTERS = 2000


@dataclass(frozen=True)
class Outcome:
    state: State
    value: Any = None
    """What was returned, or the name of the exception's class."""
    detail: str = ""


def read_outcomes(reply: str | bytes, count: int) -> list[Outcome]:
    """Decode a reply that the student's process may have forged."""
    rows = decode(reply)
    if not isinstance(rows, list) or len(rows) != count:
        raise Malformed("it does not hold one result for each call")
    outcomes = []
    for row in rows:
        match row:
            case [str(state), value, str(detail)] if state in get_args(State):
                outcomes.append(Outcome(row[0], value, detail[:MAX_DETAIL_CHARACTERS]))
            case _:
                raise Malformed("it is not a list of results")
    return outcomes
