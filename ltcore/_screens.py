"""Quick work in floats that tells exact geometry what it need not try."""

from collections.abc import Iterator

import numpy as np
import scipy

from ltcore._checks import Bools, Floats, Ints
from ltcore._points import Points

_NEWTON_STEPS = 50


def scaled_features(points: Points, intercept: bool) -> tuple[Floats, Floats] | None:
    """Return the points as floats in [-1, 1], behind any column of ones, and each column's divisor."""
    if not len(points) or np.abs(points).max() > 1e150:
        return None
    features = np.column_stack([np.ones((len(points), int(intercept))), points.astype(float)])
    scale = np.maximum(np.abs(features).max(axis=0), 1e-150)
    return features / scale, scale


def evident_rank(points: Points, intercept: bool) -> int:
    """Return a lower bound on the rank: the directions that are far too long to come from rounding."""
    if (scaled := scaled_features(points, intercept)) is None:
        return 0
    tall = max(scaled[0], scaled[0].T, key=len)
    return int(np.linalg.matrix_rank(tall.T @ tall, hermitian=True, rtol=1e-9))


def evidently_inseparable(signed: Floats) -> bool:
    """Return whether some weighted mean of the rows is zero to rounding, so that no w makes all positive.

    Where the sum of max(1 - row . w, 0)^2 is least, those shortfalls are such weights. Newton's method
    gets there in a few matrix products, far sooner than a linear program gives up.
    """
    slack = np.ones(len(signed))
    for _ in range(_NEWTON_STEPS):
        rows, shortfalls = signed[slack > 0], slack[slack > 0]
        gram = rows.T @ rows
        factor = scipy.linalg.cho_factor(gram + 1e-12 * (1 + gram.trace()) * np.eye(len(gram)))
        change = signed @ scipy.linalg.cho_solve(factor, shortfalls @ rows)
        mix = shortfalls - change[slack > 0]
        for _ in range(2):
            mix = (mix - rows @ scipy.linalg.cho_solve(factor, mix @ rows)).clip(0)
        if np.abs(mix @ rows).max() < 1e-14 * mix.sum():
            return True
        while (((slack - change).clip(0)) ** 2).sum() > (1 + 1e-9) * (shortfalls @ shortfalls):
            change /= 2
        slack -= change
        if slack.max() < 1:  # every row is positive
            break
    return False


def _slopes(points: Floats) -> Iterator[tuple[Ints, Floats]]:
    """Yield a block of pivots, and the slopes from each to every point.

    In order of slope, vertical lines come last, and then the pivot itself.
    """
    x, y = np.ascontiguousarray(points.T)
    block = max(50_000 // len(x), 1)
    for start in range(0, len(x), block):
        pivots = np.arange(start, min(start + block, len(x)))
        with np.errstate(all="ignore"):
            slopes = (y - y[pivots, None]) / (x - x[pivots, None])
        slopes[np.isinf(slopes)] = 1e300
        slopes[pivots - start, pivots] = np.inf
        yield pivots, slopes


def _nearly_tied(ordered: Floats) -> Bools:
    return np.asarray(ordered[:, 1:] - ordered[:, :-1] <= 2e-15 * np.abs(ordered[:, 1:]))


def maybe_collinear(points: Floats) -> Bools:
    """Return, for each point in the plane, whether it may be on a line with two others."""
    return np.concatenate(
        [_nearly_tied(np.sort(slopes)[:, :-1]).any(axis=1) for _, slopes in _slopes(points)]
    )


def half_plane_table(points: Floats) -> Bools:
    """Return each labelling once, for sorted points of which none is `maybe_collinear`.

    Turn a separating line one way until it touches both sides, and it joins a pair of points. So the
    labellings are the two constant ones, and the two sides of each pair's line, turned back a little.
    """
    size, filled = len(points), 1
    table = np.zeros((2, 1 + size * (size - 1) // 2, size), dtype=bool)
    for pivots, slopes in _slopes(points):
        for pivot, row in zip(pivots.tolist(), slopes, strict=True):
            sides = table[0, filled : filled + size - pivot - 1]
            np.greater(row, row[pivot + 1 :, None], out=sides)
            sides ^= np.arange(size) < pivot  # those lie behind the pivot
            filled += len(sides)
    np.logical_not(table[0], out=table[1])
    return table.reshape(-1, size)


def promising_pivots(points: Floats, weights: Ints) -> set[int]:
    """Rotate a line about every point in floats, and return the points about which the best line may turn.

    Cuts between clearly different slopes are real, so they bound a point's score from below. The points
    whose slopes nearly tie bound what any other cut could add.
    """
    least, most = np.empty((2, len(points)), dtype=np.int64)
    for pivots, slopes in _slopes(points):
        order = slopes.argsort()[:, :-1]
        tied = _nearly_tied(slopes.take(order + len(points) * np.arange(len(pivots))[:, None]))
        # Points are sorted, so those before the pivot lie behind it.
        signed = weights.take(order) * np.where(order < pivots[:, None], -1, 1)
        sums = signed.cumsum(axis=1)
        scores = np.abs(2 * sums - sums[:, -1:])
        scores[:, :-1][tied] = 0
        least[pivots] = scores.max(axis=1) + np.abs(weights[pivots])
        most[pivots] = least[pivots] + 2 * tied.sum(axis=1) * np.abs(weights).max()
    return {int(least.argmax()), *np.flatnonzero(most > least.max()).tolist()}
