"""Half-spaces in any dimension, exact on collinear, repeated and nearly degenerate points.

A float stands for its exact binary value. Pass integers or Fractions for points such as (0.1, 0.3)
and (0.3, 0.9) to lie exactly on a line through the origin.
"""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ltcore import _arrangement, _points
from ltcore import _checks as check
from ltcore._arrangement import Matrix
from ltcore._checks import Bools, Floats, Ints
from ltcore._points import Points, PointsLike
from ltcore.classes import MAX_COUNTED, ExactClass
from ltcore.counting import binomial_sum, cover_count
from ltcore.hypotheses import HalfSpace

MAX_LISTING = 300_000_000
MAX_SWEEP, MAX_PLANE_SWEEP = 20_000_000, 100_000_000
"""The most steps of exact ERM on data that no half-space separates."""
_QUICK_SWEEP = 20_000
"""Below this many steps, sweeping is quicker than asking a linear program for a separator first."""


_FEW = 26
"""The rank of this many points and coordinates is quick to find, and enough to refuse a hopeless case."""


def _integer_rows(points: Points, intercept: bool) -> tuple[Matrix, list[int]]:
    """Return each coordinate as a row of integers, and what it was multiplied by."""
    scaled = [([1] * len(points), 1)] * intercept + [_points.as_integers(axis) for axis in points.T.tolist()]
    return [row for row, _ in scaled], [scale for _, scale in scaled]


def _dependency(points: Points, intercept: bool) -> list[int] | None:
    """Return a coefficient for each point such that they combine to zero, if there are any."""
    used = points[: points.shape[1] + intercept + 1]
    what, steps = "elimination steps (points^2 x dimensions)", len(used) * used.size
    check.within_limit(what, steps, 2 * 10**9)
    vectors = [list(column) for column in zip(*_integer_rows(used, intercept)[0], strict=True)]
    if len(vectors) > 8 and _arrangement.surely_independent(vectors):
        return None
    check.within_limit(what, steps, 1_200_000)
    found = _arrangement.dependency(vectors)
    return None if found is None else found + [0] * (len(points) - len(used))


def _sweep_steps(size: int, rank: int) -> int:
    return size * math.comb(size - 1, rank - 2) * (rank - 2) if rank > 2 else size


def _listing_steps(size: int, rank: int) -> int:
    """Count the sweeps, and the patterns that are copied at each step back up the chains of pivots."""
    spare = size - rank
    copies = sum(
        math.comb(spare + k, k) * 2 * binomial_sum(size - k - 1, rank - k - 1) for k in range(rank - 2)
    )
    return 10 * _sweep_steps(size, rank) + copies * (spare + 1 if rank > 3 else 1)


def _check_sweep(size: int, rank: int) -> None:
    limit = MAX_PLANE_SWEEP if rank <= 3 else MAX_SWEEP
    check.within_limit("steps of exact ERM on inseparable data", _sweep_steps(size, rank), limit)


