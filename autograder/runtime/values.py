"""Judges for results that involve no chance: values, collections, choices and verified claims."""

import cmath
import copy
import re
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from .codec import Code
from .display import kind_of, show
from .judge import Case, Fault, Judge
from .observe import load_functions

_NUMBER = (int, float, Fraction, complex)
_SEQUENCE = (list, tuple, np.ndarray)


def as_array(value: Any) -> np.ndarray | None:
    """Return a rectangular collection of real numbers as floats, or None if it is anything else."""
    try:
        array = np.asarray(value)
        is_real = array.dtype.kind in "biuf" or all(isinstance(x, int | float | Fraction) for x in array.flat)
        return array.astype(float) if is_real else None
    except (ValueError, OverflowError):
        return None


def wrong_type(got: Any, wanted: str) -> Fault:
    if got is None:
        return Fault("type", f"Expected {wanted}, but got None. Is a `return` missing?")
    return Fault("type", f"Expected {wanted}, but got {kind_of(got)}.", got=show(got))


@dataclass(frozen=True)
class Values(Judge):
    """Numbers and nested sequences of them. Integers must be exact; floats must be within a tolerance."""

    rel: float = 1e-6
    abs: float = 1e-10

    def fault(self, got: Any, case: Case) -> Fault | None:
        fault = self.difference(got, case.expected)
        if fault is None:
            return None
        return Fault(
            fault.stage, fault.reason, show(got), f"{show(case.expected)}  ({self._rule(case.expected)})"
        )

    def resembles(self, got: Any, fingerprint: Any, case: Case) -> bool:
        return self.difference(got, fingerprint) is None

    def _rule(self, expected: Any) -> str:
        if not _has_floats(expected):
            return "exactly"
        allowed = {"relative": self.rel, "absolute": self.abs}
        return "tolerance: " + (
            " or ".join(f"{size:g} {kind}" for kind, size in allowed.items() if size) or "0"
        )

    def difference(self, got: Any, expected: Any, where: str = "") -> Fault | None:
        """Compare in stages: type, then shape, then value."""
        if isinstance(expected, _NUMBER):
            return self._number_difference(got, expected, where)
        if isinstance(expected, frozenset):
            return self.unordered_difference(got, list(expected))
        if isinstance(expected, _SEQUENCE):
            return self._sequence_difference(got, expected, where)
        if kind_of(got) != kind_of(expected):
            return wrong_type(got, kind_of(expected))
        if not isinstance(expected, dict):
            return None if got == expected else _differs(got, expected, where)
        if got.keys() != expected.keys():
            return Fault("shape", f"Expected the keys {show(list(expected))}.")
        faults = (self.difference(got[key], item, f"{where}[{key!r}]") for key, item in expected.items())
        return next(filter(None, faults), None)

    def _number_difference(self, got: Any, expected: Any, where: str) -> Fault | None:
        if isinstance(got, np.ndarray) and got.size == 1:
            got = got.item()
        if not isinstance(got, _NUMBER):
            return wrong_type(got, kind_of(expected))
        return None if self._close(got, expected) else _differs(got, expected, where)

    def _close(self, got: Any, expected: Any) -> bool:
        if got == expected:
            return True
        try:
            if isinstance(expected, int):
                # A count worked out in floats, such as 119.99999999999999, is still that count.
                return bool(abs(Fraction(got) - expected) <= min(abs(expected) + 1, 10**6) / 10**9)
            both_nan = cmath.isnan(got) and cmath.isnan(expected)
            return both_nan or cmath.isclose(got, expected, rel_tol=self.rel, abs_tol=self.abs)
        except (OverflowError, ValueError, TypeError):
            return False

    def _sequence_difference(self, got: Any, expected: Any, where: str) -> Fault | None:
        if not isinstance(got, _SEQUENCE) or (isinstance(got, np.ndarray) and got.ndim == 0):
            return wrong_type(got, "a list, tuple or array")
        if isinstance(expected, np.ndarray) and (array := as_array(got)) is not None:
            if array.shape != expected.shape and (array.size or expected.size):
                return Fault("shape", f"Expected shape {expected.shape}, but got {array.shape}.")
            if not array.size or self._surely_close(array, expected):
                return None
        if len(got) != len(expected):
            return Fault(
                "shape", f"Expected {len(expected)} items{where and ' in ' + where}, but got {len(got)}."
            )
        pairs = enumerate(zip(_items(got), _items(expected), strict=True))
        return next(filter(None, (self.difference(a, b, f"{where}[{i}]") for i, (a, b) in pairs)), None)

    def _surely_close(self, got: np.ndarray, expected: np.ndarray) -> bool:
        """A vectorised shortcut. Whatever it does not accept is compared item by item."""
        if expected.dtype.kind != "f":
            return bool(((got == expected) & (np.abs(got) < 2**53)).all())
        with np.errstate(all="ignore"):
            allowed = np.maximum(self.rel * np.abs(expected), self.abs)
            return bool(((np.abs(got - expected) <= allowed) & np.isfinite(expected)).all())

    def unordered_difference(self, got: Any, expected: Any) -> Fault | None:
        if not isinstance(got, (*_SEQUENCE, frozenset)) or getattr(got, "ndim", 1) == 0:
            return wrong_type(got, "a set, list or array")
        if len(got) != len(expected):
            repeats = len(got) <= 4 * len(expected) and len({_key(item) for item in got}) < len(got)
            advice = " Some appear more than once." if repeats else ""
            return Fault("value", f"Expected {len(expected)} items, but got {len(got)}.{advice}")
        unmatched: dict[Any, list[Any]] = {}
        for item in _items(got):
            unmatched.setdefault(_key(item), []).append(item)
        wanted = [item for item in _items(expected) if not _take(unmatched, _key(item))]
        rest = [item for items in unmatched.values() for item in items]
        for item in wanted:
            match = next((i for i, other in enumerate(rest) if not self.difference(other, item)), None)
            if match is None:
                return Fault("value", f"{show(item)} is missing.")
            del rest[match]
        return None


