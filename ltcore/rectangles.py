"""Closed axis-aligned boxes in any dimension, with +1 inside."""

import itertools
import math
import operator
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ltcore import _checks as check
from ltcore import _points
from ltcore._checks import Bools, Floats, Ints
from ltcore._points import Points, PointsLike
from ltcore.classes import ExactClass
from ltcore.counting import binomial_sum, two_to_the
from ltcore.hypotheses import Box
from ltcore.line import heaviest_runs

MAX_GROWTH_SEARCH = 10
MAX_PLANE_TABLE = 25_000_000
"""The most pairs of a top and a bottom edge that ERM in the plane holds at once."""
MAX_BOX_SEARCH = 2_000_000_000


def bounding_box(points: PointsLike) -> Box:
    """Return the smallest box that holds the points.

    Drawn round the positive examples, it is an ERM only if it holds no negative one.

    >>> bounding_box([[0, 2], [1, 1]])
    Box(lower=(0.0, 1.0), upper=(1.0, 2.0))
    """
    rows = _points.exact_points("points", points, None)
    if not len(rows):
        return Box((math.inf,) * rows.shape[1], (-math.inf,) * rows.shape[1])
    return Box(tuple(axis.min() for axis in rows.T), tuple(axis.max() for axis in rows.T))


def _enclosed(points: Points) -> Ints | None:
    """Give -1 to a point inside the box round the others, if there is one."""
    needed = np.zeros(len(points), dtype=bool)
    for axis in points.T if len(points) else ():
        for side in (axis == axis.min(), axis == axis.max()):
            if side.sum() == 1:
                needed |= side
    return None if needed.all() else check.signs(np.arange(len(points)) != needed.argmin())


def enclosing_box_labelling(points: PointsLike) -> Ints:
    """Return a labelling that no box gives: -1 for one point that the box round the others holds.

    At most 2 dim points set the sides of a box, so any 2 dim + 1 points have such a labelling.

    >>> enclosing_box_labelling([[0, 1], [1, 0], [0, -1], [-1, 0], [0, 0]])
    array([ 1,  1,  1,  1, -1])
    """
    labels = _enclosed(_points.exact_points("points", points, None))
    if labels is None:
        raise check.bad("points", "a set that boxes do not shatter, as any 2 dim + 1 points are", points)
    return labels


def _ranks(points: Points) -> Ints:
    return np.column_stack([np.unique(axis, return_inverse=True)[1] for axis in points.T])


@dataclass(frozen=True)
class Rectangles(ExactClass):
    """All closed axis-aligned boxes on points with `dim` coordinates, and the empty box.

    >>> Rectangles(2).shatters([[0, 1], [1, 0], [0, -1], [-1, 0]])
    True
    >>> Rectangles(2).growth(5)
    28
    """

    dim: int = 2

    def __post_init__(self) -> None:
        object.__setattr__(self, "dim", check.count("dim", self.dim))

    @property
    def _dim(self) -> int:
        return self.dim

    @property
    def vc_dimension(self) -> int:
        return 2 * self.dim

    def shattered_set(self) -> Floats:
        """Return the unit vectors and their opposites."""
        check.within_limit("coordinates", self.vc_dimension * self.dim)
        return np.concatenate([np.eye(self.dim), 0 - np.eye(self.dim)])

    def growth(self, n: int) -> int:
        """Return the most labellings of any n points.

        There is a formula for dim = 1 and for n <= 2 dim. In the plane, all orderings of up to 10 points
        are searched. Anything else is refused: `sauer_bound(n, 2 * dim)` is an upper bound.
        """
        n = check.count("n", n, 0)
        if n <= self.vc_dimension:
            return two_to_the(n)
        if self.dim == 1:
            return binomial_sum(n, 2)
        limit = MAX_GROWTH_SEARCH if self.dim == 2 else self.vc_dimension
        if n > limit:
            rule = f"at most {limit} for the exact growth of {self} (see sauer_bound)"
            raise check.LimitError(*check.bad("n", rule, n).args)
        return _plane_growth(n)

    def _most(self, points: Points) -> int:
        slabs = [math.comb(int(top) + 2, 2) for top in _ranks(points).max(axis=0)]
        return min(math.prod(slabs) + 1, binomial_sum(len(points), min(self.vc_dimension, 64)))

    def _table(self, points: Points) -> Bools:
        check.within_limit("steps to list the labellings", self._most(points) * points.size, 5 * 10**8)
        masks = {(1 << len(points)) - 1}
        for axis in _ranks(points).T:
            levels = [0] * (axis.max() + 1)
            for index, rank in enumerate(axis.tolist()):
                levels[rank] |= 1 << index
            for ordered in (levels, levels[::-1]):
                sides = list(itertools.accumulate(ordered, operator.or_))
                masks = {mask & side for mask in masks for side in sides}
        return _points.mask_table(masks | {0}, len(points))

    def _refute(self, points: Points) -> Ints | None:
        return _enclosed(points)

    def erm(self, x: PointsLike, y: ArrayLike) -> Box:
        """Return a box with the fewest errors: in time m^(2 dim - 2) under noise, and m without it.

        >>> Rectangles(2).erm([[0, 0], [1, 1], [2, 2], [3, 3], [4, 4]], [1, 1, -1, -1, 1])
        Box(lower=(0.0, 0.0), upper=(1.0, 1.0))
        """
        points, labels = _points.examples(x, y, self.dim)
        box = bounding_box(points[labels > 0])
        inside = box(points) > 0
        if (labels[inside] > 0).all():
            return box
        points, weights = _points.merged(points[inside], labels[inside])
        ranks = _ranks(points)
        if self.dim > 1:
            # The axis with fewest values goes last, where pairs of edges are tabled.
            ranks = ranks[:, np.argsort(-ranks.max(axis=0), kind="stable")]
            table = (int(ranks[:, -1].max()) + 2) ** 2
            check.within_limit("pairs of edges in exact ERM under noise", table, MAX_PLANE_TABLE)
            slabs = math.prod(math.comb(len(set(axis[weights > 0])) + 1, 2) for axis in ranks.T[:-2])
            # A small table costs about as much as one of 10,000 entries.
            check.within_limit("steps of exact ERM under noise", slabs * (table + 10_000), MAX_BOX_SEARCH)
        chosen = _heaviest_box(ranks, weights, 0)
        return bounding_box(points[chosen[weights[chosen] > 0]])


