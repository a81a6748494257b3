"""Argument checks. Each returns the cleaned value, or raises a ValueError naming parameter and value."""

import math
import numbers
import reprlib
from collections.abc import Collection
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]
Seed: TypeAlias = "np.random.Generator | int | None"

MAX_CELLS = 100_000_000
"""The most entries that any one result or work table may hold."""


class LimitError(ValueError):
    """A request is valid, but past one of ltcore's limits on time or memory."""


def show(value: object) -> str:
    """Return a short description of a value, however large it is."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, int) and value.bit_length() > 64:
        return f"about {'-' * (value < 0)}2^{value.bit_length() - 1}"
    if isinstance(value, np.ndarray):
        return f"an array of shape {value.shape}" if value.size > 12 else repr(value.tolist())
    return reprlib.repr(value)


def bad(name: str, rule: str, value: object) -> ValueError:
    return ValueError(f"{name} must be {rule}, got {show(value)}")


def within_limit(what: str, size: float, limit: int = MAX_CELLS) -> None:
    """Refuse a request before any work is done on it."""
    if size > limit:
        amount = show(size) if size >= 2**64 else f"{int(size):,}"
        raise LimitError(f"too many {what}: {amount}, and the limit is {limit:,}")


def simulation(m: int, trials: int) -> None:
    within_limit("examples (trials x m)", trials * max(m, 100), 10 * MAX_CELLS)
    within_limit("examples (m)", m)


def _as_float(value: Any) -> float:
    """Return NaN, which fails every range test, for anything that is not a real number."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, bool) or not isinstance(value, (float, int, numbers.Real, Decimal)):
        return math.nan
    try:
        return float(value)
    except OverflowError:
        return math.nan


def count(name: str, value: Any, least: int = 1) -> int:
    if type(value) is int:
        if value >= least:
            return value
    elif (number := _as_float(value)).is_integer() and number >= least:
        return int(value)
    raise bad(name, f"a whole number of at least {least}", value)


def sample_size(name: str, value: Any, least: int = 1) -> int:
    """Check a count that formulas will use as a float."""
    size = value if type(value) is int and value >= least else count(name, value, least)
    if size > 1e150:
        raise bad(name, "at most 1e150", value)
    return size


def real(name: str, value: Any) -> float:
    number = value if type(value) is float else _as_float(value)
    if not math.isfinite(number):
        raise bad(name, "a finite number", value)
    return number


def positive(name: str, value: Any) -> float:
    number = value if type(value) is float else _as_float(value)
    if not 0 < number < math.inf:
        raise bad(name, "a finite number above 0", value)
    return number


def non_negative(name: str, value: Any) -> float:
    number = value if type(value) is float else _as_float(value)
    if not 0 <= number < math.inf:
        raise bad(name, "a finite number of at least 0", value)
    return number


def probability(name: str, value: Any) -> float:
    number = value if type(value) is float else _as_float(value)
    if not 0 <= number <= 1:
        raise bad(name, "between 0 and 1", value)
    return number


def open_probability(name: str, value: Any) -> float:
    number = value if type(value) is float else _as_float(value)
    if not 0 < number < 1:
        raise bad(name, "strictly between 0 and 1", value)
    return number


def one_of(name: str, value: Any, options: Collection[str]) -> None:
    if not isinstance(value, str) or value not in options:
        raise bad(name, " or ".join(map(repr, options)), value)


def generator(rng: Seed) -> "np.random.Generator":
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise bad("rng", "a numpy Generator, a seed of at least 0, or None", rng) from None


def as_written(value: Any) -> tuple[int, int]:
    """Return the numerator and denominator of a number as it prints, so that 0.05 is 1/20."""
    exact = value if type(value) is Fraction else Decimal(str(value))
    return exact.as_integer_ratio()


def floats(name: str, values: ArrayLike, ndim: int | None = None) -> Floats:
    try:
        array = np.asarray(values)
        if array.dtype.kind not in "biufO":
            raise TypeError
        array = array.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError):
        raise bad(name, "a rectangular array of real numbers", values) from None
    if ndim is not None and array.ndim != ndim:
        raise ValueError(f"{name} must have {ndim} dimension(s), got shape {array.shape}")
    if not (finite := np.isfinite(array)).all():
        raise bad(name, "finite throughout", array[~finite][0])
    return array


def filled(name: str, values: ArrayLike, ndim: int) -> Floats:
    array = floats(name, values, ndim)
    if not array.size:
        raise bad(name, "not empty", values)
    return array


def labels(name: str, values: ArrayLike, size: int | None = None, ndim: int = 1) -> Ints:
    """Check an array of -1 and +1 whose last axis has one entry for each of `size` points."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise bad(name, "a rectangular array of -1 and +1", values) from None
    if array.ndim != ndim:
        raise ValueError(f"{name} must have {ndim} dimension(s), got shape {array.shape}")
    if size is not None and array.shape[-1] != size:
        raise ValueError(f"{name} must have one label for each of {size} points, got shape {array.shape}")
    valid = (array == 1) | (array == -1) if array.dtype.kind in "iufO" else np.zeros(array.shape, bool)
    if not valid.all():
        raise bad(name, "-1 or +1 throughout", array[~valid][0])
    return array.astype(np.int64, copy=False)


def signs(is_positive: Any) -> Ints:
    """Turn truth values into labels."""
    return (np.asarray(is_positive, dtype=bool).view(np.int8) * 2 - 1).astype(np.int64)
