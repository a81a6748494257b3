"""Single classifiers. Each is a function from points to labels, and decides every point exactly."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ltcore import _checks as check
from ltcore._checks import Bools, Ints
from ltcore._points import Number, Points, PointsLike, as_integers, as_rows, exact_array, exact_number

Hypothesis: TypeAlias = Callable[[Any], Any]
"""Any function from an array of points to an array of -1 and +1."""


def classify(points: PointsLike, dim: int, is_positive: Callable[[Points], Bools]) -> Ints:
    """Label an array of points, or one point given on its own."""
    array = exact_array("points", points)
    if array.shape == ((dim,) if dim > 1 else ()):
        label: Ints = check.signs(is_positive(array.reshape(1, dim)))[0]
        return label
    return check.signs(is_positive(as_rows("points", array, dim)))


def predictions(hypothesis: Hypothesis, points: Points) -> Ints:
    """Call a hypothesis that a user may have written, and check what it returns."""
    if not callable(hypothesis):
        raise check.bad("hypothesis", "a function from points to labels", hypothesis)
    return check.labels("the output of hypothesis", hypothesis(points), len(points))


def empirical_risk(hypothesis: Hypothesis, x: PointsLike, y: ArrayLike) -> float:
    """Return the fraction of the examples that the hypothesis gets wrong.

    >>> empirical_risk(Threshold(0.5), [0.1, 0.4, 0.6, 0.9], [-1, 1, 1, 1])
    0.25
    """
    points = exact_array("x", x)
    if not points.ndim or not len(points):
        raise check.bad("x", "an array of at least one point", x)
    labels = check.labels("y", y, len(points))
    return int(np.count_nonzero(predictions(hypothesis, points) != labels)) / len(labels)


def _exceeds(values: Points, bound: Number, or_equal: bool = False) -> Bools:
    # numpy would round a large integer or a Fraction to compare it with floats.
    comparable = values if isinstance(bound, float) else values.astype(object)
    result: Bools = comparable >= bound if or_equal else comparable > bound
    return result


def _between(values: Points, low: Number, high: Number) -> Bools:
    return _exceeds(values, low, or_equal=True) & ~_exceeds(values, high)


def _exact_tuple(name: str, values: Any, infinite: bool = True) -> tuple[Number, ...]:
    numbers = tuple(exact_number(name, value, infinite) for value in values) if np.iterable(values) else ()
    if not numbers:
        raise check.bad(name, "a sequence of at least one number", values)
    return numbers


@dataclass(frozen=True)
class Threshold:
    """Label x with `sign` when x > threshold, and with the other label otherwise.

    >>> Threshold(0.5)([0.2, 0.5, 0.8])
    array([-1, -1,  1])
    """

    threshold: Number
    sign: int = 1

    def __post_init__(self) -> None:
        object.__setattr__(self, "threshold", exact_number("threshold", self.threshold, infinite=True))
        if self.sign not in (-1, 1):
            raise check.bad("sign", "-1 or +1", self.sign)

    @property
    def intervals(self) -> tuple[tuple[Number, Number], ...]:
        """The ends of the region labelled +1."""
        return ((self.threshold, math.inf),) if self.sign == 1 else ((-math.inf, self.threshold),)

    def __call__(self, points: PointsLike) -> Ints:
        return classify(points, 1, lambda rows: _exceeds(rows[:, 0], self.threshold) == (self.sign == 1))


@dataclass(frozen=True)
class IntervalUnion:
    """Label x with +1 when it lies in one of the closed intervals. Overlapping ones are joined.

    >>> IntervalUnion([(0, 1), (3, 4)])([0.5, 2, 3])
    array([ 1, -1,  1])
    """

    intervals: tuple[tuple[Number, Number], ...]

    def __post_init__(self) -> None:
        rule = "pairs (low, high) with low <= high"
        if not np.iterable(self.intervals):
            raise check.bad("intervals", rule, self.intervals)
        joined: list[tuple[Number, Number]] = []
        for pair in sorted(_exact_tuple("intervals", pair) for pair in self.intervals):
            if len(pair) != 2 or pair[0] > pair[1]:
                raise check.bad("intervals", rule, pair)
            low, high = pair
            if joined and low <= joined[-1][1]:
                low, high = joined[-1][0], max(joined.pop()[1], high)
            joined.append((low, high))
        object.__setattr__(self, "intervals", tuple(joined))

    def __call__(self, points: PointsLike) -> Ints:
        return classify(points, 1, self._contains)

    def _contains(self, rows: Points) -> Bools:
        all_floats = all(isinstance(end, float) for pair in self.intervals for end in pair)
        lows, highs = np.array(self.intervals, dtype=float if all_floats else object).reshape(-1, 2).T
        return np.searchsorted(lows, rows[:, 0], "right") > np.searchsorted(highs, rows[:, 0], "left")


@dataclass(frozen=True)
class Box:
    """Label a point with +1 when lower <= x <= upper on every axis. If lower > upper, the box is empty.

    >>> Box((0, 0), (1, 2))([[1, 1], [2, 1]])
    array([ 1, -1])
    """

    lower: tuple[Number, ...]
    upper: tuple[Number, ...]

    def __post_init__(self) -> None:
        object.__setattr__(self, "lower", _exact_tuple("lower", self.lower))
        object.__setattr__(self, "upper", _exact_tuple("upper", self.upper))
        if len(self.upper) != len(self.lower):
            raise check.bad("upper", f"{len(self.lower)} number(s), like lower", self.upper)

    def __call__(self, points: PointsLike) -> Ints:
        return classify(points, len(self.lower), self._contains)

    def _contains(self, rows: Points) -> Bools:
        inside: Bools = np.all(list(map(_between, rows.T, self.lower, self.upper)), axis=0)
        return inside


@dataclass(frozen=True)
class HalfSpace:
    """Label a point with the sign of weights . x + bias, where the sign of 0 is +1.

    >>> HalfSpace((1, -1), bias=0)([[2, 1], [1, 1], [1, 2]])
    array([ 1,  1, -1])
    """

    weights: tuple[Number, ...]
    bias: Number = 0.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "weights", _exact_tuple("weights", self.weights, infinite=False))
        object.__setattr__(self, "bias", exact_number("bias", self.bias))

    def __call__(self, points: PointsLike) -> Ints:
        return classify(points, len(self.weights), self._contains)

    def _contains(self, rows: Points) -> Bools:
        inside, certain = np.zeros((2, len(rows)), dtype=bool)
        if rows.dtype != object and all(
            not w or 1e-300 < max(w, -w) < 1e300 for w in (*self.weights, self.bias)
        ):
            weights, bias = np.array(self.weights, dtype=float), float(self.bias)
            with np.errstate(all="ignore"):
                score = rows @ weights + bias
                rounding = (len(weights) + 2) * 2.0**-52 * (np.abs(rows) @ np.abs(weights) + abs(bias))
                inside, certain = score > 0, np.abs(score) > rounding + 1e-300
        if not certain.all():
            (*whole_weights, whole_bias), _ = as_integers((*self.weights, self.bias))
            coordinates, scale = as_integers(rows[~certain].ravel().tolist())
            exact = np.array(coordinates, dtype=object).reshape(-1, len(whole_weights))
            inside[~certain] = exact.dot(np.array(whole_weights, dtype=object)) + whole_bias * scale >= 0
        return np.asarray(inside)
