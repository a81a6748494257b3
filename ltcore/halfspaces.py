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

from ltcore import _arrangement, _points, _screens
from ltcore import _checks as check
from ltcore._arrangement import Matrix
from ltcore._checks import Bools, Floats, Ints
from ltcore._points import Points, PointsLike
from ltcore.classes import MAX_COUNTED, ExactClass
from ltcore.counting import binomial_sum, cover_count
from ltcore.hypotheses import HalfSpace

MAX_ELIMINATION = 1_200_000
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
    may_be_independent = len(used) <= points.shape[1] + intercept
    check.within_limit(what, steps, 2 * 10**9 if may_be_independent else MAX_ELIMINATION)
    vectors = [list(column) for column in zip(*_integer_rows(used, intercept)[0], strict=True)]
    if may_be_independent and len(vectors) > 8 and _arrangement.surely_independent(vectors):
        return None
    check.within_limit(what, steps, MAX_ELIMINATION)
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


def _sweep_limit(rank: int) -> int:
    return MAX_PLANE_SWEEP if rank <= 3 else MAX_SWEEP


def _check_sweep(size: int, *ranks: int) -> None:
    """Refuse a sweep that is too long at each of these ranks, and so at any between them."""
    rank = min(ranks, key=lambda rank: _sweep_steps(size, rank) - _sweep_limit(rank))
    check.within_limit("steps of exact ERM on inseparable data", _sweep_steps(size, rank), _sweep_limit(rank))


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
            if points.size > _FEW**2 and (least := _screens.evident_rank(points, self.intercept)) > 2:
                check.within_limit("labellings", 2 * binomial_sum(len(points) - 1, least - 1), MAX_COUNTED)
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
        if self.intercept and most == 2 * binomial_sum(len(points) - 1, 2) and len(points) > 3:
            return self._count_in_plane(points)
        return len(self._patterns(points))

    def _count_in_plane(self, points: Points) -> int:
        """Each point adds two labellings for each line that joins it to the later ones."""
        screened = self._floats_screen(points)
        doubtful = _screens.maybe_collinear(points) if screened else np.ones(len(points), dtype=bool)
        lines, rows = np.arange(len(points))[::-1], self._basis(points)
        for pivot in np.flatnonzero(doubtful).tolist():
            lines[pivot] = _arrangement.lines_through_first([row[pivot:] for row in rows])
        return 2 + 2 * int(lines.sum())

    def _table(self, points: Points) -> Bools:
        if self._floats_screen(points) and not _screens.maybe_collinear(points).any():
            return _screens.half_plane_table(points)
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
        if max(steps, self.dim**3) > _QUICK_SWEEP * (20 if self._floats_screen(points) else 1):
            separator = self._separator(points, weights)
            if separator is not None:
                return separator
        return self._swept(points, weights)

    def _floats_screen(self, points: Points) -> bool:
        """Return whether floats can rule out most pivots: in the plane, where no slope can overflow."""
        if (self.dim, self.intercept) != (2, True) or points.dtype == object or len(points) < 10:
            return False
        sizes = np.abs(points)
        return bool(((sizes == 0) | ((sizes > 1e-100) & (sizes < 1e100))).all())

    def _from_coefficients(self, values: list[_points.Number]) -> HalfSpace:
        return HalfSpace(tuple(values[self.intercept :]), values[0] if self.intercept else 0.0)

    def _check_dependent_sweep(self, points: Points) -> None:
        """Refuse dependent points without waiting for their exact rank, which is slow in many dimensions."""
        least = max(_screens.evident_rank(points, self.intercept), 1)
        _check_sweep(len(points), least, min(self.vc_dimension, len(points) - 1))

    def _separator(self, examples: Points, weights: Ints) -> HalfSpace | None:
        """Look for a separator by linear programming, and trust it only after an exact check."""
        points, labels = examples[weights != 0], np.sign(weights[weights != 0])
        if (scaled := _screens.scaled_features(points, self.intercept)) is None:
            return None
        signed, scale = scaled[0] * labels[:, None], scaled[1]
        if self.dim > _FEW and len(points) > _FEW and _screens.evidently_inseparable(signed):
            self._check_dependent_sweep(examples)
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
            if self.dim > 2:
                self._check_dependent_sweep(points)
        basis = self._basis(points)
        if len(basis) < len(points):
            _check_sweep(len(points), len(basis))
        screened = self._floats_screen(points) and len(basis) == 3
        first = _screens.promising_pivots(points, weights) if screened else None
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
