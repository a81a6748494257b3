"""Find where a function of one variable changes sign."""

from collections.abc import Callable

import numpy as np

from ltcore._checks import Bools, Floats

_SECTIONS = np.linspace(0, 1, 65)
_ROUNDS = 12
"""Each round narrows a bracket 64 times, so these reach the spacing of floats."""


def _sections(low: Floats, high: Floats) -> Floats:
    points = low[:, None] + (high - low)[:, None] * _SECTIONS
    points[:, -1] = high
    return points


def label_changes(is_positive: Callable[[Floats], Bools], grid: Floats, labels: Bools) -> Floats:
    """Return, for each neighbouring pair of the grid with different labels, where the +1 side ends."""
    changes = np.flatnonzero(labels[1:] != labels[:-1])
    inside, outside = grid[changes + labels[changes + 1]], grid[changes + labels[changes]]
    rows = np.arange(len(changes))
    for _ in range(_ROUNDS):
        if (np.nextafter(inside, outside) == outside).all():
            break
        points = _sections(inside, outside)
        positive = is_positive(points.ravel()).reshape(points.shape)
        positive[:, 0], positive[:, -1] = True, False
        first_outside = positive.argmin(axis=1)
        inside, outside = points[rows, first_outside - 1], points[rows, first_outside]
    return inside


def nearest_approaches(score: Callable[[Floats], Floats], grid: Floats, values: Floats) -> Floats:
    """Return the extremes of the dips towards zero, where two crossings could hide between grid points."""
    size = np.abs(values)
    before, here, after = size[:-2], size[1:-1], size[2:]
    dips = 1 + np.flatnonzero((here <= before) & (here <= after) & (here + 1e-12 < np.maximum(before, after)))
    dips = dips[(values[dips - 1] * values[dips] > 0) & (values[dips + 1] * values[dips] > 0)]
    low, high, rows = grid[dips - 1], grid[dips + 1], np.arange(len(dips))
    for _ in range(5 if len(dips) else 0):
        points = _sections(low, high)
        distance = score(points.ravel()).reshape(points.shape) * np.sign(values[dips])[:, None]
        best = np.nan_to_num(distance, nan=np.inf).argmin(axis=1).clip(1, len(_SECTIONS) - 2)
        low, high = points[rows, best - 1], points[rows, best + 1]
    return (low + high) / 2