def _items(collection: Any) -> list[Any]:
    is_flat_array = isinstance(collection, np.ndarray) and collection.ndim == 1
    return list(collection.tolist() if is_flat_array else collection)


def _key(item: Any) -> Any:
    if isinstance(item, np.ndarray):
        item = item.tolist()
    if isinstance(item, dict):
        return frozenset((key, _key(part)) for key, part in item.items())
    return tuple(map(_key, item)) if isinstance(item, list | tuple) else item


def _take(pool: dict[Any, list[Any]], key: Any) -> bool:
    if pool.get(key):
        pool[key].pop()
        return True
    return False


def _has_floats(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.dtype.kind in "fc"
    if isinstance(value, list | tuple | frozenset | dict):
        return any(map(_has_floats, value.values() if isinstance(value, dict) else value))
    return isinstance(value, float | Fraction | complex)


def _differs(got: Any, expected: Any, where: str) -> Fault:
    return Fault("value", f"Item {where} is {show(got)}, not {show(expected)}." if where else "")


@dataclass(frozen=True)
class AnyOrder(Values):
    """A collection whose items, such as labellings, may come in any order but only once each."""

    def difference(self, got: Any, expected: Any, where: str = "") -> Fault | None:
        if not isinstance(expected, (*_SEQUENCE, frozenset)):
            return super().difference(got, expected, where)
        return Values(self.rel, self.abs).unordered_difference(got, expected)

    def _rule(self, expected: Any) -> str:
        return f"in any order, {super()._rule(expected)}"


@dataclass(frozen=True)
class Form(Judge):
    """Confirms only what kind of thing an answer is, so that a public check cannot be used to guess it."""

    wanted: str

    def fault(self, got: Any, case: Case) -> Fault | None:
        if isinstance(got, np.ndarray) and got.size == 1 and self.wanted == "a number":
            return None
        return None if kind_of(got) == self.wanted else wrong_type(got, self.wanted)


@dataclass(frozen=True)
class Choice(Judge):
    """One or several of some lettered options. With nothing expected, it confirms only the form."""

    options: str
    several: bool

    def letters(self, got: Any) -> frozenset[str] | None:
        parts = got if isinstance(got, list | tuple | frozenset) else [got]
        if not all(isinstance(part, str) for part in parts):
            return None
        letters = frozenset(re.sub(r"\band\b|[\s,;&().'\"]", "", " ".join(parts).lower()))
        return letters if letters <= set(self.options) and (self.several or len(letters) == 1) else None

    def fault(self, got: Any, case: Case) -> Fault | None:
        if self.letters(got) is None:
            form = "a list of letters" if self.several else "one letter"
            return Fault("type", f"Answer with {form} from {', '.join(self.options)}, in quotes.", show(got))
        if case.expected is None or self.resembles(got, case.expected, case):
            return None
        return Fault("value", "", show(got), show(case.expected))

    def resembles(self, got: Any, fingerprint: Any, case: Case) -> bool:
        return self.letters(got) == self.letters(fingerprint)


@dataclass(frozen=True)
class Verified(Judge):
    """Any result that the author's verifier accepts: a minimiser, a witness, a counterexample."""

    verifier: Code

    @cached_property
    def _verify(self) -> Any:
        return self.verifier.load()

    def fault(self, got: Any, case: Case) -> Fault | None:
        if got is None and case.expected is not None:
            return wrong_type(got, "a result")
        result, expected, inputs = copy.deepcopy((got, case.expected, case.inputs))
        try:
            with np.errstate(all="ignore"):
                self._verify(result, expected, **load_functions(inputs))
        except AssertionError as error:
            return Fault("claim", str(error)[:1000], show(got))
        except (TypeError, ValueError, LookupError, AttributeError, ArithmeticError):
            return Fault("type", "The result does not have the form that the question asks for.", show(got))
        return None

    def resembles(self, got: Any, fingerprint: Any, case: Case) -> bool:
        return Values().resembles(got, fingerprint, case)
