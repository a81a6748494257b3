"""Evidence for a VC dimension.

A lower bound needs one shattered set: `shattering_witnesses`. An upper bound needs, for every larger
set, a labelling that cannot be realised: a class's `unrealizable_labelling`.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ltcore import _checks as check
from ltcore import _points
from ltcore._points import Points, PointsLike
from ltcore.classes import HypothesisClass, checked_class
from ltcore.counting import all_labellings
from ltcore.hypotheses import Hypothesis, predictions

MAX_WITNESSES = 2**14
MAX_SHATTER_TESTS = 100_000


def _user_points(name: str, points: PointsLike) -> Points:
    return _points.natural_shape(_points.exact_points(name, points, None))


def realize(hypothesis_class: HypothesisClass, points: PointsLike, labels: ArrayLike) -> Hypothesis | None:
    """Return a member of the class that gives the points these labels, or None if there is none.

    >>> from ltcore import Thresholds
    >>> realize(Thresholds(), [1, 2], [-1, 1]), realize(Thresholds(), [1, 2], [1, -1])
    (Threshold(threshold=1.0, sign=1), None)
    """
    rows = _user_points("points", points)
    wanted = check.labels("labels", labels, len(rows))
    hypothesis = checked_class(hypothesis_class).erm(rows, wanted)
    return hypothesis if np.array_equal(predictions(hypothesis, rows), wanted) else None


def shattering_witnesses(
    hypothesis_class: HypothesisClass, points: PointsLike
) -> dict[tuple[int, ...], Hypothesis]:
    """Return a hypothesis for each labelling of a shattered set, keyed by the labelling.

    >>> from ltcore import HalfSpaces
    >>> points = HalfSpaces(2).shattered_set()
    >>> witnesses = shattering_witnesses(HalfSpaces(2), points)
    >>> len(witnesses), witnesses[1, -1, 1](points)
    (8, array([ 1, -1,  1]))
    """
    rows = _user_points("points", points)
    _points.power_of_two("labellings", len(rows), MAX_WITNESSES)
    witnesses = {}
    for labels in all_labellings(len(rows)).tolist():
        hypothesis = realize(hypothesis_class, rows, labels)
        if hypothesis is None:
            raise check.bad("points", f"shattered, but no hypothesis labels them {labels}", points)
        witnesses[tuple(labels)] = hypothesis
    return witnesses


@dataclass(frozen=True, eq=False)
class ShatteredSubset:
    """A largest shattered subset of a pool. Points outside the pool might do better."""

    indices: tuple[int, ...]
    points: Points

    @property
    def lower_bound(self) -> int:
        """The VC dimension is at least this."""
        return len(self.indices)

    def __repr__(self) -> str:
        return (
            f"<points {self.indices} are shattered: VC dimension >= {self.lower_bound}, a lower bound only>"
        )


def largest_shattered_subset(hypothesis_class: HypothesisClass, pool: PointsLike) -> ShatteredSubset:
    """Search a pool of points for a largest shattered subset, which bounds the VC dimension from below.

    >>> from ltcore import Rectangles
    >>> largest_shattered_subset(Rectangles(2), [[0, 0], [0, 1], [1, 0], [1, 1]])
    <points (0, 1) are shattered: VC dimension >= 2, a lower bound only>
    """
    checked_class(hypothesis_class)
    rows = _user_points("pool", pool)
    try:
        ceiling = hypothesis_class.vc_dimension
    except (NotImplementedError, ValueError):  # the search is most useful when the dimension is unknown
        ceiling = math.inf
    best: tuple[int, ...] = ()
    tests = 0

    def shattered(indices: tuple[int, ...]) -> bool:
        nonlocal tests
        tests += 1
        check.within_limit("subsets of the pool to test", tests, MAX_SHATTER_TESTS)
        return hypothesis_class.shatters(rows[list(indices)])

    # Subsets of a shattered set are shattered, so a point that fails here is not tried further down.
    def extend(chosen: tuple[int, ...], candidates: Sequence[int]) -> None:
        nonlocal best
        best = max(best, chosen, key=len)
        usable = list(candidates)
        for place in reversed(range(len(usable))) if len(best) < ceiling else ():
            if not shattered((*chosen, usable[place])):
                del usable[place]
            elif len(chosen) + 1 == ceiling:
                best = (*chosen, usable[place])
                return
        for place, index in enumerate(usable):
            if min(ceiling, len(chosen) + len(usable) - place) > len(best):
                extend((*chosen, index), usable[place + 1 :])

    everything = tuple(range(len(rows)))
    if 0 < len(rows) <= ceiling < math.inf and shattered(everything):
        best = everything
    else:
        extend((), everything)
    return ShatteredSubset(best, rows[list(best)])