def _heaviest_box(ranks: Ints, weights: Ints, to_beat: int) -> Ints:
    """Return the indices in a box of the greatest weight. It may be wrong if that is not over `to_beat`."""
    best = np.zeros(0, dtype=np.int64)
    if ranks.shape[1] == 1:
        runs = heaviest_runs(np.bincount(ranks[:, 0], weights), 1)
        return np.flatnonzero((ranks[:, 0] >= runs[0][0]) & (ranks[:, 0] <= runs[0][1])) if runs else best
    if ranks.shape[1] == 2:
        order = np.argsort(ranks[:, 0])
        strips = _strips(ranks[order, 0], ranks[order, 1], weights[order].astype(np.int32))
        low, high = np.unravel_index(np.triu(strips.best).argmax(), strips.best.shape)
        band = np.flatnonzero(np.isin(ranks[:, 1], strips.rows[low:high]))
        return band[_heaviest_box(ranks[band, :1], weights[band], to_beat)] if len(band) else best
    edges = np.unique(ranks[weights > 0, 0])
    for place, low in enumerate(edges):
        for high in edges[place:][::-1]:
            slab = np.flatnonzero((ranks[:, 0] >= low) & (ranks[:, 0] <= high))
            if weights[slab].clip(0).sum() <= to_beat:
                break
            found = slab[_heaviest_box(ranks[slab, 1:], weights[slab], to_beat)]
            if weights[found].sum() > to_beat:
                best, to_beat = found, int(weights[found].sum())
    return best


class _Strips(NamedTuple):
    """For each band rows[i:j] of some columns: its weight, and that of its best start, end and run."""

    rows: Ints
    total: NDArray[Any]
    start: NDArray[Any]
    end: NDArray[Any]
    best: NDArray[Any]

    def widened(self, rows: Ints) -> "_Strips":
        place = np.append(self.rows.searchsorted(rows), len(self.rows))
        return _Strips(rows, *(table.take(place, axis=1).take(place, axis=0) for table in self[1:]))


def _strips(columns: Ints, heights: Ints, weights: NDArray[Any]) -> _Strips:
    """Solve the maximum subarray for every band at once, on points sorted by column.

    Half of the points have a quarter of the bands, so halving the columns takes quadratic time in all.
    """
    rows = np.unique(heights)
    width = int(columns[-1] - columns[0]) + 1
    if width == 1 or width * len(rows) ** 2 <= 40_000:
        cells = np.zeros((width + 1, len(rows) + 1), dtype=weights.dtype)
        np.add.at(cells, (columns - columns[0] + 1, rows.searchsorted(heights) + 1), weights)
        below = cells.cumsum(axis=0, dtype=weights.dtype).cumsum(axis=1, dtype=weights.dtype)
        sums = below[:, None, :] - below[:, :, None]
        lowest, best = np.zeros((2, *sums.shape[1:]), dtype=weights.dtype)
        for layer in sums[1:]:
            np.minimum(lowest, layer, out=lowest)
            np.maximum(best, layer - lowest, out=best)
        return _Strips(rows, sums[-1], sums.max(axis=0), sums[-1] - lowest, best)
    middle = columns.searchsorted(columns[0] + width // 2)
    left = _strips(columns[:middle], heights[:middle], weights[:middle]).widened(rows)
    right = _strips(columns[middle:], heights[middle:], weights[middle:]).widened(rows)
    np.maximum(left.best, right.best, out=left.best)
    np.maximum(left.best, left.end + right.start, out=left.best)
    np.maximum(left.start, left.total + right.start, out=left.start)
    np.maximum(right.end, right.total + left.end, out=left.end)
    np.add(left.total, right.total, out=left.total)
    return left


@cache
def _plane_growth(n: int) -> int:
    """Count the boxes of every ordering of n points. Ties never add a labelling.

    A box whose leftmost and rightmost points are i and j can lower its floor to any point between them
    that is below both, and likewise raise its ceiling.
    """
    others = np.zeros((0, 1), dtype=np.int8)
    for size in range(n - 1):
        others = np.hstack([_with_first(others, first) for first in range(size + 1)])
    best = 0
    for first in range((n + 1) // 2):  # turning the picture upside down gives the other half
        heights = _with_first(others, first)
        boxes = np.full(heights.shape[1], 1 + n, dtype=np.int16)
        for i, j in itertools.combinations(range(n), 2):
            between = heights[i + 1 : j]
            floors = (between < np.minimum(heights[i], heights[j])).sum(axis=0, dtype=np.int8)
            ceilings = (between > np.maximum(heights[i], heights[j])).sum(axis=0, dtype=np.int8)
            boxes += (floors + 1) * (ceilings + 1)
        best = max(best, int(boxes.max()))
    return best


def _with_first(orderings: NDArray[np.int8], first: int) -> NDArray[np.int8]:
    return np.vstack([np.full(orderings.shape[1], first, dtype=np.int8), orderings + (orderings >= first)])
