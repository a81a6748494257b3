"""What every kind of judge has in common."""

from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Case:
    inputs: dict[str, Any]
    seed: int
    expected: Any
    mistakes: dict[str, Any] = field(default_factory=dict)
    """Each named mistake's fingerprint on this case. A mistake that raises here has no entry."""


@dataclass(frozen=True)
class Fault:
    stage: Literal["type", "shape", "value", "distribution", "picture", "claim"]
    """All that a student learns of a fault on a hidden case."""
    reason: str
    got: str = ""
    expected: str = ""


@dataclass(frozen=True)
class Judge:
    """Compares an observation with a case. Subclasses hold only plain settings, so they can be recorded."""

    def fault(self, got: Any, case: Case) -> Fault | None:
        raise NotImplementedError

    def fingerprint(self, got: Any, case: Case) -> Any:
        """Reduce a mistake's observation to what `resembles` needs."""
        return got

    def resembles(self, got: Any, fingerprint: Any, case: Case) -> bool:
        raise NotImplementedError
