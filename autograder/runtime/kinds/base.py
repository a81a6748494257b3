"""What every kind of check is given, and what it must do."""

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar, Literal

import numpy as np

from ..codec import encode, found_in
from ..display import A_FORMULA, kind_of, show
from ..table_headings import Headings
from ..tables import PlainTable
from ..verdict import Drawing

Function = Callable[..., Any]
ATOMS = frozenset({int, float, bool, str, type(None)})


@dataclass(frozen=True)
class Case:
    inputs: dict[str, Any]
    seed: int
    expected: Any
    """What `Kind.expect` gave, as plain data."""
    mistakes: dict[str, Any] = field(default_factory=dict)
    """Each named mistake's fingerprint on this case. A mistake that raises here has no entry."""

    @cached_property
    def size(self) -> int:
        return len(encode(self.inputs))


Output = tuple[Case, Any]


@dataclass(frozen=True)
class Fault:
    stage: Literal["type", "shape", "value", "distribution", "picture", "claim"]
    """All that a student learns of a fault on a hidden case."""
    reason: str
    got: str = ""
    expected: str = ""
    earned: dict[str, float] = field(default_factory=dict)
    """The pieces that are right all the same, with their shares. One counts if every case earns it."""


@dataclass(frozen=True)
class Limits:
    """A right result's numbers in one row, and how far each may stray."""

    exact: np.ndarray
    low: np.ndarray
    high: np.ndarray
    whole: bool = False
    noisy: bool = False

    def admit(self, numbers: np.ndarray, slack: float = 0) -> bool:
        return bool(((self.low - slack <= numbers) & (numbers <= self.high + slack)).all())


@dataclass(frozen=True)
class Reference:
    """What the build knows of one case, from which a kind works out what to expect."""

    function: Function | None
    """The author's `reference`, if they gave one."""
    model: Function
    inputs: dict[str, Any]
    """Without `rng` and `ax`."""
    failure: float
    """The most that chance alone may fail a right answer on this case."""
    observe: Function
    """`observe(function)` calls it as a student's answer is called. `unseen=True` uses a seed of its own."""

    def result(self) -> Any:
        assert self.function
        return self.function(**self.inputs)


@dataclass(frozen=True)
class Kind:
    """A subclass is a frozen dataclass of settings: plain data, or functions that travel as source."""

    needs_reference: ClassVar[bool] = False
    """Whether it suits only a function question with a `reference`."""
    free_pieces: ClassVar[tuple[str, ...]] = ()
    """The pieces that count only beside another."""

    def expect(self, reference: Reference) -> Any:
        """In the build: return what `judge` will find in `case.expected`."""
        return reference.observe(reference.function or reference.model)

    def needs_labels(self, case: Case) -> bool:
        """Whether a DataFrame or Series must reach `judge` as a table, and not as an array."""
        return any(found_in(case.expected, PlainTable))

    def observe(self, call: Callable[[], Any]) -> Any:
        """Beside the student's code: return what `judge` will get. Settings that are functions are None."""
        return call()

    def judge(self, got: Any, case: Case) -> Fault | None:
        """Return None if it is right. `got` is plain data, but of any type and shape that a student likes."""
        raise NotImplementedError

    def fingerprint(self, got: Any, case: Case) -> Any:
        """Reduce what a named mistake gave to what `resembles` needs."""
        return got

    def resembles(self, got: Any, fingerprint: Any, case: Case) -> bool:
        """Whether a student's output is a named mistake's. By default, only if it is exactly that."""
        return encode(got) == encode(fingerprint)

    @property
    def gives_pieces(self) -> bool:
        """Whether its faults may have `earned` something."""
        return False

    def parts(self, expected: Any) -> list[Any]:
        """Return what to expect of each item of a result, if they can be judged apart."""
        return []

    def limits(self, expected: Any) -> Limits | None:
        """Return the right numbers, if slips such as a wrong sign should be looked for."""
        return None

    def beside_right(self, got: Any, case: Case) -> tuple[Any, Any]:
        """Return what one call gave, and something of the right form, or None if that is not known."""
        return got, None

    def explain(self, outputs: list[Output], first: list[Output]) -> str:
        """Say what is right and what is not. Quote no output, and no case but the public ones in `first`."""
        return ""

    def stored(self, *, hidden: bool) -> "Kind":
        """Return the settings to record for a group. Students can read those of the public one."""
        return self

    def form(self, expected: Any) -> "Kind":
        """Return the public check of a value question, which must not help to guess it."""
        return Form(kind_of(expected))

    def is_guessable(self, expected: Any) -> bool:
        """Whether a second look at a value would be a useful second guess."""
        return isinstance(expected, str) or (isinstance(expected, int) and abs(expected) < 20)

    def is_extended(self, got: Any, case: Case) -> bool:
        """Whether it is the right table with more columns."""
        return False

    def is_otherwise(self, got: Any, case: Case) -> bool:
        """Whether a result that passes may differ from the model's in a way that later code can feel."""
        return True

    def mislabels(self, got: Any, case: Case) -> bool:
        """Whether a result that passes has its legend's names on the wrong series."""
        return False

    def picture(self, got: Any) -> Drawing | None:
        """Return what to draw on the feedback page."""
        return None


@dataclass(frozen=True)
class Form(Kind):
    """Confirms only what kind of thing an answer is."""

    wanted: str
    headings: dict[str, Any] | None = None
    """For a table: the fields of its `Headings`."""

    def remark(self, got: Any) -> str:
        return Headings(**self.headings).remark(got) if self.headings and isinstance(got, PlainTable) else ""

    def judge(self, got: Any, case: Case) -> Fault | None:
        if self.headings and isinstance(got, PlainTable) and (found := Headings(**self.headings).fault(got)):
            return Fault("shape", found)
        if isinstance(got, np.ndarray) and got.size == 1 and self.wanted == "a number":
            return None
        if {kind_of(got), self.wanted} == {"a number", A_FORMULA}:  # Its symbols may cancel.
            return None
        return None if kind_of(got) == self.wanted else wrong_type(got, self.wanted)


def as_array(value: Any) -> np.ndarray | None:
    """Return a rectangular collection of real numbers as floats, or None if it is anything else."""
    try:
        array = np.asarray(value)
        is_real = array.dtype.kind in "biuf" or all(isinstance(x, int | float | Fraction) for x in array.flat)
        return array.astype(float) if is_real else None
    except (ValueError, OverflowError):
        return None


def numbers_in(value: Any) -> np.ndarray | None:
    """Return the real numbers of nested sequences in one row, or None if they hold anything else."""
    if (array := as_array(value)) is not None:
        return array.ravel()
    if not isinstance(value, list | tuple):
        return None
    rows = [row for item in value if (row := numbers_in(item)) is not None]
    return np.concatenate(rows) if len(rows) == len(value) else None


def wrong_type(got: Any, wanted: str) -> Fault:
    if got is None:
        return Fault("type", f"Expected {wanted}, but got None. Is a `return` missing?")
    return Fault("type", f"Expected {wanted}, but got {kind_of(got)}.", got=show(got))
