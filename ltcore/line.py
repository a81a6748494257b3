"""Hypothesis classes on the real line: threshold grids, thresholds and unions of intervals."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ltcore import _checks as check
from ltcore import _points
from ltcore._checks import Bools, Floats, Ints
from ltcore._points import Points, PointsLike
from ltcore.classes import ExactClass, first_missing
from ltcore.counting import binomial_sum
from ltcore.hypotheses import IntervalUnion, Threshold

MAX_GRID = 10_000_000


def _sorted_by_label(x: PointsLike, y: ArrayLike) -> tuple[Points, Points]:
    points, labels = _points.examples(x, y, 1)
    is_positive = labels > 0
    return np.sort(points[:, 0].compress(is_positive)), np.sort(points[:, 0].compress(~is_positive))


def _rays(cuts: Ints, size: int) -> Bools:
    return np.arange(size) >= cuts[:, None]


def _alternating(size: int) -> Ints:
    return check.signs(np.arange(size) % 2 == 0)


@dataclass(frozen=True)
class ThresholdGrid(ExactClass):
    """The n classifiers that give +1 when x > i/n, for i = 1, ..., n.

    >>> ThresholdGrid(4).erm([0.1, 0.4, 0.6, 0.9], [-1, -1, 1, 1])
    Threshold(threshold=0.5, sign=1)
    """

    n: int

    def __post_init__(self) -> None:
        object.__setattr__(self, "n", check.count("n", self.n))
        check.within_limit("thresholds (n)", self.n, MAX_GRID)

    def __len__(self) -> int:
        return self.n

    @property
    def thresholds(self) -> Floats:
        """The float nearest to each i/n."""
        return np.arange(1, self.n + 1) / self.n

    @property
    def vc_dimension(self) -> int:
        return min(self.n - 1, 1)

    def growth(self, n: int) -> int:
        """Return the most labellings of any n points."""
        return min(check.count("n", n, 0) + 1, self.n)

    def shattered_set(self) -> Floats:
        """Return a shattered set of size `vc_dimension`."""
        return np.ones(self.vc_dimension)

    def training_errors(self, x: PointsLike, y: ArrayLike) -> Ints:
        """Return the number of errors that each threshold makes."""
        positives, negatives = _sorted_by_label(x, y)
        grid = self.thresholds
        return positives.searchsorted(grid, "right") + len(negatives) - negatives.searchsorted(grid, "right")

    def erm(self, x: PointsLike, y: ArrayLike) -> Threshold:
        """Return the smallest threshold with the fewest errors."""
        return Threshold((int(self.training_errors(x, y).argmin()) + 1) / self.n)

    def _cuts(self, points: Points) -> Ints:
        return np.flatnonzero(np.bincount(points[:, 0].searchsorted(self.thresholds, "right")))

    def _count(self, points: Points) -> int:
        return len(self._cuts(points))

    _most = _count

    def _table(self, points: Points) -> Bools:
        return _rays(self._cuts(points), len(points))

    def _refute(self, points: Points) -> Ints | None:
        return _alternating(len(points)) if len(points) > 1 else first_missing(self._table(points))


class _OrderOnly(ExactClass):
    """A class to which all sets of n distinct points look alike."""

    def growth(self, n: int) -> int:
        raise NotImplementedError

    def shattered_set(self) -> Floats:
        """Return a shattered set of size `vc_dimension`."""
        check.within_limit("points", self.vc_dimension)
        return np.arange(self.vc_dimension, dtype=np.float64)

    def _count(self, points: Points) -> int:
        return self.growth(len(points))

    _most = _count

    def _refute(self, points: Points) -> Ints | None:
        return _alternating(len(points)) if len(points) > self.vc_dimension else None


@dataclass(frozen=True)
class Thresholds(_OrderOnly):
    """All classifiers that give +1 when x > t. With `two_sided`, their opposites too.

    >>> Thresholds().dichotomies([1, 2]).tolist()
    [[-1, -1], [-1, 1], [1, 1]]
    """

    two_sided: bool = False

    @property
    def vc_dimension(self) -> int:
        return 2 if self.two_sided else 1

    def growth(self, n: int) -> int:
        """Return the most labellings of any n points: n + 1, or 2n if two-sided."""
        n = check.count("n", n, 0)
        return max(2 * n, 1) if self.two_sided else n + 1

    def erm(self, x: PointsLike, y: ArrayLike) -> Threshold:
        """Return the smallest threshold with the fewest errors, which is a data point or -inf."""
        positives, negatives = _sorted_by_label(x, y)
        options = [(*_best_cut(negatives, positives), 1)]
        if self.two_sided:
            options.append((*_best_cut(positives, negatives), -1))
        _, threshold, sign = min(options)
        return Threshold(threshold, sign)

    def _table(self, points: Points) -> Bools:
        rays = _rays(np.arange(len(points) + 1), len(points))
        return np.concatenate([rays, ~rays]) if self.two_sided else rays


def _best_cut(left: Points, right: Points) -> tuple[int, Any]:
    """Return the fewest errors of a cut with `left` at or below it and `right` above it, and that cut."""
    errors = np.append(len(left), right.searchsorted(left, "right") + np.arange(len(left))[::-1])
    best = int(errors.argmin())
    return int(errors[best]), left[best - 1] if best else -math.inf


@dataclass(frozen=True)
class Intervals(_OrderOnly):
    """All unions of at most k closed intervals, with +1 inside.

    >>> Intervals(2).erm([1, 2, 3, 4, 5], [1, 1, -1, 1, -1])
    IntervalUnion(intervals=((1.0, 2.0), (4.0, 4.0)))
    """

    k: int = 1

    def __post_init__(self) -> None:
        object.__setattr__(self, "k", check.count("k", self.k))

    @property
    def vc_dimension(self) -> int:
        return 2 * self.k

    def growth(self, n: int) -> int:
        """Return the most labellings of any n points, which meets Sauer's bound."""
        return binomial_sum(check.count("n", n, 0), 2 * self.k)

    def erm(self, x: PointsLike, y: ArrayLike) -> IntervalUnion:
        """Return a union with the fewest errors, in time km after sorting. Its ends are data points."""
        points, weights = _points.merged(*_points.examples(x, y, 1))
        return IntervalUnion(tuple((points[i, 0], points[j, 0]) for i, j in heaviest_runs(weights, self.k)))

    def _table(self, points: Points) -> Bools:
        masks, changes = [0], [0]
        for _ in range(min(2 * self.k, len(points))):
            # Bit i says that the label changes just before point i.
            changes = [mask | 1 << i for mask in changes for i in range(mask.bit_length(), len(points))]
            masks += changes
        return np.logical_xor.accumulate(_points.mask_table(masks, len(points)), axis=1)