def _promising_pivots(points: Floats, weights: Ints) -> set[int]:
    """Rotate a line about every point in floats, and return the points about which the best line may turn.

    Cuts between clearly different slopes are real, so they bound a point's score from below. The points
    whose slopes nearly tie bound what any other cut could add.
    """
    x, y = np.ascontiguousarray(points.T)
    least, most = np.empty((2, len(x)), dtype=np.int64)
    block = max(50_000 // len(x), 1)
    for start in range(0, len(x), block):
        pivots = np.arange(start, min(start + block, len(x)))
        with np.errstate(all="ignore"):
            slopes = (y - y[pivots, None]) / (x - x[pivots, None])
        # Vertical lines come last, and then the pivot itself, which is dropped.
        slopes[np.isinf(slopes)] = 1e300
        slopes[pivots - start, pivots] = np.inf
        order = slopes.argsort()[:, :-1]
        slopes = slopes.take(order + len(x) * (pivots - start)[:, None])
        # Points are sorted, so those before the pivot lie behind it.
        signed = weights.take(order) * np.where(order < pivots[:, None], -1, 1)
        sums = signed.cumsum(axis=1)
        scores = np.abs(2 * sums - sums[:, -1:])
        tied = slopes[:, 1:] - slopes[:, :-1] <= 2e-15 * np.abs(slopes[:, 1:])
        scores[:, :-1][tied] = 0
        least[pivots] = scores.max(axis=1) + np.abs(weights[pivots])
        most[pivots] = least[pivots] + 2 * tied.sum(axis=1) * np.abs(weights).max()
    return {int(least.argmax()), *np.flatnonzero(most > least.max()).tolist()}


@dataclass(frozen=True)
class HalfSpaces(ExactClass):
    """All classifiers sign(w . x + b) on points with `dim` coordinates.

    With `intercept=False`, b is 0. As in Cover's count, that class leaves out the hyperplanes that pass
    through a given point. The origin itself is on all of them, and gets +1.

    >>> square = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> len(HalfSpaces(2).dichotomies(square)), HalfSpaces(2).shatters(square[:3])
    (14, True)
    """

    dim: int = 2
    intercept: bool = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "dim", check.count("dim", self.dim))
        object.__setattr__(self, "intercept", bool(self.intercept))

    @property
    def _dim(self) -> int:
        return self.dim

    @property
    def vc_dimension(self) -> int:
        return self.dim + self.intercept

    def growth(self, n: int) -> int:
        """Return the most labellings of any n points, which is Cover's count."""
        return cover_count(check.count("n", n, 0), self.dim, intercept=self.intercept)

    def shattered_set(self) -> Floats:
        """Return the unit vectors, and the origin if there is an intercept."""
        check.within_limit("coordinates", self.vc_dimension * self.dim)
        return np.eye(self.vc_dimension, self.dim)

    def _basis(self, points: Points) -> Matrix:
        return _arrangement.independent_rows(_integer_rows(points, self.intercept)[0])

    def _most(self, points: Points) -> int:
        rank = len(self._basis(points[:_FEW, :_FEW]))
        _points.power_of_two("labellings", rank, MAX_COUNTED)
        if rank < self.vc_dimension:
            rank = len(self._basis(points))
        return 2 * binomial_sum(len(points) - 1, rank - 1) if rank else 1

    def _patterns(self, points: Points) -> set[int]:
        rows = self._basis(points)
        if len(rows) == len(points):
            return set(range(1 << len(points)))
        check.within_limit(
            "steps to list the labellings", _listing_steps(len(points), len(rows)), MAX_LISTING
        )
        return _arrangement.sign_patterns(rows)

    def _count(self, points: Points) -> int:
        most = self._most(points)
        if self.intercept and most == 2 * len(points):  # the points are on one line
            return most
        check.within_limit("possible labellings", most, min(MAX_COUNTED, 10 * check.MAX_CELLS // len(points)))
        return len(self._patterns(points))

    def _table(self, points: Points) -> Bools:
        table = _points.mask_table(self._patterns(points), len(points))
        return table if self.intercept else table | (points == 0).all(axis=1)

    def shatters(self, points: PointsLike) -> bool:
        rows = _points.exact_points("points", points, self.dim)
        return len(rows) <= self.vc_dimension and super().shatters(rows)

    def _refute(self, points: Points) -> Ints | None:
        coefficients = _dependency(points, self.intercept)
        if coefficients is None:
            return None
        # With the last term negative, a lone origin gets the -1 that it cannot have.
        last = next(filter(None, reversed(coefficients)))
        return check.signs([value * last < 0 for value in coefficients])

    def erm(self, x: PointsLike, y: ArrayLike) -> HalfSpace:
        """Return a half-space with the fewest errors, in time m^dim log m if none separates the data.

        The weights are floats, or Fractions if rounding them would change a training label.

        >>> x, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [-1, 1, 1, -1]
        >>> int((HalfSpaces(2).erm(x, y)(x) != y).sum())
        1
        """
        points, weights = _points.merged(*_points.examples(x, y, self.dim))
        if self.intercept and (weights.min() >= 0 or weights.max() <= 0):
            return HalfSpace((0.0,) * self.dim, 1.0 if weights.min() >= 0 else -1.0)
        steps = _sweep_steps(len(points), min(self.vc_dimension, len(points), _FEW))
        if max(steps, self.dim**3) > _QUICK_SWEEP * (20 if self._screens(points) else 1):
            separator = self._separator(points[weights != 0], np.sign(weights[weights != 0]))
            if separator is not None:
                return separator
        return self._swept(points, weights)

    def _screens(self, points: Points) -> bool:
        """Return whether floats can rule out most pivots: in the plane, where no slope can overflow."""
        if (self.dim, self.intercept) != (2, True) or points.dtype == object or len(points) < 10:
            return False
        sizes = np.abs(points)
        return bool(((sizes == 0) | ((sizes > 1e-100) & (sizes < 1e100))).all())

    def _from_coefficients(self, values: list[_points.Number]) -> HalfSpace:
        return HalfSpace(tuple(values[self.intercept :]), values[0] if self.intercept else 0.0)

    def _separator(self, points: Points, labels: Ints) -> HalfSpace | None:
        """Look for a separator by linear programming, and trust it only after an exact check."""
        if not len(points) or np.abs(points).max() > 1e150:
            return None
        features = np.column_stack([np.ones((len(points), int(self.intercept))), points.astype(float)])
        scale = np.maximum(np.abs(features).max(axis=0), 1e-150)
        signed = features / scale * labels[:, None]
        # Few points decide the answer, so add the worst violated constraints until none is left.
        batch = 20 * signed.shape[1]
        active = np.arange(0, len(signed), -(-len(signed) // batch))
        while True:
            costs, limits = np.zeros(signed.shape[1]), -np.ones(len(active))
            solution = scipy.optimize.linprog(costs, -signed[active], limits, bounds=(None, None)).x
            if solution is None:
                return None
            margins = signed @ solution
            margins[active] = 1
            if margins.min() > 0.5:
                found = self._from_coefficients((solution / scale).tolist())
                return found if np.array_equal(found(points), labels) else None
            active = np.union1d(active, np.argsort(margins)[:batch])

    def _swept(self, points: Points, weights: Ints) -> HalfSpace:
        if len(points) > max(self.vc_dimension, _FEW):
            _check_sweep(len(points), len(self._basis(points[:_FEW, :_FEW])))
        basis = self._basis(points)
        if len(basis) < len(points):
            _check_sweep(len(points), len(basis))
        first = _promising_pivots(points, weights) if self._screens(points) and len(basis) == 3 else None
        pivots = _arrangement.best_pivots(basis, weights.tolist(), first) if len(basis) < len(points) else []
        rows, scales = _integer_rows(points, self.intercept)
        function = _arrangement.function_through(rows, weights.tolist(), pivots)
        coefficients = [value * scale for value, scale in zip(function, scales, strict=True)]
        largest = max(map(abs, coefficients)) or 1
        exact = self._from_coefficients([Fraction(value, largest) for value in coefficients])
        rounded = self._from_coefficients([value / largest for value in coefficients])
        return rounded if np.array_equal(rounded(points), exact(points)) else exact


@dataclass(frozen=True, eq=False)
class RadonPartition:
    """Two groups of points whose convex hulls share `point`, so that no half-space separates them.

    The `weights` of the points with each label sum to 1, and average those points to `point`.
    """

    labels: Ints
    weights: tuple[Fraction, ...]
    point: tuple[Fraction, ...]


def radon_partition(points: PointsLike) -> RadonPartition:
    """Split affinely dependent points, such as any dim + 2 of them, into two inseparable groups.

    >>> radon = radon_partition([[0, 0], [0, 1], [1, 0], [1, 1]])
    >>> radon.labels, radon.point
    (array([ 1, -1, -1,  1]), (Fraction(1, 2), Fraction(1, 2)))
    """
    rows = _points.exact_points("points", points, None)
    coefficients = _dependency(rows, intercept=True) if len(rows) else None
    if coefficients is None:
        raise check.bad("points", "affinely dependent, as any dim + 2 points are", points)
    first = next(filter(None, coefficients))
    is_positive = [value * first > 0 for value in coefficients]
    weights = tuple(
        Fraction(2 * abs(value), sum(map(abs, coefficients[: rows.shape[1] + 2]))) for value in coefficients
    )
    terms = [(weights[i], rows[i].tolist()) for i in np.flatnonzero(is_positive)]
    point = tuple(
        sum((w * Fraction(row[axis]) for w, row in terms), Fraction()) for axis in range(rows.shape[1])
    )
    return RadonPartition(check.signs(is_positive), weights, point)


def in_general_position(points: PointsLike) -> bool:
    """Return whether every dim + 1 of the points, or all of them if fewer, are affinely independent.

    Exactly then do half-spaces label the points in as many ways as Cover's count.

    >>> in_general_position([[0, 0], [1, 1], [2, 2]])
    False
    """
    rows = _points.exact_points("points", points, None)
    half_spaces = HalfSpaces(rows.shape[1])
    if len(rows) <= half_spaces.vc_dimension:
        return half_spaces.shatters(rows)
    return half_spaces.count_dichotomies(rows) == half_spaces.growth(len(rows))
