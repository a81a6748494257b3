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
from ltcore.classes import ExactClass, FiniteClass, HypothesisClass, checked_class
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
    labellings, witnesses = all_labellings(len(rows)).tolist(), {}
    if isinstance(hypothesis_class, ExactClass):
        # Start with the labelling that will fail, if one does.
        missing = hypothesis_class.unrealizable_labelling(rows)
        labellings = labellings if missing is None else [missing.tolist()]
    for labels in labellings:
        hypothesis = realize(hypothesis_class, rows, labels)
        if hypothesis is None:
            raise check.bad("points", f"shattered, but no hypothesis labels them {labels}", points)
        witnesses[tuple(labels)] = hypothesis
    return witnesses


@dataclass(frozen=True, eq=False)
class ShatteredSubset:
    """A shattered subset of a pool. Points outside the pool might do better.

    It is a largest in the pool if the search was `complete`, and otherwise the best found within the limit.
    """

    indices: tuple[int, ...]
    points: Points
    complete: bool = True

    @property
    def lower_bound(self) -> int:
        """The VC dimension is at least this."""
        return len(self.indices)

    def __repr__(self) -> str:
        caveat = "a lower bound only" + ("" if self.complete else ", from a search that stopped at its limit")
        return f"<points {self.indices} are shattered: VC dimension >= {self.lower_bound}, {caveat}>"


def largest_shattered_subset(
    hypothesis_class: HypothesisClass, pool: PointsLike, *, max_tests: int = MAX_SHATTER_TESTS
) -> ShatteredSubset:
    """Search a pool of points for a largest shattered subset, which bounds the VC dimension from below.

    After `max_tests` subsets, or at one of the class's own limits, it returns its best so far, with
    `complete` false. A `FiniteClass` of unknown dimension is searched as a table, to that search's limit.

    >>> from ltcore import Rectangles
    >>> largest_shattered_subset(Rectangles(2), [[0, 0], [0, 1], [1, 0], [1, 1]])
    <points (0, 1) are shattered: VC dimension >= 2, a lower bound only>
    """
    checked_class(hypothesis_class)
    rows, max_tests = _user_points("pool", pool), check.count("max_tests", max_tests)
    try:
        ceiling = hypothesis_class.vc_dimension
    except (NotImplementedError, ValueError):  # the search is most useful when the dimension is unknown
        ceiling = math.inf
    if isinstance(hypothesis_class, FiniteClass) and ceiling == math.inf:
        indices, complete = hypothesis_class.shattered_among(rows)
        return ShatteredSubset(indices, rows[list(indices)], complete)
    best: tuple[int, ...] = ()
    largest_seen, tests = best, 0

    def shattered(indices: tuple[int, ...]) -> bool:
        nonlocal largest_seen, tests
        tests += 1
        check.within_limit("subsets of the pool to test", tests, max_tests)
        if verdict := hypothesis_class.shatters(rows[list(indices)]):
            largest_seen = max(largest_seen, indices, key=len)
        return verdict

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
    try:
        if 0 < len(rows) <= ceiling < math.inf and shattered(everything):
            best = everything
        else:
            extend((), everything)
    except check.LimitError:
        return ShatteredSubset(largest_seen, rows[list(largest_seen)], complete=False)
    return ShatteredSubset(best, rows[list(best)])