def heaviest_runs(weights: NDArray[Any], k: int) -> list[tuple[int, int]]:
    """Return the first and last index of at most k disjoint runs with the greatest total weight."""
    # A best run begins and ends with a whole stretch of positive weights.
    edges = np.flatnonzero(np.diff(np.concatenate([[False], weights > 0, [False]])))
    starts, stops = edges[::2], edges[1::2]
    if len(starts) <= k:
        return list(zip(starts.tolist(), (stops - 1).tolist(), strict=True))
    check.within_limit("table entries (k x stretches of positive points)", k * len(starts))
    prefix = np.append(0, weights.cumsum())
    before, after = prefix[starts], prefix[stops]
    # best[j, i] is the greatest weight of at most j runs within the first i stretches.
    best = np.zeros((k + 1, len(starts) + 1), dtype=prefix.dtype)
    for j in range(k):
        best[j + 1, 1:] = np.maximum.accumulate(np.maximum.accumulate(best[j, :-1] - before) + after)
    runs, end = [], len(starts)
    for j in range(k, 0, -1):
        if end:
            last = int(best[j, 1 : end + 1].argmax())
            end = int((best[j - 1, : last + 1] - before[: last + 1]).argmax())
            runs.append((int(starts[end]), int(stops[last]) - 1))
    return runs[::-1]
