"""How the judge reaches a student's code, whether that runs in this process or in a sandbox."""

from dataclasses import dataclass, field
from typing import Protocol


@dataclass(frozen=True)
class Request:
    """Ask for one group's outputs. `observe.respond(namespace, request)` produces the reply."""

    question: str
    calls: str
    """What to call and with which inputs, already encoded. It holds no expected value."""
    hidden: bool
    """Once a process has been sent a hidden request, nothing it says may be shown to the student."""
    reading: int = 0
    """Which of the `Definition.readings` to use."""
    replacements: dict[str, str] = field(default_factory=dict)
    """Source of right answers to stand in for the student's own, by name."""


@dataclass(frozen=True)
class Definition:
    """What is known of an answer before it is called."""

    mentions: frozenset[str] = frozenset()
    """The global names that its code can reach: see `observe.reachable_names`."""
    readings: int = 1
    """2 if a later cell changed a global that it reads, so that there is a second way to read it."""
    problem: str = ""
    """Why it may be missing or broken, such as a syntax error in its cell. Shown if it loses marks."""


class Stopped(Exception):
    """The student's code hung or crashed. The message is in our words and safe to show them."""


class Student(Protocol):
    def definition(self, question: str) -> Definition:
        """Describe an answer. Always asked before any hidden request."""

    def respond(self, request: Request) -> str | bytes:
        """Return the encoded reply, which is not trusted, or raise `Stopped`."""
